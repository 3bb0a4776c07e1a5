// 128-bit hashes that stand in for the identity of weights and of the forms derived from them.
#ifndef GRAPHRUN_RUNTIME_CORE_FINGERPRINT_H_
#define GRAPHRUN_RUNTIME_CORE_FINGERPRINT_H_

#include <cstdint>
#include <string_view>

namespace graphrun {

// Meaningful within one process only.
class Fingerprint {
 public:
  Fingerprint() = default;

  // One that differs from every other.
  static Fingerprint Unique();

  // This fingerprint extended by one more item. Order and item boundaries both count.
  Fingerprint With(std::string_view bytes) const;
  Fingerprint With(int64_t number) const;
  Fingerprint With(const Fingerprint& other) const;

  bool operator==(const Fingerprint& other) const {
    return low_ == other.low_ && high_ == other.high_;
  }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Fingerprint& fingerprint) {
    return Hash::combine(std::move(hash), fingerprint.low_);
  }

 private:
  Fingerprint(uint64_t low, uint64_t high) : low_(low), high_(high) {}

  uint64_t low_ = 0;
  uint64_t high_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_FINGERPRINT_H_
