#include "runtime/core/crew.h"

#include <algorithm>
#include <thread>

#include "absl/container/fixed_array.h"
#include "runtime/core/float_mode.h"

namespace graphrun {
namespace {

using Clock = CoreBudget::Clock;

// Waking from sleep takes some 50 microseconds, which is little after this long a wait.
constexpr std::chrono::microseconds kSpinWithinRun{2000};

// Enough for a program that calls in a loop to come back.
constexpr std::chrono::microseconds kSpinBetweenRuns{200};

// After this long, a spinning thread lets any other have its core.
constexpr std::chrono::microseconds kSpinWithoutYielding{20};

void PauseInSpin() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

// Returns true once `is_ready()`, or false once `gives_up(time since start)`.
template <typename IsReady, typename GivesUp>
bool SpinUntil(Clock::time_point start, IsReady is_ready, GivesUp gives_up) {
  constexpr int kSpinsPerLookAtClock = 64;
  while (true) {
    for (int spin = 0; spin < kSpinsPerLookAtClock; ++spin) {
      if (is_ready()) return true;
      PauseInSpin();
    }
    const Clock::duration spent = Clock::now() - start;
    if (gives_up(spent)) return false;
    if (spent > kSpinWithoutYielding) std::this_thread::yield();
  }
}

}  // namespace

struct Crew::Offer {
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(this); }

  const absl::FunctionRef<void(int)>* work;
  FloatMode float_mode;
  int cores;
  int worker;
  int seat;
};

void Crew::Share(ThreadPool& pool, int cores, int workers, absl::FunctionRef<void(int)> work) {
  const int seats = std::min(budget_.Threads(cores) - callers_.load(), pool.NumThreads());
  if (open_seats_.load(std::memory_order_relaxed) != seats) open_seats_ = seats;
  absl::FixedArray<Offer, 32> offers(workers - 1);
  const FloatMode float_mode = CurrentFloatMode();
  int made = 0;
  for (int seat = 0; seat < seats && made + 1 < workers; ++seat) {
    offers[made] = {&work, float_mode, cores, made + 1, seat};
    if (Propose(pool, offers[made])) ++made;
  }
  budget_.Watch(Clock::now(), cores);
  work(0);
  for (int i = 0; i < made; ++i) Conclude(offers[i]);
}

bool Crew::Propose(ThreadPool& pool, const Offer& offer) {
  std::atomic<uintptr_t>& state = seats_[offer.seat].state;
  uintptr_t found = kIdle;
  if (state.compare_exchange_strong(found, offer.address())) return true;
  if (found != kEmpty || !state.compare_exchange_strong(found, offer.address())) return false;
  try {
    // A thread that the pool starts now would inherit the mode of the run.
    const ScopedFloatMode mode(InitialFloatMode());
    pool.Schedule([crew = shared_from_this(), seat = offer.seat] { crew->Serve(seat); });
    return true;
  } catch (...) {
    // The work gets done without this helper.
    state = kEmpty;
    return false;
  }
}

void Crew::Conclude(const Offer& offer) {
  std::atomic<uintptr_t>& state = seats_[offer.seat].state;
  uintptr_t found = state.load();
  if (found == offer.address() && state.compare_exchange_strong(found, kIdle)) return;
  const auto is_done = [&] { return state.load() != offer.address() + kTaken; };
  if (is_done()) return;
  if (SpinUntil(Clock::now(), is_done, [](auto spent) { return spent > kSpinWithinRun; })) return;
  std::unique_lock lock(mutex_);
  ++sleeping_callers_;
  work_done_.wait(lock, is_done);
  --sleeping_callers_;
}

void Crew::Serve(int seat) {
  Clock::time_point now = Clock::now();
  while (const Offer* const offer = AwaitOffer(seat, now)) {
    const int cores = offer->cores;
    {
      const ScopedFloatMode mode(offer->float_mode);
      (*offer->work)(offer->worker);
    }
    seats_[seat].state = kIdle;  // The offer may end at once.
    if (sleeping_callers_.load() > 0) {
      const std::lock_guard lock(mutex_);
      work_done_.notify_all();
    }
    now = Clock::now();
    budget_.Watch(now, cores);
  }
}

// Null once the helper has left its seat.
const Crew::Offer* Crew::AwaitOffer(int seat, Clock::time_point idle_since) {
  std::atomic<uintptr_t>& state = seats_[seat].state;
  const auto has_offer = [&state] { return state.load(std::memory_order_relaxed) != kIdle; };
  const auto gives_up = [&](Clock::duration spent) {
    if (seat >= open_seats_.load(std::memory_order_relaxed)) return true;
    return spent > kSpinBetweenRuns && (spent > kSpinWithinRun || callers_.load() == 0);
  };
  while (true) {
    const bool is_leaving = !SpinUntil(idle_since, has_offer, gives_up);
    uintptr_t found = state.load();
    if (found == kIdle) {
      if (is_leaving && state.compare_exchange_strong(found, kEmpty)) return nullptr;
    } else if (state.compare_exchange_strong(found, found + kTaken)) {
      return reinterpret_cast<const Offer*>(found);
    }
  }
}

}  // namespace graphrun
