// The datasets that read no other: those of tensors, of numbers and of files.
#include "ops/dataset/dataset_parts.h"

namespace graphrun::datasets {
namespace {

void ComponentSource(OpDefBuilder& op) {
  op.Input("components: Toutput_types")
      .Attr("Toutput_types: list(type) >= 1")
      .Attr("output_shapes: list(shape) >= 1")
      .Apply(MakesDataset)
      .Apply(MetadataAttr)
      .SetIsStateful();
}

REGISTER_OP("TensorDataset").Apply(ComponentSource);

REGISTER_OP("TensorSliceDataset")
    .Apply(ComponentSource)
    .Attr("is_files: bool = false")
    .Attr("replicate_on_split: bool = false");

REGISTER_OP("SparseTensorSliceDataset")
    .Input("indices: int64")
    .Input("values: Tvalues")
    .Input("dense_shape: int64")
    .Attr("Tvalues: type")
    .Apply(MakesDataset)
    .SetIsStateful();

REGISTER_OP("ListDataset")
    .Input("tensors: Tinput_types")
    .Attr("Tinput_types: list(type) >= 1")
    .Apply(MakesTypedDataset)
    .Apply(MetadataAttr)
    .SetIsStateful();

REGISTER_OP("RangeDataset")
    .Input("start: int64")
    .Input("stop: int64")
    .Input("step: int64")
    .Apply(MakesTypedDataset)
    .Apply(MetadataAttr)
    .Attr("replicate_on_split: bool = false")
    .SetIsStateful();

void RandomSourceParts(OpDefBuilder& op) {
  op.Input("seed: int64").Input("seed2: int64").Apply(MakesTypedDataset).SetIsStateful();
}

REGISTER_OP("ExperimentalRandomDataset").Apply(RandomSourceParts);
REGISTER_OP("RandomDataset").Apply(RandomSourceParts).Apply(MetadataAttr);
REGISTER_OP("RandomDatasetV2")
    .Apply(RandomSourceParts)
    .Input("seed_generator: resource")
    .Attr("rerandomize_each_iteration: bool = false")
    .Apply(MetadataAttr);

void FileSource(OpDefBuilder& op) {
  op.Input("filenames: string")
      .Input("compression_type: string")
      .Input("buffer_size: int64")
      .Apply(MakesDataset)
      .SetIsStateful();
}

REGISTER_OP("TextLineDataset").Apply(FileSource).Apply(MetadataAttr);
REGISTER_OP("TFRecordDataset").Apply(FileSource).Apply(MetadataAttr);
REGISTER_OP("TFRecordDatasetV2").Apply(FileSource).Input("byte_offsets: int64").Apply(MetadataAttr);

void FixedLengthSource(OpDefBuilder& op) {
  op.Input("filenames: string")
      .Input("header_bytes: int64")
      .Input("record_bytes: int64")
      .Input("footer_bytes: int64")
      .Input("buffer_size: int64")
      .Apply(MakesDataset)
      .Apply(MetadataAttr)
      .SetIsStateful();
}

REGISTER_OP("FixedLengthRecordDataset").Apply(FixedLengthSource);
REGISTER_OP("FixedLengthRecordDatasetV2")
    .Apply(FixedLengthSource)
    .Input("compression_type: string");

void CsvSource(OpDefBuilder& op) {
  op.Apply(FileSource)
      .Input("header: bool")
      .Input("field_delim: string")
      .Input("use_quote_delim: bool")
      .Input("na_value: string")
      .Input("select_cols: int64")
      .Input("record_defaults: output_types")
      .Attr("output_types: list({float, double, int32, int64, string}) >= 1")
      .Attr("output_shapes: list(shape) >= 1");
}

REGISTER_OP("ExperimentalCSVDataset").Apply(CsvSource);
REGISTER_OP("CSVDataset").Apply(CsvSource);
REGISTER_OP("CSVDatasetV2").Apply(CsvSource).Input("exclude_cols: int64");

void PatternSource(OpDefBuilder& op) {
  op.Input("patterns: string").Apply(MakesDataset).SetIsStateful();
}

REGISTER_OP("ExperimentalMatchingFilesDataset").Apply(PatternSource);
REGISTER_OP("MatchingFilesDataset").Apply(PatternSource);

}  // namespace
}  // namespace graphrun::datasets
