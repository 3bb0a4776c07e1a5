// The CPU kernels of the random ops. Each serves an op's stateful and stateless forms alike.
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/convert.h"
#include "kernels/cpu/gather.h"
#include "kernels/cpu/random_fill.h"
#include "kernels/random/random_op.h"
#include "kernels/scalars.h"
#include "kernels/type_dispatch.h"
#include "ops/random/random_shapes.h"

namespace graphrun {
namespace {

using SampledRealTypes = JoinTypes<FloatTypes, Float16Types>;
using SampledIntegerTypes = TypeList<int32, int64, uint32, uint64>;

void FillAnyIntegers(Philox stream, Tensor* out) { FillIntegers(stream, 0, 0, out); }

class UniformIntOp final : public ShapedRandomOp {
 public:
  using ShapedRandomOp::ShapedRandomOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& minval = context->input(num_inputs() - 2);
    const Tensor& maxval = context->input(num_inputs() - 1);
    OP_REQUIRES_OK(context, CheckRandomBounds(minval.shape(), maxval.shape()));
    OP_REQUIRES_VALUE(Tensor * output, context, NewSamples(context));
    const int64_t count = output->NumElements();
    DispatchType<SampledIntegerTypes>(output->dtype(), [&]<typename T>() {
      const T low = *minval.data<T>();
      const T high = *maxval.data<T>();
      OP_REQUIRES(context, low < high || count == 0,
                  errors::InvalidArgument("minval ", low, " must be less than maxval ", high));
      OP_REQUIRES_VALUE(const Philox stream, context, StreamFor(context, count));
      FillIntegers(stream, low, static_cast<uint64>(high) - static_cast<uint64>(low), output);
    });
  }
};

Status SampleGamma(Philox stream, absl::Span<const double> alphas, DataType /*dtype*/,
                   Tensor* out) {
  FillGamma(stream, alphas, out);
  return OkStatus();
}

Status SamplePoisson(Philox stream, absl::Span<const double> rates, DataType dtype, Tensor* out) {
  double highest = 65504;  // That of half.
  if (dtype != DT_HALF) {
    highest = DispatchType<TypeList<float, double, int32, int64>>(
        dtype, []<typename T>() { return static_cast<double>(std::numeric_limits<T>::max()); });
  }
  for (const double rate : rates) {
    if (rate <= highest || (!std::isfinite(rate) && DataTypeIsFloating(dtype))) continue;
    return errors::InvalidArgument("the samples for a rate of ", rate, " do not fit in ", dtype);
  }
  FillPoisson(stream, rates, highest, out);
  return OkStatus();
}

// The last input has the parameters of the distribution. `kSample` works in double, for an output
// of `dtype`.
template <Status (*kSample)(Philox, absl::Span<const double> parameters, DataType dtype, Tensor*)>
class ParameterizedOp final : public RandomOp {
 public:
  using RandomOp::RandomOp;

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  Status Run(OpKernelContext* context) const {
    const Tensor& given = context->input(num_inputs() - 1);
    TF_ASSIGN_OR_RETURN(
        const SymbolicShape shape,
        SamplesShape(context->input(0), given.shape(), node().registration->def.is_stateful));
    Tensor samples;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, shape.ToTensorShape(), &samples));
    TF_ASSIGN_OR_RETURN(const Philox stream, StreamFor(context, samples.NumElements()));
    if (samples.NumElements() > 0) {
      TF_ASSIGN_OR_RETURN(const Tensor parameters, ConvertedTo(context, given, DT_DOUBLE));
      TF_RETURN_IF_ERROR(kSample(stream, parameters.values<double>(), output_type(0), &samples));
    }
    return SetConvertedOutput(context, 0, samples);
  }
};

// Moves a variable's stream on by some numbers. An output is what the variable held before.
class SkipNumbersOp final : public RandomOp {
 public:
  using RandomOp::RandomOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const int64 delta, context, ScalarInput<int64>(context, 2, "delta"));
    OP_REQUIRES(context, delta >= 0 || input_type(2) == DT_UINT64,
                errors::InvalidArgument("delta must not be negative, found ", delta));
    OP_REQUIRES_VALUE(const Philox stream, context, StreamFor(context, delta));
    if (num_outputs() == 0) return;
    const Dims state = {static_cast<int64_t>(stream.counter_low),
                        static_cast<int64_t>(stream.counter_high),
                        static_cast<int64_t>(stream.key)};
    OP_REQUIRES_OK(context, SetIndexOutput(context, 0, state));
  }
};

class MultinomialOp final : public RandomOp {
 public:
  using RandomOp::RandomOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& logits = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      MultinomialShape(logits.shape(), context->input(1)));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    // TensorFlow rounds a row up to whole blocks, and counts each sample as two numbers.
    const uint64_t per_row = CeilDivide(shape[1], 4) * 8;
    OP_REQUIRES_VALUE(const Philox stream, context,
                      source_.Take(context, shape[0] * per_row * kBlocksPerNumber));
    if (output->NumElements() == 0) return;
    Tensor wide;
    OP_REQUIRES_OK(context, context->allocate_temp(DT_DOUBLE, logits.shape(), &wide));
    ConvertElements(logits, &wide);
    DrawClasses(stream, wide, output);
  }
};

