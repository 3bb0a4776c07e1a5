#include "tests/support/naive_array.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(PackOpTest, StacksAndUnpackUndoesIt) {
  const std::vector<Tensor> parts = {Vector<tstring>({"a", "b"}), Vector<tstring>({"c", "d"})};
  const Tensor packed = RunOp("Pack", parts, {{"axis", -1}});
  EXPECT_TENSOR(packed, Values<tstring>({2, 2}, {"a", "c", "b", "d"}));
  const std::vector<Tensor> unpacked = RunOpOutputs("Unpack", {packed}, {{"num", 2}, {"axis", 1}});
  EXPECT_TENSOR(unpacked[0], parts[0]);
  EXPECT_TENSOR(unpacked[1], parts[1]);
  EXPECT_TENSOR(RunOp("Pack", {Scalar(3), Scalar(4)}), Vector({3, 4}));
  EXPECT_TRUE(RunOpOutputs("Unpack", {Iota({0, 2})}, {{"num", 0}}).empty());
}

TEST(PackOpTest, RejectsMismatches) {
  EXPECT_ERROR(OpStatus("Pack", {Iota({2}), Iota({3})}), InvalidArgument, "shapes must be equal");
  EXPECT_ERROR(OpStatus("Pack", {Iota({2})}, {{"axis", 2}}), InvalidArgument, "axis 2");
  EXPECT_ERROR(OpStatus("Unpack", {Iota({2})}, {{"num", 3}}), InvalidArgument, "must have size 3");
  EXPECT_ERROR(OpStatus("Unpack", {Iota({})}, {{"num", 1}}), InvalidArgument, "rank 0");
}

TEST(PackOpTest, InfersShapes) {
  const ShapeInferenceTestOp pack("Pack", {{"axis", 1}});
  INFER_OK(pack, "?;[?,?];[4,?]", "[4,3,d1_1]");
  INFER_OK(pack, "?;?", "?");
  INFER_ERROR("found [?] and, for value 1, [?,?]", pack, "[?];[?,?]");
  INFER_OK(ShapeInferenceTestOp("Unpack", {{"num", 2}}), "[?,?]", "[d0_1];[d0_1]");
}

TEST(ConcatOpTest, MatchesNaiveAndSplitVUndoesIt) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Dims sizes = RandomSizes(random, RandomInt(random, 1, 4), 1, 5);
    const int axis = RandomInt(random, 0, std::ssize(sizes) - 1);
    const Dims lengths = RandomSizes(random, 3, 0, 9);
    std::vector<Tensor> inputs;
    for (const int64_t length : lengths) {
      sizes[axis] = length;
      inputs.push_back(RandomTensor(random, TensorShape(sizes)));
    }
    sizes[axis] = lengths[0] + lengths[1] + lengths[2];
    const Tensor want = Tabulate(sizes, [&](Dims index) {
      int part = 0;
      while (index[axis] >= lengths[part]) index[axis] -= lengths[part++];
      return ElementAt(inputs[part], index);
    });
    inputs.push_back(Scalar<int64>(axis - std::ssize(sizes)));
    EXPECT_TENSOR(RunOp("ConcatV2", inputs), want, 0);

    const Tensor splits = IndexVector({lengths[0], -1, lengths[2]});
    const auto parts = RunOpOutputs("SplitV", {want, splits, Scalar(axis)}, {{"num_split", 3}});
    for (int i = 0; i < 3; ++i) EXPECT_TENSOR(parts[i], inputs[i], 0);
  }
}

TEST(ConcatOpTest, TakesALegacyVectorAsAxis) {
  EXPECT_TENSOR(RunOp("Concat", {Vector({0}), Vector({1, 2}), Vector({3})}), Vector({1, 2, 3}));
}

TEST(ConcatOpTest, RejectsMismatches) {
  const auto status = [](const Tensor& a, const Tensor& b, const Tensor& axis) {
    return OpStatus("ConcatV2", {a, b, axis});
  };
  EXPECT_ERROR(status(Iota({}), Iota({}), Scalar(0)), InvalidArgument, "scalars");
  EXPECT_ERROR(status(Iota({2, 3}), Iota({0, 2}), Scalar(0)), InvalidArgument, "off axis 0");
  EXPECT_ERROR(status(Iota({2, 3}), Iota({0}), Scalar(0)), InvalidArgument, "off axis 0");
  EXPECT_ERROR(status(Iota({2}), Iota({2}), Scalar(1)), InvalidArgument, "axis 1");
  EXPECT_ERROR(status(Iota({2}), Iota({2}), Vector({0, 0})), InvalidArgument, "found [2]");
  const Tensor long_and_empty(DT_FLOAT, {0, 1L << 62});
  EXPECT_ERROR(status(long_and_empty, long_and_empty, Scalar(1)), InvalidArgument, "overflows");
}

