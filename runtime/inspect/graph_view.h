// A graph together with what every analysis asks of it: consumers, shapes, and kinds of op.
#ifndef GRAPHRUN_RUNTIME_INSPECT_GRAPH_VIEW_H_
#define GRAPHRUN_RUNTIME_INSPECT_GRAPH_VIEW_H_

#include <initializer_list>
#include <map>
#include <string_view>
#include <vector>

#include "runtime/graph/graph.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/op_patterns.h"
#include "runtime/graph/use_lists.h"
#include "runtime/inspect/presumed_traits.h"

namespace graphrun {

// The graph must outlive the view, which is for one thread.
class GraphView {
 public:
  // A function that a node of the graph runs, be it by way of others.
  struct Body {
    std::shared_ptr<const CallGraph> call;
    UseLists uses;
    std::vector<const Node*> arguments;  // Null for one that is not read.
  };

  static StatusOr<GraphView> Of(const Graph& graph);

  const Graph& graph() const { return *graph_; }
  const std::vector<Status>& shape_conflicts() const { return shapes_.conflicts; }

  const UseLists& use_lists() const { return uses_; }

  // The edges that leave a node, control edges too.
  absl::Span<const Use> Edges(const Node& node) const { return uses_.Of(node); }

  // The data edges among them, and those of one output.
  std::vector<Use> Uses(const Node& node) const;
  std::vector<Use> Uses(Output tensor) const;

  // The nodes that have `node` as a control input.
  std::vector<const Node*> Waiters(const Node& node) const;

  // Never a ref. Both also take an output that an unknown op is only presumed to have.
  DataType Dtype(Output tensor) const;
  PartialTensorShape Shape(Output tensor) const;

  // Null if it cannot be loaded.
  const Body* BodyOf(const NameAttrList& function, const Node& caller) const;

 private:
  GraphView(const Graph& graph, GraphShapes shapes);

  const Graph* graph_;
  GraphShapes shapes_;
  UseLists uses_;
  mutable std::map<const CallGraph*, Body> bodies_;
};

using Words = std::initializer_list<std::string_view>;

// Whether `name` contains one of the lower-case `words`, in either case.
bool Mentions(std::string_view name, Words words);

inline bool IsPipelineEnd(const Node& node) { return HasTrait<trait::EndsPipeline>(node); }
inline bool IsVariable(const Node& node) { return HasTrait<trait::DeclaresVariable>(node); }

// The attr's value, or null unless it is there and of this type.
const AttrValue* FindAttr(const Node& node, std::string_view name, AttrKind kind,
                          bool is_list = false);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_GRAPH_VIEW_H_
