// The CPU kernels of the random ops. Each serves an op's stateful and stateless forms alike.
#include <numeric>
#include <vector>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/convert.h"
#include "kernels/cpu/gather.h"
#include "kernels/cpu/random_fill.h"
#include "kernels/random/random_source.h"
#include "kernels/type_dispatch.h"
#include "ops/random/random_shapes.h"

namespace graphrun {
namespace {

// How far a run moves its node's stream on, for each number that it makes.
constexpr uint64_t kBlocksPerNumber = 256;

class RandomOp : public OpKernel {
 public:
  explicit RandomOp(OpKernelConstruction* context) : OpKernel(context), source_(context) {}

 protected:
  // Allocates the output in the shape that input 0 spells, and takes the stream to fill it from.
  StatusOr<Philox> Begin(OpKernelContext* context, Tensor** output) const {
    // Only the stateful ops are old enough to have been given a scalar.
    if (!node().registration->def.is_stateful)
      TF_RETURN_IF_ERROR(SymbolicShape(context->input(0).shape()).Expect("shape", {kUnknownDim}));
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape, RandomOutputShape(context->input(0)));
    TF_RETURN_IF_ERROR(context->allocate_output(0, shape.ToTensorShape(), output));
    return source_.Take(context, (*output)->NumElements() * kBlocksPerNumber);
  }

  const RandomSource source_;
};

void FillAnyIntegers(Philox stream, Tensor* out) { FillIntegers(stream, 0, 0, out); }

template <void (*kFill)(Philox, Tensor*)>
class DistributionOp final : public RandomOp {
 public:
  using RandomOp::RandomOp;

  void Compute(OpKernelContext* context) override {
    Tensor* output = nullptr;
    OP_REQUIRES_VALUE(const Philox stream, context, Begin(context, &output));
    kFill(stream, output);
  }
};

class UniformIntOp final : public RandomOp {
 public:
  using RandomOp::RandomOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& minval = context->input(num_inputs() - 2);
    const Tensor& maxval = context->input(num_inputs() - 1);
    OP_REQUIRES_OK(context, CheckRandomBounds(minval.shape(), maxval.shape()));
    Tensor* output = nullptr;
    OP_REQUIRES_VALUE(const Philox stream, context, Begin(context, &output));
    if (output->NumElements() == 0) return;
    DispatchType<TypeList<int32, int64, uint32, uint64>>(output->dtype(), [&]<typename T>() {
      const T low = *minval.data<T>();
      const T high = *maxval.data<T>();
      OP_REQUIRES(context, low < high,
                  errors::InvalidArgument("minval ", low, " must be less than maxval ", high));
      FillIntegers(stream, low, static_cast<uint64>(high) - static_cast<uint64>(low), output);
    });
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
    if (input.NumElements() <= 1) return context->set_output(0, input);
    const int64_t rows = input.dim_size(0);
    OP_REQUIRES_VALUE(const Philox stream, context, source_.Take(context, CeilDivide(rows - 1, 4)));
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
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGetKeyCounter").Device(DEVICE_CPU), GetKeyCounterOp);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGetKeyCounterAlg").Device(DEVICE_CPU),
                        GetKeyCounterOp);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomGetAlg").Device(DEVICE_CPU), GetKeyCounterOp);

}  // namespace graphrun
