// Connectionist temporal classification. Labels and paths are sparse [batch, labels] matrices.
#include "ops/nn/loss_shapes.h"
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShapes> DecodedShapes(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape logits, c.shape(0).WithRank("inputs", 3));
  TF_ASSIGN_OR_RETURN(const SymbolicShape batch,
                      MergeShapes("sequence_length", c.shape(1), Dims{logits[1]}));
  const int paths = c.num_outputs() / 3;
  SymbolicShapes shapes(paths, Dims{kUnknownDim, 2});
  shapes.insert(shapes.end(), paths, Dims{kUnknownDim});
  shapes.insert(shapes.end(), paths, Dims{2});
  shapes.emplace_back(Dims{batch[0], paths});
  return shapes;
}

REGISTER_OP("CTCGreedyDecoder")
    .Input("inputs: T")
    .Input("sequence_length: int32")
    .Output("decoded_indices: int64")
    .Output("decoded_values: int64")
    .Output("decoded_shape: int64")
    .Output("log_probability: T")
    .Attr("merge_repeated: bool = false")
    .Attr("blank_index: int = -1")
    .Attr("T: {float, double} = DT_FLOAT")
    .SetShapeFn(SymbolicShapesFn(DecodedShapes));

void SearchesBeam(OpDefBuilder& op) {
  op.Input("inputs: T")
      .Input("sequence_length: int32")
      .Output("decoded_indices: top_paths * int64")
      .Output("decoded_values: top_paths * int64")
      .Output("decoded_shape: top_paths * int64")
      .Output("log_probability: T")
      .Attr("beam_width: int >= 1")
      .Attr("top_paths: int >= 1")
      .Attr("merge_repeated: bool = true")
      .Attr("T: {float, double} = DT_FLOAT")
      .SetShapeFn(SymbolicShapesFn(DecodedShapes));
}

REGISTER_OP("CTCBeamSearchDecoder").Apply(SearchesBeam);

// For runtime/releases/old_answers.cc.
REGISTER_OP("_CTCBeamSearchDecoderUpTo1_2").Apply(SearchesBeam).SetIsInternal();
REGISTER_OP("_CTCBeamSearchDecoderUpTo1_10").Apply(SearchesBeam).SetIsInternal();

void ScoresLabels(OpDefBuilder& op) {
  op.Input("labels_indices: int64")
      .Input("labels_values: int32")
      .Input("sequence_length: int32")
      .Attr("preprocess_collapse_repeated: bool = false")
      .Attr("ctc_merge_repeated: bool = true")
      .Attr("ignore_longer_outputs_than_inputs: bool = false")
      .Trait(trait::Loss{})
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape logits,
                            CtcLossShape(c.shape(0), c.shape(1), c.shape(2), c.shape(3)));
        return SymbolicShapes{Dims{logits[1]}, logits};
      }));
}

REGISTER_OP("CTCLoss")
    .Input("inputs: T")
    .Output("loss: T")
    .Output("gradient: T")
    .Apply(ScoresLabels)
    .Attr("T: {float, double} = DT_FLOAT");

// Its blank is the first class, not the last.
REGISTER_OP("CTCLossV2")
    .Input("inputs: float")
    .Output("loss: float")
    .Output("gradient: float")
    .Apply(ScoresLabels);

}  // namespace
}  // namespace graphrun
