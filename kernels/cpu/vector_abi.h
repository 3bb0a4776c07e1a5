// Calls functions that take and give whole vector registers of x86. Only code that is compiled for
// an instruction set passes its vectors in registers, so each width has a source and flags of its
// own.
#ifndef GRAPHRUN_KERNELS_CPU_VECTOR_ABI_H_
#define GRAPHRUN_KERNELS_CPU_VECTOR_ABI_H_

#include <cstddef>

namespace graphrun {

// Calls `function` on each vector of `x`, and of `y` unless that is null. `bytes` is a multiple of
// the width.
void CallOnAvx2Vectors(void* function, const void* x, const void* y, void* out, size_t bytes);
void CallOnAvx512Vectors(void* function, const void* x, const void* y, void* out, size_t bytes);

// What both do. `Vector` differs, so the linker never takes one's code for the other's.
template <typename Vector>
void CallOnVectors(void* function, const void* x, const void* y, void* out, size_t bytes) {
  const auto load = [](const void* values, size_t offset) {
    Vector vector;
    __builtin_memcpy(&vector, static_cast<const char*>(values) + offset, sizeof(vector));
    return vector;
  };
  for (size_t at = 0; at < bytes; at += sizeof(Vector)) {
    const Vector result = y == nullptr ? reinterpret_cast<Vector (*)(Vector)>(function)(load(x, at))
                                       : reinterpret_cast<Vector (*)(Vector, Vector)>(function)(
                                             load(x, at), load(y, at));
    __builtin_memcpy(static_cast<char*>(out) + at, &result, sizeof(result));
  }
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_VECTOR_ABI_H_
