// The values that configure a node, and the map that holds them by name.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_ATTR_VALUE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_ATTR_VALUE_H_

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/core/constant.h"
#include "runtime/core/tensor.h"

namespace graphrun {

enum class AttrKind { kString, kInt, kFloat, kBool, kType, kShape, kTensor, kFunc };

// As an op spec spells it: "int", "list(shape)".
std::string AttrTypeString(AttrKind kind, bool is_list);

struct NameAttrList;

// One value or a list of values, of one kind. Immutable, and cheap to copy.
class AttrValue {
 public:
  // An empty list, which is a list of every kind.
  AttrValue() = default;

  AttrValue(const char* value) : AttrValue(std::string(value)) {}
  AttrValue(std::string value);
  AttrValue(int value) : AttrValue(int64_t{value}) {}
  AttrValue(int64_t value);
  AttrValue(float value);
  AttrValue(bool value);
  AttrValue(DataType value);
  AttrValue(PartialTensorShape value);
  AttrValue(const TensorShape& value) : AttrValue(PartialTensorShape(value)) {}
  AttrValue(Constant value);
  AttrValue(Tensor value) : AttrValue(Constant(std::move(value))) {}
  AttrValue(NameAttrList value);

  AttrValue(std::vector<std::string> values);
  AttrValue(std::vector<int64_t> values);
  AttrValue(std::vector<float> values);
  AttrValue(const std::vector<bool>& values);
  AttrValue(std::vector<DataType> values);
  AttrValue(std::vector<PartialTensorShape> values);
  AttrValue(std::vector<Constant> values);
  AttrValue(std::vector<NameAttrList> values);

  bool Is(AttrKind kind, bool is_list) const;
  bool is_list() const;
  size_t size() const;  // 1 for a single value.
  std::string TypeString() const;

  // The elements; a single value reads as a list of one. These throw std::logic_error for the wrong
  // kind, which validation rules out for the attrs that an op declares.
  absl::Span<const std::string> strings() const;
  absl::Span<const int64_t> ints() const;  // Bools too, as 0 and 1.
  absl::Span<const float> floats() const;
  absl::Span<const DataType> types() const;
  absl::Span<const PartialTensorShape> shapes() const;
  absl::Span<const Constant> tensors() const;
  absl::Span<const NameAttrList> funcs() const;

  // The single value, named as in the file format.
  const std::string& s() const { return strings().at(0); }
  int64_t i() const { return ints().at(0); }
  float f() const { return floats().at(0); }
  bool b() const { return i() != 0; }
  DataType type() const { return types().at(0); }
  const PartialTensorShape& shape() const { return shapes().at(0); }
  const Constant& tensor() const { return tensors().at(0); }
  const NameAttrList& func() const;

  // Equal for equal values. Tensors count by Constant::id().
  Fingerprint fingerprint() const;

  std::string DebugString() const;

 private:
  struct Contents;

  template <typename T>
  absl::Span<const T> Elements() const;

  std::shared_ptr<const Contents> contents_;
};

// Sorted by name. Copies share their entries until one is changed.
class AttrMap {
 public:
  using Entry = std::pair<std::string, AttrValue>;

  AttrMap() = default;
  AttrMap(std::initializer_list<Entry> entries) : AttrMap(std::vector<Entry>(entries)) {}
  // Of several entries with one name, the last counts.
  explicit AttrMap(std::vector<Entry> entries);

  void Set(std::string_view name, AttrValue value);

  void Erase(std::string_view name);

  // Null when there is none.
  const AttrValue* Find(std::string_view name) const;

  // For an attr that the node's op declares. Throws std::logic_error when there is none.
  const AttrValue& at(std::string_view name) const;

  // Fails if the attr is missing, of another type, or does not fit. T is std::string, int32, int64,
  // float, bool, DataType, TensorShape, PartialTensorShape, Tensor, Constant, NameAttrList, or a
  // std::vector of one of them.
  template <typename T>
  Status Get(std::string_view name, T* value) const;

  const Entry* begin() const { return entries_ == nullptr ? nullptr : entries_->data(); }
  const Entry* end() const { return entries_ == nullptr ? nullptr : begin() + entries_->size(); }

  Fingerprint fingerprint() const;

 private:
  std::vector<Entry>& OwnEntries();

  std::shared_ptr<std::vector<Entry>> entries_;  // May be null.
};

struct CallGraph;

// A function, and the attrs to instantiate it with.
struct NameAttrList {
  std::string name;
  AttrMap attrs;

  // Set for a function that a rewrite made, which is in no library.
  std::shared_ptr<const CallGraph> body;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_ATTR_VALUE_H_
