// Holds the convolutions that call a library against plain loops, and the float products that are
// cut up for oneDNN against the same in double.
#include "kernels/cpu/library_convolution.h"

#include "kernels/cpu/convolution.h"
#include "kernels/cpu/matrix_product.h"
#include "kernels/cpu/patch_convolution.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor InDouble(const Tensor& tensor) { return RunOp("Cast", {tensor}, {{"DstT", DT_DOUBLE}}); }
Tensor InFloat(const Tensor& tensor) { return RunOp("Cast", {tensor}, {{"DstT", DT_FLOAT}}); }

// Their sums are exact in any order.
Tensor WholeNumbers(std::mt19937& random, const TensorShape& shape) {
  Tensor tensor(DT_FLOAT, shape);
  for (float& value : tensor.values<float>()) value = static_cast<float>(RandomInt(random, -9, 9));
  return tensor;
}

WindowAxis RandomWindowAxis(std::mt19937& random, int64_t longest) {
  const int64_t taps = RandomInt(random, 1, std::min<int64_t>(longest, 4));
  WindowAxis axis{.input = RandomInt(random, 1, longest),
                  .taps = taps,
                  .stride = RandomInt(random, 1, 3),
                  .dilation = 1 + RandomInt(random, 0, 4) / 4,
                  .pad_before = RandomInt(random, 0, taps - 1),
                  .pad_after = RandomInt(random, 0, taps - 1)};
  const int64_t extent = (taps - 1) * axis.dilation + 1;
  axis.pad_after = std::max(axis.pad_after, extent - axis.input - axis.pad_before);
  axis.output = (axis.pad_before + axis.input + axis.pad_after - extent) / axis.stride + 1;
  return axis;
}

TEST(LibraryConvolution, IsRightHoweverItIsDivided) {
  std::mt19937 random(7);
  int divided_into_bands = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const int64_t groups = RandomInt(random, 1, 2);
    WindowShape shape{.batch = RandomInt(random, 1, 3),
                      .axes = {RandomWindowAxis(random, trial % 4 == 0 ? 1 : 24),
                               RandomWindowAxis(random, trial % 4 == 0 ? 300 : 24)},
                      .in_channels = groups * RandomInt(random, 8, 16),
                      .out_channels = groups * RandomInt(random, 8, 16),
                      .groups = groups};
    if (trial % 4 == 2) shape.in_channels = shape.out_channels = 32 * groups;  // Whole blocks.
    if (trial % 4 == 1) shape.planes = RandomWindowAxis(random, 6);
    const auto weights = static_cast<int64_t>(WorkPerPixel(shape));
    const Tensor input = WholeNumbers(random, TensorShape(shape.InputDims()));
    const Tensor filter = WholeNumbers(random, {weights});
    const Tensor gradient = WholeNumbers(random, TensorShape(shape.OutputDims()));
    const ScopedThreadCount threads(static_cast<int>(RandomInt(random, 2, 5)));
    const auto parts = DivideConvolution(shape, Divided::kInput, ThreadCount());
    divided_into_bands += std::ssize(parts) > shape.batch ? 1 : 0;
    BufferPool scratch;

    for (const auto direction : {Convolver::Direction::kForward, Convolver::Direction::kBackward}) {
      const bool is_forward = direction == Convolver::Direction::kForward;
      const Tensor& source = is_forward ? input : gradient;
      Tensor want(DT_DOUBLE, (is_forward ? gradient : input).shape());
      ASSERT_OK(
          Convolver(direction).Run(shape, InDouble(source), InDouble(filter), &want, &scratch));
      const LibraryConvolution convolution(shape, direction);
      Tensor packed(DT_UINT8, {convolution.PackedBytes()});
      convolution.Pack(filter.data<float>(), packed.data());
      Tensor got = WholeNumbers(random, want.shape());
      ASSERT_OK(convolution.Run(source.data<float>(), packed.data(), got.data<float>(), &scratch));
      EXPECT_TENSOR(got, InFloat(want), 0) << "trial " << trial << (is_forward ? "" : ", backward");
    }
    Tensor want(DT_DOUBLE, {weights});
    ASSERT_OK(FilterCorrelator().Run(shape, InDouble(input), InDouble(gradient), &want, &scratch));
    Tensor got = WholeNumbers(random, {weights});
    ASSERT_OK(LibraryFilterGradient(shape).Run(input.data<float>(), gradient.data<float>(),
                                               got.data<float>(), &scratch));
    EXPECT_TENSOR(got, InFloat(want), 0) << "trial " << trial << ", filter";
  }
  EXPECT_GT(divided_into_bands, 40);
}

