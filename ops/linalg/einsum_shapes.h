// Einsum's equations, and the shape arithmetic that follows from them.
#ifndef GRAPHRUN_OPS_LINALG_EINSUM_SHAPES_H_
#define GRAPHRUN_OPS_LINALG_EINSUM_SHAPES_H_

#include <map>

#include "ops/shape_algebra.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {

// Names an axis. A letter stands for itself, and -1, -2, ... for the axes of an ellipsis, counted
// from its end.
using EinsumLabel = int;
using EinsumLabels = std::vector<EinsumLabel>;

// An equation, applied to shapes.
struct EinsumAxes {
  SymbolicShape ShapeOf(const EinsumLabels& labels) const;

  std::vector<EinsumLabels> inputs;
  EinsumLabels output;
  std::map<EinsumLabel, int64_t> sizes;  // Those of an ellipsis are after broadcasting.
};

class EinsumEquation {
 public:
  // "ab,bc->ac", for one or two inputs.
  static StatusOr<EinsumEquation> Parse(std::string_view text, int num_inputs);

  // An input of unknown rank is taken to have nothing in its ellipsis.
  StatusOr<EinsumAxes> Resolve(const SymbolicShapes& inputs) const;

  StatusOr<SymbolicShape> OutputShape(const SymbolicShapes& inputs) const;

  // For inputs of these ranks, which may be unknown. None unless the equation is a contraction.
  std::optional<ContractionAxes> AsContraction(int first_rank, int second_rank) const;

 private:
  struct Term {
    static StatusOr<Term> Parse(std::string_view text);
    EinsumLabels Expand(int ellipsis_rank) const;

    EinsumLabels letters;
    int ellipsis = -1;  // How many letters come before it, if there is one.
  };

  std::vector<Term> inputs_;
  Term output_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_LINALG_EINSUM_SHAPES_H_
