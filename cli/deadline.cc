#include "cli/deadline.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "cli/command_line.h"

namespace graphrun::cli {
namespace {

void GiveUp(int /*signal*/) {
  constexpr std::string_view kMessage =
      "graphrun: DEADLINE_EXCEEDED: the time ran out in the middle of a step\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kFailed);
}

}  // namespace

Deadline::Deadline(std::optional<double> seconds) {
  if (!seconds) return;
  cancellation_.emplace(std::chrono::duration<double>(*seconds));
  std::signal(SIGALRM, GiveUp);
  seconds_ = *seconds;
  Extend({});
}

void Deadline::Extend(std::chrono::duration<double> time) {
  constexpr double kGraceSeconds = 2;
  if (!cancellation_) return;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  const double left = std::max(seconds_ - spent.count(), 0.0);
  alarm(static_cast<unsigned>(std::min(std::ceil(left + time.count()) + kGraceSeconds, 1e9)));
}

void Deadline::Lift() {
  if (cancellation_) alarm(0);
}

}  // namespace graphrun::cli
