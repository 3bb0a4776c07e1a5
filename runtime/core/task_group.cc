#include "runtime/core/task_group.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// No task runs within another, which would overwrite the blocks that Eigen's contraction keeps for
// each thread.
class TaskGroup {
 public:
  static TaskGroup*& OfThisThread() {
    static thread_local TaskGroup* group = nullptr;
    return group;
  }

  void Add(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(task));
    ++unfinished_;
    changed_.notify_one();
  }

  void Run() {
    RunTasks(ThreadCount(), ThreadCount(), [this](int64_t /*task*/, int /*worker*/) {
      OfThisThread() = this;
      while (const std::function<void()> task = Take()) Perform(task);
      OfThisThread() = nullptr;
    });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Empty once all are done.
  std::function<void()> Take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !queue_.empty() || unfinished_ == 0; });
    if (queue_.empty()) return nullptr;
    std::function<void()> task = std::move(queue_.front());
    queue_.pop_front();
    return task;
  }

  void Perform(const std::function<void()>& task) {
    std::exception_ptr failure;
    try {
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (failure) failure_ = failure;
    if (--unfinished_ == 0) changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  int64_t unfinished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void ScheduleTask(std::function<void()> task) {
  if (!task) return;
  if (IsInTask()) return TaskGroup::OfThisThread()->Add(std::move(task));
  TaskGroup group;
  group.Add(std::move(task));
  group.Run();
}

bool IsInTask() { return TaskGroup::OfThisThread() != nullptr; }

}  // namespace graphrun
