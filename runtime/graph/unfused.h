// A fused node carries the nodes that it stands for. They run in its place on a device that has no
// kernel for it, and for shapes that its kernel does not take.
#ifndef GRAPHRUN_RUNTIME_GRAPH_UNFUSED_H_
#define GRAPHRUN_RUNTIME_GRAPH_UNFUSED_H_

#include "runtime/graph/call_graph.h"

namespace graphrun {

// No op declares this attr, since a node with a function among its declared ones is not pure.
inline constexpr std::string_view kUnfusedAttr = "unfused";

// Null for a node that is not fused. The feeds are its inputs, and the results are its outputs, of
// which the last node makes the first. The nodes are pure and wait for nothing. They may be fused.
inline const CallGraph* UnfusedOf(const NodeInfo& node) {
  const bool is_internal = node.registration != nullptr && node.registration->is_internal;
  const AttrValue* attr = is_internal ? node.attrs.Find(kUnfusedAttr) : nullptr;
  return attr == nullptr ? nullptr : attr->func().body.get();
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_UNFUSED_H_
