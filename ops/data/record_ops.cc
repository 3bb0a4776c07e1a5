// Ops that parse a line of CSV or a serialised tensor.
#include "ops/symbolic_inference.h"
#include "ops/text/string_shapes.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

REGISTER_OP("DecodeCSV")
    .Input("records: string")
    .Input("record_defaults: OUT_TYPE")
    .Output("output: OUT_TYPE")
    .Attr("OUT_TYPE: list({float, double, int32, int64, string}) >= 1")
    .Attr("field_delim: string = ','")
    .Attr("use_quote_delim: bool = true")
    .Attr("na_value: string = ''")
    .Attr("select_cols: list(int) = []")
    .Trait(trait::ReadsStrings{"lines of CSV"})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      for (int i = 1; i < c.num_inputs(); ++i) TF_RETURN_IF_ERROR(CheckCsvDefault(c.shape(i)));
      return c.shape(0);
    }));

REGISTER_OP("ParseTensor")
    .Input("serialized: string")
    .Output("output: out_type")
    .Attr("out_type: type")
    .Trait(trait::ReadsStrings{"a serialised TensorProto", ".pb"})
    .SetShapeFn(shape_inference::UnknownShape);

}  // namespace
}  // namespace graphrun
