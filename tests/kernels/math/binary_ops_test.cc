// Arithmetic, comparisons, AddN, BiasAdd and Select.
#include <cmath>
#include <limits>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr int32 kLowest = std::numeric_limits<int32>::lowest();
constexpr int32 kHighest = std::numeric_limits<int32>::max();

struct Expectation {
  const char* op;
  std::vector<double> want;
};

// Runs each op on x and y in each dtype. The result has dtype `result`, or else the operands'.
void ExpectResults(const DataTypeVector& dtypes, const std::vector<double>& x,
                   const std::vector<double>& y, const std::vector<Expectation>& expectations,
                   std::optional<DataType> result = std::nullopt) {
  const TensorShape shape = {static_cast<int64_t>(x.size())};
  for (const DataType dtype : dtypes) {
    for (const auto& [op, want] : expectations) {
      EXPECT_TENSOR(RunOp(op, {Numbers(dtype, shape, x), Numbers(dtype, shape, y)}),
                    Numbers(result.value_or(dtype), shape, want))
          << op;
    }
  }
}

TEST(BinaryOpsTest, EveryRealType) {
  const DataTypeVector dtypes(RealNumberTypes().begin(), RealNumberTypes().end());
  ExpectResults(dtypes, {9, 4}, {3, 4},
                {{"AddV2", {12, 8}},
                 {"Sub", {6, 0}},
                 {"Mul", {27, 16}},
                 {"Div", {3, 1}},
                 {"TruncateDiv", {3, 1}},
                 {"FloorDiv", {3, 1}},
                 {"FloorMod", {0, 0}},
                 {"Maximum", {9, 4}},
                 {"Minimum", {3, 4}}});
  ExpectResults(dtypes, {1, 2, 3}, {2, 2, 2},
                {{"Less", {1, 0, 0}},
                 {"LessEqual", {1, 1, 0}},
                 {"Greater", {0, 0, 1}},
                 {"GreaterEqual", {0, 1, 1}},
                 {"Equal", {0, 1, 0}},
                 {"NotEqual", {1, 0, 1}}},
                DT_BOOL);
}

TEST(BinaryOpsTest, SignsInDivision) {
  const std::vector<double> x = {7, -7, 7, -7, -6};
  const std::vector<double> y = {2, 2, -2, -2, 2};
  ExpectResults({DT_INT32, DT_INT64, DT_FLOAT, DT_DOUBLE}, x, y,
                {{"TruncateDiv", {3, -3, -3, 3, -3}},
                 {"FloorDiv", {3, -4, -4, 3, -3}},
                 {"Mod", {1, -1, 1, -1, 0}},
                 {"TruncateMod", {1, -1, 1, -1, 0}},
                 {"FloorMod", {1, 1, -1, -1, 0}}});
  ExpectResults({DT_INT8, DT_INT32}, x, y, {{"Div", {3, -3, -3, 3, -3}}});
  ExpectResults({DT_FLOAT, DT_COMPLEX64}, x, y, {{"RealDiv", {3.5, -3.5, -3.5, 3.5, -3}}});
}

TEST(BinaryOpsTest, AFloat16QuotientIsRoundedBeforeItIsMadeWhole) {
  ExpectResults({DT_HALF}, {3, -3}, {0.3, 0.3}, {{"TruncateDiv", {10, -10}}});
  ExpectResults({DT_HALF, DT_BFLOAT16}, {1, -1}, {0.1, 0.1}, {{"FloorDiv", {10, -10}}});
}

TEST(BinaryOpsTest, IntegerDivisionByZeroIsAnErrorUnlessNothingIsDivided) {
  for (const char* op : {"Div", "TruncateDiv", "FloorDiv", "Mod", "TruncateMod", "FloorMod"}) {
    EXPECT_ERROR(OpStatus(op, {Scalar(1), Vector({1, 0})}), InvalidArgument, "division by zero");
    EXPECT_OK(OpStatus(op, {Iota({0}, DT_INT32), Scalar(0)}));
    EXPECT_OK(OpStatus(op, {Scalar(1.0f), Scalar(0.0f)}));
  }
}

TEST(BinaryOpsTest, LowestIntegerOverMinusOneDoesNotTrap) {
  ExpectResults({DT_INT32}, {kLowest}, {-1},
                {{"Div", {kLowest}},
                 {"TruncateDiv", {kLowest}},
                 {"FloorDiv", {kLowest}},
                 {"Mod", {0}},
                 {"FloorMod", {0}}});
  ExpectResults({DT_INT64}, {-0x1p63}, {-1}, {{"FloorDiv", {-0x1p63}}, {"FloorMod", {0}}});
  ExpectResults({DT_UINT8}, {254}, {255}, {{"Div", {0}}, {"FloorMod", {254}}});
}

TEST(BinaryOpsTest, IntegersWrapAround) {
  ExpectResults({DT_INT32}, {kHighest, kLowest}, {2, 1},
                {{"Add", {kLowest + 1, kLowest + 1}},
                 {"Sub", {kHighest - 2, kHighest}},
                 {"Mul", {-2, kLowest}},
                 {"Pow", {1, kLowest}},
                 {"SquaredDifference", {9, 1}}});
}

