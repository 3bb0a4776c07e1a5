// The CPU kernels of Select and SelectV2. They only move elements, so they work on bytes.
#include <cstddef>
#include <cstring>

#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/wide_loop.h"
#include "ops/math/elementwise_shapes.h"

namespace graphrun {
namespace {

constexpr double kCyclesPerElement = 2;

// Any element of the size of `Bits` may be moved as one.
template <typename Bits>
void SelectBits(const Stretch& stretch) {
  const auto choose = [](uint8 condition, Bits then, Bits otherwise) -> Bits {
    const auto mask = static_cast<Bits>(-Bits{condition != 0});  // A branch would be unpredictable.
    return (then & mask) | (otherwise & ~mask);
  };
  MapWide(stretch.size, choose, stretch.output<Bits>(), stretch.input<uint8>(0),
          stretch.input<Bits>(1), stretch.input<Bits>(2));
}

void Select(DataType dtype, const Stretch& stretch) {
  const int bytes = DataTypeSize(dtype);
  if (DataTypeCanUseMemcpy(dtype)) {
    const int side = *stretch.input<uint8>(0).data != 0 ? 1 : 2;
    if (stretch.repeats[0] && !stretch.repeats[side]) {
      std::memmove(stretch.destination, stretch.inputs[side], stretch.size * bytes);
      return;
    }
    if (bytes == 1) return SelectBits<uint8>(stretch);
    if (bytes == 2) return SelectBits<uint16>(stretch);
    if (bytes == 4) return SelectBits<uint32>(stretch);
    if (bytes == 8) return SelectBits<uint64>(stretch);
  }
  for (int64_t i = 0; i < stretch.size; ++i) {
    const int side = stretch.input<uint8>(0)[i] != 0 ? 1 : 2;
    const std::byte* const from =
        stretch.input<std::byte>(side).data + (stretch.repeats[side] ? 0 : i * bytes);
    std::byte* const to = stretch.output<std::byte>() + i * bytes;
    if (from != to) CopyElements(dtype, from, to, 1);
  }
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
