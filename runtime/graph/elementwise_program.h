// Float arithmetic that a fused op does for each element: a group of element-wise nodes, or the
// activation after a product. Rewrites write it into attrs, and kernels interpret it.
#ifndef GRAPHRUN_RUNTIME_GRAPH_ELEMENTWISE_PROGRAM_H_
#define GRAPHRUN_RUNTIME_GRAPH_ELEMENTWISE_PROGRAM_H_

#include <optional>
#include <string_view>
#include <vector>

#include "runtime/graph/activation_constants.h"
#include "runtime/registry/attr_value.h"

// The formulas that every device has under these names.
// clang-format off
#define GRAPHRUN_FOR_EACH_UNARY_OPCODE(m)                                                         \
  m(Abs) m(Ceil) m(Cos) m(Elu) m(Erf) m(Erfc) m(Exp) m(Floor) m(Log) m(Log1p) m(Neg)              \
  m(Reciprocal) m(Relu) m(Relu6) m(Round) m(Rsqrt) m(Selu) m(Sigmoid) m(Sin) m(Softplus) m(Sqrt)  \
  m(Square) m(Tanh)
#define GRAPHRUN_FOR_EACH_BINARY_OPCODE(m) \
  m(Add) m(Div) m(Maximum) m(Minimum) m(Mul) m(Pow) m(SquaredDifference) m(Sub)
// clang-format on

namespace graphrun {

// clang-format off
enum class Opcode {
  kInput,    // The one whose number is `x`.
  kLiteral,
#define GRAPHRUN_OPCODE(Name) k##Name,
  GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_OPCODE)
  kGelu,       // 0.5 * x * Erfc(x * -kSqrtOfHalf)
  kHardSwish,  // x * Relu6(x + 3) / 6
  kSwish,      // x * Sigmoid(x)
  kTanhGelu,   // See activation_constants.h.
  kOutput,     // Makes x the output whose number is `y`. The last instruction makes output 0.
  GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_OPCODE)
#undef GRAPHRUN_OPCODE
  kLeakyRelu,  // With the slope y.
  // These reduce the last axis, and keep it.
  kMax, kMean, kMin, kSum,
};
// clang-format on

// For the formula of an Elementwise or a Reduction trait. None for one that programs lack.
std::optional<Opcode> OpcodeNamed(std::string_view formula);

inline bool Reduces(Opcode opcode) { return opcode >= Opcode::kMax; }

inline int OperandCount(Opcode opcode) {
  if (opcode <= Opcode::kLiteral) return 0;
  return opcode <= Opcode::kOutput || Reduces(opcode) ? 1 : 2;
}

struct ElementwiseProgram {
  // `x` and `y` are the positions of earlier instructions.
  struct Instruction {
    Opcode opcode = Opcode::kInput;
    int x = 0;
    int y = 0;
    float literal = 0;
  };

  // Through the attrs "program" and "literals".
  static ElementwiseProgram FromAttrs(const AttrMap& attrs);
  void SetAttrs(AttrMap* attrs) const;

  // Each contributes to an output. An activation that does nothing has none.
  std::vector<Instruction> instructions;
};

// The most nodes in an activation. Each adds at most three instructions to the one for the input.
inline constexpr int kMaxActivationNodes = 12;
inline constexpr int kMaxActivationInstructions = 1 + 3 * kMaxActivationNodes;

// The most nodes in a group, which thus has no more inputs than a word has bits.
inline constexpr int kMaxGroupNodes = 63;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_ELEMENTWISE_PROGRAM_H_
