// Compares vector_math with libm in double, on each instruction set that this CPU has.
#include "kernels/cpu/vector_math.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "kernels/nn/selu_constants.h"
#include "tests/support/instruction_sets.h"

namespace graphrun::vector_math {
namespace {

using Limits = std::numeric_limits<float>;
constexpr float kNan = Limits::quiet_NaN();
constexpr float kInfinity = Limits::infinity();

class VectorMathTest : public test::InstructionSetTest {};

ON_EACH_INSTRUCTION_SET(VectorMathTest);

std::vector<float> WithBothSigns(std::vector<float> values) {
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  return values;
}

std::vector<float> SpecialValues() {
  return WithBothSigns({0,
                        Limits::denorm_min(),
                        Limits::min(),
                        0.49999997f,
                        0.5f,
                        0.99999994f,
                        1,
                        1.5f,
                        2,
                        2.5f,
                        3,
                        6,
                        87.3f,
                        87.4f,
                        88.72f,
                        88.73f,
                        104,
                        200,
                        8388607.5f,
                        8388609,
                        Limits::max(),
                        kInfinity,
                        kNan,
                        std::nanf("0x3fffff")});
}

// The special values, samples of every exponent, and a grid over the range where most is going on.
std::vector<float> Arguments() {
  std::vector<float> values = SpecialValues();
  std::mt19937 random(1);
  for (int exponent = -149; exponent <= 127; ++exponent) {
    for (int i = 0; i < 16; ++i) {
      values.push_back(std::ldexp(1 + (random() >> 9) * 0x1p-23f, exponent));
    }
  }
  for (int i = 0; i < 5000; ++i) values.push_back(i * 0.00417f);
  return WithBothSigns(values);
}

std::vector<float> RandomFloats(std::mt19937& random, int64_t count) {
  std::vector<float> values(count);
  for (float& value : values) value = std::ldexp(static_cast<float>(random()), -29) - 4;
  return values;
}

// Whether `got` is within `ulps` units in the last place of `exact`, or within `slack`.
bool IsClose(float got, double exact, double ulps, double slack = Limits::min()) {
  const float want = static_cast<float>(exact);
  if (std::isnan(want)) return std::isnan(got);
  if (std::isinf(want) || ulps == 0) return got == want && std::signbit(got) == std::signbit(want);
  return std::abs(got - exact) <= std::max(ulps * Limits::epsilon() * std::abs(exact), slack);
}

struct UnaryCase {
  const char* name;
  void (*function)(const float*, float*, int64_t);
  double (*exact)(double);
  double ulps;
  double slack = Limits::min();
};

double ExactElu(double x) { return x < 0 ? std::expm1(x) : x; }

double ExactTanhGelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

const UnaryCase kUnaryCases[] = {
    {"Abs", Abs, fabs, 0},
    {"Ceil", Ceil, ceil, 0},
    // Near a root far from zero, the error is small only in absolute terms.
    {"Cos", Cos, cos, 3, 1e-9},
    {"Sin", Sin, sin, 3, 1e-9},
    {"Cube", Cube, [](double x) { return x * x * x; }, 1},
    {"Elu", Elu, ExactElu, 2},
    {"Erf", Erf, erf, 3},
    {"Erfc", Erfc, erfc, 4},
    {"Exp", Exp, exp, 2},
    {"Floor", Floor, floor, 0},
    {"Gelu", Gelu, [](double x) { return x / 2 * std::erfc(-x / std::sqrt(2)); }, 5, 1e-7},
    {"HardSwish", HardSwish, [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }, 2},
    {"TanhGelu", TanhGelu, ExactTanhGelu, 5, 1e-7},
    {"Log", Log, log, 2},
    {"Log1p", Log1p, log1p, 3},
    {"Neg", Neg, [](double x) { return -x; }, 0},
    {"Reciprocal", Reciprocal, [](double x) { return 1 / x; }, 0},
    {"Relu", Relu, [](double x) { return x < 0 ? 0 : x; }, 0},
    {"Relu6", Relu6, [](double x) { return std::clamp(x, 0.0, 6.0); }, 0},
    {"Round", Round, nearbyint, 0},
    {"Rsqrt", Rsqrt, [](double x) { return 1 / std::sqrt(x); }, 1},
    {"Selu", Selu, [](double x) { return kSeluScale * (x < 0 ? kSeluAlpha : 1) * ExactElu(x); }, 3},
    {"Sigmoid", Sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }, 3},
    {"Softplus", Softplus, [](double x) { return x > 100 ? x : std::log1p(std::exp(x)); }, 4},
    {"Sqrt", Sqrt, sqrt, 0},
    {"Square", Square, [](double x) { return x * x; }, 0},
    {"Tanh", Tanh, tanh, 3},
};

TEST_P(VectorMathTest, UnaryFunctionsMatchLibm) {
  const std::vector<float> in = Arguments();
  for (const UnaryCase& c : kUnaryCases) {
    std::vector<float> out = in;
    c.function(out.data(), out.data(), out.size());
    for (size_t i = 0; i < in.size(); ++i) {
      if (IsClose(out[i], c.exact(in[i]), c.ulps, c.slack)) continue;
      ADD_FAILURE() << c.name << "(" << in[i] << ") is " << out[i] << ", off by "
                    << out[i] - c.exact(in[i]);
      break;
    }
  }
}

TEST_P(VectorMathTest, ResultsDoNotDependOnLengthAndStayInBounds) {
  constexpr float kUntouched = 123;
  std::mt19937 random(2);
  std::vector<float> in = RandomFloats(random, 40);
  in[5] = kInfinity;
  for (const UnaryCase& c : kUnaryCases) {
    std::vector<float> whole(in.size());
    c.function(in.data(), whole.data(), in.size());
    for (size_t n = 0; n < in.size(); ++n) {
      std::vector<float> part(in.size(), kUntouched);
      c.function(in.data(), part.data(), n);
      for (size_t i = 0; i < in.size(); ++i) {
        ASSERT_TRUE(IsClose(part[i], i < n ? whole[i] : kUntouched, 0)) << c.name << " " << n;
      }
    }
  }
}

float ExactMaximum(float x, float y) { return std::isnan(y) ? y : std::max(x, y); }
float ExactMinimum(float x, float y) { return std::isnan(y) ? y : std::min(x, y); }

TEST_P(VectorMathTest, BinaryFunctionsMatchScalarCodeOnAllSpecialPairs) {
  const struct {
    const char* name;
    void (*function)(Operand<float>, Operand<float>, float*, int64_t);
    float (*exact)(float, float);
    double ulps = 0;
  } cases[] = {
      {"Add", Add, [](float x, float y) { return x + y; }},
      {"Div", Div, [](float x, float y) { return x / y; }},
      {"LeakyRelu", LeakyRelu, [](float x, float alpha) { return x > 0 ? x : x * alpha; }},
      {"Maximum", Maximum, ExactMaximum},
      {"Minimum", Minimum, ExactMinimum},
      {"Mul", Mul, [](float x, float y) { return x * y; }},
      {"Pow", Pow, powf, 2},
      {"SquaredDifference", SquaredDifference, [](float x, float y) { return (x - y) * (x - y); }},
      {"Sub", Sub, [](float x, float y) { return x - y; }},
  };
  const std::vector<float> values = SpecialValues();
  const int64_t n = values.size() - 1;  // An odd count leaves a partial vector.
  std::vector<float> out(n);
  for (const auto& c : cases) {
    for (const float value : values) {
      const std::vector<float> copies(n, value);
      const Operand<float> all{values.data()};
      const Operand<float> one{&value, /*repeats=*/true};
      for (const auto& [x, y] : {std::pair(all, one), {one, all}, {all, {copies.data()}}}) {
        c.function(x, y, out.data(), n);
        for (int64_t i = 0; i < n; ++i) {
          ASSERT_TRUE(IsClose(out[i], c.exact(x[i], y[i]), c.ulps))
              << c.name << "(" << x[i] << ", " << y[i] << ") is " << out[i];
        }
      }
    }
  }
}

TEST_P(VectorMathTest, Normalize) {
  constexpr int64_t kCount = 37;
  std::mt19937 random(3);
  const std::vector<float> in = RandomFloats(random, 4 * kCount);
  std::vector<float> out(kCount);
  for (const bool repeats : {false, true}) {
    const Operand<float> mean{&in[kCount], repeats};
    const Operand<float> scale{&in[2 * kCount], repeats};
    const Operand<float> offset{&in[3 * kCount], repeats};
    Normalize(in.data(), mean, scale, offset, out.data(), kCount);
    for (int64_t i = 0; i < kCount; ++i) {
      EXPECT_NEAR(out[i], (in[i] - mean[i]) * scale[i] + offset[i], 1e-5);
    }
  }
}

double NaiveFold(Fold fold, const float* in, int64_t count, int64_t stride) {
  double total = in[0];
  for (int64_t i = 1; i < count; ++i) {
    const float x = in[i * stride];
    if (fold == Fold::kSum) total += x;
    if (fold == Fold::kMax) total = ExactMaximum(total, x);
    if (fold == Fold::kMin) total = ExactMinimum(total, x);
  }
  return total;
}

TEST_P(VectorMathTest, FoldsMatchNaiveLoopsAndPropagateNan) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const int64_t rows = 1 + random() % 14;
    const int64_t columns = 1 + random() % 150;
    std::vector<float> in = RandomFloats(random, rows * columns);
    in[random() % in.size()] = kNan;
    std::vector<float> out(std::max(rows, columns));
    for (const Fold fold : {Fold::kSum, Fold::kMax, Fold::kMin}) {
      FoldRows(fold, in.data(), rows, columns, out.data());
      for (int64_t i = 0; i < rows; ++i) {
        ASSERT_TRUE(IsClose(out[i], NaiveFold(fold, &in[i * columns], columns, 1), 1, 5e-5));
      }
      const int64_t width = 1 + random() % columns;
      FoldColumns(fold, in.data(), rows, width, columns, out.data());
      for (int64_t i = 0; i < width; ++i) {
        ASSERT_TRUE(IsClose(out[i], NaiveFold(fold, &in[i], rows, columns), 1, 5e-5));
      }
    }
  }
}

TEST_P(VectorMathTest, SoftmaxMatchesItsDefinition) {
  std::mt19937 random(5);
  for (const int64_t columns : {1, 2, 7, 16, 100, 2500}) {
    std::vector<float> in = RandomFloats(random, 4 * columns);
    in[columns] = -kInfinity;
    in[2 * columns] = kNan;
    in[3 * columns] = 500;
    std::vector<float> softmax = in;
    std::vector<float> log_softmax = in;
    Softmax(softmax.data(), 4, columns, softmax.data());
    LogSoftmax(log_softmax.data(), 4, columns, log_softmax.data());
    for (int64_t start = 0; start < 4 * columns; start += columns) {
      double sum = 0;
      for (int64_t i = start; i < start + columns; ++i) sum += std::exp(double{in[i]});
      for (int64_t i = start; i < start + columns; ++i) {
        ASSERT_TRUE(IsClose(softmax[i], std::exp(double{in[i]}) / sum, 8)) << columns << " " << i;
        ASSERT_TRUE(IsClose(log_softmax[i], in[i] - std::log(sum), 4, 1e-6)) << columns << " " << i;
      }
    }
  }
}

}  // namespace
}  // namespace graphrun::vector_math
