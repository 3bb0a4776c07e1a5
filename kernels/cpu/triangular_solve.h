// Solves a triangular system in place, on row-major matrices of any inexact type.
#ifndef GRAPHRUN_KERNELS_CPU_TRIANGULAR_SOLVE_H_
#define GRAPHRUN_KERNELS_CPU_TRIANGULAR_SOLVE_H_

#include <cstdint>

namespace graphrun {

template <typename T>
struct TriangularSystem {
  // Replaces `b`, of [size, columns], with the x for which a * x = b, or adjoint(a) * x = b. A zero
  // on the diagonal gives infinities or NaN.
  void Solve(T* b, int64_t columns) const;

  const T* a;
  int64_t size;
  bool is_lower;  // The other triangle is not read.
  bool is_adjoint;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_TRIANGULAR_SOLVE_H_
