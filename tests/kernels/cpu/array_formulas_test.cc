// Holds each formula over arrays against the scalar one, on each instruction set that this CPU has.
#include "kernels/cpu/array_formulas.h"

#include <cmath>
#include <limits>
#include <typeinfo>

#include "kernels/formulas/activation.h"
#include "kernels/formulas/binary.h"
#include "kernels/formulas/complex.h"
#include "kernels/formulas/gradient.h"
#include "kernels/formulas/no_nan.h"
#include "kernels/formulas/trigonometry.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

class ArrayFormulaTest : public InstructionSetTest {};

ON_EACH_INSTRUCTION_SET(ArrayFormulaTest);

template <typename T>
std::vector<T> EdgeValues() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (const T value : {T(0), Limits::min(), T(1e-20), T(0.5), T(1), T(2), T(88), T(800), T(1e20),
                        Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

// Each pair of the edge values, and then random values of many sizes.
template <typename T>
std::array<std::vector<T>, 2> ArgumentPairs() {
  std::array<std::vector<T>, 2> pairs;
  for (const T x : EdgeValues<T>()) {
    for (const T y : EdgeValues<T>()) {
      pairs[0].push_back(x);
      pairs[1].push_back(y);
    }
  }
  std::mt19937 random(1);
  for (std::vector<T>& values : pairs) {
    for (int i = 0; i < 1501; ++i) {
      const int exponent = static_cast<int>(RandomInt(random, i % 2 ? -30 : -1, i % 2 ? 30 : 3));
      values.push_back(std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random), exponent));
    }
  }
  return pairs;
}

// The error may be a few units in the last place of `size`. What is below a normal number may be 0.
template <typename T>
bool IsWithinRounding(T got, T want, double size = 0) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(want)) return std::isnan(got);
  if (std::isinf(want)) return got == want;
  if (got == 0 && want == 0 && size == 0) return std::signbit(got) == std::signbit(want);
  const double allowed = 6 * Limits::epsilon() * std::max<double>(std::abs(want), size);
  return std::abs(got - want) <= std::max<double>(allowed, Limits::min());
}

template <typename T>
bool IsWithinRounding(std::complex<T> got, std::complex<T> want) {
  const double size = std::isfinite(std::abs(want)) ? std::abs(want) : 0;
  return IsWithinRounding(got.real(), want.real(), size) &&
         IsWithinRounding(got.imag(), want.imag(), size);
}

template <typename Formula, typename T>
void CheckUnaryFormula(const std::vector<T>& x) {
  std::vector<decltype(Formula()(x[0]))> got(x.size());
  Apply(array_formula::Of<Formula>(), x.data(), got.data(), std::ssize(x));
  for (size_t i = 0; i < x.size(); ++i) {
    ASSERT_TRUE(IsWithinRounding(got[i], Formula()(x[i])))
        << typeid(Formula).name() << " of " << x[i] << " is " << got[i];
  }
}

// The result takes the place of an operand.
template <typename Formula, typename T>
void CheckBinaryFormula(const std::vector<T>& x, const std::vector<T>& y) {
  for (const bool repeats : {false, true}) {
    const Operand<T> left = {repeats ? &x.back() : x.data(), repeats};
    std::vector<T> got = y;
    Apply(array_formula::Of<Formula>(), left, Operand<T>{got.data()}, got.data(), std::ssize(y));
    for (int64_t i = 0; i < std::ssize(y); ++i) {
      ASSERT_TRUE(IsWithinRounding(got[i], Formula()(left[i], y[i])))
          << typeid(Formula).name() << " of " << left[i] << " and " << y[i] << " is " << got[i];
    }
  }
}

template <typename T, typename... Formulas>
void CheckUnaryFormulas() {
  (CheckUnaryFormula<Formulas>(ArgumentPairs<T>()[1]), ...);
}

template <typename T, typename... Formulas>
void CheckBinaryFormulas() {
  const auto [x, y] = ArgumentPairs<T>();
  (CheckBinaryFormula<Formulas>(x, y), ...);
}

template <typename T>
std::vector<std::complex<T>> ComplexArguments() {
  const auto [real, imaginary] = ArgumentPairs<T>();
  std::vector<std::complex<T>> values;
  for (size_t i = 0; i < real.size(); ++i) values.emplace_back(real[i], imaginary[i]);
  return values;
}

TEST_P(ArrayFormulaTest, RealFunctionsAgreeWithLibm) {
  namespace f = formula;
  CheckUnaryFormulas<float, f::Acos, f::Acosh, f::Asin, f::Asinh, f::Atan, f::Atanh, f::Cosh,
                     f::Expm1, f::Sinh, f::Tan>();
  CheckUnaryFormulas<double, f::Atan, f::Atanh, f::Elu, f::Erf, f::Erfc, f::Exp, f::Expm1, f::Log,
                     f::Log1p, f::Selu, f::Sigmoid, f::Softplus, f::Tanh>();
  CheckBinaryFormulas<float, f::Atan2, f::SoftplusGrad, f::Xlogy, f::Xlog1py>();
  CheckBinaryFormulas<double, f::Atan2, f::SoftplusGrad, f::Xlogy, f::Xlog1py>();
}

TEST_P(ArrayFormulaTest, ComplexFunctionsAgreeWithTheStandardLibrary) {
  const std::vector<complex64> z = ComplexArguments<float>();
  CheckUnaryFormula<formula::Angle>(z);
  CheckUnaryFormula<formula::ComplexAbs>(z);
  CheckUnaryFormula<formula::Exp>(z);
  CheckUnaryFormula<formula::Log>(z);
  CheckUnaryFormula<formula::Sqrt>(z);
  CheckBinaryFormula<formula::Div>(z, {z.rbegin(), z.rend()});
  const std::vector<complex128> wide = ComplexArguments<double>();
  CheckBinaryFormula<formula::Div>(wide, {wide.rbegin(), wide.rend()});
}

TEST_P(ArrayFormulaTest, NormalQuantilesOfFloatAgreeWithThoseOfDouble) {
  std::vector<double> p = {0, 1, -0.1, 1.1, std::nan("")};
  for (int i = 1; i < 256; ++i)
    p.insert(p.end(), {i / 256.0, std::ldexp(1 + i % 2, -1 - i * 125 / 256)});
  for (int i = 1; i <= 24; ++i) p.push_back(1 - std::ldexp(1, -i));
  const Tensor x = Numbers(DT_DOUBLE, {std::ssize(p)}, p);
  const auto in_float = [](const Tensor& t) { return RunOp("Cast", {t}, {{"DstT", DT_FLOAT}}); };
  EXPECT_TENSOR(RunOp("Ndtri", {in_float(x)}), in_float(RunOp("Ndtri", {x})), 1e-6);
}

}  // namespace
}  // namespace graphrun::test
