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

void Progress::Show(int64_t done) {
  if (!is_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return;
  next_update_ = now + std::chrono::milliseconds(200);
  const double rate =
      static_cast<double>(done) / std::chrono::duration<double>(now - start_).count();
  absl::FPrintF(stderr, "%sstep %d of %d, %.*f a second, %s left", kEraseLine, done, steps_,
                rate < 10 ? 2 : 0, rate, Duration(static_cast<double>(steps_ - done) / rate));
  is_shown_ = true;
}

void Progress::Erase() {
  if (is_shown_) std::fputs(kEraseLine, stderr);
  is_shown_ = false;
}

}  // namespace graphrun::cli
