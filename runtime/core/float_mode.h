// How the processor rounds floating-point numbers, and what it does with denormal ones.
#ifndef GRAPHRUN_RUNTIME_CORE_FLOAT_MODE_H_
#define GRAPHRUN_RUNTIME_CORE_FLOAT_MODE_H_

#include <cstdint>

namespace graphrun {

// The bits of a thread's control register.
enum class FloatMode : uint64_t {};

FloatMode CurrentFloatMode();

// That in which a process starts.
FloatMode InitialFloatMode();

// That of TensorFlow's kernels: denormal operands and results count as zero, rounding is to the
// nearest, and nothing traps.
FloatMode KernelFloatMode();

// Sets the mode of the calling thread while it lives.
class ScopedFloatMode {
 public:
  explicit ScopedFloatMode(FloatMode mode);
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;
  ~ScopedFloatMode();

 private:
  FloatMode previous_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_FLOAT_MODE_H_
