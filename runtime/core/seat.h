// Where a thread spins for offers of work. See crew.h.
#ifndef GRAPHRUN_RUNTIME_CORE_SEAT_H_
#define GRAPHRUN_RUNTIME_CORE_SEAT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace graphrun {

// Waking from sleep takes some 50 microseconds, which is little after this long a wait.
inline constexpr std::chrono::microseconds kSpinWithinRun{2000};

inline void PauseInSpin() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

// Returns true once `is_ready()`, or false once `gives_up(time since start)`.
template <typename IsReady, typename GivesUp>
bool SpinUntil(std::chrono::steady_clock::time_point start, IsReady is_ready, GivesUp gives_up) {
  constexpr int kSpinsPerLookAtClock = 64;
  // After this long, a spinning thread lets any other have its core.
  constexpr std::chrono::microseconds kSpinWithoutYielding{20};
  while (true) {
    for (int spin = 0; spin < kSpinsPerLookAtClock; ++spin) {
      if (is_ready()) return true;
      PauseInSpin();
    }
    const auto spent = std::chrono::steady_clock::now() - start;
    if (gives_up(spent)) return false;
    if (spent > kSpinWithoutYielding) std::this_thread::yield();
  }
}

// It starts empty. Any thread may make an offer, and one thread sits in it.
template <typename Offer>
class alignas(64) Seat {
 public:
  // The caller's side. An offer lives until it has been withdrawn, or is no longer at work.

  // False unless the seat's thread is idle.
  bool Propose(const Offer& offer) { return Change(kIdle, AddressOf(offer)); }

  // False unless the seat is empty. The caller then sends for a thread, or calls Vacate.
  bool Reserve(const Offer& offer) { return Change(kEmpty, AddressOf(offer)); }
  void Vacate() { state_ = kEmpty; }

  // False if the offer has been taken.
  bool Withdraw(const Offer& offer) { return Change(AddressOf(offer), kIdle); }
  bool IsAtWorkOn(const Offer& offer) const { return state_.load() == AddressOf(offer) + kTaken; }

  // The side of its thread.

  // On arriving, or after an offer's work, upon which that offer may end at once.
  void BecomeIdle() { state_ = kIdle; }

  // Takes the next offer. Null once the thread has left the seat, which it does if there is none
  // when `is_over()` or `gives_up(time since idle_since)`.
  template <typename IsOver, typename GivesUp>
  const Offer* Await(std::chrono::steady_clock::time_point idle_since, IsOver is_over,
                     GivesUp gives_up) {
    const auto has_news = [&] {
      return state_.load(std::memory_order_relaxed) != kIdle || is_over();
    };
    while (true) {
      const bool is_leaving = !SpinUntil(idle_since, has_news, gives_up) || is_over();
      const uintptr_t found = state_.load();
      if (found == kIdle) {
        if (is_leaving && Change(kIdle, kEmpty)) return nullptr;
      } else if (Change(found, found + kTaken)) {
        return reinterpret_cast<const Offer*>(found);
      }
    }
  }

 private:
  static constexpr uintptr_t kEmpty = 0;
  static constexpr uintptr_t kIdle = 2;  // Its thread is there, or has been sent for.
  static constexpr uintptr_t kTaken = 1;

  static uintptr_t AddressOf(const Offer& offer) { return reinterpret_cast<uintptr_t>(&offer); }

  bool Change(uintptr_t from, uintptr_t to) { return state_.compare_exchange_strong(from, to); }

  // kEmpty, kIdle, or the address of an offer, to which kTaken is added once its work has begun.
  std::atomic<uintptr_t> state_ = kEmpty;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_SEAT_H_
