// Tests of slice_op.cc and gather_op.cc.
#include <limits>

#include "runtime/core/parallel.h"
#include "tests/support/naive_array.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(SliceOpTest, CutsABox) {
  EXPECT_TENSOR(RunOp("Slice", {Iota({3, 4}), Vector({1, 1}), Vector({-1, 2})}),
                Values<float>({2, 2}, {5, 6, 9, 10}));
  EXPECT_TENSOR(RunOp("Slice", {Iota({4}), Vector({4}), Vector({-1})}), Iota({0}));
  EXPECT_TENSOR(RunOp("Slice", {Iota({}), IndexVector({}), IndexVector({})}), Iota({}));
}

TEST(SliceOpTest, SharesOnlyWholeTensorsAndWholeCacheLines) {
  const Tensor x = Iota({3, 16});
  const auto slice = [&](const Dims& begin, const Dims& size) {
    return RunOp("Slice", {x, IndexVector(begin), IndexVector(size)});
  };
  EXPECT_EQ(slice({0, 0}, {3, 16}).data(), x.data());
  EXPECT_EQ(slice({1, 0}, {2, 16}).data(), x.data<float>() + 16);
  EXPECT_FALSE(slice({1, 0}, {1, 3}).SharesBufferWith(x));
}

TEST(SliceOpTest, RejectsABoxOutsideTheInput) {
  const auto status = [](const Dims& begin, const Dims& size) {
    return OpStatus("Slice", {Iota({4}), IndexVector(begin), IndexVector(size)});
  };
  EXPECT_ERROR(status({5}, {-1}), InvalidArgument, "reaches outside shape [4]");
  EXPECT_ERROR(status({1}, {std::numeric_limits<int64>::max()}), InvalidArgument, "outside");
  EXPECT_ERROR(status({-1}, {1}), InvalidArgument, "begin must be at least 0");
  EXPECT_ERROR(status({0}, {-2}), InvalidArgument, "size must be at least -1");
  EXPECT_ERROR(status({0, 0}, {1, 1}), InvalidArgument, "rank 2");
  EXPECT_ERROR(status({0}, {}), InvalidArgument, "must have shape [1]");
}

TEST(SliceOpTest, InfersShapes) {
  ShapeInferenceTestOp op("Slice");
  INFER_OK(op, "?;[?];[2]", "[?,?]");
  const Tensor begin = Vector({0, 1, 1});
  const Tensor size = Vector({-1, -1, 2});
  op.input_tensors = {nullptr, nullptr, &size};
  INFER_OK(op, "[4,4,4];[3];[3]", "[?,?,2]");
  op.input_tensors[1] = &begin;
  INFER_OK(op, "[?,4,?];[3];[3]", "[d0_0,3,2]");
}

std::vector<Tensor> SliceInputs(const Tensor& x, const Dims& begin, const Dims& end,
                                const Dims& strides) {
  return {x, IndexVector(begin), IndexVector(end), IndexVector(strides)};
}

// The indices that begin:end:step picks from `size`, found by testing each.
std::vector<double> NaiveRange(int64_t size, int64_t begin, int64_t end, int64_t step) {
  if (begin < 0) begin += size;
  if (end < 0) end += size;
  std::vector<double> picked;
  int64_t inside = 0;
  for (int64_t n = 0; n < size; ++n) {
    const int64_t i = step > 0 ? n : size - 1 - n;
    const bool is_inside = step > 0 ? begin <= i && i < end : end < i && i <= begin;
    if (is_inside && inside++ % step == 0) picked.push_back(static_cast<double>(i));
  }
  return picked;
}

TEST(StridedSliceOpTest, MatchesNaiveRanges) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const int64_t size = RandomInt(random, 0, 6);
    const int64_t begin = RandomInt(random, -8, 8);
    const int64_t end = RandomInt(random, -8, 8);
    const int64_t step = RandomInt(random, 1, 3) * (trial % 2 == 0 ? 1 : -1);
    const int begin_mask = RandomInt(random, 0, 1);
    const int end_mask = RandomInt(random, 0, 1);
    const int64_t far = 100 * step;
    const auto want = NaiveRange(size, begin_mask ? -far : begin, end_mask ? far : end, step);
    EXPECT_TENSOR(RunOp("StridedSlice", SliceInputs(Iota({size}), {begin}, {end}, {step}),
                        {{"begin_mask", begin_mask}, {"end_mask", end_mask}}),
                  Numbers(DT_FLOAT, {std::ssize(want)}, want));
  }
}