TEST(BinaryOpsTest, NanWinsMaximumAndMinimumAndIsUnordered) {
  ExpectResults({DT_FLOAT, DT_DOUBLE}, {kNan, 0, -kInf}, {0, kNan, 1},
                {{"Maximum", {kNan, kNan, 1}}, {"Minimum", {kNan, kNan, -kInf}}});
  ExpectResults({DT_FLOAT, DT_DOUBLE}, {kNan, kNan}, {0, kNan},
                {{"LessEqual", {0, 0}}, {"Equal", {0, 0}}, {"NotEqual", {1, 1}}}, DT_BOOL);
}

TEST(BinaryOpsTest, Pow) {
  ExpectResults({DT_INT8, DT_INT64, DT_FLOAT, DT_DOUBLE}, {-2, 0, 3}, {5, 0, 4},
                {{"Pow", {-32, 1, 81}}});
  EXPECT_TENSOR(RunOp("Pow", {Vector({-2.0f, 0.5f}), Scalar(3.0f)}), Vector({-8.0f, 0.125f}));
  EXPECT_ERROR(OpStatus("Pow", {Scalar(2), Scalar(-1)}), InvalidArgument, "negative power");
}

TEST(BinaryOpsTest, ComplexSquaredDifferenceIsTheSquaredMagnitude) {
  EXPECT_TENSOR(RunOp("SquaredDifference", {Scalar(complex64(2, 2)), Scalar(complex64(1, 0))}),
                Scalar(complex64(5, 0)));
}

TEST(BinaryOpsTest, Strings) {
  const Tensor column = Values<tstring>({2, 1}, {"a", "b"});
  const Tensor row = Vector<tstring>({"b", ""});
  EXPECT_TENSOR(RunOp("Add", {column, row}), Values<tstring>({2, 2}, {"ab", "a", "bb", "b"}));
  EXPECT_TENSOR(RunOp("Equal", {column, row}), Values<bool>({2, 2}, {false, false, true, false}));
}

TEST(BinaryOpsTest, Logic) {
  ExpectResults(
      {DT_BOOL}, {0, 0, 1, 1}, {0, 1, 0, 1},
      {{"LogicalAnd", {0, 0, 0, 1}}, {"LogicalOr", {0, 1, 1, 1}}, {"Equal", {1, 0, 0, 1}}});
}

TEST(BinaryOpsTest, EqualityOfIncompatibleShapesMayBeAScalar) {
  const AttrMap lenient = {{"incompatible_shape_error", false}};
  EXPECT_TENSOR(RunOp("Equal", {Iota({2}), Iota({3})}, lenient), Scalar(false));
  EXPECT_TENSOR(RunOp("NotEqual", {Iota({2}), Iota({3})}, lenient), Scalar(true));
  EXPECT_TENSOR(RunOp("Equal", {Iota({2}), Iota({1})}, lenient), Vector({true, false}));
  EXPECT_ERROR(OpStatus("Equal", {Iota({2}), Iota({3})}), InvalidArgument, "do not broadcast");
}

TEST(AddNTest, SumsAnyNumberOfInputs) {
  constexpr int64_t kLength = 5001;
  const Tensor x = Iota({kLength}, DT_INT32);
  for (const int count : {1, 2, 5}) {
    Tensor want = Iota({kLength}, DT_INT32);
    for (int32& value : want.values<int32>()) value *= count;
    EXPECT_TENSOR(RunOp("AddN", std::vector<Tensor>(count, x)), want);
  }
  EXPECT_TENSOR(RunOp("AddN", {Scalar(1.0f), Scalar(2.0f), Scalar(4.0f)}), Scalar(7.0f));
  EXPECT_ERROR(OpStatus("AddN", {Iota({2}), Iota({2}), Iota({1})}), InvalidArgument,
               "input 2 is [1]");
}

TEST(AddNTest, Shapes) {
  const ShapeInferenceTestOp op("AddN");
  INFER_OK(op, "[2,?];?;[?,3]", "[d0_0,d2_1]");
  INFER_ERROR("input 1 is [3]", op, "[2];[3]");
}

TEST(BiasAddTest, AddsAlongTheChannels) {
  const Tensor x = Iota({1, 2, 2});
  const Tensor bias = Vector<float>({10, 20});
  EXPECT_TENSOR(RunOp("BiasAdd", {x, bias}), Values<float>({1, 2, 2}, {10, 21, 12, 23}));
  EXPECT_TENSOR(RunOp("BiasAddV1", {x, bias}), Values<float>({1, 2, 2}, {10, 21, 12, 23}));
  EXPECT_TENSOR(RunOp("BiasAdd", {x, bias}, {{"data_format", "NCHW"}}),
                Values<float>({1, 2, 2}, {10, 11, 22, 23}));
  EXPECT_TENSOR(RunOp("BiasAdd", {Iota({0, 2}), bias}), Iota({0, 2}));
  EXPECT_ERROR(OpStatus("BiasAdd", {x, Iota({1})}), InvalidArgument, "as long as dimension 2");
  EXPECT_ERROR(OpStatus("BiasAdd", {bias, bias}), InvalidArgument, "at least 2 dimensions");
}

