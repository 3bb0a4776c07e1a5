// The primitives of MLIR's bytecode. Each throws StatusError where the bytes run out.
#ifndef GRAPHRUN_RUNTIME_IO_STABLEHLO_CURSOR_H_
#define GRAPHRUN_RUNTIME_IO_STABLEHLO_CURSOR_H_

#include <bit>
#include <cstdint>
#include <string_view>

#include "runtime/core/exceptions.h"

namespace graphrun::stablehlo {

template <typename... Parts>
[[noreturn]] void ThrowMalformed(const Parts&... parts) {
  throw StatusError(errors::InvalidArgument("the StableHLO module is malformed: ", parts...));
}

class Cursor {
 public:
  struct Flagged {
    uint64_t number;
    bool flag;
  };

  explicit Cursor(std::string_view bytes = {}) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view Bytes(uint64_t count) {
    if (count > rest_.size()) ThrowMalformed("it ends early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint8_t Byte() { return Bytes(1)[0]; }

  // The zeros at the low end of the first byte count the bytes that follow it.
  uint64_t Number() {
    const uint8_t first = Byte();
    const int more = std::countr_zero(first);
    uint64_t high = 0;
    const std::string_view bytes = Bytes(more);
    for (int i = 0; i < more; ++i) high |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
    return more == 8 ? high : (high << (7 - more)) | (first >> (more + 1));
  }

  int64_t SignedNumber() {
    const uint64_t zigzag = Number();
    return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }

  Flagged FlaggedNumber() {
    const uint64_t number = Number();
    return {number >> 1, (number & 1) != 0};
  }

  // Of items that take a byte each at least, so it is safe to allocate by.
  size_t Count() { return AsCount(Number()); }

  size_t AsCount(uint64_t count) const {
    if (count > rest_.size()) ThrowMalformed("it counts ", count, " items in fewer bytes");
    return count;
  }

  std::string_view Blob() { return Bytes(Number()); }

 private:
  std::string_view rest_;
};

template <typename Table>
auto& EntryOf(Table& table, uint64_t index, std::string_view what) {
  if (index >= table.size()) ThrowMalformed("it has no ", what, " number ", index);
  return table[index];
}

}  // namespace graphrun::stablehlo

#endif  // GRAPHRUN_RUNTIME_IO_STABLEHLO_CURSOR_H_
