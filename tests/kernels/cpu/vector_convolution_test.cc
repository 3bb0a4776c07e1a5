// Holds graphrun's own convolutions against a naive one in double, on each instruction set.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/cpu/convolution_algorithms.h"
#include "kernels/cpu/depthwise_convolution.h"
#include "kernels/cpu/program_runner.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/transposed_convolution.h"
#include "kernels/cpu/winograd.h"
#include "runtime/core/parallel.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

using Algorithm = ConvolutionAlgorithm;

// A convolution with random operands.
struct Layer {
  Layer(std::mt19937& random, const WindowShape& given) : shape(given) {
    const int64_t depth =
        shape.axes[0].taps * shape.axes[1].taps * shape.in_channels / shape.groups;
    source = RandomTensor(random, TensorShape(shape.InputDims()));
    filter = RandomTensor(random, {depth, shape.out_channels});
    scale = RandomTensor(random, {shape.out_channels});
    for (float& factor : scale.values<float>()) factor /= std::sqrt(static_cast<float>(depth));
    bias = RandomTensor(random, {shape.out_channels});
    if (random() % 3 == 0) addend = RandomTensor(random, TensorShape(shape.OutputDims()));
    static const ProgramRunner swish({{{Opcode::kInput}, {Opcode::kSwish}}});
    activation = std::array<Activation, 4>{{{}, {{0}}, {{0, 6}}, {{}, &swish}}}[random() % 4];
  }

  Tensor Naive() const {
    Tensor result(DT_FLOAT, TensorShape(shape.OutputDims()));
    const int64_t inputs = shape.in_channels / shape.groups;
    const int64_t outputs = shape.out_channels;
    const float* const x = source.data<float>();
    const float* const w = filter.data<float>();
    for (int64_t i = 0; i < result.NumElements(); ++i) {
      const int64_t out = i % outputs;
      const int64_t first_input = out / (outputs / shape.groups) * inputs;
      double sum = 0;
      Window(shape, i / outputs).ForEachTap([&](int64_t pixel, int64_t tap) {
        for (int64_t in = 0; in < inputs; ++in) {
          sum += double{x[pixel * shape.in_channels + first_input + in]} *
                 w[(tap * inputs + in) * outputs + out];
        }
      });
      sum = sum * scale.data<float>()[out] + bias.data<float>()[out];
      if (addend.IsInitialized()) sum += addend.data<float>()[i];
      result.data<float>()[i] = static_cast<float>(sum);
    }
    activation.Apply(result.data<float>(), result.NumElements());
    return result;
  }

  ConvolutionOperands Pack(Algorithm algorithm) {
    FilterView view = FilterView::OutputsLast(filter.data<float>(), shape);
    view.scale = scale.data<float>();
    packed = Tensor(DT_FLOAT, {PackedFloats(algorithm, shape)});
    PackFilter(algorithm, shape, view, packed.data<float>());
    output = Tensor(DT_FLOAT, TensorShape(shape.OutputDims()));
    return {source.data<float>(), packed.data<float>(),
            bias.data<float>(),   addend.IsInitialized() ? addend.data<float>() : nullptr,
            output.data<float>(), activation};
  }

  // Returns whether the direct algorithm had to help.
  bool Run(Algorithm algorithm, BufferPool* scratch) {
    Layer direct = *this;
    bool has_fallen_back = false;
    const ConvolutionOperands operands = Pack(algorithm);
    const auto packed_for = [&](Algorithm form) -> StatusOr<const float*> {
      has_fallen_back |= form != algorithm;
      return form == algorithm ? operands.filter : direct.Pack(form).filter;
    };
    EXPECT_OK(Convolve(algorithm, shape, operands, packed_for, scratch));
    return has_fallen_back;
  }

  WindowShape shape;
  Tensor source, filter, scale, bias, addend, packed, output;
  Activation activation;
};

Tensor NaiveTransposed(const WindowShape& shape, const Tensor& source, const Tensor& filter) {
  Tensor result(DT_FLOAT, TensorShape(shape.InputDims()));
  std::vector<double> sums(result.NumElements());
  const int64_t inputs = shape.in_channels;
  const int64_t outputs = shape.out_channels;
  const float* const x = source.data<float>();
  const float* const w = filter.data<float>();
  for (int64_t i = 0; i < source.NumElements(); ++i) {
    Window(shape, i / outputs).ForEachTap([&](int64_t pixel, int64_t tap) {
      for (int64_t in = 0; in < inputs; ++in) {
        sums[pixel * inputs + in] += double{x[i]} * w[(tap * inputs + in) * outputs + i % outputs];
      }
    });
  }
  std::ranges::copy(sums, result.data<float>());
  return result;
}

class OwnConvolutionTest : public InstructionSetTest {
 protected:
  int64_t Pick(int64_t low, int64_t high) { return RandomInt(random_, low, high); }

