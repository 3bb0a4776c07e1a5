// Kernels that hash strings into buckets. Trained embeddings depend on every bit of each hash.
#include <farmhash.h>
#include <highwayhash/sip_hash.h>

#include "kernels/map_strings.h"
#include "kernels/string_hash.h"

namespace graphrun {
namespace {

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

REGISTER_KERNEL_BUILDER(Name("StringToHashBucket").Device(DEVICE_CPU), HashBucketOp<LegacyHash64>);
REGISTER_KERNEL_BUILDER(Name("StringToHashBucketFast").Device(DEVICE_CPU), HashBucketOp<FarmHash>);
REGISTER_KERNEL_BUILDER(Name("StringToHashBucketStrong").Device(DEVICE_CPU), KeyedHashBucketOp);

}  // namespace
}  // namespace graphrun
