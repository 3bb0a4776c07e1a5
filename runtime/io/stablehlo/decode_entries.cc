// The encodings of attributes and types.
#include <algorithm>
#include <bit>

#include "runtime/io/number.h"
#include "runtime/io/stablehlo/tables.h"

namespace graphrun::stablehlo {
namespace {

// This also ends an entry that refers to itself.
constexpr int kDeepestEntry = 32;
constexpr int kMostPartsOfATuple = 1 << 16;
constexpr size_t kMostKeys = 1024;   // A dictionary is searched from its start.
constexpr size_t kHighestRank = 52;  // There are that many letters for an Einsum.

enum class BuiltinCode : uint64_t { kDictionary = 1, kString = 2 };

enum class AttributeCode : uint64_t {
  kArray = 1,
  kBoolean = 2,
  kComparisonDirection = 3,
  kComparisonType = 4,
  kDictionary = 6,
  kFftType = 7,
  kFloat = 8,
  kInteger = 9,
  kRngAlgorithm = 12,
  kRngDistribution = 13,
  kString = 14,
  kTensor = 15,
  kTranspose = 16,
};

enum class TypeCode : uint64_t {
  kComplex = 1,
  kRankedTensor = 20,
  kRankedTensorWithEncoding = 21,
  kToken = 22,
  kTuple = 23,
  kQuantized = 24,
  kUnrankedTensor = 25,
  kQuantizedPerAxis = 30,
};

void CheckEntryDepth(int depth) {
  if (depth > kDeepestEntry) ThrowMalformed("its attributes or types are nested too deeply");
}

PartialTensorShape TakeShape(Cursor& cursor) {
  Dims sizes(cursor.Count());
  if (sizes.size() > kHighestRank) ThrowMalformed("a tensor has rank ", sizes.size());
  for (int64_t& size : sizes) size = std::max<int64_t>(cursor.SignedNumber(), kUnknownDim);
  Dims known = sizes;
  std::ranges::replace(known, kUnknownDim, 1);
  OrThrow(TensorShape(known).Validate());
  return PartialTensorShape(sizes);
}

double TakeDouble(Cursor& cursor) { return std::bit_cast<double>(cursor.SignedNumber()); }

}  // namespace

const Attribute* Attribute::Find(std::string_view key) const {
  for (size_t i = 0; kind == Kind::kDictionary && i < items.size(); i += 2) {
    if (items[i]->bytes == key) return items[i + 1];
  }
  return nullptr;
}

const Attribute* Tables::AttributeAt(uint64_t index, int depth) {
  CheckEntryDepth(depth);
  Entry<Attribute>& entry = EntryOf(attributes_, index, "attribute");
  if (entry.decoded != nullptr) return entry.decoded;
  Attribute attribute;
  if (entry.dialect == "vhlo") attribute = DecodeAttribute(Cursor(entry.bytes), depth + 1);
  if (entry.dialect == "builtin")
    attribute = DecodeBuiltinAttribute(Cursor(entry.bytes), depth + 1);
  return entry.decoded = &program_->attributes.emplace_back(std::move(attribute));
}

std::vector<const Attribute*> Tables::DecodeItems(Cursor& cursor, size_t per_item, int depth) {
  std::vector<const Attribute*> items(cursor.Count() * per_item);
  if (per_item > 1 && items.size() > per_item * kMostKeys)
    ThrowMalformed("a dictionary is too large");
  for (const Attribute*& item : items) item = AttributeAt(cursor.Number(), depth);
  return items;
}

// The list of an operation's attributes is in the builtin dialect, whatever they are in.
Attribute Tables::DecodeBuiltinAttribute(Cursor cursor, int depth) {
  switch (static_cast<BuiltinCode>(cursor.Number())) {
    case BuiltinCode::kDictionary:
      return {.kind = Attribute::Kind::kDictionary, .items = DecodeItems(cursor, 2, depth)};
    case BuiltinCode::kString:
      return {.kind = Attribute::Kind::kString, .bytes = StringAt(cursor.Number())};
  }
  return {};
}

Attribute Tables::DecodeAttribute(Cursor cursor, int depth) {
  switch (static_cast<AttributeCode>(cursor.Number())) {
    case AttributeCode::kArray:
      return {.kind = Attribute::Kind::kList, .items = DecodeItems(cursor, 1, depth)};
    case AttributeCode::kDictionary:
      return {.kind = Attribute::Kind::kDictionary, .items = DecodeItems(cursor, 2, depth)};
    case AttributeCode::kBoolean:
    case AttributeCode::kComparisonDirection:
    case AttributeCode::kComparisonType:
    case AttributeCode::kFftType:
    case AttributeCode::kRngAlgorithm:
    case AttributeCode::kRngDistribution:
    case AttributeCode::kTranspose:
      return {.kind = Attribute::Kind::kInteger, .integer = static_cast<int64_t>(cursor.Number())};
    case AttributeCode::kFloat:
    case AttributeCode::kInteger:
      return DecodeNumber(cursor, depth);
    case AttributeCode::kString:
      return {.kind = Attribute::Kind::kString, .bytes = StringAt(cursor.Number())};
    case AttributeCode::kTensor: {
      const Type* type = TypeAt(cursor.Number(), depth);
      return {.kind = Attribute::Kind::kTensor, .bytes = cursor.Blob(), .type = type};
    }
  }
  return {};
}

// A number is stored as its bits: in a byte if they fit, and otherwise as a signed number.
Attribute Tables::DecodeNumber(Cursor& cursor, int depth) {
  const ElementType& type = TypeAt(cursor.Number(), depth)->element;
  if (!type.is_exact() || !HoldsNumbers(type.carrier) || DataTypeIsComplex(type.carrier)) return {};
  const int64_t bits = DataTypeSize(type.carrier) == 1 ? cursor.Byte() : cursor.SignedNumber();
  const long double value =
      GetNumber(Tensor::Borrow(type.carrier == DT_BOOL ? DT_UINT8 : type.carrier, {}, &bits), 0)
          .real();
  if (DataTypeIsFloating(type.carrier)) {
    return {.kind = Attribute::Kind::kFloat, .real = static_cast<double>(value)};
  }
  return {.kind = Attribute::Kind::kInteger,
          .integer = type.carrier == DT_UINT64 ? bits : static_cast<int64_t>(value)};
}

const Type* Tables::TypeAt(uint64_t index, int depth) {
  CheckEntryDepth(depth);
  Entry<Type>& entry = EntryOf(types_, index, "type");
  if (entry.decoded != nullptr) return entry.decoded;
  Type type = entry.dialect == "vhlo" ? DecodeType(Cursor(entry.bytes), depth + 1) : Type();
  return entry.decoded = &program_->types.emplace_back(std::move(type));
}

// Without a carrier where the type is none that we know.
ElementType Tables::DecodeElement(Cursor& cursor, int depth) {
  const Type* type = TypeAt(cursor.Number(), depth);
  return type->kind == Type::Kind::kElement ? type->element : ElementType();
}

Type Tables::DecodeType(Cursor cursor, int depth) {
  const uint64_t code = cursor.Number();
  if (const std::optional<ElementType> plain = PlainElementType(code)) {
    return {Type::Kind::kElement, *plain};
  }
  switch (static_cast<TypeCode>(code)) {
    case TypeCode::kComplex: {
      const DataType part = DecodeElement(cursor, depth).carrier;
      return {Type::Kind::kElement, {part == DT_DOUBLE ? DT_COMPLEX128 : DT_COMPLEX64}};
    }
    case TypeCode::kQuantized:
      return {Type::Kind::kElement, DecodeQuantized(cursor, /*is_per_axis=*/false, depth)};
    case TypeCode::kQuantizedPerAxis:
      return {Type::Kind::kElement, DecodeQuantized(cursor, /*is_per_axis=*/true, depth)};
    case TypeCode::kRankedTensorWithEncoding:
      cursor.Number();  // Upper bounds of the sizes, which only a compiler needs.
      [[fallthrough]];
    case TypeCode::kRankedTensor: {
      const PartialTensorShape shape = TakeShape(cursor);
      return {Type::Kind::kTensor, DecodeElement(cursor, depth), shape};
    }
    case TypeCode::kUnrankedTensor:
      return {Type::Kind::kTensor, DecodeElement(cursor, depth)};
    case TypeCode::kToken:
      return {.kind = Type::Kind::kToken, .num_tensors = 0};
    case TypeCode::kTuple: {
      Type tuple{.kind = Type::Kind::kTuple, .num_tensors = 0};
      for (size_t count = cursor.Count(); count > 0; --count) {
        const Type& member = *tuple.members.emplace_back(TypeAt(cursor.Number(), depth));
        tuple.num_tensors += member.num_tensors;
        tuple.num_parts += member.num_parts;
        tuple.depth = std::max(tuple.depth, member.depth + 1);
        CheckEntryDepth(tuple.depth);
        if (tuple.num_parts > kMostPartsOfATuple) ThrowMalformed("a tuple is too large");
      }
      return tuple;
    }
  }
  return {};
}

ElementType Tables::DecodeQuantized(Cursor& cursor, bool is_per_axis, int depth) {
  const bool is_signed = (cursor.Number() & 1) != 0;
  const ElementType stored = DecodeElement(cursor, depth);
  const DataType expressed = DecodeElement(cursor, depth).carrier;
  if (!DataTypeIsInteger(stored.carrier) || !DataTypeIsFloating(expressed)) return {};
  Quantization grid{.storage = IntegerTypeOfSize(DataTypeSize(stored.carrier), is_signed)};
  if (is_per_axis) {
    grid.axis = static_cast<int64_t>(std::min<uint64_t>(cursor.Number(), kHighestRank));
  } else {
    grid.scales = {TakeDouble(cursor)};
    grid.zero_points = {static_cast<double>(cursor.SignedNumber())};
  }
  grid.lowest = cursor.SignedNumber();
  grid.highest = cursor.SignedNumber();
  if (is_per_axis) {
    grid.scales.resize(cursor.Count());
    for (double& scale : grid.scales) scale = TakeDouble(cursor);
    grid.zero_points.resize(cursor.Count());
    for (double& zero : grid.zero_points) zero = static_cast<double>(cursor.SignedNumber());
  }
  return {.carrier = expressed,
          .narrow_bits = stored.narrow_bits,
          .quantization = std::make_shared<Quantization>(std::move(grid))};
}

}  // namespace graphrun::stablehlo
