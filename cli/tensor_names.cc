#include "cli/tensor_names.h"

#include <algorithm>

#include "runtime/graph/dependencies.h"
#include "runtime/graph/tensor_named.h"

namespace graphrun::cli {
namespace {

const std::vector<Signature::Argument>& Arguments(const Signature& signature, Role role) {
  return role == Role::kInput ? signature.inputs : signature.outputs;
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
  if (chosen == nullptr) return names;
  for (const Role role : {Role::kInput, Role::kOutput}) {
    const std::vector<Signature::Argument>& arguments = Arguments(*chosen, role);
    for (size_t i = 0; i < arguments.size(); ++i) {
      names.positions_.try_emplace(std::pair(role, arguments[i].key), i);
    }
  }
  for (const Signature::Argument& input : chosen->inputs) {
    names.input_keys_.try_emplace(TensorNamed(*model.graph, input.tensor), input.key);
  }
  return names;
}

const Signature::Argument* TensorNames::FindKey(Role role, const std::string& key) const {
  const auto found = positions_.find(std::pair(role, key));
  return found == positions_.end() ? nullptr : &Arguments(*signature_, role)[found->second];
}

StatusOr<NamedTensor> TensorNames::Find(const std::string& name, Role role) const {
  const Output own = TensorNamed(*graph_, name);
  const Signature::Argument* argument = FindKey(role, name);
  if (own.node != nullptr && (argument == nullptr || name == own.name())) {
    return NamedTensor{own, own.name()};
  }
  if (argument != nullptr) {
    const StatusOr<Output> tensor = graph_->FindTensor(argument->tensor);
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "key '", name, "' of signature '",
                                           signature_->name, "'"));
    return NamedTensor{*tensor, name};
  }

  return UnknownName(name, role);
}

Status TensorNames::UnknownName(const std::string& name, Role role) const {
  const Status unknown = graph_->FindTensor(name).status();
  std::string message = unknown.error_message();
  for (const Signature& other : others_) {
    if (std::ranges::count(Arguments(other, role), name, &Signature::Argument::key) == 0) continue;
    return errors::NotFound("'", name, "' is a key of another signature; add --signature ",
                            other.name);
  }
  if (signature_) {
    std::vector<std::string> keys;
    for (const Signature::Argument& each : Arguments(*signature_, role)) keys.push_back(each.key);
    StrAppend(&message, "\nThe ", role == Role::kInput ? "inputs" : "outputs", " of signature '",
              signature_->name, "' are: ", keys.empty() ? "none" : StrJoin(keys, ", "));
  }
  return {unknown.code(), message};
}

NamedTensor TensorNames::NameInput(Output tensor) const {
  const auto found = input_keys_.find(tensor);
  return {tensor, found == input_keys_.end() ? tensor.name() : found->second};
}

FeedTarget TensorNames::TargetOf(const NamedTensor& input) const {
  FeedTarget target{input.name, BaseType(input.tensor.dtype()),
                    DeclaredShape(*graph_, *input.tensor.node)};
  const Signature::Argument* argument = FindKey(Role::kInput, input.name);
  if (argument != nullptr && target.shape.unknown_rank()) target.shape = argument->shape;
  return target;
}

}  // namespace graphrun::cli
