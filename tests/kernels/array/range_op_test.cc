#include <limits>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

std::vector<Tensor> Operands(DataType dtype, double start, double limit, double delta) {
  return {Numbers(dtype, {}, {start}), Numbers(dtype, {}, {limit}), Numbers(dtype, {}, {delta})};
}

TEST(RangeTest, CountsUpAndDown) {
  for (const DataType dtype : {DT_INT32, DT_INT64, DT_FLOAT, DT_DOUBLE, DT_HALF, DT_BFLOAT16}) {
    EXPECT_TENSOR(RunOp("Range", Operands(dtype, 1, 8, 3)), Numbers(dtype, {3}, {1, 4, 7}));
    EXPECT_TENSOR(RunOp("Range", Operands(dtype, 2, -2, -2)), Numbers(dtype, {2}, {2, 0}));
    EXPECT_TENSOR(RunOp("Range", Operands(dtype, 2, 2, -1)), Iota({0}, dtype));
  }
}

TEST(RangeTest, TheSpanMayExceedTheType) {
  EXPECT_TENSOR(RunOp("Range", Operands(DT_INT64, -0x1p63, 0x1.8p62, 0x1p62)),
                Numbers(DT_INT64, {4}, {-0x1p63, -0x1p62, 0, 0x1p62}));
}

TEST(RangeTest, Uint64GoesBeyondInt64) {
  constexpr uint64 kHalf = uint64{1} << 63;
  EXPECT_TENSOR(RunOp("Range", {Scalar(kHalf - 1), Scalar(kHalf + 2), Scalar<uint64>(2)}),
                Vector<uint64>({kHalf - 1, kHalf + 1}));
}

TEST(RangeTest, LengthHasTheRoundingErrorsOfTheType) {
  // A half's 0.1 is a little less than a tenth, so exact arithmetic would take an eleventh step.
  EXPECT_EQ(RunOp("Range", Operands(DT_HALF, 0, 1, 0.1)).NumElements(), 10);
}

TEST(RangeTest, ErrorsDoNotAddUp) {
  const Tensor range = RunOp("Range", Operands(DT_FLOAT, 0, 2000, 0.1));
  EXPECT_EQ(range.values<float>().back(), 19999 * 0.1f);
}

TEST(RangeTest, OperandsMayBeVectorsOfOneElement) {
  EXPECT_TENSOR(RunOp("Range", {Vector({0}), Vector({2}), Scalar(1)}), Vector({0, 1}));
  EXPECT_ERROR(OpStatus("Range", {Scalar(0), Vector({2, 3}), Scalar(1)}), InvalidArgument,
               "limit must be a scalar");
}

TEST(RangeTest, RejectsRangesWithoutAnEnd) {
  using Limits = std::numeric_limits<double>;
  EXPECT_ERROR(OpStatus("Range", Operands(DT_INT32, 0, 1, 0)), InvalidArgument, "must not be 0");
  EXPECT_ERROR(OpStatus("Range", Operands(DT_INT32, 3, 0, 1)), InvalidArgument, "do not lead");
  EXPECT_ERROR(OpStatus("Range", Operands(DT_FLOAT, 0, Limits::quiet_NaN(), 1)), InvalidArgument,
               "do not lead");
  EXPECT_ERROR(OpStatus("Range", Operands(DT_FLOAT, 0, Limits::infinity(), 1)), InvalidArgument,
               "too many steps");
  EXPECT_ERROR(OpStatus("Range", Operands(DT_INT64, -0x1p63, 0x1p62, 1)), InvalidArgument,
               "too many steps");
}

TEST(RangeTest, Shapes) {
  ShapeInferenceTestOp op("Range");
  INFER_OK(op, "?;[];[]", "[?]");
  INFER_ERROR("delta must be a scalar", op, "[];[];[2]");
  const std::vector<Tensor> operands = Operands(DT_INT32, 1, 8, 3);
  op.input_tensors = {&operands[0], &operands[1], &operands[2]};
  INFER_OK(op, "[];[];[]", "[3]");
}

TEST(LinSpaceTest, IncludesBothEnds) {
  EXPECT_TENSOR(RunOp("LinSpace", {Scalar(1.0f), Scalar(-0.5f), Scalar(4)}),
                Vector<float>({1, 0.5, 0, -0.5}), 0);
  EXPECT_TENSOR(RunOp("LinSpace", {Scalar(1.0), Scalar(5.0), Scalar<int64>(1)}),
                Vector<double>({1}));
  EXPECT_ERROR(OpStatus("LinSpace", {Scalar(1.0), Scalar(5.0), Scalar(0)}), InvalidArgument, "num");
}

}  // namespace
}  // namespace graphrun::test
