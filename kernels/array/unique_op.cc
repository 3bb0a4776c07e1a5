// Unique and UniqueWithCounts, of elements or of slices along an axis.
#include "absl/container/flat_hash_map.h"
#include "kernels/cpu/gather.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "kernels/working_memory.h"
#include "ops/array/search_shapes.h"

namespace graphrun {
namespace {

using UniqueTypes = JoinTypes<RealTypes, TypeList<bool, tstring>>;

// A tensor seen as [outer, size, inner], whose slices along the middle axis are compared.
struct Slices {
  // Bytes that are the same for equal slices. False for one with a NaN, which equals nothing.
  bool MakeKey(int64_t index, std::string* key) const {
    key->clear();
    for (int64_t i = 0; i < outer * inner; ++i) {
      const auto part = EqualityKey(tensor, (i / inner * size + index) * inner + i % inner);
      if (!part) return false;
      const auto length = static_cast<uint32>(part->size());
      key->append(reinterpret_cast<const char*>(&length), sizeof(length)).append(*part);
    }
    return true;
  }

  // The same, where each slice is one number.
  bool MakeKey(int64_t index, uint64* key) const {
    const auto bytes = EqualityKey(tensor, index);
    *key = 0;
    for (const char byte : bytes.value_or("")) *key = *key << 8 | static_cast<uint8>(byte);
    return bytes.has_value();
  }

  // Groups are numbered in the order in which they first occur.
  template <typename Key>
  std::vector<int64_t> Groups() const {
    absl::flat_hash_map<Key, int64_t> group_of_key;
    std::vector<int64_t> groups(size);
    int64_t count = 0;
    Key key{};
    for (int64_t i = 0; i < size; ++i) {
      groups[i] = MakeKey(i, &key) ? group_of_key.try_emplace(key, count).first->second : count;
      if (groups[i] == count) ++count;
    }
    return groups;
  }

  const Tensor& tensor;
  int64_t outer;
  int64_t size;
  int64_t inner;
};

class UniqueOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& x = context->input(0);
    OP_REQUIRES_VALUE(
        const int axis, context,
        UniqueAxis(x.shape(), num_inputs() > 1 ? context->input(1) : IndexOperand(Dims{0}, {})));
    const Slices slices = {x, CountElements(x, 0, axis), x.dim_size(axis), StrideOf(x, axis)};

    OP_REQUIRES_OK(context, CheckWorkingMemory(slices.size, "slices", sizeof(int64_t)));
    const bool are_numbers = x.NumElements() == slices.size && x.dtype() != DT_STRING;
    const std::vector<int64_t> groups =
        are_numbers ? slices.Groups<uint64>() : slices.Groups<std::string>();
    std::vector<int64_t> firsts;
    std::vector<int64_t> counts;
    for (int64_t i = 0; i < slices.size; ++i) {
      if (groups[i] == std::ssize(firsts)) {
        firsts.push_back(i);
        counts.push_back(0);
      }
      ++counts[groups[i]];
    }

    TensorShape shape = x.shape();
    shape.set_dim(axis, std::ssize(firsts));
    OP_REQUIRES_VALUE(Tensor * y, context, NewOutput(context, 0, shape));
    OP_REQUIRES_OK(context,
                   GatherSlices(context, x, Tensor::FromValues<int64>({std::ssize(firsts)}, firsts),
                                axis, /*batch_dims=*/0, y));
    OP_REQUIRES_OK(context, SetIndexOutput(context, 1, groups));
    if (num_outputs() > 2) OP_REQUIRES_OK(context, SetIndexOutput(context, 2, counts));
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Unique", UniqueTypes, UniqueOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("UniqueV2", UniqueTypes, UniqueOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("UniqueWithCounts", UniqueTypes, UniqueOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("UniqueWithCountsV2", UniqueTypes, UniqueOp);

}  // namespace
}  // namespace graphrun
