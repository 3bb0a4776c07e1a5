// The kernels that choose among boxes that overlap.
#include <cmath>
#include <limits>

#include "absl/algorithm/container.h"
#include "kernels/function_kernel.h"
#include "kernels/image/box_selection.h"
#include "kernels/scalars.h"
#include "ops/image/detection_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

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

// The overlap by which a box is judged, given the true one.
using OverlapRule = float (*)(float overlap, float threshold);

float AsItIs(float overlap, float /*threshold*/) { return overlap; }

// An overlap of NaN rules a box out, in the soft form too.
float FatalFromThreshold(float overlap, float threshold) {
  return overlap >= threshold ? std::numeric_limits<float>::quiet_NaN() : overlap;
}

template <bool kHasOverlaps, OverlapRule kRule = AsItIs>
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
    return kRule(IntersectionOverUnion(Box(values + 4 * i), Box(values + 4 * j)),
                 criteria.overlap_threshold);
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
REGISTER_CPU_FUNCTION((Suppress</*kHasOverlaps=*/false, FatalFromThreshold>),
                      "_NonMaxSuppressionV5UpTo2_4");

}  // namespace
}  // namespace graphrun
