// Maps from tensors to tensors, held in a variant scalar. An op that changes a map gives a new one.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::ScalarShape;
using shape_inference::UnknownShape;

void TakesMapKey(OpDefBuilder& op) {
  op.Input("input_handle: variant").Input("key: key_dtype").Attr("key_dtype: type");
}

void ChangesMap(OpDefBuilder& op) {
  op.Apply(TakesMapKey).Output("output_handle: variant").Attr("value_dtype: type");
  op.SetShapeFn(ScalarShape);
}

REGISTER_OP("EmptyTensorMap").Output("handle: variant").SetShapeFn(ScalarShape);

REGISTER_OP("TensorMapInsert")
    .Apply(ChangesMap)
    .Input("value: value_dtype")
    .Trait(trait::PassesOn{{0, 2}});

REGISTER_OP("TensorMapErase").Apply(ChangesMap).Trait(trait::PassesOn{});

REGISTER_OP("TensorMapLookup")
    .Apply(TakesMapKey)
    .Output("value: value_dtype")
    .Attr("value_dtype: type")
    .Trait(trait::PassesOn{})
    .SetShapeFn(UnknownShape);

REGISTER_OP("TensorMapHasKey").Apply(TakesMapKey).Output("has_key: bool").SetShapeFn(ScalarShape);

REGISTER_OP("TensorMapSize")
    .Input("input_handle: variant")
    .Output("size: int32")
    .Trait(trait::DescribesList{})
    .SetShapeFn(ScalarShape);

REGISTER_OP("TensorMapStackKeys")
    .Input("input_handle: variant")
    .Output("keys: key_dtype")
    .Attr("key_dtype: type")
    .SetShapeFn(UnknownShape);

}  // namespace
}  // namespace graphrun
