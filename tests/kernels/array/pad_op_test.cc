#include "tests/support/naive_array.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor Paddings(const Dims& amounts) {
  return IndexVector(amounts).Reshaped({std::ssize(amounts) / 2, 2});
}

TEST(PadOpTest, MatchesNaivePadding) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    Dims sizes = RandomSizes(random, trial % 5, 0, 5);
    const Tensor x = RandomTensor(random, TensorShape(sizes));
    const Dims amounts = RandomSizes(random, 2 * std::ssize(sizes), 0, 2);
    for (size_t i = 0; i < amounts.size(); ++i) sizes[i / 2] += amounts[i];
    const Tensor want = Tabulate(sizes, [&](Dims index) {
      for (size_t axis = 0; axis < index.size(); ++axis) index[axis] -= amounts[2 * axis];
      return ElementAt(x, index);
    });
    EXPECT_TENSOR(RunOp("Pad", {x, Paddings(amounts)}), want, 0);
  }
}

TEST(PadOpTest, PadsWithAnyValue) {
  const Tensor x = Vector<tstring>({"a"});
  EXPECT_TENSOR(RunOp("Pad", {x, Paddings({1, 0})}), Vector<tstring>({"", "a"}));
  EXPECT_TENSOR(RunOp("PadV2", {x, Values({1, 2}, {1, 2}), Scalar<tstring>("-")}),
                Vector<tstring>({"-", "a", "-", "-"}));
}

TEST(PadOpTest, RejectsBadPaddings) {
  const Tensor x = Iota({2});
  EXPECT_ERROR(OpStatus("Pad", {x, Paddings({0, -1})}), InvalidArgument, "at least 0");
  EXPECT_ERROR(OpStatus("Pad", {x, Paddings({1L << 62, 1L << 62})}), InvalidArgument, "overflows");
  EXPECT_ERROR(OpStatus("Pad", {Iota({}), Paddings({1, 1})}), InvalidArgument, "shape [0,2]");
  EXPECT_ERROR(OpStatus("PadV2", {x, Paddings({1, 1}), Iota({1})}), InvalidArgument,
               "constant_values");
}

TEST(PadOpTest, InfersShapes) {
  ShapeInferenceTestOp op("Pad");
  INFER_OK(op, "?;[3,2]", "[?,?,?]");
  INFER_ERROR("paddings must have shape [1,2]", op, "[4];[3,2]");
  const Tensor paddings = Paddings({0, 0, 1, 2, 1, 0});
  op.input_tensors = {nullptr, &paddings};
  INFER_OK(op, "[?,4,?];[3,2]", "[d0_0,7,?]");
}

TEST(MirrorPadOpTest, MatchesNaiveMirroring) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const int gap = trial % 2;
    Dims sizes = RandomSizes(random, trial % 5, 1, 4);
    const Tensor x = RandomTensor(random, TensorShape(sizes));
    Dims amounts;
    for (int i = 0; i < 2 * x.dims(); ++i) {
      amounts.push_back(RandomInt(random, 0, x.dim_size(i / 2) - gap));
      sizes[i / 2] += amounts.back();
    }
    const Tensor want = Tabulate(sizes, [&](Dims index) {
      for (int axis = 0; axis < x.dims(); ++axis) {
        const int64_t i = index[axis] - amounts[2 * axis];
        index[axis] = std::min(i < 0 ? gap - 1 - i : i, 2 * x.dim_size(axis) - 1 - gap - i);
      }
      return ElementAt(x, index);
    });
    EXPECT_TENSOR(
        RunOp("MirrorPad", {x, Paddings(amounts)}, {{"mode", gap == 1 ? "REFLECT" : "SYMMETRIC"}}),
        want, 0);
  }
}

TEST(MirrorPadOpTest, RejectsMoreThanThereIsToMirror) {
  EXPECT_ERROR(OpStatus("MirrorPad", {Iota({2}), Paddings({2, 0})}, {{"mode", "REFLECT"}}),
               InvalidArgument, "less than the sizes [2]");
  EXPECT_ERROR(OpStatus("MirrorPad", {Iota({2}), Paddings({0, 3})}, {{"mode", "SYMMETRIC"}}),
               InvalidArgument, "at most the sizes [2]");
}

TEST(TileOpTest, MatchesNaiveTiling) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    Dims sizes = RandomSizes(random, trial % 5, 1, 3);
    const Tensor x = RandomTensor(random, TensorShape(sizes));
    const Dims multiples = RandomSizes(random, x.dims(), trial % 7 == 0 ? 0 : 1, 3);
    for (int axis = 0; axis < x.dims(); ++axis) sizes[axis] *= multiples[axis];
    const Tensor want = Tabulate(sizes, [&](Dims index) {
      for (int axis = 0; axis < x.dims(); ++axis) index[axis] %= x.dim_size(axis);
      return ElementAt(x, index);
    });
    EXPECT_TENSOR(RunOp("Tile", {x, IndexVector(multiples)}), want, 0);
  }
}

