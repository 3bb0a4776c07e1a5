#include "ops/array/block_shapes.h"

#include <algorithm>

#include "ops/array/pad_shapes.h"

namespace graphrun {
namespace {

// The number of axes that are cut into blocks, which may be unknown.
StatusOr<int64_t> CountBlockAxes(const SymbolicShape& input, const IndexOperand& block_shape,
                                 std::string_view margins_name, const IndexOperand& margins) {
  TF_RETURN_IF_ERROR(block_shape.ExpectVector("block_shape"));
  TF_RETURN_IF_ERROR(margins.shape().Expect(margins_name, {block_shape.count(), 2}));
  const int64_t count = std::max(block_shape.count(), margins.shape()[0]);
  if (input.has_rank() && input.rank() <= count) {
    return errors::InvalidArgument("input must have a batch axis and ", count,
                                   " more, found shape ", input);
  }
  return count;
}

StatusOr<int64_t> CroppedSize(int64_t size, const IndexOperand& crops, int row) {
  TF_ASSIGN_OR_RETURN(const int64_t before, crops.SizeAt("crops", 2 * row));
  TF_ASSIGN_OR_RETURN(const int64_t after, crops.SizeAt("crops", 2 * row + 1));
  TF_ASSIGN_OR_RETURN(const int64_t total, AddSizes(before, after));
  if (!IsKnownSize(size) || !IsKnownSize(total)) return total == 0 ? size : kUnknownDim;
  if (total <= size) return size - total;
  return errors::InvalidArgument("cannot crop ", before, " and ", after, " from a size of ", size);
}

}  // namespace

IndexOperand SquareBlockShape(const AttrMap& attrs) {
  const int64_t size = attrs.at("block_size").i();
  return {Dims{2}, {size, size}};
}

StatusOr<SymbolicShape> SpaceToBatchShape(const SymbolicShape& input,
                                          const IndexOperand& block_shape,
                                          const IndexOperand& paddings) {
  TF_ASSIGN_OR_RETURN(const int64_t axes, CountBlockAxes(input, block_shape, "paddings", paddings));
  if (!input.has_rank() || !IsKnownSize(axes)) return SymbolicShape::OfRank(input.rank());
  Dims sizes = input.sizes();
  for (int i = 0; i < axes; ++i) {
    TF_ASSIGN_OR_RETURN(const int64_t block, block_shape.SizeAt("block_shape", i, /*minimum=*/1));
    TF_ASSIGN_OR_RETURN(const int64_t padded, PaddedSize(sizes[i + 1], paddings, i));
    TF_ASSIGN_OR_RETURN(sizes[i + 1], DivideSize("a padded size", padded, block));
    TF_ASSIGN_OR_RETURN(sizes[0], MultiplySizes(sizes[0], block));
  }
  return sizes;
}

StatusOr<SymbolicShape> BatchToSpaceShape(const SymbolicShape& input,
                                          const IndexOperand& block_shape,
                                          const IndexOperand& crops) {
  TF_ASSIGN_OR_RETURN(const int64_t axes, CountBlockAxes(input, block_shape, "crops", crops));
  if (!input.has_rank() || !IsKnownSize(axes)) return SymbolicShape::OfRank(input.rank());
  Dims sizes = input.sizes();
  int64_t block_volume = 1;
  for (int i = 0; i < axes; ++i) {
    TF_ASSIGN_OR_RETURN(const int64_t block, block_shape.SizeAt("block_shape", i, /*minimum=*/1));
    TF_ASSIGN_OR_RETURN(const int64_t uncropped, MultiplySizes(sizes[i + 1], block));
    TF_ASSIGN_OR_RETURN(sizes[i + 1], CroppedSize(uncropped, crops, i));
    TF_ASSIGN_OR_RETURN(block_volume, MultiplySizes(block_volume, block));
  }
  TF_ASSIGN_OR_RETURN(sizes[0], DivideSize("the batch", sizes[0], block_volume));
  return sizes;
}

DepthBlocks::DepthBlocks(const AttrMap& attrs) : block_size(attrs.at("block_size").i()) {
  const std::string& format = attrs.at("data_format").s();
  rank = format == "NCHW_VECT_C" ? 5 : 4;
  height_axis = format == "NHWC" ? 1 : 2;
  depth_axis = format == "NHWC" ? 3 : 1;
}

StatusOr<SymbolicShape> SpaceToDepthShape(const SymbolicShape& input, const DepthBlocks& blocks) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape image, input.WithRank("input", blocks.rank));
  Dims sizes = image.sizes();
  int64_t& depth = sizes[blocks.depth_axis];
  for (const int axis : {blocks.height_axis, blocks.height_axis + 1}) {
    TF_ASSIGN_OR_RETURN(sizes[axis],
                        DivideSize("height and width", sizes[axis], blocks.block_size));
    TF_ASSIGN_OR_RETURN(depth, MultiplySizes(depth, blocks.block_size));
  }
  return sizes;
}

StatusOr<SymbolicShape> DepthToSpaceShape(const SymbolicShape& input, const DepthBlocks& blocks) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape image, input.WithRank("input", blocks.rank));
  TF_ASSIGN_OR_RETURN(const int64_t area, MultiplySizes(blocks.block_size, blocks.block_size));
  Dims sizes = image.sizes();
  int64_t& depth = sizes[blocks.depth_axis];
  TF_ASSIGN_OR_RETURN(depth, DivideSize("the depth", depth, area));
  for (const int axis : {blocks.height_axis, blocks.height_axis + 1}) {
    TF_ASSIGN_OR_RETURN(sizes[axis], MultiplySizes(sizes[axis], blocks.block_size));
  }
  return sizes;
}

}  // namespace graphrun
