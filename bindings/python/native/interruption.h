// Lets Ctrl-C and a timeout stop work that runs without the GIL.
#ifndef GRAPHRUN_BINDINGS_PYTHON_NATIVE_INTERRUPTION_H_
#define GRAPHRUN_BINDINGS_PYTHON_NATIVE_INTERRUPTION_H_

#include <atomic>
#include <csignal>

#include "bindings/python/native/module.h"

namespace graphrun::python {

// While it lives, Ctrl-C cancels a run, and then goes on to Python's own handler. For the main
// thread.
class Interruption {
 public:
  explicit Interruption(Cancellation* cancellation) {
    sigaction(SIGINT, nullptr, &previous_);
    if (previous_.sa_handler == SIG_DFL || previous_.sa_handler == SIG_IGN ||
        (previous_.sa_flags & SA_SIGINFO) != 0) {
      return;
    }
    cancellation_ = cancellation;
    struct sigaction ours = previous_;
    ours.sa_handler = [](int signal) {
      if (Cancellation* const current = cancellation_) current->Cancel();
      previous_.sa_handler(signal);
    };
    sigaction(SIGINT, &ours, nullptr);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  ~Interruption() {
    if (cancellation_.exchange(nullptr) != nullptr) sigaction(SIGINT, &previous_, nullptr);
  }

 private:
  static inline std::atomic<Cancellation*> cancellation_ = nullptr;
  static inline struct sigaction previous_ {};
};

// Gives `work` the options of a run, without the GIL.
template <typename Work>
auto Interruptibly(bool is_main_thread, std::optional<double> timeout, Work work) {
  Cancellation cancellation =
      timeout ? Cancellation(std::chrono::duration<double>(*timeout)) : Cancellation();
  auto result = [&] {
    const nb::gil_scoped_release released;
    std::optional<Interruption> interruption;
    if (is_main_thread) interruption.emplace(&cancellation);
    return work(RunOptions{.cancellation = &cancellation});
  }();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return OrThrow(std::move(result));
}

}  // namespace graphrun::python

#endif  // GRAPHRUN_BINDINGS_PYTHON_NATIVE_INTERRUPTION_H_
