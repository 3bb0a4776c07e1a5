// The hashes that show in results and in checkpoints.
#ifndef GRAPHRUN_KERNELS_TEXT_STRING_HASH_H_
#define GRAPHRUN_KERNELS_TEXT_STRING_HASH_H_

#include <farmhash.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace graphrun {

inline uint64_t FarmHash(std::string_view text) {
  return util::Fingerprint64(text.data(), text.size());
}

// The steps of MurmurHash64A.
namespace murmur {

inline constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;

constexpr uint64_t Mix(uint64_t x) { return x ^ (x >> 47); }
constexpr uint64_t Absorb(uint64_t hash, uint64_t word) {
  return (hash ^ (Mix(word * kMultiplier) * kMultiplier)) * kMultiplier;
}
constexpr uint64_t Finish(uint64_t hash) { return Mix(Mix(hash) * kMultiplier); }

}  // namespace murmur

// MurmurHash64A, with the seed of TensorFlow's first ops.
inline uint64_t LegacyHash64(std::string_view text) {
  constexpr uint64_t kSeed = 0xDECAFCAFFE;
  uint64_t hash = kSeed ^ (text.size() * murmur::kMultiplier);
  for (; text.size() >= 8; text.remove_prefix(8)) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), 8);
    hash = murmur::Absorb(hash, word);
  }
  if (!text.empty()) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), text.size());
    hash = (hash ^ word) * murmur::kMultiplier;
  }
  return murmur::Finish(hash);
}

// The hash of a pair, from those of its members.
constexpr uint64_t CombineHashes(uint64_t first, uint64_t second) {
  return murmur::Finish(murmur::Absorb(first ^ murmur::kMultiplier, second));
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_TEXT_STRING_HASH_H_
