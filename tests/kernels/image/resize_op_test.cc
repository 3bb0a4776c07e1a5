#include <cmath>

#include "runtime/core/parallel.h"
#include "tests/support/naive_array.h"
#include "tests/support/op_test.h"
#include "tests/support/scarce_memory.h"

namespace graphrun::test {
namespace {

struct Mode {
  bool align_corners;
  bool half_pixel_centers;

  AttrMap attrs() const {
    return {{"align_corners", align_corners}, {"half_pixel_centers", half_pixel_centers}};
  }

  // Where output pixel `i` of `to` lies among `from` input pixels.
  float Position(int64_t i, float from, float to) const {
    if (align_corners && to > 1) return i * ((from - 1) / (to - 1));
    return (i + (half_pixel_centers ? 0.5F : 0)) * (from / to);
  }
};

constexpr Mode kDefault = {false, false};
constexpr Mode kCorners = {true, false};
constexpr Mode kHalfPixels = {false, true};

float NaiveNearest(const Tensor& x, const Dims& sizes, Mode mode, Dims index) {
  for (const int axis : {1, 2}) {
    const float position = mode.Position(index[axis], x.dim_size(axis), sizes[axis]);
    index[axis] = std::min<int64_t>(mode.align_corners ? std::round(position) : position,
                                    x.dim_size(axis) - 1);
  }
  return ElementAt(x, index);
}

// Weighs the corners of the enclosing square, one axis at a time.
float NaiveBilinear(const Tensor& x, const Dims& sizes, Mode mode, Dims index, int axis = 1) {
  if (axis == 3) return ElementAt(x, index);
  const float position =
      std::clamp<float>(mode.Position(index[axis], x.dim_size(axis), sizes[axis]) -
                            (mode.half_pixel_centers ? 0.5F : 0),
                        0, x.dim_size(axis) - 1);
  index[axis] = static_cast<int64_t>(position);
  const float weight = position - index[axis];
  const float first = NaiveBilinear(x, sizes, mode, index, axis + 1);
  ++index[axis];
  return (1 - weight) * first + weight * NaiveBilinear(x, sizes, mode, index, axis + 1);
}

TEST(ResizeOpTest, MatchesNaiveResizing) {
  const ScopedThreadCount threads(3);
  std::mt19937 random(1);
  for (int trial = 0; trial < 45; ++trial) {
    const Mode mode = std::array{kDefault, kCorners, kHalfPixels}[trial % 3];
    Dims sizes = RandomSizes(random, 4, 1, 10);
    sizes[0] = 2;
    const Tensor x = RandomTensor(random, TensorShape(sizes));
    // The first is large enough to be shared among threads.
    const int height = trial == 0 ? 101 : RandomInt(random, 1, 12);
    const int width = trial == 0 ? 60 : RandomInt(random, 1, 12);
    sizes[1] = height;
    sizes[2] = width;
    const std::vector<Tensor> inputs = {x, Vector({height, width})};
    EXPECT_TENSOR(RunOp("ResizeNearestNeighbor", inputs, mode.attrs()),
                  Tabulate(sizes, [&](const Dims& i) { return NaiveNearest(x, sizes, mode, i); }),
                  0);
    EXPECT_TENSOR(RunOp("ResizeBilinear", inputs, mode.attrs()),
                  Tabulate(sizes, [&](const Dims& i) { return NaiveBilinear(x, sizes, mode, i); }));
  }
}

TEST(ResizeOpTest, BilinearGivesFloatForEveryType) {
  for (const DataType dtype : {DT_UINT8, DT_INT64, DT_HALF, DT_BFLOAT16, DT_DOUBLE}) {
    const std::vector<Tensor> inputs = {Numbers(dtype, {1, 1, 2, 1}, {8, 4}), Vector({1, 4})};
    EXPECT_TENSOR(RunOp("ResizeBilinear", inputs), Values<float>({1, 1, 4, 1}, {8, 6, 4, 4}));
    EXPECT_TENSOR(RunOp("ResizeBilinear", inputs, kHalfPixels.attrs()),
                  Values<float>({1, 1, 4, 1}, {8, 7, 5, 4}));
  }
}

TEST(ResizeOpTest, NearestNeighborRoundsHalvesUpWithAlignCorners) {
  EXPECT_TENSOR(RunOp("ResizeNearestNeighbor", {Values({1, 1, 2, 1}, {1, 2}), Vector({1, 3})},
                      kCorners.attrs()),
                Values({1, 1, 3, 1}, {1, 2, 2}));
}

TEST(ResizeOpTest, BilinearToTheSameSizeKeepsInfinities) {
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE}) {
    EXPECT_TENSOR(
        RunOp("ResizeBilinear", {Numbers(dtype, {1, 1, 2, 1}, {1, INFINITY}), Vector({1, 2})}),
        Values<float>({1, 1, 2, 1}, {1, INFINITY}));
  }
}

