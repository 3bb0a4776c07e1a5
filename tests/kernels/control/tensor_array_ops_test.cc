// TensorArray and Stack, whose ops need a run around them.
#include "tests/support/scarce_memory.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

// The parameter is the suffix of the ops' names.
class TensorArrays : public ::testing::TestWithParam<std::string> {
 protected:
  void Create(int size, AttrMap attrs = {}) {
    attrs.Set("dtype", DT_FLOAT);
    handle = g.Op("TensorArray" + GetParam(), {g.Const(Scalar(size))}, attrs);
    flow = g.Const(Scalar(0.F));
  }

  std::string Op(const std::string& op, const std::vector<Tensor>& operands,
                 const AttrMap& attrs = {}) {
    Names inputs = {handle};
    for (const Tensor& operand : operands) inputs.push_back(g.Const(operand));
    inputs.push_back(flow);
    return g.Op("TensorArray" + op + GetParam(), inputs, attrs);
  }

  void Write(const std::string& op, const std::vector<Tensor>& operands) {
    flow = Op(op, operands);
  }

  // Later ops come after it.
  std::string Read(const std::string& op, const std::vector<Tensor>& operands = {}) {
    std::string value = Op(op, operands, {{"dtype", DT_FLOAT}});
    flow = g.Op("Identity", {flow, "^" + value});
    return value;
  }

  void GoToGradient() { handle = Op("Grad", {}, {{"source", "gradients"}}); }

  Tensor Fetch(const std::string& name) { return ValueOf(g.Run({}, {name}))[0]; }
  Status Outcome() { return g.Run({}, {flow}).status(); }

  TestGraph g;
  std::string handle;
  std::string flow;
};

INSTANTIATE_TEST_SUITE_P(Versions, TensorArrays, ::testing::Values("", "V2", "V3"));

TEST_P(TensorArrays, ScatterWriteAndGather) {
  Create(3);
  Write("Scatter", {Vector({2, 0}), Iota({2, 2})});
  Write("Write", {Scalar(1), Vector<float>({7, 8})});
  EXPECT_TENSOR(Fetch(Op("Size", {})), Scalar(3));
  EXPECT_TENSOR(Fetch(Read("Gather", {Vector({0, 1, 2})})),
                Values<float>({3, 2}, {2, 3, 7, 8, 0, 1}));
}

TEST_P(TensorArrays, SplitAndConcat) {
  Create(3);
  Write("Split", {Iota({3, 2}), Vector<int64>({2, 0, 1})});
  const std::string joined = Read("Concat");
  EXPECT_TENSOR(Fetch(joined), Iota({3, 2}));
  EXPECT_TENSOR(Fetch(joined + ":1"), Vector<int64>({2, 0, 1}));

  Create(2);
  Write("Split", {Iota({3, 2}), Vector<int64>({2, 2})});
  EXPECT_ERROR(Outcome(), InvalidArgument, "add up to the value's 3 rows");
}

