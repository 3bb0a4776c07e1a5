// The signatures of the ops of TensorFlow Decision Forests that a SavedModel has.
#include "graphrun_plugin.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/loaded_state_trait.h"

namespace graphrun::forest {
namespace {

using shape_inference::InferenceContext;

// A bank without features may have no rows, so the number of rows is not stated.
Status PredictionShapes(InferenceContext* c) {
  int64_t width = 0;
  TF_RETURN_IF_ERROR(c->GetAttr("dense_output_dim", &width));
  c->set_output(0, c->Matrix(c->UnknownDim(), width));
  c->set_output(1, c->Vector(width));
  return OkStatus();
}

void OnFeatures(OpDefBuilder& op) {
  op.Input("numerical_features: float")
      .Input("boolean_features: float")
      .Input("categorical_int_features: int32")
      .Input("categorical_set_int_features_values: int32")
      .Input("categorical_set_int_features_row_splits_dim_1: int64")
      .Input("categorical_set_int_features_row_splits_dim_2: int64")
      .SetIsStateful()
      .Trait(trait::ReadsVariable{})
      .Trait(trait::UsesLoadedState{});
}

void ToPredictions(OpDefBuilder& op) {
  op.Output("dense_predictions: float")
      .Output("dense_col_representation: string")
      .Attr("dense_output_dim: int >= 1")
      .SetShapeFn(PredictionShapes);
}

REGISTER_OP("SimpleMLCreateModelResource")
    .Output("model_handle: resource")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("SimpleMLLoadModelFromPath")
    .Input("path: string")
    .Attr("model_identifier: string")
    .SetIsStateful()
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("SimpleMLLoadModelFromPathWithHandle")
    .Input("model_handle: resource")
    .Input("path: string")
    .Attr("output_types: list(string) = []")
    .Attr("file_prefix: string = ''")
    .Attr("allow_slow_inference: bool = true")
    .SetIsStateful()
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("SimpleMLInferenceOp")
    .Attr("model_identifier: string")
    .Apply(OnFeatures)
    .Apply(ToPredictions);
REGISTER_NOT_DIFFERENTIABLE("SimpleMLInferenceOp");

REGISTER_OP("SimpleMLInferenceOpWithHandle")
    .Apply(OnFeatures)
    .Input("model_handle: resource")
    .Apply(ToPredictions);
REGISTER_NOT_DIFFERENTIABLE("SimpleMLInferenceOpWithHandle");

REGISTER_OP("SimpleMLInferenceLeafIndexOpWithHandle")
    .Apply(OnFeatures)
    .Input("model_handle: resource")
    .Output("leaves: int32")
    .SetShapeFn([](InferenceContext* c) {
      c->set_output(0, c->UnknownShapeOfRank(2));
      return OkStatus();
    });

}  // namespace
}  // namespace graphrun::forest
