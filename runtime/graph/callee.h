// What the op of a node names: a registered op, or a function of the graph's library.
#ifndef GRAPHRUN_RUNTIME_GRAPH_CALLEE_H_
#define GRAPHRUN_RUNTIME_GRAPH_CALLEE_H_

#include <string_view>

#include "runtime/registry/node_info.h"

namespace graphrun {

class FunctionLibrary;

struct Callee {
  const RegisteredOp* op = nullptr;  // Null for a name that is unknown, or internal.
  bool is_function = false;
};

// `library` may be null.
StatusOr<Callee> FindCallee(std::string_view name, const FunctionLibrary* library);

// The function of a lowered node is named by this and the op. The name of a function in a file must
// differ from every op's, and start with a letter.
inline constexpr std::string_view kLoweringPrefix = "lowered";

// Whether its nodes are graphrun's spelling of one op, rather than the user's.
inline bool IsLowering(const NameAttrList& function) {
  return function.body != nullptr && function.name.starts_with(kLoweringPrefix);
}

// A call of `function` in the place of a lowered node. It keeps the attrs that the op does not
// declare, so that an unknown one is still refused.
StatusOr<NodeInfoPtr> AsLoweredCall(const NodeInfo& node, NameAttrList function);

// A node of `callee` as a graph holds it. That of a function, or of an op that is lowered but not
// late, becomes a PartitionedCall.
StatusOr<NodeInfoPtr> RunnableForm(const Callee& callee, const NodeInfoPtr& node);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_CALLEE_H_
