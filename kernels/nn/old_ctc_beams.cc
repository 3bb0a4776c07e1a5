#include "kernels/nn/old_ctc_beams.h"

#include <algorithm>
#include <cmath>

namespace graphrun {

std::vector<double> UnnormalizedCtcBeam::ScoresOf(absl::Span<const double> logits) const {
  const double largest = *std::ranges::max_element(logits);
  std::vector<double> scores(logits.size());
  std::ranges::transform(logits, scores.begin(),
                         [&](double logit) { return std::fmax(logit - largest, kImpossible); });
  return scores;
}

// A prefix that was made impossible may come back while it still has its place, and then has two.
void LeakyCtcBeam::Admit(int64_t child, double total) {
  const int64_t least = beam_.front();
  if (child == least && std::ssize(beam_) == width_) {
    prefixes_[child].before = {};  // It had to beat itself.
    return;
  }
  prefixes_[child].now = {.label = total, .total = total};
  beam_.push_back(child);
  std::ranges::make_heap(beam_, ByProbability());
  if (std::ssize(beam_) > width_) {
    std::ranges::pop_heap(beam_, ByProbability());
    beam_.pop_back();
  }
  if (std::ssize(beam_) == width_) prefixes_[least].now = {};
}

}  // namespace graphrun
