// The datasets that select, order, join and batch the elements of others, without a function.
#include "ops/dataset/dataset_parts.h"

namespace graphrun::datasets {
namespace {

// Choosing and joining.

void CountedParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset).Input("count: int64").Apply(MetadataAttr);
}

REGISTER_OP("TakeDataset").Apply(CountedParts);
REGISTER_OP("SkipDataset").Apply(CountedParts);
REGISTER_OP("RepeatDataset").Apply(CountedParts);

REGISTER_OP("ShardDataset")
    .Apply(TransformsDataset)
    .Input("num_shards: int64")
    .Input("index: int64")
    .Attr("require_non_empty: bool = false")
    .Apply(MetadataAttr);

REGISTER_OP("ExperimentalUniqueDataset").Apply(TransformsDataset);
REGISTER_OP("UniqueDataset").Apply(TransformsDataset).Apply(MetadataAttr);

REGISTER_OP("ExperimentalIgnoreErrorsDataset")
    .Apply(TransformsDataset)
    .Attr("log_warning: bool = false");
REGISTER_OP("IgnoreErrorsDataset").Apply(TransformsDataset).Attr("log_warning: bool = false");

REGISTER_OP("AssertCardinalityDataset").Apply(TransformsDataset).Input("cardinality: int64");

REGISTER_OP("ConcatenateDataset")
    .Apply(TransformsDataset)
    .Input("another_dataset: variant")
    .Apply(MetadataAttr);

REGISTER_OP("ZipDataset")
    .Input("input_datasets: N * variant")
    .Apply(MakesTypedDataset)
    .Attr("N: int >= 1")
    .Apply(MetadataAttr);

void DirectedParts(OpDefBuilder& op) {
  op.Input("selector_input_dataset: variant")
      .Input("data_input_datasets: N * variant")
      .Apply(MakesTypedDataset)
      .Attr("N: int >= 1");
}

REGISTER_OP("ExperimentalDirectedInterleaveDataset").Apply(DirectedParts);
REGISTER_OP("DirectedInterleaveDataset")
    .Apply(DirectedParts)
    .Attr("stop_on_empty_dataset: bool = false");

// Shuffling and caching.

void ShuffleParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset)
      .Input("buffer_size: int64")
      .Input("seed: int64")
      .Input("seed2: int64")
      .Attr("reshuffle_each_iteration: bool = true")
      .Apply(MetadataAttr);
}

REGISTER_OP("ShuffleDataset").Trait(OnlyShuffles{}).Apply(ShuffleParts);
REGISTER_OP("ShuffleDatasetV2")
    .Trait(OnlyShuffles{})
    .Apply(TransformsDataset)
    .Input("buffer_size: int64")
    .Input("seed_generator: resource")
    .Apply(MetadataAttr);
REGISTER_OP("ShuffleDatasetV3")
    .Trait(OnlyShuffles{})
    .Apply(ShuffleParts)
    .Input("seed_generator: resource");
REGISTER_OP("ShuffleAndRepeatDataset").Apply(ShuffleParts).Input("count: int64");
REGISTER_OP("ShuffleAndRepeatDatasetV2")
    .Apply(ShuffleParts)
    .Input("count: int64")
    .Input("seed_generator: resource");

void CacheParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset).Input("filename: string").Apply(MetadataAttr);
}

REGISTER_OP("CacheDataset").Apply(CacheParts);
REGISTER_OP("CacheDatasetV2").Apply(CacheParts).Input("cache: resource");

// Batches and windows.

void BatchParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset).Input("batch_size: int64").Apply(MetadataAttr);
}

void RemainderParts(OpDefBuilder& op) {
  op.Input("drop_remainder: bool").Attr("parallel_copy: bool = false");
}

REGISTER_OP("BatchDataset").Apply(BatchParts);
REGISTER_OP("BatchDatasetV2").Apply(BatchParts).Apply(RemainderParts);
REGISTER_OP("ParallelBatchDataset")
    .Apply(BatchParts)
    .Input("num_parallel_calls: int64")
    .Apply(RemainderParts)
    .Attr("deterministic: string = 'default'");

void PaddedBatchParts(OpDefBuilder& op) {
  op.Input("input_dataset: variant")
      .Input("batch_size: int64")
      .Input("padded_shapes: N * int64")
      .Input("padding_values: Toutput_types")
      .Attr("Toutput_types: list(type) >= 1")
      .Attr("output_shapes: list(shape) >= 1")
      .Attr("N: int >= 1")
      .Apply(MakesDataset)
      .Apply(MetadataAttr);
}

REGISTER_OP("PaddedBatchDataset").Apply(PaddedBatchParts);
REGISTER_OP("PaddedBatchDatasetV2").Apply(PaddedBatchParts).Apply(RemainderParts);

void SparseBatchParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset).Input("batch_size: int64").Input("row_shape: int64");
}

REGISTER_OP("ExperimentalDenseToSparseBatchDataset").Apply(SparseBatchParts);
REGISTER_OP("DenseToSparseBatchDataset").Apply(SparseBatchParts);

REGISTER_OP("ExperimentalUnbatchDataset").Apply(TransformsDataset);
REGISTER_OP("UnbatchDataset").Apply(TransformsDataset).Apply(MetadataAttr);

REGISTER_OP("RebatchDatasetV2")
    .Apply(TransformsDataset)
    .Input("batch_sizes: int64")
    .Input("drop_remainder: bool");

REGISTER_OP("WindowDataset")
    .Apply(TransformsDataset)
    .Input("size: int64")
    .Input("shift: int64")
    .Input("stride: int64")
    .Input("drop_remainder: bool")
    .Apply(MetadataAttr);

void SlidingParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset)
      .Input("window_size: int64")
      .Input("window_shift: int64")
      .Input("window_stride: int64");
}

REGISTER_OP("ExperimentalSlidingWindowDataset").Apply(SlidingParts);
REGISTER_OP("SlidingWindowDataset").Apply(SlidingParts).Attr("drop_remainder: bool = true");

// Parsing.

void ParseExampleParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset)
      .Input("num_parallel_calls: int64")
      .Input("dense_defaults: Tdense")
      .Attr("sparse_keys: list(string) >= 0")
      .Attr("dense_keys: list(string) >= 0")
      .Attr("sparse_types: list({float, int64, string}) >= 0")
      .Attr("Tdense: list({float, int64, string}) >= 0")
      .Attr("dense_shapes: list(shape) >= 0");
}

void RaggedFeatureAttrs(OpDefBuilder& op) {
  op.Attr("ragged_keys: list(string) >= 0 = []")
      .Attr("ragged_value_types: list({float, int64, string}) >= 0 = []")
      .Attr("ragged_split_types: list({int32, int64}) >= 0 = []");
}

REGISTER_OP("ExperimentalParseExampleDataset")
    .Apply(ParseExampleParts)
    .Attr("sloppy: bool = false");
REGISTER_OP("ParseExampleDataset")
    .Apply(ParseExampleParts)
    .Attr("sloppy: bool = false")
    .Apply(RaggedFeatureAttrs);
REGISTER_OP("ParseExampleDatasetV2")
    .Apply(ParseExampleParts)
    .Attr("deterministic: string = 'default'")
    .Apply(RaggedFeatureAttrs);

// Settings for TensorFlow's threads and rewrites, which leave the elements as they are.

REGISTER_OP("PrefetchDataset")
    .Apply(TransformsDataset)
    .Input("buffer_size: int64")
    .Attr("slack_period: int = 0")
    .Attr("legacy_autotune: bool = true")
    .Attr("buffer_size_min: int = 0")
    .Apply(MetadataAttr);

REGISTER_OP("OptionsDataset")
    .Apply(TransformsDataset)
    .Attr("serialized_options: string")
    .Apply(MetadataAttr);
REGISTER_OP("FinalizeDataset").Apply(TransformsDataset).Attr("has_captured_ref: bool = false");
REGISTER_OP("RewriteDataset").Apply(TransformsDataset).Input("rewrite_name: string");

REGISTER_OP("ModelDataset")
    .Apply(TransformsDataset)
    .Attr("algorithm: int = 0")
    .Attr("cpu_budget: int = 0")
    .Attr("ram_budget: int = 0");

REGISTER_OP("OptimizeDataset")
    .Apply(TransformsDataset)
    .Input("optimizations: string")
    .Attr("optimization_configs: list(string) = []");

REGISTER_OP("OptimizeDatasetV2")
    .Apply(TransformsDataset)
    .Input("optimizations_enabled: string")
    .Input("optimizations_disabled: string")
    .Input("optimizations_default: string")
    .Attr("optimization_configs: list(string) = []");

REGISTER_OP("ExperimentalMaxIntraOpParallelismDataset")
    .Apply(TransformsDataset)
    .Input("max_intra_op_parallelism: int64");
REGISTER_OP("MaxIntraOpParallelismDataset")
    .Apply(TransformsDataset)
    .Input("max_intra_op_parallelism: int64");
REGISTER_OP("ExperimentalPrivateThreadPoolDataset")
    .Apply(TransformsDataset)
    .Input("num_threads: int64");
REGISTER_OP("PrivateThreadPoolDataset").Apply(TransformsDataset).Input("num_threads: int64");
REGISTER_OP("ExperimentalNonSerializableDataset").Apply(TransformsDataset);
REGISTER_OP("NonSerializableDataset").Apply(TransformsDataset);

}  // namespace
}  // namespace graphrun::datasets
