#include "runtime/executor/counter_limits.h"

#include "absl/algorithm/container.h"

namespace graphrun {

std::optional<CounterLimits> CounterLimits::Of(const CallGraph& condition) {
  constexpr int kMaxVisits = 16;
  const auto is_plain = [](const Node* node) {
    return node->is_known() && node->control_inputs().empty();
  };
  if (condition.results->num_inputs() != 1 || !absl::c_all_of(condition.graph.nodes(), is_plain)) {
    return std::nullopt;
  }
  CounterLimits limits;
  std::vector<Output> pending = condition.results->inputs();
  for (int visits = 0; !pending.empty(); ++visits) {
    const Node& node = *BehindIdentities(pending.back()).node;
    pending.pop_back();
    if (node.op() == "LogicalAnd" && visits < kMaxVisits) {
      absl::c_copy(node.inputs(), std::back_inserter(pending));
      continue;
    }
    if (node.op() != "Less") return std::nullopt;
    const std::optional<Number> counter = Number::Of(node.input(0));
    const std::optional<Number> limit = Number::Of(node.input(1));
    if (!counter || !limit) return std::nullopt;
    limits.counters_and_limits_.emplace_back(*counter, *limit);
  }
  return limits;
}

std::optional<bool> CounterLimits::HoldFor(absl::Span<const Slot> arguments) const {
  bool all_hold = true;
  for (const auto& [counter, limit] : counters_and_limits_) {
    const std::optional<int32> low = counter.In(arguments);
    const std::optional<int32> high = limit.In(arguments);
    if (!low || !high) return std::nullopt;
    all_hold &= *low < *high;
  }
  return all_hold;
}

std::optional<CounterLimits::Number> CounterLimits::Number::Of(Output tensor) {
  const Node& node = *BehindIdentities(tensor).node;
  if (tensor.dtype() != DT_INT32) return std::nullopt;
  if (FeedIndex(node) >= 0) return Number{.argument = FeedIndex(node)};
  if (node.constant() == nullptr || node.constant()->shape().dims() != 0) return std::nullopt;
  const StatusOr<Tensor> value = node.constant()->Load();
  if (!value.ok()) return std::nullopt;
  return Number{.value = *value->data<int32>()};
}

std::optional<int32> CounterLimits::Number::In(absl::Span<const Slot> arguments) const {
  if (argument < 0) return value;
  const Tensor& tensor = arguments[argument].tensor;
  if (tensor.dims() != 0 || tensor.gpu() != nullptr) return std::nullopt;
  return *tensor.data<int32>();
}

}  // namespace graphrun
