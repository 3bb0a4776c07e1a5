// launch.h for nvcc: a launch is a grid that strides over its indices, and a row has a warp or
// a block.
#ifndef GRAPHRUN_KERNELS_GPU_CUDA_LAUNCH_CUH_
#define GRAPHRUN_KERNELS_GPU_CUDA_LAUNCH_CUH_

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>

#include "kernels/ceil_divide.h"
#include "kernels/gpu/backend.h"
#include "kernels/gpu/cuda/cuda_status.h"
#include "runtime/core/gpu.h"

#define GRAPHRUN_ON_GPU __device__
#define GRAPHRUN_IN_BLOCK __shared__

namespace graphrun::gpu {

inline constexpr int kWarpThreads = 32;
inline constexpr int kBlockThreads = 256;

class Lanes {
 public:
  __device__ explicit Lanes(int count) : count_(count) {}

  __device__ int first() const {
    return count_ == kWarpThreads ? threadIdx.x % kWarpThreads : threadIdx.x;
  }
  __device__ int count() const { return count_; }
  __device__ void Meet() const { count_ == kWarpThreads ? __syncwarp() : __syncthreads(); }

  template <typename Formula, typename T>
  __device__ T Fold(Formula formula, T value) const {
    constexpr unsigned kAllLanes = 0xffffffff;
    for (int distance = kWarpThreads / 2; distance > 0; distance /= 2) {
      value = formula(value, __shfl_xor_sync(kAllLanes, value, distance));
    }
    if (count_ == kWarpThreads) return value;
    __shared__ T of_warp[kBlockThreads / kWarpThreads];
    if (threadIdx.x % kWarpThreads == 0) of_warp[threadIdx.x / kWarpThreads] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < count_ / kWarpThreads; ++warp) value = formula(value, of_warp[warp]);
    __syncthreads();  // Before the next fold writes.
    return value;
  }

 private:
  int count_;
};

namespace launch_internal {

constexpr int64_t kMaxBlocks = 1 << 16;

// `share` threads have the same index, and so take the same turns of the loop. Without
// __grid_constant__, each thread would copy a body whose arrays it indexes.
template <bool kByRows, typename Body>
__global__ void __launch_bounds__(kBlockThreads)
    ForEach(int64_t count, int share, const __grid_constant__ Body body) {
  const bool by_warps = share == kWarpThreads;
  const int per_block = !kByRows ? kBlockThreads : by_warps ? kBlockThreads / kWarpThreads : 1;
  const int within_block = !kByRows ? threadIdx.x : by_warps ? threadIdx.x / kWarpThreads : 0;
  for (int64_t i = int64_t{blockIdx.x} * per_block + within_block; i < count;
       i += int64_t{gridDim.x} * per_block) {
    if constexpr (kByRows) {
      body(i, Lanes(share));
    } else {
      body(i);
    }
  }
}

template <bool kByRows, typename Body>
void Start(Gpu& gpu, int64_t count, int share, Body& body) {
  if (count == 0) return;
  const int threads = share > kWarpThreads ? share : kBlockThreads;
  const int64_t blocks = std::min(CeilDivide(count, threads / share), kMaxBlocks);
  const ScopedGpu on_gpu(&gpu);
  void* arguments[] = {&count, &share, &body};
  OrThrow(GRAPHRUN_CUDA(cudaLaunchKernel, reinterpret_cast<const void*>(&ForEach<kByRows, Body>),
                        dim3(static_cast<unsigned>(blocks)), dim3(threads), arguments, 0,
                        static_cast<cudaStream_t>(gpu.stream())));
}

}  // namespace launch_internal

template <typename Body>
void Launch(Gpu& gpu, int64_t count, Body body) {
  launch_internal::Start<false>(gpu, count, 1, body);
}

template <typename Body>
void LaunchRows(Gpu& gpu, int64_t count, int64_t length, Body body) {
  const int64_t warps =
      std::clamp<int64_t>(CeilDivide(length, kLongestRowOfWarp), 1, kBlockThreads / kWarpThreads);
  launch_internal::Start<true>(gpu, count, static_cast<int>(warps) * kWarpThreads, body);
}

__device__ inline float Widen(DataType dtype, uint16_t bits) {
  return dtype == DT_HALF ? __half2float(__ushort_as_half(bits))
                          : __bfloat162float(__ushort_as_bfloat16(bits));
}

__device__ inline uint16_t Narrow(DataType dtype, float value) {
  return dtype == DT_HALF ? __half_as_ushort(__float2half_rn(value))
                          : __bfloat16_as_ushort(__float2bfloat16_rn(value));
}

template <typename T>
__device__ void AtomicAdd(T* address, T value) {
  atomicAdd(address, value);
}

__device__ inline bool ClaimOnce(int* flag) { return atomicExch(flag, 1) == 0; }

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_CUDA_LAUNCH_CUH_
