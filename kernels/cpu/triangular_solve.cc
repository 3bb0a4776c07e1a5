#include "kernels/cpu/triangular_solve.h"

#include "absl/container/fixed_array.h"
#include "kernels/cpu/block_product.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/openblas.h"
#include "kernels/formulas/gradient.h"

namespace graphrun {

template <typename T>
void TriangularSystem<T>::Solve(T* b, int64_t columns) const {
  if (size == 0 || columns == 0) return;
  constexpr int64_t kSmallestForBlas = 32;
  if (size >= kSmallestForBlas && columns > 3 && columns <= openblas::kLargestSize) {
    // BLAS has its matrices by columns, so it solves the transposed system.
    static const auto trsm = openblas::Routine::Find<T>("trsm");
    if (trsm) {
      return trsm('R', is_lower ? 'U' : 'L', is_adjoint ? 'C' : 'N', 'N', columns, size, T(1), a,
                  size, b, columns);
    }
  }

  // A row of `a` gives the terms that one unknown needs or, for the adjoint, those that it is in.
  absl::FixedArray<T> sums(columns);
  for (int64_t step = 0; step < size; ++step) {
    const int64_t i = is_lower != is_adjoint ? step : size - 1 - step;
    const int64_t first = is_lower ? 0 : i + 1;
    const int64_t count = is_lower ? i : size - 1 - i;
    const T* const row = a + i * size + first;
    T* const x = b + i * columns;
    T* const others = b + first * columns;
    if (!is_adjoint && count > 0) {
      BlockProduct<T>{1, count, columns, {row, size}, {others, columns}, sums.data(), columns}
          .Run();
      ForEachIndex<true>(columns, [x, sum = sums.data()](int64_t j) { x[j] -= sum[j]; });
    }
    const T diagonal = is_adjoint ? formula::ConjugateIfComplex(a[i * size + i]) : a[i * size + i];
    ForEachIndex<std::is_floating_point_v<T>>(columns, [=](int64_t j) { x[j] /= diagonal; });
    if (!is_adjoint) continue;
    if (columns == 1) {
      ForEachIndex<true>(count, [=, known = *x](int64_t k) {
        others[k] -= formula::Product(formula::ConjugateIfComplex(row[k]), known);
      });
      continue;
    }
    for (int64_t k = 0; k < count; ++k) {
      ForEachIndex<true>(
          columns, [x, other = others + k * columns, weight = formula::ConjugateIfComplex(row[k])](
                       int64_t j) { other[j] -= formula::Product(weight, x[j]); });
    }
  }
}

template struct TriangularSystem<float>;
template struct TriangularSystem<double>;
template struct TriangularSystem<complex64>;
template struct TriangularSystem<complex128>;

}  // namespace graphrun