  WindowAxis Axis(int64_t input, int64_t taps, int64_t stride = 1, int64_t dilation = 1) {
    WindowAxis axis{input, 0, taps, stride, dilation, Pick(0, taps), Pick(0, taps)};
    const int64_t extent = (taps - 1) * dilation + 1;
    axis.pad_after = std::max(axis.pad_after, extent - input - axis.pad_before);
    axis.output = (axis.pad_before + input + axis.pad_after - extent) / stride + 1;
    return axis;
  }

  WindowAxis AnyAxis(int64_t input) {
    return Axis(input, Pick(1, 5), Pick(1, 3), 1 + Pick(0, 4) / 4);
  }

  void ExpectRight(Algorithm algorithm, const WindowShape& shape) {
    const ScopedThreadCount threads(static_cast<int>(Pick(1, 3)));
    Layer layer(random_, shape);
    layer.Run(algorithm, &scratch_);
    EXPECT_TENSOR(layer.output, layer.Naive())
        << layer.source.DebugString() << layer.filter.DebugString();

    Tensor unpacked(DT_FLOAT, layer.filter.shape());
    UnpackFilter(algorithm, shape, layer.packed.data<float>(), unpacked.data<float>());
    EXPECT_TENSOR(unpacked, RunOp("Mul", {layer.filter, layer.scale}));
  }

  // Two images of a few tiles, which the padding hardly reaches.
  static WindowShape ShapeFor(winograd::Form form) {
    const WindowAxis rows{10 + form.taps - 2, 10, form.taps, 1, 1, 1, 0};
    const WindowAxis single{3, 3};
    return {.batch = 2,
            .axes = {rows, form.axes == 2 ? rows : single},
            .in_channels = 8,
            .out_channels = 16};
  }

  static Algorithm AlgorithmFor(winograd::Form form) {
    return form.tile == 4 ? Algorithm::kWinograd4 : Algorithm::kWinograd2;
  }

  std::mt19937 random_{3};
  BufferPool scratch_;
};

ON_EACH_INSTRUCTION_SET(OwnConvolutionTest);

TEST_P(OwnConvolutionTest, ProductsOfAnySize) {
  for (int trial = 0; trial < 60; ++trial) {
    const int64_t rows = trial % 10 == 0 ? Pick(140, 300) : Pick(1, 14);
    const int64_t depth = trial % 10 == 1 ? Pick(500, 1300) : Pick(1, 40);
    ExpectRight(Algorithm::kDirect, ProductAsConvolution(rows, depth, Pick(1, 150)));
  }
}

TEST_P(OwnConvolutionTest, DirectWithAnyWindow) {
  for (int trial = 0; trial < 40; ++trial) {
    ExpectRight(Algorithm::kDirect, {.batch = Pick(1, 2),
                                     .axes = {AnyAxis(Pick(1, 16)), AnyAxis(Pick(1, 16))},
                                     .in_channels = Pick(1, 9),
                                     .out_channels = Pick(1, 40)});
  }
}

TEST_P(OwnConvolutionTest, DirectWithFewOutputs) {
  for (int trial = 0; trial < 30; ++trial) {
    ExpectRight(Algorithm::kDirect, {.axes = {AnyAxis(Pick(1, 16)), AnyAxis(Pick(1, 16))},
                                     .in_channels = Pick(16, 70),
                                     .out_channels = Pick(1, 8)});
  }
}

TEST_P(OwnConvolutionTest, TransposedWithAnyWindow) {
  for (int trial = 0; trial < 60; ++trial) {
    const ScopedThreadCount threads(static_cast<int>(Pick(1, 3)));
    const WindowShape shape{.batch = Pick(1, 2),
                            .axes = {Axis(Pick(4, 30), Pick(1, 5), Pick(1, 4)),
                                     Axis(Pick(4, 20), Pick(1, 5), Pick(2, 3))},
                            .in_channels = Pick(1, trial % 4 == 0 ? 80 : 6),
                            .out_channels = Pick(1, 40)};
    ASSERT_TRUE(SuitsTransposedConvolution(shape));
    const Tensor source = RandomTensor(random_, TensorShape(shape.OutputDims()));
    const Tensor filter = Layer(random_, shape).filter;
    Tensor result = RandomTensor(random_, TensorShape(shape.InputDims()));
    ASSERT_OK(ConvolveTransposed(shape, source.data<float>(), filter.data<float>(),
                                 result.data<float>(), &scratch_));
    EXPECT_TENSOR(result, NaiveTransposed(shape, source, filter)) << "trial " << trial;
  }
}

