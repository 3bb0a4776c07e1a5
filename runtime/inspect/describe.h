// What a program needs to know in order to call a model. It works on one that graphrun cannot run.
#ifndef GRAPHRUN_RUNTIME_INSPECT_DESCRIBE_H_
#define GRAPHRUN_RUNTIME_INSPECT_DESCRIBE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/model/model.h"

namespace graphrun {

struct ModelDescription {
  std::string signature;  // Empty where there is none, and the outputs are guessed.

  bool has_order = false;  // The inputs are in the order of a function's parameters.

  // Without a signature, a key is the tensor's name, the likeliest output comes first, and the
  // inputs are those that the outputs cannot do without.
  std::vector<Signature::Argument> inputs;
  std::vector<Signature::Argument> outputs;

  std::vector<std::string> initializers;  // Nodes to run once, each alone, after CreateSession.
  std::vector<std::string> missing_ops;   // Those that the outputs need and graphrun lacks.
  int64_t parameter_count = 0;
};

// Without a `signature`, it takes the default one, or the first.
StatusOr<ModelDescription> DescribeModel(const Model& model, std::string_view signature = "");

// The dtype and the inferred shape of each of these tensors.
StatusOr<std::vector<Signature::Argument>> DescribeTensors(const Graph& graph,
                                                           const std::vector<std::string>& names);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_DESCRIBE_H_
