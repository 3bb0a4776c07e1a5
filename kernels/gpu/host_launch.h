// launch.h for a host compiler: a launch is a loop, and a row has one lane.
#ifndef GRAPHRUN_KERNELS_GPU_HOST_LAUNCH_H_
#define GRAPHRUN_KERNELS_GPU_HOST_LAUNCH_H_

#include <cstdint>
#include <functional>
#include <utility>

#include "runtime/core/float16.h"
#include "runtime/core/gpu.h"

#define GRAPHRUN_ON_GPU
#define GRAPHRUN_IN_BLOCK

namespace graphrun::gpu {

// The back end that is linked with these kernels defines it.
void EnqueueOnHost(Gpu& gpu, std::function<void()> work);

struct Lanes {
  int first() const { return 0; }
  int count() const { return 1; }
  void Meet() const {}

  template <typename Formula, typename T>
  T Fold(Formula /*formula*/, T value) const {
    return value;
  }
};

// Backwards, so that a body which depends on the order of its calls is found out.
template <typename Body>
void Launch(Gpu& gpu, int64_t count, Body body) {
  EnqueueOnHost(gpu, [count, body] {
    for (int64_t i = count - 1; i >= 0; --i) body(i);
  });
}

template <typename Body>
void LaunchRows(Gpu& gpu, int64_t count, int64_t /*length*/, Body body) {
  Launch(gpu, count, [body](int64_t row) { body(row, Lanes()); });
}

template <typename T>
void AtomicAdd(T* address, T value) {
  *address += value;
}

inline float Widen(DataType dtype, uint16_t bits) {
  float value = 0;
  WidenToFloat(dtype, &bits, &value, 1);
  return value;
}

inline uint16_t Narrow(DataType dtype, float value) {
  uint16_t bits = 0;
  NarrowFromFloat(dtype, &value, &bits, 1);
  return bits;
}

inline bool ClaimOnce(int* flag) { return std::exchange(*flag, 1) == 0; }

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_HOST_LAUNCH_H_
