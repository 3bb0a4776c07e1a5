// The element types of tensors, and the C++ type that stands for each.
#ifndef GRAPHRUN_RUNTIME_CORE_DATA_TYPE_H_
#define GRAPHRUN_RUNTIME_CORE_DATA_TYPE_H_

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

// Defined by <Eigen/Core>, which is too slow to compile for every kernel to include.
namespace Eigen {
struct half;
struct bfloat16;
}  // namespace Eigen

namespace graphrun {

// The numbers are those of the file format. A ref type is its base type plus kDataTypeRefOffset.
enum DataType : int {
  DT_INVALID = 0,
  DT_FLOAT = 1,
  DT_DOUBLE = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 5,
  DT_INT8 = 6,
  DT_STRING = 7,
  DT_COMPLEX64 = 8,
  DT_INT64 = 9,
  DT_BOOL = 10,
  DT_QINT8 = 11,
  DT_QUINT8 = 12,
  DT_QINT32 = 13,
  DT_BFLOAT16 = 14,
  DT_QINT16 = 15,
  DT_QUINT16 = 16,
  DT_UINT16 = 17,
  DT_COMPLEX128 = 18,
  DT_HALF = 19,
  DT_RESOURCE = 20,
  DT_VARIANT = 21,
  DT_UINT32 = 22,
  DT_UINT64 = 23,
  DT_FLOAT8_E5M2 = 24,
  DT_FLOAT8_E4M3FN = 25,
  DT_FLOAT8_E4M3FNUZ = 26,
  DT_FLOAT8_E4M3B11FNUZ = 27,
  DT_FLOAT8_E5M2FNUZ = 28,
  DT_INT4 = 29,
  DT_UINT4 = 30,
  DT_INT2 = 31,
  DT_UINT2 = 32,
  DT_FLOAT4_E2M1FN = 33,
};

inline constexpr int kDataTypeRefOffset = 100;

using DataTypeVector = std::vector<DataType>;
using DataTypeSlice = absl::Span<const DataType>;

using int8 = int8_t;
using int16 = int16_t;
using int32 = int32_t;
using int64 = int64_t;
using uint8 = uint8_t;
using uint16 = uint16_t;
using uint32 = uint32_t;
using uint64 = uint64_t;
using half = Eigen::half;
using bfloat16 = Eigen::bfloat16;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;
using tstring = std::string;

// A quantised integer. Its range is held by other tensors.
template <typename Int>
struct Quantized {
  constexpr Quantized(Int value = 0) : value(value) {}
  constexpr operator Int() const { return value; }
  Int value;
};
using qint8 = Quantized<int8>;
using quint8 = Quantized<uint8>;
using qint16 = Quantized<int16>;
using quint16 = Quantized<uint16>;
using qint32 = Quantized<int32>;

// Defined by opaque_types.h.
class ResourceHandle;
class Variant;

// DataTypeToEnum<float>::value is DT_FLOAT, and EnumToDataType<DT_FLOAT>::Type is float.
template <typename T>
struct DataTypeToEnum;
template <DataType kType>
struct EnumToDataType;

#define GRAPHRUN_MATCH_TYPE(CppType, kType)         \
  template <>                                       \
  struct DataTypeToEnum<CppType> {                  \
    static constexpr DataType value = kType;        \
    static constexpr DataType v() { return kType; } \
  };                                                \
  template <>                                       \
  struct EnumToDataType<kType> {                    \
    using Type = CppType;                           \
  }

GRAPHRUN_MATCH_TYPE(float, DT_FLOAT);
GRAPHRUN_MATCH_TYPE(double, DT_DOUBLE);
GRAPHRUN_MATCH_TYPE(half, DT_HALF);
GRAPHRUN_MATCH_TYPE(bfloat16, DT_BFLOAT16);
GRAPHRUN_MATCH_TYPE(int8, DT_INT8);
GRAPHRUN_MATCH_TYPE(int16, DT_INT16);
GRAPHRUN_MATCH_TYPE(int32, DT_INT32);
GRAPHRUN_MATCH_TYPE(int64, DT_INT64);
GRAPHRUN_MATCH_TYPE(uint8, DT_UINT8);
GRAPHRUN_MATCH_TYPE(uint16, DT_UINT16);
GRAPHRUN_MATCH_TYPE(uint32, DT_UINT32);
GRAPHRUN_MATCH_TYPE(uint64, DT_UINT64);
GRAPHRUN_MATCH_TYPE(complex64, DT_COMPLEX64);
GRAPHRUN_MATCH_TYPE(complex128, DT_COMPLEX128);
GRAPHRUN_MATCH_TYPE(bool, DT_BOOL);
GRAPHRUN_MATCH_TYPE(qint8, DT_QINT8);
GRAPHRUN_MATCH_TYPE(quint8, DT_QUINT8);
GRAPHRUN_MATCH_TYPE(qint16, DT_QINT16);
GRAPHRUN_MATCH_TYPE(quint16, DT_QUINT16);
GRAPHRUN_MATCH_TYPE(qint32, DT_QINT32);
GRAPHRUN_MATCH_TYPE(tstring, DT_STRING);
GRAPHRUN_MATCH_TYPE(ResourceHandle, DT_RESOURCE);
GRAPHRUN_MATCH_TYPE(Variant, DT_VARIANT);

#undef GRAPHRUN_MATCH_TYPE

constexpr bool IsRefType(DataType dtype) { return dtype > kDataTypeRefOffset; }

constexpr DataType BaseType(DataType dtype) {
  return IsRefType(dtype) ? static_cast<DataType>(dtype - kDataTypeRefOffset) : dtype;
}

constexpr DataType MakeRefType(DataType dtype) {
  return static_cast<DataType>(BaseType(dtype) + kDataTypeRefOffset);
}

// Whether a tensor can hold `dtype`: it is known, and neither DT_INVALID nor a ref.
bool DataTypeIsValid(DataType dtype);

// The name used in op specs and messages: "float", "half", "int32_ref".
std::string DataTypeString(DataType dtype);

// The name that TensorFlow's Python API uses: "float32", "float16", "int32_ref".
std::string DataTypePythonName(DataType dtype);

// Reads either kind of name.
std::optional<DataType> DataTypeFromString(std::string_view name);

// The bytes that one element takes in memory; 0 unless the dtype is valid. Types narrower than a
// byte take a whole one.
int DataTypeSize(DataType dtype);

// False for strings, resource handles and variants, whose elements are C++ objects.
bool DataTypeCanUseMemcpy(DataType dtype);

bool DataTypeIsFloating(DataType dtype);
bool DataTypeIsComplex(DataType dtype);
bool DataTypeIsInteger(DataType dtype);  // Quantised types are not integers.
bool DataTypeIsQuantized(DataType dtype);

// The integer type that stores a quantised one. Any other type as it is.
DataType Unquantized(DataType dtype);

// What `numbertype`, `realnumbertype` and `quantizedtype` stand for in an op spec.
DataTypeSlice NumberTypes();
DataTypeSlice RealNumberTypes();
DataTypeSlice QuantizedTypes();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_DATA_TYPE_H_
