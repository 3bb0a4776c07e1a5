// One trace of a saved function, as a signature: what its tensors are called, and their order.
#ifndef GRAPHRUN_RUNTIME_MODEL_FUNCTION_TRACE_H_
#define GRAPHRUN_RUNTIME_MODEL_FUNCTION_TRACE_H_

#include <string>

#include "graphrun/proto/object_graph.pb.h"
#include "runtime/model/model.h"

namespace graphrun {

// It points into its file.
struct FunctionTrace {
  std::string function;  // In the graph's library.
  const proto::SavedObjectGraph::ConcreteFunction* saved = nullptr;
  const proto::FunctionSpec* spec = nullptr;
};

// How many of the Python values that it was traced for, such as training=True, differ from the
// function's defaults. Where there is no default, only True counts.
int CountUnusualArguments(const FunctionTrace& trace);

// Without a name, and without the names of tensors. `def` is that of the trace's function.
StatusOr<Signature> SignatureOfTrace(const FunctionTrace& trace, const OpDef& def);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_FUNCTION_TRACE_H_
