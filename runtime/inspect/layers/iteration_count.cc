#include "runtime/inspect/layers/iteration_count.h"

#include "absl/container/flat_hash_set.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/graph_inference.h"

namespace graphrun {
namespace {

std::optional<int64_t> IntegerIn(const Tensor* tensor) {
  if (tensor == nullptr || !tensor->IsInitialized() || tensor->NumElements() != 1) return {};
  if (tensor->dtype() == DT_INT32) return *tensor->data<int32>();
  if (tensor->dtype() == DT_INT64) return *tensor->data<int64>();
  return {};
}

// The tensor that `next` is one more than; else none.
const Node* OneBelow(Output next) {
  const Node& sum = *BehindIdentities(next).node;
  const auto* elementwise = sum.trait<trait::Elementwise>();
  if (elementwise == nullptr || elementwise->formula != "Add") return nullptr;
  const Constant* step = BehindIdentities(sum.input(1)).node->constant();
  if (step == nullptr || step->shape().num_elements() != 1) return nullptr;
  const StatusOr<Tensor> value = step->Load();
  return value.ok() && IntegerIn(&*value) == 1 ? BehindIdentities(sum.input(0)).node : nullptr;
}

std::optional<int64_t> StepsBetween(const Tensor* first, const Tensor* limit) {
  const std::optional<int64_t> from = IntegerIn(first);
  const std::optional<int64_t> to = IntegerIn(limit);
  if (!from || !to || *from < 0) return {};
  return std::max(*to, *from) - *from;
}

using StepsOfCounter = absl::FunctionRef<std::optional<int64_t>(const Node& counter, Output limit)>;

// For terms that are all of the form `counter < limit`, or conjunctions of such.
std::optional<int64_t> FewestSteps(std::vector<Output> terms, StepsOfCounter steps_of) {
  std::optional<int64_t> fewest;
  absl::flat_hash_set<const Node*> seen;
  while (!terms.empty()) {
    const Node& term = *BehindIdentities(terms.back()).node;
    terms.pop_back();
    if (!seen.insert(&term).second) continue;
    if (term.op() == "LogicalAnd") {
      terms.insert(terms.end(), term.inputs().begin(), term.inputs().end());
      continue;
    }
    if (term.op() != "Less") return {};
    const std::optional<int64_t> steps =
        steps_of(*BehindIdentities(term.input(0)).node, term.input(1));
    if (!steps) return {};
    fewest = std::min(fewest.value_or(*steps), *steps);
  }
  return fewest;
}

Output OutsideLoop(Output tensor) {
  return tensor.node->control_flow() == ControlFlow::kEnter ? tensor.node->input(0) : tensor;
}

// Whether it merges an Enter with one more than its own value.
bool IsCounterOfFrame(const Node& merge) {
  if (!IsLoopVariable(merge) || merge.num_inputs() != 2 ||
      merge.input(0).node->control_flow() != ControlFlow::kEnter) {
    return false;
  }
  const Node* value = OneBelow(merge.input(1).node->input(0));
  return value != nullptr && value->control_flow() == ControlFlow::kSwitch &&
         value->input(0).node == &merge;
}

}  // namespace

std::optional<int64_t> IterationCount(const CallGraph& condition, const CallGraph& body,
                                      const std::vector<TensorFacts>& arguments) {
  std::vector<TensorFacts> invariants = arguments;
  for (int i = 0; i < std::ssize(invariants); ++i) {
    if (!PassesOnArgument(body, i)) invariants[i] = {};
  }
  GraphInference inference(condition.graph, {});
  inference.Run({}, std::move(invariants));
  return FewestSteps(condition.results->inputs(), [&](const Node& counter, Output limit) {
    const int index = FeedIndex(counter);
    const Node* value = index < 0 ? nullptr : OneBelow(body.results->input(index));
    if (value == nullptr || FeedIndex(*value) != index) return std::optional<int64_t>();
    return StepsBetween(&arguments[index].value, inference.refiner().Evaluate(limit));
  });
}

absl::flat_hash_map<std::string, int64_t> IterationCountsOfFrames(const Graph& graph,
                                                                  ShapeRefiner& shapes) {
  absl::flat_hash_map<std::string, int64_t> counts;
  for (const Node* node : graph.nodes()) {
    if (node->op() != "LoopCond") continue;
    std::string frame;
    const auto count = FewestSteps(node->inputs(), [&](const Node& counter, Output limit) {
      if (!IsCounterOfFrame(counter)) return std::optional<int64_t>();
      frame = counter.input(0).node->attrs().at("frame_name").s();
      const TensorFacts first = shapes.FactsOf(OutsideLoop(counter.input(0)));
      const TensorFacts last = shapes.FactsOf(OutsideLoop(limit));
      return StepsBetween(&first.value, &last.value);
    });
    if (count) counts[frame] = *count;
  }
  return counts;
}

}  // namespace graphrun
