// Holds the transforms against their definition, at some frequencies of each line.
#include "kernels/cpu/fourier.h"

#include <numbers>

#include "runtime/core/parallel.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

class FourierTest : public InstructionSetTest {};

ON_EACH_INSTRUCTION_SET(FourierTest);

template <typename T>
complex128 NumberAt(const T* parts, bool is_real, int64_t index) {
  return is_real ? complex128(parts[index]) : complex128(parts[2 * index], parts[2 * index + 1]);
}

template <typename T>
complex128 ByDefinition(const FourierLines& lines, const T* input, int64_t line, int64_t k) {
  const int64_t n = lines.length;
  const int64_t first = line / lines.inner * lines.input_size * lines.inner + line % lines.inner;
  complex128 sum = 0;
  for (int64_t j = 0; j < n; ++j) {
    const bool is_mirrored = lines.is_inverse && j >= lines.spectrum_size();
    const int64_t source = is_mirrored ? n - j : j;
    if (source >= lines.input_size) continue;
    const complex128 value =
        NumberAt(input, lines.is_real && !lines.is_inverse, first + source * lines.inner);
    const double angle = 2 * std::numbers::pi * static_cast<double>(j * k % n) / n;
    sum += (is_mirrored ? std::conj(value) : value) *
           std::polar(1.0, lines.is_inverse ? angle : -angle);
  }
  if (!lines.is_inverse) return sum;
  return (lines.is_real ? sum.real() : sum) / static_cast<double>(n);
}

template <typename T>
void CheckLines(std::mt19937& random, const FourierLines& lines) {
  const int64_t count = lines.outer * lines.inner;
  const Tensor input =
      RandomTensor(random, {2 * count * lines.input_size}, DataTypeToEnum<T>::value);
  std::vector<T> output(2 * count * lines.output_size());
  TransformLines(lines, input.data<T>(), output.data());
  const double typical = std::pow(lines.length, lines.is_inverse ? -0.5 : 0.5);
  const double tolerance = (std::is_same_v<T, float> ? 2e-6 : 1e-13) * typical;
  for (int64_t line = 0; line < count; ++line) {
    const int64_t last = lines.output_size() - 1;
    for (const int64_t k : {int64_t{0}, RandomInt(random, 0, last), last}) {
      const int64_t index =
          (line / lines.inner * (last + 1) + k) * lines.inner + line % lines.inner;
      const complex128 got = NumberAt(output.data(), lines.is_real && lines.is_inverse, index);
      ASSERT_LE(std::abs(got - ByDefinition(lines, input.data<T>(), line, k)), tolerance)
          << "length " << lines.length << ", real " << lines.is_real << ", inverse "
          << lines.is_inverse << ", line " << line << ", at " << k;
    }
  }
}

TEST_P(FourierTest, AgreesWithTheDefinition) {
  std::mt19937 random(1);
  const ScopedThreadCount threads(3);
  // The long ones are split in two, with and without a convolution.
  std::vector<int64_t> lengths = {1,       2,    3,    4,    256,      400,
                                  29 * 31, 4096, 2310, 2053, 2 * 2053, 3 * 729};
  for (int i = 0; i < 25; ++i) lengths.push_back(RandomInt(random, 5, 150));
  for (const int64_t length : lengths) {
    for (int kind = 0; kind < 4; ++kind) {
      const bool is_long = length > 2000;
      const FourierLines lines = {
          .length = length,
          .is_inverse = kind % 2 == 1,
          .is_real = kind >= 2,
          .outer = is_long ? 1 : RandomInt(random, 1, 6),
          .input_size = RandomInt(random, 0, 1) == 0 ? length : RandomInt(random, 1, length + 3),
          .inner = is_long ? 1 : RandomInt(random, 1, 3)};
      CheckLines<float>(random, lines);
      CheckLines<double>(random, lines);
    }
  }
  CheckLines<float>(random, {.length = 18000, .is_real = true, .input_size = 18000, .inner = 2});
}

TEST_P(FourierTest, NanStaysInItsLine) {
  std::vector<float> input(3 * 8, 1);
  input[9] = std::nanf("");
  std::vector<complex64> output(3 * 5);
  TransformLines({.length = 8, .is_real = true, .outer = 3, .input_size = 8}, input.data(),
                 reinterpret_cast<float*>(output.data()));
  for (int i = 0; i < 15; ++i) EXPECT_EQ(std::isnan(std::abs(output[i])), i / 5 == 1) << i;
}

}  // namespace
}  // namespace graphrun::test
