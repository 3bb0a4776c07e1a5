#include "runtime/core/fingerprint.h"

#include <xxhash.h>

#include <atomic>

namespace graphrun {

Fingerprint Fingerprint::Unique() {
  static std::atomic<uint64_t> count{0};
  return {++count, 0};
}

Fingerprint Fingerprint::With(std::string_view bytes) const {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return With(Fingerprint(hash.low64, hash.high64));
}

Fingerprint Fingerprint::With(int64_t number) const { return With(Fingerprint(number, 1)); }

Fingerprint Fingerprint::With(const Fingerprint& other) const {
  const uint64_t words[] = {low_, high_, other.low_, other.high_};
  const XXH128_hash_t hash = XXH3_128bits(words, sizeof(words));
  return {hash.low64, hash.high64};
}

}  // namespace graphrun
