// The GPU kernels of the element-wise ops with several inputs.
#include "kernels/cpu/elementwise.h"
#include "kernels/formulas/binary.h"
#include "kernels/formulas/gradient.h"
#include "kernels/formulas/no_nan.h"
#include "kernels/gpu/map.h"
#include "kernels/gpu/register.h"
#include "ops/math/elementwise_shapes.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun::gpu {
namespace {

StatusOr<TensorShape> BroadcastShape(const OpKernelContext& context) {
  Dims joint;
  for (int i = 0; i < context.num_inputs(); ++i) {
    TF_ASSIGN_OR_RETURN(joint, BroadcastDims(joint, context.input(i).shape().dim_sizes()));
  }
  return TensorShape(joint);
}

template <typename T, typename Formula>
Status ApplyBinary(OpKernelContext* context, Formula formula) {
  TF_ASSIGN_OR_RETURN(const TensorShape shape, BroadcastShape(*context));
  Map<decltype(formula(T(), T())), T>(BackendOf(context), formula, context->input(0),
                                      context->input(1), OutputLike(context, {0, 1}, shape));
  return OkStatus();
}

template <typename T, typename Formula>
Status Binary(OpKernelContext* context) {
  return ApplyBinary<T>(context, Formula());
}

#define REGISTER_BINARY(op, Formula) REGISTER_GPU_FUNCTION(Name(op), "T", Binary, formula::Formula)
REGISTER_BINARY("Add", Add);
REGISTER_BINARY("AddV2", Add);
REGISTER_BINARY("Sub", Sub);
REGISTER_BINARY("Mul", Mul);
REGISTER_BINARY("Div", Div);
REGISTER_BINARY("RealDiv", Div);
REGISTER_BINARY("DivNoNan", DivNoNan);
REGISTER_BINARY("MulNoNan", MulNoNan);
REGISTER_BINARY("FloorMod", FloorMod);
REGISTER_BINARY("Pow", Pow);
REGISTER_BINARY("SquaredDifference", SquaredDifference);
REGISTER_BINARY("Maximum", Maximum);
REGISTER_BINARY("Minimum", Minimum);
REGISTER_BINARY("Less", Less);
REGISTER_BINARY("LessEqual", LessEqual);
REGISTER_BINARY("Greater", Greater);
REGISTER_BINARY("GreaterEqual", GreaterEqual);
#undef REGISTER_BINARY
// A 16-bit quotient is rounded before it is made whole, so it cannot go through float.
REGISTER_GPU_KERNEL_FOR(float, Name("FloorDiv"), "T",
                        FunctionKernel<Binary<float, formula::FloorDiv>>);
REGISTER_GPU_KERNEL_FOR(double, Name("FloorDiv"), "T",
                        FunctionKernel<Binary<double, formula::FloorDiv>>);
REGISTER_KERNEL_BUILDER(Name("LogicalAnd").Device(DEVICE_GPU),
                        FunctionKernel<Binary<bool, formula::LogicalAnd>>);
REGISTER_KERNEL_BUILDER(Name("LogicalOr").Device(DEVICE_GPU),
                        FunctionKernel<Binary<bool, formula::LogicalOr>>);

// Unless the node asks for an error, tensors that do not broadcast are simply different.
template <typename T, typename Formula>
Status Equality(OpKernelContext* context) {
  if (AttrOf(*context, "incompatible_shape_error").b() || BroadcastShape(*context).ok()) {
    return Binary<T, Formula>(context);
  }
  return CopyContents(Tensor::Scalar(Formula()(0, 1)), NewOutput(context, 0, {}));
}

REGISTER_GPU_FUNCTION(Name("Equal"), "T", Equality, formula::Equal);
REGISTER_GPU_FUNCTION(Name("NotEqual"), "T", Equality, formula::NotEqual);

template <typename T, typename Formula>
Status ActivationGradient(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(CheckSameShapes(context->input(0), context->input(1)));
  Formula formula{};
  if constexpr (std::is_same_v<Formula, formula::LeakyReluGrad>) {
    formula.alpha = AttrOf(*context, "alpha").f();
  }
  return ApplyBinary<T>(context, formula);
}

#define REGISTER_ACTIVATION_GRADIENT(op, Formula) \
  REGISTER_GPU_FUNCTION(Name(op), "T", ActivationGradient, formula::Formula)
REGISTER_ACTIVATION_GRADIENT("ReluGrad", ReluGrad);
REGISTER_ACTIVATION_GRADIENT("Relu6Grad", Relu6Grad);
REGISTER_ACTIVATION_GRADIENT("LeakyReluGrad", LeakyReluGrad);
REGISTER_ACTIVATION_GRADIENT("EluGrad", EluGrad);
REGISTER_ACTIVATION_GRADIENT("SeluGrad", SeluGrad);
REGISTER_ACTIVATION_GRADIENT("SoftplusGrad", SoftplusGrad);
REGISTER_ACTIVATION_GRADIENT("SoftsignGrad", SoftsignGrad);
REGISTER_ACTIVATION_GRADIENT("TanhGrad", TanhGrad);
REGISTER_ACTIVATION_GRADIENT("SigmoidGrad", SigmoidGrad);
REGISTER_ACTIVATION_GRADIENT("SqrtGrad", SqrtGrad);
REGISTER_ACTIVATION_GRADIENT("RsqrtGrad", RsqrtGrad);
REGISTER_ACTIVATION_GRADIENT("ReciprocalGrad", ReciprocalGrad);
REGISTER_ACTIVATION_GRADIENT("InvGrad", ReciprocalGrad);
#undef REGISTER_ACTIVATION_GRADIENT

template <typename T>
Status AddN(OpKernelContext* context) {
  const Tensor& first = context->input(0);
  if (context->num_inputs() == 1) {
    context->set_output(0, first);
    return OkStatus();
  }
  Tensor* const sum = OutputLike(context, {0}, first.shape());
  for (int i = 1; i < context->num_inputs(); ++i) {
    const Tensor& term = context->input(i);
    if (!term.IsSameSize(first)) return AddNShapeMismatch(first.shape(), i, term.shape());
    Map<T, T>(BackendOf(context), formula::Add(), i == 1 ? first : *sum, term, sum);
  }
  return OkStatus();
}

template <typename T>
Status BiasAdd(OpKernelContext* context) {
  const Tensor& value = context->input(0);
  const Tensor& bias = context->input(1);
  TF_ASSIGN_OR_RETURN(const int axis, BiasAxis(value.shape().dim_sizes(), bias.shape().dim_sizes(),
                                               BiasIsChannelsFirst(context->op_kernel().node())));
  Map<T, T>(BackendOf(context), formula::Add(), value, {bias, DimsAlongAxis(value.shape(), axis)},
            OutputLike(context, {0}, value.shape()));
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("AddN"), "T", AddN);
REGISTER_GPU_FUNCTION(Name("BiasAdd"), "T", BiasAdd);
REGISTER_GPU_FUNCTION(Name("BiasAddV1"), "T", BiasAdd);

template <typename T>
void SelectElements(OpKernelContext* context, DimsView condition_dims, const TensorShape& shape) {
  const bool* const condition = Elements<const bool>(context->input(0));
  const T* const then = Elements<const T>(context->input(1));
  const T* const otherwise = Elements<const T>(context->input(2));
  T* const out = Elements<T>(*OutputLike(context, {1, 2}, shape));
  const LoopNest<4> nest =
      BroadcastLoops<4>({shape.dim_sizes(), condition_dims, context->input(1).shape().dim_sizes(),
                         context->input(2).shape().dim_sizes()});
  LaunchLoops(BackendOf(context), nest, [=] GRAPHRUN_ON_GPU(const Offsets<4>& at) {
    out[at[0]] = condition[at[1]] ? then[at[2]] : otherwise[at[3]];
  });
}

template <typename T>
Status Select(OpKernelContext* context) {
  const TensorShape& condition = context->input(0).shape();
  const TensorShape& shape = context->input(1).shape();
  TF_RETURN_IF_ERROR(CheckSelectShapes(condition, shape, context->input(2).shape()));
  // The condition lines up with the leading dimensions.
  Dims condition_dims(condition.dim_sizes().begin(), condition.dim_sizes().end());
  condition_dims.resize(shape.dims(), 1);
  SelectElements<T>(context, condition_dims, shape);
  return OkStatus();
}

template <typename T>
Status SelectV2(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const TensorShape shape, BroadcastShape(*context));
  SelectElements<T>(context, context->input(0).shape().dim_sizes(), shape);
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("Select"), "T", Select);
REGISTER_GPU_FUNCTION(Name("SelectV2"), "T", SelectV2);

}  // namespace
}  // namespace graphrun::gpu
