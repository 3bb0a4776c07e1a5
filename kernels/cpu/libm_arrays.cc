#include "kernels/cpu/libm_arrays.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <string>

#include "kernels/cpu/instruction_set.h"
#include "kernels/cpu/vector_abi.h"
#include "runtime/core/status.h"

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

// False if neither function can be used, as on another processor than x86. `y` may be null.
template <typename T>
bool MapWithLibmvec(void* avx2, void* avx512, const T* x, const T* y, T* out, int64_t n) {
  const InstructionSet set = ActiveInstructionSet();
  const bool is_widest = set == InstructionSet::kAvx512;
  void* const function = is_widest ? avx512 : avx2;
  if (set < InstructionSet::kAvx2 || function == nullptr) return false;
  const auto call = is_widest ? CallOnAvx512Vectors : CallOnAvx2Vectors;

  constexpr int64_t kLanes = 64 / sizeof(T);
  const int64_t whole = n - n % kLanes;
  call(function, x, y, out, whole * sizeof(T));
  if (whole == n) return true;
  const auto padded = [&](const T* values) {
    std::array<T, kLanes> lanes;
    lanes.fill(values[whole]);
    std::copy(values + whole, values + n, lanes.begin());
    return lanes;
  };
  std::array<T, kLanes> rest;
  call(function, padded(x).data(), y != nullptr ? padded(y).data() : nullptr, rest.data(),
       sizeof(rest));
  std::copy_n(rest.begin(), n - whole, out + whole);
  return true;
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
  if (!MapWithLibmvec<T>(avx2_, avx512_, in, nullptr, out, n))
    std::transform(in, in + n, out, unary_);
}

template <typename T>
void LibmFunction<T>::operator()(const T* x, const T* y, T* out, int64_t n) const {
  if (!MapWithLibmvec(avx2_, avx512_, x, y, out, n)) std::transform(x, x + n, y, out, binary_);
}

template class LibmFunction<float>;
template class LibmFunction<double>;

}  // namespace graphrun
