#include "runtime/inspect/pixel_range.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/graph/function_library.h"
#include "runtime/inspect/graph_view.h"
#include "runtime/io/number.h"
#include "runtime/passes/inline_calls.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

// What has become of a pixel x: scale * x + shift, with the mean over the channels for each.
struct PixelMap {
  double scale = 1;
  double shift = 0;
};

// Models bring their pixels to a size of about 1, or centre them, or first bring them to 0 to 255.
std::optional<PixelRange> RangeThatSuits(PixelMap map) {
  const double scale = std::abs(map.scale);
  const double zero = -map.shift / map.scale;  // The pixel that becomes 0.
  const auto is_within = [](double value, double low, double high) {
    return low <= value && value <= high;
  };
  if (is_within(zero, 16, 240) ||
      (is_within(scale, 1.0 / 300, 1.0 / 32) && is_within(zero, 0, 255))) {
    return PixelRange{0, 255};
  }
  if (is_within(zero, 0.1, 0.9) || (is_within(scale, 254, 256) && zero == 0))
    return PixelRange{0, 1};
  if (is_within(zero, -1.01, -0.99) &&
      (is_within(scale, 0.49, 0.51) || is_within(scale, 127, 128))) {
    return PixelRange{-1, 1};
  }
  return std::nullopt;
}

// Whether the pixels come out moved, selected or interpolated, and so in the same range.
bool KeepsPixelRange(const Node& node, int input) {
  if (const auto* stores = TraitOf<trait::Stores>(node)) return input == stores->input;
  if (PassesOnInput(node, input)) return true;
  return input == 0 && (HasTrait<trait::Resamples>(node) || HasTrait<trait::Clamps>(node) ||
                        FormulaOfNode(node) == "Round");
}

// Computes the operands that follow from constants and variables alone.
class OperandReader {
 public:
  OperandReader(const Graph& graph, const Session& session) : graph_(graph), session_(session) {}

  // The mean of its elements, unless they are more than `most`.
  std::optional<double> MeanOf(Output operand, int64_t most) {
    if (--operands_left_ < 0) return std::nullopt;
    const auto part = std::make_shared<Graph>(graph_.EmptyLike());
    steps_left_ = kMaxSteps;
    const std::optional<Output> copy = CopyInto(*part, operand);
    if (!copy) return std::nullopt;
    const auto values = session_.WithGraph(part).Run({}, {copy->name()});
    if (!values.ok()) return std::nullopt;
    const Tensor& value = values->front();
    const int64_t count = value.NumElements();
    if (!HoldsNumbers(value.dtype()) || count == 0 || count > most) return std::nullopt;
    double sum = 0;
    for (int64_t i = 0; i < count; ++i) sum += static_cast<double>(GetNumber(value, i).real());
    return sum / static_cast<double>(count);
  }

 private:
  static constexpr int kMaxSteps = 64;

  // Without control inputs, which may lead to effects or to the image.
  std::optional<Output> CopyInto(Graph& part, Output tensor) {
    const Node& node = *tensor.node;
    if (--steps_left_ < 0 || FeedIndex(node) >= 0) return std::nullopt;
    if (const Node* copy = part.NodeNamed(node.name())) return copy->output(tensor.index);
    if (HasTrait<trait::ForwardsInputs>(node)) return CopyInto(part, node.input(tensor.index));
    if (node.control_flow() == ControlFlow::kSwitch || node.control_flow() == ControlFlow::kEnter) {
      return CopyInto(part, node.input(0));
    }
    if (!node.is_pure() && !IsVariable(node) && !HasTrait<trait::ReadsVariable>(node))
      return std::nullopt;
    std::vector<Output> inputs;
    for (const Output input : node.inputs()) {
      const std::optional<Output> copy = CopyInto(part, input);
      if (!copy) return std::nullopt;
      inputs.push_back(*copy);
    }
    return part.AddNode(node.info(), std::move(inputs))->output(tensor.index);
  }

  const Graph& graph_;
  const Session& session_;
  int steps_left_ = 0;
  int operands_left_ = 64;
};

// Absent unless the node scales or shifts its input `input`.
std::optional<PixelMap> MapAfter(const Node& node, int input, PixelMap map,
                                 OperandReader& operands) {
  constexpr int64_t kMaxChannels = 4;
  constexpr int64_t kMaxMeanImage = int64_t{1} << 22;
  if (HasTrait<trait::NormalizesBatch>(node) && input == 0) {
    const std::optional<double> mean = operands.MeanOf(node.input(3), kMaxChannels);
    const std::optional<double> variance = operands.MeanOf(node.input(4), kMaxChannels);
    if (!mean || !variance) return std::nullopt;
    return PixelMap{map.scale / std::sqrt(*variance), (map.shift - *mean) / std::sqrt(*variance)};
  }
  const std::string_view formula = FormulaOfNode(node);
  const bool adds = formula == "Add" || formula == "BiasAdd" || formula == "Sub";
  const bool divides = (formula == "Div" || formula == "DivNoNan") && input == 0;
  if (!adds && !divides && formula != "Mul") return std::nullopt;
  const std::optional<double> operand =
      operands.MeanOf(node.input(1 - input), adds ? kMaxMeanImage : kMaxChannels);
  if (!operand) return std::nullopt;
  if (divides) return PixelMap{map.scale / *operand, map.shift / *operand};
  if (!adds) return PixelMap{map.scale * *operand, map.shift * *operand};
  if (formula != "Sub") return PixelMap{map.scale, map.shift + *operand};
  return input == 0 ? PixelMap{map.scale, map.shift - *operand}
                    : PixelMap{-map.scale, *operand - map.shift};
}

