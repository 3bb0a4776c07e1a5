// What an _Attention does to its scores between its two products. The rewrite writes it into an
// attr, and the kernel reads it.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SCORE_STEPS_H_
#define GRAPHRUN_RUNTIME_GRAPH_SCORE_STEPS_H_

#include <vector>

#include "runtime/graph/elementwise_program.h"

namespace graphrun {

// It stands for one node. The other inputs of those nodes are the op's operands, in their order,
// or for a reshape its shapes.
struct ScoreStep {
  enum class Kind { kUnary, kBinary, kSelect, kSoftmax, kReshape };

  static std::vector<ScoreStep> FromAttr(const AttrValue& attr) {
    std::vector<ScoreStep> steps;
    for (absl::Span<const int64_t> codes = attr.ints(); !codes.empty(); codes.remove_prefix(3)) {
      steps.push_back(
          {static_cast<Kind>(codes[0]), static_cast<Opcode>(codes[1]), static_cast<int>(codes[2])});
    }
    return steps;
  }

  void AppendTo(std::vector<int64_t>* codes) const {
    codes->insert(codes->end(), {static_cast<int>(kind), static_cast<int>(opcode), scores_at});
  }

  Kind kind = Kind::kSoftmax;
  Opcode opcode = Opcode::kInput;  // Of a unary or binary step.
  int scores_at = 0;               // Among the node's inputs.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SCORE_STEPS_H_
