// The GPU kernel of Cast, from or to a floating type.
#include "kernels/formulas/cast.h"
#include "kernels/gpu/map.h"
#include "kernels/gpu/register.h"
#include "runtime/core/float16.h"

namespace graphrun::gpu {
namespace {

using CastPartners = TypeList<bool, uint8, int32, int64>;
using PlainCastTypes = JoinTypes<FloatTypes, CastPartners>;

// The digits that Truncate keeps. It is 0 for the pairs that TensorFlow rounds all the same.
int TruncatedDigits(DataType from, DataType to) {
  if (from != DT_FLOAT && from != DT_DOUBLE) return 0;
  if (to == DT_BFLOAT16) return from == DT_FLOAT ? 8 : 0;
  return to == DT_HALF ? 11 : to == DT_FLOAT ? 24 : 0;
}

template <typename From>
Tensor CastToPlain(OpKernelContext* context, const Tensor& input, DataType dtype) {
  Tensor result = NewScratch(context, dtype, input.shape());
  using Targets = std::conditional_t<std::is_floating_point_v<From>, PlainCastTypes, FloatTypes>;
  DispatchType<Targets>(dtype, [&]<typename To>() {
    Map<To, From>(BackendOf(context), formula::CastTo<To>(), input, &result);
  });
  return result;
}

Status Cast(OpKernelContext* context) {
  Tensor value = context->input(0);
  const DataType target = context->expected_output_dtype(0);
  if (value.dtype() == target) {
    context->set_output(0, value);
    return OkStatus();
  }
  const int digits = TruncatedDigits(value.dtype(), target);
  if (digits > 0 && AttrOf(*context, "Truncate").b()) {
    Tensor truncated = NewScratch(context, value.dtype(), value.shape());
    DispatchType<FloatTypes>(value.dtype(), [&]<typename T>() {
      Map<T, T>(BackendOf(context), formula::KeepDigits{digits}, value, &truncated);
    });
    value = truncated;
  }
  if (IsFloat16Type(value.dtype())) value = WithFloatType(DT_FLOAT, value);
  const DataType plain = IsFloat16Type(target) ? DT_FLOAT : target;
  if (value.dtype() != plain) {
    value = DispatchType<PlainCastTypes>(
        value.dtype(), [&]<typename From>() { return CastToPlain<From>(context, value, plain); });
  }
  context->set_output(0, WithFloatType(target, value));
  return OkStatus();
}

REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(
    Name("Cast").TypeConstraint("DstT", WithFloat16<PlainCastTypes>::kDataTypes), "SrcT",
    FunctionKernel<Cast>);
REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(Name("Cast").TypeConstraint("SrcT", CastPartners::kDataTypes),
                                   "DstT", FunctionKernel<Cast>);

}  // namespace
}  // namespace graphrun::gpu
