// Kernels that hash strings into buckets. Trained embeddings depend on every bit of each hash.
#include <farmhash.h>
#include <highwayhash/sip_hash.h>

#include "kernels/map_strings.h"

namespace graphrun {
namespace {

// MurmurHash64A, with TensorFlow's seed.
uint64 Murmur(std::string_view text) {
  constexpr uint64 kSeed = 0xdecafcaffe;
  constexpr uint64 kMultiplier = 0xc6a4a7935bd1e995;
  const auto fold = [](uint64 x) { return x ^ (x >> 47); };
  const auto little_endian = [](std::string_view bytes) {
    uint64 word = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
      word |= uint64{static_cast<uint8>(bytes[i])} << (8 * i);
    return word;
  };
  uint64 hash = kSeed ^ (text.size() * kMultiplier);
  for (; text.size() >= 8; text.remove_prefix(8)) {
    hash =
        (hash ^ (fold(little_endian(text.substr(0, 8)) * kMultiplier) * kMultiplier)) * kMultiplier;
  }
  if (!text.empty()) hash = (hash ^ little_endian(text)) * kMultiplier;
  return fold(fold(hash) * kMultiplier);
}

uint64 FarmHash(std::string_view text) { return util::Fingerprint64(text.data(), text.size()); }

template <uint64 (*kHash)(std::string_view)>
class HashBucketOp final : public OpKernel {
 public:
  explicit HashBucketOp(OpKernelConstruction* context)
      : OpKernel(context), buckets_(node().attrs.at("num_buckets").i()) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<int64>(context, [this](const tstring& text) {
                     return static_cast<int64>(kHash(text) % buckets_);
                   }));
  }

 private:
  uint64 buckets_;
};

class KeyedHashBucketOp final : public OpKernel {
 public:
  explicit KeyedHashBucketOp(OpKernelConstruction* context)
      : OpKernel(context), buckets_(node().attrs.at("num_buckets").i()) {
    const DimsView key = node().attrs.at("key").ints();
    OP_REQUIRES(context, key.size() == 2,
                errors::InvalidArgument("key must have 2 elements, found ", key.size()));
    std::ranges::copy(key, key_);
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<int64>(context, [this](const tstring& text) {
                     return static_cast<int64>(
                         highwayhash::SipHash(key_, text.data(), text.size()) % buckets_);
                   }));
  }

 private:
  uint64 buckets_;
  highwayhash::SipHashState::Key key_ = {};
};

REGISTER_KERNEL_BUILDER(Name("StringToHashBucket").Device(DEVICE_CPU), HashBucketOp<Murmur>);
REGISTER_KERNEL_BUILDER(Name("StringToHashBucketFast").Device(DEVICE_CPU), HashBucketOp<FarmHash>);
REGISTER_KERNEL_BUILDER(Name("StringToHashBucketStrong").Device(DEVICE_CPU), KeyedHashBucketOp);

}  // namespace
}  // namespace graphrun