// By position among a node's inputs or outputs; absent for what holds no pixels.
using PixelMaps = std::vector<std::optional<PixelMap>>;

class PixelWalk {
 public:
  PixelWalk(const Graph& graph, const Session& session) : operands_(graph, session) {}

  // Returns what the results hold.
  PixelMaps Follow(const CallGraph& call, const PixelMaps& arguments) {
    absl::flat_hash_map<Output, PixelMap> pixels;
    const auto inputs_of = [&pixels](const Node& node) {
      PixelMaps inputs;
      for (const Output input : node.inputs()) {
        const auto entry = pixels.find(input);
        inputs.push_back(entry == pixels.end() ? std::nullopt : std::optional(entry->second));
      }
      return inputs;
    };
    absl::flat_hash_set<const Node*> passed;
    // What the body of a v1 loop makes reaches its exits only in the second round.
    for (int round = 0; round < 2; ++round) {
      for (const Node* node : call.graph.nodes()) {
        const int feed = FeedIndex(*node);
        const PixelMaps inputs = feed >= 0 && feed < std::ssize(arguments)
                                     ? PixelMaps{arguments[feed]}
                                     : inputs_of(*node);
        if (std::ranges::none_of(inputs, &std::optional<PixelMap>::has_value) ||
            !passed.insert(node).second)
          continue;
        const PixelMaps outputs = feed >= 0 ? inputs : Pass(*node, inputs);
        for (int i = 0; i < std::ssize(outputs); ++i) {
          if (outputs[i]) pixels.emplace(node->output(i), *outputs[i]);
        }
      }
    }
    return inputs_of(*call.results);
  }

  // The one that all paths agree on.
  std::optional<PixelRange> range() const {
    const auto differs = [this](const PixelRange& other) {
      return other.low != shown_[0].low || other.high != shown_[0].high;
    };
    if (shown_.empty() || std::ranges::any_of(shown_, differs)) return std::nullopt;
    return shown_[0];
  }

 private:
  PixelMaps Pass(const Node& node, const PixelMaps& inputs) {
    if (HasTrait<trait::ForwardsInputs>(node)) return inputs;
    if (node.runs_functions()) return PassFunctions(node, inputs);
    for (int i = 0; i < node.num_inputs(); ++i) {
      if (!inputs[i]) continue;
      if (KeepsPixelRange(node, i)) {
        return PixelMaps(node.control_flow() == ControlFlow::kMerge ? 1 : node.num_outputs(),
                         inputs[i]);
      }
      const std::optional<PixelMap> after = MapAfter(node, i, *inputs[i], operands_);
      if (!after) continue;
      const std::optional<PixelRange> suited = RangeThatSuits(*after);
      if (!suited) return {after};
      shown_.push_back({suited->low, suited->high, node.name()});
    }
    return {};
  }

  // Through each branch, or once through a loop's body.
  PixelMaps PassFunctions(const Node& node, const PixelMaps& inputs) {
    const FunctionUse use = FunctionUseOf(*node.info());
    if (use == FunctionUse::kNone) return {};
    PixelMaps outputs(node.num_outputs());
    const auto functions = use == FunctionUse::kWhile ? std::vector{&node.attrs().at("body").func()}
                                                      : FunctionsOf(*node.info());
    for (const NameAttrList* function : functions) {
      if (--bodies_left_ < 0) break;
      const auto body = BodyOf(*function, node.functions());
      if (!body.ok()) continue;
      const PixelMaps results = Follow(**body, {inputs.begin() + FirstArgument(use), inputs.end()});
      for (size_t i = 0; i < std::min(outputs.size(), results.size()); ++i) {
        if (!outputs[i]) outputs[i] = results[i];
      }
    }
    return outputs;
  }

  OperandReader operands_;
  std::vector<PixelRange> shown_;
  int bodies_left_ = 64;
};

}  // namespace

std::optional<PixelRange> FindPixelRange(const Graph& graph, const Session& session, Output image,
                                         Endpoints endpoints) {
  std::erase(endpoints.feeds, image);
  endpoints.feeds.insert(endpoints.feeds.begin(), image);
  CallGraph call =
      ExtractCall(graph, endpoints, std::vector<PartialTensorShape>(endpoints.feeds.size()));
  if (!InlineCalls(&call).ok()) return std::nullopt;  // The run will say why.

  PixelWalk walk(call.graph, session);
  walk.Follow(call, {PixelMap()});
  return walk.range();
}

}  // namespace graphrun
