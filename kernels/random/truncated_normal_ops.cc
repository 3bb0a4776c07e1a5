// Samples of normal distributions between any bounds, by Robert, "Simulation of truncated normal
// variables". All arithmetic is in the dtype of the samples, since rounding decides which proposals
// are taken. The numbers are those that TensorFlow gives on one thread.
#include <Eigen/Core>

#include "kernels/ceil_divide.h"
#include "kernels/check_cancellation.h"
#include "kernels/outputs.h"
#include "kernels/random/parameters.h"
#include "kernels/random/random_source.h"
#include "kernels/random/variates.h"
#include "kernels/type_dispatch.h"
#include "ops/random/random_shapes.h"

namespace graphrun {
namespace {

constexpr int64_t kMostRejections = 1000;

// Proposals come in whole blocks of the stream. What is left of the last goes unused.
template <typename T>
class TruncatedNormal {
 public:
  // A lone upper bound, or two below the mean, are mirrored.
  TruncatedNormal(T mean, T stddev, T minval, T maxval) : mean_(mean), scale_(stddev) {
    if (minval == -std::numeric_limits<T>::infinity() || maxval < mean) {
      std::swap(minval, maxval);
      scale_ = -stddev;
    }
    low_ = (minval - mean) / scale_;
    high_ = (maxval - mean) / scale_;
    const T root = Eigen::numext::sqrt(low_ * low_ + T(4));
    rate_ = (low_ + root) / T(2);
    const T widest_for_uniform =
        T(2) * Eigen::numext::exp(T(0.5) + low_ * (low_ - root) / T(4)) / (low_ + root);
    const T far = T(1.3);
    if ((low_ < -far && high_ >= T(0)) || (high_ > far && low_ <= T(0))) {
      propose_ = &TruncatedNormal::ProposeNormal;
    } else if (high_ - low_ < widest_for_uniform) {
      propose_ = &TruncatedNormal::ProposeUniform;
    }
  }

  Status Fill(const OpKernelContext* context, PhiloxWords& words, T* out, int64_t count,
              int64_t stride) const {
    int64_t rejections = 0;
    for (int64_t filled = 0, round = 1; filled < count; ++round) {
      TF_RETURN_IF_ERROR(CheckCancellation(context, round));
      Block accepted;
      const int found = (this->*propose_)(words, accepted.data());
      for (int i = 0; i < found && filled < count; ++i)
        out[stride * filled++] = accepted[i] * scale_ + mean_;
      rejections = found > 0 ? 0 : rejections + 1;
      if (rejections == kMostRejections) {
        return errors::InvalidArgument("found no sample between ", static_cast<double>(low_),
                                       " and ", static_cast<double>(high_), " standard deviations");
      }
    }
    return OkStatus();
  }

 private:
  static constexpr bool kIsDouble = std::is_same_v<T, double>;
  static constexpr int kBlockSize = kIsDouble ? 2 : 4;
  using Block = std::array<T, kBlockSize>;

  static Block Fractions(PhiloxWords& words) {
    Block block;
    for (T& fraction : block) {
      if constexpr (kIsDouble) {
        fraction = NextFraction<double>(words);
      } else {
        fraction = T(Fraction(words.Next(), std::numeric_limits<T>::digits - 1));
      }
    }
    return block;
  }

  // Each of these writes the standardised proposals that it accepts, and returns their number.

  int ProposeNormal(PhiloxWords& words, T* accepted) const {
    int count = 0;
    for (int i = 0; i < kBlockSize; i += 2) {
      for (const auto normal : NextNormals<std::conditional_t<kIsDouble, double, float>>(words)) {
        if (T(normal) >= low_ && T(normal) <= high_) accepted[count++] = T(normal);
      }
    }
    return count;
  }

  int ProposeUniform(PhiloxWords& words, T* accepted) const {
    const T least_square = low_ < T(0) ? T(0) : low_ * low_;
    const Block places = Fractions(words);
    const Block tests = Fractions(words);
    int count = 0;
    for (int i = 0; i < kBlockSize; ++i) {
      const T z = places[i] * (high_ - low_) + low_;
      if (tests[i] <= Eigen::numext::exp((least_square - z * z) / T(2))) accepted[count++] = z;
    }
    return count;
  }

