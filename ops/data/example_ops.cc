// Ops that parse serialised Example and SequenceExample records into tensors.
#include "ops/data/example_layout.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

// There is a feature for each index of `outer`, which is `batch` and, for lists, the step.
void InferGroup(const FeatureGroupLayout& group, const SymbolicShape& batch,
                const SymbolicShape& outer, SymbolicContext& c) {
  const SymbolicShape vector = SymbolicShape::OfRank(1);
  const int64_t sparse_rank = outer.has_rank() ? outer.rank() + 1 : kUnknownDim;
  for (int i = 0; i < group.num_sparse; ++i) {
    c.SetOutput(group.sparse_indices + i, Dims{kUnknownDim, sparse_rank});
    c.SetOutput(group.sparse_values + i, vector);
    c.SetOutput(group.sparse_shapes + i, Dims{sparse_rank});
  }
  for (int i = 0; i < group.num_dense; ++i) {
    c.SetOutput(group.dense_values + i, JoinShapes(outer, group.dense_shapes[i]));
    if (group.dense_lengths >= 0) c.SetOutput(group.dense_lengths + i, batch);
  }
  const int64_t splits =
      batch.rank() == 1 ? AddSizes(batch[0], 1).value_or(kUnknownDim) : kUnknownDim;
  for (int i = 0; i < group.num_ragged; ++i) {
    c.SetOutput(group.ragged_values + i, vector);
    c.SetOutput(group.ragged_outer_splits + i, Dims{splits});
    if (group.ragged_inner_splits >= 0) c.SetOutput(group.ragged_inner_splits + i, vector);
  }
}

Status InferParse(shape_inference::InferenceContext* context) {
  SymbolicContext c(context);
  TF_ASSIGN_OR_RETURN(const ExampleLayout layout, ExampleLayout::Of(context->node()));
  TF_ASSIGN_OR_RETURN(const SymbolicShape batch, layout.BatchShape(c.shape(0)));
  InferGroup(layout.features, batch, batch, c);
  if (layout.lists) InferGroup(*layout.lists, batch, JoinShapes(batch, Dims{kUnknownDim}), c);
  return OkStatus();
}

#define VALUE_TYPES "list({float, int64, string}) >= 0"
#define SPLIT_TYPES "list({int32, int64}) >= 0"

REGISTER_OP("ParseExample")
    .Input("serialized: string")
    .Input("names: string")
    .Input("sparse_keys: Nsparse * string")
    .Input("dense_keys: Ndense * string")
    .Input("dense_defaults: Tdense")
    .Output("sparse_indices: Nsparse * int64")
    .Output("sparse_values: sparse_types")
    .Output("sparse_shapes: Nsparse * int64")
    .Output("dense_values: Tdense")
    .Attr("Nsparse: int >= 0")
    .Attr("Ndense: int >= 0")
    .Attr("sparse_types: " VALUE_TYPES)
    .Attr("Tdense: " VALUE_TYPES)
    .Attr("dense_shapes: list(shape) >= 0")
    .Trait(trait::ReadsStrings{"serialised tf.train.Example messages", ".pb"})
    .Trait(trait::ParsesFeatures{})
    .SetShapeFn(InferParse);

REGISTER_OP("ParseExampleV2")
    .Input("serialized: string")
    .Input("names: string")
    .Input("sparse_keys: string")
    .Input("dense_keys: string")
    .Input("ragged_keys: string")
    .Input("dense_defaults: Tdense")
    .Output("sparse_indices: num_sparse * int64")
    .Output("sparse_values: sparse_types")
    .Output("sparse_shapes: num_sparse * int64")
    .Output("dense_values: Tdense")
    .Output("ragged_values: ragged_value_types")
    .Output("ragged_row_splits: ragged_split_types")
    .Attr("Tdense: " VALUE_TYPES)
    .Attr("num_sparse: int >= 0")
    .Attr("sparse_types: " VALUE_TYPES)
    .Attr("ragged_value_types: " VALUE_TYPES)
    .Attr("ragged_split_types: " SPLIT_TYPES)
    .Attr("dense_shapes: list(shape) >= 0")
    .Trait(trait::ReadsStrings{"serialised tf.train.Example messages", ".pb"})
    .Trait(trait::ParsesFeatures{})
    .SetShapeFn(InferParse);

REGISTER_OP("ParseSingleExample")
    .Input("serialized: string")
    .Input("dense_defaults: Tdense")
    .Output("sparse_indices: num_sparse * int64")
    .Output("sparse_values: sparse_types")
    .Output("sparse_shapes: num_sparse * int64")
    .Output("dense_values: Tdense")
    .Attr("num_sparse: int >= 0")
    .Attr("sparse_keys: list(string) >= 0")
    .Attr("dense_keys: list(string) >= 0")
    .Attr("sparse_types: " VALUE_TYPES)
    .Attr("Tdense: " VALUE_TYPES)
    .Attr("dense_shapes: list(shape) >= 0")
    .Trait(trait::ReadsStrings{"a serialised tf.train.Example", ".pb"})
    .Trait(trait::ParsesFeatures{})
    .SetShapeFn(InferParse);

void ContextOutputs(OpDefBuilder& op) {
  op.Output("context_sparse_indices: Ncontext_sparse * int64")
      .Output("context_sparse_values: context_sparse_types")
      .Output("context_sparse_shapes: Ncontext_sparse * int64")
      .Output("context_dense_values: Tcontext_dense");
}

