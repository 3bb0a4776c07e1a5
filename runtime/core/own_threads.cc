#include "runtime/core/own_threads.h"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace graphrun {

struct OwnThreads::Queue {
  void Serve() {
    pthread_setname_np(pthread_self(), "graphrun");
    while (const std::function<void()> task = Take()) task();
  }

  // Empty once the pool is gone.
  std::function<void()> Take() {
    std::unique_lock lock(mutex);
    ++idle;
    changed.wait(lock, [this] { return is_closed || !tasks.empty(); });
    --idle;
    if (is_closed) return nullptr;
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  int started = 0;
  int idle = 0;
  bool is_closed = false;
};

OwnThreads::OwnThreads() : queue_(std::make_shared<Queue>()) {}

OwnThreads::~OwnThreads() {
  const std::lock_guard lock(queue_->mutex);
  queue_->is_closed = true;
  queue_->changed.notify_all();
}

void OwnThreads::Allow(int count) {
  int allowed = NumThreads();
  while (allowed < count && !allowed_.compare_exchange_weak(allowed, count)) {
  }
}

void OwnThreads::Schedule(std::function<void()> task) {
  std::unique_lock lock(queue_->mutex);
  if (queue_->idle <= std::ssize(queue_->tasks) && queue_->started < NumThreads()) {
    std::thread(&Queue::Serve, queue_).detach();
    ++queue_->started;
  }
  queue_->tasks.push_back(std::move(task));
  lock.unlock();
  queue_->changed.notify_one();
}

}  // namespace graphrun
