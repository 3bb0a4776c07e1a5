// Lowering a node whose function depends on its inputs' ranks, sizes or values.
//
// Such a node stays in its graph. Shape inference, gradients and the planner each ask for its
// function with what they know. Where the planner knows too little, a kernel asks as it runs.
#ifndef GRAPHRUN_RUNTIME_GRAPH_LATE_LOWERING_H_
#define GRAPHRUN_RUNTIME_GRAPH_LATE_LOWERING_H_

#include <vector>

#include "runtime/graph/known_inputs.h"
#include "runtime/graph/shape_refiner.h"
#include "runtime/registry/lowered_trait.h"

namespace graphrun {

// All of these are for a node that IsLoweredLate.

// The positions of its op's `fixed_inputs`.
std::vector<int> FixedInputsOf(const NodeInfo& node);

// The inputs have been inferred.
KnownInputs KnownInputsOf(const Node& node, ShapeRefiner& refiner);

// Whether a run would know no more, so that a failure to lower is the node's fault.
bool IsAllKnown(const NodeInfo& node, const KnownInputs& known);

// Errors do not name the node.
StatusOr<NameAttrList> LowerLate(const NodeInfo& node, const KnownInputs& known);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_LATE_LOWERING_H_
