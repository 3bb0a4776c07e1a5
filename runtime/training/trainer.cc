#include "runtime/training/trainer.h"

#include <algorithm>
#include <cmath>

#include "runtime/io/number.h"

namespace graphrun {
namespace {

constexpr int64_t kUsualBatch = 32;
constexpr size_t kSumCount = 4;

double SumOfElements(const Tensor& tensor, int64_t start, int64_t count) {
  long double sum = 0;
  for (int64_t i = start; i < start + count; ++i) sum += GetNumber(tensor, i).real();
  return static_cast<double>(sum);
}

double SumOfElements(const Tensor& tensor) {
  return SumOfElements(tensor, 0, tensor.NumElements());
}

// All are from 0 to 1, and several in a row add up to 1. A few numbers could do so by chance.
bool LooksLikeProbabilities(const Tensor& output) {
  constexpr int64_t kFewest = 16;
  if (output.NumElements() < kFewest) return false;
  const int64_t columns = output.dims() > 1 ? output.dim_size(output.dims() - 1) : 1;
  for (int64_t i = 0; i < output.NumElements(); ++i) {
    const long double value = GetNumber(output, i).real();
    if (value < 0 || value > 1 || (columns == 1 && value == 0)) return false;
    if (columns == 1 || i % columns != 0) continue;
    if (std::abs(SumOfElements(output, i, columns) - 1) > 0.01) return false;
  }
  return true;
}

StatusOr<Epochs::Layout> LayoutOf(const Examples& examples, const TrainerOptions& options) {
  const int64_t fixed = examples.fixed_batch();
  if (fixed > 0 && options.batch > 0 && options.batch != fixed) {
    return errors::InvalidArgument("the model takes only batches of ", fixed, ", not of ",
                                   options.batch);
  }
  if (!(options.validation >= 0 && options.validation < 1)) {
    return errors::InvalidArgument("the validation share must be at least 0 and below 1, found ",
                                   options.validation);
  }
  const int64_t size = examples.size();
  const int64_t share = std::llround(options.validation * static_cast<double>(size));
  const int64_t held_out = options.validation > 0 ? std::max<int64_t>(share, 1) : 0;
  if (held_out >= size) {
    return errors::InvalidArgument("a validation share of ", options.validation,
                                   " leaves none of the ", size, " examples to train on");
  }
  const int64_t wanted = std::min(options.batch > 0 ? options.batch : kUsualBatch, size);
  return Epochs::Layout{size, held_out, fixed > 0 ? fixed : wanted, fixed > 0, options.seed};
}

}  // namespace

Trainer::Trainer(const FineTuning& tuning, Examples examples, const Epochs::Layout& layout)
    : tuning_(&tuning),
      examples_(std::move(examples)),
      epochs_(layout),
      session_(tuning.trainable().graph, tuning.options().restoring.session),
      sums_(kSumCount) {}

StatusOr<Trainer> Trainer::Start(const FineTuning& tuning, Examples examples,
                                 const TrainerOptions& options, std::optional<ResumePoint> point) {
  TF_ASSIGN_OR_RETURN(const Epochs::Layout layout, LayoutOf(examples, options));
  Trainer trainer(tuning, std::move(examples), layout);
  trainer.epoch_count_ = std::min(options.epochs, INT64_MAX / trainer.epochs_.steps_per_epoch());
  if (point) {
    TF_RETURN_IF_ERROR(trainer.Resume(*std::move(point)));
  } else {
    const RunOptions& run = tuning.options().restoring.run;
    TF_RETURN_IF_ERROR(trainer.session_.Run({}, {}, {tuning.training().init}, run).status());
    TF_RETURN_IF_ERROR(trainer.WarnOfProbabilities());
  }
  TF_RETURN_IF_ERROR(trainer.Prepare());
  return trainer;
}

std::map<std::string, std::string> Trainer::Job() const {
  std::map<std::string, std::string> job = tuning_->Identity();
  job["set of examples"] = StrCat("#", examples_.Checksum());
  job["batch size"] = StrCat(layout().batch);
  job["number of validation examples"] = StrCat(layout().held_out);
  job["seed"] = StrCat(layout().seed);
  return job;
}

Status Trainer::Resume(ResumePoint point) {
  for (const auto& [key, value] : Job()) {
    const std::string& earlier = point.job[key];
    if (earlier == value) continue;
    return errors::FailedPrecondition(
        "that training had another ", key,
        value.starts_with('#') ? "" : StrCat(": ", earlier, ", not ", value));
  }
  if (point.step > total_steps()) {
    return errors::FailedPrecondition("that training is past epoch ", epoch_count_);
  }
  if (point.sums.size() != kSumCount) return errors::DataLoss("its sums are damaged");
  step_ = point.step;
  sums_ = std::move(point.sums);
  return session_.LoadState(std::move(point.training));
}

Status Trainer::Prepare() {
  const TrainingGraph& training = tuning_->training();
  CallSignature call{.feeds = examples_.TensorNames(), .fetches = {training.loss}};
  if (!training.accuracy.empty()) call.fetches.push_back(training.accuracy);
  TF_ASSIGN_OR_RETURN(evaluate_, session_.Prepare(call));
  call.targets = {training.train};
  TF_ASSIGN_OR_RETURN(train_, session_.Prepare(call));
  return OkStatus();
}

// A graph can compute probabilities in more ways than its ops show.
Status Trainer::WarnOfProbabilities() {
  const MinimizeOptions& options = tuning_->options();
  if (!tuning_->training().output_is_logits || !options.restoring.warn) return OkStatus();
  TF_ASSIGN_OR_RETURN(const auto predict,
                      session_.Prepare({examples_.TensorNames(), {options.objective}}));
  TF_ASSIGN_OR_RETURN(const auto batch, examples_.Take(epochs_.At(0).rows, /*is_validation=*/true));
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR(predict->Run(batch, &results, options.restoring.run));
  if (!LooksLikeProbabilities(results.front())) return OkStatus();
  options.restoring.warn(StrCat("the loss takes '", options.objective,
                                "' for logits, but its values look like probabilities; if they "
                                "are, give --probabilities"));
  return OkStatus();
}

Status Trainer::CheckWeightsAreFinite() {
  for (const TrainingGraph::Weight& weight : tuning_->training().weights) {
    TF_ASSIGN_OR_RETURN(const Node* node, tuning_->trainable().graph->FindNode(weight.name));
    TF_ASSIGN_OR_RETURN(const Tensor value, session_.ReadVariable(*node));
    if (std::isfinite(SumOfElements(value))) continue;
    return errors::InvalidArgument("'", weight.name,
                                   "' is no longer finite; try a lower --learning-rate");
  }
  return OkStatus();
}

// Nothing cancels it: a step that is cut short has changed some weights and not others.
Status Trainer::RunBatch() {
  const Epochs::Batch batch = epochs_.At(step_);
  TF_ASSIGN_OR_RETURN(const auto feeds, examples_.Take(batch.rows, batch.is_validation));
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR((batch.is_validation ? evaluate_ : train_)->Run(feeds, &results));
  if (const double loss = SumOfElements(results.front()); !std::isfinite(loss)) {
    return errors::InvalidArgument("the loss is ", std::isnan(loss) ? "nan" : "infinite",
                                   "; look for such values in the examples",
                                   step_ > 0 ? ", or try a lower --learning-rate" : "");
  }
  for (size_t i = 0; i < results.size(); ++i) {
    sums_[(batch.is_validation ? 2 : 0) + i] +=
        SumOfElements(results[i]) * static_cast<double>(batch.fresh_rows);
  }
  return step_ + 1 == total_steps() ? CheckWeightsAreFinite() : OkStatus();
}

EpochFigures Trainer::CloseEpoch() {
  const auto part = [this](size_t first, int64_t examples) {
    const auto count = static_cast<double>(examples);
    EpochFigures::Part means{sums_[first] / count};
    if (!tuning_->training().accuracy.empty()) means.accuracy = sums_[first + 1] / count;
    return means;
  };
  const int64_t held_out = layout().held_out;
  EpochFigures figures{step_ / epochs_.steps_per_epoch(), part(0, layout().examples - held_out)};
  if (held_out > 0) figures.validation = part(2, held_out);
  std::ranges::fill(sums_, 0);
  return figures;
}

StatusOr<std::optional<EpochFigures>> Trainer::Step() {
  const int64_t steps = epochs_.steps_per_epoch();
  if (const Status status = RunBatch(); !status.ok()) {
    return errors::WithContext(status, "epoch ", step_ / steps + 1, ", batch ", step_ % steps + 1);
  }
  return ++step_ % steps == 0 ? std::optional(CloseEpoch()) : std::nullopt;
}

StatusOr<ResumePoint> Trainer::Point() {
  TF_ASSIGN_OR_RETURN(SavedState state, session_.SaveState());
  return ResumePoint{Job(), step_, sums_, std::move(state), tuning_->initial_state()};
}

}  // namespace graphrun
