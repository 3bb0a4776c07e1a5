// Reads a trie in the format of Darts-clone, which the Fast tokenizers and SentencePiece store.
#ifndef GRAPHRUN_MODULES_TEXT_DOUBLE_ARRAY_H_
#define GRAPHRUN_MODULES_TEXT_DOUBLE_ARRAY_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"

namespace graphrun::text {

// Whatever the units hold, nothing outside them is read.
//
// A node is the position of a unit. That has the byte which leads to it in bits 0 to 7, whether a
// key ends there in bit 8, and in bits 10 to 31 the distance to its children, which with bit 9
// counts in blocks of 256. The child for the byte 0 has the key's value in its low 31 bits.
class DoubleArray {
 public:
  static constexpr uint32_t kRoot = 0;

  explicit DoubleArray(absl::Span<const uint32_t> units) : units_(units) {}

  size_t size() const { return units_.size(); }

  // The position of the child for the byte 0. That for any other differs by an exclusive or.
  uint32_t ChildrenOf(uint32_t node) const {
    const uint32_t unit = UnitAt(node);
    return node ^ (unit >> 10 << ((unit & 0x200) != 0 ? 8 : 0));
  }

  // These leave `node` alone if there is no such path.
  bool Follow(uint32_t& node, uint8_t byte) const {
    const uint32_t child = ChildrenOf(node) ^ byte;
    if ((UnitAt(child) & (kIsValue | 0xff)) != byte) return false;
    node = child;
    return true;
  }
  bool Follow(uint32_t& node, std::string_view bytes) const {
    uint32_t reached = node;
    for (const char byte : bytes) {
      if (!Follow(reached, static_cast<uint8_t>(byte))) return false;
    }
    node = reached;
    return true;
  }

  std::optional<uint32_t> ValueAt(uint32_t node) const {
    if ((UnitAt(node) & 0x100) == 0) return std::nullopt;
    return UnitAt(ChildrenOf(node)) & ~kIsValue;
  }

  // Calls `visit(length, value)` for each key that `text` begins with, the shortest first.
  template <typename Visit>
  void ForEachPrefix(std::string_view text, Visit visit) const {
    constexpr size_t kMaxKeyBytes = 4096;  // A damaged trie can have a cycle.
    uint32_t node = kRoot;
    for (size_t length = 1; length <= std::min(text.size(), kMaxKeyBytes); ++length) {
      if (!Follow(node, static_cast<uint8_t>(text[length - 1]))) return;
      if (const std::optional<uint32_t> value = ValueAt(node)) visit(length, *value);
    }
  }

 private:
  static constexpr uint32_t kIsValue = 0x80000000;

  uint32_t UnitAt(uint32_t position) const {
    return position < units_.size() ? units_[position] : kIsValue;
  }

  absl::Span<const uint32_t> units_;
};

}  // namespace graphrun::text

#endif  // GRAPHRUN_MODULES_TEXT_DOUBLE_ARRAY_H_
