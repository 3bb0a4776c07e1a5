// Samples of binomial distributions, with TensorFlow's numbers.
#include <Eigen/Core>

#include "kernels/random/parameters.h"
#include "kernels/random/random_source.h"
#include "kernels/random/variates.h"
#include "kernels/scalars.h"
#include "ops/random/random_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Adds up the waits between successes until they pass the number of trials.
double BinomialByWaiting(Variates variates, double trials, double chance) {
  const double log_failure = std::log1p(-chance);
  double waited = 0;
  for (double successes = 0;; ++successes) {
    waited += std::ceil(std::log(variates.Uniform()) / log_failure);
    if (waited > trials) return successes;
  }
}

// log(k!) less Stirling's approximation of it.
double StirlingRemainder(double k) {
  const double n = k + 1;
  if (k > 9) return (1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / (n * n)) / (n * n)) / n;
  const double whole = std::max(std::floor(k), 0.0);
  return std::log(std::tgamma(whole + 1)) - (whole + 0.5) * std::log(whole + 1) + whole + 1 -
         std::log(2 * std::numbers::pi) / 2;
}

// Hoermann, "The generation of binomial random variates", for a mean of 10 or more.
double BinomialByRejection(Variates variates, double n, double p) {
  const double deviation = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * deviation;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  const double odds = p / (1 - p);
  const double mode = std::floor((n + 1) * p);
  while (true) {
    const double u = variates.Uniform() - 0.5;
    const double v = variates.Uniform();
    const double margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / margin + b) * u + (n * p + 0.5));
    if (margin >= 0.07 && v <= 0.92 - 4.2 / b) return k;
    if (k < 0 || k > n) continue;
    const double height = v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b);
    const double log_ratio = (mode + 0.5) * std::log((mode + 1) / (odds * (n - mode + 1))) +
                             (n + 1) * std::log((n - mode + 1) / (n - k + 1)) +
                             (k + 0.5) * std::log(odds * (n - k + 1) / (k + 1)) +
                             StirlingRemainder(mode) + StirlingRemainder(n - mode) -
                             StirlingRemainder(k) - StirlingRemainder(n - k);
    if (std::log(height) <= log_ratio) return k;
  }
}

double RoundedTo(DataType dtype, double value) {
  if (dtype == DT_HALF) return static_cast<float>(half(static_cast<float>(value)));
  return dtype == DT_FLOAT ? static_cast<float>(value) : value;
}

// It counts the rarer outcome. The mean of that picks the method, as rounded to the `dtype` of the
// parameters, and the method says how many blocks of the stream each turn has.
double DrawBinomial(Philox stream, uint64_t turn, double trials, double chance, DataType dtype) {
  if (trials <= 0 || chance <= 0) return 0;
  if (chance >= 1) return trials;
  if (!std::isfinite(trials) || std::isnan(chance)) return trials * chance;
  const double rarer = std::min(chance, 1 - chance);
  const double count =
      RoundedTo(dtype, trials * rarer) >= 10
          ? BinomialByRejection(Variates(stream.Advanced(256 * turn)), trials, rarer)
          : BinomialByWaiting(Variates(stream.Advanced(42 * turn)), trials, rarer);
  return chance > 0.5 ? trials - count : count;
}

Status DrawBinomials(OpKernelContext* context, const RandomSource& source) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape common, BroadcastAll(ParameterShapes(*context, 2)));
  const Tensor* sizes = nullptr;
  TF_RETURN_IF_ERROR(context->input("shape", &sizes));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      SamplesShape(*sizes, common, /*is_stateful=*/false));
  Tensor samples;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, shape.ToTensorShape(), &samples));
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> parameters,
                      BroadcastParameters(context, 2, common.ToTensorShape()));
  const uint64_t batches = parameters[0].NumElements();
  const uint64_t each = CountElements(samples, 0, shape.rank() - common.rank());
  // TensorFlow reserves 50 numbers of 256 blocks for each sample, and as many for three more.
  TF_ASSIGN_OR_RETURN(const Philox stream, source.Take(context, batches * (each + 3) * 50 * 256));

  const DataType given = context->input_dtype(context->num_inputs() - 1);
  ParallelFor(samples.NumElements(), /*cycles_per_item=*/500, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const uint64_t batch = i % batches;
      samples.data<double>()[i] =
          DrawBinomial(stream, batch * each + i / batches, parameters[0].data<double>()[batch],
                       parameters[1].data<double>()[batch], given);
    }
  });
  if (const DataType dtype = context->expected_output_dtype(0); !DataTypeIsFloating(dtype)) {
    for (const double sample : samples.values<double>()) {
      if (sample < (dtype == DT_INT32 ? 0x1p31 : 0x1p63)) continue;
      return errors::InvalidArgument("a sample of ", sample, " does not fit in ", dtype);
    }
  }
  return SetConvertedOutput(context, 0, samples);
}

REGISTER_KERNEL_BUILDER(Name("StatefulRandomBinomial").Device(DEVICE_CPU),
                        RandomKernel<DrawBinomials>);
REGISTER_KERNEL_BUILDER(Name("StatelessRandomBinomial").Device(DEVICE_CPU),
                        RandomKernel<DrawBinomials>);

}  // namespace
}  // namespace graphrun
