#include "runtime/graph/body_survey.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/lowered_trait.h"

namespace graphrun {
namespace {

void Include(const BodyFacts& part, BodyFacts* whole) {
  whole->is_transparent &= part.is_transparent;
  whole->may_have_effects |= part.may_have_effects;
  whole->has_gradients |= part.has_gradients;
}

bool FitsCaller(const CallGraph& body, const NodeInfo& caller, const NameAttrList* function) {
  const FunctionUse use = FunctionUseOf(caller);
  const bool is_condition =
      use == FunctionUse::kWhile && function == &caller.attrs.at("cond").func();
  return DataTypeSlice(body.feed_types) ==
             DataTypeSlice(caller.input_types).subspan(FirstArgument(use)) &&
         (is_condition ? body.result_types().size() == 1
                       : body.result_types() == caller.output_types);
}

}  // namespace

bool IsNamedAsGradient(const Node& node) {
  const std::string& name = node.name();
  if (!absl::StrContains(name, "radient")) return false;
  const std::string scope = absl::AsciiStrToLower(name.substr(0, name.rfind('/') + 1));
  return absl::StrContains(scope, "gradients/") || absl::StrContains(scope, "gradients_") ||
         absl::StrContains(scope, "gradient_tape");
}

BodyFacts BodySurvey::Of(const std::shared_ptr<const CallGraph>& body) {
  // A recursive call finds the defaults.
  const auto [entry, is_new] = facts_.try_emplace(body);
  if (!is_new || nodes_left_ < 0 || levels_left_ == 0) return entry->second;
  nodes_left_ -= body->graph.num_nodes();
  --levels_left_;
  BodyFacts facts{.is_transparent = true, .may_have_effects = false};
  for (const Node* node : body->graph.nodes()) {
    if (node->runs_functions()) {
      Include(Of(*node), &facts);
    } else if (node != body->results && FeedIndex(*node) < 0) {
      Include({node->is_known(), !node->is_pure(), IsNamedAsGradient(*node)}, &facts);
    }
  }
  ++levels_left_;
  return facts_[body] = facts;
}

BodyFacts BodySurvey::Of(const Node& caller) {
  const bool is_lowered = IsLoweredLate(*caller.info());  // That checks its functions itself.
  if (!is_lowered && FunctionUseOf(*caller.info()) == FunctionUse::kNone) return {};
  BodyFacts facts{.is_transparent = true, .may_have_effects = false};
  for (const NameAttrList* function : FunctionsOf(*caller.info())) {
    const auto body = BodyOf(*function, caller.functions()).value_or(nullptr);
    if (body == nullptr || (!is_lowered && !FitsCaller(*body, *caller.info(), function))) return {};
    Include(Of(body), &facts);
  }
  return facts;
}

}  // namespace graphrun
