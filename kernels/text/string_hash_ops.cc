// Kernels that hash strings and tensors. Trained embeddings depend on every bit of each hash.
#include <highwayhash/sip_hash.h>

#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/text/map_strings.h"
#include "kernels/text/string_hash.h"
#include "ops/text/string_shapes.h"

namespace graphrun {
namespace {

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

// Several strings hash as the sequence of their hashes.
uint64 HashRun(const Tensor& data, int64_t position, int64_t count) {
  if (data.dtype() != DT_STRING) {
    const size_t bytes = count * DataTypeSize(data.dtype());
    return FarmHash({ElementAt(data, position), bytes});
  }
  std::vector<uint64> hashes;
  for (const tstring& text : data.values<tstring>().subspan(position, count))
    hashes.push_back(FarmHash(text));
  if (count == 1) return hashes[0];
  return FarmHash({reinterpret_cast<const char*>(hashes.data()), count * sizeof(uint64)});
}

Status FingerprintRows(OpKernelContext* context) {
  const Tensor& data = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      FingerprintShape(data.shape(), context->input(1).shape()));
  const tstring& method = *context->input(1).data<tstring>();
  if (method != "farmhash64")
    return errors::InvalidArgument("the only method is 'farmhash64', found '", method, "'");
  if (data.dtype() != DT_STRING && !DataTypeCanUseMemcpy(data.dtype()))
    return errors::InvalidArgument("a tensor of ", data.dtype(), " has no fingerprint");
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const int64_t length = StrideOf(data, 0);
  for (int64_t row = 0; row < shape[0]; ++row) {
    const uint64 hash = HashRun(data, row * length, length);
    std::memcpy(output->data<uint8>() + row * sizeof(hash), &hash, sizeof(hash));
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(FingerprintRows, "Fingerprint");
REGISTER_KERNEL_BUILDER(Name("StringToHashBucket").Device(DEVICE_CPU), HashBucketOp<LegacyHash64>);
REGISTER_KERNEL_BUILDER(Name("StringToHashBucketFast").Device(DEVICE_CPU), HashBucketOp<FarmHash>);
REGISTER_KERNEL_BUILDER(Name("StringToHashBucketStrong").Device(DEVICE_CPU), KeyedHashBucketOp);

}  // namespace
}  // namespace graphrun
