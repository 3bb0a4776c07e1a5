// INFER_OK and INFER_ERROR.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_SHAPE_INFERENCE_TESTUTIL_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_SHAPE_INFERENCE_TESTUTIL_H_

#include "runtime/registry/shape_inference_testutil.h"
#include "tensorflow/core/framework/graphrun_namespace.h"

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_SHAPE_INFERENCE_TESTUTIL_H_
