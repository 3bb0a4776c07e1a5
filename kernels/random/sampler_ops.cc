// The kernels that draw the classes for a sampled loss, and say how often each is to be expected.
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "kernels/check_cancellation.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/random/class_distributions.h"
#include "kernels/random/random_source.h"
#include "ops/random/random_shapes.h"

namespace graphrun {
namespace {

// Checks the true classes, and makes the outputs, with expected counts of 1.
Status NewCandidateOutputs(OpKernelContext* context, int64_t range) {
  const Tensor& classes = context->input(0);
  TF_RETURN_IF_ERROR(TrueClassesShape(classes.shape(), AttrOf(*context, "num_true").i()).status());
  TF_RETURN_IF_ERROR(CheckIndexRange("true_classes", classes.values<int64>(), range));
  const Dims sampled = {AttrOf(*context, "num_sampled").i()};
  constexpr float kOnce = 1;
  TF_RETURN_IF_ERROR(NewOutput(context, 0, sampled).status());
  TF_RETURN_IF_ERROR(NewFilledOutput(context, 1, classes.shape(), &kOnce).status());
  return NewFilledOutput(context, 2, sampled, &kOnce).status();
}

Status TakeAllCandidates(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(NewCandidateOutputs(context, AttrOf(*context, "num_sampled").i()));
  const absl::Span<int64> candidates = context->mutable_output(0)->values<int64>();
  std::iota(candidates.begin(), candidates.end(), int64{0});
  return OkStatus();
}

class CandidateSamplerOp : public OpKernel {
 public:
  CandidateSamplerOp(OpKernelConstruction* context, NewDistribution distribution)
      : OpKernel(context),
        source_(context),
        count_(node().attrs.at("num_sampled").i()),
        is_unique_(node().attrs.at("unique").b()) {
    OP_REQUIRES_VALUE(distribution_, context, std::move(distribution));
    OP_REQUIRES(context, !is_unique_ || count_ <= distribution_->support(),
                errors::InvalidArgument("cannot draw ", count_, " unique classes out of ",
                                        distribution_->support()));
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, NewCandidateOutputs(context, node().attrs.at("range_max").i()));
    Tensor& candidates = *context->mutable_output(0);
    OP_REQUIRES_VALUE(const int64_t tries, context, Draw(context, candidates.values<int64>()));
    SetExpectedCounts(context->input(0), tries, context->mutable_output(1));
    SetExpectedCounts(candidates, tries, context->mutable_output(2));
  }

 private:
  // Returns the number of tries that it took.
  StatusOr<int64_t> Draw(OpKernelContext* context, absl::Span<int64> candidates) const {
    constexpr uint64_t kBlocksPerCandidate = 512;
    TF_ASSIGN_OR_RETURN(const Philox stream, source_.Take(context, count_ * kBlocksPerCandidate));
    PhiloxWords words(stream);
    absl::flat_hash_set<int64> taken;
    int64_t tries = 0;
    for (int64& candidate : candidates) {
      do {
        TF_RETURN_IF_ERROR(CheckCancellation(context, ++tries));
        if (tries - count_ > std::numeric_limits<int32>::max())
          return errors::InvalidArgument("some classes are too rare to draw ", count_,
                                         " unique ones");
        candidate = distribution_->Draw(words);
      } while (is_unique_ && !taken.insert(candidate).second);
    }
    return tries;
  }

  // Where some tries were repeats, it is the chance that a class is among as many tries.
  void SetExpectedCounts(const Tensor& classes, int64_t tries, Tensor* counts) const {
    const auto trials = static_cast<float>(tries);
    std::ranges::transform(classes.values<int64>(), counts->data<float>(), [&](int64 id) {
      const float chance = distribution_->Probability(id);
      return tries == count_ ? chance * trials : -std::expm1(trials * std::log1p(-chance));
    });
  }

  const RandomSource source_;
  const int64_t count_;
  const bool is_unique_;
  std::unique_ptr<ClassDistribution> distribution_;
};

template <NewDistribution (*kDistribution)(const OpKernelConstruction&)>
class SamplerOf final : public CandidateSamplerOp {
 public:
  explicit SamplerOf(OpKernelConstruction* context)
      : CandidateSamplerOp(context, kDistribution(*context)) {}
};

// As in TensorFlow, a candidate that was drawn twice is hit only in its last place.
Status ComputeAccidentalHits(OpKernelContext* context) {
  const Tensor& classes = context->input(0);
  const Tensor& candidates = context->input(1);
  const int64_t columns = AttrOf(*context, "num_true").i();
  TF_RETURN_IF_ERROR(TrueClassesShape(classes.shape(), columns).status());
  TF_RETURN_IF_ERROR(SymbolicShape(candidates.shape()).Expect("sampled_candidates", {kUnknownDim}));
  absl::flat_hash_map<int64, int64_t> place_of;
  for (int64_t i = 0; i < candidates.NumElements(); ++i) place_of[candidates.data<int64>()[i]] = i;
  Dims rows;
  Dims places;
  for (int64_t i = 0; i < classes.NumElements(); ++i) {
    const auto found = place_of.find(classes.data<int64>()[i]);
    if (found == place_of.end()) continue;
    rows.push_back(i / columns);
    places.push_back(found->second);
  }
  TF_RETURN_IF_ERROR(SetIndexOutput(context, 0, rows));
  TF_RETURN_IF_ERROR(SetIndexOutput(context, 1, places));
  constexpr float kRuledOut = std::numeric_limits<float>::lowest();
  return NewFilledOutput(context, 2, Dims{std::ssize(rows)}, &kRuledOut).status();
}

REGISTER_CPU_FUNCTION(TakeAllCandidates, "AllCandidateSampler");
REGISTER_CPU_FUNCTION(ComputeAccidentalHits, "ComputeAccidentalHits");
REGISTER_KERNEL_BUILDER(Name("UniformCandidateSampler").Device(DEVICE_CPU),
                        SamplerOf<UniformClasses>);
REGISTER_KERNEL_BUILDER(Name("LogUniformCandidateSampler").Device(DEVICE_CPU),
                        SamplerOf<LogUniformClasses>);
REGISTER_KERNEL_BUILDER(Name("FixedUnigramCandidateSampler").Device(DEVICE_CPU),
                        SamplerOf<UnigramClasses>);

}  // namespace
}  // namespace graphrun
