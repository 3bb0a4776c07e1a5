#include "ops/image/detection_shapes.h"

#include "ops/shape_algebra.h"

namespace graphrun {
namespace {

StatusOr<int64_t> CountBoxes(const SymbolicShape& boxes, const SymbolicShape& box_indices) {
  // An empty list of boxes is often written without its four columns.
  const bool may_be_empty_vector = boxes.rank() == 1 && boxes[0] <= 0;
  if (!may_be_empty_vector) TF_RETURN_IF_ERROR(boxes.Expect("boxes", {kUnknownDim, 4}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape indices,
                      MergeShapes("box_ind", box_indices, Dims{boxes[0]}));
  return indices[0];
}

}  // namespace

StatusOr<SymbolicShape> CropsShape(const SymbolicShape& image, const SymbolicShape& boxes,
                                   const SymbolicShape& box_indices,
                                   const IndexOperand& crop_size) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape images, image.WithRank("image", 4));
  TF_ASSIGN_OR_RETURN(const int64_t count, CountBoxes(boxes, box_indices));
  TF_RETURN_IF_ERROR(crop_size.ExpectVector("crop_size", 2));
  TF_ASSIGN_OR_RETURN(const int64_t rows, crop_size.SizeAt("crop_size", 0, 1));
  TF_ASSIGN_OR_RETURN(const int64_t columns, crop_size.SizeAt("crop_size", 1, 1));
  return SymbolicShape(Dims{count, rows, columns, images[3]});
}

StatusOr<SymbolicShape> CroppedImageShape(const SymbolicShape& grads, const SymbolicShape& image,
                                          const SymbolicShape& boxes,
                                          const SymbolicShape& box_indices) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape images, image.WithRank("image", 4));
  TF_ASSIGN_OR_RETURN(const int64_t count, CountBoxes(boxes, box_indices));
  TF_RETURN_IF_ERROR(grads.Expect("grads", {count, kUnknownDim, kUnknownDim, images[3]}));
  return images;
}

StatusOr<SymbolicShape> SpelledImageShape(const IndexOperand& image_size) {
  Dims sizes(4);
  TF_RETURN_IF_ERROR(image_size.ExpectVector("image_size", std::ssize(sizes)));
  for (int i = 0; i < std::ssize(sizes); ++i) {
    TF_ASSIGN_OR_RETURN(sizes[i], image_size.SizeAt("image_size", i, 0));
  }
  return SymbolicShape(sizes);
}

Status CheckScoredBoxes(const SymbolicShape& boxes, const SymbolicShape& scores,
                        bool are_overlaps) {
  TF_RETURN_IF_ERROR(scores.Expect("scores", {kUnknownDim}));
  if (are_overlaps) return boxes.Expect("overlaps", {scores[0], scores[0]});
  return boxes.Expect("boxes", {scores[0], 4});
}

StatusOr<Dims> DetectionsShape(const SymbolicShape& boxes, const SymbolicShape& scores,
                               const IndexOperand& most_per_class, const IndexOperand& most_in_all,
                               bool pads_per_class) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape given, boxes.WithRank("boxes", 4));
  const int64_t classes = given[2] > 1 ? given[2] : kUnknownDim;
  TF_ASSIGN_OR_RETURN(const SymbolicShape rated,
                      MergeShapes("scores", scores, Dims{given[0], given[1], classes}));
  TF_RETURN_IF_ERROR(
      given.Expect("boxes", {rated[0], rated[1], given[2] == 0 ? rated[2] : kUnknownDim, 4}));
  TF_RETURN_IF_ERROR(most_per_class.ExpectScalar("max_output_size_per_class"));
  TF_RETURN_IF_ERROR(most_in_all.ExpectScalar("max_total_size"));
  TF_ASSIGN_OR_RETURN(const int64_t each, most_per_class.SizeAt("max_output_size_per_class", 0, 1));
  TF_ASSIGN_OR_RETURN(const int64_t total, most_in_all.SizeAt("max_total_size", 0, 1));
  if (!pads_per_class) return Dims{rated[0], total};
  TF_ASSIGN_OR_RETURN(const int64_t padded, MultiplySizes(each, rated[2]));
  return Dims{rated[0],
              IsKnownSize(total) && IsKnownSize(padded) ? std::min(total, padded) : kUnknownDim};
}

StatusOr<SymbolicShapes> ProposalsShapes(const SymbolicShape& scores, const SymbolicShape& deltas,
                                         const SymbolicShape& image_info,
                                         const SymbolicShape& anchors, int64_t most) {
  if (most <= 0) return errors::InvalidArgument("post_nms_topn must be positive, found ", most);
  TF_RETURN_IF_ERROR(scores.WithRank("scores", 4).status());
  TF_ASSIGN_OR_RETURN(const int64_t numbers, MultiplySizes(scores[3], 4));
  TF_RETURN_IF_ERROR(deltas.Expect("bbox_deltas", {scores[0], scores[1], scores[2], numbers}));
  TF_RETURN_IF_ERROR(image_info.Expect("image_info", {scores[0], 5}));
  TF_RETURN_IF_ERROR(anchors.Expect("anchors", {scores[1], scores[2], numbers}));
  return SymbolicShapes{Dims{scores[0], most, 4}, Dims{scores[0], most}};
}

}  // namespace graphrun
