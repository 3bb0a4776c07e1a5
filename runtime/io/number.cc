#include "runtime/io/number.h"

#include <charconv>
#include <cmath>
#include <iterator>
#include <type_traits>

#include "runtime/core/float16.h"

namespace graphrun {
namespace {

// Stands for half and bfloat16, whose C++ types would need Eigen.
struct Float16 {
  uint16_t bits;
};

// Calls `visit` with the elements as an array of their C++ type.
template <typename Visit>
auto VisitElements(const Tensor& tensor, Visit visit) {
  void* const data = tensor.data();
  switch (Unquantized(tensor.dtype())) {
    case DT_BOOL:
      return visit(static_cast<bool*>(data));
    case DT_INT8:
      return visit(static_cast<int8*>(data));
    case DT_INT16:
      return visit(static_cast<int16*>(data));
    case DT_INT32:
      return visit(static_cast<int32*>(data));
    case DT_INT64:
      return visit(static_cast<int64*>(data));
    case DT_UINT8:
      return visit(static_cast<uint8*>(data));
    case DT_UINT16:
      return visit(static_cast<uint16*>(data));
    case DT_UINT32:
      return visit(static_cast<uint32*>(data));
    case DT_UINT64:
      return visit(static_cast<uint64*>(data));
    case DT_HALF:
    case DT_BFLOAT16:
      return visit(static_cast<Float16*>(data));
    case DT_FLOAT:
      return visit(static_cast<float*>(data));
    case DT_DOUBLE:
      return visit(static_cast<double*>(data));
    case DT_COMPLEX64:
      return visit(static_cast<complex64*>(data));
    case DT_COMPLEX128:
      return visit(static_cast<complex128*>(data));
    default:
      ThrowLogicError(StrCat("a tensor ", tensor, " was taken to hold numbers"));
  }
}

template <typename T>
constexpr bool kIsComplex = std::is_same_v<T, complex64> || std::is_same_v<T, complex128>;

float Widen(DataType dtype, Float16 element) {
  float value = 0;
  WidenToFloat(dtype, &element, &value, 1);
  return value;
}

Float16 Narrow(DataType dtype, float value) {
  Float16 element{};
  NarrowFromFloat(dtype, &value, &element, 1);
  return element;
}

template <typename T>
bool SetReal(DataType dtype, long double value, T* element) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (!(value >= Limits::min() && value <= Limits::max())) return false;
    *element = static_cast<T>(value);
    return *element == value;
  } else if constexpr (std::is_same_v<T, Float16>) {
    *element = Narrow(dtype, static_cast<float>(value));
    return std::isinf(Widen(dtype, *element)) == std::isinf(value);
  } else {
    *element = static_cast<T>(value);
    return std::isinf(*element) == std::isinf(value);
  }
}

template <typename T>
std::string RealText(T value) {
  if (std::isnan(value)) return "nan";
  // Like Python, and unlike the shortest form, which would write 100000 as 1e+05.
  const T size = std::abs(value);
  const bool is_plain = size == 0 || (size >= T(1e-4) && size < T(1e7));
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char text[64];
  return {text, std::to_chars(text, std::end(text), value, format).ptr};
}

std::string Float16Text(DataType dtype, Float16 element) {
  const float value = Widen(dtype, element);
  constexpr int kEnoughDigits = 5;
  for (int digits = 1; digits <= kEnoughDigits; ++digits) {
    char text[32];
    const auto end = std::to_chars(text, std::end(text), value, std::chars_format::general, digits);
    float rounded = 0;
    std::from_chars(text, end.ptr, rounded);
    if (Narrow(dtype, rounded).bits == element.bits) return RealText(rounded);
  }
  return RealText(value);
}

}  // namespace

bool HoldsNumbers(DataType dtype) {
  const bool is_narrow = dtype >= DT_FLOAT8_E5M2;
  return DataTypeIsValid(dtype) && DataTypeCanUseMemcpy(dtype) && !is_narrow;
}

Number GetNumber(const Tensor& tensor, int64_t index) {
  return VisitElements(tensor, [&]<typename T>(T* elements) {
    if constexpr (std::is_same_v<T, Float16>) {
      return Number(Widen(tensor.dtype(), elements[index]));
    } else {
      return Number(elements[index]);
    }
  });
}

bool SetNumber(Tensor& tensor, int64_t index, Number value) {
  return VisitElements(tensor, [&]<typename T>(T* elements) {
    if constexpr (kIsComplex<T>) {
      auto* const parts = reinterpret_cast<typename T::value_type*>(elements + index);
      return SetReal(tensor.dtype(), value.real(), &parts[0]) &&
             SetReal(tensor.dtype(), value.imag(), &parts[1]);
    } else {
      return value.imag() == 0 && SetReal(tensor.dtype(), value.real(), &elements[index]);
    }
  });
}

std::string NumberText(const Tensor& tensor, int64_t index) {
  return VisitElements(tensor, [&]<typename T>(T* elements) -> std::string {
    const T element = elements[index];
    if constexpr (std::is_same_v<T, bool>) {
      return element ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      return StrCat(element);
    } else if constexpr (std::is_same_v<T, Float16>) {
      return Float16Text(tensor.dtype(), element);
    } else if constexpr (kIsComplex<T>) {
      const std::string imaginary = RealText(element.imag());
      return StrCat(RealText(element.real()), imaginary.starts_with('-') ? "" : "+", imaginary,
                    "j");
    } else {
      return RealText(element);
    }
  });
}

}  // namespace graphrun
