// Ops on strings.
#include "ops/math/segment_shapes.h"
#include "ops/symbolic_inference.h"
#include "ops/text/string_shapes.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::UnchangedShape;

constexpr char kUnit[] = "unit: {'BYTE', 'UTF8_CHAR'} = 'BYTE'";

void StringToString(OpDefBuilder& op) {
  op.Input("input: string").Output("output: string").SetShapeFn(UnchangedShape);
}

// Editing.

REGISTER_OP("StringLower")
    .Apply(StringToString)
    .Attr("encoding: string = ''")
    .Trait(trait::ReadsStrings{"text"});
REGISTER_OP("StringUpper").Apply(StringToString).Attr("encoding: string = ''");
REGISTER_OP("StringStrip").Apply(StringToString).Trait(trait::ReadsStrings{"text"});

REGISTER_OP("StringLength")
    .Input("input: string")
    .Output("output: int32")
    .Attr(kUnit)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("Substr")
    .Input("input: string")
    .Input("pos: T")
    .Input("len: T")
    .Output("output: string")
    .Attr("T: {int32, int64}")
    .Attr(kUnit)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SubstrShape(c.shape(0), c.shape(1), c.shape(2));
    }));

// Regular expressions.

REGISTER_OP("StaticRegexReplace")
    .Apply(StringToString)
    .Attr("pattern: string")
    .Attr("rewrite: string")
    .Attr("replace_global: bool = true")
    .Trait(trait::ReadsStrings{"text"});

REGISTER_OP("RegexReplace")
    .Apply(StringToString)
    .Input("pattern: string")
    .Input("rewrite: string")
    .Attr("replace_global: bool = true")
    .Trait(trait::ReadsStrings{"text"});

REGISTER_OP("StaticRegexFullMatch")
    .Input("input: string")
    .Output("output: bool")
    .Attr("pattern: string")
    .SetShapeFn(UnchangedShape);

REGISTER_OP("RegexFullMatch")
    .Input("input: string")
    .Input("pattern: string")
    .Output("output: bool")
    .SetShapeFn(UnchangedShape);

// Joining and splitting.

REGISTER_OP("StringJoin")
    .Input("inputs: N * string")
    .Output("output: string")
    .Attr("N: int >= 0")
    .Attr("separator: string = ''")
    .Trait(trait::ReadsStrings{"text"})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      SymbolicShapes inputs;
      for (int i = 0; i < c.num_inputs(); ++i) inputs.push_back(c.shape(i));
      return StringJoinShape(inputs);
    }));

REGISTER_OP("ReduceJoin")
    .Input("inputs: string")
    .Input("reduction_indices: int32")
    .Output("output: string")
    .Attr("keep_dims: bool = false")
    .Attr("separator: string = ''")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ReduceJoinShape(c.shape(0), c.operand(1), c.attr("keep_dims").b());
    }));

REGISTER_OP("UnsortedSegmentJoin")
    .Input("inputs: string")
    .Input("segment_ids: Tindices")
    .Input("num_segments: Tnumsegments")
    .Output("output: string")
    .Attr("separator: string = ''")
    .Attr("Tindices: {int32, int64}")
    .Attr("Tnumsegments: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return UnsortedSegmentShape(c.shape(0), c.shape(1), c.operand(2));
    }));

StatusOr<SymbolicShapes> SplitShapes(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(c.shape(0).Expect("input", {kUnknownDim}));
  TF_RETURN_IF_ERROR(c.shape(1).Expect("the separator", {}));
  return SymbolicShapes{Dims{kUnknownDim, 2}, Dims{kUnknownDim}, Dims{2}};
}

REGISTER_OP("StringSplit")
    .Input("input: string")
    .Input("delimiter: string")
    .Output("indices: int64")
    .Output("values: string")
    .Output("shape: int64")
    .Attr("skip_empty: bool = true")
    .Trait(trait::ReadsStrings{"text, which is split into words"})
    .SetShapeFn(SymbolicShapesFn(SplitShapes));

REGISTER_OP("StringSplitV2")
    .Input("input: string")
    .Input("sep: string")
    .Output("indices: int64")
    .Output("values: string")
    .Output("shape: int64")
    .Attr("maxsplit: int = -1")
    .Trait(trait::ReadsStrings{"text, which is split into words"})
    .SetShapeFn(SymbolicShapesFn(SplitShapes));

REGISTER_OP("StringNGrams")
    .Input("data: string")
    .Input("data_splits: Tsplits")
    .Output("ngrams: string")
    .Output("ngrams_splits: Tsplits")
    .Attr("separator: string")
    .Attr("ngram_widths: list(int) >= 0")
    .Attr("left_pad: string")
    .Attr("right_pad: string")
    .Attr("pad_width: int")
    .Attr("preserve_short_sequences: bool")
    .Attr("Tsplits: {int32, int64} = DT_INT64")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_RETURN_IF_ERROR(c.shape(0).Expect("data", {kUnknownDim}));
      TF_ASSIGN_OR_RETURN(const SymbolicShape splits, c.shape(1).WithRank("data_splits", 1));
      return SymbolicShapes{Dims{kUnknownDim}, splits};
    }));

// Hashing.

REGISTER_OP("StringToHashBucket")
    .Input("string_tensor: string")
    .Output("output: int64")
    .Attr("num_buckets: int >= 1")
    .Trait(trait::ReadsStrings{"words or identifiers, which are hashed"})
    .SetShapeFn(UnchangedShape);

