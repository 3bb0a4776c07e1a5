#include "runtime/gradients/activity.h"

#include <algorithm>
#include <deque>

#include "absl/functional/function_ref.h"
#include "runtime/graph/saved_gradients.h"
#include "runtime/graph/use_lists.h"

namespace graphrun {
namespace {

using Steps = absl::flat_hash_map<Output, Output>;
using Visit = absl::FunctionRef<void(Output)>;

bool BlocksGradients(const Node& node) {
  const build::GradientFunction* function = GradientFunctionOf(node);
  return function != nullptr && *function == nullptr && !NamesCustomGradient(node);
}

// Sorts the uses of a node when one of its outputs is first asked for. It may have thousands.
class UsesByOutput {
 public:
  explicit UsesByOutput(const Graph& graph) : uses_(graph), is_sorted_(graph.num_nodes()) {}

  const std::vector<Use>& Of(Output tensor) {
    if (!is_sorted_[tensor.node->id()]) {
      is_sorted_[tensor.node->id()] = true;
      for (const Use& use : uses_.Of(*tensor.node)) {
        if (!use.is_control()) by_output_[use.tensor()].push_back(use);
      }
    }
    return by_output_[tensor];
  }

 private:
  UseLists uses_;
  std::vector<bool> is_sorted_;
  absl::flat_hash_map<Output, std::vector<Use>> by_output_;
};

// Breadth first. `expand` visits the tensors next to one.
Steps Search(absl::Span<const Output> starts, absl::FunctionRef<void(Output, Visit)> expand) {
  Steps steps;
  std::deque<Output> queue;
  for (const Output start : starts) {
    if (steps.try_emplace(start).second) queue.push_back(start);
  }
  for (; !queue.empty(); queue.pop_front()) {
    const Output from = queue.front();
    expand(from, [&](Output to) {
      if (CarriesGradients(to.dtype()) && steps.try_emplace(to, from).second) queue.push_back(to);
    });
  }
  return steps;
}

// The names from `tensor` on, without itself.
std::vector<std::string_view> Follow(const Steps& steps, Output tensor) {
  constexpr size_t kShownAtEachEnd = 2;
  std::vector<std::string_view> names;
  while ((tensor = steps.at(tensor)).node != nullptr) names.push_back(tensor.node->name());
  if (names.size() > 2 * kShownAtEachEnd + 1) {
    *names.erase(names.begin() + kShownAtEachEnd, names.end() - kShownAtEachEnd - 1) = "...";
  }
  return names;
}

}  // namespace

bool CarriesGradients(DataType dtype) {
  dtype = BaseType(dtype);
  return DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype) || dtype == DT_RESOURCE ||
         dtype == DT_VARIANT || dtype == DT_INVALID;
}

const build::GradientFunction* GradientFunctionOf(const Node& node) {
  const AttrValue* other = node.attrs().Find(kGradientTypeAttr);
  if (other != nullptr && other->Is(AttrKind::kString, false)) {
    if (const auto* function = build::OrThrow(build::FindGradient(other->s()))) return function;
  }
  return node.is_known() ? build::OrThrow(build::FindGradient(node.op())) : nullptr;
}

bool NamesCustomGradient(const Node& node) {
  const std::string_view type = GradientTypeOf(node);
  return !type.empty() && build::OrThrow(build::FindGradient(type)) == nullptr;
}

Activity::Activity(const Graph& graph, absl::Span<const Output> xs, absl::Span<const Output> ys) {
  UsesByOutput uses(graph);
  std::vector<bool> expanded(graph.num_nodes());
  const auto may_expand = [&expanded](const Node& node) {
    if (expanded[node.id()]) return false;
    expanded[node.id()] = true;
    return !BlocksGradients(node);
  };
  sources_ = Search(xs, [&](Output tensor, Visit visit) {
    for (const Use& use : uses.Of(tensor)) {
      if (!may_expand(*use.node)) continue;
      for (int i = 0; i < use.node->num_outputs(); ++i) visit(use.node->output(i));
    }
  });
  expanded.assign(expanded.size(), false);
  sinks_ = Search(ys, [&](Output tensor, Visit visit) {
    if (may_expand(*tensor.node))
      std::for_each(tensor.node->inputs().begin(), tensor.node->inputs().end(), visit);
  });
}

bool Activity::HasActiveOutput(const Node& node) const {
  for (int i = 0; i < node.num_outputs(); ++i) {
    if (IsActive(node.output(i))) return true;
  }
  return false;
}

std::string Activity::PathThrough(Output tensor) const {
  std::vector<std::string_view> names = Follow(sources_, tensor);
  std::reverse(names.begin(), names.end());
  names.push_back(tensor.node->name());
  for (const std::string_view name : Follow(sinks_, tensor)) names.push_back(name);
  return StrJoin(names, " -> ");
}

}  // namespace graphrun
