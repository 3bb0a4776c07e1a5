// Functions of libm over arrays. On x86 with AVX2 they are those of glibc's libmvec, which is
// opened on demand: within four units in the last place, and the same as libm's for special values.
// Elsewhere they are libm's.
//
//   static const LibmFunction<float> tan("tan", std::tan);
//   tan(in, out, n);
#ifndef GRAPHRUN_KERNELS_CPU_LIBM_ARRAYS_H_
#define GRAPHRUN_KERNELS_CPU_LIBM_ARRAYS_H_

#include <cstdint>
#include <string_view>

namespace graphrun {

// `T` is float or double. An element's result does not depend on its position, and `out` may be an
// input.
template <typename T>
class LibmFunction {
 public:
  // `name` is that of the function for double.
  LibmFunction(std::string_view name, T (*unary)(T));
  LibmFunction(std::string_view name, T (*binary)(T, T));

  void operator()(const T* in, T* out, int64_t n) const;
  void operator()(const T* x, const T* y, T* out, int64_t n) const;

 private:
  T (*unary_)(T) = nullptr;
  T (*binary_)(T, T) = nullptr;
  void* avx2_;  // Null if there is none.
  void* avx512_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_LIBM_ARRAYS_H_
