#include "ops/state/optimizer_shapes.h"

#include "ops/shape_algebra.h"

namespace graphrun {

OptimizerInputs::OptimizerInputs(const OpDef& def) {
  for (int i = 0; i < std::ssize(def.inputs); ++i) {
    const ArgDef& arg = def.inputs[i];
    if (arg.is_ref || arg.type == DT_RESOURCE) {
      ++variable_count;
    } else if (arg.name == "grad" || arg.name == "delta") {
      gradient = i;
    } else if (arg.name == "indices") {
      indices = i;
    } else {
      scalars.push_back(i);
    }
  }
}

StatusOr<SymbolicShape> OptimizerInputs::CheckShapes(
    const OpDef& def, absl::FunctionRef<SymbolicShape(int)> shape_of) const {
  for (const int i : scalars) TF_RETURN_IF_ERROR(shape_of(i).Expect(def.inputs[i].name, {}));
  SymbolicShape shape;
  for (int i = 0; i < variable_count; ++i) {
    TF_ASSIGN_OR_RETURN(shape, MergeShapes(def.inputs[i].name, shape_of(i), shape));
  }
  SymbolicShape rows = shape_of(gradient);
  if (indices && rows.has_rank()) {
    if (rows.rank() == 0) return errors::InvalidArgument("a sparse gradient cannot be a scalar");
    TF_RETURN_IF_ERROR(shape_of(*indices).Expect("indices", {rows[0]}));
    Dims sizes = rows.sizes();
    sizes[0] = kUnknownDim;
    rows = sizes;
  }
  return MergeShapes(def.inputs[gradient].name, rows, shape);
}

bool OptimizerFlag(const NodeInfo& node) {
  for (const AttrDef& attr : node.registration->def.attrs) {
    const AttrValue& value = node.attrs.at(attr.name);
    if (value.Is(AttrKind::kBool, false) && attr.name != "use_locking") return value.b();
  }
  return false;
}

}  // namespace graphrun
