// BuildGraph and ExtendGraph
#include "runtime/core/exceptions.h"
#include "runtime/graph/builder.h"
#include "runtime/graph/node_copier.h"

namespace graphrun {

StatusOr<std::shared_ptr<const Graph>> BuildGraph(
    absl::FunctionRef<void(build::Builder&)> add_nodes) {
  return ExtendGraph(Graph(), add_nodes);
}

StatusOr<std::shared_ptr<const Graph>> ExtendGraph(
    const Graph& graph, absl::FunctionRef<void(build::Builder&)> add_nodes) try {
  const auto extended = std::make_shared<Graph>(graph.EmptyLike());
  NodeCopier(extended.get()).Copy(graph.nodes());
  build::Builder builder(extended.get());
  add_nodes(builder);
  return extended;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