class RandomShuffleOp final : public RandomOp {
 public:
  using RandomOp::RandomOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const int64_t rows = input.NumElements() <= 1 ? 1 : input.dim_size(0);
    OP_REQUIRES_VALUE(const Philox stream, context, source_.Take(context, CeilDivide(rows - 1, 4)));
    if (rows == 1) return context->set_output(0, input);
    PhiloxWords words(stream);
    std::vector<int64_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t i = 0; i + 1 < rows; ++i)
      std::swap(order[i], order[i + words.Next() % (rows - i)]);
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
    GatherRuns(input.dtype(), input.NumElements() / rows, input.data(), order, output->data());
  }
};

// Gives the key and the counter if it has a seed, and then the algorithm if it has room for it.
class GetKeyCounterOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    int next = 0;
    if (num_inputs() > 0) {
      OP_REQUIRES_VALUE(const Philox stream, context, StreamOfSeed(context->input(0)));
      context->set_output(next++, Tensor::FromValues<uint64>({1}, {stream.key}));
      context->set_output(
          next++, Tensor::FromValues<uint64>({2}, {stream.counter_low, stream.counter_high}));
    }
    if (next < num_outputs()) context->set_output(next, Tensor::Scalar(kPhiloxAlgorithm));
  }
};

}  // namespace

#define REGISTER_STATELESS_FORMS(name, ...)                                       \
  REGISTER_KERNEL_BUILDER(Name("Stateless" name).Device(DEVICE_CPU), __VA_ARGS__) \
  REGISTER_KERNEL_BUILDER(Name("Stateless" name "V2").Device(DEVICE_CPU), __VA_ARGS__)

REGISTER_KERNEL_BUILDER(Name("RandomUniform").Device(DEVICE_CPU), DistributionOp<FillUniform>);
REGISTER_KERNEL_BUILDER(Name("RandomStandardNormal").Device(DEVICE_CPU),
                        DistributionOp<FillNormal>);
REGISTER_KERNEL_BUILDER(Name("TruncatedNormal").Device(DEVICE_CPU),
                        DistributionOp<FillTruncatedNormal>);
REGISTER_KERNEL_BUILDER(Name("RandomUniformInt").Device(DEVICE_CPU), UniformIntOp);
REGISTER_KERNEL_BUILDER(Name("Multinomial").Device(DEVICE_CPU), MultinomialOp);
REGISTER_KERNEL_BUILDER(Name("RandomShuffle").Device(DEVICE_CPU), RandomShuffleOp);
REGISTER_STATELESS_FORMS("RandomUniform", DistributionOp<FillUniform>);
REGISTER_STATELESS_FORMS("RandomNormal", DistributionOp<FillNormal>);
REGISTER_STATELESS_FORMS("TruncatedNormal", DistributionOp<FillTruncatedNormal>);
REGISTER_STATELESS_FORMS("RandomUniformFullInt", DistributionOp<FillAnyIntegers>);
REGISTER_STATELESS_FORMS("RandomUniformInt", UniformIntOp);
REGISTER_KERNEL_BUILDER(Name("StatelessMultinomial").Device(DEVICE_CPU), MultinomialOp);
REGISTER_KERNEL_BUILDER(Name("StatelessShuffle").Device(DEVICE_CPU), RandomShuffleOp);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGetKeyCounter").Device(DEVICE_CPU), GetKeyCounterOp);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGetKeyCounterAlg").Device(DEVICE_CPU),
                        GetKeyCounterOp);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGetAlg").Device(DEVICE_CPU), GetKeyCounterOp);

REGISTER_KERNEL_BUILDER(Name("RandomGamma").Device(DEVICE_CPU), ParameterizedOp<SampleGamma>);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGammaV2").Device(DEVICE_CPU),
                        ParameterizedOp<SampleGamma>);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGammaV3").Device(DEVICE_CPU),
                        ParameterizedOp<SampleGamma>);
REGISTER_KERNEL_BUILDER(Name("RandomPoisson").Device(DEVICE_CPU), ParameterizedOp<SamplePoisson>);
REGISTER_KERNEL_BUILDER(Name("RandomPoissonV2").Device(DEVICE_CPU), ParameterizedOp<SamplePoisson>);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomPoisson").Device(DEVICE_CPU),
                        ParameterizedOp<SamplePoisson>);

// The signatures of these ops leave their dtypes open.
#define REGISTER_GENERATOR_OP(name, Types, ...)                                     \
  REGISTER_KERNEL_BUILDER(Name(name)                                                \
                              .Device(DEVICE_CPU)                                   \
                              .TypeConstraint("dtype", Types::kDataTypes)           \
                              .TypeConstraint("shape_dtype", {DT_INT32, DT_INT64}), \
                          __VA_ARGS__)

REGISTER_GENERATOR_OP("StatefulUniform", SampledRealTypes, DistributionOp<FillUniform>);
REGISTER_GENERATOR_OP("StatefulStandardNormal", SampledRealTypes, DistributionOp<FillNormal>);
REGISTER_GENERATOR_OP("StatefulStandardNormalV2", SampledRealTypes, DistributionOp<FillNormal>);
REGISTER_GENERATOR_OP("StatefulTruncatedNormal", SampledRealTypes,
                      DistributionOp<FillTruncatedNormal>);
REGISTER_GENERATOR_OP("StatefulUniformFullInt", SampledIntegerTypes,
                      DistributionOp<FillAnyIntegers>);
REGISTER_GENERATOR_OP("StatefulUniformInt", SampledIntegerTypes, UniformIntOp);
REGISTER_KERNEL_BUILDER(Name("RngSkip").Device(DEVICE_CPU), SkipNumbersOp);
REGISTER_KERNEL_BUILDER(Name("RngReadAndSkip").Device(DEVICE_CPU), SkipNumbersOp);

}  // namespace graphrun
