// The attrs of a TF_Operation.
#include <cstring>

#include "bindings/c/graph.h"
#include "bindings/c/tensor.h"
#include "runtime/interactive/messages.h"
#include "runtime/registry/node_files.h"

namespace graphrun::c {
namespace {

constexpr bool kSingle = false;
constexpr bool kList = true;

// In the order of TF_AttrType, which has TF_ATTR_PLACEHOLDER before the last.
constexpr AttrKind kAttrKinds[] = {AttrKind::kString, AttrKind::kInt,  AttrKind::kFloat,
                                   AttrKind::kBool,   AttrKind::kType, AttrKind::kShape,
                                   AttrKind::kTensor, AttrKind::kFunc};

const AttrValue& AttrOf(TF_Operation* operation, const char* name) {
  const Node& node = *NodeOf(operation);
  const AttrValue* const value = node.attrs().Find(TextOf(name));
  if (value != nullptr && TextOf(name) != kTrustedMarkAttr) return *value;
  throw StatusError(errors::InvalidArgument(node, " has no attr '", TextOf(name), "'"));
}

const AttrValue& AttrOf(TF_Operation* operation, const char* name, AttrKind kind, bool is_list) {
  const AttrValue& value = AttrOf(operation, name);
  if (value.Is(kind, is_list)) return value;
  throw StatusError(errors::InvalidArgument(*operation->node, ": attr '", name, "' is ",
                                            value.TypeString(), ", not ",
                                            AttrTypeString(kind, is_list)));
}

const std::string& AttrNameAt(TF_Operation* operation, int index) {
  const Node& node = *NodeOf(operation);
  if (index >= 0 && index < TF_OperationGetNumAttrs(operation)) {
    const auto entry = node.attrs().begin() + index;
    const bool skips_mark =
        node.attrs().Find(kTrustedMarkAttr) != nullptr && entry->first >= kTrustedMarkAttr;
    return entry[skips_mark ? 1 : 0].first;
  }
  throw StatusError(errors::OutOfRange(node, " has no attr number ", index));
}

// Only its op's signature tells what an empty list is a list of.
AttrKind KindOf(const Node& node, const char* name, const AttrValue& value) {
  const AttrDef* declared =
      node.is_known() ? node.info()->registration->def.FindAttr(name) : nullptr;
  if (declared != nullptr) return declared->kind;
  return *std::ranges::find_if(kAttrKinds,
                               [&value](AttrKind kind) { return value.Is(kind, value.is_list()); });
}

TF_AttrType AttrTypeOf(AttrKind kind) {
  if (kind == AttrKind::kFunc) return TF_ATTR_FUNC;
  return static_cast<TF_AttrType>(std::ranges::find(kAttrKinds, kind) - kAttrKinds);
}

int64_t TotalSize(const AttrValue& value, AttrKind kind) {
  int64_t total = 0;
  if (kind == AttrKind::kString) {
    for (const std::string& text : value.strings()) total += std::ssize(text);
  } else if (kind == AttrKind::kShape && value.is_list()) {
    for (const PartialTensorShape& shape : value.shapes()) total += std::ssize(shape.dim_sizes());
  } else {
    total = kind == AttrKind::kShape ? value.shape().dims() : -1;
  }
  return total;
}

// The elements that there is room for.
template <typename T>
absl::Span<const T> Leading(absl::Span<const T> elements, int room) {
  return elements.subspan(0, std::max(room, 0));
}

// Appends `items` to `storage`, and returns where they start.
template <typename T, typename Range>
T* AppendTo(absl::Span<T>* storage, const Range& items) {
  if (items.size() > storage->size()) {
    throw StatusError(errors::InvalidArgument("the storage is smaller than the attr's total size"));
  }
  T* const start = storage->data();
  std::ranges::copy(items, start);
  storage->remove_prefix(items.size());
  return start;
}

void GetTensors(TF_Operation* operation, const char* name, bool is_list, TF_Tensor** out,
                int room) {
  const AttrValue& value = AttrOf(operation, name, AttrKind::kTensor, is_list);
  std::vector<Tensor> copies = Converted(Leading(value.tensors(), room), [](const Constant& item) {
    return OrThrow(OrThrow(item.Load()).DeepCopy());
  });
  HandOver(absl::MakeSpan(copies), out);
}

void GetTypes(TF_Operation* operation, const char* name, bool is_list, TF_DataType* out, int room) {
  const DataTypeSlice types = AttrOf(operation, name, AttrKind::kType, is_list).types();
  for (const DataType dtype : Leading(types, room)) *out++ = static_cast<TF_DataType>(dtype);
}

}  // namespace

extern "C" {

int TF_OperationGetNumAttrs(TF_Operation* operation) {
  const AttrMap& attrs = operation->node->attrs();
  return static_cast<int>(attrs.end() - attrs.begin()) - (attrs.Find(kTrustedMarkAttr) ? 1 : 0);
}

int TF_OperationGetAttrNameLength(TF_Operation* operation, int index) {
  return GuardOr(-1, nullptr,
                 [&] { return static_cast<int>(AttrNameAt(operation, index).size()); });
}

void TF_OperationGetAttrName(TF_Operation* operation, int index, char* name, TF_Status* status) {
  Guard(status, [&] { std::ranges::copy(AttrNameAt(operation, index), name); });
}

TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* operation, const char* name,
                                            TF_Status* status) {
  return Guard(status, [&] {
    const AttrValue& value = AttrOf(operation, name);
    const AttrKind kind = KindOf(*operation->node, name, value);
    return TF_AttrMetadata{.is_list = value.is_list(),
                           .list_size = value.is_list() ? std::ssize(value) : -1,
                           .type = AttrTypeOf(kind),
                           .total_size = TotalSize(value, kind)};
  });
}

void TF_OperationGetAttrString(TF_Operation* operation, const char* name, void* value,
                               size_t max_length, TF_Status* status) {
  Guard(status, [&] {
    AttrOf(operation, name, AttrKind::kString, kSingle)
        .s()
        .copy(static_cast<char*>(value), max_length);
  });
}

void TF_OperationGetAttrStringList(TF_Operation* operation, const char* name, void** values,
                                   size_t* lengths, int max_values, void* storage,
                                   size_t storage_size, TF_Status* status) {
  Guard(status, [&] {
    const AttrValue& list = AttrOf(operation, name, AttrKind::kString, kList);
    absl::Span<char> room(static_cast<char*>(storage), storage_size);
    for (const std::string& text : Leading(list.strings(), max_values)) {
      *values++ = AppendTo(&room, text);
      *lengths++ = text.size();
    }
  });
}

void TF_OperationGetAttrInt(TF_Operation* operation, const char* name, int64_t* value,
                            TF_Status* status) {
  Guard(status, [&] { *value = AttrOf(operation, name, AttrKind::kInt, kSingle).i(); });
}

void TF_OperationGetAttrIntList(TF_Operation* operation, const char* name, int64_t* values,
                                int max_values, TF_Status* status) {
  Guard(status, [&] {
    CopyOut(AttrOf(operation, name, AttrKind::kInt, kList).ints(), values, max_values);
  });
}

void TF_OperationGetAttrFloat(TF_Operation* operation, const char* name, float* value,
                              TF_Status* status) {
  Guard(status, [&] { *value = AttrOf(operation, name, AttrKind::kFloat, kSingle).f(); });
}

void TF_OperationGetAttrFloatList(TF_Operation* operation, const char* name, float* values,
                                  int max_values, TF_Status* status) {
  Guard(status, [&] {
    CopyOut(AttrOf(operation, name, AttrKind::kFloat, kList).floats(), values, max_values);
  });
}

void TF_OperationGetAttrBool(TF_Operation* operation, const char* name, unsigned char* value,
                             TF_Status* status) {
  Guard(status, [&] { *value = AttrOf(operation, name, AttrKind::kBool, kSingle).b(); });
}

void TF_OperationGetAttrBoolList(TF_Operation* operation, const char* name, unsigned char* values,
                                 int max_values, TF_Status* status) {
  Guard(status, [&] {
    CopyOut(AttrOf(operation, name, AttrKind::kBool, kList).ints(), values, max_values);
  });
}

void TF_OperationGetAttrType(TF_Operation* operation, const char* name, TF_DataType* value,
                             TF_Status* status) {
  Guard(status, [&] { GetTypes(operation, name, kSingle, value, 1); });
}

void TF_OperationGetAttrTypeList(TF_Operation* operation, const char* name, TF_DataType* values,
                                 int max_values, TF_Status* status) {
  Guard(status, [&] { GetTypes(operation, name, kList, values, max_values); });
}

void TF_OperationGetAttrTensor(TF_Operation* operation, const char* name, TF_Tensor** value,
                               TF_Status* status) {
  *value = nullptr;
  Guard(status, [&] { GetTensors(operation, name, kSingle, value, 1); });
}

void TF_OperationGetAttrTensorList(TF_Operation* operation, const char* name, TF_Tensor** values,
                                   int max_values, TF_Status* status) {
  Guard(status, [&] { GetTensors(operation, name, kList, values, max_values); });
}

void TF_OperationGetAttrShape(TF_Operation* operation, const char* name, int64_t* dims,
                              int num_dims, TF_Status* status) {
  Guard(status, [&] {
    CopyOut(AttrOf(operation, name, AttrKind::kShape, kSingle).shape().dim_sizes(), dims, num_dims);
  });
}

void TF_OperationGetAttrShapeList(TF_Operation* operation, const char* name, int64_t** dims,
                                  int* num_dims, int num_shapes, int64_t* storage, int storage_size,
                                  TF_Status* status) {
  Guard(status, [&] {
    const AttrValue& list = AttrOf(operation, name, AttrKind::kShape, kList);
    absl::Span<int64_t> room = ArrayOf(storage, storage_size);
    for (const PartialTensorShape& shape : Leading(list.shapes(), num_shapes)) {
      *dims++ = AppendTo(&room, shape.dim_sizes());
      *num_dims++ = shape.dims();
    }
  });
}

void TF_OperationGetAttrTensorShapeProto(TF_Operation* operation, const char* name,
                                         TF_Buffer* value, TF_Status* status) {
  Guard(status, [&] {
    Fill(value, EncodeShape(AttrOf(operation, name, AttrKind::kShape, kSingle).shape()));
  });
}

void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* operation, const char* name,
                                             TF_Buffer** values, int max_values,
                                             TF_Status* status) {
  Guard(status, [&] {
    const AttrValue& list = AttrOf(operation, name, AttrKind::kShape, kList);
    for (const PartialTensorShape& shape : Leading(list.shapes(), max_values)) {
      *values++ = NewBuffer(EncodeShape(shape));
    }
  });
}

void TF_OperationGetAttrValueProto(TF_Operation* operation, const char* name, TF_Buffer* value,
                                   TF_Status* status) {
  Guard(status, [&] { Fill(value, OrThrow(EncodeAttrValue(AttrOf(operation, name)))); });
}
}
}  // namespace graphrun::c
