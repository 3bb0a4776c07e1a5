// The string hash of TensorFlow's first ops, which shows in results and in checkpoints.
#ifndef GRAPHRUN_KERNELS_STRING_HASH_H_
#define GRAPHRUN_KERNELS_STRING_HASH_H_

#include <cstdint>
#include <cstring>
#include <string_view>

namespace graphrun {

// MurmurHash64A, with TensorFlow's seed.
inline uint64_t LegacyHash64(std::string_view text) {
  constexpr uint64_t kSeed = 0xDECAFCAFFE;
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto mix = [](uint64_t x) { return x ^ (x >> 47); };
  uint64_t hash = kSeed ^ (text.size() * kMultiplier);
  for (; text.size() >= 8; text.remove_prefix(8)) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), 8);
    hash = (hash ^ (mix(word * kMultiplier) * kMultiplier)) * kMultiplier;
  }
  if (!text.empty()) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), text.size());
    hash = (hash ^ word) * kMultiplier;
  }
  return mix(mix(hash) * kMultiplier);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_STRING_HASH_H_
