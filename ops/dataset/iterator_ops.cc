// Iterators, the other ops that read a dataset, and the resources that datasets can share.
#include "ops/dataset/dataset_parts.h"
#include "runtime/graph/gradient.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/op_roles.h"

namespace graphrun::datasets {
namespace {

Status AllScalars(shape_inference::InferenceContext* c) {
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->Scalar());
  return OkStatus();
}

void MakesHandle(OpDefBuilder& op) {
  op.Output("handle: resource")
      .Trait(trait::UsesDatasets{})
      .Trait(trait::Plumbing{})
      .SetShapeFn(AllScalars);
}

void MakesHandleAndDeleter(OpDefBuilder& op) { op.Apply(MakesHandle).Output("deleter: variant"); }

void DeletesHandle(OpDefBuilder& op) {
  op.Input("handle: resource").Input("deleter: variant").Trait(trait::UsesDatasets{});
}

// Iterators.

void NamedIteratorParts(OpDefBuilder& op) {
  op.Apply(MakesHandle)
      .Attr("shared_name: string")
      .Attr("container: string")
      .Apply(ElementAttrs)
      .Trait(trait::SharesIterator{});
}

REGISTER_OP("Iterator").Apply(NamedIteratorParts);
REGISTER_OP("IteratorV2").Apply(NamedIteratorParts);

REGISTER_OP("OneShotIterator")
    .Apply(MakesHandle)
    .Attr("dataset_factory: func")
    .Apply(ElementAttrs)
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .Trait(trait::SharesIterator{});

REGISTER_OP("AnonymousIterator").Apply(MakesHandle).Apply(ElementAttrs);
REGISTER_OP("AnonymousIteratorV2").Apply(MakesHandleAndDeleter).Apply(ElementAttrs);
REGISTER_OP("AnonymousIteratorV3").Apply(MakesHandle).Apply(ElementAttrs);
REGISTER_OP("DeleteIterator").Apply(DeletesHandle);

REGISTER_OP("MakeIterator")
    .Input("dataset: variant")
    .Input("iterator: resource")
    .Trait(trait::UsesDatasets{})
    .Trait(trait::Upkeep{});

void GivesElement(OpDefBuilder& op) {
  op.Output("components: output_types")
      .Apply(ElementAttrs)
      .Trait(trait::UsesDatasets{})
      .SetIsStateful()
      .SetShapeFn(DeclaredShapes);
}

void GetNextParts(OpDefBuilder& op) {
  op.Input("iterator: resource").Apply(GivesElement).Trait(trait::EndsPipeline{});
}

REGISTER_OP("IteratorGetNext").Apply(GetNextParts);
REGISTER_OP("IteratorGetNextSync").Apply(GetNextParts);

REGISTER_OP("IteratorGetNextAsOptional")
    .Input("iterator: resource")
    .Output("optional: variant")
    .Apply(ElementAttrs)
    .Trait(trait::UsesDatasets{})
    .Trait(trait::Plumbing{})
    .SetShapeFn(AllScalars);

REGISTER_OP("IteratorToStringHandle")
    .Input("resource_handle: resource")
    .Output("string_handle: string")
    .Trait(trait::UsesDatasets{})
    .Trait(trait::Plumbing{})
    .Trait(trait::Upkeep{})
    .SetShapeFn(AllScalars);

void FromStringParts(OpDefBuilder& op) {
  op.Input("string_handle: string")
      .Output("resource_handle: resource")
      .Trait(trait::UsesDatasets{})
      .Attr("output_types: list(type) >= 0 = []")
      .Attr("output_shapes: list(shape) >= 0 = []")
      .Trait(trait::Plumbing{})
      .Trait(trait::SharesIterator{})
      .SetShapeFn(AllScalars);
}

REGISTER_OP("IteratorFromStringHandle").Apply(FromStringParts);
REGISTER_OP("IteratorFromStringHandleV2").Apply(FromStringParts);

// Reading without an iterator.

REGISTER_OP("DatasetToSingleElement")
    .Input("dataset: variant")
    .Apply(GivesElement)
    .Apply(MetadataAttr);

REGISTER_OP("ReduceDataset")
    .Input("input_dataset: variant")
    .Input("initial_state: Tstate")
    .Input("other_arguments: Targuments")
    .Attr("f: func")
    .Attr("Tstate: list(type) >= 1")
    .Attr("Targuments: list(type) >= 0")
    .Apply(GivesElement)
    .Attr("use_inter_op_parallelism: bool = true")
    .Apply(MetadataAttr);

REGISTER_NOT_DIFFERENTIABLE("ReduceDataset");

REGISTER_OP("InitializeTableFromDataset")
    .Input("table_handle: resource")
    .Input("dataset: variant")
    .Trait(trait::UsesDatasets{})
    .Trait(trait::Initializes{});

void CardinalityParts(OpDefBuilder& op) {
  op.Input("input_dataset: variant")
      .Output("cardinality: int64")
      .Trait(trait::UsesDatasets{})
      .SetShapeFn(AllScalars);
}

REGISTER_OP("ExperimentalDatasetCardinality").Apply(CardinalityParts);
REGISTER_OP("DatasetCardinality").Apply(CardinalityParts).Attr("cardinality_options: string = ''");

void WrapperParts(OpDefBuilder& op) {
  op.Input("input_handle: variant")
      .Output("output_handle: variant")
      .Trait(trait::UsesDatasets{})
      .Trait(trait::Plumbing{})
      .SetShapeFn(AllScalars);
}

REGISTER_OP("WrapDatasetVariant").Apply(WrapperParts);
REGISTER_OP("UnwrapDatasetVariant").Apply(WrapperParts);

// Seeds and caches. A dataset that is given a dummy has its own.

REGISTER_OP("AnonymousRandomSeedGenerator")
    .Input("seed: int64")
    .Input("seed2: int64")
    .Apply(MakesHandleAndDeleter);
REGISTER_OP("AnonymousSeedGenerator")
    .Input("seed: int64")
    .Input("seed2: int64")
    .Input("reshuffle: bool")
    .Apply(MakesHandleAndDeleter);
REGISTER_OP("DummySeedGenerator").Apply(MakesHandle);
REGISTER_OP("DeleteRandomSeedGenerator").Apply(DeletesHandle);
REGISTER_OP("DeleteSeedGenerator").Apply(DeletesHandle);

REGISTER_OP("AnonymousMemoryCache").Apply(MakesHandleAndDeleter);
REGISTER_OP("DummyMemoryCache").Apply(MakesHandle);
REGISTER_OP("DeleteMemoryCache").Apply(DeletesHandle);

}  // namespace
}  // namespace graphrun::datasets
