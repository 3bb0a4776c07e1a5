// A TensorFlow function of scalars as the body of a reduction, a scatter or a sort.
#ifndef GRAPHRUN_OPS_XLA_FUNCTION_COMPUTATION_H_
#define GRAPHRUN_OPS_XLA_FUNCTION_COMPUTATION_H_

#include <memory>
#include <string>

#include "ops/xla/computation.h"

namespace graphrun::hlo {

// For the graph of `builder`. Calls are inlined and what only passes a scalar on is left out, so
// that the usual bodies are recognised. So are checks that no result depends on, as in XLA.
Computation ComputationOf(Builder& builder, const std::string& name,
                          const std::shared_ptr<const CallGraph>& body);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_FUNCTION_COMPUTATION_H_
