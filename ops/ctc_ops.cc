// Decoders for connectionist temporal classification. Each path is a sparse [batch, labels] matrix.
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"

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

REGISTER_OP("CTCBeamSearchDecoder")
    .Input("inputs: T")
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

}  // namespace
}  // namespace graphrun
