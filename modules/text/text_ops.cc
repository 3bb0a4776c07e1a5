// The signatures of TensorFlow Text's ops.
#include "graphrun_plugin.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun::text {
namespace {

using shape_inference::InferenceContext;

Status Vectors(InferenceContext* c) {
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->Vector(c->UnknownDim()));
  return OkStatus();
}

// Vectors, of which output `kSplits` has one more element than input `kRows`.
template <int kRows, int kSplits>
Status VectorsWithSplits(InferenceContext* c) {
  TF_RETURN_IF_ERROR(Vectors(c));
  shape_inference::DimensionHandle count;
  TF_RETURN_IF_ERROR(c->Add(c->NumElements(c->input(kRows)), 1, &count));
  c->set_output(kSplits, c->Vector(count));
  return OkStatus();
}

template <int kInput>
Status ShapedLike(InferenceContext* c) {
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->input(kInput));
  return OkStatus();
}

Status NgramShapes(InferenceContext* c) {
  if (c->num_outputs() > 1) return Vectors(c);
  c->set_output(0, c->UnknownShape());
  if (c->Rank(c->input(0)) < 1) return OkStatus();
  shape_inference::ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->ReplaceDim(c->input(0), -1, c->UnknownDim(), &shape));
  c->set_output(0, shape);
  return OkStatus();
}

void OnCodePoints(OpDefBuilder& op) {
  op.Input("input_values: int32")
      .Input("input_splits: Tsplits")
      .Output("output_values: int32")
      .Output("output_values_inner_splits: Tsplits")
      .Output("output_offset_starts: int64")
      .Output("output_offset_limits: int64")
      .Output("output_outer_splits: Tsplits")
      .Attr("Tsplits: {int32, int64} = DT_INT64")
      .SetShapeFn(Vectors);
}

void WithEndMarks(OpDefBuilder& op) {
  op.Input("add_bos: bool").Input("add_eos: bool").Input("reverse: bool");
}

void ToPieces(OpDefBuilder& op) {
  op.Input("input: string")
      .Input("nbest_size: int32")
      .Input("alpha: float")
      .Apply(WithEndMarks)
      .Attr("out_type: {int32, string} = DT_INT32")
      .Output("output_values: out_type")
      .Output("output_splits: Tsplits")
      .SetShapeFn(Vectors);
}

void OnSentencepieceModel(OpDefBuilder& op) {
  op.Input("sp_handle: resource").Trait(trait::ReadsVariable{});
}

void ToPiecesOfModel(OpDefBuilder& op) {
  op.Apply(OnSentencepieceModel)
      .Apply(ToPieces)
      .Attr("Tsplits: {int32, int64} = DT_INT64")
      .Attr("return_nbest: bool = false");
}

void OnSegments(OpDefBuilder& op) {
  op.Input("max_sequence_length: int32")
      .Input("input_values: N * T")
      .Input("input_row_splits: N * Tsplits")
      .Attr("N: int >= 1")
      .Attr("T: type")
      .Attr("Tsplits: {int32, int64}")
      .SetShapeFn(Vectors);
}

REGISTER_OP("CaseFoldUTF8")
    .Input("input: string")
    .Output("output: string")
    .SetShapeFn(ShapedLike<0>);

REGISTER_OP("NormalizeUTF8")
    .Input("input: string")
    .Output("output: string")
    .Attr("normalization_form: string")
    .SetShapeFn(ShapedLike<0>);

REGISTER_OP("NormalizeUTF8WithOffsetsMap")
    .Input("input: string")
    .Output("output: string")
    .Output("offsets_map: variant")
    .Attr("normalization_form: string")
    .SetShapeFn(ShapedLike<0>);

REGISTER_OP("FindSourceOffsets")
    .Input("offsets_map: variant")
    .Input("input_offsets_values: int64")
    .Input("input_offsets_splits: Tsplits")
    .Output("output_offsets_values: int64")
    .Attr("Tsplits: {int32, int64} = DT_INT64")
    .SetShapeFn(Vectors);

REGISTER_OP("FastBertNormalize")
    .Input("input_values: string")
    .Input("fast_bert_normalizer_model: uint8")
    .Output("output_values: string")
    .Output("output_offsets: int64")
    .Output("output_row_splits: int64")
    .Attr("get_offsets: bool = false")
    .SetShapeFn([](InferenceContext* c) {
      TF_RETURN_IF_ERROR(VectorsWithSplits<0, 2>(c));
      c->set_output(0, c->input(0));
      return OkStatus();
    });

REGISTER_OP("RegexSplitWithOffsets")
    .Input("input: string")
    .Input("delim_regex_pattern: string")
    .Input("keep_delim_regex_pattern: string")
    .Output("tokens: string")
    .Output("begin_offsets: int64")
    .Output("end_offsets: int64")
    .Output("row_splits: int64")
    .SetShapeFn(VectorsWithSplits<0, 3>);

