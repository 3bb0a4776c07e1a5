// The shape arithmetic of ops that move blocks of an image into its batch or depth, and back.
#ifndef GRAPHRUN_OPS_ARRAY_BLOCK_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_BLOCK_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// The `block_shape` that the attr `block_size` of SpaceToBatch and BatchToSpace stands for. These
// two are otherwise their ND forms on an input of rank 4.
IndexOperand SquareBlockShape(const AttrMap& attrs);

// `block_shape` has a size, and `paddings` or `crops` a row, for some axes after the first.
StatusOr<SymbolicShape> SpaceToBatchShape(const SymbolicShape& input,
                                          const IndexOperand& block_shape,
                                          const IndexOperand& paddings);
StatusOr<SymbolicShape> BatchToSpaceShape(const SymbolicShape& input,
                                          const IndexOperand& block_shape,
                                          const IndexOperand& crops);

// The attrs of SpaceToDepth and DepthToSpace. The width follows the height. NCHW_VECT_C is NCHW
// with a fifth axis, which they leave alone.
struct DepthBlocks {
  explicit DepthBlocks(const AttrMap& attrs);

  int64_t block_size;
  int rank;
  int height_axis;
  int depth_axis;
};

StatusOr<SymbolicShape> SpaceToDepthShape(const SymbolicShape& input, const DepthBlocks& blocks);
StatusOr<SymbolicShape> DepthToSpaceShape(const SymbolicShape& input, const DepthBlocks& blocks);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_BLOCK_SHAPES_H_