REGISTER_OP("StringToHashBucketFast")
    .Input("input: string")
    .Output("output: int64")
    .Attr("num_buckets: int >= 1")
    .Trait(trait::ReadsStrings{"words or identifiers, which are hashed"})
    .SetShapeFn(UnchangedShape);

REGISTER_OP("StringToHashBucketStrong")
    .Input("input: string")
    .Output("output: int64")
    .Attr("num_buckets: int >= 1")
    .Attr("key: list(int)")
    .Trait(trait::ReadsStrings{"words or identifiers, which are hashed"})
    .SetShapeFn(UnchangedShape);

REGISTER_OP("Fingerprint")
    .Input("data: T")
    .Input("method: string")
    .Output("fingerprint: uint8")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return FingerprintShape(c.shape(0), c.shape(1));
    }));

// Encoding and decoding.

REGISTER_OP("AsString")
    .Input("input: T")
    .Output("output: string")
    .Attr("T: {realnumbertype, complex64, complex128, bool, variant, string}")
    .Attr("precision: int = -1")
    .Attr("scientific: bool = false")
    .Attr("shortest: bool = false")
    .Attr("width: int = -1")
    .Attr("fill: string = ''")
    .SetShapeFn(UnchangedShape);

REGISTER_OP("StringToNumber")
    .Input("string_tensor: string")
    .Output("output: out_type")
    .Attr("out_type: {float, double, int32, int64, uint32, uint64} = DT_FLOAT")
    .Trait(trait::ReadsStrings{"numbers as text"})
    .SetShapeFn(UnchangedShape);

REGISTER_OP("EncodeBase64").Apply(StringToString).Attr("pad: bool = false");
REGISTER_OP("DecodeBase64")
    .Apply(StringToString)
    .Trait(trait::ReadsStrings{"web-safe base64 text"});

REGISTER_OP("DecodeCompressed")
    .Input("bytes: string")
    .Output("output: string")
    .Attr("compression_type: string = ''")
    .Trait(trait::ReadsStrings{"compressed bytes", ".gz"})
    .SetShapeFn(UnchangedShape);

REGISTER_OP("DecodeRaw")
    .Input("bytes: string")
    .Output("output: out_type")
    .Attr(
        "out_type: {half, float, double, int32, uint16, uint8, int16, int8, int64, complex64, "
        "complex128, bool, bfloat16}")
    .Attr("little_endian: bool = true")
    .Trait(trait::ReadsStrings{"the raw bytes of numbers", ".bin"})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return DecodedRawShape(c.shape(0), kUnknownDim, c.attr("out_type").type());
    }));

REGISTER_OP("DecodePaddedRaw")
    .Input("input_bytes: string")
    .Input("fixed_length: int32")
    .Output("output: out_type")
    .Attr("out_type: {half, float, double, int32, uint16, uint8, int16, int8, int64, bfloat16}")
    .Attr("little_endian: bool = true")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const int64_t bytes, PaddedRawBytes(c.operand(1)));
      return DecodedRawShape(c.shape(0), bytes, c.attr("out_type").type());
    }));

// Code points.

void DecodesUnicode(OpDefBuilder& op) {
  op.Input("input: string")
      .Output("row_splits: Tsplits")
      .Output("char_values: int32")
      .Attr("input_encoding: string")
      .Attr("errors: {'strict', 'replace', 'ignore'} = 'replace'")
      .Attr("replacement_char: int = 65533")
      .Attr("replace_control_characters: bool = false")
      .Attr("Tsplits: {int32, int64} = DT_INT64")
      .Trait(trait::ReadsStrings{"UTF-8 text"})
      .SetShapeFn([](shape_inference::InferenceContext* c) -> Status {
        TF_ASSIGN_OR_RETURN(const int64_t splits, AddSizes(c->input_shape(0).num_elements(), 1));
        c->set_output(0, c->Vector(splits));
        const shape_inference::ShapeHandle characters = c->Vector(c->UnknownDim());
        for (int i = 1; i < c->num_outputs(); ++i) c->set_output(i, characters);
        return OkStatus();
      });
}

REGISTER_OP("UnicodeDecode").Apply(DecodesUnicode);
REGISTER_OP("UnicodeDecodeWithOffsets").Apply(DecodesUnicode).Output("char_to_byte_starts: int64");

REGISTER_OP("UnicodeEncode")
    .Input("input_values: int32")
    .Input("input_splits: Tsplits")
    .Output("output: string")
    .Attr("errors: {'ignore', 'replace', 'strict'} = 'replace'")
    .Attr("output_encoding: {'UTF-8', 'UTF-16-BE', 'UTF-32-BE'}")
    .Attr("replacement_char: int = 65533")
    .Attr("Tsplits: {int32, int64} = DT_INT64")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return EncodedTextShape(c.shape(0), c.shape(1));
    }));

REGISTER_OP("UnicodeTranscode")
    .Apply(StringToString)
    .Attr("input_encoding: string")
    .Attr("output_encoding: {'UTF-8', 'UTF-16-BE', 'UTF-32-BE'}")
    .Attr("errors: {'strict', 'replace', 'ignore'} = 'replace'")
    .Attr("replacement_char: int = 65533")
    .Attr("replace_control_characters: bool = false")
    .Trait(trait::ReadsStrings{"text"});

REGISTER_OP("UnicodeScript")
    .Input("input: int32")
    .Output("output: int32")
    .SetShapeFn(UnchangedShape);

}  // namespace
}  // namespace graphrun
