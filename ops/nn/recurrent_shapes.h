// The shape arithmetic of the fused LSTM and GRU ops. An argument's shape follows from its name.
#ifndef GRAPHRUN_OPS_NN_RECURRENT_SHAPES_H_
#define GRAPHRUN_OPS_NN_RECURRENT_SHAPES_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "ops/symbolic_shape.h"
#include "runtime/registry/op_def.h"

namespace graphrun {

struct RecurrentSizes {
  // Checks every input of the op. `shape_of(i)` is that of input i.
  static StatusOr<RecurrentSizes> Find(const OpDef& def,
                                       absl::FunctionRef<SymbolicShape(int)> shape_of);

  StatusOr<Dims> SizesOf(std::string_view name) const;

  std::optional<int64_t> steps;  // For an op that runs over a whole sequence.
  int64_t batch = kUnknownDim;
  int64_t inputs = kUnknownDim;
  int64_t cells = kUnknownDim;
};

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_RECURRENT_SHAPES_H_
