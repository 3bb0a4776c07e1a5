// What the runtime knows of queues, whose ops wait for each other.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_QUEUE_TRAITS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_QUEUE_TRAITS_H_

#include <chrono>

namespace graphrun {
namespace trait {

// A run's steps go one after the other, so it fills and closes queues before it takes from them.
enum class UsesQueue { kFills, kCloses, kTakes };

}  // namespace trait

// SessionOptions::queue_wait, which kernels find among the session's resources.
struct QueueWait {
  std::chrono::duration<double> time{};
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_QUEUE_TRAITS_H_
