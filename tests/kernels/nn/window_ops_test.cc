#include <cmath>
#include <limits>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// A random placement of a window, and the naive twins of the kernels.
struct Geometry {
  Geometry(std::mt19937& random, bool is_pool, bool same_strides) {
    const auto pick = [&random](int64_t low, int64_t high) { return RandomInt(random, low, high); };
    batch = pick(1, 3);
    padding = std::vector<std::string>{"VALID", "SAME", "EXPLICIT"}[pick(0, is_pool ? 1 : 2)];
    for (int i = 0; i < 2; ++i) {
      taps[i] = pick(1, 4);
      stride[i] = same_strides && i == 1 ? stride[0] : pick(1, 3);
      dilation[i] = is_pool ? 1 : pick(1, 2);
      const int64_t extent = (taps[i] - 1) * dilation[i] + 1;
      in[i] = pick(padding == "SAME" ? 1 : extent, 12);
      before[i] = padding == "EXPLICIT" ? pick(0, 4) : 0;
      after[i] = padding == "EXPLICIT" ? pick(0, 4) : 0;
      out[i] = (in[i] + before[i] + after[i] - extent) / stride[i] + 1;
      if (padding != "SAME") continue;
      out[i] = (in[i] + stride[i] - 1) / stride[i];
      before[i] = std::max<int64_t>((out[i] - 1) * stride[i] + extent - in[i], 0) / 2;
    }
  }

  AttrMap Attrs() const {
    AttrMap attrs = {{"padding", padding},
                     {"ksize", Ints{1, taps[0], taps[1], 1}},
                     {"strides", Ints{1, stride[0], stride[1], 1}},
                     {"dilations", Ints{1, dilation[0], dilation[1], 1}}};
    if (padding == "EXPLICIT") {
      attrs.Set("explicit_paddings", Ints{0, 0, before[0], after[0], before[1], after[1], 0, 0});
    }
    return attrs;
  }

  TensorShape Input(int64_t channels) const { return {batch, in[0], in[1], channels}; }
  TensorShape Output(int64_t channels) const { return {batch, out[0], out[1], channels}; }

  // Calls `visit(input_pixel, tap, output_pixel)`.
  void ForEachTap(const std::function<void(int64_t, int64_t, int64_t)>& visit) const {
    for (int64_t pixel = 0; pixel < batch * out[0] * out[1]; ++pixel) {
      for (int64_t tap = 0; tap < taps[0] * taps[1]; ++tap) {
        const int64_t y =
            pixel / out[1] % out[0] * stride[0] + tap / taps[1] * dilation[0] - before[0];
        const int64_t x = pixel % out[1] * stride[1] + tap % taps[1] * dilation[1] - before[1];
        if (y < 0 || y >= in[0] || x < 0 || x >= in[1]) continue;
        visit((pixel / (out[0] * out[1]) * in[0] + y) * in[1] + x, tap, pixel);
      }
    }
  }

  int64_t batch;
  std::string padding;
  int64_t in[2], out[2], taps[2], stride[2], dilation[2], before[2], after[2];
};

// Small integers, which every dtype holds and adds exactly.
std::vector<double> RandomValues(std::mt19937& random, const TensorShape& shape) {
  std::vector<double> values(shape.num_elements());
  for (double& value : values) value = static_cast<double>(RandomInt(random, -4, 4));
  return values;
}

TEST(Convolution, MatchesItsNaiveTwinInBothDirections) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 240; ++trial) {
    const bool is_depthwise = trial % 3 == 0;
    const Geometry at(random, /*is_pool=*/false, is_depthwise);
    const int64_t groups = is_depthwise ? RandomInt(random, 1, 17) : trial % 3;
    const int64_t group_in = is_depthwise ? 1 : RandomInt(random, 1, 9);
    const int64_t group_out = RandomInt(random, 1, is_depthwise ? 2 : 9);
    const int64_t in = groups * group_in;
    const int64_t out = groups * group_out;
    const TensorShape filter_shape = {at.taps[0], at.taps[1], group_in, out};
    const std::vector<double> x = RandomValues(random, at.Input(in));
    const std::vector<double> w = RandomValues(random, filter_shape);
    const std::vector<double> dy = RandomValues(random, at.Output(out));
    std::vector<double> y(dy.size());
    std::vector<double> dx(x.size());
    at.ForEachTap([&](int64_t from, int64_t tap, int64_t to) {
      for (int64_t o = 0; o < out; ++o) {
        for (int64_t i = 0; i < group_in; ++i) {
          const int64_t source = from * in + o / group_out * group_in + i;
          y[to * out + o] += x[source] * w[(tap * group_in + i) * out + o];
          dx[source] += dy[to * out + o] * w[(tap * group_in + i) * out + o];
        }
      }
    });

    for (const DataType dtype : {DT_FLOAT, is_depthwise ? DT_DOUBLE : DT_INT32}) {
      const Tensor input = Numbers(dtype, at.Input(in), x);
      const Tensor filter = Numbers(dtype, filter_shape, w);
      const Tensor got =
          is_depthwise
              ? RunOp("DepthwiseConv2dNative",
                      {input, filter.Reshaped({at.taps[0], at.taps[1], in, group_out})}, at.Attrs())
              : RunOp("Conv2D", {input, filter}, at.Attrs());
      EXPECT_TENSOR(got, Numbers(dtype, at.Output(out), y)) << "trial " << trial;
      const Tensor sizes =
          Numbers(DT_INT32, {4}, {1. * at.batch, 1. * at.in[0], 1. * at.in[1], 1. * in});
      EXPECT_TENSOR(RunOp("Conv2DBackpropInput",
                          {sizes, filter, Numbers(dtype, at.Output(out), dy)}, at.Attrs()),
                    Numbers(dtype, at.Input(in), dx))
          << "trial " << trial;
    }
  }
}