TEST_P(OwnConvolutionTest, AGroupReadsOnlyItsOwnChannels) {
  for (int trial = 0; trial < 30; ++trial) {
    const int64_t group = int64_t{2} << trial % 5;
    const int64_t groups = Pick(2, 5);
    const WindowShape shape{
        .batch = Pick(1, 2),
        .axes = {AnyAxis(Pick(1, 6)), Axis(Pick(20, 24), Pick(3, 4), Pick(1, 2))},
        .in_channels = groups * group,
        .out_channels = groups * group,
        .groups = groups};
    ASSERT_TRUE(DepthwiseConvolution::Suits(shape));
    ExpectRight(Algorithm::kDepthwise, shape);

    Layer layer(random_, shape);
    layer.source.data<float>()[Pick(0, layer.source.NumElements() - 1)] = NAN;
    layer.Run(Algorithm::kDepthwise, &scratch_);
    EXPECT_TENSOR(layer.output, layer.Naive()) << "trial " << trial;
  }
}

TEST_P(OwnConvolutionTest, WinogradInEachForm) {
  for (const winograd::Form form : winograd::kForms) {
    for (int trial = 0; trial < 6; ++trial) {
      const int64_t longest = trial == 0 ? 90 : 9;  // The long ones take several blocks.
      WindowShape shape{.batch = Pick(1, 2),
                        .axes = {Axis(Pick(longest - 8, longest), form.taps),
                                 Axis(Pick(1, 9), form.axes == 2 ? form.taps : 1)},
                        .in_channels = 8 * Pick(1, 3),
                        .out_channels = 8 * Pick(1, trial == 0 ? 3 : 18)};
      if (trial % 2 == 1) std::swap(shape.axes[0], shape.axes[1]);
      ASSERT_TRUE(WinogradConvolution::Applies(shape, form.tile));
      ExpectRight(AlgorithmFor(form), shape);
    }
  }
}

TEST_P(OwnConvolutionTest, WinogradNeedsNoHelpWithOrdinaryValues) {
  for (const winograd::Form form : winograd::kForms) {
    EXPECT_FALSE(Layer(random_, ShapeFor(form)).Run(AlgorithmFor(form), &scratch_));
  }
}

TEST_P(OwnConvolutionTest, WinogradKeepsAnOutlierWithinItsWindows) {
  for (const winograd::Form form : winograd::kForms) {
    const WindowShape shape = ShapeFor(form);
    for (const float outlier : {300.F, -9999.F, 1e6F, 1e12F, 1e20F, -3e38F, -INFINITY, NAN}) {
      for (int trial = 0; trial < 4; ++trial) {
        const ScopedThreadCount threads(static_cast<int>(Pick(1, 3)));
        Layer layer(random_, shape);
        // With one tap, the outlier may reach no output of a tile, and yet be in its products.
        if (trial == 0) {
          const int64_t others =
              layer.filter.NumElements() - shape.in_channels * shape.out_channels;
          std::fill_n(layer.filter.data<float>(), others, 0.F);
        }
        const Tensor clean = layer.Naive();
        layer.source.data<float>()[Pick(0, layer.source.NumElements() - 1)] = outlier;
        const Tensor want = layer.Naive();
        layer.Run(AlgorithmFor(form), &scratch_);
        float worst = 0;
        for (int64_t i = 0; i < want.NumElements(); ++i) {
          const float got = layer.output.data<float>()[i];
          ASSERT_EQ(std::isnan(got), std::isnan(want.data<float>()[i])) << outlier;
          if (want.data<float>()[i] != clean.data<float>()[i]) continue;
          worst = std::max(worst, std::abs(got - clean.data<float>()[i]));
        }
        EXPECT_LT(worst, 2e-5) << outlier << " with " << form.taps << " taps";
      }
    }
  }
}

TEST_P(OwnConvolutionTest, DepthwiseAloneAndAfterAProducer) {
  for (int trial = 0; trial < 50; ++trial) {
    const int64_t channels = Pick(2, trial % 5 == 0 ? 160 : 40);
    Layer first(random_, {.batch = Pick(1, 2),
                          .axes = {Axis(Pick(1, 40), Pick(1, 2)), Axis(Pick(1, 24), 1)},
                          .in_channels = Pick(1, 6),
                          .out_channels = channels});
    first.addend = Tensor();
    const WindowShape shape{
        .batch = first.shape.batch,
        .axes = {AnyAxis(first.shape.axes[0].output), AnyAxis(first.shape.axes[1].output)},
        .in_channels = channels,
        .out_channels = channels,
        .groups = channels};
    ExpectRight(Algorithm::kDepthwise, shape);

    const ScopedThreadCount threads(static_cast<int>(Pick(1, 3)));
    Layer second(random_, shape);
    second.source = first.Naive();
    ConvolutionOperands operands = second.Pack(Algorithm::kDepthwise);
    operands.source = nullptr;
    const DirectConvolution direct(first.shape);
    DepthwiseConvolution::Producer producer{direct, first.Pack(Algorithm::kDirect)};
    ASSERT_OK(DepthwiseConvolution(shape).Run(operands, &producer, &scratch_));
    EXPECT_TENSOR(second.output, second.Naive()) << "trial " << trial;
  }
}

}  // namespace
}  // namespace graphrun::test
