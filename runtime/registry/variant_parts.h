// Takes the value of a variant apart into tensors, and puts it together again, whatever its type.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_VARIANT_PARTS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_VARIANT_PARTS_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/core/opaque_types.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// Pickles store these, so the parts of a kind must keep their meaning.
struct VariantParts {
  std::string
      kind;  // Empty for a variant without a value. A custom type's is "custom:" and its name.
  std::vector<Tensor> tensors;
};

// A type that the built-in ops keep in variants.
struct VariantKind {
  std::string name;
  std::optional<std::vector<Tensor>> (*split)(const Variant&);  // Nothing for another type.
  StatusOr<Variant> (*join)(const std::vector<Tensor>&);        // May throw on malformed parts.
};

// Only for initialising a static variable of the library. Returns true.
bool RegisterVariantKind(VariantKind kind);

// The parts may share their elements with the value. UNIMPLEMENTED for an unregistered type.
StatusOr<VariantParts> SplitVariant(const Variant& variant);

StatusOr<Variant> JoinVariant(const VariantParts& parts);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_VARIANT_PARTS_H_
