// What is known of the inputs of a node that is lowered late. See late_lowering.h.
#ifndef GRAPHRUN_RUNTIME_GRAPH_KNOWN_INPUTS_H_
#define GRAPHRUN_RUNTIME_GRAPH_KNOWN_INPUTS_H_

#include <vector>

#include "runtime/graph/tensor_facts.h"

namespace graphrun {

class FunctionLibrary;

// The function that is made with this serves only inputs of which this holds.
struct KnownInputs {
  std::vector<TensorFacts> facts;  // Here a scalar of any dtype may have a value.
  const FunctionLibrary* library = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_KNOWN_INPUTS_H_
