#include "runtime/core/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace graphrun {
namespace {

#if defined(__x86_64__)

// MXCSR. At first all exceptions are masked. One bit flushes results, and one operands.
constexpr uint64_t kInitialModeBits = 0x1f80;
constexpr uint64_t kFlushBits = 0x8000 | 0x40;

uint64_t ReadModeBits() { return _mm_getcsr(); }
void WriteModeBits(uint64_t bits) { _mm_setcsr(static_cast<uint32_t>(bits)); }

#elif defined(__aarch64__)

// FPCR. One bit flushes both results and operands.
constexpr uint64_t kInitialModeBits = 0;
constexpr uint64_t kFlushBits = uint64_t{1} << 24;

uint64_t ReadModeBits() {
  uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void WriteModeBits(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }

#else

// TensorFlow keeps denormal numbers on other processors too.
constexpr uint64_t kInitialModeBits = 0;
constexpr uint64_t kFlushBits = 0;

uint64_t ReadModeBits() { return 0; }
void WriteModeBits(uint64_t /*bits*/) {}

#endif

}  // namespace

FloatMode CurrentFloatMode() { return FloatMode{ReadModeBits()}; }

FloatMode InitialFloatMode() { return FloatMode{kInitialModeBits}; }

FloatMode KernelFloatMode() { return FloatMode{kInitialModeBits | kFlushBits}; }

ScopedFloatMode::ScopedFloatMode(FloatMode mode) : previous_(CurrentFloatMode()) {
  WriteModeBits(static_cast<uint64_t>(mode));
}

ScopedFloatMode::~ScopedFloatMode() { WriteModeBits(static_cast<uint64_t>(previous_)); }

}  // namespace graphrun
