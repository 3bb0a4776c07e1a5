#include "runtime/core/team.h"

namespace graphrun {

void Team::Help(int member) {
  const auto is_over = [this] { return tasks_left_.load(std::memory_order_relaxed) == 0; };
  const auto gives_up = [](auto spent) { return spent > kSpinWithinRun; };
  Seat<Offer>& seat = seats_[member];
  while (true) {
    seat.BecomeIdle();
    const Offer* const offer = seat.Await(std::chrono::steady_clock::now(), is_over, gives_up);
    if (offer == nullptr) return;
    (*offer->work)(offer->worker);
  }
}

void Team::Share(int workers, absl::FunctionRef<void(int)> work) {
  absl::FixedArray<Offer, 32> offers(workers - 1);
  int made = 0;
  for (size_t seat = 0; seat < seats_.size() && made + 1 < workers; ++seat) {
    offers[made] = {&work, made + 1, &seats_[seat]};
    if (seats_[seat].Propose(offers[made])) ++made;
  }
  work(0);
  for (int i = 0; i < made; ++i) {
    const Offer& offer = offers[i];
    if (offer.seat->Withdraw(offer)) continue;
    SpinUntil(
        std::chrono::steady_clock::now(), [&offer] { return !offer.seat->IsAtWorkOn(offer); },
        [](auto /*spent*/) { return false; });
  }
}

}  // namespace graphrun
