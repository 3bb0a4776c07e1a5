// The gradients of convolution and pooling, and the 3-D forms of both.
#include <algorithm>

#include "tests/support/naive_array.h"
#include "tests/support/numeric_gradient.h"

namespace graphrun::test {
namespace {

Tensor As(DataType dtype, const Tensor& x) { return RunOp("Cast", {x}, {{"DstT", dtype}}); }
Tensor SizesOf(const Tensor& x) { return RunOp("Shape", {x}); }

// A random window over an image of 2 or 3 axes, in either layout.
struct Placement {
  Placement(std::mt19937& random, int axes, int64_t channels, bool dilates) {
    const bool channels_first = RandomInt(random, 0, 1) == 1;
    const auto in_layout = [&](const Dims& spatial, int64_t channel_entry) {
      Ints list(spatial.begin(), spatial.end());
      list.insert(channels_first ? list.begin() : list.end(), channel_entry);
      list.insert(list.begin(), 1);
      return list;
    };
    taps = RandomSizes(random, axes, 1, 2);
    const std::string names = axes == 3 ? "DHW" : "HW";
    attrs = {{"data_format", channels_first ? "NC" + names : "N" + names + "C"},
             {"padding", RandomInt(random, 0, 1) == 1 ? "SAME" : "VALID"},
             {"ksize", in_layout(taps, 1)},
             {"strides", in_layout(Dims(axes, RandomInt(random, 1, 2)), 1)},
             {"dilations", in_layout(RandomSizes(random, axes, 1, dilates ? 2 : 1), 1)}};
    image = TensorShape(in_layout(RandomSizes(random, axes, 3, 6 - axes), channels));
    image.set_dim(0, 2);
  }

  Dims taps;
  TensorShape image;
  AttrMap attrs;
};

TEST(ConvolutionGradientTest, MatchesDifferencesInFloatAndDouble) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const std::string op = std::array{"Conv2D", "DepthwiseConv2dNative", "Conv3D"}[trial % 3];
    const std::string version = op == "Conv3D" ? "V2" : "";
    const Placement p(random, op == "Conv3D" ? 3 : 2, /*channels=*/2, /*dilates=*/true);
    SCOPED_TRACE(StrCat(op, " ", p.image));
    TensorShape filter_shape(p.taps);
    const bool has_groups = op != "DepthwiseConv2dNative" && trial >= 6;
    filter_shape.AppendShape({has_groups ? 1 : 2, 2});
    const Tensor x = RandomTensor(random, p.image);
    const Tensor w = RandomTensor(random, filter_shape);
    const Tensor y = RunOp(op, {x, w}, p.attrs);
    const Tensor dy = RandomTensor(random, y.shape());
    const Tensor dx = NumericGradient(op, {x, w}, p.attrs, 0, {dy});
    const Tensor dw = NumericGradient(op, {x, w}, p.attrs, 1, {dy});
    for (const DataType t : {DT_FLOAT, DT_DOUBLE}) {
      EXPECT_TENSOR(RunOp(op, {As(t, x), As(t, w)}, p.attrs), As(t, y), 1e-5);
      EXPECT_TENSOR(
          RunOp(op + "BackpropInput" + version, {SizesOf(x), As(t, w), As(t, dy)}, p.attrs),
          As(t, dx), kGradientTolerance);
      EXPECT_TENSOR(
          RunOp(op + "BackpropFilter" + version, {As(t, x), SizesOf(w), As(t, dy)}, p.attrs),
          As(t, dw), kGradientTolerance);
    }
  }
}

TEST(Conv3DTest, SlidesAlongThePlanesAndHasItsFirstGradients) {
  const AttrMap attrs = {{"padding", "VALID"}, {"strides", Ints(5, 1)}};
  const Tensor x = Iota({1, 3, 1, 1, 1});
  const Tensor w = Values<float>({2, 1, 1, 1, 1}, {1, 10});
  const Tensor y = Values<float>({1, 2, 1, 1, 1}, {10, 21});
  EXPECT_TENSOR(RunOp("Conv3D", {x, w}, attrs), y);
  EXPECT_TENSOR(RunOp("Conv3DBackpropInput", {x, w, y}, attrs),
                Values<float>(x.shape(), {10, 121, 210}));
  EXPECT_TENSOR(RunOp("Conv3DBackpropFilter", {x, w, y}, attrs),
                Values<float>(w.shape(), {21, 52}));
  EXPECT_ERROR(OpStatus("Conv3DBackpropFilter", {x, w, x}, attrs), InvalidArgument,
               "but the gradient is [1,3,1,1,1]");
  EXPECT_ERROR(OpStatus("Conv3D", {Iota({1, 1, 1, 1}), w}, attrs), InvalidArgument, "rank 5");
}

TEST(ConvolutionGradientTest, AnEmptyBatchGivesAFilterOfZeros) {
  const Tensor empty = Iota({0, 2, 2, 1});
  EXPECT_TENSOR(RunOp("Conv2DBackpropFilter", {empty, Vector({1, 2, 1, 1}), empty},
                      {{"padding", "SAME"}, {"strides", Ints(4, 1)}}),
                Values<float>({1, 2, 1, 1}, {0, 0}));
}

