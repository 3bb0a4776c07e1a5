// The CPU kernels of Select and SelectV2. They only move elements, so they work on bytes.
#include <cstddef>
#include <cstring>

#include "kernels/cpu/elementwise.h"
#include "ops/math/elementwise_shapes.h"

namespace graphrun {
namespace {

constexpr double kCyclesPerElement = 2;

// Calls `copy(from, to)` for each element. It indexes rather than branches, since conditions are
// often unpredictable.
template <typename Copy>
void SelectEach(const Stretch& stretch, int64_t element_bytes, Copy copy) {
  const Operand<uint8> condition = stretch.input<uint8>(0);
  const std::byte* const sources[] = {stretch.input<std::byte>(2).data,
                                      stretch.input<std::byte>(1).data};
  const int64_t strides[] = {stretch.repeats[2] ? 0 : element_bytes,
                             stretch.repeats[1] ? 0 : element_bytes};
  std::byte* const out = stretch.output<std::byte>();
  for (int64_t i = 0, n = stretch.size; i < n; ++i) {
    const bool side = condition[i] != 0;
    copy(sources[side] + i * strides[side], out + i * element_bytes);
  }
}

template <int kBytes>
void SelectBytes(const Stretch& stretch) {
  SelectEach(stretch, kBytes, [](const void* from, void* to) { std::memmove(to, from, kBytes); });
}

void Select(DataType dtype, const Stretch& stretch) {
  const int bytes = DataTypeSize(dtype);
  if (DataTypeCanUseMemcpy(dtype)) {
    const int side = *stretch.input<uint8>(0).data != 0 ? 1 : 2;
    if (stretch.repeats[0] && !stretch.repeats[side]) {
      std::memmove(stretch.destination, stretch.inputs[side], stretch.size * bytes);
      return;
    }
    if (bytes == 1) return SelectBytes<1>(stretch);
    if (bytes == 2) return SelectBytes<2>(stretch);
    if (bytes == 4) return SelectBytes<4>(stretch);
    if (bytes == 8) return SelectBytes<8>(stretch);
  }
  SelectEach(stretch, bytes, [dtype](const void* from, void* to) {
    if (from != to) CopyElements(dtype, from, to, 1);
  });
}

class SelectOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& condition = context->input(0);
    const Tensor& then = context->input(1);
    const Tensor& otherwise = context->input(2);
    OP_REQUIRES_OK(context, CheckSelectShapes(condition.shape(), then.shape(), otherwise.shape()));
    if (condition.dims() == 0) {
      context->set_output(0, *condition.data<bool>() ? then : otherwise);
      return;
    }
    // The condition lines up with the leading dimensions, where broadcasting has the trailing ones.
    Dims condition_dims(then.dims(), 1);
    std::copy_n(condition.shape().dim_sizes().begin(), condition.dims(), condition_dims.begin());
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context,
                   context->forward_input_or_allocate_output({1, 2}, 0, then.shape(), &output));
    ForEachStretch({{condition, condition_dims}, then, otherwise}, output, kCyclesPerElement,
                   [&](const Stretch& stretch) { Select(then.dtype(), stretch); });
  }
};

REGISTER_KERNEL_BUILDER(Name("Select").Device(DEVICE_CPU), SelectOp);

class SelectV2Op final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const auto loop = [&](const Stretch& stretch) { Select(output_type(0), stretch); };
    OP_REQUIRES_OK(context, ComputeElementwise(context, kCyclesPerElement, loop));
  }
};

REGISTER_KERNEL_BUILDER(Name("SelectV2").Device(DEVICE_CPU), SelectV2Op);

}  // namespace
}  // namespace graphrun
