// The math ops with one input, and the activations.
#include <cmath>
#include <limits>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

TEST(UnaryOpsTest, EachFloatingTypeFollowsTheDefinition) {
  const struct {
    const char* op;
    double (*definition)(double);
  } cases[] = {
      {"Abs", fabs},
      {"Ceil", ceil},
      {"Cos", cos},
      {"Erf", erf},
      {"Erfc", erfc},
      {"Exp", exp},
      {"Floor", floor},
      {"Log", log},
      {"Log1p", log1p},
      {"Round", nearbyint},
      {"Sin", sin},
      {"Sqrt", sqrt},
      {"Tanh", tanh},
      {"Elu", [](double x) { return x < 0 ? exp(x) - 1 : x; }},
      {"Inv", [](double x) { return 1 / x; }},
      {"LeakyRelu", [](double x) { return x < 0 ? x * 0.2f : x; }},
      {"Neg", [](double x) { return -x; }},
      {"Reciprocal", [](double x) { return 1 / x; }},
      {"Relu", [](double x) { return x < 0 ? 0 : x; }},
      {"Relu6", [](double x) { return std::clamp(x, 0.0, 6.0); }},
      {"Rsqrt", [](double x) { return 1 / sqrt(x); }},
      {"Selu",
       [](double x) { return x < 0 ? 1.7580993408473768 * expm1(x) : 1.0507009873554805 * x; }},
      {"Sigmoid", [](double x) { return 1 / (1 + exp(-x)); }},
      {"Sign", [](double x) { return x == 0 || std::isnan(x) ? x : copysign(1, x); }},
      {"Softplus", [](double x) { return log(1 + exp(x)); }},
      {"Softsign", [](double x) { return x / (1 + fabs(x)); }},
      {"Square", [](double x) { return x * x; }},
  };
  const std::vector<double> x = {-kInfinity, -7, -1.5, -1, -0.25,     0,
                                 0.5,        1,  2.5,  7,  kInfinity, kNotANumber};
  for (const auto& c : cases) {
    std::vector<double> y;
    for (const double value : x) y.push_back(c.definition(value));
    for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_HALF, DT_BFLOAT16}) {
      EXPECT_TENSOR(RunOp(c.op, {Numbers(dtype, {3, 4}, x)}), Numbers(dtype, {3, 4}, y)) << c.op;
    }
    EXPECT_TENSOR(RunOp(c.op, {Iota({2, 0})}), Iota({2, 0})) << c.op;
  }
}

TEST(UnaryOpsTest, ComplexNumbers) {
  const complex128 z(0.25, -0.125);
  const std::pair<const char*, complex128> cases[] = {{"Neg", -z},
                                                      {"Sign", z / std::abs(z)},
                                                      {"Square", z * z},
                                                      {"Sqrt", std::sqrt(z)},
                                                      {"Rsqrt", std::pow(z, -0.5)},
                                                      {"Reciprocal", 1.0 / z},
                                                      {"Exp", std::exp(z)},
                                                      {"Log", std::log(z)},
                                                      {"Log1p", std::log(1.0 + z)},
                                                      {"Sin", std::sin(z)},
                                                      {"Cos", std::cos(z)},
                                                      {"Tanh", std::tanh(z)},
                                                      {"Sigmoid", 0.5 + 0.5 * std::tanh(z / 2.0)}};
  for (const auto& [op, want] : cases) {
    EXPECT_TENSOR(RunOp(op, {Scalar(z)}), Scalar(want)) << op;
    EXPECT_TENSOR(RunOp(op, {Scalar(complex64(z))}), Scalar(complex64(want))) << op;
  }
  EXPECT_TENSOR(RunOp("Sign", {Scalar(complex64(0))}), Scalar(complex64(0)));
}

TEST(UnaryOpsTest, ComplexLog1pIsAccurateNearZero) {
  const Tensor y = RunOp("Log1p", {Scalar(complex64(1e-20f, 2e-20f))});
  EXPECT_FLOAT_EQ(y.data<complex64>()->real(), 1e-20f);
  EXPECT_FLOAT_EQ(y.data<complex64>()->imag(), 2e-20f);
}

TEST(UnaryOpsTest, IntegersWrapAround) {
  constexpr int32 kLowest = std::numeric_limits<int32>::lowest();
  const Tensor x = Vector<int32>({kLowest, -3, 0, 7});
  EXPECT_TENSOR(RunOp("Neg", {x}), Vector<int32>({kLowest, 3, 0, -7}));
  EXPECT_TENSOR(RunOp("Abs", {x}), Vector<int32>({kLowest, 3, 0, 7}));
  EXPECT_TENSOR(RunOp("Sign", {x}), Vector<int32>({-1, -1, 0, 1}));
  EXPECT_TENSOR(RunOp("Square", {x}), Vector<int32>({0, 9, 0, 49}));
  EXPECT_TENSOR(RunOp("Round", {x}), x);
  EXPECT_TENSOR(RunOp("Relu", {x}), Vector<int32>({0, 0, 0, 7}));
  EXPECT_TENSOR(RunOp("Relu6", {x}), Vector<int32>({0, 0, 0, 6}));
  EXPECT_TENSOR(RunOp("Square", {Scalar<uint16>(65535)}), Scalar<uint16>(1));
}

TEST(UnaryOpsTest, SoftplusAndSoftsignTakeTheIntegersOfOldReleases) {
  EXPECT_TENSOR(RunOp("Softplus", {Vector<int32>({-2, 0, 3})}), Vector<int32>({0, 0, 3}));
  EXPECT_TENSOR(RunOp("Softsign", {Vector<int8>({-128, 3})}), Vector<int8>({0, 0}));
}

TEST(UnaryOpsTest, SoftplusDoesNotOverflow) {
  EXPECT_TENSOR(RunOp("Softplus", {Vector<double>({1000, -1000})}), Vector<double>({1000, 0}));
}

TEST(UnaryOpsTest, LeakyReluWithAlphaAboveOneStillScalesOnlyNegatives) {
  EXPECT_TENSOR(RunOp("LeakyRelu", {Vector<float>({-1, 2})}, {{"alpha", 3.0f}}),
                Vector<float>({-3, 2}));
}

TEST(UnaryOpsTest, Predicates) {
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_HALF}) {
    const Tensor x = Numbers(dtype, {3}, {1, -kInfinity, kNotANumber});
    EXPECT_TENSOR(RunOp("IsFinite", {x}), Vector<bool>({true, false, false}));
    EXPECT_TENSOR(RunOp("IsInf", {x}), Vector<bool>({false, true, false}));
    EXPECT_TENSOR(RunOp("IsNan", {x}), Vector<bool>({false, false, true}));
  }
  EXPECT_TENSOR(RunOp("LogicalNot", {Vector<bool>({true, false})}), Vector<bool>({false, true}));
}

TEST(UnaryOpsTest, Shapes) {
  INFER_OK(ShapeInferenceTestOp("Exp"), "[2,?]", "in0");
  INFER_OK(ShapeInferenceTestOp("Relu"), "?", "in0");
}

}  // namespace
}  // namespace graphrun::test
