// Lets a host lend its own threads to graphrun.
#ifndef GRAPHRUN_RUNTIME_CORE_THREAD_POOL_H_
#define GRAPHRUN_RUNTIME_CORE_THREAD_POOL_H_

#include <functional>
#include <memory>

namespace graphrun {

// The most that one run uses.
inline constexpr int kMaxThreadCount = 1024;

// Threads that help the callers of sessions. Any thread may call its methods.
class ThreadPool {
 public:
  virtual ~ThreadPool() = default;

  // The most tasks that graphrun will have in the pool at once.
  virtual int NumThreads() const = 0;

  // Has some thread call `task`, which helps with runs until they have no more work for it. Nothing
  // waits for a task to start, so the pool may be busy, and its threads may themselves run
  // sessions.
  virtual void Schedule(std::function<void()> task) = 0;
};

// Sets the pool that all sessions of the process share. Null brings back graphrun's own, as does a
// fork in the child. Runs that have begun keep the old pool alive until they end. Thread-safe.
void SetThreadPool(std::shared_ptr<ThreadPool> pool);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_THREAD_POOL_H_
