#include "kernels/control/summarize.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/escaping.h"
#include "kernels/elements.h"
#include "runtime/io/number.h"

namespace graphrun {

namespace {

// Six digits for a float and fifteen for a double, or all if those do not read back exactly.
template <typename T>
std::string FloatText(T value) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(value)) return "nan";
  char text[32];
  std::snprintf(text, sizeof(text), "%.*g", Limits::digits10, value);
  if (static_cast<T>(std::strtod(text, nullptr)) != value) {
    std::snprintf(text, sizeof(text), "%.*g", Limits::max_digits10, value);
  }
  return text;
}

std::string ElementText(const Tensor& tensor, int64_t position, std::string_view quote) {
  const DataType dtype = tensor.dtype();
  if (dtype == DT_STRING) {
    return StrCat(quote, absl::Utf8SafeCEscape(tensor.data<tstring>()[position]), quote);
  }
  if (!HoldsNumbers(dtype) || DataTypeIsComplex(dtype)) return "?";
  if (dtype == DT_BOOL) return tensor.data<bool>()[position] ? "1" : "0";
  if (dtype == DT_DOUBLE) return FloatText(tensor.data<double>()[position]);
  if (DataTypeIsFloating(dtype))
    return FloatText(static_cast<float>(GetNumber(tensor, position).real()));
  return NumberText(tensor, position);
}

void AppendFirst(const Tensor& tensor, int axis, int64_t limit, int64_t* next, std::string* text) {
  const int64_t size = tensor.dim_size(axis);
  const bool is_last = axis == tensor.dims() - 1;
  int64_t i = 0;
  for (; i < size && *next < limit; ++i) {
    if (is_last) {
      StrAppend(text, i > 0 ? " " : "", ElementText(tensor, (*next)++, ""));
    } else {
      *text += '[';
      AppendFirst(tensor, axis + 1, limit, next, text);
      *text += ']';
    }
  }
  if (is_last && axis > 0 && i < size) *text += "...";
}

void AppendEnds(const Tensor& tensor, int axis, int64_t count, int64_t position,
                std::string* text) {
  if (axis == tensor.dims()) {
    *text += ElementText(tensor, position, "\"");
    return;
  }
  const int inner_axes = tensor.dims() - axis - 1;
  const std::string gap =
      inner_axes == 0 ? " " : std::string(inner_axes, '\n') + std::string(axis + 1, ' ');
  const int64_t size = tensor.dim_size(axis);
  *text += '[';
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0 || count == 0) *text += gap;
    if (i == count && size - count > count) {
      *text += "...";
      i = size - count - 1;
    } else {
      AppendEnds(tensor, axis + 1, count, position + i * StrideOf(tensor, axis), text);
    }
  }
  *text += ']';
}

int64_t ShownCount(const Tensor& tensor, int64_t count) {
  return count < 0 ? tensor.NumElements() : std::min(count, tensor.NumElements());
}

}  // namespace

std::string SummarizeFirst(const Tensor& tensor, int64_t count) {
  const int64_t limit = ShownCount(tensor, count);
  std::string text;
  int64_t next = 0;
  AppendFirst(tensor.dims() == 0 ? tensor.Reshaped({1}) : tensor, 0, limit, &next, &text);
  return limit < tensor.NumElements() ? text + "..." : text;
}

std::string SummarizeEnds(const Tensor& tensor, int64_t count) {
  std::string text;
  AppendEnds(tensor, 0, ShownCount(tensor, count), 0, &text);
  return text;
}

}  // namespace graphrun
