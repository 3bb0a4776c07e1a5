// The CPU kernel of GenerateBoundingBoxProposals, the last step of a region proposal network (Ren
// et al., "Faster R-CNN"). It moves the best anchors by their deltas, and chooses among those
// boxes.
#include <cmath>

#include "kernels/check_cancellation.h"
#include "kernels/function_kernel.h"
#include "kernels/image/box_selection.h"
#include "kernels/scalars.h"
#include "ops/image/detection_shapes.h"

namespace graphrun {
namespace {

using Corners = std::array<float, 4>;

// `deltas` are the shifts of the centre, as shares of the sides, and the logarithms of their
// growth. The result lies within `image_size`.
Corners MovedAnchor(const float* anchor, const float* deltas, const float* image_size) {
  const auto most_growth = static_cast<float>(std::log(1000.0 / 16));
  Corners box;
  for (const int axis : {0, 1}) {
    const float side = anchor[axis + 2] - anchor[axis];
    const float centre = anchor[axis] + side / 2 + side * deltas[axis];
    const float reach = side * std::exp(std::fmin(deltas[axis + 2], most_growth)) / 2;
    box[axis] = std::fmax(std::fmin(centre - reach, image_size[axis]), 0.0F);
    box[axis + 2] = std::fmax(std::fmin(centre + reach, image_size[axis]), 0.0F);
  }
  return box;
}

// The anchors with the highest scores, the best first. A score of NaN is none.
std::vector<Candidate> BestAnchors(absl::Span<const float> scores, int32 count) {
  std::vector<Candidate> best;
  for (int32 i = 0; i < std::ssize(scores); ++i) {
    if (!std::isnan(scores[i])) best.push_back({i, scores[i]});
  }
  std::sort(best.rbegin(), best.rend());
  if (std::ssize(best) > count) best.resize(count);
  return best;
}

Status GenerateProposals(OpKernelContext* context) {
  const Tensor& scores = context->input(0);
  const Tensor& deltas = context->input(1);
  const Tensor& image_info = context->input(2);
  const Tensor& anchors = context->input(3);
  Criteria criteria;
  TF_RETURN_IF_ERROR(context->op_kernel().node().attrs.Get("post_nms_topn", &criteria.max_count));
  TF_ASSIGN_OR_RETURN(const SymbolicShapes shapes,
                      ProposalsShapes(scores.shape(), deltas.shape(), image_info.shape(),
                                      anchors.shape(), criteria.max_count));
  TF_ASSIGN_OR_RETURN(criteria.overlap_threshold, ScalarInput<float>(context, 4, "nms_threshold"));
  TF_ASSIGN_OR_RETURN(const int32 considered, ScalarInput<int32>(context, 5, "pre_nms_topn"));
  TF_ASSIGN_OR_RETURN(const float min_size, ScalarInput<float>(context, 6, "min_size"));
  TF_RETURN_IF_ERROR(CheckIouThreshold(criteria.overlap_threshold));
  if (considered <= 0)
    return errors::InvalidArgument("pre_nms_topn must be positive: ", considered);
  const int64_t count = anchors.NumElements() / 4;
  if (count > std::numeric_limits<int32>::max())
    return errors::InvalidArgument(count, " anchors are too many for int32 indices");
  TF_ASSIGN_OR_RETURN(Tensor * rois, NewFilledOutput(context, 0, shapes[0]));
  TF_ASSIGN_OR_RETURN(Tensor * roi_scores, NewFilledOutput(context, 1, shapes[1]));

  for (int64_t image = 0; image < scores.dim_size(0); ++image) {
    TF_RETURN_IF_ERROR(CheckCancellation(context));
    const float* const info = image_info.data<float>() + 5 * image;  // Height, width, scale.
    std::vector<Corners> boxes;
    std::vector<float> box_scores;
    for (const Candidate& anchor :
         BestAnchors(scores.values<float>().subspan(image * count, count), considered)) {
      const Corners box =
          MovedAnchor(anchors.data<float>() + int64_t{4} * anchor.index,
                      deltas.data<float>() + 4 * (image * count + anchor.index), info);
      if (std::min(box[2] - box[0], box[3] - box[1]) < min_size * info[2]) continue;
      boxes.push_back(box);
      box_scores.push_back(anchor.score);
    }
    const auto overlap_of = [&boxes](int64_t i, int64_t j) {
      return IntersectionOverUnion(Box(boxes[i].data()), Box(boxes[j].data()));
    };
    int64_t place = image * criteria.max_count;
    for (const Candidate& selected : Select(criteria, box_scores, overlap_of)) {
      std::ranges::copy(boxes[selected.index], rois->data<float>() + 4 * place);
      roi_scores->data<float>()[place++] = selected.score;
    }
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(GenerateProposals, "GenerateBoundingBoxProposals");

}  // namespace
}  // namespace graphrun
