// The CPU kernels of Sum, Mean, Prod, Max, Min, All, Any and EuclideanNorm.
#include "kernels/cpu/convert.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/reduction.h"
#include "kernels/elements.h"

namespace graphrun {
namespace {

// Reads the axes and makes the output, which a subclass fills.
class ReductionKernel : public OpKernel {
 public:
  explicit ReductionKernel(OpKernelConstruction* context)
      : OpKernel(context), keep_dims_(context->attrs().at("keep_dims").b()) {}

  void Compute(OpKernelContext* context) final {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const AxisMask reduced, context,
                      ReducedAxes(IntegerValues(context->input(1)), input.dims()));
    const TensorShape shape(
        ReducedDims<Dims, int64_t>(input.shape().dim_sizes(), reduced, keep_dims_, 1));
    if (shape.num_elements() == input.NumElements() && KeepsLoneElements()) {
      context->set_output(0, input.Reshaped(shape));
      return;
    }
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape, &output));
    OP_REQUIRES_OK(context, Fill(context, input, reduced, output));
  }

 private:
  virtual bool KeepsLoneElements() const { return true; }

  // `output` is not empty.
  virtual Status Fill(OpKernelContext* context, const Tensor& input, const AxisMask& reduced,
                      Tensor* output) const = 0;

  bool keep_dims_;
};

template <typename Types, typename Formula>
class ReductionOp final : public ReductionKernel {
 public:
  using ReductionKernel::ReductionKernel;

 private:
  Status Fill(OpKernelContext* context, const Tensor& input, const AxisMask& reduced,
              Tensor* output) const override {
    const Reducer reducer = DispatchType<Types>(
        FoldedType(input.dtype()), []<typename T>() { return MakeReducer<Formula, T>(); });
    return Reduce(context, reducer, input, reduced, output);
  }
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("Sum", ArithmeticTypes,
                                    ReductionOp<ArithmeticTypes, formula::Sum>);
REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("Prod", ArithmeticTypes,
                                    ReductionOp<ArithmeticTypes, formula::Prod>);
REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("Max", RealTypes, ReductionOp<RealTypes, formula::Max>);
REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("Min", RealTypes, ReductionOp<RealTypes, formula::Min>);
REGISTER_KERNEL_BUILDER(Name("All").Device(DEVICE_CPU), ReductionOp<TypeList<bool>, formula::All>);
REGISTER_KERNEL_BUILDER(Name("Any").Device(DEVICE_CPU), ReductionOp<TypeList<bool>, formula::Any>);

class MeanOp final : public ReductionKernel {
 public:
  using ReductionKernel::ReductionKernel;

 private:
  using SumTypes = JoinTypes<FloatTypes, ComplexTypes, TypeList<int64, uint64>>;

  // Narrow integers are summed in 64 bits, so that a mean that fits is right.
  Status Fill(OpKernelContext* context, const Tensor& input, const AxisMask& reduced,
              Tensor* output) const override {
    if (SumTypes::Contains(input.dtype())) return SumAndDivide(context, input, reduced, output);
    const bool is_float16 = IsFloat16Type(input.dtype());
    TF_ASSIGN_OR_RETURN(const Tensor wide_input,
                        is_float16 ? input : ConvertedTo(context, input, DT_INT64));
    Tensor wide_output;
    TF_RETURN_IF_ERROR(
        context->allocate_temp(is_float16 ? DT_FLOAT : DT_INT64, output->shape(), &wide_output));
    TF_RETURN_IF_ERROR(SumAndDivide(context, wide_input, reduced, &wide_output));
    ConvertElements(wide_output, output);
    return OkStatus();
  }

  static Status SumAndDivide(OpKernelContext* context, const Tensor& input, const AxisMask& reduced,
                             Tensor* output) {
    const int64_t count = input.NumElements() / output->NumElements();
    return DispatchType<SumTypes>(output->dtype(), [&]<typename T>() -> Status {
      TF_RETURN_IF_ERROR(Reduce(context, MakeReducer<formula::Sum, T>(), input, reduced, output));
      // In TensorFlow the mean of nothing is NaN for the real floating types, and 0 for the others.
      if (count == 0 && !std::is_floating_point_v<T>) return OkStatus();
      T* const means = output->data<T>();
      ForEachIndex<kIsCommonType<T>>(output->NumElements(), [=](int64_t i) { means[i] /= count; });
      return OkStatus();
    });
  }
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("Mean", ArithmeticTypes, MeanOp);

class EuclideanNormOp final : public ReductionKernel {
 public:
  using ReductionKernel::ReductionKernel;

 private:
  bool KeepsLoneElements() const override { return false; }

  // The norms of integers are computed in double, and rounded down.
  Status Fill(OpKernelContext* context, const Tensor& input, const AxisMask& reduced,
              Tensor* output) const override {
    TF_ASSIGN_OR_RETURN(const Tensor values, DataTypeIsInteger(input.dtype())
                                                 ? ConvertedTo(context, input, DT_DOUBLE)
                                                 : input);
    return DispatchType<InexactTypes>(FoldedType(values.dtype()), [&]<typename T>() -> Status {
      using Real = decltype(std::norm(T()));
      Tensor norms;
      TF_RETURN_IF_ERROR(
          context->allocate_temp(DataTypeToEnum<Real>::value, output->shape(), &norms));
      TF_RETURN_IF_ERROR(Reduce(context, MakeReducer<formula::Sum, Real>(), values, reduced, &norms,
                                SquareMagnitudes<T>));
      for (Real& norm : norms.values<Real>()) norm = std::sqrt(norm);
      ConvertElements(norms, output);
      return OkStatus();
    });
  }
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("EuclideanNorm", ArithmeticTypes, EuclideanNormOp);

}  // namespace
}  // namespace graphrun
