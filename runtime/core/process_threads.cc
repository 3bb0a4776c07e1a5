#include "runtime/core/process_threads.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/core/crew.h"
#include "runtime/core/own_threads.h"

namespace graphrun {
namespace {

// The pool's tasks hold the crew but not this, so a pool never ends on one of its own threads
// because of them.
struct ProcessThreads {
  std::shared_ptr<ThreadPool> lent;  // Null where the host has set none.
  OwnThreads own;
  std::shared_ptr<Crew> crew = std::make_shared<Crew>();
  int cores = DefaultThreadCount();
};

struct PresentThreads {
  std::mutex mutex;
  std::shared_ptr<ProcessThreads> threads;  // Made on demand.
};

// Never destroyed, since runs may go on while the process exits. The child of a fork has none of
// the threads, and their locks may be held for ever, so it leaves all that behind.
PresentThreads*& Present() {
  static PresentThreads* present = [] {
    pthread_atfork(nullptr, nullptr, [] { Present() = new PresentThreads; });
    return new PresentThreads;
  }();
  return present;
}

thread_local std::shared_ptr<ProcessThreads> threads_of_this_caller;

}  // namespace

void SetThreadPool(std::shared_ptr<ThreadPool> pool) {
  auto threads = std::make_shared<ProcessThreads>();
  threads->lent = std::move(pool);
  const std::lock_guard lock(Present()->mutex);
  Present()->threads.swap(threads);
}

void ShareWork(int workers, absl::FunctionRef<void(int)> work) {
  std::shared_ptr<ProcessThreads>& threads = threads_of_this_caller;
  if (threads == nullptr) {
    const std::lock_guard lock(Present()->mutex);
    if (Present()->threads == nullptr) Present()->threads = std::make_shared<ProcessThreads>();
    threads = Present()->threads;
    threads->crew->AddCaller();
  }
  // A session that asks for more than the default gets it.
  const int cores = std::max(threads->cores, workers);
  threads->own.Allow(cores - 1);
  threads->crew->Share(threads->lent ? *threads->lent : threads->own, cores, workers, work);
}

void StopSharingWork() {
  if (const auto threads = std::move(threads_of_this_caller)) threads->crew->RemoveCaller();
}

}  // namespace graphrun
