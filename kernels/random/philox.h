// Philox 4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3"), the generator
// behind every random op. Any block of a stream can be computed without those before it.
#ifndef GRAPHRUN_KERNELS_RANDOM_PHILOX_H_
#define GRAPHRUN_KERNELS_RANDOM_PHILOX_H_

#include <array>
#include <cstdint>

#include "kernels/host_device.h"

namespace graphrun {

// A position in a stream of 128-bit blocks.
struct Philox {
  using Block = std::array<uint32_t, 4>;

  GRAPHRUN_HOST_DEVICE static constexpr uint64_t Join(uint32_t low, uint32_t high) {
    return uint64_t{high} << 32 | low;
  }

  GRAPHRUN_HOST_DEVICE Philox Advanced(uint64_t blocks) const {
    const uint64_t low = counter_low + blocks;
    return {key, low, counter_high + (low < blocks ? 1 : 0)};
  }

  GRAPHRUN_HOST_DEVICE Block Generate() const {
    constexpr uint64_t kMultipliers[] = {0xD2511F53, 0xCD9E8D57};
    constexpr uint32_t kKeySteps[] = {0x9E3779B9, 0xBB67AE85};
    const auto low = [](uint64_t bits) { return static_cast<uint32_t>(bits); };
    const auto high = [](uint64_t bits) { return static_cast<uint32_t>(bits >> 32); };
    Block block = {low(counter_low), high(counter_low), low(counter_high), high(counter_high)};
#ifndef __CUDACC__  // It unrolls by itself, and does not know the pragma.
#pragma GCC unroll 10
#endif
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = kMultipliers[0] * block[0];
      const uint64_t second = kMultipliers[1] * block[2];
      block = {high(second) ^ block[1] ^ (low(key) + round * kKeySteps[0]), low(second),
               high(first) ^ block[3] ^ (high(key) + round * kKeySteps[1]), low(first)};
    }
    return block;
  }

  uint64_t key = 0;
  uint64_t counter_low = 0;
  uint64_t counter_high = 0;
};

// Hands out a stream 32 bits at a time.
class PhiloxWords {
 public:
  GRAPHRUN_HOST_DEVICE explicit PhiloxWords(Philox stream) : stream_(stream) {}

  GRAPHRUN_HOST_DEVICE uint32_t Next() {
    if (used_ % 4 == 0) block_ = stream_.Advanced(used_ / 4).Generate();
    return block_[used_++ % 4];
  }

 private:
  Philox stream_;
  Philox::Block block_ = {};
  uint64_t used_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_PHILOX_H_
