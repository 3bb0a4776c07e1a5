// The datasets that run functions on the elements of another, and MapDefun, which does so on rows.
#include "ops/dataset/dataset_parts.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun::datasets {
namespace {

// What a function takes after the element.
void CapturedInputs(OpDefBuilder& op) {
  op.Input("other_arguments: Targuments").Attr("Targuments: list(type) >= 0");
}

void FunctionParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset).Apply(CapturedInputs).Attr("f: func");
}

void DeterministicAttr(OpDefBuilder& op) { op.Attr("deterministic: string = 'default'"); }

void MapParts(OpDefBuilder& op) {
  op.Apply(FunctionParts)
      .Attr("use_inter_op_parallelism: bool = true")
      .Attr("preserve_cardinality: bool = false");
}

REGISTER_OP("ExperimentalMapDataset").Apply(MapParts).Attr("force_synchronous: bool = false");
REGISTER_OP("MapDataset")
    .Apply(MapParts)
    .Attr("force_synchronous: bool = false")
    .Apply(MetadataAttr);
REGISTER_OP("ParallelMapDataset")
    .Apply(MapParts)
    .Input("num_parallel_calls: int32")
    .Attr("sloppy: bool = false")
    .Apply(MetadataAttr);
REGISTER_OP("ParallelMapDatasetV2")
    .Apply(MapParts)
    .Input("num_parallel_calls: int64")
    .Apply(DeterministicAttr)
    .Attr("use_unbounded_threadpool: bool = false")
    .Apply(MetadataAttr);

void MapAndBatchParts(OpDefBuilder& op) {
  op.Apply(FunctionParts)
      .Input("batch_size: int64")
      .Input("num_parallel_calls: int64")
      .Input("drop_remainder: bool")
      .Attr("preserve_cardinality: bool = false");
}

REGISTER_OP("ExperimentalMapAndBatchDataset").Apply(MapAndBatchParts);
REGISTER_OP("MapAndBatchDataset").Apply(MapAndBatchParts).Apply(MetadataAttr);

void ScanParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset)
      .Input("initial_state: Tstate")
      .Apply(CapturedInputs)
      .Attr("f: func")
      .Attr("Tstate: list(type) >= 1")
      .Attr("preserve_cardinality: bool = false");
}

REGISTER_OP("ExperimentalScanDataset").Apply(ScanParts);
REGISTER_OP("ScanDataset")
    .Apply(ScanParts)
    .Attr("use_default_device: bool = true")
    .Apply(MetadataAttr);

void PredicateParts(OpDefBuilder& op) {
  op.Apply(TransformsDataset).Apply(CapturedInputs).Attr("predicate: func");
}

REGISTER_OP("FilterDataset").Apply(PredicateParts).Apply(MetadataAttr);
REGISTER_OP("ParallelFilterDataset")
    .Apply(PredicateParts)
    .Input("num_parallel_calls: int64")
    .Apply(DeterministicAttr)
    .Apply(MetadataAttr);
REGISTER_OP("ExperimentalTakeWhileDataset").Apply(PredicateParts);
REGISTER_OP("TakeWhileDataset").Apply(PredicateParts).Apply(MetadataAttr);

REGISTER_OP("FlatMapDataset").Apply(FunctionParts).Apply(MetadataAttr);

void InterleaveParts(OpDefBuilder& op) {
  op.Apply(FunctionParts).Input("cycle_length: int64").Input("block_length: int64");
}

void ReadAheadInputs(OpDefBuilder& op) {
  op.Input("buffer_output_elements: int64").Input("prefetch_input_elements: int64");
}

REGISTER_OP("InterleaveDataset").Apply(InterleaveParts).Apply(MetadataAttr);
REGISTER_OP("ExperimentalParallelInterleaveDataset")
    .Apply(InterleaveParts)
    .Input("sloppy: bool")
    .Apply(ReadAheadInputs);
REGISTER_OP("ParallelInterleaveDataset")
    .Apply(InterleaveParts)
    .Input("sloppy: bool")
    .Apply(ReadAheadInputs)
    .Apply(MetadataAttr);
REGISTER_OP("LegacyParallelInterleaveDatasetV2")
    .Apply(InterleaveParts)
    .Apply(ReadAheadInputs)
    .Apply(DeterministicAttr)
    .Apply(MetadataAttr);
REGISTER_OP("ParallelInterleaveDatasetV2")
    .Apply(InterleaveParts)
    .Input("num_parallel_calls: int64")
    .Attr("sloppy: bool = false")
    .Apply(MetadataAttr);
REGISTER_OP("ParallelInterleaveDatasetV3")
    .Apply(InterleaveParts)
    .Input("num_parallel_calls: int64")
    .Apply(DeterministicAttr)
    .Apply(MetadataAttr);
REGISTER_OP("ParallelInterleaveDatasetV4")
    .Apply(InterleaveParts)
    .Apply(ReadAheadInputs)
    .Input("num_parallel_calls: int64")
    .Apply(DeterministicAttr)
    .Apply(MetadataAttr);

// Functions that each capture inputs of their own.
void AddFunctions(OpDefBuilder& op, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    op.Input(StrCat(name, "_other_arguments: T", name, "_other_arguments"))
        .Attr(StrCat(name, ": func"))
        .Attr(StrCat("T", name, "_other_arguments: list(type) >= 0"));
  }
}

void GroupByWindowParts(OpDefBuilder& op) {
  AddFunctions(op.Apply(TransformsDataset), {"key_func", "reduce_func", "window_size_func"});
}

REGISTER_OP("ExperimentalGroupByWindowDataset").Apply(GroupByWindowParts);
REGISTER_OP("GroupByWindowDataset").Apply(GroupByWindowParts).Apply(MetadataAttr);

void GroupByReducerParts(OpDefBuilder& op) {
  AddFunctions(op.Apply(TransformsDataset).SetIsStateful(),
               {"key_func", "init_func", "reduce_func", "finalize_func"});
}

REGISTER_OP("ExperimentalGroupByReducerDataset").Apply(GroupByReducerParts);
REGISTER_OP("GroupByReducerDataset").Apply(GroupByReducerParts);

Status MapDefunShapes(shape_inference::InferenceContext* c) {
  TF_RETURN_IF_ERROR(DeclaredShapes(c));
  shape_inference::DimensionHandle rows = c->UnknownDim();
  for (int i = 0; i < std::ssize(c->attrs().at("Targuments").types()); ++i) {
    shape_inference::ShapeHandle argument;
    TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(i), 1, &argument));
    TF_RETURN_IF_ERROR(c->Merge(c->Dim(argument, 0), rows, &rows));
  }
  for (int i = 0; i < c->num_outputs(); ++i) {
    shape_inference::ShapeHandle stacked;
    TF_RETURN_IF_ERROR(c->Concatenate(c->Vector(rows), c->output(i), &stacked));
    c->set_output(i, stacked);
  }
  return OkStatus();
}

REGISTER_OP("MapDefun")
    .Input("arguments: Targuments")
    .Input("captured_inputs: Tcaptured")
    .Output("output: output_types")
    .Attr("Targuments: list(type) >= 1")
    .Attr("Tcaptured: list(type) >= 0 = []")
    .Apply(ElementAttrs)
    .Attr("f: func")
    .Attr("max_intra_op_parallelism: int = 1")
    .Trait(trait::UsesDatasets{})
    .SetShapeFn(MapDefunShapes);

}  // namespace
}  // namespace graphrun::datasets
