// The circular, hyperbolic and special functions.
#include <cmath>
#include <numbers>

#include "kernels/formulas/integrals.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

using std::numbers::egamma;
using std::numbers::pi;

Tensor Doubles(const std::vector<double>& values) {
  return Numbers(DT_DOUBLE, {std::ssize(values)}, values);
}

TEST(SpecialFunctionsTest, EachFloatingTypeFollowsTheDefinition) {
  const std::pair<const char*, double (*)(double)> cases[] = {
      {"Tan", tan},     {"Asin", asin},   {"Acos", acos},     {"Atan", atan},
      {"Sinh", sinh},   {"Cosh", cosh},   {"Asinh", asinh},   {"Acosh", acosh},
      {"Atanh", atanh}, {"Expm1", expm1}, {"Lgamma", lgamma}, {"Rint", rint}};
  const std::vector<double> x = {-INFINITY, -2.5, -1, -0.25, 0, 0.5, 1, 1.5, 7, INFINITY, NAN};
  for (const auto& [op, definition] : cases) {
    std::vector<double> y(x.size());
    std::ranges::transform(x, y.begin(), definition);
    for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_HALF, DT_BFLOAT16}) {
      EXPECT_TENSOR(RunOp(op, {Numbers(dtype, {11}, x)}), Numbers(dtype, {11}, y)) << op;
    }
  }
}

TEST(SpecialFunctionsTest, ComplexInversesUndoTheirFunctions) {
  const Tensor z = Scalar(complex128(0.25, -0.5));
  for (const auto& [inverse, function] : {std::pair{"Asin", "Sin"},
                                          {"Acos", "Cos"},
                                          {"Atan", "Tan"},
                                          {"Asinh", "Sinh"},
                                          {"Acosh", "Cosh"},
                                          {"Atanh", "Tanh"},
                                          {"Log1p", "Expm1"}}) {
    EXPECT_TENSOR(RunOp(function, {RunOp(inverse, {z})}), z) << inverse;
  }
  const complex128 tiny = *RunOp("Expm1", {Scalar(complex128(1e-20, 0))}).data<complex128>();
  EXPECT_DOUBLE_EQ(tiny.real(), 1e-20);
}

TEST(SpecialFunctionsTest, Atan2TellsTheQuadrants) {
  EXPECT_TENSOR(RunOp("Atan2", {Doubles({1, -1, 0}), Scalar(-1.0)}),
                Doubles({0.75 * pi, -0.75 * pi, pi}));
}

TEST(SpecialFunctionsTest, GammaDerivativesAndZeta) {
  EXPECT_TENSOR(RunOp("Digamma", {Doubles({1, 2, 0, -1})}),
                Doubles({-egamma, 1 - egamma, -INFINITY, NAN}));
  EXPECT_TENSOR(RunOp("Polygamma", {Doubles({0, 1, 3, 0.5}), Scalar(1.0)}),
                Doubles({-egamma, pi * pi / 6, std::pow(pi, 4) / 15, NAN}));
  EXPECT_TENSOR(RunOp("Zeta", {Doubles({2, 1, 0.5}), Scalar(2.0)}),
                Doubles({pi * pi / 6 - 1, INFINITY, NAN}));
}

TEST(SpecialFunctionsTest, ZetaHasPolesForAnyExponent) {
  EXPECT_TENSOR(RunOp("Zeta", {Doubles({2, 3, 2.5, 1e30, INFINITY}), Scalar(-1.0)}),
                Doubles({INFINITY, NAN, NAN, INFINITY, INFINITY}));
}

TEST(SpecialFunctionsTest, ZetaTakesNoTimeFarBelowZero) {
  // Over all integers k, (k + 1/2)^-2 sums to pi^2.
  EXPECT_TENSOR(RunOp("Zeta", {Scalar(2.0), Scalar(0.5 - 1e15)}), Scalar(pi * pi));
  const double near = *RunOp("Zeta", {Scalar(3.0), Scalar(-999.25)}).data<double>();
  EXPECT_TENSOR(RunOp("Zeta", {Scalar(3.0), Scalar(-1000.25)}),
                Scalar(near + std::pow(-1000.25, -3)));
}

TEST(SpecialFunctionsTest, IncompleteGammaAndBeta) {
  const Tensor x = Doubles({0, 2, -1});
  EXPECT_TENSOR(RunOp("Igamma", {Scalar(1.0), x}), Doubles({0, 1 - std::exp(-2), NAN}));
  EXPECT_TENSOR(RunOp("Igammac", {Scalar(1.0), x}), Doubles({1, std::exp(-2), NAN}));
  const auto igamma = [](double a) {
    return *RunOp("Igamma", {Scalar(a), Scalar(2.0)}).data<double>();
  };
  EXPECT_TENSOR(RunOp("IgammaGradA", {Scalar(3.0), Scalar(2.0)}),
                Scalar((igamma(3.0001) - igamma(2.9999)) / 0.0002), 1e-8);
  EXPECT_TENSOR(RunOp("Betainc", {Doubles({1, 2, 3}), Scalar(1.0), Scalar(0.5)}),
                Doubles({0.5, 0.25, 0.125}));
  EXPECT_ERROR(OpStatus("Betainc", {x, Doubles({1}), x}), InvalidArgument, "no scalar");
}

TEST(SpecialFunctionsTest, QuantilesInvertTheErrorFunction) {
  EXPECT_TENSOR(RunOp("Erfinv", {Doubles({std::erf(-0.5), 0, 1, 2})}),
                Doubles({-0.5, 0, INFINITY, NAN}));
  EXPECT_TENSOR(RunOp("Ndtri", {Doubles({std::erfc(std::numbers::sqrt2) / 2, 0, 1, -1})}),
                Doubles({-2, -INFINITY, INFINITY, NAN}));
}

