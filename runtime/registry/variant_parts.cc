#include "runtime/registry/variant_parts.h"

#include "runtime/registry/custom_type.h"

namespace graphrun {
namespace {

constexpr std::string_view kCustomKindPrefix = "custom:";

std::vector<VariantKind>& VariantKinds() {
  static auto* const kinds = new std::vector<VariantKind>;
  return *kinds;
}

}  // namespace

bool RegisterVariantKind(VariantKind kind) {
  VariantKinds().push_back(std::move(kind));
  return true;
}

StatusOr<VariantParts> SplitVariant(const Variant& variant) {
  if (variant.is_empty()) return VariantParts();
  if (const auto* value = variant.get<CustomValue>()) {
    TF_ASSIGN_OR_RETURN(std::vector<Tensor> tensors, value->Split());
    return VariantParts{StrCat(kCustomKindPrefix, value->type().name), std::move(tensors)};
  }
  for (const VariantKind& kind : VariantKinds()) {
    if (auto tensors = kind.split(variant)) return VariantParts{kind.name, *std::move(tensors)};
  }
  return errors::Unimplemented("a variant holds a value of a type that is not registered");
}

StatusOr<Variant> JoinVariant(const VariantParts& parts) try {
  if (parts.kind.empty()) return Variant();
  if (parts.kind.starts_with(kCustomKindPrefix)) {
    const std::string type_name = parts.kind.substr(kCustomKindPrefix.size());
    TF_ASSIGN_OR_RETURN(CustomValue value, CustomValue::FromParts(type_name, parts.tensors));
    return Variant(std::move(value));
  }
  for (const VariantKind& kind : VariantKinds()) {
    if (kind.name == parts.kind) return kind.join(parts.tensors);
  }
  return errors::NotFound("there is no kind of variant '", parts.kind, "'");
} catch (const std::logic_error& error) {
  return errors::InvalidArgument("the parts of a ", parts.kind, " are malformed: ", error.what());
}

}  // namespace graphrun
