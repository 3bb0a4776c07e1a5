// Tests of transpose_op.cc and block_op.cc.
#include <numeric>

#include "tests/support/naive_array.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(TransposeOpTest, MatchesNaiveTransposition) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const int rank = trial % 8;
    const Tensor x = RandomTensor(random, TensorShape(RandomSizes(random, rank, 1, 10 - rank)));
    Dims permutation(rank);
    std::iota(permutation.begin(), permutation.end(), 0);
    std::shuffle(permutation.begin(), permutation.end(), random);
    Dims sizes;
    for (const int64_t axis : permutation) sizes.push_back(x.shape().dim_sizes()[axis]);
    const Tensor want = Tabulate(sizes, [&](const Dims& index) {
      Dims source(rank);
      for (int axis = 0; axis < rank; ++axis) source[permutation[axis]] = index[axis];
      return ElementAt(x, source);
    });
    EXPECT_TENSOR(RunOp("Transpose", {x, IndexVector(permutation)}), want, 0);
  }
}

TEST(TransposeOpTest, SharesItsInputWhenOnlyUnitAxesMove) {
  const Tensor x = Iota({2, 1, 3});
  const Tensor y = RunOp("Transpose", {x, Vector({1, 0, -1})});
  EXPECT_TENSOR(y, Iota({1, 2, 3}));
  EXPECT_TRUE(y.SharesBufferWith(x));
}

TEST(TransposeOpTest, RejectsWhatIsNoPermutation) {
  const Tensor x = Iota({2, 3});
  EXPECT_ERROR(OpStatus("Transpose", {x, Vector({0, -2})}), InvalidArgument, "axis 0 twice");
  EXPECT_ERROR(OpStatus("Transpose", {x, Vector({0, 2})}), InvalidArgument, "axis 2");
  EXPECT_ERROR(OpStatus("Transpose", {x, Vector({0})}), InvalidArgument, "must have shape [2]");
}

TEST(TransposeOpTest, InfersShapes) {
  ShapeInferenceTestOp op("Transpose");
  INFER_OK(op, "?;[2]", "[?,?]");
  INFER_OK(op, "[2,3];?", "[?,?]");
  const Tensor permutation = Vector({1, 0});
  op.input_tensors = {nullptr, &permutation};
  INFER_OK(op, "[?,3];[2]", "[3,d0_0]");
}

TEST(ReverseOpTest, ReversesFlaggedOrListedAxes) {
  const Tensor x = Iota({2, 3});
  EXPECT_TENSOR(RunOp("Reverse", {x, Vector({true, false})}),
                Values<float>({2, 3}, {3, 4, 5, 0, 1, 2}));
  EXPECT_TENSOR(RunOp("ReverseV2", {x, Vector({-1, 0})}),
                Values<float>({2, 3}, {5, 4, 3, 2, 1, 0}));
  EXPECT_TENSOR(RunOp("ReverseV2", {Iota({0, 2}), Vector({0})}), Iota({0, 2}));
  EXPECT_ERROR(OpStatus("Reverse", {x, Vector({true})}), InvalidArgument, "must have shape [2]");
  EXPECT_ERROR(OpStatus("ReverseV2", {x, Vector({1, -1})}), InvalidArgument, "axis 1 twice");
  INFER_OK(ShapeInferenceTestOp("Reverse"), "?;[2]", "[?,?]");
  INFER_OK(ShapeInferenceTestOp("ReverseV2"), "[?,2];?", "in0");
}

TEST(SpaceToBatchOpTest, MatchesNaiveAndBatchToSpaceUndoesIt) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const int axes = trial % 4;
    Dims sizes = RandomSizes(random, 1 + axes + RandomInt(random, 0, 1), 1, 4);
    const Tensor x = RandomTensor(random, TensorShape(sizes));
    const Dims blocks = RandomSizes(random, axes, 1, 3);
    Dims amounts = RandomSizes(random, 2L * axes, 0, 1);
    for (int i = 0; i < axes; ++i) {
      while ((sizes[i + 1] + amounts[2 * i] + amounts[2 * i + 1]) % blocks[i] != 0) {
        ++amounts[2 * i + 1];
      }
      sizes[i + 1] = (sizes[i + 1] + amounts[2 * i] + amounts[2 * i + 1]) / blocks[i];
      sizes[0] *= blocks[i];
    }
    const Tensor want = Tabulate(sizes, [&](Dims index) {
      int64_t offsets = index[0] / x.dim_size(0);
      index[0] %= x.dim_size(0);
      for (int i = axes - 1; i >= 0; offsets /= blocks[i--]) {
        index[i + 1] = index[i + 1] * blocks[i] + offsets % blocks[i] - amounts[2 * i];
      }
      return ElementAt(x, index);
    });
    const Tensor margins = IndexVector(amounts).Reshaped({axes, 2});
    EXPECT_TENSOR(RunOp("SpaceToBatchND", {x, IndexVector(blocks), margins}), want, 0);
    EXPECT_TENSOR(RunOp("BatchToSpaceND", {want, IndexVector(blocks), margins}), x, 0);
  }
}

