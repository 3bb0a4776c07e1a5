// Prefix beam search for connectionist temporal classification (Graves, 2012, section 7.5).
#ifndef GRAPHRUN_KERNELS_NN_CTC_BEAM_H_
#define GRAPHRUN_KERNELS_NN_CTC_BEAM_H_

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "runtime/core/status.h"

namespace graphrun {

struct CtcPath {
  std::vector<int64_t> labels;
  double score = 0;
};

// The likeliest label sequences of one input so far.
class CtcBeam {
 public:
  // About a gigabyte. A beam that is never full multiplies its prefixes by the classes in each
  // step.
  static constexpr int64_t kMaxPrefixes = int64_t{1} << 23;

  explicit CtcBeam(int64_t width, int64_t max_prefixes = kMaxPrefixes);
  virtual ~CtcBeam() = default;

  // Takes in one time step. The last of the logits is that of the blank. Fails once the search has
  // seen too many prefixes, and is then of no more use.
  Status Advance(absl::Span<const double> logits);

  // At most `count`, best first. A score is the logarithm of a probability.
  std::vector<CtcPath> BestPaths(int64_t count) const;

 protected:
  static constexpr double kImpossible = -std::numeric_limits<double>::infinity();
  static constexpr int64_t kNone = -1;

  // Of the alignments that end in a blank, in a label, and in either.
  struct LogProbabilities {
    double blank = kImpossible;
    double label = kImpossible;
    double total = kImpossible;
  };

  // A node in the tree of label sequences. Outside the beam, `now` is impossible.
  struct Prefix {
    // The probability, a step ago, of the alignments in which `next` would start a new label.
    double Before(int64_t next) const { return next == label ? before.blank : before.total; }

    int64_t parent = kNone;
    int64_t label = kNone;
    LogProbabilities before;
    LogProbabilities now;
    bool is_in_beam = false;
  };

  // Orders positions in `prefixes_`, likeliest first.
  auto ByProbability() const {
    return [this](int64_t a, int64_t b) { return prefixes_[a].now.total > prefixes_[b].now.total; };
  }

  // What a step adds to a score for each class. No NaN.
  virtual std::vector<double> ScoresOf(absl::Span<const double> logits) const;

  // Puts a prefix into the beam, which has room for this `total`.
  virtual void Admit(int64_t child, double total);

  bool HasRoomFor(double total) const;
  void Prolong(Prefix& prefix, absl::Span<const double> log_probabilities);
  void Extend(int64_t parent, int64_t label, double log_probability);

  int64_t width_;
  int64_t max_prefixes_;
  std::vector<Prefix> prefixes_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, int64_t> children_;  // By parent and label.
  std::vector<int64_t> beam_;  // A heap, with the least likely on top.
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_CTC_BEAM_H_
