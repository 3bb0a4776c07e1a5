// How far one tensor is from another.
#ifndef GRAPHRUN_RUNTIME_INSPECT_DISTANCE_H_
#define GRAPHRUN_RUNTIME_INSPECT_DISTANCE_H_

#include <optional>
#include <string>

#include "runtime/core/tensor.h"

namespace graphrun {

// A number passes within `absolute * m + relative * |expected|`, where m is the largest finite
// expected magnitude, or 1 if that is less. What is left out depends on the dtype.
struct Tolerance {
  // With both parts filled in. They are 0 for the dtypes that must match exactly.
  Tolerance For(DataType dtype) const;

  std::optional<double> relative;
  std::optional<double> absolute;
};

struct Distance {
  bool agrees() const { return mismatch.empty() && differing == 0; }

  // "relative error 0.012, and 3 of 10 elements differ, by up to 0.5"
  std::string DebugString() const;

  // For floating and complex numbers, the length of the difference over that of the expected
  // tensor. It is infinite where one has a NaN or an infinity that the other lacks. For any other
  // dtype, the share of the elements that differ. It is 1 for a mismatch.
  double relative = 0;
  bool counts_elements = false;

  double largest = 0;  // Difference of two numbers.
  int64_t elements = 0;
  int64_t differing = 0;  // Those beyond the tolerance.

  std::string mismatch;  // Says how the dtypes or the shapes differ, if they do.
};

// Numbers, bools and strings, but no handles or lists.
bool HasDistances(DataType dtype);

// Floating tensors of different widths are held to the narrower one's tolerance.
StatusOr<Distance> MeasureDistance(const Tensor& got, const Tensor& expected,
                                   const Tolerance& tolerance = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_DISTANCE_H_
