#include "runtime/graph/saved_structure.h"

#include <algorithm>
#include <map>

#include "graphrun/proto/object_graph.pb.h"
#include "runtime/core/strings.h"
#include "runtime/core/tensor_proto.h"

namespace graphrun {
namespace {

// No real value has more, and a count in a file must not make us allocate.
constexpr int64_t kMostComponents = 64;

// Paths repeat their parents', so long keys would take quadratic space.
constexpr size_t kLongestPath = 256;

std::string PathBelow(const std::string& path, std::string_view key) {
  key = key.substr(0, kLongestPath);
  return path.empty() ? std::string(key) : StrCat(path.substr(0, kLongestPath), "/", key);
}

PartialTensorShape ShapeOrUnknown(const proto::TensorShapeProto& shape) {
  return PartialShapeFromProto(shape).value_or(PartialTensorShape());
}

void AddSparseParts(const PartialTensorShape& whole, const std::string& path,
                    std::vector<SavedTensor>& tensors) {
  const int64_t rank = whole.unknown_rank() ? kUnknownDim : whole.dims();
  tensors.push_back(
      {PathBelow(path, "indices"), {kUnknownDim, rank}, TensorPart::kSparseIndices, whole});
  tensors.push_back({PathBelow(path, "values"), {kUnknownDim}, TensorPart::kValues, whole});
  tensors.push_back({PathBelow(path, "dense_shape"), {rank}, TensorPart::kDenseShape, whole});
}

// The innermost values come first, and then the row splits from the outside in.
void AddRaggedParts(const PartialTensorShape& whole, int64_t ragged_rank, const std::string& path,
                    std::vector<SavedTensor>& tensors) {
  PartialTensorShape values;
  if (whole.dims() > ragged_rank) {
    Dims sizes(whole.dim_sizes().begin() + ragged_rank, whole.dim_sizes().end());
    sizes[0] = kUnknownDim;
    values = PartialTensorShape(sizes);
  }
  tensors.push_back({PathBelow(path, "0"), values, TensorPart::kValues, whole});
  for (int64_t level = 1; level <= ragged_rank; ++level) {
    tensors.push_back(
        {PathBelow(path, StrCat(level)), {kUnknownDim}, TensorPart::kRowSplits, whole});
  }
}

void AddComposite(const proto::TypeSpecProto& spec, const std::string& path,
                  std::vector<SavedTensor>& tensors) {
  // Both kinds start with their shape and dtype.
  const std::vector<const proto::StructuredValue*> state = ItemsOf(spec.type_state());
  if (spec.type_spec_class() == proto::TypeSpecProto::SPARSE_TENSOR_SPEC && !state.empty()) {
    return AddSparseParts(ShapeOrUnknown(state[0]->tensor_shape_value()), path, tensors);
  }
  if (spec.type_spec_class() == proto::TypeSpecProto::RAGGED_TENSOR_SPEC && state.size() > 2) {
    return AddRaggedParts(ShapeOrUnknown(state[0]->tensor_shape_value()),
                          std::clamp<int64_t>(state[2]->int64_value(), 0, kMostComponents), path,
                          tensors);
  }
  const int64_t count = std::clamp<int64_t>(spec.num_flat_components(), 1, kMostComponents);
  for (int64_t i = 0; i < count; ++i) {
    tensors.push_back({count == 1 ? path : PathBelow(path, StrCat(i))});
  }
}

// The parser limits the depth.
void AddTensorsWithin(const proto::StructuredValue& value, const std::string& path,
                      std::vector<SavedTensor>& tensors) {
  if (value.has_tensor_spec_value()) {
    tensors.push_back({path, ShapeOrUnknown(value.tensor_spec_value().shape())});
  } else if (value.has_bounded_tensor_spec_value()) {
    tensors.push_back({path, ShapeOrUnknown(value.bounded_tensor_spec_value().shape())});
  } else if (value.has_type_spec_value()) {
    AddComposite(value.type_spec_value(), path, tensors);
  }
  int position = 0;
  for (const proto::StructuredValue* item : ItemsOf(value)) {
    AddTensorsWithin(*item, PathBelow(path, StrCat(position++)), tensors);
  }
  for (const proto::StructuredValue::Pair& field : value.named_tuple_value().values()) {
    AddTensorsWithin(field.value(), PathBelow(path, field.key()), tensors);
  }
  std::map<std::string_view, const proto::StructuredValue*> sorted;
  for (const auto& field : value.dict_value().fields()) sorted[field.key()] = &field.value();
  for (const auto& [key, field] : sorted) AddTensorsWithin(*field, PathBelow(path, key), tensors);
}

}  // namespace

std::vector<SavedTensor> TensorsWithin(const proto::StructuredValue& value,
                                       const std::string& path) {
  std::vector<SavedTensor> tensors;
  AddTensorsWithin(value, path, tensors);
  return tensors;
}

std::vector<const proto::StructuredValue*> ItemsOf(const proto::StructuredValue& value) {
  std::vector<const proto::StructuredValue*> items;
  const auto& sequence = value.has_list_value() ? value.list_value() : value.tuple_value();
  for (const proto::StructuredValue& item : sequence.values()) items.push_back(&item);
  return items;
}

}  // namespace graphrun
