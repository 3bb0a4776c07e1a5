#include <numbers>

#include "tests/support/op_test.h"
#include "tests/support/scarce_memory.h"

namespace graphrun::test {
namespace {

// By the definition, over the last `rank` axes.
Tensor NaiveTransform(const Tensor& input, int rank) {
  int64_t size = 1;
  for (int i = 1; i <= rank; ++i) size *= input.dim_size(input.dims() - i);
  Tensor result(DT_COMPLEX128, input.shape());
  for (int64_t k = 0; k < input.NumElements(); ++k) {
    complex128 sum = 0;
    for (int64_t j = 0; j < size; ++j) {
      double turns = 0;
      int64_t stride = 1;
      for (int i = 1; i <= rank; ++i) {
        const int64_t n = input.dim_size(input.dims() - i);
        turns += static_cast<double>(j / stride * (k / stride) % n) / static_cast<double>(n);
        stride *= n;
      }
      sum += input.data<complex128>()[k / size * size + j] *
             std::polar(1.0, -2 * std::numbers::pi * turns);
    }
    result.data<complex128>()[k] = sum;
  }
  return result;
}

std::string Named(std::string_view op, int rank) {
  return rank == 1 ? std::string(op) : StrCat(op, rank, "D");
}

TEST(FftTest, AgreesWithTheDefinitionAndInverts) {
  std::mt19937 random(1);
  // The lengths from 37 on have a large prime factor.
  for (const int64_t length : {1, 2, 3, 8, 15, 31, 37, 74}) {
    for (int rank = 1; rank <= 3; ++rank) {
      const TensorShape shape = {2, RandomInt(random, 1, 3), length};
      const Tensor signal =
          RunOp("Complex",
                {RandomTensor(random, shape, DT_DOUBLE), RandomTensor(random, shape, DT_DOUBLE)},
                {{"Tout", DT_COMPLEX128}});
      const Tensor spectrum = RunOp(Named("FFT", rank), {signal});
      EXPECT_TENSOR(spectrum, NaiveTransform(signal, rank));
      EXPECT_TENSOR(RunOp(Named("IFFT", rank), {spectrum}), signal);
    }
  }
}

TEST(RfftTest, KeepsHalfOfTheSpectrumAndInverts) {
  std::mt19937 random(2);
  for (const int32 length : {1, 2, 7, 8, 37}) {
    const Tensor signal = RandomTensor(random, {2, 3, length});
    const Tensor as_complex = RunOp("Cast", {signal}, {{"DstT", DT_COMPLEX64}});
    for (int rank = 1; rank <= 3; ++rank) {
      const Tensor lengths = Vector({2, 3, length}).Slice(3 - rank, 3);
      const Tensor whole = RunOp(Named("FFT", rank), {as_complex});
      const Tensor spectrum = RunOp(Named("RFFT", rank), {signal, lengths});
      EXPECT_TENSOR(spectrum,
                    RunOp("Slice", {whole, Vector({0, 0, 0}), Vector({2, 3, length / 2 + 1})}));
      EXPECT_TENSOR(RunOp(Named("IRFFT", rank), {spectrum, lengths}), signal);
    }
  }
}

TEST(RfftTest, CropsButDoesNotPad) {
  EXPECT_TENSOR(RunOp("RFFT", {Vector<float>({1, 2, 9}), Vector({2})}), Vector<complex64>({3, -1}));
  EXPECT_ERROR(OpStatus("RFFT", {Iota({3}), Vector({4})}), InvalidArgument, "too short");
  EXPECT_ERROR(OpStatus("IRFFT", {Iota({2}, DT_COMPLEX64), Vector({4})}), InvalidArgument,
               "too short");
  EXPECT_ERROR(OpStatus("RFFT", {Iota({3}), Vector({-1})}), InvalidArgument, "fft_length");
  EXPECT_ERROR(OpStatus("FFT2D", {Iota({3}, DT_COMPLEX64)}), InvalidArgument, "rank");
}

TEST(RfftTest, AnEmptySignalHasAZeroSpectrum) {
  EXPECT_TENSOR(RunOp("RFFT", {Iota({0}), Vector({2})}), Vector<complex64>({0, 0}));
  EXPECT_TENSOR(RunOp("RFFT", {Iota({3}), Vector({0})}), Iota({0}, DT_COMPLEX64));
}

TEST(FftTest, ScratchKeepsToTheLimitOnMemory) {
  constexpr int64_t kPrime = 1000003;
  const Tensor signal = Iota({kPrime}, DT_COMPLEX128);
  const ScarceMemory scarce;
  EXPECT_ERROR(OpStatus("FFT", {signal}), ResourceExhausted, "1000003 values");
}

TEST(AxesTransformTest, EqualsTheTransformOfTheLastAxesOnceTheyAreMovedAndFitted) {
  std::mt19937 random(3);
  const Tensor x = RandomTensor(random, {3, 2, 5});
  const Tensor lengths = Vector<int32>({4, 4});
  const Tensor axes = Vector<int32>({-1, 0});
  const Tensor cut = RunOp("Slice", {x, Vector<int32>({0, 0, 0}), Vector<int32>({3, 2, 4})});
  const Tensor fitted = RunOp("Pad", {cut, Values<int32>({3, 2}, {0, 1, 0, 0, 0, 0})});
  const auto moved = [](const Tensor& t) {
    return RunOp("Transpose", {t, Vector<int32>({1, 2, 0})});
  };
  const auto widened = [](const Tensor& t) { return RunOp("Cast", {t}, {{"DstT", DT_COMPLEX64}}); };

  const Tensor half = RunOp("RFFTND", {x, lengths, axes});
  EXPECT_TENSOR(moved(half), RunOp("RFFT2D", {moved(fitted), lengths}));
  EXPECT_TENSOR(RunOp("IRFFTND", {half, lengths, axes}), fitted);
  const Tensor whole = RunOp("FFTND", {widened(x), lengths, axes});
  EXPECT_TENSOR(moved(whole), RunOp("FFT2D", {widened(moved(fitted))}));
  EXPECT_TENSOR(RunOp("IFFTND", {whole, lengths, axes}), widened(fitted));
}

TEST(AxesTransformTest, RefusesAxesThatDoNotFit) {
  const auto status = [](const Tensor& lengths, const Tensor& axes) {
    return OpStatus("RFFTND", {Iota({2, 2}), lengths, axes});
  };
  EXPECT_ERROR(status(Vector({2, 2}), Vector({1, -1})), InvalidArgument, "twice");
  EXPECT_ERROR(status(Vector({2}), Vector({2})), InvalidArgument, "axis 2");
  EXPECT_ERROR(status(Vector({2}), Vector({0, 1})), InvalidArgument, "fft_length");
  EXPECT_ERROR(status(Vector({-1}), Vector({0})), InvalidArgument, "fft_length");
  EXPECT_ERROR(status(Vector<int32>({}), Vector<int32>({})), InvalidArgument, "empty");
}

}  // namespace
}  // namespace graphrun::test
