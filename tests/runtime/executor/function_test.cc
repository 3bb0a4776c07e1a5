// Calls, If, Case, While and For.
#include "runtime/core/weight_cache.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/passes/passes.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

NameAttrList Unary(const std::string& op) {
  return TestFunction(op + "_of", {DT_FLOAT}, [&op](TestGraph& g, const Names& in) -> Names {
    return {g.Add("y", op, in)};
  });
}

// Of (int32, T): whether the first is positive.
NameAttrList CountIsPositive(DataType other) {
  return TestFunction("is_positive", {DT_INT32, other}, [](TestGraph& g, const Names& in) -> Names {
    return {g.Op("Greater", {in[0], g.Const(Scalar(0))})};
  });
}

std::string CountDown(TestGraph& g, const std::string& count) {
  return g.Op("Sub", {count, g.Const(Scalar(1))});
}

class Functions : public ::testing::TestWithParam<bool> {
 protected:
  StatusOr<Tensor> Fetch(const std::string& name, const Feeds& feeds = {}) {
    TF_ASSIGN_OR_RETURN(const auto results, g.Run(feeds, {name}, {.optimize = GetParam()}));
    return results[0];
  }

  std::string If(const std::string& condition, const NameAttrList& yes, const NameAttrList& no) {
    return g.Op("If", {condition, three},
                {{"then_branch", yes}, {"else_branch", no}, {"Tout", DataTypeVector{DT_FLOAT}}});
  }

  std::string ShapeOf(const std::string& tensor) {
    return ValueOf(InferShapes(*g.get())).Of(ValueOf(g.get()->FindTensor(tensor))).DebugString();
  }

