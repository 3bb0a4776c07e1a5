// Trains for some epochs, a step at a time, so that the caller can stop between any two.
//
//   while (!trainer.IsDone()) TF_RETURN_IF_ERROR(trainer.Step().status());
//   TF_RETURN_IF_ERROR(tuning.TakeWeights(trainer.session()));
#ifndef GRAPHRUN_RUNTIME_TRAINING_TRAINER_H_
#define GRAPHRUN_RUNTIME_TRAINING_TRAINER_H_

#include <memory>
#include <optional>

#include "runtime/training/epochs.h"
#include "runtime/training/fine_tuning.h"
#include "runtime/training/resume_point.h"

namespace graphrun {

struct TrainerOptions {
  int64_t epochs = 1;
  int64_t batch = 0;      // 0 is the one that the graph insists on, or else 32.
  double validation = 0;  // The share of the examples that is held out.
  uint64_t seed = 0;
};

// Means over the examples. Those of training are taken before each step's update.
struct EpochFigures {
  struct Part {
    double loss = 0;
    std::optional<double> accuracy;
  };

  int64_t epoch = 0;  // From 1.
  Part training;
  std::optional<Part> validation;
};

class Trainer {
 public:
  // `tuning` must outlive it. With a `point`, it gives the very results of a training that was
  // never stopped. It is FAILED_PRECONDITION that the point is of another job.
  static StatusOr<Trainer> Start(const FineTuning& tuning, Examples examples,
                                 const TrainerOptions& options, std::optional<ResumePoint> point);

  const Epochs::Layout& layout() const { return epochs_.layout(); }

  // Those of validation count too.
  int64_t steps_done() const { return step_; }
  int64_t total_steps() const { return epoch_count_ * epochs_.steps_per_epoch(); }
  bool IsDone() const { return step_ >= total_steps(); }

  // Gives figures after an epoch's last step. It is an error that the loss is not finite, or at the
  // end a weight. After any error the state is of no use.
  StatusOr<std::optional<EpochFigures>> Step();

  StatusOr<ResumePoint> Point();
  Session& session() { return session_; }

 private:
  Trainer(const FineTuning& tuning, Examples examples, const Epochs::Layout& layout);

  Status Resume(ResumePoint point);
  Status Prepare();
  Status WarnOfProbabilities();
  Status CheckWeightsAreFinite();
  Status RunBatch();
  EpochFigures CloseEpoch();
  std::map<std::string, std::string> Job() const;

  const FineTuning* tuning_;
  Examples examples_;
  Epochs epochs_;
  int64_t epoch_count_ = 0;
  Session session_;
  std::shared_ptr<Callable> train_;
  std::shared_ptr<Callable> evaluate_;
  int64_t step_ = 0;
  std::vector<double> sums_;  // The loss and the accuracy of training, and those of validation.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_TRAINER_H_
