#include "kernels/random/class_distributions.h"

#include <numeric>
#include <vector>

#include "absl/strings/str_split.h"
#include "kernels/random/variates.h"
#include "kernels/text/parse_number.h"
#include "kernels/working_memory.h"
#include "runtime/core/input_file.h"
#include "runtime/registry/node_files.h"

namespace graphrun {
namespace {

class UniformDistribution final : public ClassDistribution {
 public:
  explicit UniformDistribution(int64_t range) : range_(range) {}

  int64_t Draw(PhiloxWords& words) const override {
    return static_cast<int64_t>(NextBelow<uint64_t>(words, range_));
  }
  float Probability(int64_t /*id*/) const override { return static_cast<float>(1.0 / range_); }
  int64_t support() const override { return range_; }

 private:
  int64_t range_;
};

class LogUniformDistribution final : public ClassDistribution {
 public:
  explicit LogUniformDistribution(int64_t range) : range_(range), log_range_(std::log1p(range)) {}

  int64_t Draw(PhiloxWords& words) const override {
    const auto rank = static_cast<uint64_t>(std::exp(NextFraction<double>(words) * log_range_));
    return static_cast<int64_t>((rank - 1) % range_);
  }
  float Probability(int64_t id) const override {
    return static_cast<float>(std::log((id + 2.0) / (id + 1.0)) / log_range_);
  }
  int64_t support() const override { return range_; }

 private:
  int64_t range_;
  double log_range_;
};

// Walker's alias method: each class has a slot of the same size, and lends what it does not need of
// that to one other class.
class WeightedDistribution final : public ClassDistribution {
 public:
  // No weight is negative, and their sum is positive and finite.
  explicit WeightedDistribution(std::vector<float> weights)
      : weights_(std::move(weights)),
        total_(std::accumulate(weights_.begin(), weights_.end(), 0.0F)),
        support_(std::ranges::count_if(weights_, [](float weight) { return weight > 0; })),
        slots_(weights_.size()) {
    const double sum = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    std::vector<double> needs;
    std::vector<uint32_t> lenders;
    std::vector<uint32_t> borrowers;
    for (uint32_t id = 0; id < weights_.size(); ++id) {
      needs.push_back(weights_[id] * static_cast<float>(weights_.size()) / sum);
      (needs[id] < 1 ? lenders : borrowers).push_back(id);
    }
    while (!lenders.empty() && !borrowers.empty()) {
      const uint32_t lender = lenders.back();
      const uint32_t borrower = borrowers.back();
      lenders.pop_back();
      slots_[lender] = {static_cast<float>(needs[lender]), borrower};
      needs[borrower] -= 1 - needs[lender];
      if (needs[borrower] >= 1) continue;
      borrowers.pop_back();
      lenders.push_back(borrower);
    }
  }

  int64_t Draw(PhiloxWords& words) const override {
    const float place = NextFraction<float>(words);
    const uint32_t id = NextBelow(words, static_cast<uint32_t>(slots_.size()));
    return place < slots_[id].own_share ? id : slots_[id].borrower;
  }
  float Probability(int64_t id) const override { return weights_[id] / total_; }
  int64_t support() const override { return support_; }

 private:
  struct Slot {
    float own_share = 1;
    uint32_t borrower = 0;
  };

  std::vector<float> weights_;
  float total_;
  int64_t support_;
  std::vector<Slot> slots_;
};

StatusOr<std::vector<float>> ReadUnigrams(const OpKernelConstruction& context,
                                          const std::string& path) {
  TF_RETURN_IF_ERROR(FilesOfNode(context)->CheckRead(path));
  TF_ASSIGN_OR_RETURN(std::string text, ReadWholeFile(path));
  std::erase(text, '\r');
  std::vector<float> unigrams;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const StatusOr<float> weight = ParseNumber<float>(tstring(line.substr(line.rfind(',') + 1)));
    TF_RETURN_IF_ERROR(
        errors::WithContext(weight.status(), "word ", unigrams.size(), " of '", path, "'"));
    unigrams.push_back(*weight);
  }
  return unigrams;
}

// The reserved ids come first, and have no weight. A shard has every `num_shards`-th id. As in
// TensorFlow, the ids of the words start at the number of reserved ones that the shard has.
StatusOr<std::vector<float>> WeightsOfShard(const AttrMap& attrs,
                                            const std::vector<float>& unigrams) {
  int32 reserved = 0;
  int32 shards = 0;
  int32 shard = 0;
  TF_RETURN_IF_ERROR(attrs.Get("num_reserved_ids", &reserved));
  TF_RETURN_IF_ERROR(attrs.Get("num_shards", &shards));
  TF_RETURN_IF_ERROR(attrs.Get("shard", &shard));
  if (shard >= shards) return errors::InvalidArgument("there is no shard ", shard, " of ", shards);
  const auto own_below = [&](int64_t id) { return (id - shard + shards - 1) / shards; };
  const int64_t first = own_below(std::max(reserved, 0));
  const int64_t count = first + own_below(first + std::ssize(unigrams)) - own_below(first);
  if (const int64_t range = attrs.at("range_max").i(); count != range)
    return errors::InvalidArgument("range_max is ", range, ", but there are ", count, " weights");
  TF_RETURN_IF_ERROR(CheckWorkingMemory(count, "classes", 3 * sizeof(double)));
  const float distortion = attrs.at("distortion").f();
  std::vector<float> weights(first);
  for (int64_t i = 0; i < std::ssize(unigrams); ++i) {
    if ((first + i) % shards == shard) weights.push_back(std::pow(unigrams[i], distortion));
  }
  return weights;
}

}  // namespace

NewDistribution UniformClasses(const OpKernelConstruction& context) {
  return std::make_unique<UniformDistribution>(context.attrs().at("range_max").i());
}

NewDistribution LogUniformClasses(const OpKernelConstruction& context) {
  return std::make_unique<LogUniformDistribution>(context.attrs().at("range_max").i());
}

NewDistribution UnigramClasses(const OpKernelConstruction& context) {
  const std::string& path = context.attrs().at("vocab_file").s();
  std::vector<float> unigrams;
  TF_RETURN_IF_ERROR(context.GetAttr("unigrams", &unigrams));
  if (path.empty() == unigrams.empty())
    return errors::InvalidArgument("it needs either vocab_file or unigrams, and not both");
  if (!path.empty()) {
    TF_ASSIGN_OR_RETURN(unigrams, ReadUnigrams(context, path));
  }
  TF_ASSIGN_OR_RETURN(std::vector<float> weights, WeightsOfShard(context.attrs(), unigrams));
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  if (!std::isfinite(total) || total <= 0 || std::ranges::min(weights) < 0)
    return errors::InvalidArgument("the weights must be finite, not negative and not all zero");
  return std::make_unique<WeightedDistribution>(std::move(weights));
}

}  // namespace graphrun
