#include "runtime/gradients/split_function.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/gradients/branches.h"
#include "runtime/gradients/prepare.h"
#include "runtime/graph/node_copier.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using build::Gradient;
using build::Gradients;
using build::Op;
using build::Value;

// Keeping its output spares keeping its input.
bool Summarizes(const Node& node) {
  return node.trait<trait::ReadsShapesOnly>() != nullptr ||
         node.trait<trait::DescribesList>() != nullptr;
}

}  // namespace

std::vector<Output> FeedsOf(const CallGraph& body, const std::vector<int>& arguments) {
  const absl::flat_hash_set<int> wanted(arguments.begin(), arguments.end());
  std::vector<Output> feeds;
  for (const Node* node : body.graph.nodes()) {
    if (wanted.contains(FeedIndex(*node))) feeds.push_back(node->output(0));
  }
  return feeds;
}

CallGraph PreparedCopy(const CallGraph& body, const std::vector<int>& wanted_arguments) {
  CallGraph copy = CopyCall(body);
  PrepareForGradients(&copy,
                      [&](const CallGraph& call) { return FeedsOf(call, wanted_arguments); });
  return copy;
}

Value Dummy(build::Builder& builder, DataType dtype) {
  return builder.Op("FakeParam", {}, {{"dtype", dtype}, {"shape", TensorShape({0})}});
}

SplitFunction::SplitFunction(CallGraph prepared_body, Request request, const Sweep& sweep)
    : joint_(std::move(prepared_body)), request_(std::move(request)) {
  const Sweep inner = sweep.Into(joint_.graph);
  std::vector<Output> xs;
  for (const int index : request_.wanted_arguments) xs.push_back(joint_.Feed(index)->output(0));
  build::Builder& builder = builder_.emplace(&joint_.graph, request_.arguments);
  const int forward_count = joint_.graph.num_nodes();
  builder.set_scope(sweep.source);
  std::vector<Seed> seeds;
  for (const int result : request_.seeded_results) {
    const Value y(&builder, joint_.results->input(result));
    const Value seed = builder.Op("Placeholder", {}, {{"dtype", y.dtype()}, {"shape", y.shape()}});
    builder.Assume(seed.output(), {y.shape(), y.facts().contents});
    seeds_.push_back(seed.output());
    seeds.push_back({y.output(), seed});
  }
  gradients_ = Backpropagate(&builder, seeds, xs, inner);
  for (size_t i = 0; i < xs.size(); ++i) {
    if (gradients_[i] || request_.shared[request_.wanted_arguments[i]]) continue;
    // A shape is less to keep than a value.
    const Value x(&builder, xs[i]);
    gradients_[i] = x.dtype() == DT_VARIANT ? ZerosLike(x) : Op("Fill", {Shape(x), Like(0, x)});
  }
  FindBackwardNodes(forward_count);
}

int SplitFunction::SharedArgument(Output tensor) const {
  const int index = FeedIndex(*BehindIdentities(tensor).node);
  return index >= 0 && request_.shared[index] ? index : -1;
}

void SplitFunction::FindBackwardNodes(int forward_count) {
  const Graph& graph = joint_.graph;
  is_forward_.assign(graph.num_nodes(), false);
  std::fill_n(is_forward_.begin(), forward_count, true);
  // Differentiating a function gives its node new inputs, which run before it.
  std::vector<const Node*> unexpanded(graph.nodes().begin(), graph.nodes().begin() + forward_count);
  while (!unexpanded.empty()) {
    const Node* node = unexpanded.back();
    unexpanded.pop_back();
    for (const Output input : node->inputs()) {
      if (!IsForward(*input.node)) unexpanded.push_back(input.node);
      is_forward_[input.node->id()] = true;
    }
  }
  for (const Node* node : graph.nodes()) {
    const auto is_kept_input = [this](Output input) {
      return IsForward(*input.node) && SharedArgument(input) < 0;
    };
    if (Summarizes(*node) && absl::c_all_of(node->inputs(), is_kept_input))
      is_forward_[node->id()] = true;
  }

  std::vector<bool> needed(graph.num_nodes());
  std::vector<Output> captured;
  const auto need = [&](Output tensor) {
    if (IsForward(*tensor.node)) captured.push_back(tensor);
    needed[tensor.node->id()] = true;
  };
  for (const Gradient& gradient : gradients_) {
    for (const Value part : {gradient.values(), gradient.indices(), gradient.row_count()}) {
      if (part) need(part.output());
    }
  }
  for (int id = graph.num_nodes() - 1; id >= forward_count; --id) {
    const Node* node = graph.nodes()[id];
    if (!needed[id] || IsForward(*node) || absl::c_linear_search(seeds_, node->output(0))) continue;
    backward_nodes_.push_back(node);
    absl::c_for_each(node->inputs(), need);
    for (const Node* input : node->control_inputs()) needed[input->id()] = true;
  }
  absl::c_reverse(backward_nodes_);

  const Branches branches(graph);
  absl::flat_hash_set<Output> seen;
  for (const Output tensor : captured) {
    if (seen.insert(tensor).second) AddCapture(tensor, branches.MayBeDead(tensor));
  }
}

void SplitFunction::AddCapture(Output tensor, bool may_be_dead) {
  Capture& capture = captures_.emplace_back(Capture{tensor});
  const auto keep = [this](Value value) {
    kept_.push_back(value);
    return static_cast<int>(kept_.size()) - 1;
  };
  Value value(&*builder_, tensor);
  if (may_be_dead) {
    value = OrElse(value, Dummy(*builder_, value.dtype()));
    capture.is_live = keep(Op("Equal", {value.sibling(1), 0}));
  }
  capture.argument = SharedArgument(tensor);
  if (capture.argument < 0 && BehindIdentities(tensor).node->constant() == nullptr)
    capture.value = keep(value);
}

Gradients SplitFunction::AddBackward(const BackwardInputs& inputs) const {
  build::Builder& builder = *inputs.builder;
  NodeCopier copier(&builder.graph(), "backward");
  for (size_t i = 0; i < seeds_.size(); ++i)
    copier.Substitute(seeds_[i], inputs.seeds.at(i).output());
  for (const Capture& capture : captures_) {
    Value value;
    if (capture.argument >= 0) {
      value = inputs.arguments.at(capture.argument);
    } else if (capture.value >= 0) {
      value = inputs.kept.at(capture.value);
    } else {
      value = builder.Op("Const", {}, BehindIdentities(capture.tensor).node->attrs());
    }
    if (capture.is_live >= 0)
      value = Op("Switch", {value, inputs.kept.at(capture.is_live)}).sibling(1);
    copier.Substitute(capture.tensor, value.output());
  }
  copier.Copy(backward_nodes_);
  for (const Node* node : backward_nodes_) builder.Infer(*copier.CopyOf(node));

  const auto copy_of = [&](Value value) { return Value(&builder, copier.CopyOf(value.output())); };
  Gradients gradients;
  for (const Gradient& gradient : gradients_) {
    if (gradient.is_sparse()) {
      gradients.push_back(Gradient::Rows(copy_of(gradient.values()), copy_of(gradient.indices()),
                                         copy_of(gradient.row_count())));
    } else {
      gradients.push_back(gradient ? copy_of(gradient.values()) : Value());
    }
  }
  return gradients;
}

CallGraph SplitFunction::FinishForward(const std::vector<Value>& more_results) && {
  std::vector<Output> results = joint_.results->inputs();
  for (const Value value : more_results) results.push_back(value.output());
  builder_.reset();
  joint_.SetResults(std::move(results), joint_.results->control_inputs());
  return std::move(joint_);
}

}  // namespace graphrun
