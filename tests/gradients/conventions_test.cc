// TensorFlow's choices where a function has no derivative, which no difference quotient can check.
#include "runtime/gradients/gradients.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// The gradient of the sum of the op's first output, for one input.
StatusOr<Tensor> GradientFor(int input, const char* op, const std::vector<Tensor>& inputs,
                             const AttrMap& attrs = {}) {
  TestGraph graph;
  std::vector<std::string> names;
  for (const Tensor& value : inputs) names.push_back(graph.Const(value));
  const std::string y = graph.Op(op, names, attrs);
  TF_ASSIGN_OR_RETURN(GradientGraph result,
                      AddGradients(*graph.get(), {.ys = {y}, .xs = {names[input]}}));
  Session session(std::make_shared<Graph>(std::move(result.graph)));
  return ValueOf(session.Run({}, {result.gradients.front().values})).front();
}

Tensor Floats(std::initializer_list<float> values) { return Vector<float>(values); }

TEST(GradientConventionsTest, MaximumAndMinimumGiveATieToTheFirstInput) {
  for (const char* op : {"Maximum", "Minimum"}) {
    EXPECT_TENSOR(ValueOf(GradientFor(0, op, {Floats({2}), Floats({2})})), Floats({1}));
    EXPECT_TENSOR(ValueOf(GradientFor(1, op, {Floats({2}), Floats({2})})), Floats({0}));
  }
}

TEST(GradientConventionsTest, MaxSharesAmongTies) {
  EXPECT_TENSOR(ValueOf(GradientFor(0, "Max", {Floats({3, 1, 3}), Scalar(0)})),
                Floats({0.5, 0, 0.5}));
}

TEST(GradientConventionsTest, MaxPoolGivesATieToTheFirstElement) {
  const AttrMap attrs = {
      {"ksize", Ints{1, 1, 2, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}};
  EXPECT_TENSOR(ValueOf(GradientFor(0, "MaxPool", {Values<float>({1, 1, 2, 1}, {4, 4})}, attrs)),
                Values<float>({1, 1, 2, 1}, {1, 0}));
}

TEST(GradientConventionsTest, KinksAtZeroAreFlat) {
  for (const char* op : {"Abs", "Relu", "Relu6"})
    EXPECT_TENSOR(ValueOf(GradientFor(0, op, {Floats({0})})), Floats({0})) << op;
  EXPECT_TENSOR(ValueOf(GradientFor(0, "ComplexAbs", {Scalar(complex64(0))})),
                Scalar(complex64(0)));
}

TEST(GradientConventionsTest, ClipByValuePassesAtItsLimits) {
  EXPECT_TENSOR(
      ValueOf(GradientFor(0, "ClipByValue", {Floats({-1, 0, 1, 2}), Scalar(0.f), Scalar(1.f)})),
      Floats({0, 1, 1, 0}));
}

TEST(GradientConventionsTest, AnExponentHasNoEffectWhereTheBaseHasNoLogarithm) {
  EXPECT_TENSOR(ValueOf(GradientFor(1, "Pow", {Floats({0, -2}), Floats({2, 2})})), Floats({0, 0}));
}

TEST(GradientConventionsTest, ThePowerOfZeroIsFlatEvenAtZero) {
  EXPECT_TENSOR(ValueOf(GradientFor(0, "Pow", {Floats({0, 3}), Floats({0, 0})})), Floats({0, 0}));
}

TEST(GradientConventionsTest, XlogyIsFlatWhereNeitherFactorCounts) {
  EXPECT_TENSOR(ValueOf(GradientFor(0, "Xlogy", {Floats({0, 0}), Floats({0, -1})})),
                Floats({0, 0}));
}

TEST(GradientConventionsTest, CumprodGivesAZeroItsTrueGradient) {
  EXPECT_TENSOR(ValueOf(GradientFor(0, "Cumprod", {Floats({2, 0, 5}), Scalar(0)})),
                Floats({1, 12, 0}));
}

TEST(GradientConventionsTest, AnInputThatMattersButHasNoGradientIsAnError) {
  const Tensor two = Floats({2});
  EXPECT_ERROR(GradientFor(0, "Zeta", {two, two}).status(), Unimplemented, "its input 0");
  EXPECT_ERROR(GradientFor(0, "Polygamma", {two, two}).status(), Unimplemented, "its input 0");
  for (const int input : {0, 1}) {
    EXPECT_ERROR(GradientFor(input, "Betainc", {two, two, Floats({0.5})}).status(), Unimplemented,
                 "StopGradient");
  }
}

TEST(GradientConventionsTest, AGateOfBlockLstmPassesOnNoGradient) {
  const Tensor state = Iota({1, 1});
  const Tensor peephole = Iota({1});
  EXPECT_ERROR(GradientFor(1, "BlockLSTM",
                           {Scalar<int64>(1), Iota({1, 1, 1}), state, state, Iota({2, 4}), peephole,
                            peephole, peephole, Iota({4})})
                   .status(),
               Unimplemented, "only its outputs cs and h");
}

TEST(GradientConventionsTest, DivNoNanIsFlatAtZero) {
  for (const int input : {0, 1})
    EXPECT_TENSOR(ValueOf(GradientFor(input, "DivNoNan", {Floats({3}), Floats({0})})), Floats({0}));
}

TEST(GradientConventionsTest, PreventGradientIsAnErrorWithItsMessage) {
  EXPECT_ERROR(
      GradientFor(0, "PreventGradient", {Floats({1})}, {{"message", "frozen layer"}}).status(),
      InvalidArgument, "frozen layer");
}

}  // namespace
}  // namespace graphrun::test
