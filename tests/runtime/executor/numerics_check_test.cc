// SessionOptions::check_numerics.
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

std::string MessageOf(const StatusOr<std::vector<Tensor>>& results) {
  return std::string(results.status().message());
}

class NumericsCheckTest : public ::testing::Test {
 protected:
  // Empty where the run succeeds.
  std::string Finding(const std::string& fetch, const std::vector<float>& values) const {
    const Tensor value = Tensor::FromValues<float>({1, std::ssize(values)}, values);
    return MessageOf(g.Run({{x, value}}, {fetch}, {.check_numerics = true}));
  }

  std::string Weight(const std::string& name, const Tensor& value) {
    return g.Add(name, "Const", {}, {{"dtype", value.dtype()}, {"value", value}});
  }

  TestGraph g;
  const std::string x = g.Placeholder("x", PartialTensorShape({1, -1}));
};

#define EXPECT_STARTS_WITH(text, start) \
  EXPECT_EQ((text).substr(0, std::string_view(start).size()), (start))

TEST_F(NumericsCheckTest, StopsAtTheFirstNodeEvenIfALaterOneHidesIt) {
  const std::string root = g.Add("root", "Sqrt", {x});
  const std::string hidden = g.Op("IsFinite", {root});
  EXPECT_EQ(Finding(hidden, {4, -1, 9}),
            "node 'root' (Sqrt) turns finite inputs into NaN\n"
            "output 0: float32 [1,3], from 2 to 3, with 1 NaN\n"
            "input 0: float32 [1,3], from -1 to 9");
  EXPECT_EQ(Finding(hidden, {4, 1, 9}), "");
  EXPECT_STARTS_WITH(Finding(g.Op("Tanh", {g.Add("log", "Log", {x})}), {2, 0}),
                     "node 'log' (Log) turns finite inputs into minus infinity");
}

TEST_F(NumericsCheckTest, GivesTheCallPathAndTheIteration) {
  const NameAttrList square = TestFunction("square", {DT_FLOAT}, [](TestGraph& f, const Names& in) {
    return Names{f.Add("y", "Square", in)};
  });
  const NameAttrList body = TestFunction("body", {DT_FLOAT}, [&](TestGraph& f, const Names& in) {
    return Names{f.Add("call", "PartitionedCall", in, CallOf(square))};
  });
  const NameAttrList forever = TestFunction("forever", {DT_FLOAT}, [](TestGraph& f, const Names&) {
    return Names{f.Const(Scalar(true))};
  });
  EXPECT_STARTS_WITH(
      Finding(g.Add("loop", "While", {x}, {{"cond", forever}, {"body", body}}), {10}),
      "node 'loop/body/call/y' (Square) turns finite inputs into infinity, in iteration 6\n"
      "within node 'loop/body/call' (PartitionedCall)\n"
      "within node 'loop' (While)\n");
}

TEST_F(NumericsCheckTest, SeesEveryFloatingDtype) {
  const std::string narrow = g.Add("narrow", "Cast", {x}, {{"DstT", DT_HALF}});
  EXPECT_STARTS_WITH(Finding(narrow, {1e6}),
                     "node 'narrow' (Cast) turns finite inputs into infinity");
  const std::string complex = g.Op("Cast", {x}, {{"DstT", DT_COMPLEX128}});
  EXPECT_STARTS_WITH(Finding(g.Add("ratio", "RealDiv", {complex, complex}), {0}), "node 'ratio'");
}

TEST_F(NumericsCheckTest, NamesTheWeight) {
  const std::string kernel = Weight("kernel", Values<float>({2, 1}, {1, INFINITY}));
  EXPECT_EQ(Finding(g.Op("Tanh", {g.Add("product", "MatMul", {x, kernel})}), {1, 1}),
            "the weight 'kernel' holds infinity\nvalue: float32 [2,1], 1, with 1 inf\n"
            "It is read by node 'product' (MatMul)");
}

