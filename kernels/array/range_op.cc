// Range and LinSpace. Element i is start + i * delta, so rounding errors do not add up.
#include "kernels/cpu/convert.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/elements.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/type_dispatch.h"
#include "ops/array/sequence_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

void FillIntegers(const Tensor& start, const Tensor& delta, Tensor* output) {
  DispatchType<IntegerTypes>(output->dtype(), [&]<typename T>() {
    ForEachIndex<kIsCommonType<T>>(
        output->NumElements(),
        [first = *start.data<T>(), step = *delta.data<T>(), out = output->data<T>()](int64_t i) {
          out[i] = formula::MultiplyAdd(first, static_cast<T>(i), step);
        });
  });
}

// Rounds each operation to the output's type, as TensorFlow does, also where that has 16 bits.
Status FillFloats(OpKernelContext* context, double start, double delta, Tensor* output) {
  if (FloatTypes::Contains(output->dtype())) {
    DispatchType<FloatTypes>(output->dtype(), [&]<typename T>() {
      int64_t index = 0;
      for (T& value : output->values<T>()) {
        value = static_cast<T>(start) + static_cast<T>(index++) * static_cast<T>(delta);
      }
    });
    return OkStatus();
  }
  Tensor wide;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, output->shape(), &wide));
  const DataType dtype = output->dtype();
  double index = 0;
  for (double& value : wide.values<double>()) {
    value = start + RoundToType(dtype, RoundToType(dtype, index++) * delta);
  }
  ConvertElements(wide, output);
  return OkStatus();
}

class RangeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& start = context->input(0);
    const Tensor& delta = context->input(2);
    OP_REQUIRES_VALUE(const int64_t length, context, RangeLength(start, context->input(1), delta));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {length}, &output));
    if (DataTypeIsInteger(output->dtype())) {
      FillIntegers(start, delta, output);
    } else {
      OP_REQUIRES_OK(context, FillFloats(context, FirstFloat(start), FirstFloat(delta), output));
    }
  }
};

REGISTER_KERNEL_BUILDER(Name("Range").Device(DEVICE_CPU), RangeOp);

// The first and the last element are exact.
Status LinSpace(OpKernelContext* context) {
  const Tensor& start = context->input(0);
  const Tensor& stop = context->input(1);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      LinSpaceShape(start.shape(), stop.shape(), context->input(2)));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const int64_t last = shape[0] - 1;
  if (last > 0) {
    const double span = RoundToType(output->dtype(), FirstFloat(stop) - FirstFloat(start));
    const double delta = RoundToType(output->dtype(), span / static_cast<double>(last));
    TF_RETURN_IF_ERROR(FillFloats(context, FirstFloat(start), delta, output));
    CopyRun(stop, 0, output, last);
  }
  CopyRun(start, 0, output, 0);
  return OkStatus();
}

REGISTER_CPU_FUNCTION(LinSpace, "LinSpace");

}  // namespace
}  // namespace graphrun
