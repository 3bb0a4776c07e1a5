// Resource variables. An op with a resource argument is stateful without saying so.
#include "ops/array/slice_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// The declared shape of the variable at input 0, which must have the node's dtype.
StatusOr<ShapeHandle> DeclaredShape(InferenceContext* c) {
  const shape_inference::HandleData* data = c->input_handle_shapes_and_types(0);
  if (data == nullptr || data->empty()) return c->UnknownShape();
  const DataType dtype = c->attrs().at("dtype").type();
  if (data->front().dtype == dtype) return data->front().shape;
  return errors::InvalidArgument("the variable has dtype ", data->front().dtype, ", not ", dtype);
}

REGISTER_OP("VarHandleOp")
    .Output("resource: resource")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .Attr("debug_name: string = ''")
    .Attr("dtype: type")
    .Attr("shape: shape")
    .Attr("allowed_devices: list(string) = []")
    .Trait(trait::DeclaresVariable{})
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle shape;
      TF_RETURN_IF_ERROR(
          c->MakeShapeFromPartialTensorShape(c->attrs().at("shape").shape(), &shape));
      c->set_output_handle_shapes_and_types(0, {{shape, c->attrs().at("dtype").type()}});
      return shape_inference::ScalarShape(c);
    });

REGISTER_OP("ReadVariableOp")
    .Input("resource: resource")
    .Output("value: dtype")
    .Attr("dtype: type")
    .Trait(trait::ReadsVariable{"Identity"})
    .SetShapeFn([](InferenceContext* c) -> Status {
      TF_ASSIGN_OR_RETURN(const ShapeHandle shape, DeclaredShape(c));
      c->set_output(0, shape);
      return OkStatus();
    });

void WritesVariable(OpDefBuilder& op) {
  op.Input("resource: resource")
      .Input("value: dtype")
      .Attr("dtype: type")
      .SetShapeFn([](InferenceContext* c) -> Status {
        TF_ASSIGN_OR_RETURN(ShapeHandle shape, DeclaredShape(c));
        return c->Merge(shape, c->input(1), &shape);
      });
}

REGISTER_OP("AssignVariableOp")
    .Apply(WritesVariable)
    .Attr("validate_shape: bool = false")
    .Trait(trait::Initializes{});
REGISTER_OP("AssignAddVariableOp").Apply(WritesVariable);
REGISTER_OP("AssignSubVariableOp").Apply(WritesVariable);

// An AssignVariableOp of what _RestoreLater gives.
REGISTER_OP("_AssignLater")
    .Input("resource: resource")
    .Input("value: variant")
    .Attr("validate_shape: bool")
    .SetIsStateful()
    .SetIsInternal()
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("VarIsInitializedOp")
    .Input("resource: resource")
    .Output("is_initialized: bool")
    .Trait(trait::ReadsVariable{})
    .Trait(trait::Upkeep{})
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("VariableShape")
    .Input("input: resource")
    .Output("output: out_type")
    .Attr("out_type: {int32, int64} = DT_INT32")
    .Trait(trait::ReadsVariable{"Shape"})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      return SymbolicShape(Dims{c.variable_shape(0).rank()});
    }));

REGISTER_OP("DestroyResourceOp")
    .Input("resource: resource")
    .Attr("ignore_lookup_error: bool = true")
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("DisableCopyOnRead")
    .Input("resource: resource")
    .Trait(trait::ReadsVariable{})
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("ResourceCountUpTo")
    .Input("resource: resource")
    .Output("output: T")
    .Attr("limit: int")
    .Attr("T: {int32, int64}")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return c.variable_shape(0).WithRank("the counter", 0);
    }));

REGISTER_OP("ResourceGather")
    .Input("resource: resource")
    .Input("indices: Tindices")
    .Output("output: dtype")
    .Attr("batch_dims: int = 0")
    .Attr("validate_indices: bool = true")
    .Attr("dtype: type")
    .Attr("Tindices: {int32, int64}")
    .Trait(trait::ReadsVariable{"GatherV2"})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      const int64_t batch_dims = c.attr("batch_dims").i();
      if (batch_dims < 0) return errors::InvalidArgument("batch_dims is negative: ", batch_dims);
      return GatherShape(c.variable_shape(0), c.shape(1), batch_dims, batch_dims);
    }));

}  // namespace
}  // namespace graphrun
