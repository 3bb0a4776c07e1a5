// The CPU kernel of TopK and TopKV2. Of equal values the first ranks higher. NaN ranks highest;
// TensorFlow has no order for it.
#include <algorithm>

#include "kernels/cpu/convert.h"
#include "kernels/math/sort_key.h"
#include "kernels/via_float.h"
#include "ops/math/reduction_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

struct Entry {
  // "Less" is "ranks higher", which puts the lowest entry at the top of a standard heap.
  bool operator<(const Entry& other) const {
    return key != other.key ? key > other.key : index < other.index;
  }

  int64_t key;
  int64_t index;
};

// So many elements at a time are passed over if none of them can be in the top.
constexpr int64_t kSkipped = 32;

template <typename T>
bool AreAllBelow(const T* values, T bound) {
  int below = 0;
  for (int64_t i = 0; i < kSkipped; ++i) below += values[i] < bound;
  return below == kSkipped;
}

// Leaves the top k > 0 of a row in `entries`, which has room for one more. Unsorted, they are a
// heap in the order that TensorFlow's has.
template <typename T>
void SelectTop(const T* row, int64_t length, int64_t k, bool sorted, Entry* entries) {
  for (int64_t i = 0; i < std::min(k + 1, length); ++i) entries[i] = {SortKey(row[i]), i};
  if (k < length) {
    std::make_heap(entries, entries + k + 1);
    std::pop_heap(entries, entries + k + 1);
  }
  for (int64_t start = k + 1; start < length; start += kSkipped) {
    if (start + kSkipped <= length && AreAllBelow(row + start, row[entries[0].index])) continue;
    for (int64_t i = start; i < std::min(start + kSkipped, length); ++i) {
      const int64_t key = SortKey(row[i]);
      if (key <= entries[0].key) continue;
      std::pop_heap(entries, entries + k);
      entries[k - 1] = {key, i};
      std::push_heap(entries, entries + k);
    }
  }
  if (sorted || k == length) std::sort(entries, entries + k);
}

// `scratch` has k + 1 entries for each row. No tensor is empty.
void FindTop(const Tensor& input, bool sorted, Entry* scratch, Tensor* values, int64_t* indices) {
  const int64_t length = input.shape().dim_sizes().back();
  const int64_t k = values->shape().dim_sizes().back();
  ParallelFor(input.NumElements() / length, 3.0 * length + 50.0 * k,
              [&](int64_t begin, int64_t end) {
                Entry* const entries = scratch + begin * (k + 1);
                DispatchType<RealTypes>(input.dtype(), [&]<typename T>() {
                  for (int64_t row = begin; row < end; ++row) {
                    const T* const in = input.data<T>() + row * length;
                    T* const out = values->data<T>() + row * k;
                    SelectTop(in, length, k, sorted, entries);
                    for (int64_t i = 0; i < k; ++i) {
                      out[i] = in[entries[i].index];
                      indices[row * k + i] = entries[i].index;
                    }
                  }
                });
              });
}

class TopKOp final : public OpKernel {
 public:
  explicit TopKOp(OpKernelConstruction* context)
      : OpKernel(context),
        sorted_(context->attrs().at("sorted").b()),
        attr_k_(num_inputs() == 1 ? context->attrs().at("k").i() : 0) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    int64_t k = attr_k_;
    if (num_inputs() == 2) {
      OP_REQUIRES(context, context->input(1).dims() == 0,
                  errors::InvalidArgument("k must be a scalar, but is ", context->input(1)));
      k = IntegerValues(context->input(1))[0];
    }
    OP_REQUIRES_OK(context, CheckTopK(input.shape().dim_sizes(), k));
    TensorShape shape = input.shape();
    shape.set_dim(shape.dims() - 1, k);
    Tensor* values = nullptr;
    Tensor* indices = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape, &values));
    OP_REQUIRES_OK(context, context->allocate_output(1, shape, &indices));
    if (shape.num_elements() == 0) return;

    Tensor wide_indices;
    Tensor scratch;
    const TensorShape scratch_shape = {shape.num_elements() / k, k + 1,
                                       sizeof(Entry) / sizeof(int64)};
    OP_REQUIRES_OK(context, context->allocate_temp(DT_INT64, shape, &wide_indices));
    OP_REQUIRES_OK(context, context->allocate_temp(DT_INT64, scratch_shape, &scratch));
    FindTop(input, sorted_, static_cast<Entry*>(scratch.data()), values,
            wide_indices.data<int64>());
    ConvertElements(wide_indices, indices);
  }

 private:
  bool sorted_;
  int64_t attr_k_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("TopK", RealTypes, TopKOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("TopKV2", RealTypes, TopKOp);

}  // namespace
}  // namespace graphrun
