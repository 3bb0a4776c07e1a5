// Translates element-wise nodes into the program of a fused op.
#ifndef GRAPHRUN_RUNTIME_PASSES_PROGRAM_BUILDER_H_
#define GRAPHRUN_RUNTIME_PASSES_PROGRAM_BUILDER_H_

#include <optional>

#include "runtime/graph/elementwise_program.h"
#include "runtime/passes/column_slices.h"
#include "runtime/passes/fusion.h"

namespace graphrun {

// The instruction that does all that the node does, if there is one. It then fails only for
// operands that do not broadcast or, if it reduces, for a scalar.
std::optional<Opcode> OpcodeOf(Rewriter* rewriter, const Node& node);

// The value of a Const that is a float scalar.
std::optional<float> LiteralOf(Output tensor);

struct ProgramInput {
  Output tensor;
  std::optional<ColumnRange> columns;  // None for all of it.
};

using SlicesByNode = absl::flat_hash_map<const Node*, ColumnSlices>;

// The members have opcodes or are among `slices`. What they read, but for literals and each other,
// is appended to `inputs`.
ElementwiseProgram BuildProgram(Rewriter* rewriter, const FusedNodes& nodes,
                                const SlicesByNode& slices, std::vector<ProgramInput>* inputs);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_PROGRAM_BUILDER_H_
