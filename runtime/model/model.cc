#include "runtime/model/model.h"

#include <algorithm>

namespace graphrun {

std::string_view ModelKindName(ModelKind kind) {
  constexpr std::string_view kNames[] = {"GraphDef", "MetaGraph", "SavedModel", "SessionBundle"};
  return kNames[static_cast<int>(kind)];
}

StatusOr<const Signature*> Model::FindSignature(std::string_view name) const {
  std::vector<std::string> names;
  for (const Signature& signature : signatures) {
    if (signature.name == name) return &signature;
    names.push_back(StrCat("'", signature.name, "'"));
  }
  return errors::NotFound("there is no signature '", name, "'; the model has ",
                          names.empty() ? "none" : StrJoin(names, ", "));
}

const Signature* Model::DefaultSignature() const {
  if (signatures.size() == 1) return &signatures.front();
  for (const std::string_view name : {"serving_default", "default", "__call__"}) {
    const auto found = std::ranges::find(signatures, name, &Signature::name);
    if (found != signatures.end()) return &*found;
  }
  return nullptr;
}

}  // namespace graphrun
