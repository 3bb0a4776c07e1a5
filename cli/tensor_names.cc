#include "cli/tensor_names.h"

#include <algorithm>

#include "runtime/graph/dependencies.h"

namespace graphrun::cli {
namespace {

const std::vector<Signature::Argument>& Arguments(const Signature& signature, Role role) {
  return role == Role::kInput ? signature.inputs : signature.outputs;
}

const Signature::Argument* FindKey(const Signature& signature, Role role, const std::string& key) {
  const std::vector<Signature::Argument>& arguments = Arguments(signature, role);
  const auto found = std::ranges::find(arguments, key, &Signature::Argument::key);
  return found == arguments.end() ? nullptr : &*found;
}

}  // namespace

StatusOr<TensorNames> TensorNames::Of(const Model& model,
                                      const std::optional<std::string>& signature) {
  const Signature* chosen = model.DefaultSignature();
  if (signature) {
    TF_ASSIGN_OR_RETURN(chosen, model.FindSignature(*signature));
  }
  TensorNames names;
  names.graph_ = model.graph;
  for (const Signature& each : model.signatures) {
    if (&each == chosen) {
      names.signature_ = each;
    } else {
      names.others_.push_back(each);
    }
  }
  return names;
}

StatusOr<NamedTensor> TensorNames::Find(const std::string& name, Role role) const {
  const StatusOr<Output> own = graph_->FindTensor(name);
  const Signature::Argument* argument = signature_ ? FindKey(*signature_, role, name) : nullptr;
  if (own.ok() && (argument == nullptr || name == own->name())) {
    return NamedTensor{*own, own->name()};
  }
  if (argument != nullptr) {
    const StatusOr<Output> tensor = graph_->FindTensor(argument->tensor);
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "key '", name, "' of signature '",
                                           signature_->name, "'"));
    return NamedTensor{*tensor, name};
  }

  std::string message(own.status().message());
  for (const Signature& other : others_) {
    if (FindKey(other, role, name) == nullptr) continue;
    return errors::NotFound("'", name, "' is a key of another signature; add --signature ",
                            other.name);
  }
  if (signature_) {
    std::vector<std::string> keys;
    for (const Signature::Argument& each : Arguments(*signature_, role)) keys.push_back(each.key);
    StrAppend(&message, "\nThe ", role == Role::kInput ? "inputs" : "outputs", " of signature '",
              signature_->name, "' are: ", keys.empty() ? "none" : StrJoin(keys, ", "));
  }
  return Status(own.status().code(), message);
}

NamedTensor TensorNames::NameInput(Output tensor) const {
  if (!signature_) return {tensor, tensor.name()};
  for (const Signature::Argument& input : signature_->inputs) {
    if (graph_->FindTensor(input.tensor).value_or(Output()) == tensor) return {tensor, input.key};
  }
  return {tensor, tensor.name()};
}

FeedTarget TensorNames::TargetOf(const NamedTensor& input) const {
  FeedTarget target{input.name, BaseType(input.tensor.dtype()),
                    DeclaredShape(*graph_, *input.tensor.node)};
  const Signature::Argument* argument =
      signature_ ? FindKey(*signature_, Role::kInput, input.name) : nullptr;
  if (argument != nullptr && target.shape.unknown_rank()) target.shape = argument->shape;
  return target;
}

}  // namespace graphrun::cli