TEST_F(NumericsCheckTest, NamesAVariableOfEitherKindAndTheStepThatSpoilsOne) {
  const AttrMap attrs = {{"dtype", DT_FLOAT}, {"shape", TensorShape({1, 2})}};
  const std::string ref = g.Variable("ref", TensorShape({1, 2}));
  const std::string handle = g.Add("handle", "VarHandleOp", {}, attrs);
  const std::string read = g.Op("ReadVariableOp", {handle}, {{"dtype", DT_FLOAT}});
  const std::string sum = g.Op("Add", {ref, ref});
  g.Add("update", "AssignAddVariableOp", {handle, x});
  Session session(g.get(), {.check_numerics = true});
  const auto assign = [&](const std::string& variable, float value) {
    ASSERT_OK(
        session.AssignVariable(*g.get()->NodeNamed(variable), Values<float>({1, 2}, {0, value})));
  };
  assign(ref, NAN);
  assign(handle, NAN);
  EXPECT_STARTS_WITH(MessageOf(session.Run({}, {sum})), "the weight 'ref' holds NaN");
  EXPECT_STARTS_WITH(MessageOf(session.Run({}, {read})), "the weight 'handle' holds NaN");
  assign(handle, 3e38F);
  const std::string spoiled =
      MessageOf(session.Run({{x, Values<float>({1, 2}, {1, 3e38F})}}, {}, {"update"}));
  EXPECT_STARTS_WITH(
      spoiled,
      "node 'update' (AssignAddVariableOp) turns finite inputs into infinity\nvariable 'handle'");
}

TEST_F(NumericsCheckTest, AMaskIsNoFault) {
  const std::string keep = g.Const(Values<bool>({1, 2}, {true, false}));
  const std::string ones_and_zeros = g.Op("Cast", {keep}, {{"DstT", DT_FLOAT}});
  const std::string lowest =
      g.Const(Values<float>({1, 2}, {0, std::numeric_limits<float>::lowest()}));
  for (const std::string& masked :
       {g.Op("SelectV2", {keep, x, g.Const(Scalar(-INFINITY))}),
        g.Op("Add", {x, g.Const(Values<float>({1, 2}, {0, -INFINITY}))}),
        g.Op("Add", {x, g.Op("Log", {ones_and_zeros})}),
        g.Op("Add", {g.Op("Add", {x, lowest}), lowest})}) {
    EXPECT_EQ(Finding(g.Op("Softmax", {masked}), {1, 2}), "") << masked;
  }
  EXPECT_EQ(Finding(g.Op("SelectV2", {keep, x, g.Const(Scalar(-INFINITY))}), {1, 2}), "");
  EXPECT_EQ(Finding(g.Op("Softmax", {x}), {0, -INFINITY}), "");
}

TEST_F(NumericsCheckTest, AMaskThatCoversARowIsOne) {
  const std::string masked = g.Op("Add", {x, Weight("mask", Scalar(-INFINITY))});
  const std::string finding = Finding(g.Add("weights", "Softmax", {masked}), {1, 2});
  EXPECT_STARTS_WITH(finding, "node 'weights' (Softmax) turns an infinity into NaN");
  EXPECT_NE(finding.find("Before that, the constant 'mask' holds minus infinity"),
            std::string::npos);
}

TEST_F(NumericsCheckTest, WhatOnlyLooksLikeAMaskIsNamedWhenItDoesHarm) {
  const std::string log = g.Add("log", "Log", {x});
  const std::string_view start = "node 'log' (Log) turns finite inputs into minus infinity";
  EXPECT_STARTS_WITH(Finding(g.Op("Neg", {log}), {1, 0}), start);
  EXPECT_STARTS_WITH(Finding(g.Op("IsNan", {g.Op("Mul", {x, log})}), {1, 0}), start);
}

TEST_F(NumericsCheckTest, AFedNanIsAFaultOnlyIfItIsNotReplaced) {
  const std::string filled = g.Op("SelectV2", {g.Op("IsNan", {x}), g.Const(Scalar(0.F)), x});
  EXPECT_EQ(Finding(filled, {1, NAN}), "");
  EXPECT_STARTS_WITH(Finding(g.Op("Exp", {x}), {1, NAN}), "the feed for 'x:0' holds NaN");
}

}  // namespace
}  // namespace graphrun::test