  std::string Handle() {
    return g.Op("VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape()}});
  }

  TestGraph g;
  const std::string three = g.Const(Scalar(3.F));
};

INSTANTIATE_TEST_SUITE_P(Optimize, Functions, ::testing::Bool());

TEST_P(Functions, CallsNest) {
  const NameAttrList fourth =
      TestFunction("fourth", {DT_FLOAT}, [](TestGraph& f, const Names& in) -> Names {
        const AttrMap square = CallOf(Unary("Square"));
        return {f.Op("PartitionedCall", {f.Op("PartitionedCall", in, square)}, square), in[0]};
      });
  const std::string call = g.Op("PartitionedCall", {g.Placeholder("x", {})}, CallOf(fourth));
  const Feeds feeds = {{"x", Scalar(3.F)}};
  EXPECT_TENSOR(ValueOf(Fetch(call, feeds)), Scalar(81.F));
  EXPECT_TENSOR(ValueOf(Fetch(call + ":1", feeds)), Scalar(3.F));

  CallGraph inlined = g.Call(feeds, {call});
  ASSERT_OK(InlineCalls(&inlined));
  Rewriter rewriter(&inlined);
  ASSERT_OK(BypassIdentities(&rewriter));
  EXPECT_EQ(OpsOf(inlined), "Square Square");
}

TEST_P(Functions, EffectsHappenOnceAndInOrder) {
  const NameAttrList square_in_place =
      TestFunction("square_in_place", {DT_RESOURCE}, [](TestGraph& f, const Names& in) -> Names {
        const std::string value = f.Op("ReadVariableOp", in, {{"dtype", DT_FLOAT}});
        return {"^" + f.Op("AssignVariableOp", {in[0], f.Op("Square", {value})})};
      });
  const std::string handle = Handle();
  std::string last = g.Op("AssignVariableOp", {handle, three});
  for (int i = 0; i < 2; ++i) {
    last = g.Op("StatefulPartitionedCall", {handle, "^" + last}, CallOf(square_in_place));
  }
  const std::string read = g.Op("ReadVariableOp", {handle, "^" + last}, {{"dtype", DT_FLOAT}});
  EXPECT_TENSOR(ValueOf(Fetch(read)), Scalar(81.F));
}

TEST_P(Functions, ACallInABranchThatIsNotTakenDoesNotRun) {
  const NameAttrList fails =
      TestFunction("fails", {DT_FLOAT}, [](TestGraph& f, const Names&) -> Names {
        return {f.Op("FloorDiv", {f.Const(Scalar(1)), f.Const(Scalar(0))})};
      });
  const std::string branch = g.Op("Switch", {three, g.Const(Scalar(false))});
  const std::string call = g.Op("PartitionedCall", {branch + ":1"}, CallOf(fails));
  EXPECT_TENSOR(ValueOf(Fetch(g.Op("Merge", {call, g.Const(Scalar(7))}))), Scalar(7));
}

TEST_P(Functions, MayHoldV1Loops) {
  const NameAttrList power =
      TestFunction("power", {DT_INT32}, [](TestGraph& f, const Names& in) -> Names {
        TestLoop loop(&f, "loop", {in[0], f.Const(Scalar(1))});
        loop.While(f.Op("Greater", {loop.Head(0), loop.Const(Scalar(0))}));
        return {loop.End({f.Op("Sub", {loop.Value(0), loop.Const(Scalar(1))}),
                          f.Op("Add", {loop.Value(1), loop.Value(1)})})[1]};
      });
  const std::string first = g.Op("PartitionedCall", {g.Const(Scalar(3))}, CallOf(power));
  EXPECT_TENSOR(ValueOf(Fetch(g.Op("PartitionedCall", {first}, CallOf(power)))), Scalar(256));
}

TEST_P(Functions, IfTakesAnyTensorAsItsCondition) {
  for (const Tensor& truth :
       {Scalar(true), Scalar(-2.F), Scalar<tstring>("a"), Vector<int32>({0})}) {
    EXPECT_TENSOR(ValueOf(Fetch(If(g.Const(truth), Unary("Square"), Unary("Neg")))), Scalar(9.F));
  }
  for (const Tensor& lie : {Scalar(false), Scalar(0), Scalar<tstring>(""), Iota({0})}) {
    EXPECT_TENSOR(ValueOf(Fetch(If(g.Const(lie), Unary("Square"), Unary("Neg")))), Scalar(-3.F));
  }
}

TEST_P(Functions, CaseTakesItsLastBranchByDefault) {
  const AttrMap attrs = {{"branches", std::vector{Unary("Square"), Unary("Neg")}},
                         {"Tout", DataTypeVector{DT_FLOAT}}};
  for (const auto& [index, result] : {std::pair{0, 9.F}, {1, -3.F}, {2, -3.F}, {-1, -3.F}}) {
    EXPECT_TENSOR(ValueOf(Fetch(g.Op("Case", {g.Const(Scalar(index)), three}, attrs))),
                  Scalar(result));
  }
  EXPECT_ERROR(Fetch(g.Op("Case", {g.Const(Vector({0})), three}, attrs)).status(), InvalidArgument,
               "must be a scalar");
}

TEST_P(Functions, AFaultInABranchIsAnErrorOnlyWhenItRuns) {
  const NameAttrList absent{"absent"};
  EXPECT_TENSOR(ValueOf(Fetch(If(g.Const(Scalar(true)), Unary("Neg"), absent))), Scalar(-3.F));
  EXPECT_ERROR(Fetch(If(g.Const(Scalar(false)), Unary("Neg"), absent)).status(), NotFound,
               "no function 'absent'");
}

TEST_P(Functions, MustFitTheirCallers) {
  EXPECT_ERROR(Fetch(g.Op("PartitionedCall", {g.Const(Scalar(1))}, CallOf(Unary("Neg")))).status(),
               InvalidArgument, "takes (float), but is given (int32)");
  EXPECT_ERROR(Fetch(If(g.Const(Scalar(true)), Unary("IsNan"), Unary("Neg"))).status(),
               InvalidArgument, "returns (bool), but (float) is expected");
}

TEST_P(Functions, ErrorsNameTheNodeWithinTheCall) {
  const NameAttrList divide =
      TestFunction("divide", {DT_INT32}, [](TestGraph& f, const Names& in) -> Names {
        return {f.Add("ratio", "FloorDiv", {in[0], in[0]})};
      });
  const Status status =
      Fetch(g.Add("call", "PartitionedCall", {g.Const(Scalar(0))}, CallOf(divide))).status();
  EXPECT_TRUE(status.message().starts_with("node 'call/ratio' (FloorDiv): ")) << status.ToString();
}

TEST_P(Functions, WhileRunsUntilItsConditionFails) {
  const NameAttrList body =
      TestFunction("grow", {DT_INT32, DT_FLOAT}, [](TestGraph& f, const Names& in) -> Names {
        return {CountDown(f, in[0]), f.Op("ConcatV2", {in[1], in[1], f.Const(Scalar(0))})};
      });
  const std::string n = g.Placeholder("n", TensorShape(), DT_INT32);
  const std::string loop = g.Op("While", {n, g.Const(Iota({1, 2}))},
                                {{"cond", CountIsPositive(DT_FLOAT)}, {"body", body}});
  EXPECT_TENSOR(ValueOf(Fetch(loop + ":1", {{n, Scalar(0)}})), Iota({1, 2}));
  EXPECT_TENSOR(ValueOf(Fetch(loop + ":1", {{n, Scalar(1)}})), Values<float>({2, 2}, {0, 1, 0, 1}));
  EXPECT_EQ(ShapeOf(loop), "[]");
  EXPECT_EQ(ShapeOf(loop + ":1"), "[?,2]");
}

// With a copy of the list in each iteration, this would take minutes.
TEST_P(Functions, WhileFillsAListInPlace) {
  constexpr int kCount = 100'000;
  const NameAttrList body =
      TestFunction("push", {DT_INT32, DT_VARIANT}, [](TestGraph& f, const Names& in) -> Names {
        return {CountDown(f, in[0]), f.Op("TensorListPushBack", {in[1], in[0]})};
      });
  const std::string unknown = g.Const(Scalar(-1));
  const std::string list = g.Op("EmptyTensorList", {g.Const(Iota({0}, DT_INT32)), unknown},
                                {{"element_dtype", DT_INT32}});
  const std::string loop = g.Op("While", {g.Const(Scalar(kCount)), list},
                                {{"cond", CountIsPositive(DT_VARIANT)}, {"body", body}});
  const std::string stacked =
      g.Op("TensorListStack", {loop + ":1", unknown}, {{"element_dtype", DT_INT32}});
  EXPECT_EQ(ShapeOf(stacked), "[?]");
  const Tensor result = ValueOf(Fetch(stacked));
  ASSERT_EQ(result.NumElements(), kCount);
  EXPECT_EQ(result.values<int32>().front(), kCount);
  EXPECT_EQ(result.values<int32>().back(), 1);
}

TEST_P(Functions, AnEndlessWhileWithoutStepsTimesOut) {
  const NameAttrList same =
      TestFunction("same", {DT_BOOL}, [](TestGraph&, const Names& in) { return in; });
  const std::string loop = g.Op("While", {g.Const(Scalar(true))}, {{"cond", same}, {"body", same}});
  const Cancellation deadline(std::chrono::milliseconds(10));
  EXPECT_ERROR(Session(g.get(), {.optimize = GetParam()}).Run({}, {loop}, {}, {&deadline}).status(),
               DeadlineExceeded, "time limit");
}

TEST_P(Functions, AWhileStopsAtTheFirstOfItsLimits) {
  const DataTypeVector types = {DT_INT32, DT_INT32};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("LogicalAnd", {f.Op("Less", in), f.Op("Less", {in[0], f.Const(Scalar(5))})})};
  });
  const NameAttrList body = TestFunction("body", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("Add", {in[0], f.Const(Scalar(1))}), in[1]};
  });
  g.Add("loop", "While", {g.Const(Scalar(0)), g.Placeholder("limit", {}, DT_INT32)},
        {{"cond", cond}, {"body", body}});
  const auto count = [&](const Tensor& limit) {
    return ValueOf(g.Run({{"limit", limit}}, {"loop"}, {.optimize = GetParam()})).at(0);
  };
  EXPECT_TENSOR(count(Scalar(-1)), Scalar(0));
  EXPECT_TENSOR(count(Scalar(3)), Scalar(3));
  EXPECT_TENSOR(count(Scalar(9)), Scalar(5));
  // A condition that is no scalar is true unless it is empty.
  EXPECT_TENSOR(count(Values<int32>({0}, {})), Scalar(0));
}

