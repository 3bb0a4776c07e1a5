// What the simulated device tells the tests that have loaded it.
#ifndef GRAPHRUN_TESTS_GPU_SIM_DEVICE_SIM_DEVICE_H_
#define GRAPHRUN_TESTS_GPU_SIM_DEVICE_SIM_DEVICE_H_

#include <atomic>
#include <cstdint>

namespace graphrun::gpu {

// Of all its sessions together.
struct SimCounts {
  std::atomic<int64_t> uploads = 0;
  std::atomic<int64_t> downloads = 0;
  std::atomic<int64_t> replays = 0;
  std::atomic<int64_t> live_bytes = 0;
};

extern "C" const SimCounts* GraphrunSimCounts();

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_TESTS_GPU_SIM_DEVICE_SIM_DEVICE_H_