TEST(SpaceToBatchOpTest, OlderOpsTakeSquareBlocksOfImages) {
  const Tensor x = Values({1, 1, 2, 1}, {1, 2});
  const Tensor margins = Values({2, 2}, {1, 0, 0, 0});
  const Tensor batched = Values({4, 1, 1, 1}, {0, 0, 1, 2});
  const AttrMap attrs = {{"block_size", 2}};
  EXPECT_TENSOR(RunOp("SpaceToBatch", {x, margins}, attrs), batched);
  EXPECT_TENSOR(RunOp("BatchToSpace", {batched, margins}, attrs), x);
  EXPECT_ERROR(OpStatus("SpaceToBatch", {Iota({1, 1, 2}), margins}, attrs), InvalidArgument,
               "rank 4");
  INFER_OK(ShapeInferenceTestOp("SpaceToBatch", attrs), "[2,4,4,?];[2,2]", "[8,?,?,d0_3]");
  INFER_OK(ShapeInferenceTestOp("BatchToSpace", attrs), "?;?", "[?,?,?,?]");
}

TEST(SpaceToBatchOpTest, RejectsBlocksThatDoNotFit) {
  const auto status = [](const char* op, int block, int margin) {
    return OpStatus(op, {Iota({2, 3}), Vector({block}), Values({1, 2}, {margin, margin})});
  };
  EXPECT_ERROR(status("SpaceToBatchND", 2, 0), InvalidArgument, "divisible by 2, found 3");
  EXPECT_ERROR(status("SpaceToBatchND", 0, 0), InvalidArgument, "at least 1");
  EXPECT_ERROR(status("BatchToSpaceND", 3, 0), InvalidArgument, "the batch must be divisible by 3");
  EXPECT_ERROR(status("BatchToSpaceND", 2, -1), InvalidArgument, "crops must be at least 0");
  EXPECT_ERROR(status("BatchToSpaceND", 2, 4), InvalidArgument, "cannot crop 4 and 4");
  EXPECT_OK(status("BatchToSpaceND", 2, 3));
  INFER_ERROR("a batch axis and 2 more", ShapeInferenceTestOp("SpaceToBatchND"), "[2,3];[2];?");
}

TEST(SpaceToDepthOpTest, MatchesNaiveAndDepthToSpaceUndoesIt) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const int64_t block = RandomInt(random, 2, 3);
    const Dims n = RandomSizes(random, 4, 1, 3);
    const Tensor x = RandomTensor(random, {n[0], n[1] * block, n[2] * block, n[3]});
    const Tensor y = Tabulate({n[0], n[1], n[2], block * block * n[3]}, [&](const Dims& i) {
      const int64_t offset = i[3] / n[3];
      return ElementAt(
          x, {i[0], i[1] * block + offset / block, i[2] * block + offset % block, i[3] % n[3]});
    });
    const auto check = [&](const char* format, const Tensor& space, const Tensor& depth) {
      const AttrMap attrs = {{"block_size", block}, {"data_format", format}};
      EXPECT_TENSOR(RunOp("SpaceToDepth", {space}, attrs), depth, 0) << format;
      EXPECT_TENSOR(RunOp("DepthToSpace", {depth}, attrs), space, 0) << format;
    };
    const auto nchw = [](const Tensor& t) { return RunOp("Transpose", {t, Vector({0, 3, 1, 2})}); };
    check("NHWC", x, y);
    check("NCHW", nchw(x), nchw(y));
  }
}