TEST(BiasAddTest, Shapes) {
  const ShapeInferenceTestOp op("BiasAdd");
  INFER_OK(op, "[?,?];[3]", "[d0_0,d1_0]");
  INFER_OK(op, "?;[3]", "in0");
  INFER_ERROR("bias", op, "[2,3];[4]");
  INFER_OK(ShapeInferenceTestOp("BiasAdd", {{"data_format", "NCHW"}}), "[1,?,5];[3]",
           "[d0_0,d1_0,d0_2]");
}

TEST(SelectTest, MovesElementsOfEverySize) {
  for (const DataType dtype : {DT_INT8, DT_HALF, DT_FLOAT, DT_COMPLEX64, DT_COMPLEX128}) {
    EXPECT_TENSOR(
        RunOp("Select", {Vector({true, false}), Numbers(dtype, {2}, {5, 6}), Iota({2}, dtype)}),
        Numbers(dtype, {2}, {5, 1}));
  }
  EXPECT_TENSOR(
      RunOp("SelectV2", {Vector({true, false}), Vector<tstring>({"a", "b"}), Scalar<tstring>("c")}),
      Vector<tstring>({"a", "c"}));
}

TEST(SelectTest, AVectorChoosesRowsButInSelectV2Columns) {
  const std::vector<Tensor> inputs = {Vector({true, false}), Values<float>({2, 2}, {5, 6, 7, 8}),
                                      Iota({2, 2})};
  EXPECT_TENSOR(RunOp("Select", inputs), Values<float>({2, 2}, {5, 6, 2, 3}));
  EXPECT_TENSOR(RunOp("SelectV2", inputs), Values<float>({2, 2}, {5, 1, 7, 3}));
  EXPECT_TENSOR(RunOp("Select", {Scalar(false), inputs[1], inputs[2]}), inputs[2]);
}

TEST(SelectTest, DoesNotBroadcast) {
  EXPECT_ERROR(OpStatus("Select", {Scalar(true), Iota({2}), Iota({1})}), InvalidArgument,
               "same shape");
  EXPECT_ERROR(OpStatus("Select", {Vector({true}), Iota({2, 1}), Iota({2, 1})}), InvalidArgument,
               "condition must");
}

TEST(SelectTest, Shapes) {
  const ShapeInferenceTestOp op("Select");
  INFER_OK(op, "[4];[?,?];[?,3]", "[d0_0,d2_1]");
  INFER_OK(op, "[4,5];?;?", "in0");
  INFER_OK(op, "[4];?;?", "?|in1");
  INFER_ERROR("condition must", op, "[4];[];[]");
  INFER_OK(ShapeInferenceTestOp("SelectV2"), "[2,1,1];[3,1];[?]", "[d0_0,d1_0,d2_0]");
}

TEST(AccumulateTest, HoldsTheInputsToItsShape) {
  const Tensor x = Iota({3});
  EXPECT_TENSOR(RunOp("AccumulateNV2", {x, x, x}, {{"shape", PartialTensorShape({kUnknownDim})}}),
                Vector<float>({0, 3, 6}));
  EXPECT_ERROR(OpStatus("AccumulateNV2", {x}, {{"shape", PartialTensorShape({2})}}),
               InvalidArgument, "must have shape [2]");
}

TEST(CrossTest, IsRightHanded) {
  for (const DataType dtype : {DT_HALF, DT_DOUBLE, DT_INT8}) {
    EXPECT_TENSOR(RunOp("Cross", {Numbers(dtype, {2, 3}, {1, 0, 0, 1, 2, 3}),
                                  Numbers(dtype, {2, 3}, {0, 1, 0, 4, 5, 6})}),
                  Numbers(dtype, {2, 3}, {0, 0, 1, -3, 6, -3}));
  }
  EXPECT_ERROR(OpStatus("Cross", {Iota({2}), Iota({2})}), InvalidArgument, "[3]");
  EXPECT_ERROR(OpStatus("Cross", {Iota({3}), Iota({1, 3})}), InvalidArgument, "b must");
}

TEST(NextAfterTest, MovesByOneUnit) {
  EXPECT_TENSOR(RunOp("NextAfter", {Scalar(1.0f), Vector<float>({2, 1, 0})}),
                Vector<float>({1 + 0x1p-23f, 1, 1 - 0x1p-24f}), 0);
}

TEST(ApproximateEqualTest, DoesNotBroadcast) {
  const Tensor x = Vector<double>({1, 1, NAN});
  EXPECT_TENSOR(
      RunOp("ApproximateEqual", {x, Vector<double>({1.25, 2, NAN})}, {{"tolerance", 0.5f}}),
      Vector<bool>({true, false, false}));
  EXPECT_ERROR(OpStatus("ApproximateEqual", {x, Scalar(1.0)}), InvalidArgument, "y must");
}

}  // namespace
}  // namespace graphrun::test
