// graphrun's C++ API. docs/embedding.md is its guide, and each header here states its contracts.
//
//   TF_ASSIGN_OR_RETURN(const Model model, LoadModel("exported"));
//   TF_ASSIGN_OR_RETURN(Session session, CreateSession(model));
//   TF_ASSIGN_OR_RETURN(const auto results, session.Run({{"x", input}}, {"y"}));
#ifndef GRAPHRUN_GRAPHRUN_H_
#define GRAPHRUN_GRAPHRUN_H_

#include "runtime/core/limits.h"          // SetLimit
#include "runtime/core/tensor.h"          // Tensor
#include "runtime/core/thread_pool.h"     // SetThreadPool
#include "runtime/executor/session.h"     // Session, Callable
#include "runtime/gradients/gradients.h"  // AddGradients
#include "runtime/graph/builder.h"        // BuildGraph, ExtendGraph
#include "runtime/graph/export.h"         // ExportGraph
#include "runtime/graph/gradient.h"       // REGISTER_GRADIENT
#include "runtime/graph/import.h"         // GraphFile, ImportGraph
#include "runtime/inspect/describe.h"     // DescribeModel, DescribeTensors
#include "runtime/inspect/warm_up.h"      // WarmUp
#include "runtime/io/messages.h"          // ParseTensorMessage, ReadRecordFile
#include "runtime/model/freeze.h"         // Freeze
#include "runtime/model/model.h"          // LoadModel, CreateSession, SaveCheckpoint
#include "runtime/registry/plugin.h"      // LoadPlugin

#endif  // GRAPHRUN_GRAPHRUN_H_
