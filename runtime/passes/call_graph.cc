#include "runtime/passes/call_graph.h"

#include "absl/algorithm/container.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

// These two have no kernels: the plan fills and reads their slots itself.

REGISTER_OP("_Feed")
    .Output("value: dtype")
    .Attr("dtype: type")
    .Attr("shape: shape")
    .Attr("index: int >= 0")
    .SetIsStateful()
    .SetIsInternal()
    .SetShapeFn(shape_inference::ExplicitShape);

REGISTER_OP("_Results")
    .Input("values: T")
    .Attr("T: list(type) >= 0")
    .SetIsStateful()
    .SetIsInternal();

class Extractor {
 public:
  explicit Extractor(const Graph& source)
      : call_{Graph(source.producer_version())}, copies_(source.num_nodes()) {}

  Status AddFeed(Output tensor, const PartialTensorShape& shape) {
    // Only a fetch can consume a feed of unknown type, and any type serves for that.
    const DataType dtype = tensor.dtype() == DT_INVALID ? DT_FLOAT : BaseType(tensor.dtype());
    const int index = static_cast<int>(feeds_.size());
    // No node of a file can have a colon in its name.
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(tensor.name(), "_Feed",
                              {{"dtype", dtype}, {"shape", shape}, {"index", index}}, {}));
    feeds_[tensor] = call_.graph.AddNode(std::move(info), {});
    return OkStatus();
  }

  Status AddNodes(const std::vector<const Node*>& nodes) {
    for (const Node* node : nodes) {
      NodeInfoPtr info = node->info();
      if (node->op() == "PlaceholderWithDefault") {  // It is not fed, or it would not be needed.
        TF_ASSIGN_OR_RETURN(info,
                            MakeNodeInfoForInputs(node->name(), "Identity", {}, info->input_types));
      }
      copies_[node->id()] =
          call_.graph.AddNode(std::move(info), CopiesOf(node->inputs()),
                              CopiesOf(node->control_inputs()), node->requested_device());
    }
    for (const Node* node : nodes) {
      for (int i = 0; i < node->num_inputs(); ++i) {
        if (!IsBackEdge(*node->input(i).node, *node)) continue;
        call_.graph.SetInput(copies_[node->id()], i, CopyOf(node->input(i)));
      }
    }
    return OkStatus();
  }

  StatusOr<CallGraph> Finish(const Endpoints& endpoints) && {
    std::vector<Output> fetches = CopiesOf(endpoints.fetches);
    DataTypeVector types;
    for (const Output fetch : fetches) types.push_back(fetch.dtype());
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info, MakeNodeInfoForInputs("_results", "_Results", {}, types));
    call_.results =
        call_.graph.AddNode(std::move(info), std::move(fetches), CopiesOf(endpoints.targets));
    call_.Prune();
    return std::move(call_);
  }

 private:
  Output CopyOf(Output tensor) const {
    const auto feed = feeds_.find(tensor);
    if (feed != feeds_.end()) return feed->second->output(0);
    return {copies_[tensor.node->id()], tensor.index};
  }

  std::vector<Output> CopiesOf(const std::vector<Output>& tensors) const {
    std::vector<Output> copies;
    for (const Output tensor : tensors) copies.push_back(CopyOf(tensor));
    return copies;
  }

  // Leaves out placeholders that are fed, which have no copy.
  std::vector<const Node*> CopiesOf(const std::vector<const Node*>& nodes) const {
    std::vector<const Node*> copies;
    for (const Node* node : nodes) {
      if (const Node* copy = copies_[node->id()]) copies.push_back(copy);
    }
    return copies;
  }

  CallGraph call_;
  std::vector<const Node*> copies_;  // By the id of the original.
  absl::flat_hash_map<Output, const Node*> feeds_;
};

}  // namespace

int FeedIndex(const Node& node) {
  return node.op() == "_Feed" ? static_cast<int>(node.attrs().at("index").i()) : -1;
}

StatusOr<CallGraph> ExtractCall(const Graph& graph, const Endpoints& endpoints,
                                absl::Span<const PartialTensorShape> feed_shapes) {
  Extractor extractor(graph);
  for (size_t i = 0; i < endpoints.feeds.size(); ++i) {
    TF_RETURN_IF_ERROR(extractor.AddFeed(endpoints.feeds[i], feed_shapes.at(i)));
  }
  TF_RETURN_IF_ERROR(extractor.AddNodes(NeededNodes(graph, endpoints)));
  return std::move(extractor).Finish(endpoints);
}

std::vector<bool> FindFreeNodes(const Graph& graph) {
  std::vector<bool> free(graph.num_nodes());
  for (const Node* node : graph.nodes()) free[node->id()] = IsFree(*node, free);
  return free;
}

bool IsFree(const Node& node, const std::vector<bool>& free) {
  if (FeedIndex(node) >= 0) return true;
  return node.is_pure() && node.control_inputs().empty() &&
         absl::c_all_of(node.inputs(), [&free](Output input) { return free[input.node->id()]; });
}

const Constant* UnconditionalConstant(Output tensor) {
  return tensor.node->control_inputs().empty() ? tensor.node->constant() : nullptr;
}

}  // namespace graphrun
