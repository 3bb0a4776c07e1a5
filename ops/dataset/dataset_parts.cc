#include "ops/dataset/dataset_parts.h"

#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/op_roles.h"

namespace graphrun::datasets {

void ElementAttrs(OpDefBuilder& op) {
  op.Attr("output_types: list(type) >= 1").Attr("output_shapes: list(shape) >= 1");
}

void MakesDataset(OpDefBuilder& op) {
  op.Output("handle: variant")
      .Trait(trait::UsesDatasets{})
      .Trait(trait::Plumbing{})
      .SetShapeFn(shape_inference::ScalarShape);
}

void MakesTypedDataset(OpDefBuilder& op) { op.Apply(MakesDataset).Apply(ElementAttrs); }

void TransformsDataset(OpDefBuilder& op) {
  op.Input("input_dataset: variant").Apply(MakesTypedDataset);
}

void MetadataAttr(OpDefBuilder& op) { op.Attr("metadata: string = ''"); }

Status DeclaredShapes(shape_inference::InferenceContext* c) {
  const auto shapes = c->attrs().at("output_shapes").shapes();
  if (std::ssize(shapes) != c->num_outputs()) {
    return errors::InvalidArgument("there are ", c->num_outputs(), " output types, but ",
                                   shapes.size(), " output shapes");
  }
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output_shape(i, shapes[i]);
  return OkStatus();
}

}  // namespace graphrun::datasets
