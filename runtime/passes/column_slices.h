// Finds the nodes that only take some columns of a tensor, as a recurrent cell does for its gates.
#ifndef GRAPHRUN_RUNTIME_PASSES_COLUMN_SLICES_H_
#define GRAPHRUN_RUNTIME_PASSES_COLUMN_SLICES_H_

#include <optional>
#include <vector>

#include "runtime/passes/rewriter.h"

namespace graphrun {

// A range of the last axis, and all of the other axes.
struct ColumnRange {
  int64_t begin = 0;
  int64_t size = 0;
};

struct ColumnSlices {
  int source_at = 0;  // Among the node's inputs.
  std::vector<ColumnRange> outputs;
};

// None unless the node cuts floats into ranges of two columns or more, and is sure to succeed. Its
// other inputs are then Consts.
std::optional<ColumnSlices> ColumnSlicesOf(Rewriter* rewriter, const Node& node);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_COLUMN_SLICES_H_