TEST(SpaceToDepthOpTest, KeepsVectorsOfChannelsTogether) {
  const AttrMap attrs = {{"block_size", 2}, {"data_format", "NCHW_VECT_C"}};
  const Tensor y = RunOp("SpaceToDepth", {Iota({1, 2, 2, 2, 4}, DT_QINT8)}, attrs);
  // Channel (offset in the block) * 8 + c holds channel c.
  std::vector<double> want;
  for (int channel = 0; channel < 32; ++channel) {
    const int offset = channel / 8;
    const int vector = channel % 8 / 4;
    want.push_back(vector * 16 + offset * 4 + channel % 4);
  }
  EXPECT_TENSOR(y, Numbers(DT_QINT8, {1, 8, 1, 1, 4}, want));
}

TEST(SpaceToDepthOpTest, InfersShapes) {
  const ShapeInferenceTestOp to_depth("SpaceToDepth", {{"block_size", 2}});
  INFER_OK(to_depth, "[?,4,?,3]", "[d0_0,2,?,12]");
  INFER_ERROR("divisible by 2, found 3", to_depth, "[1,4,3,1]");
  const ShapeInferenceTestOp to_space("DepthToSpace", {{"block_size", 2}, {"data_format", "NCHW"}});
  INFER_OK(to_space, "[?,8,3,?]", "[d0_0,2,6,?]");
  INFER_ERROR("the depth must be divisible by 4", to_space, "[1,6,1,1]");
  INFER_ERROR("rank 4", to_space, "[1,4,1]");
}

TEST(ConjugateTransposeTest, ConjugatesOnlyComplexNumbers) {
  const Tensor row = Values<complex64>({1, 2}, {{1, 2}, {3, -4}});
  EXPECT_TENSOR(RunOp("ConjugateTranspose", {row, Vector({1, 0})}),
                Values<complex64>({2, 1}, {{1, -2}, {3, 4}}));
  EXPECT_TENSOR(RunOp("ConjugateTranspose", {Iota({2, 2}), Vector({1, 0})}),
                Values<float>({2, 2}, {0, 2, 1, 3}));
}

TEST(RollTest, WrapsAroundAndAddsTheShiftsOfOneAxis) {
  EXPECT_TENSOR(RunOp("Roll", {Iota({4}), Scalar(-5), Scalar(0)}), Vector<float>({1, 2, 3, 0}));
  EXPECT_TENSOR(RunOp("Roll", {Iota({2, 3}), Vector({1, 2, 2}), Vector({0, 1, -1})}),
                Values<float>({2, 3}, {5, 3, 4, 2, 0, 1}));
  EXPECT_TENSOR(RunOp("Roll", {Iota({0, 2}), Scalar(1), Scalar(0)}), Iota({0, 2}));
  EXPECT_ERROR(OpStatus("Roll", {Iota({4}), Scalar(1), Scalar(1)}), InvalidArgument, "axis");
  EXPECT_ERROR(OpStatus("Roll", {Iota({4}), Vector({1, 1}), Vector({0})}), InvalidArgument,
               "shift");
}

TEST(ReverseSequenceTest, ReversesThePrefixOfEachSequence) {
  EXPECT_TENSOR(RunOp("ReverseSequence", {Iota({2, 3}), Vector({2, 0})}, {{"seq_dim", 1}}),
                Values<float>({2, 3}, {1, 0, 2, 3, 4, 5}));
  EXPECT_TENSOR(
      RunOp("ReverseSequence", {Iota({3, 2}), Vector({3, 1})}, {{"seq_dim", 0}, {"batch_dim", 1}}),
      Values<float>({3, 2}, {4, 1, 2, 3, 0, 5}));
  EXPECT_ERROR(OpStatus("ReverseSequence", {Iota({1, 3}), Vector({4})}, {{"seq_dim", 1}}),
               InvalidArgument, "[0, 3]");
  EXPECT_ERROR(OpStatus("ReverseSequence", {Iota({1, 3}), Vector({1})}, {{"seq_dim", 0}}),
               InvalidArgument, "two axes");
}

TEST(InvertPermutationTest, TakesOnlyPermutations) {
  EXPECT_TENSOR(RunOp("InvertPermutation", {Vector({2, 0, 1})}), Vector({1, 2, 0}));
  EXPECT_ERROR(OpStatus("InvertPermutation", {Vector({1, 1})}), InvalidArgument, "twice");
  EXPECT_ERROR(OpStatus("InvertPermutation", {Vector({0, 2})}), InvalidArgument, "[0, 2)");
}

}  // namespace
}  // namespace graphrun::test
