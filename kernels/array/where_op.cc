// Where and ToBool: kernels that ask which elements are true.
#include "kernels/cpu/convert.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/type_dispatch.h"

namespace graphrun {
namespace {

// Whether each element differs from zero.
StatusOr<Tensor> Truths(OpKernelContext* context, const Tensor& input) {
  if (!IsConvertible(input.dtype()))
    return errors::InvalidArgument(input.dtype(), " is neither true nor false");
  if (!DataTypeIsComplex(input.dtype())) return ConvertedTo(context, input, DT_BOOL);
  Tensor truths;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_BOOL, input.shape(), &truths));
  DispatchType<ComplexTypes>(input.dtype(), [&]<typename T>() {
    std::ranges::transform(input.values<T>(), truths.data<bool>(), [](T x) { return x != T(); });
  });
  return truths;
}

class WhereOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Tensor truths, context, Truths(context, context->input(0)));
    const absl::Span<const bool> flags(truths.data<bool>(), truths.NumElements());
    const int rank = truths.dims();
    OP_REQUIRES_VALUE(Tensor * output, context,
                      NewOutput(context, 0, Dims{std::ranges::count(flags, true), rank}));
    int64* next = output->data<int64>();
    int64* const end = next + output->NumElements();
    const DimsView sizes = truths.shape().dim_sizes();
    Dims position(rank, 0);
    for (size_t i = 0; i < flags.size() && next != end; ++i) {
      if (flags[i]) next = std::copy(position.begin(), position.end(), next);
      for (int axis = rank - 1; axis >= 0 && ++position[axis] == sizes[axis]; --axis)
        position[axis] = 0;
    }
  }
};

// As in Python: a scalar is true unless it is zero or "", and anything else unless it is empty.
class ToBoolOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &output));
    bool& truth = *output->data<bool>();
    if (input.dims() > 0) {
      truth = input.NumElements() > 0;
    } else if (input.dtype() == DT_STRING) {
      truth = !input.data<tstring>()->empty();
    } else {
      OP_REQUIRES_VALUE(const Tensor truths, context, Truths(context, input));
      truth = *truths.data<bool>();
    }
  }
};

REGISTER_KERNEL_BUILDER(Name("Where").Device(DEVICE_CPU), WhereOp);
REGISTER_KERNEL_BUILDER(Name("ToBool").Device(DEVICE_CPU), ToBoolOp);

}  // namespace
}  // namespace graphrun