TEST(PatchConvolution, MatchesPlainLoops) {
  std::mt19937 random(9);
  for (int trial = 0; trial < 60; ++trial) {
    const bool is_depthwise = trial % 3 == 0;
    const int64_t groups = RandomInt(random, 1, is_depthwise ? 80 : 3);
    WindowShape shape{
        .batch = RandomInt(random, 1, 3),
        .axes = {RandomWindowAxis(random, trial % 5 == 0 ? 60 : 12), RandomWindowAxis(random, 24)},
        .in_channels = groups * RandomInt(random, 1, is_depthwise ? 1 : 9),
        .out_channels = groups * RandomInt(random, 1, is_depthwise ? 2 : 12),
        .groups = groups};
    if (trial % 4 == 1) shape.planes = RandomWindowAxis(random, 4);
    const Tensor input = InDouble(WholeNumbers(random, TensorShape(shape.InputDims())));
    const Tensor filter =
        InDouble(WholeNumbers(random, {static_cast<int64_t>(WorkPerPixel(shape))}));
    const Tensor gradient = InDouble(WholeNumbers(random, TensorShape(shape.OutputDims())));
    const ScopedThreadCount threads(static_cast<int>(RandomInt(random, 1, 3)));
    BufferPool scratch;
    const auto check = [&](auto tuned, auto plain, const Tensor& a, const Tensor& b,
                           const Tensor& like) {
      Tensor got = InDouble(WholeNumbers(random, like.shape()));
      Tensor want(DT_DOUBLE, like.shape());
      tuned(shape, a, b, &got);
      ASSERT_OK(plain.Run(shape, a, b, &want, &scratch));
      EXPECT_TENSOR(got, want, 0) << "trial " << trial;
    };
    check(ConvolveDoubles, Convolver(Convolver::Direction::kForward), input, filter, gradient);
    check(InputGradientOfDoubles, Convolver(Convolver::Direction::kBackward), gradient, filter,
          input);
    check(FilterGradientOfDoubles, FilterCorrelator(), input, gradient, filter);
  }
}

TEST(FloatProduct, IsRightHoweverItIsDivided) {
  std::mt19937 random(8);
  for (int trial = 0; trial < 60; ++trial) {
    const MatMulAttrs attrs{.transpose_a = trial % 2 == 0, .transpose_b = trial % 4 < 2};
    const MatMulShape shape{.rows = RandomInt(random, 1, trial % 3 == 0 ? 3 : 100),
                            .depth = RandomInt(random, 200, 600),
                            .columns = RandomInt(random, 1, trial % 3 == 1 ? 20 : 300)};
    const Tensor a = WholeNumbers(random, {shape.rows * shape.depth});
    const Tensor b = WholeNumbers(random, {shape.depth * shape.columns});
    Tensor want(DT_DOUBLE, {shape.rows, shape.columns});
    MultiplyMatrices(DT_DOUBLE, attrs, shape, InDouble(a).data(), InDouble(b).data(), want.data());
    const ScopedThreadCount threads(static_cast<int>(RandomInt(random, 2, 7)));
    Tensor got = WholeNumbers(random, want.shape());
    MultiplyMatrices(DT_FLOAT, attrs, shape, a.data(), b.data(), got.data());
    EXPECT_TENSOR(got, InFloat(want), 0) << "trial " << trial;
  }
}

}  // namespace
}  // namespace graphrun::test
