// Gives the activations that models spend most time on an instruction each.
#ifndef GRAPHRUN_RUNTIME_PASSES_FIND_ACTIVATIONS_H_
#define GRAPHRUN_RUNTIME_PASSES_FIND_ACTIVATIONS_H_

#include "runtime/graph/elementwise_program.h"

namespace graphrun {

// Finds GELU, its approximation by tanh, swish and hard swish, however their terms are ordered and
// grouped. The instruction that ends one is replaced, which may leave others unused.
void FindActivations(ElementwiseProgram* program);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_FIND_ACTIVATIONS_H_
