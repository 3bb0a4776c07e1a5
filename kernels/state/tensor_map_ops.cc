// The kernels of the ops on maps from tensors to tensors.
#include "kernels/control/summarize.h"
#include "kernels/control/variant_values.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/shape_algebra.h"

namespace graphrun {
namespace {

StatusOr<const TensorMap*> InputMap(const OpKernelContext& context) {
  const Tensor& input = context.input(0);
  const auto* map = input.dims() == 0 ? input.data<Variant>()->get<TensorMap>() : nullptr;
  if (map != nullptr) return map;
  return errors::InvalidArgument("the input must be a scalar that holds a map");
}

// Makes output 0 the map of input 0, to be changed. It is copied only if something else can still
// see it.
StatusOr<TensorMap*> MapToChange(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const TensorMap* map, InputMap(*context));
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output({0}, 0, {}, &output));
  Variant& variant = *output->data<Variant>();
  if (map != variant.get<TensorMap>()) variant = *map;
  return variant.get<TensorMap>();
}

Status MissingKey(const Tensor& key) {
  return errors::InvalidArgument("the map has no key ", key, " ", SummarizeFirst(key, 10));
}

Status NewMap(OpKernelContext* context) { return SetVariantOutput(context, TensorMap()); }

Status InsertIntoMap(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorMap * map, MapToChange(context));
  return map->Set(context->input(1), context->input(2));
}

Status EraseFromMap(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::string key, TensorMap::BytesOf(context->input(1)));
  TF_ASSIGN_OR_RETURN(TensorMap * map, MapToChange(context));
  return map->entries.erase(key) > 0 ? OkStatus() : MissingKey(context->input(1));
}

Status LookUpInMap(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::string key, TensorMap::BytesOf(context->input(1)));
  TF_ASSIGN_OR_RETURN(const TensorMap* map, InputMap(*context));
  const auto found = map->entries.find(key);
  if (found == map->entries.end()) return MissingKey(context->input(1));
  const Tensor& value = found->second.value;
  if (value.dtype() != context->expected_output_dtype(0)) {
    return errors::InvalidArgument("the value is a tensor ", value, ", but value_dtype is ",
                                   context->expected_output_dtype(0));
  }
  context->set_output(0, value);
  return OkStatus();
}

Status MapHasKey(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::string key, TensorMap::BytesOf(context->input(1)));
  TF_ASSIGN_OR_RETURN(const TensorMap* map, InputMap(*context));
  return SetScalarOutput(context, 0, map->entries.contains(key));
}

Status MapSize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const TensorMap* map, InputMap(*context));
  return SetIndexOutput(context, 0, TensorShape(), {std::ssize(map->entries)});
}

Status StackMapKeys(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const TensorMap* map, InputMap(*context));
  if (map->entries.empty()) return errors::InvalidArgument("an empty map has no keys to stack");
  const TensorShape& shape = map->entries.begin()->second.key.shape();
  TF_ASSIGN_OR_RETURN(Tensor * keys,
                      NewOutput(context, 0, JoinShapes(Dims{std::ssize(map->entries)}, shape)));
  int64_t position = 0;
  for (const auto& [bytes, entry] : map->entries) {
    if (entry.key.dtype() != keys->dtype() || entry.key.shape() != shape) {
      return errors::InvalidArgument("all keys must be ", keys->dtype(), shape, ", found ",
                                     entry.key);
    }
    CopyRun(entry.key, 0, keys, position, shape.num_elements());
    position += shape.num_elements();
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(NewMap, "EmptyTensorMap");
REGISTER_CPU_FUNCTION(InsertIntoMap, "TensorMapInsert");
REGISTER_CPU_FUNCTION(EraseFromMap, "TensorMapErase");
REGISTER_CPU_FUNCTION(LookUpInMap, "TensorMapLookup");
REGISTER_CPU_FUNCTION(MapHasKey, "TensorMapHasKey");
REGISTER_CPU_FUNCTION(MapSize, "TensorMapSize");
REGISTER_CPU_FUNCTION(StackMapKeys, "TensorMapStackKeys");

}  // namespace
}  // namespace graphrun
