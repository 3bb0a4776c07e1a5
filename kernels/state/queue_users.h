// Tells whether waiting on a queue can come to an end.
#ifndef GRAPHRUN_KERNELS_STATE_QUEUE_USERS_H_
#define GRAPHRUN_KERNELS_STATE_QUEUE_USERS_H_

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

namespace graphrun {

// The threads that have filled a queue, or those that have emptied it. Not thread-safe.
class QueueUsers {
 public:
  // While one lives, its thread is of no help to any other.
  class Waiting {
   public:
    Waiting() { *ThisThread() = true; }
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting() { *ThisThread() = false; }
  };

  void AddThisThread() {
    std::erase_if(threads_, [](const auto& thread) {
      const std::shared_ptr<IsWaiting> living = thread.lock();
      return living == nullptr || living == ThisThread();
    });
    threads_.push_back(ThisThread());
  }

  // Whether another of them is alive, and not itself waiting on a queue.
  bool AnotherMayCome() const {
    return std::ranges::any_of(threads_, [](const auto& thread) {
      const std::shared_ptr<IsWaiting> living = thread.lock();
      return living != nullptr && living != ThisThread() && !*living;
    });
  }

 private:
  using IsWaiting = std::atomic<bool>;

  // It ends with the thread.
  static const std::shared_ptr<IsWaiting>& ThisThread() {
    thread_local const auto is_waiting = std::make_shared<IsWaiting>(false);
    return is_waiting;
  }

  std::vector<std::weak_ptr<IsWaiting>> threads_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_STATE_QUEUE_USERS_H_
