#include "runtime/model/inner_tensors.h"

#include <set>

#include "runtime/passes/open_functions.h"

namespace graphrun {

StatusOr<Model> WithTensors(Model model, std::vector<std::string> names) {
  std::set<std::string_view> keys;
  for (const Signature& signature : model.signatures) {
    for (const Signature::Argument& input : signature.inputs) keys.insert(input.key);
    for (const Signature::Argument& output : signature.outputs) keys.insert(output.key);
  }
  std::erase_if(names, [&keys](const std::string& name) { return keys.contains(name); });
  TF_ASSIGN_OR_RETURN(model.graph, OpenFunctionsFor(model.graph, names));
  return model;
}

}  // namespace graphrun
