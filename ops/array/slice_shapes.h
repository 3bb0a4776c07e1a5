// The shape arithmetic of ops that select some of a tensor's elements.
#ifndef GRAPHRUN_OPS_ARRAY_SLICE_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_SLICE_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// An element of `size` may be -1, for all that follows `begin`.
StatusOr<SymbolicShape> SliceShape(const SymbolicShape& input, const IndexOperand& begin,
                                   const IndexOperand& size);

// Bit i of each mask says what entry i of begin, end and strides is, in Python's terms. Where they
// disagree, an ellipsis wins over a new axis, and that over an index.
struct StridedSliceMasks {
  explicit StridedSliceMasks(const AttrMap& attrs);

  uint32_t begin;        // x[:b]
  uint32_t end;          // x[a:]
  uint32_t ellipsis;     // x[...]
  uint32_t new_axis;     // x[None]
  uint32_t shrink_axis;  // x[a]
};

// The indices start, start + step, ... of one axis. Only `count` means anything unless all is
// known.
struct SliceRange {
  int64_t start;
  int64_t count;
  int64_t step;
};

struct StridedSliceGeometry {
  absl::InlinedVector<SliceRange, 6> ranges;  // For each axis of the input.
  SymbolicShape output;
};

StatusOr<StridedSliceGeometry> ResolveStridedSlice(const SymbolicShape& input,
                                                   const IndexOperand& begin,
                                                   const IndexOperand& end,
                                                   const IndexOperand& strides,
                                                   const StridedSliceMasks& masks);

// `axis` counts from the end of `params` if negative, and `batch_dims` from the end of `indices`.
StatusOr<SymbolicShape> GatherShape(const SymbolicShape& params, const SymbolicShape& indices,
                                    int64_t axis, int64_t batch_dims);
StatusOr<SymbolicShape> GatherV2Shape(const SymbolicShape& params, const SymbolicShape& indices,
                                      const IndexOperand& axis, int64_t batch_dims);

// The shape of both outputs, whose length depends on the data.
StatusOr<SymbolicShape> ListDiffShape(const SymbolicShape& x, const SymbolicShape& y);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_SLICE_SHAPES_H_