TEST_P(Functions, ForCountsInEitherDirection) {
  const NameAttrList add =
      TestFunction("add", {DT_INT32, DT_INT32},
                   [](TestGraph& f, const Names& in) -> Names { return {f.Op("Add", in)}; });
  const auto sum = [&](int start, int limit, int delta) {
    Names inputs;
    for (const int value : {start, limit, delta, 0}) inputs.push_back(g.Const(Scalar(value)));
    return Fetch(g.Op("For", inputs, {{"body", add}}));
  };
  EXPECT_TENSOR(ValueOf(sum(1, 8, 3)), Scalar(1 + 4 + 7));
  EXPECT_TENSOR(ValueOf(sum(3, 0, -1)), Scalar(3 + 2 + 1));
  EXPECT_TENSOR(ValueOf(sum(2, 2, 0)), Scalar(0));
  EXPECT_ERROR(sum(0, 2, 0).status(), InvalidArgument, "do not lead");
}

TEST_P(Functions, ShapesFlowThroughCallsBranchesAndHandles) {
  const NameAttrList read_as =
      TestFunction("read_as", {DT_RESOURCE, DT_INT32}, [](TestGraph& f, const Names& in) -> Names {
        const std::string value = f.Op("ReadVariableOp", {in[0]}, {{"dtype", DT_FLOAT}});
        return {value, f.Op("Reshape", {value, in[1]})};
      });
  const std::string handle =
      g.Op("VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape({6})}});
  const std::string call =
      g.Op("PartitionedCall", {handle, g.Const(Vector({2, -1}))}, CallOf(read_as));
  EXPECT_EQ(ShapeOf(call), "[6]");
  EXPECT_EQ(ShapeOf(call + ":1"), "[2,3]");

  const auto constant = [](const TensorShape& shape) {
    return TestFunction("constant", {DT_FLOAT}, [&](TestGraph& f, const Names&) -> Names {
      return {f.Const(Iota(shape))};
    });
  };
  EXPECT_EQ(ShapeOf(If(g.Const(Scalar(true)), constant({2, 3}), constant({2, 4}))), "[2,?]");
}

}  // namespace
}  // namespace graphrun::test