TEST(SpecialFunctionsTest, BesselFunctions) {
  const Tensor x = Doubles({0, -2});
  const double first = std::cyl_bessel_i(0, 2.0);
  const double second = -std::cyl_bessel_i(1, 2.0);
  EXPECT_TENSOR(RunOp("BesselI0", {x}), Doubles({1, first}));
  EXPECT_TENSOR(RunOp("BesselI1", {x}), Doubles({0, second}));
  EXPECT_TENSOR(RunOp("BesselI0e", {x}), Doubles({1, first * std::exp(-2)}));
  EXPECT_TENSOR(RunOp("BesselI1e", {x}), Doubles({0, second * std::exp(-2)}));
}

// Simpson's rule.
double IntegralOf(const std::function<double(double)>& f, double from, double to) {
  constexpr int kSteps = 20'000;
  const double step = (to - from) / kSteps;
  double sum = f(from) + f(to);
  for (int i = 1; i < kSteps; ++i) sum += (i % 2 == 1 ? 4 : 2) * f(from + i * step);
  return sum * step / 3;
}

TEST(SpecialFunctionsTest, IntegralsFollowTheirDefinitionsOnBothSidesOfEachChangeOfMethod) {
  for (const double x : {0.1, 0.49, 0.51, 1.49, 1.51, 1.99, 2.01, 6.49, 6.51, 8.0}) {
    const auto expect = [x](const char* op, double want) {
      EXPECT_TENSOR(RunOp(op, {Doubles({x})}), Doubles({want}), 1e-9) << op << " at " << x;
    };
    expect("Dawsn", IntegralOf([x](double t) { return std::exp(t * t - x * x); }, 0, x));
    expect("FresnelCos", IntegralOf([](double t) { return std::cos(pi / 2 * t * t); }, 0, x));
    expect("FresnelSin", IntegralOf([](double t) { return std::sin(pi / 2 * t * t); }, 0, x));
    expect("Spence",
           IntegralOf([](double t) { return t == 1 ? -1 : std::log(t) / (1 - t); }, 1, x));
    expect("Expint", egamma + std::log(x) +
                         IntegralOf([](double t) { return t == 0 ? 1 : std::expm1(t) / t; }, 0, x));
  }
}

TEST(SpecialFunctionsTest, IntegralsAtTheEndsOfTheirRanges) {
  const double inf = std::numeric_limits<double>::infinity();
  const double nan = std::nan("");
  const Tensor x = Doubles({-inf, 0, inf, nan});
  EXPECT_TENSOR(RunOp("Dawsn", {x}), Doubles({0, 0, 0, nan}));
  EXPECT_TENSOR(RunOp("Expint", {x}), Doubles({nan, -inf, inf, nan}));
  EXPECT_TENSOR(RunOp("FresnelCos", {x}), Doubles({-0.5, 0, 0.5, nan}));
  EXPECT_TENSOR(RunOp("FresnelSin", {x}), Doubles({-0.5, 0, 0.5, nan}));
  EXPECT_TENSOR(RunOp("Spence", {x}), Doubles({nan, pi * pi / 6, -inf, nan}));
}

TEST(SpecialFunctionsTest, BesselFunctionsOfOtherKindsAgreeWithTheStandardLibrary) {
  for (const double x : {0.3, 4.0, 30.0}) {
    for (const int order : {0, 1}) {
      const auto expect = [&](const char* kind, const char* suffix, double want) {
        const std::string op = StrCat("Bessel", kind, order, suffix);
        EXPECT_TENSOR(RunOp(op, {Doubles({x})}), Doubles({want})) << op << " at " << x;
      };
      expect("J", "", std::cyl_bessel_j(order, x));
      expect("Y", "", std::cyl_neumann(order, x));
      expect("K", "", std::cyl_bessel_k(order, x));
      expect("K", "e", std::cyl_bessel_k(order, x) * std::exp(x));
    }
  }
}

TEST(SpecialFunctionTest, TablesAgreeWithTheirSeries) {
  std::vector<double> x;
  std::vector<double> dawson;
  std::vector<double> exponential;
  for (int i = 1; i < 2000; ++i) {
    x.push_back(i * 0.0211);
    dawson.push_back(formula::integrals::DawsonBySeries(x.back()));
    exponential.push_back(std::expint(x.back()));
  }
  const auto tensor = [](const std::vector<double>& v) {
    return Numbers(DT_DOUBLE, {std::ssize(v)}, v);
  };
  EXPECT_TENSOR(RunOp("Dawsn", {tensor(x)}), tensor(dawson), 1e-14);
  EXPECT_TENSOR(RunOp("Expint", {tensor(x)}), tensor(exponential), 1e-13);
}

TEST(SpecialFunctionTest, BesselFunctionsOfFloatAgreeWithThoseOfDouble) {
  const auto in_float = [](const Tensor& t) { return RunOp("Cast", {t}, {{"DstT", DT_FLOAT}}); };
  const Tensor x = Vector<double>({0.125, 0.5, 1, 1.75, 2, 2.5, 7, 8, 8.5, 30, std::nan(""), -1});
  for (const char* name :
       {"I0", "I0e", "I1", "I1e", "J0", "J1", "K0", "K0e", "K1", "K1e", "Y0", "Y1"}) {
    const std::string op = StrCat("Bessel", name);
    EXPECT_TENSOR(RunOp(op, {in_float(x)}), in_float(RunOp(op, {x}))) << op;
  }
}

}  // namespace
}  // namespace graphrun::test
