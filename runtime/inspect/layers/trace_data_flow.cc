#include "runtime/inspect/layers/trace_data_flow.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/layers/expansion.h"

namespace graphrun {
namespace {

// Its key in the signature, or else its name.
std::string LabelOf(Output tensor, const Graph& graph, const Signature* signature,
                    std::vector<Signature::Argument> Signature::*side) {
  if (signature != nullptr) {
    for (const Signature::Argument& argument : signature->*side) {
      if (TensorNamed(graph, argument.tensor) == tensor) return argument.key;
    }
  }
  return tensor.name();
}

PartialTensorShape WithBatchOfOne(const PartialTensorShape& shape) {
  if (shape.dims() < 1 || shape.dim_size(0) >= 0) return shape;
  Dims sizes(shape.dim_sizes().begin(), shape.dim_sizes().end());
  sizes[0] = 1;
  return PartialTensorShape(sizes);
}

StatusOr<GivenInputShapes> ShapesOfInputs(const Graph& graph, const GraphSummary& summary,
                                          const GivenInputShapes& given) {
  GivenInputShapes inputs;
  absl::flat_hash_map<Output, size_t> positions;
  for (const InputInfo& input : summary.inputs) {
    if (!input.is_required) continue;
    positions[input.tensor] = inputs.size();
    inputs.emplace_back(input.tensor, WithBatchOfOne(input.shape));
  }
  for (const auto& [tensor, shape] : given) {
    const PartialTensorShape declared = DeclaredShape(graph, *tensor.node);
    if (!declared.IsCompatibleWith(shape)) {
      return errors::InvalidArgument("'", tensor.name(), "' is declared with shape ", declared,
                                     ", which ", shape, " does not fit");
    }
    const auto [position, is_new] = positions.try_emplace(tensor, inputs.size());
    if (is_new) inputs.emplace_back();
    inputs[position->second] = {tensor, shape};
  }
  return inputs;
}

// Keeps the ops that carry data to an output. They come depth first, so that the ops of a layer lie
// together, and layers that are built alike have theirs in the same order.
class FlowPruner {
 public:
  explicit FlowPruner(Expansion expansion)
      : all_(std::move(expansion.flow.ops)),
        is_kept_(std::move(expansion.carries_data)),
        places_(all_.size(), kUnvisited),
        flow_{{}, std::move(expansion.flow.functions), expansion.flow.has_open_loop} {}

  void KeepBehind(int root) {
    std::vector<Visit> stack = {{root, back_edges_.size()}};
    while (!stack.empty()) {
      Visit& visit = stack.back();
      const FlowOp& op = all_[visit.op];
      places_[visit.op] = kVisited;
      int source = 0;
      if (visit.next_input < op.inputs.size()) {
        source = op.inputs[visit.next_input++].op;
        if (source > visit.op) {
          back_edges_.push_back(source);
          continue;
        }
      } else if (back_edges_.size() > visit.earlier_back_edges &&
                 (op.op == "Exit" || stack.size() == 1)) {
        // The body of a v1 loop comes before what leaves it.
        source = back_edges_.back();
        back_edges_.pop_back();
      } else {
        Keep(visit.op);
        stack.pop_back();
        continue;
      }
      if (is_kept_[source] && places_[source] == kUnvisited)
        stack.push_back({source, back_edges_.size()});
    }
  }

  DataFlow Finish() && {
    for (FlowOp& op : flow_.ops) {
      std::erase_if(op.inputs, [this](FlowTensor input) { return places_[input.op] < 0; });
      for (FlowTensor& input : op.inputs) input.op = places_[input.op];
    }
    return std::move(flow_);
  }

 private:
  struct Visit {
    int op;
    size_t earlier_back_edges;
    size_t next_input = 0;
  };

  static constexpr int kUnvisited = -1;
  static constexpr int kVisited = -2;

  // The op takes on the weights and the FLOPs of what is left out before it.
  void Keep(int index) {
    FlowOp& op = all_[index];
    std::vector<FlowTensor> pending(op.inputs.rbegin(), op.inputs.rend());
    while (!pending.empty()) {
      const int source = pending.back().op;
      pending.pop_back();
      if (is_kept_[source] || places_[source] != kUnvisited) continue;
      places_[source] = kVisited;
      absl::c_move(all_[source].weights, std::back_inserter(op.weights));
      op.flops += all_[source].flops;
      pending.insert(pending.end(), all_[source].inputs.rbegin(), all_[source].inputs.rend());
    }
    for (const FlowTensor input : op.inputs) {
      if (places_[input.op] >= 0)
        op.depth = std::max(op.depth, flow_.ops[places_[input.op]].depth + 1);
    }
    places_[index] = static_cast<int>(flow_.ops.size());
    flow_.ops.push_back(std::move(op));
  }

  std::vector<FlowOp> all_;
  std::vector<bool> is_kept_;
  std::vector<int> places_;  // In `flow_`.
  std::vector<int> back_edges_;
  DataFlow flow_;
};

}  // namespace

StatusOr<DataFlow> TraceDataFlow(const Graph& graph, const ModelSummary& summary,
                                 const GivenInputShapes& given) {
  TF_ASSIGN_OR_RETURN(const GivenInputShapes inputs, ShapesOfInputs(graph, summary.graph, given));
  Endpoints endpoints;
  std::vector<PartialTensorShape> shapes;
  for (const auto& [tensor, shape] : inputs) {
    endpoints.feeds.push_back(tensor);
    shapes.push_back(shape);
  }
  // An unknown op may lack the output that it is presumed to have.
  for (const OutputInfo& output : summary.graph.outputs) {
    const Node* node = output.tensor.node;
    if (output.tensor.index < node->num_outputs()) {
      endpoints.fetches.push_back(output.tensor);
    } else if (!absl::c_linear_search(endpoints.targets, node)) {
      endpoints.targets.push_back(node);
    }
  }
  std::vector<Output> outputs = endpoints.fetches;
  for (const Node* target : endpoints.targets) outputs.push_back(target->output(0));
  Expansion expansion = Expand(ExtractCall(graph, endpoints, shapes), given.empty());

  std::vector<FlowOp>& ops = expansion.flow.ops;
  for (size_t i = 0; i < ops.size(); ++i) {
    // Without inputs there would be nothing to show.
    if (inputs.empty() && ops[i].outputs[0].dtype != DT_RESOURCE && !ops[i].inputs.empty()) {
      expansion.carries_data[i] = true;
    }
    if (ops[i].role != FlowOp::Role::kInput) continue;
    const Output tensor = inputs[ops[i].attrs.at("index").i()].first;
    ops[i].name = LabelOf(tensor, graph, summary.signature, &Signature::inputs);
    ops[i].op = tensor.node->op();
    ops[i].attrs = {};
  }
  const int first_output = static_cast<int>(ops.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const FlowTensor result = expansion.results[i];
    ops.push_back({.role = FlowOp::Role::kOutput,
                   .name = LabelOf(outputs[i], graph, summary.signature, &Signature::outputs),
                   .inputs = {result},
                   .outputs = {ops[result.op].outputs[result.index]}});
    expansion.carries_data.push_back(true);
  }

  FlowPruner pruner(std::move(expansion));
  for (int i = 0; i < std::ssize(outputs); ++i) pruner.KeepBehind(first_output + i);
  return std::move(pruner).Finish();
}

}  // namespace graphrun