REGISTER_OP("WhitespaceTokenizeWithOffsets").Apply(OnCodePoints);

REGISTER_OP("UnicodeScriptTokenizeWithOffsets")
    .Apply(OnCodePoints)
    .Attr("keep_whitespace: bool = false");

REGISTER_OP("TFText>WhitespaceTokenizeWithOffsetsV2")
    .Input("input_values: string")
    .Input("input_config: string")
    .Output("output_tokens: string")
    .Output("output_row_splits: int64")
    .Output("output_start_offsets: int32")
    .Output("output_end_offsets: int32")
    .SetShapeFn(VectorsWithSplits<0, 1>);

REGISTER_OP("WordpieceTokenizeWithOffsets")
    .Input("input_values: string")
    .Input("vocab_lookup_table: resource")
    .Output("output_values: string")
    .Output("output_row_lengths: int64")
    .Output("start_values: int64")
    .Output("limit_values: int64")
    .Attr("suffix_indicator: string")
    .Attr("max_bytes_per_word: int")
    .Attr("max_chars_per_token: int = 0")
    .Attr("use_unknown_token: bool")
    .Attr("unknown_token: string")
    .Attr("split_unknown_characters: bool = false")
    .Attr("output_row_partition_type: {'row_lengths', 'row_splits'} = 'row_lengths'")
    .Trait(trait::ReadsVariable{})
    .SetShapeFn(Vectors);

REGISTER_OP("FastWordpieceTokenizeWithOffsets")
    .Input("input_values: string")
    .Input("wp_model: uint8")
    .Output("output_subwords: string")
    .Output("output_ids: int64")
    .Output("output_row_splits: int64")
    .Output("start_values: int64")
    .Output("end_values: int64")
    .SetShapeFn(VectorsWithSplits<0, 2>);

REGISTER_OP("TFText>FastWordpieceDetokenize")
    .Input("input_values: int32")
    .Input("input_row_splits: int64")
    .Input("wp_model: uint8")
    .Output("output_words: string")
    .SetShapeFn(Vectors);

REGISTER_OP("SentencepieceOp")
    .Output("handle: resource")
    .Attr("model: string = ''")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .Attr("use_node_name_sharing: bool = false")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("SentencepieceTokenizeOp").Apply(ToPiecesOfModel);

REGISTER_OP("SentencepieceTokenizeWithOffsetsOp")
    .Apply(ToPiecesOfModel)
    .Output("output_offset_starts: int64")
    .Output("output_offset_limits: int64");

REGISTER_OP("SentencepieceDetokenizeOp")
    .Apply(OnSentencepieceModel)
    .Input("input_values: T")
    .Input("input_splits: Tsplits")
    .Apply(WithEndMarks)
    .Output("output: string")
    .Attr("T: {int32, string} = DT_INT32")
    .Attr("Tsplits: {int32, int64} = DT_INT64")
    .SetShapeFn(Vectors);

REGISTER_OP("SentencepieceVocabSizeOp")
    .Apply(OnSentencepieceModel)
    .Output("vocab_size: int32")
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("SentencepieceIdToStringOp")
    .Apply(OnSentencepieceModel)
    .Input("input: int32")
    .Output("values: string")
    .SetShapeFn(ShapedLike<1>);

REGISTER_OP("SentencepieceStringToIdOp")
    .Apply(OnSentencepieceModel)
    .Input("input: string")
    .Output("values: int32")
    .SetShapeFn(ShapedLike<1>);

REGISTER_OP("TFText>FastSentencepieceTokenize")
    .Input("sp_model: uint8")
    .Apply(ToPieces)
    .Attr("Tsplits: {int32, int64} = DT_INT32");

REGISTER_OP("TFText>FastSentencepieceDetokenize")
    .Input("sp_model: uint8")
    .Input("input_values: int32")
    .Input("input_splits: Tsplits")
    .Output("output: string")
    .Attr("Tsplits: {int32, int64} = DT_INT64")
    .SetShapeFn(Vectors);

REGISTER_OP("TFText>NgramsStringJoin")
    .Input("input_values: string")
    .Input("input_row_splits: RAGGED_RANK * Tsplits")
    .Output("output_values: string")
    .Output("output_row_splits: RAGGED_RANK * Tsplits")
    .Attr("width: int")
    .Attr("axis: int")
    .Attr("string_separator: string")
    .Attr("RAGGED_RANK: int >= 0")
    .Attr("Tsplits: {int64} = DT_INT64")
    .SetShapeFn(NgramShapes);

REGISTER_OP("TFText>RoundRobinTrim")
    .Apply(OnSegments)
    .Output("values: N * T")
    .Output("row_splits: N * Tsplits");
REGISTER_NOT_DIFFERENTIABLE("TFText>RoundRobinTrim");

REGISTER_OP("TFText>RoundRobinGenerateMasks").Apply(OnSegments).Output("masks: N * bool");

}  // namespace
}  // namespace graphrun::text
