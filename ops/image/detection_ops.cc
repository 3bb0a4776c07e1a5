// Cropping boxes out of images, and choosing among boxes that overlap.
#include "ops/gradient_terms.h"
#include "ops/image/detection_shapes.h"
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

template <bool kHasOverlaps = false>
StatusOr<SymbolicShapes> SelectionShapes(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(CheckScoredBoxes(c.shape(0), c.shape(1), kHasOverlaps));
  TF_RETURN_IF_ERROR(c.shape(2).Expect("max_output_size", {}));
  for (int i = 3; i < c.num_inputs(); ++i) TF_RETURN_IF_ERROR(c.shape(i).Expect("a threshold", {}));
  if (c.num_outputs() == 1) return SymbolicShapes{SymbolicShape::OfRank(1)};
  int64_t count = kUnknownDim;
  if (c.attr("pad_to_max_output_size").b()) {
    TF_ASSIGN_OR_RETURN(count, ScalarSize("max_output_size", c.operand(2)));
  }
  SymbolicShapes shapes(c.num_outputs() - 1, Dims{count});
  shapes.emplace_back(Dims{});
  return shapes;
}

void ScoredBoxes(OpDefBuilder& op) {
  op.Input("boxes: T")
      .Input("scores: T")
      .Input("max_output_size: int32")
      .Output("selected_indices: int32")
      .Attr("T: {half, float} = DT_FLOAT")
      .SetShapeFn(SymbolicShapesFn(SelectionShapes<>));
}

void OverlapThreshold(OpDefBuilder& op) {
  op.Input("iou_threshold: T_threshold").Attr("T_threshold: {half, float} = DT_FLOAT");
}

void PaddedSelection(OpDefBuilder& op) {
  op.Output("valid_outputs: int32").Attr("pad_to_max_output_size: bool = false");
}

REGISTER_OP("CropAndResize")
    .Input("image: T")
    .Input("boxes: float")
    .Input("box_ind: int32")
    .Input("crop_size: int32")
    .Output("crops: float")
    .Attr("T: {uint8, uint16, int8, int16, int32, int64, half, float, double}")
    .Attr("method: {'bilinear', 'nearest'} = 'bilinear'")
    .Attr("extrapolation_value: float = 0")
    .Trait(trait::Resamples{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return CropsShape(c.shape(0), c.shape(1), c.shape(2), c.operand(3));
    }));

REGISTER_OP("CropAndResizeGradImage")
    .Input("grads: float")
    .Input("boxes: float")
    .Input("box_ind: int32")
    .Input("image_size: int32")
    .Output("output: T")
    .Attr("T: {float, half, double}")
    .Attr("method: {'bilinear', 'nearest'} = 'bilinear'")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape image, SpelledImageShape(c.operand(3)));
      return CroppedImageShape(c.shape(0), image, c.shape(1), c.shape(2));
    }));

REGISTER_OP("CropAndResizeGradBoxes")
    .Input("grads: float")
    .Input("image: T")
    .Input("boxes: float")
    .Input("box_ind: int32")
    .Output("output: float")
    .Attr("T: {uint8, uint16, int8, int16, int32, int64, half, float, double}")
    .Attr("method: {'bilinear'} = 'bilinear'")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(
          CroppedImageShape(c.shape(0), c.shape(1), c.shape(2), c.shape(3)).status());
      return c.shape(2);
    }));

REGISTER_OP("NonMaxSuppression")
    .Input("boxes: float")
    .Input("scores: float")
    .Input("max_output_size: int32")
    .Output("selected_indices: int32")
    .Attr("iou_threshold: float = 0.5")
    .SetShapeFn(SymbolicShapesFn(SelectionShapes<>));

REGISTER_OP("NonMaxSuppressionV2").Apply(ScoredBoxes).Apply(OverlapThreshold);

REGISTER_OP("NonMaxSuppressionV3")
    .Apply(ScoredBoxes)
    .Apply(OverlapThreshold)
    .Input("score_threshold: T_threshold");

REGISTER_OP("NonMaxSuppressionV4")
    .Apply(ScoredBoxes)
    .Apply(OverlapThreshold)
    .Input("score_threshold: T_threshold")
    .Apply(PaddedSelection);

void SoftSelection(OpDefBuilder& op) {
  op.Apply(ScoredBoxes)
      .Input("iou_threshold: T")
      .Input("score_threshold: T")
      .Input("soft_nms_sigma: T")
      .Output("selected_scores: T")
      .Apply(PaddedSelection);
}

REGISTER_OP("NonMaxSuppressionV5").Apply(SoftSelection);

// For runtime/releases/old_answers.cc.
REGISTER_OP("_NonMaxSuppressionV5UpTo2_4").Apply(SoftSelection).SetIsInternal();

REGISTER_OP("NonMaxSuppressionWithOverlaps")
    .Input("overlaps: float")
    .Input("scores: float")
    .Input("max_output_size: int32")
    .Input("overlap_threshold: float")
    .Input("score_threshold: float")
    .Output("selected_indices: int32")
    .SetShapeFn(SymbolicShapesFn(SelectionShapes</*kHasOverlaps=*/true>));

StatusOr<SymbolicShapes> CombinedSelectionShapes(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const Dims size, DetectionsShape(c.shape(0), c.shape(1), c.operand(2),
                                                       c.operand(3), c.attr("pad_per_class").b()));
  for (const int i : {4, 5}) TF_RETURN_IF_ERROR(c.shape(i).Expect("a threshold", {}));
  return SymbolicShapes{Dims{size[0], size[1], 4}, size, size, Dims{size[0]}};
}

REGISTER_OP("CombinedNonMaxSuppression")
    .Input("boxes: float")
    .Input("scores: float")
    .Input("max_output_size_per_class: int32")
    .Input("max_total_size: int32")
    .Input("iou_threshold: float")
    .Input("score_threshold: float")
    .Output("nmsed_boxes: float")
    .Output("nmsed_scores: float")
    .Output("nmsed_classes: float")
    .Output("valid_detections: int32")
    .Attr("pad_per_class: bool = false")
    .Attr("clip_boxes: bool = true")
    .SetShapeFn(SymbolicShapesFn(CombinedSelectionShapes));

REGISTER_OP("GenerateBoundingBoxProposals")
    .Input("scores: float")
    .Input("bbox_deltas: float")
    .Input("image_info: float")
    .Input("anchors: float")
    .Input("nms_threshold: float")
    .Input("pre_nms_topn: int32")
    .Input("min_size: float")
    .Output("rois: float")
    .Output("roi_probabilities: float")
    .Attr("post_nms_topn: int = 300")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return ProposalsShapes(c.shape(0), c.shape(1), c.shape(2), c.shape(3),
                             c.attr("post_nms_topn").i());
    }));

REGISTER_NOT_DIFFERENTIABLE("GenerateBoundingBoxProposals");

}  // namespace
}  // namespace graphrun
