// Greedily selects boxes by score, and drops those that overlap a selected one by more than a
// threshold. The soft form (Bodla et al., 2017) lowers their scores instead.
#ifndef GRAPHRUN_KERNELS_IMAGE_BOX_SELECTION_H_
#define GRAPHRUN_KERNELS_IMAGE_BOX_SELECTION_H_

#include <algorithm>
#include <limits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/core/tensor.h"

namespace graphrun {

struct Box {
  // The corners may be either diagonal pair.
  explicit Box(const float* corners)
      : top(std::min(corners[0], corners[2])),
        left(std::min(corners[1], corners[3])),
        bottom(std::max(corners[0], corners[2])),
        right(std::max(corners[1], corners[3])) {}

  float Area() const { return (bottom - top) * (right - left); }

  float top;
  float left;
  float bottom;
  float right;
};

inline float IntersectionOverUnion(const Box& a, const Box& b) {
  if (a.Area() <= 0 || b.Area() <= 0) return 0;
  const float height = std::max(std::min(a.bottom, b.bottom) - std::max(a.top, b.top), 0.0F);
  const float width = std::max(std::min(a.right, b.right) - std::max(a.left, b.left), 0.0F);
  return height * width / (a.Area() + b.Area() - height * width);
}

struct Criteria {
  int32 max_count = 0;
  float overlap_threshold = 0;
  float score_threshold = std::numeric_limits<float>::lowest();
  float sigma = 0;  // Positive for the soft form.
};

struct Candidate {
  // Among equal scores, the first box ranks highest.
  bool operator<(const Candidate& other) const {
    return score < other.score || (score == other.score && index > other.index);
  }

  int32 index;
  float score;
  int64_t compared = 0;  // The score reflects this many of the selected boxes.
};

using OverlapFn = absl::FunctionRef<float(int64_t, int64_t)>;

// The best first. There are no more scores than an int32 can count.
std::vector<Candidate> Select(const Criteria& criteria, absl::Span<const float> scores,
                              OverlapFn overlap_of);

Status CheckIouThreshold(float threshold);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_IMAGE_BOX_SELECTION_H_
