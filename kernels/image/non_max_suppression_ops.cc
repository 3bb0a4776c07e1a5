// Greedily selects boxes by score, and drops those that overlap a selected one by more than a
// threshold. The soft form (Bodla et al., 2017) lowers their scores instead.
#include <cmath>
#include <limits>
#include <queue>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/image/detection_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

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

float IntersectionOverUnion(const Box& a, const Box& b) {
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

// A threshold is rounded to the dtype of the boxes.
StatusOr<float> ReadThreshold(OpKernelContext* context, int index, std::string_view name) {
  TF_RETURN_IF_ERROR(SymbolicShape(context->input(index).shape()).Expect(name, {}));
  TF_ASSIGN_OR_RETURN(const Tensor rounded,
                      ConvertedTo(context, context->input(index), context->input(0).dtype()));
  TF_ASSIGN_OR_RETURN(const Tensor widened, ConvertedTo(context, rounded, DT_FLOAT));
  return *widened.data<float>();
}

// Each version of the op adds an input to those of the last.
StatusOr<Criteria> ReadCriteria(OpKernelContext* context) {
  Criteria criteria;
  TF_ASSIGN_OR_RETURN(criteria.max_count, ScalarInput<int32>(context, 2, "max_output_size"));
  if (criteria.max_count < 0) {
    return errors::InvalidArgument("max_output_size must not be negative: ", criteria.max_count);
  }
  if (context->num_inputs() > 3) {
    TF_ASSIGN_OR_RETURN(criteria.overlap_threshold,
                        ReadThreshold(context, 3, "the overlap threshold"));
  } else {
    criteria.overlap_threshold = AttrOf(*context, "iou_threshold").f();
  }
  if (context->num_inputs() > 4) {
    TF_ASSIGN_OR_RETURN(criteria.score_threshold, ReadThreshold(context, 4, "score_threshold"));
  }
  if (context->num_inputs() > 5) {
    TF_ASSIGN_OR_RETURN(criteria.sigma, ReadThreshold(context, 5, "soft_nms_sigma"));
    if (std::isnan(criteria.sigma) || criteria.sigma < 0) {
      return errors::InvalidArgument("soft_nms_sigma must be at least 0, not ", criteria.sigma);
    }
  }
  return criteria;
}

// The outputs are the indices, then the scores if there are three, then the count.
Status SetSelection(OpKernelContext* context, const std::vector<Candidate>& selected,
                    int32 max_count) {
  const auto count = static_cast<int32>(selected.size());
  const bool is_padded =
      context->num_outputs() > 1 && AttrOf(*context, "pad_to_max_output_size").b();
  TF_ASSIGN_OR_RETURN(Tensor * indices,
                      NewFilledOutput(context, 0, Dims{is_padded ? max_count : count}));
  absl::c_transform(selected, indices->data<int32>(), [](const Candidate& c) { return c.index; });
  if (context->num_outputs() == 1) return OkStatus();
  if (context->num_outputs() == 3) {
    Tensor scores;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, indices->shape(), &scores));
    std::fill_n(scores.data<float>(), scores.NumElements(), 0.0F);
    absl::c_transform(selected, scores.data<float>(), [](const Candidate& c) { return c.score; });
    TF_RETURN_IF_ERROR(SetConvertedOutput(context, 1, scores));
  }
  return SetScalarOutput(context, context->num_outputs() - 1, count);
}

Status CheckIouThreshold(float threshold) {
  if (threshold >= 0 && threshold <= 1) return OkStatus();
  return errors::InvalidArgument("iou_threshold must be in [0, 1], not ", threshold);
}

template <bool kHasOverlaps>
Status Suppress(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(
      CheckScoredBoxes(context->input(0).shape(), context->input(1).shape(), kHasOverlaps));
  TF_ASSIGN_OR_RETURN(const Criteria criteria, ReadCriteria(context));
  if (!kHasOverlaps) TF_RETURN_IF_ERROR(CheckIouThreshold(criteria.overlap_threshold));
  TF_ASSIGN_OR_RETURN(const Tensor boxes, ConvertedTo(context, context->input(0), DT_FLOAT));
  TF_ASSIGN_OR_RETURN(const Tensor scores, ConvertedTo(context, context->input(1), DT_FLOAT));
  const int64_t count = scores.NumElements();
  if (count > std::numeric_limits<int32>::max()) {
    return errors::InvalidArgument(count, " boxes are too many for int32 indices");
  }
  const float* const values = boxes.data<float>();
  const auto overlap_of = [&](int64_t i, int64_t j) {
    if (kHasOverlaps) return values[i * count + j];
    return IntersectionOverUnion(Box(values + 4 * i), Box(values + 4 * j));
  };
  return SetSelection(context, Select(criteria, scores.values<float>(), overlap_of),
                      criteria.max_count);
}

