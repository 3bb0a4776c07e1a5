#include "runtime/passes/variable_uses.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

// A variable that is passed further down counts as written.
constexpr int kMaxCallDepth = 100;

}  // namespace

std::vector<Output> ForwardedOutputs(const Node& node, int input) {
  if (node.op() == "IdentityN" || FunctionUseOf(*node.info()) == FunctionUse::kWhile) {
    return {node.output(input)};
  }
  if (node.control_flow() == ControlFlow::kSwitch) {
    std::vector<Output> outputs;
    for (int i = 0; i < node.num_outputs(); ++i) outputs.push_back(node.output(i));
    return outputs;
  }
  if (node.op() == "Identity" || node.op() == "RefIdentity" || node.is_loop_boundary() ||
      node.control_flow() == ControlFlow::kMerge) {
    return {node.output(0)};
  }
  return {};
}

std::string_view PlainFormOfRead(std::string_view op) {
  if (op == "ReadVariableOp") return "Identity";
  if (op == "ResourceGather") return "GatherV2";
  if (op == "ResourceGatherNd") return "GatherNd";
  if (op == "VariableShape") return "Shape";
  return {};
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
      } else if (!PlainFormOfRead(node->op()).empty()) {
        is_harmless = node->op() == "VariableShape" || node->output(0).dtype() == dtype;
      }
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

const VariableUses::Uses& VariableUses::UsesIn(const CallGraph& call) {
  const auto [entry, is_new] = uses_.try_emplace(&call);
  if (!is_new) return entry->second;
  for (const Node* node : call.graph.nodes()) {
    Uses& uses = entry->second;
    if (FeedIndex(*node) >= 0) uses.arguments.try_emplace(FeedIndex(*node), node->output(0));
    for (int i = 0; i < node->num_inputs(); ++i)
      uses.by_tensor[node->input(i)].push_back({node, i});
  }
  return entry->second;
}

}  // namespace graphrun
