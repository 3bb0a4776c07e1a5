// The two parts of HoistFromLoops. Each expects a body that has been simplified.
#ifndef GRAPHRUN_RUNTIME_PASSES_LOOP_HOISTING_H_
#define GRAPHRUN_RUNTIME_PASSES_LOOP_HOISTING_H_

#include "runtime/passes/callee_editor.h"

namespace graphrun {

// A product of row `t` of a tensor with constant weights becomes row `t` of one product before the
// loop. The body also learns the shape of the rows.
Status HoistRowProducts(Rewriter* outer, CalleeEditor* loop);

// What every iteration computes alike is computed once, and only if there is an iteration.
Status HoistInvariants(Rewriter* outer, CalleeEditor* loop);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_LOOP_HOISTING_H_
