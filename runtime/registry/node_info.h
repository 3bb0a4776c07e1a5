// A node without its edges: an op with its attrs filled in, and the argument types that follow.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_NODE_INFO_H_
#define GRAPHRUN_RUNTIME_REGISTRY_NODE_INFO_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/registry/op.h"

namespace graphrun {

// The newest GraphDef version whose rules graphrun knows: that of TensorFlow 2.22.
inline constexpr int kGraphDefVersion = 2474;

// The positions that one named argument takes among a node's inputs or outputs.
struct ArgRange {
  int begin = 0;
  int end = 0;
};

struct NodeInfo {
  std::string name;
  std::string op;
  const RegisteredOp* registration = nullptr;  // Null for an op that is not registered.
  AttrMap attrs;
  DataTypeVector input_types;  // Ref arguments have ref types.
  DataTypeVector output_types;

  // Null unless its op declares one of this type.
  template <typename T>
  const T* trait() const {
    return registration == nullptr ? nullptr : registration->trait<T>();
  }

  StatusOr<ArgRange> InputRange(std::string_view arg_name) const;
  StatusOr<ArgRange> OutputRange(std::string_view arg_name) const;

  // "node 'fc/MatMul' (MatMul)", with which every error about a node begins.
  std::string DebugString() const;
};

// Graphs, plans and kernels share one immutable copy.
using NodeInfoPtr = std::shared_ptr<const NodeInfo>;

// Fills in the defaults of `op` and validates its attrs. Attrs that it does not declare are kept.
StatusOr<NodeInfoPtr> MakeNodeInfo(std::string name, const RegisteredOp& op, AttrMap attrs);

// The same, but it also works out the attrs that follow from the types of the inputs (T, N, ...).
// DT_INVALID stands for an input of any type. At most one input list may be of unstated length.
StatusOr<NodeInfoPtr> MakeNodeInfoForInputs(std::string name, std::string_view op, AttrMap attrs,
                                            DataTypeSlice input_types);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_NODE_INFO_H_
