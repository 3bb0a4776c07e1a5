// The routines of BLAS and LAPACK, from OpenBLAS. It is opened on demand, and starts no threads.
//
//   static const auto potrf = openblas::Routine::Find<double>("potrf");
//   if (potrf) potrf('L', n, a, n, &info);
#ifndef GRAPHRUN_KERNELS_CPU_OPENBLAS_H_
#define GRAPHRUN_KERNELS_CPU_OPENBLAS_H_

#include <limits>
#include <string_view>
#include <type_traits>

#include "runtime/core/data_type.h"

namespace graphrun::openblas {

// No size or stride may be larger.
inline constexpr int64_t kLargestSize = std::numeric_limits<int>::max();

// False if the library is missing, if `ulimit -v` leaves no room for it, or if it is not its build
// for POSIX threads. Its serial build is not safe to call from two threads, and its OpenMP build
// follows OpenMP's settings.
bool IsAvailable();

class Routine {
 public:
  // `name` lacks the letter for the type. The routine is false unless IsAvailable().
  template <typename T>
  static Routine Find(std::string_view name) {
    constexpr bool kIsDouble = sizeof(std::real(T())) == sizeof(double);
    return {std::is_floating_point_v<T> ? (kIsDouble ? 'd' : 's') : (kIsDouble ? 'z' : 'c'), name};
  }

  explicit operator bool() const { return address_ != nullptr; }

  // Arguments are pointers, or values as Fortran has them, except that a size may be int64_t.
  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    const Turn turn;
    CallByReference(Narrowed(arguments)...);
  }

 private:
  // Waits for one of the library's buffers to be free.
  struct Turn {
    Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();
  };

  Routine(char type, std::string_view name);

  template <typename Argument>
  static auto Narrowed(Argument argument) {
    if constexpr (std::is_same_v<Argument, int64_t>) {
      return static_cast<int>(argument);
    } else {
      return argument;
    }
  }

  template <typename Argument>
  static const void* AddressOf(const Argument& argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      return argument;
    } else {
      return &argument;
    }
  }

  // The lengths of the letters, of which there are at most four, follow the arguments.
  template <typename... Arguments>
  void CallByReference(const Arguments&... arguments) const {
    using Function = void(decltype(AddressOf(arguments))..., size_t, size_t, size_t, size_t);
    reinterpret_cast<Function*>(address_)(AddressOf(arguments)..., 1, 1, 1, 1);
  }

  void* address_;
};

}  // namespace graphrun::openblas

#endif  // GRAPHRUN_KERNELS_CPU_OPENBLAS_H_
