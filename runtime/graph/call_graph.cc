#include "runtime/graph/call_graph.h"

#include <array>

#include "runtime/graph/node_copier.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/size_algebra.h"

namespace graphrun {
namespace {

Status InferFeed(shape_inference::InferenceContext* c) {
  TF_RETURN_IF_ERROR(shape_inference::ExplicitShape(c));
  if (!c->RankKnown(c->output(0))) return OkStatus();
  const DimsView symbols = c->attrs().at("symbols").ints();
  const SizeBounds bounds = c->attrs().at("has_ordinary_sizes").b()
                                ? SizeBounds{1, FeedShape::kMaxOrdinarySize}
                                : SizeBounds{.low = 0};
  std::vector<shape_inference::DimensionHandle> dims;
  for (const shape_inference::DimensionHandle dim : c->output(0).dims()) {
    const int64_t number = dims.size() < symbols.size() ? symbols[dims.size()] : -1;
    if (c->ValueKnown(dim)) {
      dims.push_back(dim);
    } else {
      dims.emplace_back(number < 0 ? c->algebra().NewSymbol(bounds)
                                   : c->algebra().NumberedSymbol(number, bounds));
    }
  }
  c->set_output(0, c->MakeShape(dims));
  return OkStatus();
}

// These two have no kernels: the plan fills and reads their slots itself.

REGISTER_OP("_Feed")
    .Attr("shape: shape")
    .Attr("symbols: list(int)")
    .Attr("has_ordinary_sizes: bool")
    .Attr("index: int >= 0")
    .Attr("may_be_dead: bool")
    .SetIsStateful()
    .SetIsInternal()
    .SetShapeFn(InferFeed);

REGISTER_OP("_Results").SetIsStateful().SetIsInternal().Trait(trait::ForwardsInputs{});

NodeInfoPtr FeedInfo(std::string name, int index, DataType dtype, const FeedShape& shape,
                     bool may_be_dead) {
  AttrMap attrs = {{"shape", shape.shape},
                   {"symbols", std::vector<int64_t>(shape.symbols.begin(), shape.symbols.end())},
                   {"has_ordinary_sizes", shape.has_ordinary_sizes},
                   {"index", index},
                   {"may_be_dead", may_be_dead}};
  return MakeInternalNodeInfo(std::move(name), "_Feed", std::move(attrs), {}, {dtype});
}

// Each fused node has a body of its own, and their feeds and results are mostly alike. So these two
// give their last answers again.
NodeInfoPtr PlainFeedInfo(std::string name, int index, DataType dtype) {
  static thread_local std::array<NodeInfoPtr, 16> recent;  // By the index.
  NodeInfoPtr& info = recent[index % recent.size()];
  if (info == nullptr || info->name != name || info->output_types[0] != dtype ||
      info->attrs.at("index").i() != index) {
    info = FeedInfo(std::move(name), index, dtype, {}, /*may_be_dead=*/false);
  }
  return info;
}

NodeInfoPtr ResultsInfo(DataTypeVector types) {
  static thread_local NodeInfoPtr recent;
  if (recent == nullptr || recent->input_types != types) {
    recent = MakeInternalNodeInfo("_results", "_Results", {}, std::move(types), {});
  }
  return recent;
}

}  // namespace

const Node* CallGraph::AddFeed(std::string name, DataType dtype, const PartialTensorShape& shape,
                               Liveness liveness) {
  const int index = static_cast<int>(feed_types.size());
  feed_types.push_back(dtype);
  if (shape.unknown_rank() && liveness == Liveness::kAlwaysLive) {
    return graph.AddNode(PlainFeedInfo(std::move(name), index, dtype), {});
  }
  return graph.AddNode(
      FeedInfo(std::move(name), index, dtype, {shape}, liveness == Liveness::kMayBeDead), {});
}

const Node* CallGraph::Feed(int index) {
  for (const Node* node : graph.nodes()) {
    if (FeedIndex(*node) == index) return node;
  }
  return graph.AddNode(FeedInfo(graph.UniqueName("unused"), index, feed_types.at(index), {}, false),
                       {});
}

void CallGraph::SetFeedShape(const Node* feed, const FeedShape& shape) {
  graph.ReplaceNode(
      feed,
      FeedInfo(feed->name(), FeedIndex(*feed), feed->output(0).dtype(), shape, !IsLiveFeed(*feed)),
      {});
}

void CallGraph::SetResults(std::vector<Output> fetches, std::vector<const Node*> targets) {
  DataTypeVector types;
  for (const Output fetch : fetches) types.push_back(BaseType(fetch.dtype()));
  SetResults(std::move(fetches), std::move(targets), std::move(types));
}

void CallGraph::SetResults(std::vector<Output> fetches, std::vector<const Node*> targets,
                           DataTypeVector types) {
  results = graph.AddNode(ResultsInfo(std::move(types)), std::move(fetches), std::move(targets));
  Prune();
}

int FeedIndex(const Node& node) {
  const bool is_feed =
      node.num_inputs() == 0 && node.is_known() && node.op() == std::string_view("_Feed");
  return is_feed ? static_cast<int>(node.attrs().at("index").i()) : -1;
}

bool IsLiveFeed(const Node& node) {
  return FeedIndex(node) >= 0 && !node.attrs().at("may_be_dead").b();
}

CallGraph ExtractCall(const Graph& graph, const Endpoints& endpoints,
                      absl::Span<const PartialTensorShape> feed_shapes) {
  CallGraph call{graph.EmptyLike()};
  NodeCopier copier(&call.graph);
  for (size_t i = 0; i < endpoints.feeds.size(); ++i) {
    const Output tensor = endpoints.feeds[i];
    // Only a fetch can consume a feed of unknown type, and any type serves for that.
    const DataType dtype = tensor.dtype() == DT_INVALID ? DT_FLOAT : BaseType(tensor.dtype());
    // No node of a file can have a colon in its name.
    copier.Substitute(tensor, call.AddFeed(tensor.name(), dtype, feed_shapes.at(i))->output(0));
  }
  copier.Copy(NeededNodes(graph, endpoints));
  // One that is still there is not fed, so its default can be folded.
  for (const Node* node : call.graph.nodes()) {
    if (node->trait<trait::Placeholder>() == nullptr || node->inputs().empty()) continue;
    call.graph.ReplaceNode(
        node,
        MakeNodeInfoForInputs(node->name(), "Identity", {}, node->info()->input_types).value(),
        node->inputs());
  }
  call.SetResults(copier.CopiesOf(endpoints.fetches), copier.CopiesOf(endpoints.targets));
  return call;
}

CallGraph CopyCall(const CallGraph& call, const std::string& scope) {
  CallGraph copy{call.graph.EmptyLike(), call.feed_types};
  NodeCopier copier(&copy.graph, scope);
  copier.Copy(call.graph.nodes());
  copy.results = copier.CopyOf(call.results);
  return copy;
}

}  // namespace graphrun
