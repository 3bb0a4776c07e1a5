#include "runtime/core/data_type.h"

#include <iterator>

#include "runtime/core/opaque_types.h"
#include "runtime/core/strings.h"

namespace graphrun {
namespace {

enum class Category { kNone, kBool, kInteger, kFloating, kComplex, kQuantized, kObject };

struct Traits {
  std::string_view name;
  Category category;
  int size;
  std::string_view python_name = name;
};

// Indexed by DataType.
constexpr Traits kTraits[] = {
    {"invalid", Category::kNone, 0},
    {"float", Category::kFloating, 4, "float32"},
    {"double", Category::kFloating, 8, "float64"},
    {"int32", Category::kInteger, 4},
    {"uint8", Category::kInteger, 1},
    {"int16", Category::kInteger, 2},
    {"int8", Category::kInteger, 1},
    {"string", Category::kObject, sizeof(tstring)},
    {"complex64", Category::kComplex, 8},
    {"int64", Category::kInteger, 8},
    {"bool", Category::kBool, 1},
    {"qint8", Category::kQuantized, 1},
    {"quint8", Category::kQuantized, 1},
    {"qint32", Category::kQuantized, 4},
    {"bfloat16", Category::kFloating, 2},
    {"qint16", Category::kQuantized, 2},
    {"quint16", Category::kQuantized, 2},
    {"uint16", Category::kInteger, 2},
    {"complex128", Category::kComplex, 16},
    {"half", Category::kFloating, 2, "float16"},
    {"resource", Category::kObject, sizeof(ResourceHandle)},
    {"variant", Category::kObject, sizeof(Variant)},
    {"uint32", Category::kInteger, 4},
    {"uint64", Category::kInteger, 8},
    {"float8_e5m2", Category::kFloating, 1},
    {"float8_e4m3fn", Category::kFloating, 1},
    {"float8_e4m3fnuz", Category::kFloating, 1},
    {"float8_e4m3b11fnuz", Category::kFloating, 1},
    {"float8_e5m2fnuz", Category::kFloating, 1},
    {"int4", Category::kInteger, 1},
    {"uint4", Category::kInteger, 1},
    {"int2", Category::kInteger, 1},
    {"uint2", Category::kInteger, 1},
    {"float4_e2m1fn", Category::kFloating, 1},
};
constexpr int kTypeCount = std::size(kTraits);
static_assert(kTypeCount == DT_FLOAT4_E2M1FN + 1);

const Traits& TraitsOf(DataType dtype) { return kTraits[DataTypeIsValid(dtype) ? dtype : 0]; }

std::string Name(DataType dtype, std::string_view Traits::*name) {
  const DataType base = BaseType(dtype);
  if (base != DT_INVALID && !DataTypeIsValid(base)) {
    return StrCat("unknown dtype ", static_cast<int>(dtype));
  }
  return StrCat(kTraits[base].*name, IsRefType(dtype) ? "_ref" : "");
}

}  // namespace

bool DataTypeIsValid(DataType dtype) { return dtype > DT_INVALID && dtype < kTypeCount; }

std::string DataTypeString(DataType dtype) { return Name(dtype, &Traits::name); }

std::string DataTypePythonName(DataType dtype) { return Name(dtype, &Traits::python_name); }

std::optional<DataType> DataTypeFromString(std::string_view name) {
  constexpr std::string_view kRefSuffix = "_ref";
  const bool is_ref = name.ends_with(kRefSuffix);
  if (is_ref) name.remove_suffix(kRefSuffix.size());
  for (int i = 1; i < kTypeCount; ++i) {
    if (name != kTraits[i].name && name != kTraits[i].python_name) continue;
    const auto dtype = static_cast<DataType>(i);
    return is_ref ? MakeRefType(dtype) : dtype;
  }
  return std::nullopt;
}

int DataTypeSize(DataType dtype) { return TraitsOf(dtype).size; }

bool DataTypeCanUseMemcpy(DataType dtype) { return TraitsOf(dtype).category != Category::kObject; }

bool DataTypeIsFloating(DataType dtype) { return TraitsOf(dtype).category == Category::kFloating; }

bool DataTypeIsComplex(DataType dtype) { return TraitsOf(dtype).category == Category::kComplex; }

bool DataTypeIsInteger(DataType dtype) { return TraitsOf(dtype).category == Category::kInteger; }

bool DataTypeIsQuantized(DataType dtype) {
  return TraitsOf(dtype).category == Category::kQuantized;
}

DataType Unquantized(DataType dtype) {
  switch (dtype) {
    case DT_QINT8:
      return DT_INT8;
    case DT_QUINT8:
      return DT_UINT8;
    case DT_QINT16:
      return DT_INT16;
    case DT_QUINT16:
      return DT_UINT16;
    case DT_QINT32:
      return DT_INT32;
    default:
      return dtype;
  }
}

DataTypeSlice NumberTypes() {
  static constexpr DataType kTypes[] = {
      DT_FLOAT,  DT_DOUBLE,     DT_INT32,  DT_UINT8,  DT_INT16,    DT_INT8,   DT_COMPLEX64,
      DT_INT64,  DT_QINT8,      DT_QUINT8, DT_QINT32, DT_BFLOAT16, DT_QINT16, DT_QUINT16,
      DT_UINT16, DT_COMPLEX128, DT_HALF,   DT_UINT32, DT_UINT64};
  return kTypes;
}

DataTypeSlice RealNumberTypes() {
  static constexpr DataType kTypes[] = {DT_FLOAT,  DT_DOUBLE, DT_INT32,  DT_UINT8,
                                        DT_INT16,  DT_INT8,   DT_INT64,  DT_BFLOAT16,
                                        DT_UINT16, DT_HALF,   DT_UINT32, DT_UINT64};
  return kTypes;
}

DataTypeSlice QuantizedTypes() {
  static constexpr DataType kTypes[] = {DT_QINT8, DT_QUINT8, DT_QINT32, DT_QINT16, DT_QUINT16};
  return kTypes;
}

strings::Piece::Piece(DataType dtype) : owned_(DataTypeString(dtype)) {}

}  // namespace graphrun