struct Detection {
  const float* corners;
  float score;
  int64_t label;
};

// Selects among the boxes of one image for each class apart, and ranks all that are left.
std::vector<Detection> Detect(const Criteria& criteria, const Tensor& boxes, const Tensor& scores,
                              int64_t image) {
  const int64_t count = scores.dim_size(1);
  const int64_t classes = scores.dim_size(2);
  const int64_t shapes = boxes.dim_size(2);
  std::vector<Detection> detections;
  std::vector<float> class_scores(count);
  for (int64_t label = 0; label < classes; ++label) {
    for (int64_t i = 0; i < count; ++i) {
      class_scores[i] = scores.data<float>()[(image * count + i) * classes + label];
    }
    const auto corners = [&](int64_t i) {
      return boxes.data<float>() + 4 * ((image * count + i) * shapes + label % shapes);
    };
    const auto overlap_of = [&](int64_t i, int64_t j) {
      return IntersectionOverUnion(Box(corners(i)), Box(corners(j)));
    };
    for (const Candidate& selected : Select(criteria, class_scores, overlap_of)) {
      detections.push_back({corners(selected.index), selected.score, label});
    }
  }
  std::ranges::stable_sort(detections, std::greater<>(), &Detection::score);
  return detections;
}

Status SuppressForEachClass(OpKernelContext* context) {
  const Tensor& boxes = context->input(0);
  const Tensor& scores = context->input(1);
  TF_ASSIGN_OR_RETURN(const Dims size,
                      DetectionsShape(boxes.shape(), scores.shape(), context->input(2),
                                      context->input(3), AttrOf(*context, "pad_per_class").b()));
  Criteria criteria = {.max_count = *context->input(2).data<int32>()};
  TF_ASSIGN_OR_RETURN(criteria.overlap_threshold, ScalarInput<float>(context, 4, "iou_threshold"));
  TF_ASSIGN_OR_RETURN(criteria.score_threshold, ScalarInput<float>(context, 5, "score_threshold"));
  TF_RETURN_IF_ERROR(CheckIouThreshold(criteria.overlap_threshold));
  TF_ASSIGN_OR_RETURN(Tensor * best_boxes, NewFilledOutput(context, 0, Dims{size[0], size[1], 4}));
  TF_ASSIGN_OR_RETURN(Tensor * best_scores, NewFilledOutput(context, 1, size));
  TF_ASSIGN_OR_RETURN(Tensor * labels, NewFilledOutput(context, 2, size));
  TF_ASSIGN_OR_RETURN(Tensor * counts, NewFilledOutput(context, 3, Dims{size[0]}));
  if (scores.NumElements() == 0) return OkStatus();
  if (scores.dim_size(1) > std::numeric_limits<int32>::max()) {
    return errors::InvalidArgument(scores.dim_size(1), " boxes are too many for int32 indices");
  }
  ParallelFor(size[0], 50 * static_cast<double>(StrideOf(scores, 0)),
              [&](int64_t begin, int64_t end) {
                for (int64_t image = begin; image < end; ++image) {
                  const std::vector<Detection> detections = Detect(criteria, boxes, scores, image);
                  const int64_t count = std::min<int64_t>(size[1], std::ssize(detections));
                  counts->data<int32>()[image] = static_cast<int32>(count);
                  for (int64_t i = 0; i < count; ++i) {
                    const int64_t place = image * size[1] + i;
                    std::copy_n(detections[i].corners, 4, best_boxes->data<float>() + 4 * place);
                    best_scores->data<float>()[place] = detections[i].score;
                    labels->data<float>()[place] = static_cast<float>(detections[i].label);
                  }
                }
              });
  if (AttrOf(*context, "clip_boxes").b()) {
    for (float& edge : best_boxes->values<float>()) edge = std::clamp(edge, 0.0F, 1.0F);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(SuppressForEachClass, "CombinedNonMaxSuppression");
REGISTER_CPU_FUNCTION(Suppress</*kHasOverlaps=*/false>, "NonMaxSuppression", "NonMaxSuppressionV2",
                      "NonMaxSuppressionV3", "NonMaxSuppressionV4", "NonMaxSuppressionV5");
REGISTER_CPU_FUNCTION(Suppress</*kHasOverlaps=*/true>, "NonMaxSuppressionWithOverlaps");

}  // namespace
}  // namespace graphrun
