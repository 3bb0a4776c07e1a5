#include "runtime/graph/shape_refiner.h"

#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// The feeds x and y are [n, m, 6] and [n, k, 6].
class SymbolicSizes : public ::testing::Test {
 protected:
  SymbolicSizes() {
    for (const char* name : {"x", "y"}) feeds.emplace_back(g.Placeholder(name, {}), Iota({1}));
  }

  std::string Int(int32 value) { return g.Const(Scalar(value)); }
  std::string Size(const std::string& x, int32 axis) {
    return g.Op("GatherV2", {g.Op("Shape", {x}), Int(axis), Int(0)});
  }
  std::string Reshape(const std::string& x, const std::vector<std::string>& sizes) {
    return g.Op("Reshape", {x, g.Op("Pack", sizes)});
  }

  bool HaveOneShape(const std::string& a, const std::string& b) {
    CallGraph call = g.Call(feeds, {a, b});
    call.SetFeedShape(call.Feed(0), {{-1, -1, 6}, {0, 1, -1}, has_ordinary_sizes});
    call.SetFeedShape(call.Feed(1), {{-1, -1, 6}, {0, 2, -1}, has_ordinary_sizes});
    ShapeRefiner refiner(kGraphDefVersion, ShapeRefiner::Variables::kUnknown);
    for (const Node* node : call.graph.nodes()) EXPECT_OK(refiner.Infer(*node));
    return refiner.HandleOf(call.results->input(0))
        .SameDims(refiner.HandleOf(call.results->input(1)));
  }

  TestGraph g;
  Feeds feeds;
  bool has_ordinary_sizes = true;
};

TEST_F(SymbolicSizes, OnlyTheSameNumberMakesFeedsEqual) {
  EXPECT_FALSE(HaveOneShape("x", "y"));
  EXPECT_TRUE(HaveOneShape(g.Op("Sum", {"x", Int(1)}), g.Op("Max", {"y", Int(1)})));
}

TEST_F(SymbolicSizes, ASumMayBroadcastEitherSide) {
  const std::string sum = g.Op("AddV2", {"x", "y"});
  EXPECT_FALSE(HaveOneShape(sum, "x"));
  EXPECT_TRUE(HaveOneShape(sum, g.Op("Mul", {"y", sum})));
}

TEST_F(SymbolicSizes, SurviveFlatteningAndBack) {
  const std::string rows =
      g.Op("Prod", {g.Op("Pack", {Size("x", 0), Size("x", 1)}), g.Const(Vector<int32>({0}))});
  const std::string flat = Reshape("x", {rows, Int(6)});
  EXPECT_TRUE(HaveOneShape(flat, Reshape("x", {Int(-1), Int(6)})));
  EXPECT_TRUE(HaveOneShape("x", Reshape(flat, {Size("y", 0), Int(-1), Int(6)})));
}

// Reshaping [0, 0, 6] to [0, -1, 6] gives [0, 1, 6].
TEST_F(SymbolicSizes, AWildcardBesideASizeThatMayBeZeroIsUnknown) {
  has_ordinary_sizes = false;
  EXPECT_FALSE(HaveOneShape("x", Reshape("x", {Size("x", 0), Int(-1), Int(6)})));
  EXPECT_TRUE(HaveOneShape("x", Reshape("x", {Size("x", 0), Size("x", 1), Int(-1)})));
}

TEST_F(SymbolicSizes, ConcatenatingAndSlicingUndoEachOther) {
  const std::string both = g.Op("ConcatV2", {"x", "y", Int(1)});
  const std::string begin = g.Op("Pack", {Int(0), Size("x", 1)});
  const std::string ones = g.Const(Vector<int32>({1, 1}));
  EXPECT_TRUE(
      HaveOneShape("y", g.Op("StridedSlice", {both, begin, ones, ones}, {{"end_mask", 3}})));
}

TEST_F(SymbolicSizes, ReachRangesProductsAndWindows) {
  const std::string range = g.Op("Range", {Int(0), Size("x", 1), Int(1)});
  EXPECT_TRUE(HaveOneShape(range, g.Op("Sum", {"x", g.Const(Vector<int32>({0, 2}))})));
  const std::string scores = g.Op("BatchMatMulV2", {"x", "y"}, {{"adj_y", true}});
  EXPECT_TRUE(
      HaveOneShape("x", g.Op("Einsum", {scores, "y"}, {{"equation", "...ij,...jk->...ik"}})));
  const std::string image = g.Op("ExpandDims", {"x", Int(0)});
  const AttrMap window = {
      {"ksize", Ints{1, 3, 3, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}};
  EXPECT_TRUE(HaveOneShape(image, g.Op("MaxPool", {image}, window)));
}

TEST_F(SymbolicSizes, ASizeFromDataEqualsItself) {
  const std::string found = g.Op("Where", {"x"});
  EXPECT_TRUE(HaveOneShape(found, g.Op("Mul", {found, found})));
  EXPECT_FALSE(HaveOneShape(found, g.Op("Where", {"y"})));
}

TEST_F(SymbolicSizes, AProductThatMayOverflowIsNotDivided) {
  const auto there_and_back = [this](int32 factor) {
    const std::string size =
        g.Op("FloorDiv", {g.Op("Mul", {Size("x", 1), Int(factor)}), Int(factor)});
    return Reshape("x", {Int(-1), size, Size("x", 0), Int(6)});
  };
  EXPECT_TRUE(HaveOneShape(there_and_back(1), there_and_back(4)));
  EXPECT_FALSE(HaveOneShape(there_and_back(1), there_and_back(1 << 30)));
}

}  // namespace
}  // namespace graphrun::test
