// Shows how far a long run has come.
#ifndef GRAPHRUN_CLI_PROGRESS_H_
#define GRAPHRUN_CLI_PROGRESS_H_

#include <chrono>
#include <cstdint>
#include <optional>

namespace graphrun::cli {

// One line on standard error that rewrites itself. It appears only on a terminal, and only after a
// second.
class Progress {
 public:
  explicit Progress(int64_t steps = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Erase(); }

  // Cheap enough to call after every step.
  void Show(int64_t done);

  // The same for rows, of which only the share that is done may be known. That is 0 otherwise.
  void ShowRows(int64_t done, double share);

  // Makes room for other output.
  void Erase();

 private:
  using Clock = std::chrono::steady_clock;

  // The seconds so far, if it is time for an update.
  std::optional<double> SecondsIfDue();

  int64_t steps_;
  bool is_terminal_;
  bool is_shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_update_ = start_ + std::chrono::seconds(1);
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_PROGRESS_H_
