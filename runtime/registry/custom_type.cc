#include "runtime/registry/custom_type.h"

#include <map>
#include <mutex>
#include <stdexcept>

#include "runtime/core/exceptions.h"
#include "runtime/core/opaque_types.h"
#include "runtime/registry/pending_registrations.h"

namespace graphrun {
namespace {

struct CustomTypes {
  std::mutex mutex;
  std::multimap<std::string, CustomType, std::less<>> by_name;
};

CustomTypes& TheCustomTypes() {
  static auto* const types = new CustomTypes;
  return *types;
}

Status CheckParts(const CustomType& type, const std::vector<Tensor>& parts) {
  if (parts.size() != type.parts.size()) {
    return errors::InvalidArgument("a ", type.name, " has ", type.parts.size(), " parts, not ",
                                   parts.size());
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto& [name, dtype] = type.parts[i];
    if (parts[i].IsInitialized() && (dtype == DT_INVALID || dtype == parts[i].dtype())) continue;
    return errors::InvalidArgument("part '", name, "' of a ", type.name, " cannot be a tensor ",
                                   parts[i]);
  }
  return OkStatus();
}

}  // namespace

bool RegisterCustomType(CustomType type) {
  if (PendingRegistrations* pending = PendingRegistrations::Current()) {
    pending->types.push_back(std::move(type));
    return true;
  }
  CustomTypes& types = TheCustomTypes();
  const std::lock_guard lock(types.mutex);
  const auto found = types.by_name.find(type.name);
  if (found == types.by_name.end() || found->second.cpp_type != type.cpp_type) {
    types.by_name.emplace(std::string(type.name), std::move(type));
  }
  return true;
}

StatusOr<const CustomType*> FindCustomType(std::string_view name) {
  CustomTypes& types = TheCustomTypes();
  const std::lock_guard lock(types.mutex);
  const size_t count = types.by_name.count(name);
  if (count == 1) return &types.by_name.find(name)->second;
  return count == 0 ? errors::NotFound("there is no type '", name, "'; load its plugin first")
                    : errors::AlreadyExists("two C++ types are registered as '", name, "'");
}

std::string CustomTypeOfArgument(const OpDef& op, const ArgDef& argument) {
  const AttrDef* const attr = op.FindAttr(argument.name + "_type");
  const bool names_type = argument.type == DT_VARIANT && attr != nullptr && attr->default_value &&
                          attr->default_value->Is(AttrKind::kString, /*is_list=*/false);
  return names_type ? attr->default_value->s() : "";
}

StatusOr<CustomValue> CustomValue::FromParts(std::string_view type_name,
                                             std::vector<Tensor> parts) try {
  TF_ASSIGN_OR_RETURN(const CustomType* type, FindCustomType(type_name));
  TF_RETURN_IF_ERROR(CheckParts(*type, parts));
  for (Tensor& part : parts) {
    TF_ASSIGN_OR_RETURN(part, part.DeepCopy());
  }
  return CustomValue(type, type->rebuild(parts));
} catch (...) {
  return errors::WithContext(FromPluginException(), "cannot make a ", type_name);
}

StatusOr<CustomValue> CustomValue::FromTensor(const Tensor& tensor, std::string_view type_name) {
  const bool is_variant = tensor.dtype() == DT_VARIANT && tensor.NumElements() == 1;
  const CustomValue* const value =
      is_variant ? tensor.data<Variant>()->get<CustomValue>() : nullptr;
  if (value != nullptr && (type_name.empty() || type_name == value->type().name)) return *value;
  return errors::InvalidArgument(
      "expected a ", type_name.empty() ? "value of a registered type" : type_name, ", found a ",
      value != nullptr ? value->type().name : StrCat("tensor ", tensor));
}

StatusOr<std::vector<Tensor>> CustomValue::Split() const try {
  std::vector<Tensor> parts = type_->split(object_.get());
  TF_RETURN_IF_ERROR(CheckParts(*type_, parts));
  return parts;
} catch (...) {
  return errors::WithContext(FromPluginException(), "cannot split a ", type_->name);
}

Tensor CustomValue::ToTensor() const { return Tensor::Scalar<Variant>(*this); }

Status FromPluginException() {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return errors::InvalidArgument(error.what());
  } catch (const std::out_of_range& error) {
    return errors::OutOfRange(error.what());
  } catch (const std::runtime_error& error) {
    return errors::Unknown(error.what());
  } catch (...) {
    return errors::FromCurrentException();
  }
}

}  // namespace graphrun
