#include "runtime/inspect/distance.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "runtime/executor/real_parts.h"
#include "runtime/io/format_tensor.h"

namespace graphrun {
namespace {

template <typename Got, typename Expected>
void MeasureNumbers(absl::Span<const Got> got, absl::Span<const Expected> expected,
                    const Tolerance& tolerance, Distance* distance) {
  double magnitude = 0;
  for (const double x : expected) {
    if (std::isfinite(x)) magnitude = std::max(magnitude, std::abs(x));
  }
  const double absolute = *tolerance.absolute * std::max(magnitude, 1.0);
  const double unit = magnitude > 0 ? magnitude : 1;  // Keeps the squares within range.
  double squared_distance = 0;
  double squared_length = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double x = got[i];
    const double y = expected[i];
    if (std::isfinite(y)) squared_length += (y / unit) * (y / unit);
    if (x == y || (std::isnan(x) && std::isnan(y))) continue;
    const double gap = std::isfinite(x) && std::isfinite(y) ? std::abs(x - y) : INFINITY;
    squared_distance += (gap / unit) * (gap / unit);
    distance->largest = std::max(distance->largest, gap);
    distance->differing += std::isinf(gap) || gap > absolute + *tolerance.relative * std::abs(y);
  }
  distance->elements = std::ssize(got);
  distance->relative = squared_distance == 0 ? 0 : std::sqrt(squared_distance / squared_length);
}

template <typename Got>
void MeasureAgainst(absl::Span<const Got> got, const Tensor& expected, const Tolerance& tolerance,
                    Distance* distance) {
  if (expected.dtype() == DT_FLOAT) {
    MeasureNumbers(got, expected.values<float>(), tolerance, distance);
  } else {
    MeasureNumbers(got, expected.values<double>(), tolerance, distance);
  }
}

Distance CountDifferingElements(const Tensor& got, const Tensor& expected) {
  const size_t size = DataTypeSize(got.dtype());
  const auto element = [size](const Tensor& tensor, int64_t i) {
    return tensor.dtype() == DT_STRING ? std::string_view(tensor.data<tstring>()[i])
                                       : tensor.tensor_data().substr(i * size, size);
  };
  Distance distance{.counts_elements = true, .elements = got.NumElements()};
  for (int64_t i = 0; i < distance.elements; ++i) {
    distance.differing += element(got, i) != element(expected, i);
  }
  if (distance.differing == 0) return distance;
  distance.relative =
      static_cast<double>(distance.differing) / static_cast<double>(distance.elements);
  return distance;
}

}  // namespace

Tolerance Tolerance::For(DataType dtype) const {
  const auto completed = [this](double usual_relative, double usual_absolute) {
    return Tolerance{relative.value_or(usual_relative), absolute.value_or(usual_absolute)};
  };
  if (dtype == DT_FLOAT || dtype == DT_COMPLEX64) return completed(1e-4, 1e-5);
  if (dtype == DT_DOUBLE || dtype == DT_COMPLEX128) return completed(1e-9, 1e-10);
  return DataTypeIsFloating(dtype) ? completed(1e-2, 1e-2) : Tolerance{0, 0};
}

std::string Distance::DebugString() const {
  if (!mismatch.empty()) return mismatch;
  const std::string count = StrCat(differing, " of ", elements, " elements differ");
  if (counts_elements) return differing == 0 ? "equal" : count;
  if (largest == 0) return "equal";
  const std::string error = absl::StrFormat("relative error %.2g", relative);
  if (differing == 0) return error + ", within the tolerance";
  return absl::StrFormat("%s; %s, by up to %.2g", error, count, largest);
}

bool HasDistances(DataType dtype) {
  return dtype == DT_STRING || (dtype != DT_INVALID && DataTypeCanUseMemcpy(dtype));
}

StatusOr<Distance> MeasureDistance(const Tensor& got, const Tensor& expected,
                                   const Tolerance& tolerance) {
  const bool are_floating = DataTypeIsFloating(got.dtype()) && DataTypeIsFloating(expected.dtype());
  if (got.shape() != expected.shape() || (got.dtype() != expected.dtype() && !are_floating)) {
    return Distance{.relative = 1,
                    .counts_elements = !HasRealParts(expected.dtype()),
                    .mismatch = StrCat(FormatType(expected.dtype(), expected.shape()), " became ",
                                       FormatType(got.dtype(), got.shape()))};
  }
  if (!HasRealParts(got.dtype())) return CountDifferingElements(got, expected);
  const Tolerance bounds =
      tolerance.For(std::min(got.dtype(), expected.dtype(), [](DataType a, DataType b) {
        return DataTypeSize(a) < DataTypeSize(b);
      }));
  TF_ASSIGN_OR_RETURN(const Tensor first, RealPartsOf(got));
  TF_ASSIGN_OR_RETURN(const Tensor second, RealPartsOf(expected));
  Distance distance;
  if (first.dtype() == DT_FLOAT) {
    MeasureAgainst(first.values<float>(), second, bounds, &distance);
  } else {
    MeasureAgainst(first.values<double>(), second, bounds, &distance);
  }
  return distance;
}

}  // namespace graphrun