TEST(StridedSliceOpTest, HandlesEllipsisNewAxesAndIndices) {
  // x[None, ..., -1]
  EXPECT_TENSOR(
      RunOp("StridedSlice", SliceInputs(Iota({2, 1, 3}), {0, 0, -1}, {0, 0, 0}, {0, 0, 1}),
            {{"new_axis_mask", 1}, {"ellipsis_mask", 2}, {"shrink_axis_mask", 4}}),
      Values<float>({1, 2, 1}, {2, 5}));
  EXPECT_TENSOR(RunOp("StridedSlice", SliceInputs(Iota({2, 3}), {}, {}, {})), Iota({2, 3}));
}

TEST(StridedSliceOpTest, SurvivesExtremeBoundsAndStrides) {
  constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  const Tensor x = Iota({2, 2});
  EXPECT_TENSOR(RunOp("StridedSlice", SliceInputs(x, {kMax, kMin}, {kMin, kMax}, {kMin, kMax})),
                Values<float>({1, 1}, {2}));
}

TEST(StridedSliceOpTest, AnIndexIgnoresBeginMaskEndAndStride) {
  EXPECT_TENSOR(RunOp("StridedSlice", SliceInputs(Iota({4}), {2}, {0}, {2}),
                      {{"shrink_axis_mask", 1}, {"begin_mask", 1}}),
                Scalar(2.0F));
}

TEST(StridedSliceOpTest, IgnoresMaskBitsPastTheLastEntry) {
  EXPECT_TENSOR(RunOp("StridedSlice", SliceInputs(Iota({2, 3}), {0}, {1}, {1}),
                      {{"ellipsis_mask", 2}, {"new_axis_mask", 6}, {"shrink_axis_mask", 2}}),
                Iota({1, 3}));
}

TEST(StridedSliceOpTest, RejectsBadEntries) {
  const auto status = [](const Dims& begin, const Dims& strides, const AttrMap& masks) {
    return OpStatus("StridedSlice", SliceInputs(Iota({4}), begin, begin, strides), masks);
  };
  EXPECT_ERROR(status({0}, {0}, {}), InvalidArgument, "must not be zero");
  EXPECT_ERROR(status({0, 0}, {1, 1}, {}), InvalidArgument, "cannot slice 2 axes of shape [4]");
  EXPECT_ERROR(status({0}, {1, 1}, {}), InvalidArgument, "must have shape [1]");
  EXPECT_ERROR(status({-5}, {1}, {{"shrink_axis_mask", 1}}), InvalidArgument, "index -5");
  EXPECT_ERROR(status({1}, {-1}, {{"shrink_axis_mask", 1}}), InvalidArgument, "positive stride");
  EXPECT_ERROR(status({0}, {1}, {{"ellipsis_mask", 3}}), InvalidArgument, "one ellipsis");
  EXPECT_ERROR(status(Dims(32), Dims(32), {{"new_axis_mask", -1}}), InvalidArgument, "limit is 31");
}

TEST(StridedSliceOpTest, InfersShapes) {
  // x[::-1, 1:3, i]
  ShapeInferenceTestOp op(
      "StridedSlice",
      {{"begin_mask", 1}, {"end_mask", 1}, {"shrink_axis_mask", 4}, {"Index", DT_INT64}});
  INFER_OK(op, "[5,5,5,?];[3];[3];[3]", "[?,?,d0_3]");
  const std::vector<Tensor> inputs = SliceInputs(Tensor(), {0, 1, 0}, {0, 3, 0}, {-1, 1, 1});
  op.input_tensors = {nullptr, nullptr, nullptr, &inputs[3]};
  INFER_OK(op, "[5,5,5];[3];[3];[3]", "[5,?]");
  op.input_tensors = {nullptr, &inputs[1], &inputs[2], &inputs[3]};
  INFER_OK(op, "[?,5,?];[3];[3];[3]", "[d0_0,2]");
  INFER_OK(op, "?;[3];[3];[3]", "?");
}

TEST(GatherOpTest, PicksRows) {
  EXPECT_TENSOR(RunOp("Gather", {Vector<tstring>({"a", "b"}), Values({1, 3}, {1, 1, 0})}),
                Values<tstring>({1, 3}, {"b", "b", "a"}));
  EXPECT_TENSOR(RunOp("GatherV2", {Iota({2, 3}), Values<int16>({2, 1}, {0, 1}), Scalar(-1)},
                      {{"batch_dims", -1}}),
                Values<float>({2, 1}, {0, 4}));
}

