#include "runtime/registry/attr_value.h"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>
#include <variant>

namespace graphrun {

struct AttrValue::Contents {
  template <typename T>
  using Span = absl::Span<const T>;

  // Contents with the one value, or the vector of values, that they refer to.
  template <typename Storage>
  struct With;

  template <typename T>
  static std::shared_ptr<const Contents> OfOne(AttrKind kind, T value) {
    const auto contents = std::make_shared<With<T>>(Contents{kind, false}, std::move(value));
    contents->elements = Span<T>(&contents->storage, 1);
    return contents;
  }

  template <typename T>
  static std::shared_ptr<const Contents> OfList(AttrKind kind, std::vector<T> values) {
    if (values.empty()) return nullptr;
    const auto contents =
        std::make_shared<With<std::vector<T>>>(Contents{kind, true}, std::move(values));
    contents->elements = Span<T>(contents->storage);
    return contents;
  }

  // Most attrs are dtypes, bools and small counts. Those are made once, and have no owner.
  template <AttrKind kKind, int kShared, typename T>
  static std::shared_ptr<const Contents> OfNumber(T value) {
    static const auto* const shared = [] {
      auto* const all = new std::array<With<T>, kShared>;
      for (int i = 0; i < kShared; ++i) {
        (*all)[i] = {{kKind, false, Span<T>(&(*all)[i].storage, 1)}, static_cast<T>(i)};
      }
      return all;
    }();
    const auto number = static_cast<int64_t>(value);
    if (number < 0 || number >= kShared) return OfOne(kKind, value);
    return {std::shared_ptr<void>(), &(*shared)[number]};
  }

  AttrKind kind;
  bool is_list;
  std::variant<Span<std::string>, Span<int64_t>, Span<float>, Span<DataType>,
               Span<PartialTensorShape>, Span<Constant>, Span<NameAttrList>>
      elements;
};

template <typename Storage>
struct AttrValue::Contents::With : Contents {
  With() = default;
  With(const Contents& contents, Storage value) : Contents(contents), storage(std::move(value)) {}

