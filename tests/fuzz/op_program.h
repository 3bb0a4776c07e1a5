// A few calls of ops on constants, in a form that is easy to change. In a file it is a GraphDef, so
// `graphrun run` repeats what a fuzzer has found.
#ifndef GRAPHRUN_TESTS_FUZZ_OP_PROGRAM_H_
#define GRAPHRUN_TESTS_FUZZ_OP_PROGRAM_H_

#include <array>
#include <string>
#include <vector>

#include "runtime/registry/op.h"
#include "tests/fuzz/dice.h"

namespace graphrun::fuzz {

// The functions that attrs may name. Each takes a float. The last calls itself.
inline constexpr std::array kFunctionNames = {"Root", "IsInfinite", "Once", "Endless"};

// A constant, or else an output of an earlier call.
struct Operand {
  Tensor constant;
  int call = -1;
  int output = 0;
};

// Attrs and operands may be missing or unfit.
struct OpCall {
  const RegisteredOp* op = nullptr;
  AttrMap attrs;
  std::vector<Operand> operands;
};

using OpProgram = std::vector<OpCall>;

// All that a file may use.
const std::vector<const RegisteredOp*>& CallableOps();

// Leaves out what a program cannot hold. Empty for bytes that are no graph.
OpProgram DecodeProgram(std::string_view bytes);

// Makes up what is missing or unfit, and adds calls that make variables, lists and tables where an
// operand must be one. Calls with effects keep their order.
std::string EncodeProgram(const OpProgram& program, Dice& dice);

}  // namespace graphrun::fuzz

#endif  // GRAPHRUN_TESTS_FUZZ_OP_PROGRAM_H_
