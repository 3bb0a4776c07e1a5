#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(DiagonalTest, TheFirstVersionsMeanTheMainDiagonal) {
  for (const std::string prefix : {"Matrix", "BatchMatrix"}) {
    EXPECT_TENSOR(RunOp(prefix + "Diag", {Values<int32>({1, 2}, {1, 2})}),
                  Values<int32>({1, 2, 2}, {1, 0, 0, 2}));
    EXPECT_TENSOR(RunOp(prefix + "DiagPart", {Iota({2, 3})}), Vector<float>({0, 4}));
    EXPECT_TENSOR(RunOp(prefix + "SetDiag", {Iota({2, 3}), Vector<float>({8, 9})}),
                  Values<float>({2, 3}, {8, 1, 2, 3, 9, 5}));
    EXPECT_ERROR(OpStatus(prefix + "SetDiag", {Iota({2, 3}), Iota({3})}), InvalidArgument,
                 "diagonal must have shape [2]");
  }
}

TEST(DiagonalTest, ShortDiagonalsAreAligned) {
  const Tensor matrix = Values<int32>({2, 2}, {1, 2, 3, 4});
  const Tensor blank = Values<int32>({2, 2}, {0, 0, 0, 0});
  const Tensor k = Vector({-1, 1});
  for (const auto& [version, packed] :
       {std::pair<std::string, Tensor>{"V2", Values<int32>({3, 2}, {2, 9, 1, 4, 3, 9})},
        {"V3", Values<int32>({3, 2}, {9, 2, 1, 4, 3, 9})}}) {
    EXPECT_TENSOR(RunOp("MatrixDiagPart" + version, {matrix, k, Scalar(9)}), packed);
    EXPECT_TENSOR(RunOp("MatrixDiag" + version, {packed, k, Scalar(-1), Scalar(-1), Scalar(0)}),
                  matrix);
    EXPECT_TENSOR(RunOp("MatrixSetDiag" + version, {blank, packed, k}), matrix);
  }
  EXPECT_TENSOR(RunOp("MatrixDiagPartV3", {matrix, k, Scalar(9)}, {{"align", "LEFT_RIGHT"}}),
                Values<int32>({3, 2}, {2, 9, 1, 4, 9, 3}));
}

TEST(DiagonalTest, TheMatrixMustFitItsDiagonals) {
  const auto inputs = [](int rows, int columns) {
    return std::vector{Vector({1}), Scalar(1), Scalar(rows), Scalar(columns), Scalar(9)};
  };
  EXPECT_TENSOR(RunOp("MatrixDiagV3", inputs(-1, -1)), Values<int32>({2, 2}, {9, 1, 9, 9}));
  EXPECT_TENSOR(RunOp("MatrixDiagV3", inputs(-1, 3)), Values<int32>({1, 3}, {9, 1, 9}));
  EXPECT_ERROR(OpStatus("MatrixDiagV3", inputs(2, 3)), InvalidArgument, "do not have length 1");
  EXPECT_ERROR(OpStatus("MatrixDiagPartV3", {Iota({2, 2}), Scalar(2), Scalar(0.0f)}),
               InvalidArgument, "no diagonal 2");
  EXPECT_ERROR(OpStatus("MatrixDiagPartV3", {Iota({2, 2}), Vector({1, 0}), Scalar(0.0f)}),
               InvalidArgument, "decrease");
}

TEST(MatrixBandPartTest, ANegativeWidthKeepsTheWholeTriangle) {
  for (const char* op : {"MatrixBandPart", "BatchMatrixBandPart"}) {
    EXPECT_TENSOR(RunOp(op, {Iota({4, 2}), Scalar<int64>(1), Scalar<int64>(-1)}),
                  Values<float>({4, 2}, {0, 1, 2, 3, 0, 5, 0, 0}));
    EXPECT_ERROR(OpStatus(op, {Iota({2, 2}), Scalar<int64>(3), Scalar<int64>(0)}), InvalidArgument,
                 "num_lower");
  }
}

TEST(DiagTest, PairsEachAxisWithOneInTheSecondHalf) {
  EXPECT_TENSOR(RunOp("Diag", {Values<int32>({2, 1}, {5, 6})}),
                Values<int32>({2, 1, 2, 1}, {5, 0, 0, 6}));
  EXPECT_TENSOR(RunOp("DiagPart", {Iota({2, 2, 2, 2})}), Values<float>({2, 2}, {0, 5, 10, 15}));
  EXPECT_ERROR(OpStatus("Diag", {Scalar(1)}), InvalidArgument, "rank 1 or more");
  EXPECT_ERROR(OpStatus("DiagPart", {Iota({2})}), InvalidArgument, "even rank");
  EXPECT_ERROR(OpStatus("DiagPart", {Iota({2, 3})}), InvalidArgument, "second half");
}

}  // namespace
}  // namespace graphrun::test
