#include "compat/diff/counterparts.h"

#include <algorithm>
#include <set>

#include "runtime/graph/tensor_named.h"

namespace graphrun::compat {
namespace {

using Argument = Signature::Argument;

Argument ArgumentAt(const Graph& graph, const Arguments& declared, Output tensor) {
  const auto found = std::ranges::find_if(
      declared, [&](const Argument& each) { return TensorNamed(graph, each.tensor) == tensor; });
  Argument argument = found != declared.end()
                          ? *found
                          : Argument{tensor.name(), tensor.name(), BaseType(tensor.dtype())};
  argument.tensor = tensor.name();
  return argument;
}

bool HasOwnKey(const Argument& argument) { return argument.key != argument.tensor; }

std::optional<Argument> Namesake(const Argument& wanted, const Graph& graph,
                                 const Arguments& declared) {
  const auto by_key = std::ranges::find(declared, wanted.key, &Argument::key);
  if (by_key != declared.end()) return *by_key;
  // Two signatures share tensor names such as "StatefulPartitionedCall:1" by chance.
  if (HasOwnKey(wanted) && std::ranges::any_of(declared, HasOwnKey)) return std::nullopt;
  for (const std::string& name : {wanted.tensor, wanted.key}) {
    const Output tensor = TensorNamed(graph, name);
    if (tensor.node != nullptr) return ArgumentAt(graph, declared, tensor);
  }
  const auto by_node =
      std::ranges::find(declared, ParseTensorName(wanted.tensor).node, &Argument::key);
  return by_node == declared.end() ? std::nullopt : std::optional(*by_node);
}

}  // namespace

StatusOr<Argument> FindArgument(const Graph& graph, const Arguments& declared,
                                const std::string& name) {
  const auto by_key = std::ranges::find(declared, name, &Argument::key);
  const Output own = TensorNamed(graph, name);
  if (by_key != declared.end() && (own.node == nullptr || own.name() != name)) return *by_key;
  TF_ASSIGN_OR_RETURN(const Output tensor, graph.FindTensor(name));
  return ArgumentAt(graph, declared, tensor);
}

std::vector<std::optional<Argument>> FindCounterparts(const Arguments& wanted, const Graph& other,
                                                      const Arguments& declared) {
  std::vector<std::optional<Argument>> found;
  std::set<std::string> taken;
  for (const Argument& argument : wanted) {
    found.push_back(Namesake(argument, other, declared));
    if (found.back()) taken.insert(found.back()->tensor);
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (found[i]) continue;
    const auto fitting = std::ranges::find_if(declared, [&](const Argument& each) {
      return !taken.contains(each.tensor) && each.dtype == wanted[i].dtype &&
             each.shape.IsCompatibleWith(wanted[i].shape);
    });
    if (fitting == declared.end()) continue;
    found[i] = *fitting;
    taken.insert(fitting->tensor);
  }
  return found;
}

}  // namespace graphrun::compat
