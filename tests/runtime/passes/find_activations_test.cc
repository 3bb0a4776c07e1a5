#include <cmath>

#include "runtime/graph/elementwise_program.h"
#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

class SpelledActivations : public Passes {
 protected:
  SpelledActivations() {
    feeds.emplace_back(g.Placeholder("x", PartialTensorShape()),
                       Vector<float>({-INFINITY, -1e30F, -40, -6, -3, -1, -1e-3F, 0, 0.5F, 2.9F, 7,
                                      1e4F, 1e30F, INFINITY, NAN}));
  }

  std::string Number(float value) { return g.Const(Scalar(value)); }
  std::string Times(const std::string& a, const std::string& b) { return g.Op("Mul", {a, b}); }
  std::string Plus(const std::string& a, const std::string& b) { return g.Op("AddV2", {a, b}); }

  // The last instruction of the group that makes `y`, after checking its values.
  Opcode LastOpcodeOf(const std::string& y) {
    EXPECT_EQ(Optimized({y}), "_FusedElementwise");
    CallGraph call = g.Call(feeds, {y});
    WeightCache weights;
    EXPECT_OK(Optimize(&call, &weights));
    const Node& fused = *call.results->input(0).node;
    return ElementwiseProgram::FromAttrs(fused.attrs()).instructions.back().opcode;
  }

  std::string GeluByTanh(const std::string& x, float cubic) {
    const std::string sum = Plus(x, Times(Number(cubic), g.Op("Pow", {x, Number(3)})));
    const std::string tanh = g.Op("Tanh", {Times(Number(0.7978846F), sum)});
    return Times(x, Times(Number(0.5F), Plus(Number(1), tanh)));
  }
};

TEST_F(SpelledActivations, GeluByErfAndByErfc) {
  const std::string erf = g.Op("Erf", {g.Op("RealDiv", {"x", Number(std::sqrt(2.F))})});
  const std::string half = Times(Number(0.5F), "x");
  EXPECT_EQ(LastOpcodeOf(Times(half, Plus(Number(1), erf))), Opcode::kGelu);
  EXPECT_EQ(LastOpcodeOf(Times(Plus(Times(erf, Number(0.5F)), Number(0.5F)), "x")), Opcode::kGelu);
  const std::string erfc = g.Op("Erfc", {Times(g.Op("Neg", {"x"}), Number(std::sqrt(0.5F)))});
  EXPECT_EQ(LastOpcodeOf(Times(half, erfc)), Opcode::kGelu);
}

TEST_F(SpelledActivations, GeluByTanhOfAnyArgument) {
  EXPECT_EQ(LastOpcodeOf(GeluByTanh("x", 0.044715F)), Opcode::kTanhGelu);
  EXPECT_EQ(LastOpcodeOf(GeluByTanh(Times("x", Number(2)), 0.044715F)), Opcode::kTanhGelu);
  const std::string factor = Plus(Number(1), Times(Times(Number(0.044715F), "x"), "x"));
  const std::string tanh = g.Op("Tanh", {Times(Times("x", Number(0.7978845608F)), factor)});
  EXPECT_EQ(LastOpcodeOf(Times(Times(Number(0.5F), "x"), Plus(Number(1), tanh))),
            Opcode::kTanhGelu);
}

TEST_F(SpelledActivations, SwishAndHardSwish) {
  EXPECT_EQ(LastOpcodeOf(Times("x", g.Op("Sigmoid", {Times(Number(1), "x")}))), Opcode::kSwish);
  const std::string ramp = g.Op("Relu6", {Plus("x", Number(3))});
  EXPECT_EQ(LastOpcodeOf(g.Op("RealDiv", {Times("x", ramp), Number(6)})), Opcode::kHardSwish);
  EXPECT_EQ(LastOpcodeOf(Times("x", Times(ramp, Number(1.F / 6)))), Opcode::kHardSwish);
}

TEST_F(SpelledActivations, OtherConstantsAreAnotherFunction) {
  EXPECT_EQ(LastOpcodeOf(GeluByTanh("x", 0.0447F)), Opcode::kMul);
}

TEST_F(SpelledActivations, TermsThatCancelOrOverflowAreNotMultipliedOut) {
  const std::string sigmoid = g.Op("Sigmoid", {"x"});
  const std::string cancelled = g.Op("Sub", {Times("x", Number(2)), "x"});
  EXPECT_EQ(LastOpcodeOf(Times(cancelled, sigmoid)), Opcode::kMul);
  const std::string huge = Times(Times("x", sigmoid), Number(1e30F));
  EXPECT_EQ(LastOpcodeOf(Times(huge, Number(1e-30F))), Opcode::kMul);
}

}  // namespace
}  // namespace graphrun::test
