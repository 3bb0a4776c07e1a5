// The softmax, or its logarithm, of each row of a matrix that is not empty. `out` may be `in`.
#ifndef GRAPHRUN_KERNELS_CPU_SOFTMAX_ROWS_H_
#define GRAPHRUN_KERNELS_CPU_SOFTMAX_ROWS_H_

#include <algorithm>
#include <cmath>

#include "kernels/cpu/vector_math.h"
#include "runtime/core/data_type.h"

namespace graphrun {

template <bool kLog>
void SoftmaxRows(const float* in, int64_t rows, int64_t columns, float* out) {
  (kLog ? vector_math::LogSoftmax : vector_math::Softmax)(in, rows, columns, out);
}

template <bool kLog>
void SoftmaxRows(const double* in, int64_t rows, int64_t columns, double* out) {
  for (int64_t row = 0; row < rows; ++row, in += columns, out += columns) {
    const double max = *std::max_element(in, in + columns);
    double sum = 0;
    for (int64_t i = 0; i < columns; ++i) {
      const double shifted = in[i] - max;
      const double power = std::exp(shifted);
      sum += power;
      out[i] = kLog ? shifted : power;
    }
    const double log_sum = std::log(sum);
    for (int64_t i = 0; i < columns; ++i) out[i] = kLog ? out[i] - log_sum : out[i] / sum;
  }
}

// A rough cost of one row.
inline double SoftmaxCycles(DataType dtype, int64_t columns) {
  return 50 + columns * (dtype == DT_FLOAT ? 1.5 : 25);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_SOFTMAX_ROWS_H_