  int ProposeExponential(PhiloxWords& words, T* accepted) const {
    const Block fractions = Fractions(words);
    int count = 0;
    for (int i = 0; i < kBlockSize; i += 2) {
      const T z = -Eigen::numext::log(fractions[i]) / rate_ + low_;
      const T gap = low_ < rate_ ? rate_ - z : low_ - rate_;
      if (fractions[i + 1] <= Eigen::numext::exp(-gap * gap / T(2)) && z < high_)
        accepted[count++] = z;
    }
    return count;
  }

  T mean_;
  T scale_;
  T low_;
  T high_;
  T rate_;
  int (TruncatedNormal::*propose_)(PhiloxWords&, T*) const = &TruncatedNormal::ProposeExponential;
};

// Where the samples of each batch go.
struct BatchLayout {
  int64_t batches;
  int64_t samples;  // The last batch may have fewer.
  int64_t batch_stride;
  int64_t sample_stride;
};

// `parameters` have an element for each batch.
Status FillTruncatedBatches(const OpKernelContext* context, Philox stream,
                            const std::vector<Tensor>& parameters, const BatchLayout& layout,
                            Tensor* out) {
  PhiloxWords words(stream);
  for (int64_t batch = 0; batch < layout.batches; ++batch) {
    const double mean = parameters[0].data<double>()[batch];
    const double stddev = parameters[1].data<double>()[batch];
    const double minval = parameters[2].data<double>()[batch];
    const double maxval = parameters[3].data<double>()[batch];
    if (!(stddev > 0 && minval < maxval && (std::isfinite(minval) || std::isfinite(maxval)))) {
      return errors::InvalidArgument(
          "it needs a positive deviation, and a minval below maxval of which one is finite, found ",
          stddev, ", ", minval, " and ", maxval);
    }
    const int64_t count = std::min(layout.samples, out->NumElements() - batch * layout.samples);
    TF_RETURN_IF_ERROR(
        DispatchType<JoinTypes<FloatTypes, Float16Types>>(out->dtype(), [&]<typename T>() {
          return TruncatedNormal<T>(T(mean), T(stddev), T(minval), T(maxval))
              .Fill(context, words, out->data<T>() + batch * layout.batch_stride, count,
                    layout.sample_stride);
        }));
  }
  return OkStatus();
}

// The first axis has a batch for each parameter. If all have the same, batches are of 100 samples.
Status DrawTruncatedRows(OpKernelContext* context, const RandomSource& source) {
  constexpr int64_t kSamplesOfLikeBatches = 100;
  const SymbolicShapes shapes = ParameterShapes(*context, 4);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, RowSamplesShape(context->input(0), shapes));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  if (output->NumElements() == 0) return OkStatus();
  const bool are_alike = context->input(1).NumElements() == 1 &&
                         context->input(2).NumElements() == 1 && shapes[2].rank() == 0 &&
                         shapes[3].rank() == 0;
  const int64_t samples = are_alike ? kSamplesOfLikeBatches : StrideOf(*output, 0);
  const int64_t batches = CeilDivide(output->NumElements(), samples);
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> parameters,
                      BroadcastParameters(context, 4, {batches}));
  TF_ASSIGN_OR_RETURN(const Philox stream,
                      source.Take(context, batches * 2 * kMostRejections * (samples + 3) / 4));
  return FillTruncatedBatches(context, stream, parameters, {batches, samples, samples, 1}, output);
}

// The last axes have a batch for each parameter.
Status DrawTruncatedColumns(OpKernelContext* context, const RandomSource& source) {
  const SymbolicShapes shapes = ParameterShapes(*context, 4);
  TF_ASSIGN_OR_RETURN(const SymbolicShape common, BroadcastAll(shapes));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      SamplesShape(context->input(0), common, /*is_stateful=*/false));
  TF_ASSIGN_OR_RETURN(const Philox stream, source.Take(context, 0));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  if (output->NumElements() == 0) return OkStatus();
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> parameters,
                      BroadcastParameters(context, 4, common.ToTensorShape()));
  const int64_t batches = parameters[0].NumElements();
  return FillTruncatedBatches(context, stream, parameters,
                              {batches, output->NumElements() / batches, 1, batches}, output);
}

REGISTER_KERNEL_BUILDER(Name("ParameterizedTruncatedNormal").Device(DEVICE_CPU),
                        RandomKernel<DrawTruncatedRows>);
REGISTER_KERNEL_BUILDER(Name("StatelessParameterizedTruncatedNormal").Device(DEVICE_CPU),
                        RandomKernel<DrawTruncatedColumns>);

}  // namespace
}  // namespace graphrun