TEST_P(TensorArrays, GrowOnlyIfDynamic) {
  Create(0, {{"dynamic_size", true}});
  Write("Write", {Scalar(1'000'000'000), Scalar(1.F)});
  EXPECT_TENSOR(Fetch(Op("Size", {})), Scalar(1'000'000'001));
  Create(1);
  Write("Write", {Scalar(1), Scalar(1.F)});
  EXPECT_ERROR(Outcome(), InvalidArgument, "index 1 of a TensorArray of size 1");
}

TEST_P(TensorArrays, UnwrittenElementsAreZerosOfTheElementShape) {
  Create(2, {{"element_shape", TensorShape({2})}});
  EXPECT_TENSOR(Fetch(Read("Read", {Scalar(1)})), Vector<float>({0, 0}));
  EXPECT_TENSOR(Fetch(Read("Gather", {Iota({0}, DT_INT32)})), Iota({0, 2}));
  Write("Write", {Scalar(0), Iota({3})});
  EXPECT_ERROR(Outcome(), InvalidArgument, "must have shape [2], but one has [3]");
  Create(2);
  Read("Read", {Scalar(1)});
  EXPECT_ERROR(Outcome(), InvalidArgument, "has not been written");
}

TEST_P(TensorArrays, EachElementIsWrittenOnceAndClearedWhenRead) {
  for (const bool clears : {false, true}) {
    Create(1, {{"clear_after_read", clears}});
    Write("Write", {Scalar(0), Scalar(1.F)});
    Read("Read", {Scalar(0)});
    Read("Read", {Scalar(0)});
    EXPECT_EQ(Outcome().ok(), !clears);
  }
  Create(1);
  Write("Write", {Scalar(0), Scalar(1.F)});
  Write("Write", {Scalar(0), Scalar(1.F)});
  EXPECT_ERROR(Outcome(), InvalidArgument, "written already");
}

TEST_P(TensorArrays, GradientsAddUpAndStartAsZerosOfTheOriginalShapes) {
  Create(2);
  Write("Split", {Iota({3}), Vector<int64>({1, 2})});
  const std::string original = handle;
  for (int i = 0; i < 2; ++i) {
    handle = original;
    GoToGradient();
    Write("Write", {Scalar(0), Vector<float>({5})});
  }
  EXPECT_TENSOR(Fetch(Read("Concat")), Vector<float>({10, 0, 0}));
}

TEST_P(TensorArrays, RefuseOtherDtypesAndUseAfterClosing) {
  Create(1);
  Write("Write", {Scalar(0), Scalar(1)});
  EXPECT_ERROR(Outcome(), InvalidArgument, "holds float, not int32");
  Create(1);
  flow = g.Op("Identity", {flow, "^" + g.Op("TensorArrayClose" + GetParam(), {handle})});
  Read("Read", {Scalar(0)});
  EXPECT_ERROR(Outcome(), InvalidArgument, "has been closed");
}

TEST(TensorArray, TheFirstVersionPacksAndUnpacks) {
  TestGraph g;
  const std::string handle = g.Op("TensorArray", {g.Const(Scalar(2))}, {{"dtype", DT_FLOAT}});
  const std::string flow =
      g.Op("TensorArrayUnpack", {handle, g.Const(Iota({2, 3})), g.Const(Scalar(0.F))});
  const std::string packed = g.Op("TensorArrayPack", {handle, flow}, {{"dtype", DT_FLOAT}});
  EXPECT_TENSOR(ValueOf(g.Run({}, {packed}))[0], Iota({2, 3}));
}

TEST(TensorArray, AGradientMayPrependDimensions) {
  TestGraph g;
  const std::string array = g.Op("TensorArrayV3", {g.Const(Scalar(1))},
                                 {{"dtype", DT_FLOAT}, {"element_shape", TensorShape({1})}});
  const std::string gradient = g.Op("TensorArrayGradWithShape",
                                    {array, array + ":1", g.Const(Vector({2}))}, {{"source", "g"}});
  const std::string read = g.Op(
      "TensorArrayReadV3", {gradient, g.Const(Scalar(0)), gradient + ":1"}, {{"dtype", DT_FLOAT}});
  EXPECT_TENSOR(ValueOf(g.Run({}, {read}))[0], Values<float>({2, 1}, {0, 0}));
}

TEST(TensorArray, AStringHandleMustNameAnArrayOfTheRun) {
  TestGraph g;
  const std::string size =
      g.Op("TensorArraySizeV2", {g.Const(Vector<tstring>({"a", "b"})), g.Const(Scalar(0.F))});
  EXPECT_ERROR(g.Run({}, {size}).status(), InvalidArgument, "refers to no stack or TensorArray");
}

TEST(Stack, GivesBackTheLastElementFirst) {
  for (const std::string version : {"", "V2"}) {
    TestGraph g;
    const AttrMap floats = {{"elem_type", DT_FLOAT}};
    const std::string stack =
        g.Op("Stack" + version, version.empty() ? Names() : Names{g.Const(Scalar(-1))}, floats);
    std::string last = stack;
    for (const float value : {1.F, 2.F}) {
      last = g.Op("StackPush" + version, {stack, g.Const(Scalar(value)), "^" + last});
    }
    for (const float value : {2.F, 1.F}) {
      last = g.Op("StackPop" + version, {stack, "^" + last}, floats);
      EXPECT_TENSOR(ValueOf(g.Run({}, {last}))[0], Scalar(value));
    }
    EXPECT_ERROR(g.Run({}, {g.Op("StackPop" + version, {stack, "^" + last}, floats)}).status(),
                 InvalidArgument, "is empty");
    const std::string close = g.Op("StackClose" + version, {stack});
    EXPECT_ERROR(g.Run({}, {g.Op("StackPop" + version, {stack, "^" + close}, floats)}).status(),
                 InvalidArgument, "has been closed");
  }
}

TEST(Stack, KeepsToItsSize) {
  TestGraph g;
  const std::string stack = g.Op("StackV2", {g.Const(Scalar(0))}, {{"elem_type", DT_FLOAT}});
  EXPECT_ERROR(g.Run({}, {g.Op("StackPushV2", {stack, g.Const(Scalar(1.F))})}).status(),
               InvalidArgument, "is full");
}

TEST_P(TensorArrays, RefuseToReadCountlessEmptyElements) {
  const ScarceMemory scarce;
  Create(1 << 22, {{"element_shape", TensorShape({0})}});
  Read("Concat");
  EXPECT_ERROR(Outcome(), ResourceExhausted, "4194304 elements");
}

}  // namespace
}  // namespace graphrun::test
