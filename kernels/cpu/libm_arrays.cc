#include "kernels/cpu/libm_arrays.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "kernels/cpu/instruction_set.h"
#include "runtime/core/status.h"

// Clang would pass the vectors on the stack, as the file is not compiled for their instruction set.
#if defined(__x86_64__) && !defined(__clang__)
#define GRAPHRUN_CALLS_LIBMVEC
#endif

namespace graphrun {
namespace {

// The name is that of x86's vector function ABI, as in _ZGVdN8vv_atan2f.
template <typename T>
void* FindInLibmvec(std::string_view name, int vector_bytes, int operands) {
  static void* const library = dlopen("libmvec.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  const std::string symbol =
      StrCat(vector_bytes == 32 ? "_ZGVdN" : "_ZGVeN", vector_bytes / sizeof(T),
             std::string(operands, 'v'), "_", name, std::is_same_v<T, float> ? "f" : "");
  return dlsym(library, symbol.c_str());
}

#ifdef GRAPHRUN_CALLS_LIBMVEC
// A call passes its vectors in registers only from a function with their instruction set, so these
// cannot be one template. `n` is a multiple of the lanes.

template <typename T, typename... In>
[[gnu::target("avx2")]] void CallWithAvx2(void* function, T* out, int64_t n, const In*... in) {
  using Vector [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = float;
  const auto call = reinterpret_cast<Vector (*)(decltype(void(in), Vector())...)>(function);
  for (int64_t i = 0; i < n; i += sizeof(Vector) / sizeof(T)) {
    *reinterpret_cast<Vector*>(out + i) = call(*reinterpret_cast<const Vector*>(in + i)...);
  }
}

template <typename T, typename... In>
[[gnu::target("avx512f")]] void CallWithAvx512(void* function, T* out, int64_t n, const In*... in) {
  using Vector [[gnu::vector_size(64), gnu::aligned(1), gnu::may_alias]] = float;
  const auto call = reinterpret_cast<Vector (*)(decltype(void(in), Vector())...)>(function);
  for (int64_t i = 0; i < n; i += sizeof(Vector) / sizeof(T)) {
    *reinterpret_cast<Vector*>(out + i) = call(*reinterpret_cast<const Vector*>(in + i)...);
  }
}
#endif

// False if neither function can be used.
template <typename T, typename... In>
bool MapWithLibmvec([[maybe_unused]] void* avx2, [[maybe_unused]] void* avx512,
                    [[maybe_unused]] T* out, [[maybe_unused]] int64_t n,
                    [[maybe_unused]] const In*... in) {
#ifdef GRAPHRUN_CALLS_LIBMVEC
  const InstructionSet set = ActiveInstructionSet();
  const bool is_widest = set == InstructionSet::kAvx512;
  void* const function = is_widest ? avx512 : avx2;
  if (set < InstructionSet::kAvx2 || function == nullptr) return false;
  const auto call = is_widest ? CallWithAvx512<T, In...> : CallWithAvx2<T, In...>;

  constexpr int64_t kLanes = 64 / sizeof(T);
  const int64_t whole = n - n % kLanes;
  call(function, out, whole, in...);
  if (whole == n) return true;
  const auto padded = [&](const T* values) {
    std::array<T, kLanes> lanes;
    lanes.fill(values[whole]);
    std::copy(values + whole, values + n, lanes.begin());
    return lanes;
  };
  std::array<T, kLanes> rest;
  call(function, rest.data(), kLanes, padded(in).data()...);
  std::copy_n(rest.begin(), n - whole, out + whole);
  return true;
#else
  return false;
#endif
}

}  // namespace

template <typename T>
LibmFunction<T>::LibmFunction(std::string_view name, T (*unary)(T))
    : unary_(unary), avx2_(FindInLibmvec<T>(name, 32, 1)), avx512_(FindInLibmvec<T>(name, 64, 1)) {}

template <typename T>
LibmFunction<T>::LibmFunction(std::string_view name, T (*binary)(T, T))
    : binary_(binary),
      avx2_(FindInLibmvec<T>(name, 32, 2)),
      avx512_(FindInLibmvec<T>(name, 64, 2)) {}

template <typename T>
void LibmFunction<T>::operator()(const T* in, T* out, int64_t n) const {
  if (!MapWithLibmvec(avx2_, avx512_, out, n, in)) std::transform(in, in + n, out, unary_);
}

template <typename T>
void LibmFunction<T>::operator()(const T* x, const T* y, T* out, int64_t n) const {
  if (!MapWithLibmvec(avx2_, avx512_, out, n, x, y)) std::transform(x, x + n, y, out, binary_);
}

template class LibmFunction<float>;
template class LibmFunction<double>;

}  // namespace graphrun
