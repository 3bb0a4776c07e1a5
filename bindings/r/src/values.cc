#include "values.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <string>

namespace {

using Sizes = std::vector<int64_t>;

// Calls `visit(in_tensor, in_array)` with both positions of each element. A tensor's last index is
// the fastest, and an array's first.
template <typename Visit>
void ForEachElement(const Sizes& sizes, int64_t count, Visit visit) {
  Sizes index(sizes.size());
  Sizes steps(sizes.size(), 1);
  for (size_t axis = 1; axis < sizes.size(); ++axis)
    steps[axis] = steps[axis - 1] * sizes[axis - 1];
  for (int64_t in_tensor = 0, in_array = 0; in_tensor < count; ++in_tensor) {
    visit(in_tensor, in_array);
    for (size_t axis = sizes.size(); axis-- > 0;) {
      in_array += steps[axis];
      if (++index[axis] < sizes[axis]) break;
      in_array -= steps[axis] * sizes[axis];
      index[axis] = 0;
    }
  }
}

// Calls `visit` with a zero of the dtype's C++ type.
template <typename Visit>
void VisitNumberType(int dtype, Visit visit) {
  const auto is = [&](TF_DataType type, auto zero) { return dtype == type && (visit(zero), true); };
  if (!(is(TF_FLOAT, float()) || is(TF_DOUBLE, double()) || is(TF_BOOL, bool()) ||
        is(TF_INT8, int8_t()) || is(TF_INT16, int16_t()) || is(TF_INT32, int32_t()) ||
        is(TF_INT64, int64_t()) || is(TF_UINT8, uint8_t()) || is(TF_UINT16, uint16_t()) ||
        is(TF_UINT32, uint32_t()) || is(TF_UINT64, uint64_t()))) {
    Rcpp::stop("R has no type for tensors of TF_DataType %d", dtype);
  }
}

template <typename T>
T Narrowed(double value, const char* name) {
  if constexpr (std::is_integral_v<T>) {
    const double end = std::ldexp(1.0, std::numeric_limits<T>::digits);
    if (!(value == std::floor(value) && value >= (std::is_signed_v<T> ? -end : 0) && value < end)) {
      Rcpp::stop("'%s' needs whole numbers that fit its type, found %g", name, value);
    }
  }
  return static_cast<T>(value);
}

// A list with names gives its parts by those, and any other in the order of their type.
Rcpp::List InOrderOfParts(const Rcpp::List& value, const GR_List* parts, const char* name) {
  if (Rf_isNull(value.names()) || value.size() != GR_ListSize(parts)) return value;
  Rcpp::List ordered(value.size());
  for (int i = 0; i < ordered.size(); ++i) {
    const char* const part = GR_ListName(parts, i);
    if (!value.containsElementNamed(part)) Rcpp::stop("'%s' has no part named '%s'", name, part);
    ordered[i] = value[part];
  }
  return ordered;
}

Owned<TF_Tensor> FromList(SEXP value, std::string type_name, const char* name) {
  if (Rf_inherits(value, "graphrun_value")) {
    type_name = CHAR(STRING_ELT(Rf_getAttrib(value, R_ClassSymbol), 0));
  }
  if (type_name.empty() || TYPEOF(value) != VECSXP) {
    Rcpp::stop("'%s' needs a list of a registered type", name);
  }
  const auto wanted = Checked(GR_TypeParts, type_name.c_str());
  Tensors parts(InOrderOfParts(value, wanted.get(), name), wanted.get());
  return Checked(GR_ValueToTensor,
                 Checked(GR_NewValue, type_name.c_str(), parts.data(), parts.size()).get());
}

int OwnDtype(SEXP value) {
  if (Rf_isString(value)) return TF_STRING;
  return Rf_isLogical(value) ? TF_BOOL : Rf_isInteger(value) ? TF_INT32 : TF_DOUBLE;
}

Owned<TF_Tensor> FromR(SEXP value, const GR_List* wanted, int index) {
  const char* const name = GR_ListName(wanted, index);
  const int stated = GR_ListDataType(wanted, index);
  if (stated == TF_VARIANT || (stated == 0 && TYPEOF(value) == VECSXP)) {
    return FromList(value, GR_ListTypeName(wanted, index), name);
  }
  const auto dtype = static_cast<TF_DataType>(stated != 0 ? stated : OwnDtype(value));
  if (dtype == TF_STRING ? !Rf_isString(value) : !Rf_isNumeric(value) && TYPEOF(value) != RAWSXP) {
    Rcpp::stop("'%s' needs %s", name, dtype == TF_STRING ? "strings" : "numbers");
  }
  const int64_t count = Rf_xlength(value);
  Sizes sizes = {count};
  if (Rf_isArray(value)) {
    sizes = Rcpp::as<Sizes>(Rf_getAttrib(value, R_DimSymbol));
  } else if (count == 1 && GR_ListNumDims(wanted, index) == 0) {
    sizes.clear();
  }
  const size_t bytes = count * (dtype == TF_STRING ? sizeof(TF_TString) : TF_DataTypeSize(dtype));
  auto tensor = Own(TF_AllocateTensor(dtype, sizes.data(), static_cast<int>(sizes.size()), bytes));
  if (tensor == nullptr) Rcpp::stop("cannot make a tensor for '%s'", name);
  void* const data = TF_TensorData(tensor.get());
  if (dtype == TF_STRING) {
    ForEachElement(sizes, count, [&](int64_t to, int64_t from) {
      if (STRING_ELT(value, from) == NA_STRING) Rcpp::stop("'%s' holds NA", name);
      const char* const text = Rf_translateCharUTF8(STRING_ELT(value, from));
      TF_StringCopy(static_cast<TF_TString*>(data) + to, text, std::strlen(text));
    });
    return tensor;
  }
  const Rcpp::NumericVector numbers(value);
  VisitNumberType(dtype, [&](auto zero) {
    using T = decltype(zero);
    ForEachElement(sizes, count, [&](int64_t to, int64_t from) {
      static_cast<T*>(data)[to] = Narrowed<T>(numbers[from], name);
    });
  });
  return tensor;
}

Rcpp::RObject TensorToR(const TF_Tensor* tensor);

Rcpp::RObject ValueToR(const TF_Tensor* tensor) {
  const auto value = Checked(GR_ValueFromTensor, tensor, nullptr);
  const char* const type_name = GR_ValueTypeName(value.get());
  const Rcpp::CharacterVector names = NamesOf(Checked(GR_TypeParts, type_name).get());
  Rcpp::List parts(names.size());
  for (int i = 0; i < parts.size(); ++i)
    parts[i] = TensorToR(Checked(GR_ValuePart, value.get(), i).get());
  parts.names() = names;
  parts.attr("class") = Rcpp::CharacterVector{type_name, "graphrun_value"};
  return parts;
}

template <typename T>
Rcpp::RObject NumbersToR(const T* data, const Sizes& sizes, int64_t count) {
  Rcpp::NumericVector numbers(count);
  bool are_integers = std::is_integral_v<T>;
  ForEachElement(sizes, count, [&](int64_t from, int64_t to) {
    const long double exact = data[from];
    if (std::is_integral_v<T> && std::abs(exact) > 0x1p53)
      Rcpp::stop("an integer is too large for R");
    are_integers &= std::abs(exact) <= std::numeric_limits<int>::max();  // The lowest one is NA.
    numbers[to] = static_cast<double>(data[from]);
  });
  return Rf_coerceVector(numbers, std::is_same_v<T, bool> ? LGLSXP
                                  : are_integers          ? INTSXP
                                                          : REALSXP);
}

Rcpp::RObject TensorToR(const TF_Tensor* tensor) {
  if (TF_TensorType(tensor) == TF_VARIANT) return ValueToR(tensor);
  Sizes sizes;
  for (int axis = 0; axis < TF_NumDims(tensor); ++axis) sizes.push_back(TF_Dim(tensor, axis));
  const int64_t count = TF_TensorElementCount(tensor);
  const void* const data = TF_TensorData(tensor);
  Rcpp::RObject result;
  if (TF_TensorType(tensor) == TF_STRING) {
    result = Rcpp::CharacterVector(count);
    ForEachElement(sizes, count, [&](int64_t from, int64_t to) {
      const TF_TString* const string = static_cast<const TF_TString*>(data) + from;
      const std::string text(TF_StringGetDataPointer(string), TF_StringGetSize(string));
      if (text.find('\0') != std::string::npos) Rcpp::stop("a string holds a zero byte");
      SET_STRING_ELT(result, to, Rf_mkCharCE(text.c_str(), CE_UTF8));
    });
  } else {
    VisitNumberType(TF_TensorType(tensor), [&](auto zero) {
      result = NumbersToR(static_cast<const decltype(zero)*>(data), sizes, count);
    });
  }
  if (sizes.size() > 1) result.attr("dim") = Rcpp::NumericVector(sizes.begin(), sizes.end());
  return result;
}

}  // namespace

Tensors::Tensors(const Rcpp::List& values, const GR_List* wanted) : Tensors(values.size()) {
  if (size() != GR_ListSize(wanted))
    Rcpp::stop("expected %d values, found %d", GR_ListSize(wanted), size());
  for (int i = 0; i < size(); ++i) tensors_[i] = FromR(values[i], wanted, i).release();
}

Tensors::~Tensors() {
  for (TF_Tensor* tensor : tensors_) TF_DeleteTensor(tensor);
}

Rcpp::List Tensors::ToR() const {
  Rcpp::List values(size());
  for (int i = 0; i < size(); ++i) values[i] = TensorToR(tensors_[i]);
  return values;
}

Rcpp::CharacterVector NamesOf(const GR_List* list) {
  Rcpp::CharacterVector names(GR_ListSize(list));
  for (int i = 0; i < names.size(); ++i) names[i] = GR_ListName(list, i);
  return names;
}
