// The kernels of tf.CriticalSection. A lock is a value, and its mutex is free again when the last
// copy of it goes. So a run that fails lets go of all its locks.
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "kernels/check_cancellation.h"
#include "kernels/control/variant_values.h"
#include "kernels/function_kernel.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun {
namespace {

struct GraphMutex final : Resource {
  static constexpr std::string_view kKind = "mutex";

  // These are guarded by LockKeeper.
  std::thread::id holder;  // No thread's while it is free.
  std::condition_variable was_freed;
};

// Knows who holds and who awaits each mutex of the process, and so sees every deadlock. A run has
// one thread, which stands for it.
class LockKeeper {
 public:
  static LockKeeper& Get() {
    static auto* const keeper = new LockKeeper;
    return *keeper;
  }

  Status Acquire(GraphMutex* wanted, const OpKernelContext* context) {
    constexpr std::chrono::milliseconds kTimeBetweenChecks(5);
    const std::thread::id self = std::this_thread::get_id();
    std::unique_lock guard(guard_);
    while (wanted->holder != std::thread::id()) {
      TF_RETURN_IF_ERROR(CheckNoDeadlock(*wanted, self));
      TF_RETURN_IF_ERROR(CheckCancellation(context));
      awaited_[self] = wanted;
      wanted->was_freed.wait_for(guard, kTimeBetweenChecks);
      awaited_.erase(self);
    }
    wanted->holder = self;
    return OkStatus();
  }

  void Release(GraphMutex* held) {
    const std::lock_guard guard(guard_);
    held->holder = {};
    held->was_freed.notify_one();
  }

 private:
  // The waits form no cycle, since each has passed this check.
  Status CheckNoDeadlock(const GraphMutex& wanted, std::thread::id self) const {
    if (wanted.holder == self) {
      return errors::FailedPrecondition(
          "the lock could never be had, since this thread holds it already: a critical section "
          "lies within another of the same mutex, or a lock that was fetched is still kept");
    }
    for (auto wait = awaited_.find(wanted.holder); wait != awaited_.end();
         wait = awaited_.find(wait->second->holder)) {
      if (wait->second->holder != self) continue;
      return errors::Aborted(
          "the lock could never be had, since the run that holds it waits for one that this run "
          "holds. Nest critical sections in the same order everywhere");
    }
    return OkStatus();
  }

  std::mutex guard_;
  std::map<std::thread::id, const GraphMutex*> awaited_;
};

struct HeldLock {
  explicit HeldLock(ResourceHandle handle) : handle(std::move(handle)) {}
  HeldLock(const HeldLock&) = delete;
  HeldLock& operator=(const HeldLock&) = delete;
  ~HeldLock() {
    if (mutex != nullptr) LockKeeper::Get().Release(mutex);
  }

  ResourceHandle handle;  // Keeps the mutex alive.
  GraphMutex* mutex = nullptr;
};

using SharedLock = std::shared_ptr<HeldLock>;

class NewMutexOp final : public OpKernel {
 public:
  explicit NewMutexOp(OpKernelConstruction* context)
      : OpKernel(context),
        container_(node().attrs.at("container").s()),
        name_(node().attrs.at("shared_name").s()) {
    if (container_.empty()) container_ = "localhost";
    if (name_.empty()) name_ = name();
    if (name_ == kAnonymousName) return;
    mutex_ = EnvironmentOf(context).resources->LookupOrCreate<GraphMutex>(container_, name_);
  }

  void Compute(OpKernelContext* context) override {
    context->set_output(
        0, MakeHandle(mutex_ ? mutex_ : std::make_shared<GraphMutex>(), container_, name_));
  }

 private:
  std::string container_;
  std::string name_;
  std::shared_ptr<GraphMutex> mutex_;  // Null if each run makes its own.
};

Status LockMutex(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(GraphMutex * mutex, ResourceOf<GraphMutex>(context->input(0)));
  SharedLock lock = std::make_shared<HeldLock>(*context->input(0).data<ResourceHandle>());
  TF_RETURN_IF_ERROR(LockKeeper::Get().Acquire(mutex, context));
  lock->mutex = mutex;
  return SetVariantOutput(context, std::move(lock));
}

// Being the lock's last use is all that it is for.
Status ConsumeLock(OpKernelContext* context) {
  const Tensor& lock = context->input(0);
  if (lock.dims() == 0 && lock.data<Variant>()->get<SharedLock>() != nullptr) return OkStatus();
  return errors::InvalidArgument("the input must be a scalar that holds the lock of a mutex");
}

REGISTER_KERNEL_BUILDER(Name("MutexV2").Device(DEVICE_CPU), NewMutexOp);
REGISTER_CPU_FUNCTION(LockMutex, "MutexLock");
REGISTER_CPU_FUNCTION(ConsumeLock, "ConsumeMutexLock");

}  // namespace
}  // namespace graphrun
