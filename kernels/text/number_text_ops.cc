// AsString and StringToNumber.
#include <cstdio>

#include "kernels/control/variant_values.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/text/map_strings.h"
#include "kernels/text/parse_number.h"
#include "kernels/type_dispatch.h"

namespace graphrun {
namespace {

// The attrs are the parts of a printf conversion, where `fill` is a flag.
class AsStringOp final : public OpKernel {
 public:
  explicit AsStringOp(OpKernelConstruction* context)
      : OpKernel(context), fill_(node().attrs.at("fill").s()) {
    int32 precision = -1;
    OP_REQUIRES_OK(context, context->GetAttr("precision", &precision));
    OP_REQUIRES_OK(context, context->GetAttr("width", &width_));
    OP_REQUIRES(context, width_ <= kMaxLength && precision <= kMaxLength,
                errors::InvalidArgument("width and precision must be at most ", kMaxLength,
                                        ", found ", width_, " and ", precision));
    const bool scientific = node().attrs.at("scientific").b();
    const bool shortest = node().attrs.at("shortest").b();
    const DataType dtype = input_type(0);
    const bool is_inexact = DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype);
    OP_REQUIRES(
        context, is_inexact || (precision < 0 && !scientific && !shortest),
        errors::InvalidArgument("precision, scientific and shortest do not apply to ", dtype));
    OP_REQUIRES(context, !scientific || !shortest,
                errors::InvalidArgument("scientific and shortest exclude each other"));
    OP_REQUIRES(context, fill_.size() <= 1 && fill_.find_first_not_of(" +-0#") == std::string::npos,
                errors::InvalidArgument("fill must be one of ' +-0#', found '", fill_, "'"));

    format_ = StrCat("%", fill_, width_ < 0 ? "" : StrCat(width_));
    if (precision >= 0) StrAppend(&format_, ".", precision);
    if (is_inexact) {
      format_ += shortest ? "g" : scientific ? "e" : "f";
      wide_type_ = DataTypeIsComplex(dtype) ? DT_COMPLEX128 : DT_DOUBLE;
    } else if (DataTypeIsInteger(dtype)) {
      const bool is_unsigned = UnsignedTypes::Contains(dtype);
      format_ += is_unsigned ? "ju" : "jd";
      wide_type_ = is_unsigned ? DT_UINT64 : DT_INT64;
    } else {
      wide_type_ = dtype;
    }
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Tensor input, context,
                      ConvertedTo(context, context->input(0), wide_type_));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, input.shape()));
    DispatchType<TypeList<double, complex128, int64, uint64, bool, tstring>>(
        wide_type_, [&]<typename T>() {
          std::transform(input.data<T>(), input.data<T>() + input.NumElements(),
                         output->data<tstring>(), [this](const T& value) { return Text(value); });
        });
  }

 private:
  // Every digit of a double fits, and an attr cannot make each string take gigabytes.
  static constexpr int32 kMaxLength = 4096;

  template <typename Number>
  tstring Text(Number value) const {
    tstring text(std::max(std::snprintf(nullptr, 0, format_.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, format_.c_str(), value);
    return text;
  }
  tstring Text(complex128 value) const {
    return StrCat("(", Text(value.real()), ",", Text(value.imag()), ")");
  }
  tstring Text(bool value) const { return value ? "true" : "false"; }
  tstring Text(const tstring& value) const {
    const tstring padding(std::max<int64_t>(width_ - std::ssize(value), 0), ' ');
    return fill_ == "-" ? value + padding : padding + value;
  }

  std::string fill_;
  int32 width_ = -1;
  std::string format_;
  DataType wide_type_ = DT_INVALID;  // What `format_` takes.
};

Status VariantsAsString(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, input.shape()));
  std::ranges::transform(input.values<Variant>(), output->data<tstring>(), DescribeVariant);
  return OkStatus();
}

class StringToNumberOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    using Types = TypeList<float, double, int32, int64, uint32, uint64>;
    OP_REQUIRES_OK(context, DispatchType<Types>(output_type(0), [&]<typename T>() {
                     return MapStrings<T>(context, ParseNumber<T>);
                   }));
  }
};

using PrintableTypes = JoinTypes<ArithmeticTypes, Float16Types, TypeList<bool, tstring>>;

REGISTER_KERNEL_BUILDER(
    Name("AsString").Device(DEVICE_CPU).TypeConstraint("T", PrintableTypes::kDataTypes),
    AsStringOp);
REGISTER_KERNEL_BUILDER(Name("AsString").Device(DEVICE_CPU).TypeConstraint<Variant>("T"),
                        FunctionKernel<VariantsAsString>);
REGISTER_KERNEL_BUILDER(Name("StringToNumber").Device(DEVICE_CPU), StringToNumberOp);

}  // namespace
}  // namespace graphrun
