// Small random changes to calls of ops, of kinds that often leave them valid.
#ifndef GRAPHRUN_TESTS_FUZZ_MUTATE_PROGRAM_H_
#define GRAPHRUN_TESTS_FUZZ_MUTATE_PROGRAM_H_

#include "tests/fuzz/op_program.h"

namespace graphrun::fuzz {

// Changes an operand, an attr, or a size wherever it occurs. The program is not empty.
void MutateArguments(OpProgram& program, Dice& dice);

// Mostly the same, but it also adds, removes and exchanges ops.
void MutateProgram(OpProgram& program, Dice& dice);

}  // namespace graphrun::fuzz

#endif  // GRAPHRUN_TESTS_FUZZ_MUTATE_PROGRAM_H_
