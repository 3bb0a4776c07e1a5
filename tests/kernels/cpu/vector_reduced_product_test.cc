// Holds the products in bfloat16 and int8 against naive ones, on each instruction set, with the
// CPU's dot products and with their emulation.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/cpu/reduced_product.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

using reduced::Format;

double NearestBfloat16(float x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return std::ldexp(std::nearbyint(fraction * 256) / 256, exponent);
}

// rows [count, depth] x the transpose of columns [width, depth]
struct Operands {
  Operands(std::mt19937& random, int64_t count, int64_t depth, int64_t width)
      : rows(RandomTensor(random, {count, depth})), columns(RandomTensor(random, {width, depth})) {}

  int64_t depth() const { return rows.dim_size(1); }
  float* row(int64_t index) const { return static_cast<float*>(rows.data()) + index * depth(); }
  float* column(int64_t index) const {
    return static_cast<float*>(columns.data()) + index * depth();
  }

  Tensor Multiply(Format format) const {
    const int64_t count = rows.dim_size(0);
    const int64_t width = columns.dim_size(0);
    const int64_t panel = packed::PanelColumns();
    Tensor panels(DT_FLOAT, {CeilDivide(width, panel), format.ColumnWords(depth()) * panel});
    for (int64_t first = 0; first < width; first += panel) {
      EXPECT_TRUE(EncodePanel(format,
                              {column(first), depth(), std::min(panel, width - first), 1, depth()},
                              panels.data<float>() + first / panel * panels.dim_size(1)));
    }
    Tensor encoded(DT_FLOAT, {count, format.RowWords(depth())});
    std::fill_n(encoded.data<float>(), encoded.NumElements(), NAN);
    Tensor result(DT_FLOAT, {count, width});
    std::vector<const float*> sources;
    std::vector<float*> results;
    for (int64_t r = 0; r < count; ++r) {
      float* const words = encoded.data<float>() + r * encoded.dim_size(1);
      EncodeRow(format, row(r), depth(), words);
      sources.push_back(words);
      results.push_back(result.data<float>() + r * width);
    }
    const int64_t start = 0;
    reduced::Multiply(format, {.rows = count,
                               .columns = width,
                               .sources = sources.data(),
                               .segments = {&start, 1},
                               .segment_length = depth(),
                               .panels = panels.data<float>(),
                               .panel_stride = panels.dim_size(1),
                               .results = results.data()});
    return result;
  }

  // In double, of what `round` makes of each row and column.
  template <typename Round>
  Tensor Naive(Round round) const {
    std::vector<std::vector<double>> rounded;
    for (int64_t c = 0; c < columns.dim_size(0); ++c) rounded.push_back(round(column(c)));
    Tensor result(DT_FLOAT, {rows.dim_size(0), columns.dim_size(0)});
    float* next = result.data<float>();
    for (int64_t r = 0; r < rows.dim_size(0); ++r) {
      const std::vector<double> x = round(row(r));
      for (const std::vector<double>& w : rounded) {
        *next++ = static_cast<float>(std::inner_product(x.begin(), x.end(), w.begin(), 0.0));
      }
    }
    return result;
  }

  Tensor Exact() const {
    return Naive([this](const float* x) { return std::vector<double>(x, x + depth()); });
  }

  Tensor rows;
  Tensor columns;
};

double RelativeErrorOf(const Tensor& got, const Tensor& want) {
  double error = 0;
  double length = 0;
  for (int64_t i = 0; i < want.NumElements(); ++i) {
    error += std::pow(got.data<float>()[i] - want.data<float>()[i], 2);
    length += std::pow(want.data<float>()[i], 2);
  }
  return std::sqrt(error / length);
}

class ReducedProductTest : public InstructionSetTest {
 protected:
  static std::vector<Format> FormatsOf(Precision precision) {
    const Format best = Format::For(precision);
    if (!best.is_native) return {best};
    return {best, {best.is_int8, false}};
  }

  // Some are long enough to be multiplied in parts.
  Operands RandomOperands(int trial) {
    const int64_t depth =
        trial % 8 == 0 ? RandomInt(random_, 2100, 2400) : RandomInt(random_, 1, 300);
    return {random_, RandomInt(random_, 1, 15), depth, RandomInt(random_, 8, 80)};
  }

  std::mt19937 random_{7};
};