TEST(Pooling, MatchesItsNaiveTwin) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const Geometry at(random, /*is_pool=*/true, /*same_strides=*/false);
    const int64_t channels = RandomInt(random, 1, 20);
    const std::vector<double> x = RandomValues(random, at.Input(channels));
    std::vector<double> max(at.Output(channels).num_elements(), -100);
    std::vector<double> mean(max.size());
    std::vector<double> count(max.size());
    at.ForEachTap([&](int64_t from, int64_t /*tap*/, int64_t to) {
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t i = to * channels + c;
        max[i] = std::max(max[i], x[from * channels + c]);
        mean[i] += (x[from * channels + c] - mean[i]) / ++count[i];
      }
    });
    const auto check = [&](const char* op, DataType dtype, const std::vector<double>& want) {
      EXPECT_TENSOR(RunOp(op, {Numbers(dtype, at.Input(channels), x)}, at.Attrs()),
                    Numbers(dtype, at.Output(channels), want))
          << op << " trial " << trial;
    };
    for (const DataType dtype : {DT_FLOAT, DT_INT8, DT_HALF}) check("MaxPool", dtype, max);
    for (const DataType dtype : {DT_FLOAT, DT_DOUBLE}) check("AvgPool", dtype, mean);
  }
}

AttrMap Window(const Ints& ksize, const Ints& strides = {1, 1, 1, 1}) {
  return {{"ksize", ksize}, {"strides", strides}, {"padding", "VALID"}};
}

AttrMap With(AttrMap attrs, const AttrMap& more) {
  for (const auto& [name, value] : more) attrs.Set(name, value);
  return attrs;
}

const AttrMap kPlain = Window({1, 1, 1, 1});

TEST(WindowOps, TakeChannelsFirst) {
  const AttrMap attrs = With(Window({1, 1, 1, 2}, {1, 1, 1, 2}), {{"data_format", "NCHW"}});
  const Tensor x = Iota({1, 2, 1, 4});
  EXPECT_TENSOR(RunOp("MaxPool", {x}, attrs), Values<float>({1, 2, 1, 2}, {1, 3, 5, 7}));
  const Tensor filter = Values<float>({1, 1, 2, 1}, {1, 10});
  const Tensor y = Values<float>({1, 1, 1, 2}, {40, 62});
  EXPECT_TENSOR(RunOp("Conv2D", {x, filter}, attrs), y);
  EXPECT_TENSOR(RunOp("Conv2DBackpropInput", {Vector<int32>({1, 4}), filter, y}, attrs),
                Values<float>({1, 2, 1, 4}, {40, 0, 62, 0, 400, 0, 620, 0}));
}

TEST(MaxPool, PassesOverNanAndStartsFromTheLowestFiniteNumber) {
  const double nan = std::nan("");
  const double infinity = std::numeric_limits<double>::infinity();
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE}) {
    const double lowest = dtype == DT_FLOAT ? std::numeric_limits<float>::lowest()
                                            : std::numeric_limits<double>::lowest();
    const Tensor x = Numbers(dtype, {1, 1, 2, 3}, {nan, 1, -infinity, 2, nan, -infinity});
    EXPECT_TENSOR(RunOp("MaxPool", {x}, Window({1, 1, 2, 1})),
                  Numbers(dtype, {1, 1, 1, 3}, {2, 1, lowest}));
  }
}

TEST(MaxPool, PoolsAcrossChannelsOrWithExplicitPadding) {
  EXPECT_TENSOR(RunOp("MaxPool", {Iota({1, 1, 2, 4})}, Window({1, 1, 1, 2}, {1, 1, 1, 2})),
                Values<float>({1, 1, 2, 2}, {1, 3, 5, 7}));
  const AttrMap padded =
      With(Window({1, 1, 2, 1}),
           {{"padding", "EXPLICIT"}, {"explicit_paddings", Ints{0, 0, 0, 0, 1, 0, 0, 0}}});
  EXPECT_TENSOR(RunOp("MaxPool", {Values<float>({1, 1, 2, 1}, {-2, -1})}, padded),
                Values<float>({1, 1, 2, 1}, {-2, -1}));
}

