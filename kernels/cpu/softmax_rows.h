// The softmax, or its logarithm, of each row of a matrix that is not empty. `out` may be `in`.
#ifndef GRAPHRUN_KERNELS_CPU_SOFTMAX_ROWS_H_
#define GRAPHRUN_KERNELS_CPU_SOFTMAX_ROWS_H_

#include <algorithm>
#include <cmath>

#include "kernels/cpu/array_blocks.h"
#include "kernels/cpu/array_formulas.h"
#include "kernels/cpu/reduction.h"
#include "kernels/cpu/vector_math.h"
#include "runtime/core/data_type.h"

namespace graphrun {

template <bool kLog>
void SoftmaxRows(const float* in, int64_t rows, int64_t columns, float* out) {
  (kLog ? vector_math::LogSoftmax : vector_math::Softmax)(in, rows, columns, out);
}

template <bool kLog>
void SoftmaxRows(const double* in, int64_t rows, int64_t columns, double* out) {
  constexpr Reducer kMax = MakeReducer<formula::Max, double>();
  constexpr Reducer kSum = MakeReducer<formula::Sum, double>();
  for (int64_t row = 0; row < rows; ++row, in += columns, out += columns) {
    double max = 0;
    kMax.fold_rows(in, 1, columns, &max);
    double sum = 0;
    const auto add_powers = [&](int64_t size, double* to, Operand<double> from) {
      ArrayBlock<double> unkept;
      double* const powers = kLog ? unkept.data : to;
      MapWide(size, formula::Sub(), to, from, Operand<double>{&max, /*repeats=*/true});
      Apply(array_formula::Of<formula::Exp>(), to, powers, size);
      double part = 0;
      kSum.fold_rows(powers, 1, size, &part);
      sum += part;
    };
    ForEachArrayBlock(columns, out, add_powers, Operand<double>{in});
    if (kLog) sum = std::log(sum);
    MapWide(columns, std::conditional_t<kLog, formula::Sub, formula::Div>(), out,
            Operand<double>{out}, Operand<double>{&sum, /*repeats=*/true});
  }
}

// A rough cost of one row.
inline double SoftmaxCycles(DataType dtype, int64_t columns) {
  return 50 + columns * (dtype == DT_FLOAT ? 1.5 : 6);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_SOFTMAX_ROWS_H_