TEST(GatherOpTest, MatchesNaiveGather) {
  const ScopedThreadCount threads(3);
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Dims sizes = RandomSizes(random, RandomInt(random, 1, 4), 1, 6);
    const int axis = RandomInt(random, 0, std::ssize(sizes) - 1);
    const int batch_dims = RandomInt(random, 0, axis);
    const Dims picks = trial == 0 ? Dims{12'007} : RandomSizes(random, trial % 3, 1, 4);
    Dims index_sizes(sizes.begin(), sizes.begin() + batch_dims);
    index_sizes.insert(index_sizes.end(), picks.begin(), picks.end());
    const Tensor params = RandomTensor(random, TensorShape(sizes));
    const Tensor chosen =
        Tabulate(index_sizes, [&](const Dims&) { return random() % sizes[axis]; });

    Dims output_sizes = sizes;
    output_sizes.insert(output_sizes.erase(&output_sizes[axis]), picks.begin(), picks.end());
    const Tensor want = Tabulate(output_sizes, [&](Dims index) {
      const auto* pick = index.begin() + axis;
      Dims position(index.begin(), index.begin() + batch_dims);
      position.insert(position.end(), pick, pick + picks.size());
      if (!picks.empty()) index.erase(pick, pick + picks.size());
      index.insert(index.begin() + axis, static_cast<int64_t>(ElementAt(chosen, position)));
      return ElementAt(params, index);
    });
    const absl::Span<const float> values = chosen.values<float>();
    const Tensor indices = Numbers(DT_INT64, chosen.shape(), {values.begin(), values.end()});
    EXPECT_TENSOR(RunOp("GatherV2", {params, indices, Scalar(axis)}, {{"batch_dims", batch_dims}}),
                  want, 0);
  }
}

TEST(GatherOpTest, RejectsBadIndicesAndAxes) {
  const Tensor x = Iota({2, 3});
  EXPECT_ERROR(OpStatus("Gather", {x, Values({2, 1}, {0, 2})}), InvalidArgument,
               "indices[1,0] = 2 is not in [0, 2)");
  EXPECT_ERROR(OpStatus("Gather", {x, Scalar(-1)}), InvalidArgument, "= -1");
  EXPECT_ERROR(OpStatus("Gather", {Iota({0, 2}), Scalar(0)}), InvalidArgument, "[0, 0)");
  EXPECT_ERROR(OpStatus("Gather", {Iota({}), Scalar(0)}), InvalidArgument, "rank 0");
  const auto batched = [&](const Tensor& indices, int axis, int batch_dims) {
    return OpStatus("GatherV2", {x, indices, Scalar(axis)}, {{"batch_dims", batch_dims}});
  };
  EXPECT_ERROR(batched(Vector({0, 1}), 0, 1), InvalidArgument, "must not exceed axis 0");
  EXPECT_ERROR(batched(Vector({0}), 1, 1), InvalidArgument, "sizes must be equal");
  EXPECT_ERROR(batched(Scalar(0), 1, 1), InvalidArgument, "batch_dims 1 is out of range");
}

TEST(GatherOpTest, AnEmptyOutputChecksNoIndex) {
  EXPECT_TENSOR(RunOp("Gather", {Iota({2, 0}), Vector({5})}), Iota({1, 0}));
}

TEST(GatherOpTest, InfersShapes) {
  INFER_OK(ShapeInferenceTestOp("Gather"), "[5,?];[?,2]", "[d1_0,2,d0_1]");
  ShapeInferenceTestOp op("GatherV2", {{"batch_dims", 1}});
  INFER_OK(op, "[?,5,6];[4,2];[]", "[?,?,?]");
  const Tensor axis = Scalar(2);
  op.input_tensors = {nullptr, nullptr, &axis};
  INFER_OK(op, "[?,5,6];[4,2];[]", "[4,5,2]");
  INFER_ERROR("axis 2", op, "[4,5];?;[]");
}

TEST(ListDiffOpTest, KeepsOrderAndDuplicates) {
  const auto outputs = RunOpOutputs("ListDiff", {Vector({4, 1, 4, 2}), Vector({1, 7})});
  EXPECT_TENSOR(outputs[0], Vector({4, 4, 2}));
  EXPECT_TENSOR(outputs[1], Vector({0, 2, 3}));
  EXPECT_TENSOR(RunOp("ListDiff", {Vector<tstring>({"a", ""}), Vector<tstring>({"a"})}),
                Vector<tstring>({""}));
  EXPECT_ERROR(OpStatus("ListDiff", {Scalar(1), Vector({1})}), InvalidArgument,
               "x must have shape");
  INFER_OK(ShapeInferenceTestOp("ListDiff"), "?;[3]", "[?];[?]");
}

TEST(ListDiffOpTest, NanEqualsNothingAndZerosAreEqual) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  for (const DataType dtype : {DT_HALF, DT_FLOAT, DT_DOUBLE}) {
    const auto outputs = RunOpOutputs(
        "ListDiff", {Numbers(dtype, {3}, {kNan, 0, 1}), Numbers(dtype, {2}, {kNan, -0.0})},
        {{"out_idx", DT_INT64}});
    EXPECT_TENSOR(outputs[1], Vector<int64>({0, 2}));
  }
}

}  // namespace
}  // namespace graphrun::test
