// The GPU kernels of the reductions, and of ArgMax and ArgMin.
#include <limits>

#include "kernels/elements.h"
#include "kernels/formulas/unary.h"
#include "kernels/gpu/map.h"
#include "kernels/gpu/reduce.h"
#include "kernels/gpu/register.h"
#include "ops/math/elementwise_shapes.h"

namespace graphrun::gpu {
namespace {

template <typename T, typename Formula, bool kAverages = false>
Status Reduction(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(const AxisMask reduced,
                      ReducedAxes(IntegerValues(context->input(1)), input.dims()));
  const TensorShape shape(ReducedDims<Dims, int64_t>(input.shape().dim_sizes(), reduced,
                                                     AttrOf(*context, "keep_dims").b(), 1));
  if (shape.num_elements() == input.NumElements()) {
    context->set_output(0, input.Reshaped(shape));
    return OkStatus();
  }
  Tensor* const output = NewOutput(context, 0, shape);
  const int64_t count = kAverages ? input.NumElements() / output->NumElements() : 1;
  Reduce<Formula, T>(BackendOf(context), input, reduced, output, static_cast<T>(count));
  return OkStatus();
}

#define REGISTER_REDUCTION(op, ...) \
  REGISTER_GPU_FUNCTION(Name(op).HostMemory("reduction_indices"), "T", Reduction, __VA_ARGS__)
REGISTER_REDUCTION("Sum", formula::Sum);
REGISTER_REDUCTION("Mean", formula::Sum, /*kAverages=*/true);
REGISTER_REDUCTION("Prod", formula::Prod);
REGISTER_REDUCTION("Max", formula::Max);
REGISTER_REDUCTION("Min", formula::Min);
#undef REGISTER_REDUCTION

template <typename T>
Status BiasAddGrad(OpKernelContext* context) {
  const Tensor& gradient = context->input(0);
  TF_ASSIGN_OR_RETURN(const int axis, BiasAxis(gradient.shape().dim_sizes(), {kUnknownDim},
                                               BiasIsChannelsFirst(context->op_kernel().node())));
  Reduce<formula::Sum, T>(BackendOf(context), gradient, AllAxesBut(gradient.shape(), axis),
                          NewOutput(context, 0, {gradient.dim_size(axis)}));
  return OkStatus();
}

template <typename T>
Status L2Loss(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  Tensor squares = NewScratch(context, input.dtype(), input.shape());
  Map<T, T>(BackendOf(context), formula::Square(), input, &squares);
  Reduce<formula::Sum, T>(BackendOf(context), squares, AxisMask(input.dims(), true),
                          NewOutput(context, 0, {}), /*divisor=*/2);
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("BiasAddGrad"), "T", BiasAddGrad);
REGISTER_GPU_FUNCTION(Name("L2Loss"), "T", L2Loss);

// ArgMin is the ArgMax of the negatives. Ties and NaN go as in arg_extreme_ops.cc.
template <typename T, typename Index>
void FindLargest(Gpu& gpu, const Tensor& input, int axis, T sign, Tensor* output) {
  const int64_t length = input.dim_size(axis);
  const int64_t inner = CountElements(input, axis + 1, input.dims());
  const T* const in = Elements<const T>(input);
  Index* const out = Elements<Index>(*output);
  LaunchRows(gpu, output->NumElements(), length, [=] GRAPHRUN_ON_GPU(int64_t row, Lanes lanes) {
    const T* const first = in + row / inner * length * inner + row % inner;
    T best = std::numeric_limits<T>::lowest();
    int64_t position = 0;
    for (int64_t i = lanes.first(); i < length; i += lanes.count()) {
      const T value = sign * first[i * inner];
      if (!(value > best)) continue;
      best = value;
      position = i;
    }
    const bool has_winner = lanes.Fold(formula::Maximum(), best) == best;
    position = lanes.Fold(formula::Minimum(), has_winner ? position : length);
    if (lanes.first() == 0) out[row] = static_cast<Index>(position);
  });
}

template <typename T, int kSign>
Status ArgExtreme(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  const Tensor& dimension = context->input(1);
  if (dimension.dims() != 0) {
    return errors::InvalidArgument("dimension must be a scalar, but is ", dimension);
  }
  TF_ASSIGN_OR_RETURN(const int axis,
                      SearchedAxis(input.shape().dim_sizes(), IntegerValues(dimension)[0]));
  TensorShape shape = input.shape();
  shape.RemoveDim(axis);
  Tensor* const output = NewOutput(context, 0, shape);
  DispatchType<IndexTypes>(output->dtype(), [&]<typename Index>() {
    FindLargest<T, Index>(BackendOf(context), input, axis, kSign, output);
  });
  return OkStatus();
}

REGISTER_GPU_FUNCTION(
    Name("ArgMax").HostMemory("dimension").TypeConstraint("output_type", IndexTypes::kDataTypes),
    "T", ArgExtreme, 1);
REGISTER_GPU_FUNCTION(
    Name("ArgMin").HostMemory("dimension").TypeConstraint("output_type", IndexTypes::kDataTypes),
    "T", ArgExtreme, -1);

}  // namespace
}  // namespace graphrun::gpu