TEST(PoolGradientTest, MatchesDifferences) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 10; ++trial) {
    const std::string form = trial % 2 == 0 ? "" : "3D";
    const Placement p(random, 2 + trial % 2, /*channels=*/trial % 2 == 0 ? 5 : 2,
                      /*dilates=*/false);
    // No two elements are close enough for a small step to change a maximum.
    Tensor x = Iota(p.image);
    std::ranges::shuffle(x.values<float>(), random);
    for (float& value : x.values<float>()) value /= 64;
    const Tensor y = RunOp("MaxPool" + form, {x}, p.attrs);
    const Tensor dy = RandomTensor(random, y.shape());
    EXPECT_TENSOR(RunOp("MaxPool" + form + "Grad", {x, y, dy}, p.attrs),
                  NumericGradient("MaxPool" + form, {x}, p.attrs, 0, {dy}), kGradientTolerance);
    EXPECT_TENSOR(RunOp("AvgPool" + form + "Grad", {SizesOf(x), dy}, p.attrs),
                  NumericGradient("AvgPool" + form, {x}, p.attrs, 0, {dy}), kGradientTolerance);
    EXPECT_TENSOR(RunOp("AvgPool" + form, {As(DT_DOUBLE, x)}, p.attrs),
                  As(DT_DOUBLE, RunOp("AvgPool" + form, {x}, p.attrs)), 1e-5);
  }
}

TEST(PoolGradientTest, TensorFlowBreaksTiesIn2DButNotIn3D) {
  const auto gradient = [](const std::string& op, int rank) {
    Ints sizes(rank, 1);
    const Tensor one = Scalar(1.0f).Reshaped(TensorShape(sizes));
    sizes[1] = 2;
    const AttrMap attrs = {{"padding", "VALID"}, {"ksize", sizes}, {"strides", Ints(rank, 1)}};
    return RunOp(op, {Values<float>(TensorShape(sizes), {1, 1}), one, one}, attrs).Reshaped({2});
  };
  EXPECT_TENSOR(gradient("MaxPoolGrad", 4), Vector<float>({1, 0}));
  EXPECT_TENSOR(gradient("MaxPool3DGrad", 5), Vector<float>({1, 1}));
}

class MaxPoolFormsTest : public ::testing::Test {
 protected:
  const Tensor x_ = Values<float>({2, 1, 3, 1}, {1, 5, 2, 9, 3, 4});
  const Tensor y_ = Values<float>({2, 1, 2, 1}, {5, 5, 9, 4});
  const Tensor dx_ = Values<float>(x_.shape(), {0, 10, 0, 9, 0, 4});  // For a gradient of y_.
};

TEST_F(MaxPoolFormsTest, TheWindowMayBeAnInput) {
  const AttrMap attrs = {{"padding", "VALID"}};
  const Tensor ksize = Vector({1, 1, 2, 1});
  const Tensor strides = Vector({1, 1, 1, 1});
  EXPECT_TENSOR(RunOp("MaxPoolV2", {x_, ksize, strides}, attrs), y_);
  EXPECT_TENSOR(RunOp("MaxPoolGradV2", {x_, y_, y_, ksize, strides}, attrs), dx_);
  EXPECT_ERROR(OpStatus("MaxPoolV2", {x_, ksize, Vector({1, 0, 1, 1})}, attrs), InvalidArgument,
               "'strides' must be 4 numbers from 1");
  EXPECT_ERROR(OpStatus("MaxPoolGradV2", {x_, y_, x_, ksize, strides}, attrs), InvalidArgument,
               "but the gradient is");
}

TEST_F(MaxPoolFormsTest, PositionsCountWithinAnImageOrTheBatch) {
  for (const bool includes_batch : {false, true}) {
    const AttrMap attrs = {{"padding", "VALID"},
                           {"ksize", Ints{1, 1, 2, 1}},
                           {"strides", Ints(4, 1)},
                           {"include_batch_in_index", includes_batch}};
    const int64 second = includes_batch ? 3 : 0;
    const std::vector<Tensor> outputs = RunOpOutputs("MaxPoolWithArgmax", {x_}, attrs);
    EXPECT_TENSOR(outputs[0], y_);
    EXPECT_TENSOR(outputs[1], Values<int64>(y_.shape(), {1, 1, second, second + 2}));
    EXPECT_TENSOR(RunOp("MaxPoolGradWithArgmax", {x_, y_, outputs[1]}, attrs), dx_);
    EXPECT_ERROR(
        OpStatus("MaxPoolGradWithArgmax", {x_, y_, Values(y_.shape(), {0, 0, 0, 6})}, attrs),
        InvalidArgument, "= 6 is not in");
  }
}

TEST(MaxPoolGradGradTest, TakesTheValueAtTheFirstMaximum) {
  const AttrMap attrs = {
      {"ksize", Ints{1, 1, 2, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}};
  const Tensor x = Values<float>({1, 1, 4, 1}, {1, 5, 5, 7});
  const Tensor y = RunOp("MaxPool", {x}, attrs);
  EXPECT_TENSOR(RunOp("MaxPoolGradGrad", {x, y, Iota(x.shape())}, attrs),
                Values<float>({1, 1, 3, 1}, {1, 1, 3}));
  EXPECT_ERROR(OpStatus("MaxPoolGradGrad", {x, y, y}, attrs), InvalidArgument,
               "must have the shape of orig_input");
}

TEST(MaxPoolGradTest, AnEmptyImageMayHaveCountlessChannels) {
  const AttrMap attrs = {
      {"ksize", Ints{1, 1, 1, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}};
  const Tensor x = Iota({1, 0, 1, int64_t{1} << 40}, DT_DOUBLE);
  EXPECT_TENSOR(RunOp("MaxPoolWithArgmax", {x}, attrs), x);
  EXPECT_TENSOR(RunOp("MaxPoolGrad", {x, x, x}, attrs), x);
  EXPECT_TENSOR(RunOp("MaxPoolGradGrad", {x, x, x}, attrs), x);
}

}  // namespace
}  // namespace graphrun::test
