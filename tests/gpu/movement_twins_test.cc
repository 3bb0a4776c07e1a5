// Ops that move, pick or hand on elements.
#include "tests/gpu/twin_cases.h"

namespace graphrun::test {
namespace {

const TwinCase kMovement("Movement", [](Scene& s) {
  const TensorShape shape = s.Shape(3, 2, 6);
  const Ints sizes(shape.dim_sizes().begin(), shape.dim_sizes().end());
  const std::string x = s.X(shape);
  const std::string paddings = s.Table({3, 2}, {s.Size(0, 1), 1, 0, s.Size(0, 1), 1, s.Size(0, 1)});
  const int axis = static_cast<int>(s.Size(0, 2));
  s.Check("Pad", {x, paddings});
  s.Check("PadV2", {x, paddings, s.X({})});
  s.Check("MirrorPad", {x, paddings}, {{"mode", s.Flip() ? "REFLECT" : "SYMMETRIC"}});
  s.Check("Tile", {x, s.Vec({s.Size(0, 2), 2, s.Size(1, 3)})});
  s.Check("BroadcastTo", {x, s.Vec({2, sizes[0], sizes[1], sizes[2]})});
  s.Check("Fill", {s.Vec(sizes), s.X({})});
  for (const char* op : {"ZerosLike", "OnesLike", "Snapshot"}) s.Check(op, {x});
  s.Check("Transpose", {x, s.Vec({(axis + 1) % 3, axis, (axis + 2) % 3})});
  s.Check("Transpose", {s.X(s.Shape(7, 2, 3)), s.Vec({6, 5, 4, 3, 2, 1, 0})});
  s.Check("Reverse", {x, s.Feed(Vector<bool>({s.Flip(), true, s.Flip()}))});
  s.Check("ReverseV2", {x, s.Vec({axis})});
  s.Check("Pack", {x, s.X(shape)}, {{"axis", axis}});
  s.Check("Unpack", {x}, {{"axis", axis}, {"num", sizes[axis]}});
  s.Check("Concat", {s.Int(axis), x, s.X(shape)});
  const std::string doubled = s.Check("ConcatV2", {x, s.X(shape), s.Int(axis)});
  s.Check("Split", {s.Int(axis), doubled}, {{"num_split", 2}});
  s.Check("SplitV", {x, s.Vec({1, 0, -1}), s.Int(axis)}, {{"num_split", 3}});
  s.Check("Slice", {x, s.Vec({1, 0, s.Size(0, 1)}), s.Vec({-1, s.Size(0, 2), 1})});
  const Names range = {s.Vec({0, -1}), s.Vec({2, 0}), s.Vec({1, -s.Size(1, 2)})};
  const std::string slice = s.Check("StridedSlice", {x, range[0], range[1], range[2]});
  s.Check("StridedSliceGrad", {s.Vec(sizes), range[0], range[1], range[2], slice});
});

const TwinCase kBlocks("Blocks", [](Scene& s) {
  const std::string x = s.X({s.Size(1, 2), 4, 6, 4});
  const std::string margins = s.Table({2, 2}, {1, 1, 0, 2});
  const AttrMap size = {{"block_size", 2}};
  s.Check("BatchToSpace", {s.Check("SpaceToBatch", {x, margins}, size), margins}, size);
  const std::string block = s.Vec({3, 2});
  s.Check("BatchToSpaceND", {s.Check("SpaceToBatchND", {x, block, margins}), block, margins});
  s.Check("SpaceToDepth", {x}, size);
  s.Check("DepthToSpace", {x}, size);
});

const TwinCase kGathers("Gathers", [](Scene& s) {
  const TensorShape shape = {2, s.Size(3, 5), s.Size(3, 5), s.Size(0, 4)};
  const std::string x = s.X(shape);
  const std::string indices = s.Table({2, 2}, {s.Size(0, 1), 1, 0, s.Size(0, 1)});
  const std::string wide = s.g.Op("Cast", {indices}, {{"DstT", DT_INT64}});
  s.Check("Gather", {x, wide});
  s.Check("GatherV2", {x, indices, s.Int(static_cast<int>(s.Size(1, 2)))},
          {{"batch_dims", s.Size(-1, 1)}});
  s.Check("ResourceGather", {s.Variable(/*is_resource=*/true, shape), indices},
          {{"dtype", s.dtype}, {"batch_dims", s.Size(0, 1)}});
});

const TwinCase kTransposes("TransposesInTiles", [](Scene& s) {
  const std::string x = s.X({s.Size(1, 3), s.Size(14, 70), s.Size(1, 2), s.Size(14, 70)});
  Ints order = {0, 1, 2, 3};
  std::ranges::shuffle(order, s.random);
  s.Check("Transpose", {x, s.Vec(order)});
  s.Check("Transpose", {x, s.Vec({2, 3, 0, 1})});
});

const TwinCase kIndexing("Indexing", [](Scene& s) {
  const int64_t run = s.Size(0, 4);
  const std::string x = s.X({3, 4, run});
  s.Check("GatherNd", {x, s.Table({3, 2}, {s.Size(0, 2), s.Size(0, 3), 2, 3, 0, 1})});
  s.Check("GatherNd", {x, s.Table({2, 1}, {s.Size(-2, 4), 1})}, {{"bad_indices_policy", "IGNORE"}});
  s.Check("GatherNd", {x, s.Table({2, 0}, {})});
  const std::string ids = s.Table({3, 4}, {0, 1, 1, s.Size(-2, 4), 4, 4, 4, 0, -1, 2, 1, 0});
  s.Check("UnsortedSegmentSum", {x, ids, s.Int(5)});
  s.Check("OneHot", {ids, s.Int(static_cast<int>(s.Size(0, 4))), s.X({}), s.X({})},
          {{"axis", s.Size(-1, 2)}});
  s.Check("TensorStridedSliceUpdate",
          {x, s.Vec({s.Size(0, 1), 3}), s.Vec({3, 0}), s.Vec({2, -2}), s.X({run})});
  s.Check("TensorStridedSliceUpdate",
          {s.g.Op("Neg", {x}), s.Vec({1}), s.Vec({2}), s.Vec({1}), s.X({1, 4, run})});
});

const TwinCase kForwarding("Forwarding", [](Scene& s) {
  const std::string x = s.g.Op("Neg", {s.X({s.Size(0, 3), 1, 4})});
  for (const char* op :
       {"Identity", "StopGradient", "PreventGradient", "GuaranteeConst", "Shape", "Size", "Rank"}) {
    s.Check(op, {x});
  }
  s.Check("ShapeN", {x, s.X({2})});
  s.Check("IdentityN", {x, s.Int(3)});
  s.Check("Reshape", {x, s.Vec({-1, 2})});
  s.Check("ExpandDims", {x, s.Int(1)});
  s.Check("Squeeze", {x});
  const std::string done = s.Check("NoOp", {"^" + s.Check("ControlTrigger", {"^" + x})});
  s.Check("Add", {x, s.g.Const(RandomTensor(s.random, {4}, s.dtype), {"^" + done})});
});

}  // namespace
}  // namespace graphrun::test
