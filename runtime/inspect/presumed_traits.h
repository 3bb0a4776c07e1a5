// Inspection must also explain a model that has ops which graphrun lacks. Those declare no traits,
// so their names have to do.
#ifndef GRAPHRUN_RUNTIME_INSPECT_PRESUMED_TRAITS_H_
#define GRAPHRUN_RUNTIME_INSPECT_PRESUMED_TRAITS_H_

#include <any>
#include <string_view>
#include <typeindex>

#include "runtime/graph/graph.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {

// The trait of this type that TensorFlow's op of this name would declare, or else null.
const std::any* PresumedTrait(std::string_view op, std::type_index type);

// The trait that the node's op declares or, if that is not registered, is presumed to have.
template <typename T>
const T* TraitOf(const Node& node) {
  return node.is_known() ? node.trait<T>() : std::any_cast<T>(PresumedTrait(node.op(), typeid(T)));
}

template <typename T>
bool HasTrait(const Node& node) {
  return TraitOf<T>(node) != nullptr;
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_PRESUMED_TRAITS_H_
