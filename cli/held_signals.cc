#include "cli/held_signals.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <string_view>

namespace graphrun::cli {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<std::chrono::steady_clock::time_point> first_signal_time =
    std::chrono::steady_clock::time_point::max();

void HoldSignal(int signal) {
  const auto now = std::chrono::steady_clock::now();
  const bool is_request = signal == SIGINT || signal == SIGTERM;
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) {
    first_signal_time = now;
    constexpr std::string_view kNote =
        "graphrun: note: stopping after this step, to save; a second signal ends the run without "
        "that\n";
    const int error = errno;
    [[maybe_unused]] const ssize_t written =
        is_request ? write(STDERR_FILENO, kNote.data(), kNote.size()) : 0;
    errno = error;
  } else if (is_request && now - first_signal_time.load() >= std::chrono::seconds(1)) {
    // No sooner, since wrappers such as timeout(1) deliver one signal twice.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

HeldSignals::HeldSignals() {
  struct sigaction hold = {};
  hold.sa_handler = HoldSignal;
  hold.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction earlier = {};
    sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler == SIG_IGN) continue;
    sigaction(signal, &hold, nullptr);
    earlier_actions_.emplace_back(signal, earlier);
  }
}

HeldSignals::~HeldSignals() {
  for (const auto& [signal, action] : earlier_actions_) sigaction(signal, &action, nullptr);
  if (HasCome()) std::raise(first_signal);
}

bool HeldSignals::HasCome() const { return first_signal != 0; }

}  // namespace graphrun::cli
