// The parts of each type that the built-in ops keep in variants.
#include "graphrun/proto/tensor.pb.h"
#include "kernels/control/variant_values.h"
#include "runtime/registry/variant_parts.h"

namespace graphrun {
namespace {

using SplitParts = std::optional<std::vector<Tensor>>;

Tensor VectorOfNumbers(DimsView numbers) {
  return Tensor::FromValues<int64>({std::ssize(numbers)}, numbers);
}

// [dtype, size, max_size], the element shape, the indices that are set, and their elements.
SplitParts SplitList(const Variant& variant) {
  const auto* list = variant.get<TensorList>();
  if (list == nullptr) return std::nullopt;
  const PartialTensorShape& shape = list->element_shape;
  Tensor indices(DT_INT64, {std::ssize(list->elements)});
  std::vector<Tensor> parts = {
      VectorOfNumbers({list->dtype, list->size, list->max_size}),
      shape.unknown_rank() ? Tensor::Scalar<int64>(-1) : VectorOfNumbers(shape.dim_sizes()),
      indices};
  int64* next_index = indices.data<int64>();
  for (const auto& [index, element] : list->elements) {
    *next_index++ = index;
    parts.push_back(element);
  }
  return parts;
}

StatusOr<Variant> JoinList(const std::vector<Tensor>& parts) {
  const absl::Span<const int64> numbers = parts.at(0).values<int64>();
  TensorList list{.dtype = static_cast<DataType>(numbers.at(0)),
                  .size = numbers.at(1),
                  .max_size = numbers.at(2)};
  TF_ASSIGN_OR_RETURN(list.element_shape, SpelledShape(parts.at(1)));
  size_t next_part = 3;
  for (const int64 index : parts.at(2).values<int64>()) {
    TF_RETURN_IF_ERROR(list.Set(index, parts.at(next_part++)));
  }
  return Variant(std::move(list));
}

SplitParts SplitOptional(const Variant& variant) {
  const auto* optional = variant.get<OptionalTensors>();
  return optional == nullptr ? SplitParts() : optional->components;
}

StatusOr<Variant> JoinOptional(const std::vector<Tensor>& parts) {
  OptionalTensors optional{parts};
  for (const Tensor& part : parts) {
    TF_ASSIGN_OR_RETURN(const int needed, NestingAround(part));
    optional.nesting = std::max(optional.nesting, needed);
  }
  return Variant(std::move(optional));
}

// The values, and then each of the splits.
SplitParts SplitRagged(const Variant& variant) {
  const auto* ragged = variant.get<RaggedTensor>();
  if (ragged == nullptr) return std::nullopt;
  std::vector<Tensor> parts = {ragged->values};
  for (const Dims& splits : ragged->splits) parts.push_back(VectorOfNumbers(splits));
  return parts;
}

StatusOr<Variant> JoinRagged(const std::vector<Tensor>& parts) {
  RaggedTensor ragged{.values = parts.at(0)};
  TF_ASSIGN_OR_RETURN(ragged.nesting, NestingAround(ragged.values));
  for (size_t i = 1; i < parts.size(); ++i) ragged.splits.push_back(IntegerValues(parts[i]));
  return Variant(std::move(ragged));
}

SplitParts SplitPlainTensor(const Variant& variant) {
  const auto* tensor = variant.get<Tensor>();
  return tensor == nullptr ? SplitParts() : std::vector{*tensor};
}

StatusOr<Variant> JoinPlainTensor(const std::vector<Tensor>& parts) { return Variant(parts.at(0)); }

// The class of its spec, and then the components.
SplitParts SplitComposite(const Variant& variant) {
  const auto* composite = variant.get<CompositeTensor>();
  if (composite == nullptr) return std::nullopt;
  std::vector<Tensor> parts = composite->parts.components;
  parts.insert(parts.begin(), Tensor::Scalar<int64>(composite->spec_class));
  return parts;
}

StatusOr<Variant> JoinComposite(const std::vector<Tensor>& parts) {
  const int64_t spec_class = parts.at(0).values<int64>().at(0);
  TF_ASSIGN_OR_RETURN(const Variant rest, JoinOptional({parts.begin() + 1, parts.end()}));
  return Variant(CompositeTensor{spec_class, *rest.get<OptionalTensors>()});
}

// Each key, followed by its value.
SplitParts SplitMap(const Variant& variant) {
  const auto* map = variant.get<TensorMap>();
  if (map == nullptr) return std::nullopt;
  std::vector<Tensor> parts;
  for (const auto& [bytes, entry] : map->entries)
    parts.insert(parts.end(), {entry.key, entry.value});
  return parts;
}

StatusOr<Variant> JoinMap(const std::vector<Tensor>& parts) {
  TensorMap map;
  for (size_t i = 0; i < parts.size(); i += 2)
    TF_RETURN_IF_ERROR(map.Set(parts[i], parts.at(i + 1)));
  return Variant(std::move(map));
}

// A value that came from a file is one string, which holds its message.
SplitParts SplitStored(const Variant& variant) {
  const auto* stored = variant.get<proto::VariantTensorDataProto>();
  if (stored == nullptr) return std::nullopt;
  return std::vector{Tensor::Scalar(stored->SerializeAsString())};
}

StatusOr<Variant> JoinStored(const std::vector<Tensor>& parts) {
  proto::VariantTensorDataProto stored;
  if (stored.ParseFromString(parts.at(0).values<tstring>().at(0)))
    return Variant(std::move(stored));
  return errors::InvalidArgument("a stored variant is malformed");
}

[[maybe_unused]] const bool kVariantKindsAreRegistered =
    RegisterVariantKind({"list", SplitList, JoinList}) &&
    RegisterVariantKind({"optional", SplitOptional, JoinOptional}) &&
    RegisterVariantKind({"ragged", SplitRagged, JoinRagged}) &&
    RegisterVariantKind({"tensor", SplitPlainTensor, JoinPlainTensor}) &&
    RegisterVariantKind({"composite", SplitComposite, JoinComposite}) &&
    RegisterVariantKind({"map", SplitMap, JoinMap}) &&
    RegisterVariantKind({"stored", SplitStored, JoinStored});

}  // namespace
}  // namespace graphrun
