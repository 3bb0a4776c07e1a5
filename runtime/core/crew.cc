#include "runtime/core/crew.h"

#include <algorithm>

#include "absl/container/fixed_array.h"
#include "runtime/core/float_mode.h"

namespace graphrun {
namespace {

using Clock = CoreBudget::Clock;

// Enough for a program that calls in a loop to come back.
constexpr std::chrono::microseconds kSpinBetweenRuns{200};

}  // namespace

struct Crew::Offer {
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
  Seat<Offer>& seat = seats_[offer.seat];
  if (seat.Propose(offer)) return true;
  if (!seat.Reserve(offer)) return false;
  try {
    // A thread that the pool starts now would inherit the mode of the run.
    const ScopedFloatMode mode(InitialFloatMode());
    pool.Schedule([crew = shared_from_this(), index = offer.seat] { crew->Serve(index); });
    return true;
  } catch (...) {
    // The work gets done without this helper.
    seat.Vacate();
    return false;
  }
}

void Crew::Conclude(const Offer& offer) {
  Seat<Offer>& seat = seats_[offer.seat];
  if (seat.Withdraw(offer)) return;
  const auto is_done = [&] { return !seat.IsAtWorkOn(offer); };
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
    seats_[seat].BecomeIdle();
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
  const auto gives_up = [&](Clock::duration spent) {
    if (seat >= open_seats_.load(std::memory_order_relaxed)) return true;
    return spent > kSpinBetweenRuns && (spent > kSpinWithinRun || callers_.load() == 0);
  };
  const auto is_over = [] { return false; };
  return seats_[seat].Await(idle_since, is_over, gives_up);
}

}  // namespace graphrun