TEST(ConcatOpTest, InfersShapes) {
  ShapeInferenceTestOp op("Concat");
  INFER_OK(op, "[];?;[2,3]", "[?,?]");
  const Tensor axis = Scalar(-1);
  op.input_tensors = {&axis};
  INFER_OK(op, "[];[?,?,2];[?,5,3]", "[d1_0,5,5]");
  INFER_OK(op, "[];?;[2,3]", "[2,?]");
}

TEST(SplitOpTest, CutsEqualParts) {
  const auto parts = RunOpOutputs("Split", {Scalar(-1), Iota({2, 4})}, {{"num_split", 2}});
  EXPECT_TENSOR(parts[0], Values<float>({2, 2}, {0, 1, 4, 5}));
  EXPECT_TENSOR(parts[1], Values<float>({2, 2}, {2, 3, 6, 7}));
  EXPECT_ERROR(OpStatus("Split", {Scalar(0), Iota({3})}, {{"num_split", 2}}), InvalidArgument,
               "divisible by 2, found 3");
}

TEST(SplitOpTest, RejectsSizesThatDoNotAddUp) {
  const auto status = [](const Tensor& sizes) {
    return OpStatus("SplitV", {Iota({4}), sizes, Scalar(0)}, {{"num_split", 2}});
  };
  EXPECT_OK(status(Vector<int8>({1, 3})));
  EXPECT_ERROR(status(Vector({1, 2})), InvalidArgument, "must add up to 4");
  EXPECT_ERROR(status(Vector({5, -1})), InvalidArgument, "must add up to 4");
  EXPECT_ERROR(status(Vector({6, -2})), InvalidArgument, "at least -1");
  EXPECT_ERROR(status(Vector({-1, -1})), InvalidArgument, "only one");
  EXPECT_ERROR(status(Vector({4})), InvalidArgument, "must have shape [2]");
}

TEST(SplitOpTest, InfersShapes) {
  const Tensor axis = Scalar(1);
  const Tensor sizes = Vector({2, -1});
  ShapeInferenceTestOp split("Split", {{"num_split", 2}});
  INFER_OK(split, "[];[4,6]", "[?,?];[?,?]");
  INFER_OK(split, "[];[6]", "[3];[3]");
  split.input_tensors = {&axis};
  INFER_OK(split, "[];[?,6]", "[d1_0,3];[d1_0,3]");

  ShapeInferenceTestOp split_v("SplitV", {{"num_split", 2}});
  split_v.input_tensors = {nullptr, nullptr, &axis};
  INFER_OK(split_v, "[4,6];[2];[]", "[4,?];[4,?]");
  split_v.input_tensors[1] = &sizes;
  INFER_OK(split_v, "[?,6];[2];[]", "[d0_0,2];[d0_0,4]");
  INFER_OK(split_v, "[4,?];[2];[]", "[4,2];[4,?]");
}

TEST(ConcatOffsetTest, AddsUpTheSizesAlongTheAxis) {
  const auto offsets =
      RunOpOutputs("ConcatOffset", {Scalar(-1), Vector({2, 3}), Vector({2, 4}), Vector({2, 1})});
  EXPECT_TENSOR(offsets[0], Vector({0, 0}));
  EXPECT_TENSOR(offsets[2], Vector({0, 7}));
  EXPECT_ERROR(OpStatus("ConcatOffset", {Scalar(0), Vector({2, 3}), Vector({2, 4})}),
               InvalidArgument, "[?,3]");
}

TEST(ParallelConcatTest, JoinsSingleRowsIntoTheDeclaredShape) {
  const Tensor row = Iota({1, 2});
  const auto shaped = [](int64_t rows) {
    return AttrMap{{"shape", PartialTensorShape({rows, 2})}};
  };
  EXPECT_TENSOR(RunOp("ParallelConcat", {row, row}, shaped(2)),
                Values<float>({2, 2}, {0, 1, 0, 1}));
  EXPECT_TENSOR(RunOp("ParallelConcat", {row}, shaped(1)), row);
  EXPECT_ERROR(OpStatus("ParallelConcat", {row, row}, shaped(3)), InvalidArgument, "[3,2]");
  EXPECT_ERROR(OpStatus("ParallelConcat", {Iota({2, 2})}, shaped(2)), InvalidArgument, "Squeeze");
}

}  // namespace
}  // namespace graphrun::test