ON_EACH_INSTRUCTION_SET(ReducedProductTest);

TEST_P(ReducedProductTest, Bfloat16RoundsOnlyItsOperands) {
  for (int trial = 0; trial < 24; ++trial) {
    const Operands operands = RandomOperands(trial);
    const Tensor want = operands.Naive([&](const float* x) {
      std::vector<double> rounded(operands.depth());
      std::transform(x, x + operands.depth(), rounded.begin(), NearestBfloat16);
      return rounded;
    });
    for (const Format format : FormatsOf(Precision::kBfloat16)) {
      EXPECT_LT(RelativeErrorOf(operands.Multiply(format), want), 2e-6) << operands.depth();
    }
  }
}

// Rows and columns are rotated and rounded alike, so the twin takes both through a row's encoding.
// It pads them itself, since the rotation spreads the rounding into the padding.
TEST_P(ReducedProductTest, Int8IsTheProductOfWhatItsCodesStandFor) {
  constexpr Format kCodes{.is_int8 = true, .is_native = true};
  for (int trial = 0; trial < 24; ++trial) {
    const Operands operands = RandomOperands(trial);
    const int64_t padded = kCodes.Padded(operands.depth());
    const Tensor want = operands.Naive([&](const float* x) {
      std::vector<float> words(kCodes.RowWords(padded));
      std::vector<float> decoded(padded);
      EncodeRow(kCodes, x, operands.depth(), words.data());
      DecodeRow(kCodes, words.data(), padded, decoded.data());
      return std::vector<double>(decoded.begin(), decoded.end());
    });
    EXPECT_LT(RelativeErrorOf(want, operands.Exact()), 0.015) << operands.depth();
    for (const Format format : FormatsOf(Precision::kInt8)) {
      EXPECT_LT(RelativeErrorOf(operands.Multiply(format), want), 2e-6) << operands.depth();
    }
  }
}

// A lone value rotates into a block in which every code is the largest.
TEST_P(ReducedProductTest, Int8DoesNotSaturate) {
  const Operands operands(random_, 2, 128, 8);
  std::fill_n(operands.row(0), operands.rows.NumElements(), 0.F);
  std::fill_n(operands.column(0), operands.columns.NumElements(), 0.F);
  operands.row(0)[0] = operands.column(0)[0] = 3;
  operands.row(1)[0] = operands.column(1)[0] = -3;
  for (const Format format : FormatsOf(Precision::kInt8)) {
    EXPECT_TENSOR(operands.Multiply(format), operands.Exact(), 1e-6);
  }
}

// One scale for each unrotated block would leave the other values of these 13% off.
TEST_P(ReducedProductTest, Int8SurvivesOutliersThatItsWeightsIgnore) {
  const Operands operands(random_, 12, 256, 40);
  for (const int64_t feature : {5, 200}) {
    for (int64_t r = 0; r < 12; ++r) operands.row(r)[feature] = 33;
    for (int64_t c = 0; c < 40; ++c) operands.column(c)[feature] = 0;
  }
  for (const Format format : FormatsOf(Precision::kInt8)) {
    EXPECT_LT(RelativeErrorOf(operands.Multiply(format), operands.Exact()), 0.045);
  }
}

TEST_P(ReducedProductTest, AHardValueComesThroughAndStaysInItsRow) {
  for (const Precision precision : {Precision::kBfloat16, Precision::kInt8}) {
    for (const Format format : FormatsOf(precision)) {
      for (const float hard : {NAN, std::bit_cast<float>(0x7F800001), INFINITY, -INFINITY, 1e36F}) {
        const Operands operands(random_, 3, 150, 8);
        for (int64_t c = 0; c < 8; ++c) operands.column(c)[140] = c % 2 == 0 ? 1 : -1;
        const Tensor clean = operands.Multiply(format);
        operands.row(1)[140] = hard;
        const Tensor got = operands.Multiply(format);
        EXPECT_TENSOR(got.Slice(0, 1), clean.Slice(0, 1), 0);
        EXPECT_TENSOR(got.Slice(2, 3), clean.Slice(2, 3), 0);
        EXPECT_TENSOR(got.Slice(1, 2), operands.Exact().Slice(1, 2), 0.02) << hard;
      }
    }
  }
}

}  // namespace
}  // namespace graphrun::test
