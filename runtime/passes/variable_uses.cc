#include "runtime/passes/variable_uses.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"
#include "runtime/passes/rewriter.h"

namespace graphrun {
namespace {

// A variable that is passed further down counts as written.
constexpr int kMaxCallDepth = 100;

bool IsState(DataType dtype) { return IsRefType(dtype) || dtype == DT_RESOURCE; }

bool IsLoop(const Node& node) {
  return node.is_loop_boundary() || FunctionUseOf(*node.info()) == FunctionUse::kWhile;
}

}  // namespace

std::vector<Output> ForwardedOutputs(const Node& node, int input) {
  if (node.num_outputs() == 0) return {};
  if (node.trait<trait::ForwardsInputs>() != nullptr ||
      FunctionUseOf(*node.info()) == FunctionUse::kWhile) {
    return {node.output(input)};
  }
  if (node.control_flow() == ControlFlow::kSwitch) return OutputsOf(node);
  if (node.is_loop_boundary() || node.control_flow() == ControlFlow::kMerge)
    return {node.output(0)};
  return {};
}

std::string_view PlainFormOfRead(const Node& node) {
  const auto* read = node.trait<trait::ReadsVariable>();
  return read == nullptr ? "" : read->plain_op;
}

bool VariableUses::IsOnlyRead(const CallGraph& call, const Node& variable) {
  return Trace(call, variable.output(0), variable.attrs().at("dtype").type(), -1).has_value();
}

std::optional<VariableUses::Aliases> VariableUses::Trace(const CallGraph& call, Output source,
                                                         DataType dtype, int may_return) {
  const auto& uses = UsesIn(call).by_tensor;
  Aliases aliases = {source};
  std::vector<Output> unexpanded = {source};
  while (!unexpanded.empty()) {
    const auto found = uses.find(unexpanded.back());
    unexpanded.pop_back();
    if (found == uses.end()) continue;
    for (const auto [node, input] : found->second) {
      if (!node->is_known() || !RefusedAttrsOf(*node).empty()) return std::nullopt;
      if (IsRefType(source.dtype()) && !IsRefType(node->info()->input_types[input])) continue;
      const std::vector<Output> forwarded = ForwardedOutputs(*node, input);
      bool is_harmless = !forwarded.empty();
      if (node == call.results) {
        is_harmless = input == may_return;
      } else if (node->runs_functions()) {
        is_harmless = FunctionsOnlyRead(*node, input, dtype);
      } else if (!PlainFormOfRead(*node).empty()) {
        const AttrValue* expected = node->attrs().Find("dtype");
        is_harmless = expected == nullptr || !expected->Is(AttrKind::kType, false) ||
                      expected->type() == dtype;
      }
      if (loops_ == Loops::kRefuse && IsLoop(*node)) return std::nullopt;
      if (!is_harmless || !GradientOnlyReads(*node, input, dtype)) return std::nullopt;
      for (const Output output : forwarded) {
        if (aliases.insert(output).second) unexpanded.push_back(output);
      }
    }
  }
  const auto is_alias = [&aliases](Output tensor) { return aliases.contains(tensor); };
  const auto may_be_another = [&](Output alias) {
    return alias.node->control_flow() == ControlFlow::kMerge &&
           !absl::c_all_of(alias.node->inputs(), is_alias);
  };
  if (absl::c_any_of(aliases, may_be_another)) return std::nullopt;
  return aliases;
}

bool VariableUses::FunctionsOnlyRead(const Node& caller, int input, DataType dtype) {
  const NodeInfo& info = *caller.info();
  const FunctionUse use = FunctionUseOf(info);
  const int first = FirstArgument(use);
  if (use == FunctionUse::kNone || input < first) return false;
  // The gradient that is declared for a function takes the same handle.
  if (!DeclaredGradientOf(caller).empty()) return false;
  return absl::c_all_of(FunctionsOf(info), [&](const NameAttrList* function) {
    const auto body = BodyOf(*function, caller.functions()).value_or(nullptr);
    if (body == nullptr ||
        DataTypeSlice(body->feed_types) != DataTypeSlice(info.input_types).subspan(first)) {
      return false;
    }
    const bool is_loop_body =
        use == FunctionUse::kWhile && function == &info.attrs.at("body").func();
    return BodyOnlyReads(*body, input - first, dtype, is_loop_body);
  });
}

bool VariableUses::GradientOnlyReads(const Node& node, int input, DataType dtype) {
  const std::optional<BoundGradient> bound = BoundGradient::Of(node);
  if (!bound) return true;
  const auto body = BodyOf(bound->function, node.functions()).value_or(nullptr);
  if (body == nullptr || body->feed_types.size() < bound->captures.size()) return false;
  int argument = static_cast<int>(body->feed_types.size() - bound->captures.size());
  for (const int64_t capture : bound->captures) {
    if (capture == input && !BodyOnlyReads(*body, argument, dtype, /*must_return=*/false)) {
      return false;
    }
    ++argument;
  }
  return true;
}

bool VariableUses::BodyOnlyReads(const CallGraph& body, int argument, DataType dtype,
                                 bool must_return) {
  // A recursive call finds the verdict still at false.
  const auto [verdict, is_new] =
      verdicts_.try_emplace({&body, argument, dtype, must_return}, false);
  if (!is_new || depth_ == kMaxCallDepth) return verdict->second;
  const auto& arguments = UsesIn(body).arguments;
  const auto feed = arguments.find(argument);
  if (feed == arguments.end()) return verdict->second = !must_return;

  ++depth_;
  const std::optional<Aliases> aliases =
      Trace(body, feed->second, dtype, must_return ? argument : -1);
  --depth_;
  const bool returns_it = aliases && argument < body.results->num_inputs() &&
                          aliases->contains(body.results->input(argument));
  return verdict->second = aliases && returns_it == must_return;
}

// By tensor rather than by node, since a loop may hand on thousands of variables.
VariableUses::Uses::Uses(const Graph& graph) {
  const UseLists lists(graph);
  for (const Node* node : graph.nodes()) {
    if (FeedIndex(*node) >= 0) arguments.try_emplace(FeedIndex(*node), node->output(0));
    for (const Use use : lists.Of(*node)) {
      if (!use.is_control() && IsState(use.tensor().dtype()))
        by_tensor[use.tensor()].push_back(use);
    }
  }
}

const VariableUses::Uses& VariableUses::UsesIn(const CallGraph& call) {
  return uses_.try_emplace(&call, call.graph).first->second;
}

}  // namespace graphrun