void FeatureListOutputs(OpDefBuilder& op) {
  op.Output("feature_list_sparse_indices: Nfeature_list_sparse * int64")
      .Output("feature_list_sparse_values: feature_list_sparse_types")
      .Output("feature_list_sparse_shapes: Nfeature_list_sparse * int64")
      .Output("feature_list_dense_values: feature_list_dense_types");
}

void SequenceAttrs(OpDefBuilder& op) {
  op.Attr("Ncontext_sparse: int >= 0 = 0")
      .Attr("Ncontext_dense: int >= 0 = 0")
      .Attr("Nfeature_list_sparse: int >= 0 = 0")
      .Attr("Nfeature_list_dense: int >= 0 = 0")
      .Attr("context_sparse_types: " VALUE_TYPES " = []")
      .Attr("Tcontext_dense: " VALUE_TYPES " = []")
      .Attr("feature_list_dense_types: " VALUE_TYPES " = []")
      .Attr("context_dense_shapes: list(shape) >= 0 = []")
      .Attr("feature_list_sparse_types: " VALUE_TYPES " = []")
      .Attr("feature_list_dense_shapes: list(shape) >= 0 = []");
}

REGISTER_OP("ParseSingleSequenceExample")
    .Input("serialized: string")
    .Input("feature_list_dense_missing_assumed_empty: string")
    .Input("context_sparse_keys: Ncontext_sparse * string")
    .Input("context_dense_keys: Ncontext_dense * string")
    .Input("feature_list_sparse_keys: Nfeature_list_sparse * string")
    .Input("feature_list_dense_keys: Nfeature_list_dense * string")
    .Input("context_dense_defaults: Tcontext_dense")
    .Input("debug_name: string")
    .Apply(ContextOutputs)
    .Apply(FeatureListOutputs)
    .Apply(SequenceAttrs)
    .Trait(trait::ReadsStrings{"a serialised tf.train.SequenceExample", ".pb"})
    .Trait(trait::ParsesFeatures{})
    .SetShapeFn(InferParse);

REGISTER_OP("ParseSequenceExample")
    .Input("serialized: string")
    .Input("debug_name: string")
    .Input("context_dense_defaults: Tcontext_dense")
    .Apply(ContextOutputs)
    .Apply(FeatureListOutputs)
    .Output("feature_list_dense_lengths: Nfeature_list_dense * int64")
    .Attr("feature_list_dense_missing_assumed_empty: list(string) >= 0")
    .Attr("context_sparse_keys: list(string) >= 0")
    .Attr("context_dense_keys: list(string) >= 0")
    .Attr("feature_list_sparse_keys: list(string) >= 0")
    .Attr("feature_list_dense_keys: list(string) >= 0")
    .Apply(SequenceAttrs)
    .Trait(trait::ReadsStrings{"serialised tf.train.SequenceExample messages", ".pb"})
    .Trait(trait::ParsesFeatures{})
    .SetShapeFn(InferParse);

REGISTER_OP("ParseSequenceExampleV2")
    .Input("serialized: string")
    .Input("debug_name: string")
    .Input("context_sparse_keys: string")
    .Input("context_dense_keys: string")
    .Input("context_ragged_keys: string")
    .Input("feature_list_sparse_keys: string")
    .Input("feature_list_dense_keys: string")
    .Input("feature_list_ragged_keys: string")
    .Input("feature_list_dense_missing_assumed_empty: bool")
    .Input("context_dense_defaults: Tcontext_dense")
    .Apply(ContextOutputs)
    .Output("context_ragged_values: context_ragged_value_types")
    .Output("context_ragged_row_splits: context_ragged_split_types")
    .Apply(FeatureListOutputs)
    .Output("feature_list_dense_lengths: Nfeature_list_dense * int64")
    .Output("feature_list_ragged_values: feature_list_ragged_value_types")
    .Output("feature_list_ragged_outer_splits: feature_list_ragged_split_types")
    .Output("feature_list_ragged_inner_splits: feature_list_ragged_split_types")
    .Attr("Ncontext_sparse: int >= 0 = 0")
    .Attr("Tcontext_dense: " VALUE_TYPES " = []")
    .Attr("context_sparse_types: " VALUE_TYPES " = []")
    .Attr("context_ragged_value_types: " VALUE_TYPES " = []")
    .Attr("context_ragged_split_types: " SPLIT_TYPES " = []")
    .Attr("context_dense_shapes: list(shape) >= 0 = []")
    .Attr("Nfeature_list_sparse: int >= 0 = 0")
    .Attr("Nfeature_list_dense: int >= 0 = 0")
    .Attr("feature_list_dense_types: " VALUE_TYPES " = []")
    .Attr("feature_list_sparse_types: " VALUE_TYPES " = []")
    .Attr("feature_list_ragged_value_types: " VALUE_TYPES " = []")
    .Attr("feature_list_ragged_split_types: " SPLIT_TYPES " = []")
    .Attr("feature_list_dense_shapes: list(shape) >= 0 = []")
    .Trait(trait::ReadsStrings{"serialised tf.train.SequenceExample messages", ".pb"})
    .Trait(trait::ParsesFeatures{})
    .SetShapeFn(InferParse);

}  // namespace
}  // namespace graphrun
