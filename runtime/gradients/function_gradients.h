// The gradients of the ops that run functions, and of functions themselves.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_FUNCTION_GRADIENTS_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_FUNCTION_GRADIENTS_H_

#include <optional>

#include "runtime/gradients/backprop.h"
#include "runtime/graph/function_library.h"

namespace graphrun {

// Calls, If, Case, While, SymbolicGradient and the ops that are lowered late.
bool RunsDifferentiableFunctions(const Node& node);

// For such a node. Throws BuildError.
build::Gradients DifferentiateFunctions(const build::ForwardOp& op, const Sweep& sweep);

// The function that the library declares as the gradient of the one that a call runs.
std::optional<NameAttrList> OwnGradientOf(const Node& call);

// What a SymbolicGradient node runs: from the arguments of its function, and a gradient for each
// result, to a gradient for each argument.
StatusOr<NameAttrList> SymbolicGradientOf(const NodeInfo& node, const FunctionLibrary* library);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_FUNCTION_GRADIENTS_H_
