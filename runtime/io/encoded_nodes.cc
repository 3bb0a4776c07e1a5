#include "runtime/io/encoded_nodes.h"

#include <algorithm>

#include "runtime/core/protobuf_releases.h"
#include "runtime/io/binary_message.h"

namespace graphrun {

bool EncodedNodes::Add(List* list, std::string_view bytes, bool are_lasting) {
  const std::optional<NodeFields> fields = SplitNode(bytes);
  if (!fields) {
    proto::NodeDef* const node = NewNode();
    if (!MergeBinary(bytes, node)) return false;
    Add(list, node);
    return true;
  }
  if (!are_lasting && !bytes.empty()) {
    char* const copy = google::protobuf::Arena::CreateArray<char>(arena_, bytes.size());
    bytes = {copy, std::ranges::copy(bytes, copy).out};
  }
  // Most nodes have the attrs of an earlier one. Constants do not, and would fill the set.
  constexpr size_t kMostRemembered = 4096;
  if (checked_.size() == kMostRemembered) checked_.clear();
  const Fingerprint spelling = Fingerprint().With(fields->op).With(*fields->attrs);
  if (!checked_.contains(spelling) || fields->has_other_fields) {
    ScratchArena scratch;
    auto* const def = scratch.New<proto::NodeDef>();
    if (!MergeBinary(bytes, def)) return false;
    checked_.insert(spelling);
    OfferSample(EncodedNode(bytes), *def);
  }
  lists_[list].emplace_back(bytes);
  return true;
}

void EncodedNodes::Add(List* list, const proto::NodeDef* node) {
  OfferSample(lists_[list].emplace_back(node), *node);
}

proto::NodeDef* EncodedNodes::NewNode() { return NewMessage<proto::NodeDef>(arena_); }

void EncodedNodes::TakeFrom(proto::GraphDef* graph) {
  const auto take = [this](List* list) {
    for (const proto::NodeDef& node : *list) Add(list, &node);
    list->UnsafeArenaExtractSubrange(0, list->size(), nullptr);
  };
  take(graph->mutable_node());
  for (int i = 0; i < graph->library().function_size(); ++i) {
    take(graph->mutable_library()->mutable_function(i)->mutable_node_def());
  }
}

void EncodedNodes::FillLists() const {
  std::call_once(is_filled_, [this] {
    for (const auto& [list, nodes] : lists_) {
      // An earlier attempt may have run out of memory halfway.
      for (size_t i = list->size(); i < nodes.size(); ++i) {
        list->UnsafeArenaAddAllocated(const_cast<proto::NodeDef*>(&nodes[i].Decode(arena_)));
      }
    }
  });
}

absl::Span<const EncodedNode> EncodedNodes::Of(const List& list) const {
  const auto found = lists_.find(&list);
  return found == lists_.end() ? absl::Span<const EncodedNode>() : found->second;
}

void EncodedNodes::OfferSample(EncodedNode node, const proto::NodeDef& def) {
  Fingerprint names = Fingerprint().With(def.op());
  for (const proto::AttrEntry& attr : def.attr()) names = names.With(attr.key());
  if (sampled_.insert(names).second) samples_.push_back(node);
}

}  // namespace graphrun