TEST(TileOpTest, RejectsBadMultiples) {
  const auto status = [](const Dims& multiples) {
    return OpStatus("Tile", {Iota({2, 2}), IndexVector(multiples)});
  };
  EXPECT_ERROR(status({1}), InvalidArgument, "multiples must have shape [2]");
  EXPECT_ERROR(status({1, -1}), InvalidArgument, "at least 0");
  EXPECT_ERROR(status({1, 1L << 62}), InvalidArgument, "overflows");
  EXPECT_ERROR(status({1L << 40, 1L << 40}), InvalidArgument, "2^63");
}

TEST(TileOpTest, InfersShapes) {
  ShapeInferenceTestOp op("Tile");
  INFER_OK(op, "[2,0];[?]", "[?,0]");
  const Tensor multiples = Vector({1, 3, 0});
  op.input_tensors = {nullptr, &multiples};
  INFER_OK(op, "[?,2,?];[3]", "[d0_0,6,0]");
}

TEST(BroadcastToOpTest, RepeatsAlongNewAndUnitAxes) {
  EXPECT_TENSOR(RunOp("BroadcastTo", {Iota({2, 1}), Vector({2, 2, 2})}),
                Values<float>({2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_TENSOR(RunOp("BroadcastTo", {Iota({1}), Vector({0})}), Iota({0}));
  EXPECT_ERROR(OpStatus("BroadcastTo", {Iota({0}), Vector({1})}), InvalidArgument, "[0] to [1]");
  EXPECT_ERROR(OpStatus("BroadcastTo", {Iota({1, 1}), Vector({2})}), InvalidArgument, "to [2]");
  EXPECT_ERROR(OpStatus("BroadcastTo", {Iota({1}), Vector({-1})}), InvalidArgument, "at least 0");
  INFER_OK(ShapeInferenceTestOp("BroadcastTo"), "[1,?,3];[4]", "[?,?,?,3]");
}

TEST(FillOpTest, RepeatsAValue) {
  EXPECT_TENSOR(RunOp("Fill", {Vector({1, 2}), Scalar<tstring>("a")}),
                Values<tstring>({1, 2}, {"a", "a"}));
  EXPECT_TENSOR(RunOp("Fill", {IndexVector({}), Scalar(7)}), Scalar(7));
  EXPECT_ERROR(OpStatus("Fill", {Vector({-1}), Scalar(7)}), InvalidArgument, "at least 0");
  EXPECT_ERROR(OpStatus("Fill", {Vector({1}), Vector({7, 7})}), InvalidArgument, "value must");
  EXPECT_ERROR(OpStatus("Fill", {IndexVector({1L << 61}), Scalar(7)}), ResourceExhausted, "memory");
  INFER_OK(ShapeInferenceTestOp("Fill"), "[2];[]", "[?,?]");
  INFER_ERROR("the limit is 254", ShapeInferenceTestOp("Fill"), "[1000000000000];[]");
}

TEST(FillOpTest, TakesLegacyScalarsAndVectorsForEachOther) {
  EXPECT_TENSOR(RunOp("Fill", {Scalar(2), Vector({7})}), Vector({7, 7}));
}

TEST(ZerosLikeOpTest, GivesZerosAndOnesLikeGivesOnes) {
  for (const DataType dtype : {DT_BOOL, DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_UINT64, DT_COMPLEX128}) {
    EXPECT_TENSOR(RunOp("ZerosLike", {Iota({3}, dtype)}), Numbers(dtype, {3}, {0, 0, 0}), 0);
    EXPECT_TENSOR(RunOp("OnesLike", {Iota({3}, dtype)}), Numbers(dtype, {3}, {1, 1, 1}), 0);
  }
  EXPECT_TENSOR(RunOp("ZerosLike", {Vector<tstring>({"a"})}), Vector<tstring>({""}));
  EXPECT_ERROR(OpStatus("ZerosLike", {Tensor(DT_RESOURCE, {})}), Unimplemented, "resource");
}

TEST(MirrorPadGradTest, AddsTheMarginsToWhatTheyMirror) {
  const Tensor padded = Vector<int32>({1, 2, 4, 8, 16, 32});
  const Tensor paddings = Values<int32>({1, 2}, {2, 1});
  EXPECT_TENSOR(RunOp("MirrorPadGrad", {padded, paddings}, {{"mode", "REFLECT"}}),
                Vector<int32>({4, 42, 17}));
  EXPECT_TENSOR(RunOp("MirrorPadGrad", {padded, paddings}, {{"mode", "SYMMETRIC"}}),
                Vector<int32>({6, 9, 48}));
  EXPECT_ERROR(OpStatus("MirrorPadGrad", {Iota({5}), paddings}, {{"mode", "REFLECT"}}),
               InvalidArgument, "less than");
  EXPECT_ERROR(OpStatus("MirrorPadGrad", {Iota({2}), paddings}, {{"mode", "REFLECT"}}),
               InvalidArgument, "exceed");
}

}  // namespace
}  // namespace graphrun::test