  Storage storage;
};

namespace {

template <typename T>
Fingerprint Extend(const Fingerprint& fingerprint, const T& element) {
  if constexpr (std::is_same_v<T, float>) {
    return fingerprint.With(std::bit_cast<int32_t>(element));
  } else if constexpr (std::is_same_v<T, PartialTensorShape>) {
    return fingerprint.With(element.DebugString());
  } else if constexpr (std::is_same_v<T, Constant>) {
    return fingerprint.With(element.id());
  } else if constexpr (std::is_same_v<T, NameAttrList>) {
    if (element.body != nullptr) return Fingerprint::Unique();
    return fingerprint.With(element.name).With(element.attrs.fingerprint());
  } else {
    return fingerprint.With(element);
  }
}

template <typename T>
std::string Describe(AttrKind kind, const T& element) {
  if constexpr (std::is_same_v<T, std::string>) {
    return StrCat("'", element, "'");
  } else if constexpr (std::is_same_v<T, Constant>) {
    return StrCat(element.dtype(), element.shape());
  } else if constexpr (std::is_same_v<T, NameAttrList>) {
    return element.name;
  } else {
    if constexpr (std::is_same_v<T, int64_t>) {
      if (kind == AttrKind::kBool) return element != 0 ? "true" : "false";
    }
    return StrCat(element);
  }
}

// The kind of attr that reads as a T.
template <typename T>
constexpr AttrKind KindOf() {
  if (std::is_same_v<T, std::string>) return AttrKind::kString;
  if (std::is_same_v<T, bool>) return AttrKind::kBool;
  if (std::is_integral_v<T>) return AttrKind::kInt;
  if (std::is_same_v<T, float>) return AttrKind::kFloat;
  if (std::is_same_v<T, DataType>) return AttrKind::kType;
  if (std::is_convertible_v<T, PartialTensorShape>) return AttrKind::kShape;
  if (std::is_same_v<T, NameAttrList>) return AttrKind::kFunc;
  return AttrKind::kTensor;
}

template <typename T>
Status ReadElement(const AttrValue& attr, size_t index, T* out) {
  if constexpr (std::is_same_v<T, std::string>) {
    *out = attr.strings()[index];
  } else if constexpr (std::is_integral_v<T>) {
    *out = static_cast<T>(attr.ints()[index]);
    if (*out != attr.ints()[index]) {
      return errors::InvalidArgument(attr.ints()[index], " does not fit in 32 bits");
    }
  } else if constexpr (std::is_same_v<T, float>) {
    *out = attr.floats()[index];
  } else if constexpr (std::is_same_v<T, DataType>) {
    *out = attr.types()[index];
  } else if constexpr (std::is_same_v<T, PartialTensorShape>) {
    *out = attr.shapes()[index];
  } else if constexpr (std::is_same_v<T, TensorShape>) {
    if (!attr.shapes()[index].AsTensorShape(out)) {
      return errors::InvalidArgument("shape ", attr.shapes()[index], " is not fully defined");
    }
  } else if constexpr (std::is_same_v<T, Constant>) {
    *out = attr.tensors()[index];
  } else if constexpr (std::is_same_v<T, Tensor>) {
    TF_ASSIGN_OR_RETURN(*out, attr.tensors()[index].Load());
  } else {
    *out = attr.funcs()[index];
  }
  return OkStatus();
}

Status CheckType(const AttrValue& attr, AttrKind kind, bool is_list) {
  if (attr.Is(kind, is_list)) return OkStatus();
  return errors::InvalidArgument("expected ", AttrTypeString(kind, is_list), ", found ",
                                 attr.TypeString());
}

template <typename T>
Status Read(const AttrValue& attr, T* out) {
  TF_RETURN_IF_ERROR(CheckType(attr, KindOf<T>(), false));
  return ReadElement(attr, 0, out);
}

template <typename T>
Status Read(const AttrValue& attr, std::vector<T>* out) {
  TF_RETURN_IF_ERROR(CheckType(attr, KindOf<T>(), true));
  out->clear();
  for (size_t i = 0; i < attr.size(); ++i) {
    T element{};
    TF_RETURN_IF_ERROR(ReadElement(attr, i, &element));
    out->push_back(std::move(element));
  }
  return OkStatus();
}

template <typename Entries>
auto LowerBound(Entries& entries, std::string_view name) {
  return std::lower_bound(entries.begin(), entries.end(), name,
                          [](const AttrMap::Entry& entry, std::string_view key) {
                            return std::string_view(entry.first) < key;
                          });
}

}  // namespace

std::string AttrTypeString(AttrKind kind, bool is_list) {
  constexpr const char* kNames[] = {"string", "int",   "float",  "bool",
                                    "type",   "shape", "tensor", "func"};
  const char* name = kNames[static_cast<int>(kind)];
  return is_list ? StrCat("list(", name, ")") : name;
}

AttrValue::AttrValue(std::string value)
    : contents_(Contents::OfOne(AttrKind::kString, std::move(value))) {}
AttrValue::AttrValue(int64_t value) : contents_(Contents::OfNumber<AttrKind::kInt, 16>(value)) {}
AttrValue::AttrValue(float value) : contents_(Contents::OfOne(AttrKind::kFloat, value)) {}
AttrValue::AttrValue(bool value)
    : contents_(Contents::OfNumber<AttrKind::kBool, 2>(int64_t{value ? 1 : 0})) {}
AttrValue::AttrValue(DataType value) : contents_(Contents::OfNumber<AttrKind::kType, 32>(value)) {}
AttrValue::AttrValue(PartialTensorShape value)
    : contents_(Contents::OfOne(AttrKind::kShape, std::move(value))) {}
AttrValue::AttrValue(Constant value)
    : contents_(Contents::OfOne(AttrKind::kTensor, std::move(value))) {}
AttrValue::AttrValue(NameAttrList value)
    : contents_(Contents::OfOne(AttrKind::kFunc, std::move(value))) {}

AttrValue::AttrValue(std::vector<std::string> values)
    : contents_(Contents::OfList(AttrKind::kString, std::move(values))) {}
AttrValue::AttrValue(std::vector<int64_t> values)
    : contents_(Contents::OfList(AttrKind::kInt, std::move(values))) {}
AttrValue::AttrValue(std::vector<float> values)
    : contents_(Contents::OfList(AttrKind::kFloat, std::move(values))) {}
AttrValue::AttrValue(const std::vector<bool>& values)
    : contents_(
          Contents::OfList(AttrKind::kBool, std::vector<int64_t>(values.begin(), values.end()))) {}
AttrValue::AttrValue(std::vector<DataType> values)
    : contents_(Contents::OfList(AttrKind::kType, std::move(values))) {}
AttrValue::AttrValue(std::vector<PartialTensorShape> values)
    : contents_(Contents::OfList(AttrKind::kShape, std::move(values))) {}
AttrValue::AttrValue(std::vector<Constant> values)
    : contents_(Contents::OfList(AttrKind::kTensor, std::move(values))) {}
AttrValue::AttrValue(std::vector<NameAttrList> values)
    : contents_(Contents::OfList(AttrKind::kFunc, std::move(values))) {}

bool AttrValue::Is(AttrKind kind, bool is_list) const {
  return is_list == this->is_list() && (contents_ == nullptr || kind == contents_->kind);
}

bool AttrValue::is_list() const { return contents_ == nullptr || contents_->is_list; }

size_t AttrValue::size() const {
  if (contents_ == nullptr) return 0;
  return std::visit([](const auto& elements) { return elements.size(); }, contents_->elements);
}

std::string AttrValue::TypeString() const {
  return contents_ == nullptr ? "an empty list" : AttrTypeString(contents_->kind, is_list());
}

template <typename T>
absl::Span<const T> AttrValue::Elements() const {
  if (contents_ == nullptr) return {};
  if (const auto* elements = std::get_if<absl::Span<const T>>(&contents_->elements))
    return *elements;
  ThrowLogicError(StrCat("an attr of type ", TypeString(), " was read as another type"));
}

absl::Span<const std::string> AttrValue::strings() const { return Elements<std::string>(); }
absl::Span<const int64_t> AttrValue::ints() const { return Elements<int64_t>(); }
absl::Span<const float> AttrValue::floats() const { return Elements<float>(); }
absl::Span<const DataType> AttrValue::types() const { return Elements<DataType>(); }
absl::Span<const PartialTensorShape> AttrValue::shapes() const {
  return Elements<PartialTensorShape>();
}
absl::Span<const Constant> AttrValue::tensors() const { return Elements<Constant>(); }
absl::Span<const NameAttrList> AttrValue::funcs() const { return Elements<NameAttrList>(); }
const NameAttrList& AttrValue::func() const { return funcs().at(0); }

Fingerprint AttrValue::fingerprint() const {
  if (contents_ == nullptr) return {};
  Fingerprint result =
      Fingerprint().With(static_cast<int>(contents_->kind)).With(is_list() ? 1 : 0);
  std::visit(
      [&result](const auto& elements) {
        for (const auto& element : elements) result = Extend(result, element);
      },
      contents_->elements);
  return result;
}

std::string AttrValue::DebugString() const {
  if (contents_ == nullptr) return "[]";
  std::vector<std::string> items;
  std::visit(
      [&](const auto& elements) {
        for (const auto& element : elements) items.push_back(Describe(contents_->kind, element));
      },
      contents_->elements);
  return is_list() ? StrCat("[", StrJoin(items, ", "), "]") : items.front();
}

AttrMap::AttrMap(std::vector<Entry> entries) {
  if (entries.empty()) return;
  if (std::ranges::adjacent_find(entries, std::greater_equal(), &Entry::first) != entries.end()) {
    std::ranges::stable_sort(entries, {}, &Entry::first);
    const auto kept_end =
        std::unique(entries.rbegin(), entries.rend(),
                    [](const Entry& a, const Entry& b) { return a.first == b.first; });
    entries.erase(entries.begin(), kept_end.base());
  }
  entries_ = std::make_shared<std::vector<Entry>>(std::move(entries));
}

std::vector<AttrMap::Entry>& AttrMap::OwnEntries() {
  if (entries_.use_count() != 1) entries_ = std::make_shared<std::vector<Entry>>(begin(), end());
  return *entries_;
}

void AttrMap::Set(std::string_view name, AttrValue value) {
  std::vector<Entry>& entries = OwnEntries();
  const auto place = LowerBound(entries, name);
  if (place != entries.end() && place->first == name) {
    place->second = std::move(value);
    return;
  }
  // Every node keeps its entries, so they grow by less than a vector's doubling.
  const auto position = place - entries.begin();
  Entry entry(name, std::move(value));
  if (entries.size() == entries.capacity()) entries.reserve(entries.size() * 9 / 8 + 2);
  entries.insert(entries.begin() + position, std::move(entry));
}

const AttrValue* AttrMap::Find(std::string_view name) const {
  // Among a few names, comparing lengths is quicker than bisecting.
  constexpr int kFew = 16;
  const Entry* entry = end() - begin() > kFew ? LowerBound(*this, name) : begin();
  for (const Entry* last = entry + std::min<int64_t>(kFew, end() - entry); entry != last; ++entry) {
    if (entry->first == name) return &entry->second;
  }
  return nullptr;
}

const AttrValue& AttrMap::at(std::string_view name) const {
  if (const AttrValue* value = Find(name)) return *value;
  ThrowLogicError(StrCat("there is no attr '", name, "'"));
}

template <typename T>
Status AttrMap::Get(std::string_view name, T* value) const {
  const AttrValue* attr = Find(name);
  if (attr == nullptr) return errors::NotFound("there is no attr '", name, "'");
  return errors::WithContext(Read(*attr, value), "attr '", name, "'");
}

#define INSTANTIATE_GET(T)                                  \
  template Status AttrMap::Get(std::string_view, T*) const; \
  template Status AttrMap::Get(std::string_view, std::vector<T>*) const
INSTANTIATE_GET(std::string);
INSTANTIATE_GET(int32);
INSTANTIATE_GET(int64);
INSTANTIATE_GET(float);
INSTANTIATE_GET(bool);
INSTANTIATE_GET(DataType);
INSTANTIATE_GET(TensorShape);
INSTANTIATE_GET(PartialTensorShape);
INSTANTIATE_GET(Tensor);
INSTANTIATE_GET(Constant);
INSTANTIATE_GET(NameAttrList);
#undef INSTANTIATE_GET

void AttrMap::Erase(std::string_view name) {
  if (Find(name) == nullptr) return;
  std::erase_if(OwnEntries(), [name](const Entry& entry) { return entry.first == name; });
}

Fingerprint AttrMap::fingerprint() const {
  Fingerprint result;
  for (const auto& [name, value] : *this) result = result.With(name).With(value.fingerprint());
  return result;
}

}  // namespace graphrun
