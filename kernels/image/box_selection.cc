#include "kernels/image/box_selection.h"

#include <cmath>
#include <queue>

namespace graphrun {
namespace {

// Brings the candidate's score up to date. False if that rules it out.
bool Survives(const Criteria& criteria, OverlapFn overlap_of,
              const std::vector<Candidate>& selected, Candidate* candidate) {
  for (int64_t i = std::ssize(selected) - 1; i >= candidate->compared; --i) {
    const float overlap = overlap_of(candidate->index, selected[i].index);
    if (criteria.sigma > 0) {
      candidate->score *= std::exp(-0.5F / criteria.sigma * overlap * overlap);
    } else if (overlap > criteria.overlap_threshold) {
      return false;
    }
    // TensorFlow's score turns NaN with the overlap, in the hard form too.
    if (std::isnan(overlap) || std::isnan(candidate->score)) return false;
    if (candidate->score <= criteria.score_threshold) return false;
  }
  candidate->compared = std::ssize(selected);
  return true;
}

}  // namespace

std::vector<Candidate> Select(const Criteria& criteria, absl::Span<const float> scores,
                              OverlapFn overlap_of) {
  std::vector<Candidate> eligible;
  for (int32 i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] > criteria.score_threshold) eligible.push_back({i, scores[i]});
  }
  std::priority_queue queue(std::less<>(), std::move(eligible));
  std::vector<Candidate> selected;
  while (std::ssize(selected) < criteria.max_count && !queue.empty()) {
    Candidate best = queue.top();
    queue.pop();
    const float queued_score = best.score;
    if (!Survives(criteria, overlap_of, selected, &best)) continue;
    if (best.score == queued_score) {
      selected.push_back(best);
    } else {
      queue.push(best);
    }
  }
  return selected;
}

Status CheckIouThreshold(float threshold) {
  if (threshold >= 0 && threshold <= 1) return OkStatus();
  return errors::InvalidArgument("iou_threshold must be in [0, 1], not ", threshold);
}

}  // namespace graphrun
