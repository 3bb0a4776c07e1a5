// The threads that graphrun starts where the host lends it none.
#ifndef GRAPHRUN_RUNTIME_CORE_OWN_THREADS_H_
#define GRAPHRUN_RUNTIME_CORE_OWN_THREADS_H_

#include <atomic>

#include "runtime/core/thread_pool.h"

namespace graphrun {

// A thread starts when a task finds none idle, sleeps between tasks, and ends soon after the pool.
class OwnThreads final : public ThreadPool {
 public:
  OwnThreads();
  OwnThreads(const OwnThreads&) = delete;
  OwnThreads& operator=(const OwnThreads&) = delete;
  ~OwnThreads() override;

  // Raises NumThreads(), which starts at 0, to at least `count`.
  void Allow(int count);

  int NumThreads() const override { return allowed_.load(std::memory_order_relaxed); }

  // Throws where the system refuses a thread.
  void Schedule(std::function<void()> task) override;

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;
  std::atomic<int> allowed_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_OWN_THREADS_H_