TEST(MaxPool, DoesNotWalkTheRowsOfAnImageWithoutColumns) {
  constexpr int64_t kRows = std::numeric_limits<int32>::max();
  const AttrMap attrs =
      With(Window({1, kRows, 2, 1}, {1, 1 << 20, 1, 1}),
           {{"padding", "EXPLICIT"}, {"explicit_paddings", Ints{0, 0, 0, kRows - 1, 1, 1, 0, 0}}});
  EXPECT_TENSOR(
      RunOp("MaxPool", {Iota({1, kRows, 0, 1})}, attrs),
      RunOp("Fill", {Vector({1, 2048, 1, 1}), Scalar(std::numeric_limits<float>::lowest())}));
}

TEST(WindowOps, RefuseAnOutputOfMorePixelsThanCanBeCounted) {
  constexpr int64_t kPad = std::numeric_limits<int32>::max();
  const AttrMap attrs = {{"strides", Ints{1, 1, 1, 1}},
                         {"padding", "EXPLICIT"},
                         {"explicit_paddings", Ints{0, 0, kPad, kPad, kPad, kPad, 0, 0}}};
  const Tensor pixel = Iota({1, 1, 1, 1});
  EXPECT_ERROR(OpStatus("Conv2D", {pixel, pixel}, attrs), InvalidArgument, "more than 2^63 - 1");
}

TEST(WindowOps, AWindowSlightlyTooLargeGivesAnEmptyOutput) {
  EXPECT_TENSOR(RunOp("AvgPool", {Iota({1, 2, 2, 1})}, Window({1, 3, 3, 1})), Iota({1, 0, 0, 1}));
  EXPECT_ERROR(OpStatus("AvgPool", {Iota({1, 2, 2, 1})}, Window({1, 5, 5, 1})), InvalidArgument,
               "a window of 5 does not fit in a size of 2");
}

TEST(Convolution, TakesEmptyTensors) {
  const Tensor filter = Iota({1, 1, 1, 2});
  EXPECT_TENSOR(RunOp("Conv2D", {Iota({0, 3, 3, 1}), filter}, kPlain), Iota({0, 3, 3, 2}));
  EXPECT_TENSOR(RunOp("Conv2D", {Iota({1, 1, 1, 0}), filter}, kPlain),
                Values<float>({1, 1, 1, 2}, {0, 0}));
}

TEST(WindowOps, RefuseBadArguments) {
  const Tensor x = Iota({1, 4, 4, 3});
  const Tensor w = Iota({1, 1, 3, 1});
  const auto conv = [&](const AttrMap& more) {
    return OpStatus("Conv2D", {x, w}, With(kPlain, more));
  };
  EXPECT_ERROR(conv({{"strides", Ints{1, 0, 1, 1}}}), InvalidArgument,
               "'strides' must be 4 numbers");
  EXPECT_ERROR(conv({{"strides", Ints{2, 1, 1, 1}}}), Unimplemented, "for the batch");
  EXPECT_ERROR(conv({{"padding", "EXPLICIT"}}), InvalidArgument, "must be 8 numbers");
  EXPECT_ERROR(conv({{"explicit_paddings", Ints{0}}}), InvalidArgument, "must be empty");
  EXPECT_ERROR(OpStatus("Conv2D", {Iota({4, 3}), w}, kPlain), InvalidArgument, "rank 4");
  EXPECT_ERROR(OpStatus("Conv2D", {x, Iota({1, 1, 2, 1})}, kPlain), InvalidArgument,
               "channels of input [1,4,4,3] do not fit those of filter [1,1,2,1]");
  EXPECT_ERROR(
      OpStatus("Conv2DBackpropInput", {Vector<int32>({1, 5, 4, 3}), w, Iota({1, 4, 4, 1})}, kPlain),
      InvalidArgument, "but the gradient is [1,4,4,1]");
  EXPECT_ERROR(OpStatus("MaxPool", {x}, Window({1, 1, 1, 2}, {1, 1, 1, 2})), Unimplemented,
               "divide");
}

TEST(WindowOps, InferShapes) {
  const ShapeInferenceTestOp conv("Conv2D", Window({}, {1, 2, 2, 1}));
  INFER_OK(conv, "[?,9,?,3];[3,3,3,8]", "[d0_0,4,?,8]");
  INFER_OK(conv, "?;?", "[?,?,?,?]");
  INFER_OK(ShapeInferenceTestOp("DepthwiseConv2dNative", kPlain), "[1,5,5,3];[?,2,?,2]",
           "[1,?,4,6]");
  INFER_OK(ShapeInferenceTestOp("Conv2DBackpropInput", kPlain), "[4];[1,1,3,8];[2,5,5,8]",
           "[2,?,?,?]");
}

}  // namespace
}  // namespace graphrun::test
