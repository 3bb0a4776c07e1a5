#include "ops/array/reshape_shapes.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(ShapeOpTest, ReportsShapeSizeAndRank) {
  const Tensor x = Iota({2, 0, 3});
  EXPECT_TENSOR(RunOp("Shape", {x}), Vector<int32>({2, 0, 3}));
  EXPECT_TENSOR(RunOp("Size", {Iota({2, 3})}, {{"out_type", DT_INT64}}), Scalar<int64>(6));
  EXPECT_TENSOR(RunOp("Rank", {x}), Scalar(3));
  const std::vector<Tensor> shapes = RunOpOutputs("ShapeN", {Iota({}), Iota({4})});
  EXPECT_TENSOR(shapes[0], Vector<int32>({}));
  EXPECT_TENSOR(shapes[1], Vector<int32>({4}));
  INFER_OK(ShapeInferenceTestOp("ShapeN"), "?;[?,2]", "[?];[2]");
}

TEST(ShapeOpTest, RefusesASizeBeyondInt32) {
  const Tensor x(DT_FLOAT, {0, 1L << 40});
  EXPECT_ERROR(OpStatus("Shape", {x}), InvalidArgument, "does not fit in int32");
  EXPECT_TENSOR(RunOp("Shape", {x}, {{"out_type", DT_INT64}}), Vector<int64>({0, 1L << 40}));
}

TEST(ReshapeOpTest, SharesItsInputAndInfersOneSize) {
  const Tensor x = Iota({2, 6});
  const Tensor y = RunOp("Reshape", {x, Vector<int64>({3, -1, 2})});
  EXPECT_TENSOR(y, Iota({3, 2, 2}));
  EXPECT_TRUE(y.SharesBufferWith(x));
  EXPECT_TENSOR(RunOp("Reshape", {Iota({1, 1}), Vector<int32>({})}), Iota({}));
  EXPECT_TENSOR(RunOp("Reshape", {Iota({0, 6}), Vector({2, -1})}), Iota({2, 0}));
}

TEST(ReshapeOpTest, LeavesZerosOutWhenInferringASize) {
  EXPECT_TENSOR(RunOp("Reshape", {Iota({0, 6}), Vector({0, 2, -1})}), Iota({0, 2, 3}));
  EXPECT_TENSOR(RunOp("Reshape", {Iota({0, 5}), Vector({0, 2, -1})}), Iota({0, 2, 2}));
}

TEST(ReshapeOpTest, TakesALegacyScalarAsShape) {
  EXPECT_TENSOR(RunOp("Reshape", {Iota({2, 3}), Scalar(6)}), Iota({6}));
}

TEST(ReshapeOpTest, RejectsBadShapes) {
  const auto status = [](const Tensor& shape) { return OpStatus("Reshape", {Iota({6}), shape}); };
  EXPECT_ERROR(status(Vector({5})), InvalidArgument, "cannot reshape a tensor of shape [6] to [5]");
  EXPECT_ERROR(status(Vector({4, -1})), InvalidArgument, "to [4,-1]");
  EXPECT_ERROR(status(Vector({0, -1})), InvalidArgument, "to [0,-1]");
  EXPECT_ERROR(status(Vector({0, 6})), InvalidArgument, "to [0,6]");
  EXPECT_ERROR(status(Vector({-1, -1})), InvalidArgument, "only one size may be -1");
  EXPECT_ERROR(status(Vector({-2, -3})), InvalidArgument, "at least -1");
  EXPECT_ERROR(status(Vector<int64>({1L << 40, 1L << 40})), InvalidArgument, "2^63");
  EXPECT_ERROR(status(Values({1, 1}, {6})), InvalidArgument, "shape must have shape [?]");
}

TEST(ReshapeOpTest, InfersShapes) {
  ShapeInferenceTestOp op("Reshape");
  INFER_OK(op, "[6];[3]", "[?,?,?]");
  INFER_OK(op, "[6];[?]", "?");
  INFER_OK(op, "[2,3];[1]", "[6]");
  const Tensor shape = Vector({-1, 6});
  op.input_tensors = {nullptr, &shape};
  INFER_OK(op, "?;[2]", "[?,6]");
  INFER_OK(op, "[2,?,3];[2]", "[d0_1,6]");
  INFER_OK(op, "[?,4];[2]", "[?,6]");
  INFER_ERROR("cannot reshape", op, "[2,4];[2]");
}

TEST(ReshapeOpTest, CancelsUnknownDimensionsThatAreTheSame) {
  constexpr int64_t kBatch = -2;
  constexpr int64_t kOther = -3;
  const auto reshaped = [](int64_t from, int64_t to) {
    return ValueOf(ReshapeShape(Dims{from, 7, 7, 64}, {Dims{2}, {to, -1}, /*exact_bits=*/0b10}))
        .sizes();
  };
  EXPECT_EQ(reshaped(kBatch, kBatch), (Dims{kBatch, 3136}));
  EXPECT_EQ(reshaped(kBatch, kOther), (Dims{kOther, kUnknownDim}));
  EXPECT_EQ(reshaped(kUnknownDim, kUnknownDim), (Dims{kUnknownDim, kUnknownDim}));
  // Where it is not a -1, an empty batch allows any size.
  EXPECT_EQ(ValueOf(ReshapeShape(Dims{kBatch, 7}, {Dims{2}, {kBatch, kUnknownDim}}))[1],
            kUnknownDim);
}

TEST(ExpandDimsOpTest, InsertsAnAxis) {
  EXPECT_TENSOR(RunOp("ExpandDims", {Iota({2, 3}), Scalar(-1)}), Iota({2, 3, 1}));
  EXPECT_TENSOR(RunOp("ExpandDims", {Iota({2, 3}), Values<int64>({1, 1}, {1})}), Iota({2, 1, 3}));
  EXPECT_ERROR(OpStatus("ExpandDims", {Iota({2}), Scalar(2)}), InvalidArgument, "axis 2");
  EXPECT_ERROR(OpStatus("ExpandDims", {Iota({2}), Vector<int32>({})}), InvalidArgument,
               "one element");
  const Tensor highest_rank(DT_FLOAT, TensorShape(Dims(kMaxRank, 1)));
  EXPECT_ERROR(OpStatus("ExpandDims", {highest_rank, Scalar(0)}), InvalidArgument, "the limit");

  ShapeInferenceTestOp op("ExpandDims");
  INFER_OK(op, "[2,?];[]", "[?,?,?]");
  const Tensor axis = Scalar(1);
  op.input_tensors = {nullptr, &axis};
  INFER_OK(op, "[2,?];[]", "[2,1,d0_1]");
}

TEST(SqueezeOpTest, RemovesAxesOfSizeOne) {
  const Tensor x = Iota({1, 2, 1});
  EXPECT_TENSOR(RunOp("Squeeze", {x}), Iota({2}));
  EXPECT_TENSOR(RunOp("Squeeze", {x}, {{"squeeze_dims", Ints{-1, 2}}}), Iota({1, 2}));
  EXPECT_ERROR(OpStatus("Squeeze", {x}, {{"squeeze_dims", Ints{1}}}), InvalidArgument, "size 1");
  INFER_OK(ShapeInferenceTestOp("Squeeze"), "[1,?]", "?");
  INFER_OK(ShapeInferenceTestOp("Squeeze", {{"squeeze_dims", Ints{0}}}), "[?,?,1]", "[d0_1,1]");
}

}  // namespace
}  // namespace graphrun::test
