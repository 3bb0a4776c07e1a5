// What a tensor of floating or complex numbers holds: its range, and what is not finite.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_VALUE_CENSUS_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_VALUE_CENSUS_H_

#include <cmath>
#include <string>

#include "runtime/core/tensor.h"

namespace graphrun {

struct ValueCensus {
  // Counts nothing in a tensor of any other dtype.
  static StatusOr<ValueCensus> Of(const Tensor& tensor);

  int64_t infinities() const { return plus_infinities + minus_infinities; }
  bool is_finite() const { return nans == 0 && infinities() == 0; }

  // Whether each element is 0, or else so far below that adding it takes a score out of a softmax,
  // and there is one such.
  bool is_mask() const { return masking > 0 && zeros + masking == count; }

  // "NaN", "infinity" or "minus infinity", whichever comes first among those that it has.
  std::string_view WorstKind() const;

  // "float32 [2,3], from -1 to 3.5, with 2 NaN"
  std::string DebugString() const;

  DataType dtype = DT_INVALID;
  TensorShape shape;
  int64_t count = 0;
  int64_t nans = 0;
  int64_t plus_infinities = 0;
  int64_t minus_infinities = 0;
  int64_t zeros = 0;
  int64_t masking = 0;
  double lowest = INFINITY;  // Of the finite ones.
  double highest = -INFINITY;
  bool ascends = true;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_VALUE_CENSUS_H_
