// Lets work be saved before a signal ends the process.
#ifndef GRAPHRUN_CLI_HELD_SIGNALS_H_
#define GRAPHRUN_CLI_HELD_SIGNALS_H_

#include <csignal>
#include <utility>
#include <vector>

namespace graphrun::cli {

// While it lives, SIGINT, SIGTERM, SIGHUP and SIGPIPE are only noted, unless they are ignored
// anyway. When it goes, the first that came ends the process, so that the caller sees the usual
// cause. A second SIGINT or SIGTERM, a second or more after the first signal, ends it at once.
// There may be only one at a time.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  bool HasCome() const;

 private:
  std::vector<std::pair<int, struct sigaction>> earlier_actions_;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_HELD_SIGNALS_H_
