// What the inputs of an optimiser op are, and how their shapes must agree.
#ifndef GRAPHRUN_OPS_STATE_OPTIMIZER_SHAPES_H_
#define GRAPHRUN_OPS_STATE_OPTIMIZER_SHAPES_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "ops/symbolic_shape.h"
#include "runtime/registry/node_info.h"

namespace graphrun {

// Positions among the inputs, which begin with the trained variable and then its slots.
struct OptimizerInputs {
  explicit OptimizerInputs(const OpDef& def);

  // The shape of all the variables. `shape_of(i)` is that of input i, or of the variable there.
  StatusOr<SymbolicShape> CheckShapes(const OpDef& def,
                                      absl::FunctionRef<SymbolicShape(int)> shape_of) const;

  int variable_count = 0;
  int gradient = 0;
  std::optional<int> indices;  // A sparse op's gradient has a row for each.
  std::vector<int> scalars;
};

// The one bool attr that changes the formula, such as use_nesterov. False where there is none.
bool OptimizerFlag(const NodeInfo& node);

// Whether it is an old release's form, such as "AdadeltaUpTo1_4", whose ops are internal.
inline bool IsOldOptimizer(std::string_view optimizer) {
  return optimizer.find("UpTo") != std::string_view::npos;
}

// "ResourceSparseApplyAdagrad"
inline std::string OptimizerOpName(std::string_view optimizer, bool is_resource, bool is_sparse) {
  return StrCat(IsOldOptimizer(optimizer) ? "_" : "", is_resource ? "Resource" : "",
                is_sparse ? "Sparse" : "", "Apply", optimizer);
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_STATE_OPTIMIZER_SHAPES_H_