TEST(ResizeOpTest, OnlyTheBatchMayBeEmpty) {
  for (const char* op : {"ResizeBilinear", "ResizeNearestNeighbor"}) {
    EXPECT_TENSOR(RunOp(op, {Iota({0, 2, 2, 1}), Vector({3, 3})}), Iota({0, 3, 3, 1}));
    EXPECT_ERROR(OpStatus(op, {Iota({1, 0, 2, 1}), Vector({3, 3})}), InvalidArgument, "pixels");
    EXPECT_ERROR(OpStatus(op, {Iota({1, 2, 2, 1}), Vector({0, 3})}), InvalidArgument, "at least 1");
  }
}

TEST(ResizeOpTest, RejectsTwoAlignmentsAtOnce) {
  EXPECT_ERROR(
      OpStatus("ResizeBilinear", {Iota({1, 2, 2, 1}), Vector({3, 3})}, Mode{true, true}.attrs()),
      InvalidArgument, "cannot both be true");
}

TEST(ResizeOpTest, InfersShapes) {
  ShapeInferenceTestOp op("ResizeBilinear");
  INFER_OK(op, "?;?", "[?,?,?,?]");
  INFER_ERROR("images must have rank 4", op, "[2,2,1];[2]");
  INFER_ERROR("size must have shape [2]", op, "?;[3]");
  const Tensor size = Vector({5, 6});
  op.input_tensors = {nullptr, &size};
  INFER_OK(op, "[?,2,2,?];[2]", "[d0_0,5,6,d0_3]");
}

TEST(ResizeGradientTest, AddsEachPixelToThoseItWasReadFrom) {
  const Tensor grads = Values<float>({1, 1, 4, 1}, {1, 2, 4, 8});
  for (const DataType dtype : {DT_HALF, DT_FLOAT, DT_DOUBLE}) {
    EXPECT_TENSOR(RunOp("ResizeBilinearGrad", {grads, Iota({1, 1, 2, 1}, dtype)}),
                  Numbers(dtype, {1, 1, 2, 1}, {2, 13}));
  }
  for (const DataType dtype : {DT_UINT8, DT_INT32, DT_HALF, DT_DOUBLE}) {
    EXPECT_TENSOR(RunOp("ResizeNearestNeighborGrad", {Iota({1, 1, 4, 1}, dtype), Vector({1, 2})}),
                  Numbers(dtype, {1, 1, 2, 1}, {1, 5}));
  }
}

TEST(ResizeGradientTest, ChecksSizes) {
  EXPECT_TENSOR(RunOp("ResizeBilinearGrad", {Iota({0, 3, 3, 1}), Iota({0, 2, 2, 1})}),
                Iota({0, 2, 2, 1}));
  EXPECT_ERROR(OpStatus("ResizeBilinearGrad", {Iota({1, 3, 3, 2}), Iota({1, 2, 2, 1})}),
               InvalidArgument, "grads must have shape");
  EXPECT_ERROR(OpStatus("ResizeNearestNeighborGrad", {Iota({1, 3, 3, 1}), Vector({0, 2})}),
               InvalidArgument, "at least 1");
}

TEST(ResizeOpTest, WeightsKeepToTheLimitOnMemory) {
  const ScarceMemory scarce;
  EXPECT_ERROR(OpStatus("ResizeBicubic", {Iota({1, 1, 1, 1}), Vector({1 << 21, 1})}),
               ResourceExhausted, "2097152 pixels");
}

}  // namespace
}  // namespace graphrun::test
