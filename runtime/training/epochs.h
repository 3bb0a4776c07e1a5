// Says which examples each step of a training gets.
#ifndef GRAPHRUN_RUNTIME_TRAINING_EPOCHS_H_
#define GRAPHRUN_RUNTIME_TRAINING_EPOCHS_H_

#include <cstdint>
#include <vector>

namespace graphrun {

// An epoch has each of the training examples once, in an order of its own, and then those that are
// held out. All follows from the seed and the step's number, on any platform.
class Epochs {
 public:
  struct Layout {
    int64_t examples = 0;
    int64_t held_out = 0;  // Fewer than `examples`.
    int64_t batch = 1;
    // The graph takes no other size. So a short last batch gets the first examples again, and an
    // only batch is not shuffled: its rows may be no examples at all.
    bool is_batch_fixed = false;
    uint64_t seed = 0;
  };

  struct Batch {
    std::vector<int64_t> rows;
    int64_t fresh_rows = 0;  // Without those that fill it.
    bool is_validation = false;
  };

  explicit Epochs(const Layout& layout);

  const Layout& layout() const { return layout_; }
  int64_t steps_per_epoch() const { return StepsFor(training_) + StepsFor(held_out_); }

  // Steps count from 0, through all epochs.
  Batch At(int64_t step);

 private:
  int64_t StepsFor(const std::vector<int64_t>& rows) const;

  Layout layout_;
  std::vector<int64_t> training_;
  std::vector<int64_t> held_out_;
  int64_t epoch_ = -1;
  std::vector<int64_t> order_;  // Of `training_`, in that epoch.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_EPOCHS_H_
