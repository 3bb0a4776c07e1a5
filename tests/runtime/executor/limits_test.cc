// A session that has met a limit goes on working.
#include "runtime/core/limits.h"

#include "tests/support/restored_limits.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

class Limits : public ::testing::Test {
 protected:
  RestoredLimits restored;
  TestGraph g;
};

TEST_F(Limits, ReadSizesWithUnits) {
  for (const char* text : {"3G", "3gb", "3GiB", "3072M", "3221225472"}) {
    ASSERT_OK(SetLimit(Limit::kMemory, text));
    EXPECT_EQ(GetLimit(Limit::kMemory), int64_t{3} << 30) << text;
  }
  for (const char* text :
       {"", "G", "-1G", "1.5G", "1K", "3X", "9999999T", "99999999999999999999"}) {
    EXPECT_ERROR(SetLimit(Limit::kMemory, text), InvalidArgument, "from 1M to");
  }
  EXPECT_ERROR(SetLimit(Limit::kNodes, "1K"), InvalidArgument, "whole number");
  EXPECT_EQ(GetLimit(Limit::kMemory), int64_t{3} << 30);
}

TEST_F(Limits, AFailedAllocationLeavesTheSessionAndItsVariablesWhole) {
  const std::string size = g.Placeholder("size", {1}, DT_INT32);
  const std::string ones = g.Op("Fill", {size, g.Const(Scalar(1.F))});
  const std::string total = g.Variable("total", TensorShape());
  const std::string reset = g.Op("Assign", {total, g.Const(Scalar(0.F))});
  const std::string both = g.Op("ConcatV2", {ones, ones, g.Const(Scalar(0))});
  const std::string add = g.Op("AssignAdd", {total, g.Op("Sum", {both, g.Const(Scalar(0))})});
  ASSERT_OK(SetLimit(Limit::kMemory, "16M"));
  for (const bool optimize : {false, true}) {
    Session session(g.get(), {.optimize = optimize});
    ASSERT_OK(session.Run({}, {}, {reset}).status());
    for (int round = 1; round <= 20; ++round) {
      // The first fits, and the second does not.
      EXPECT_ERROR(session.Run({{size, Vector({2'000'000})}}, {add}).status(), ResourceExhausted,
                   "the limit on memory is 16M");
      EXPECT_TENSOR(ValueOf(session.Run({{size, Vector({250'000})}}, {add}))[0],
                    Scalar(500'000.F * static_cast<float>(round)));
    }
  }
}

TEST_F(Limits, AChainOfHandlesIsFreedWithoutRecursion) {
  const auto new_stack = [&](const std::string& size) {
    return g.Op("StackV2", {size}, {{"elem_type", DT_RESOURCE}});
  };
  const std::string unlimited = g.Const(Scalar(-1));
  TestLoop loop(&g, "loop", {g.Const(Scalar(0)), new_stack(unlimited)});
  loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(200'000))}));
  const std::string outer = new_stack(g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}));
  const std::string push = g.Op("StackPushV2", {outer, loop.Value(1)});
  const Names exits = loop.End(
      {g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}), g.Op("Identity", {outer, "^" + push})});
  EXPECT_EQ(ValueOf(g.Run({}, {exits[1]}))[0].dtype(), DT_RESOURCE);
}

TEST_F(Limits, ATensorThatFusionHidesMustStillHaveAValidSize) {
  constexpr int64_t kMost = std::numeric_limits<int32>::max();
  const std::string x = g.Placeholder("x", PartialTensorShape());
  const std::string padded =
      g.Op("Conv2D", {x, g.Const(Iota({1, 1, 8, 8}))},
           {{"strides", Ints{1, 1, 1, 1}},
            {"padding", "EXPLICIT"},
            {"explicit_paddings", Ints{0, 0, kMost, kMost, kMost, kMost, 0, 0}}});
  const std::string y = g.Op("DepthwiseConv2dNative", {padded, g.Const(Iota({1, 1, 8, 1}))},
                             {{"strides", Ints{1, kMost, kMost, 1}}, {"padding", "VALID"}});
  EXPECT_ERROR(g.Run({{x, Iota({1, 2, 2, 8})}}, {y}).status(), InvalidArgument, "2^63");
}

}  // namespace
}  // namespace graphrun::test
