#include "runtime/executor/plan_compiler.h"
#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

// The feeds x and y are [n, m] and [n, k].
class HoistedSizes : public Passes {
 protected:
  HoistedSizes() {
    Feed("x", {2, 3});
    Feed("y", {2, 3});
  }

  std::string Int(int32 value) { return g.Const(Scalar(value)); }
  std::string Size(const std::string& x, int32 axis) {
    return g.Op("GatherV2", {g.Op("Shape", {x}), Int(axis), Int(0)});
  }

  Plan PlanOf(const std::string& fetch) {
    CallGraph call = g.Call(feeds, {fetch});
    call.SetFeedShape(call.Feed(0), {{-1, -1}, {0, 1}, /*has_ordinary_sizes=*/true});
    call.SetFeedShape(call.Feed(1), {{-1, -1}, {0, 2}, /*has_ordinary_sizes=*/true});
    call.Prune();
    return ValueOf(compiler.LayOut(std::move(call), Caller::kUser));
  }

  std::string Steps(const std::string& fetch) {
    std::vector<std::string> ops;
    for (const Step& step : PlanOf(fetch).steps) ops.push_back(step.node->op);
    return StrJoin(ops, " ");
  }

  WeightCache weights;
  PlanCompiler compiler{{.weights = &weights}, nullptr, {}};
};

TEST_F(HoistedSizes, ShapeArithmeticIsNoStep) {
  const std::string x = g.Op("Softmax", {"x"});
  const std::string count = g.Op("Prod", {g.Op("Shape", {x}), Int(0)});
  const std::string half = g.Op("FloorDiv", {g.Op("AddV2", {Size("y", 1), Int(1)}), Int(2)});
  const std::string sizes = g.Op("Pack", {count, half, Int(-1)});
  EXPECT_EQ(Steps(g.Op("Reshape", {x, sizes})), "Softmax Reshape");
}

TEST_F(HoistedSizes, EqualTensorsAreWorkedOutOnce) {
  const auto ones = [this](const std::string& x) {
    return g.Op("Fill", {g.Op("Pack", {Size(x, 0)}), Random({})});
  };
  EXPECT_EQ(PlanOf(g.Op("Pack", {ones("x"), ones("y")})).size_steps.size(), 1);
}

TEST_F(HoistedSizes, ADerivedSizeThatInt32CannotHoldIsRefusedAsShapeRefusesIt) {
  g.Placeholder("empty", {0, -1});
  const std::string tiled = g.Op("Tile", {"empty", g.Const(Vector<int32>({1, 1 << 20}))});
  const std::string size = g.Op("AddV2", {Size(tiled, 1), Int(1)});
  const std::string wrapped = g.Op("Mul", {Size("empty", 1), Int(1 << 20)});
  Session session(g.get());
  const auto run = [&](const std::string& fetch, int64_t width) {
    return session.Run({{"empty", Tensor(DT_FLOAT, {0, width})}}, {fetch});
  };
  for (const int width : {1, 2, 3}) {
    EXPECT_TENSOR(ValueOf(run(size, width))[0], Scalar((width << 20) + 1));
    EXPECT_TENSOR(ValueOf(run(wrapped, width))[0], Scalar(width << 20));
  }
  EXPECT_ERROR(run(size, 4096).status(), InvalidArgument, "does not fit in int32");
  EXPECT_TENSOR(ValueOf(run(wrapped, 4096))[0], Scalar(0));
}

TEST_F(HoistedSizes, AShapeIsEnsuredOnlyWhereItIsNotKnown) {
  const auto ensured = [this](const PartialTensorShape& shape) {
    return Steps(g.Op("Neg", {g.Op("EnsureShape", {"x"}, {{"shape", shape}})}));
  };
  EXPECT_EQ(ensured({-1, -1}), "Neg");
  EXPECT_EQ(ensured({2, -1}), "EnsureShape Neg");
}

TEST_F(HoistedSizes, ASizeFromDataStaysAStep) {
  EXPECT_EQ(Steps(g.Op("Shape", {g.Op("Where", {"x"})})), "Where Shape");
}

TEST_F(HoistedSizes, WhatChangesNothingIsDropped) {
  std::string x = g.Op("Reshape", {"x", g.Op("Pack", {Size("y", 0), Int(-1)})});
  x = g.Op("Tile", {g.Op("BroadcastTo", {x, g.Op("Shape", {x})}), g.Const(Vector<int32>({1, 1}))});
  EXPECT_EQ(Steps(g.Op("Softmax", {x})), "Softmax");
  EXPECT_EQ(Steps(g.Op("BroadcastTo", {"x", g.Op("Shape", {"y"})})), "BroadcastTo");
}

TEST_F(HoistedSizes, OnlyChecksThatAlwaysHoldAreDropped) {
  const auto checked = [this](int32 axis) {
    const std::string equal = g.Op("Equal", {Size("x", axis), Size("y", axis)});
    return g.Op("Softmax", {"x", "^" + g.Op("Assert", {equal, Int(0)})});
  };
  EXPECT_EQ(Steps(checked(0)), "Softmax");
  EXPECT_EQ(Steps(checked(1)), "Assert Softmax");
}

TEST_F(HoistedSizes, WhatIsThereForItsShapeRunsOnlyIfItCanFail) {
  EXPECT_EQ(Steps(Size(g.Op("Neg", {"x"}), 0)), "");
  EXPECT_EQ(Steps(Size(g.Op("MatMul", {"x", "y"}), 0)), "_Contraction");
}

}  // namespace
}  // namespace graphrun::test
