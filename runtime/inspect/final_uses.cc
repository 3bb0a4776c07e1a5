#include "runtime/inspect/final_uses.h"

#include <set>

#include "absl/container/flat_hash_set.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

// Every input of a graph may lead into the same long chain, or to the same many uses.
constexpr size_t kMaxCarriers = 64;
constexpr size_t kMaxIndirectUses = 1024;
constexpr size_t kMaxBodies = 32;

void AddDataUses(const UseLists& lists, const Node& node, size_t most, std::vector<Use>& uses) {
  for (const Use& use : lists.Of(node)) {
    if (uses.size() >= most) return;
    if (!use.is_control()) uses.push_back(use);
  }
}

std::vector<Use> LookThroughCarriers(const UseLists& lists, std::vector<Use> uses) {
  const size_t most_uses = uses.size() + kMaxIndirectUses;
  std::vector<Use> final_uses;
  absl::flat_hash_set<const Node*> seen;
  for (size_t i = 0; i < uses.size(); ++i) {
    const Use use = uses[i];
    const Node* carrier = use.node;
    const auto* stores = TraitOf<trait::Stores>(*use.node);
    if (stores != nullptr && use.input == stores->input) {
      carrier = use.node->input(0).node;  // map_fn reads it back through the array's handle.
    } else if (!PassesOnInput(*use.node, use.input)) {
      final_uses.push_back(use);
      continue;
    }
    if (seen.size() == kMaxCarriers || !seen.insert(carrier).second) continue;
    AddDataUses(lists, *carrier, most_uses, uses);
  }
  return final_uses;
}

}  // namespace

std::vector<Use> FinalUses(const GraphView& view, std::vector<Use> uses) {
  return LookThroughCarriers(view.use_lists(), std::move(uses));
}

std::vector<Use> FinalUsesWithinFunctions(const GraphView& view, Output tensor) {
  std::vector<Use> uses = FinalUses(view, view.Uses(tensor));
  std::set<const Node*> entered;
  for (size_t i = 0; i < uses.size(); ++i) {
    const Node& caller = *uses[i].node;
    const FunctionUse kind = FunctionUseOf(*caller.info());
    const int argument = uses[i].input - FirstArgument(kind);
    if (kind == FunctionUse::kNone || argument < 0) continue;
    for (const NameAttrList* function : FunctionsOf(*caller.info())) {
      if (entered.size() == kMaxBodies) return uses;
      const GraphView::Body* body = view.BodyOf(*function, caller);
      if (body == nullptr || argument >= std::ssize(body->arguments)) continue;
      const Node* feed = body->arguments[argument];
      if (feed == nullptr || !entered.insert(feed).second) continue;
      std::vector<Use> inner;
      AddDataUses(body->uses, *feed, kMaxIndirectUses, inner);
      for (const Use& use : LookThroughCarriers(body->uses, std::move(inner))) uses.push_back(use);
    }
  }
  return uses;
}

}  // namespace graphrun
