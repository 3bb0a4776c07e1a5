#include "cli/progress.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "absl/strings/str_format.h"

namespace graphrun::cli {
namespace {

constexpr char kEraseLine[] = "\r\033[K";

std::string Duration(double seconds) {
  if (seconds < 100) return absl::StrFormat("%.0f s", std::ceil(seconds));
  if (seconds < 100 * 60) return absl::StrFormat("%.0f min", seconds / 60);
  return absl::StrFormat("%.1f h", seconds / 3600);
}

}  // namespace

Progress::Progress(int64_t steps) : steps_(steps), is_terminal_(isatty(STDERR_FILENO) != 0) {}

std::optional<double> Progress::SecondsIfDue() {
  if (!is_terminal_) return std::nullopt;
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return std::nullopt;
  next_update_ = now + std::chrono::milliseconds(200);
  is_shown_ = true;
  return std::chrono::duration<double>(now - start_).count();
}

void Progress::Show(int64_t done) {
  const std::optional<double> seconds = SecondsIfDue();
  if (!seconds) return;
  const double rate = static_cast<double>(done) / *seconds;
  absl::FPrintF(stderr, "%sstep %d of %d, %.*f a second, %s left", kEraseLine, done, steps_,
                rate < 10 ? 2 : 0, rate, Duration(static_cast<double>(steps_ - done) / rate));
}

void Progress::ShowRows(int64_t done, double share) {
  const std::optional<double> seconds = SecondsIfDue();
  if (!seconds) return;
  const double rate = static_cast<double>(done) / *seconds;
  absl::FPrintF(stderr, "%s%d rows, %.*f a second", kEraseLine, done, rate < 10 ? 2 : 0, rate);
  if (share <= 0) return;
  absl::FPrintF(stderr, ", %.0f%%, %s left", std::floor(100 * share),
                Duration(*seconds * (1 - share) / share));
}

void Progress::Erase() {
  if (is_shown_) std::fputs(kEraseLine, stderr);
  is_shown_ = false;
}

}  // namespace graphrun::cli
