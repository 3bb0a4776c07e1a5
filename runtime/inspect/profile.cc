#include "runtime/inspect/profile.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "runtime/executor/step_observer.h"
#include "runtime/graph/step_names.h"

namespace graphrun {
namespace {

constexpr int kMinProfiledRuns = 3;
constexpr int kMaxProfiledRuns = 1000;

// A fused op has its weights among its attrs.
double WeightBytesIn(const AttrMap& attrs) {
  double bytes = 0;
  for (const auto& [name, value] : attrs) {
    if (value.Is(AttrKind::kFunc, /*is_list=*/false)) bytes += WeightBytesIn(value.func().attrs);
    if (!value.Is(AttrKind::kTensor, /*is_list=*/false)) continue;
    const Constant& weights = value.tensor();
    bytes += static_cast<double>(weights.shape().num_elements()) * DataTypeSize(weights.dtype());
  }
  return bytes;
}

double BytesOf(const Tensor& tensor) {
  return tensor.IsInitialized() ? static_cast<double>(tensor.TotalBytes()) : 0;
}

std::vector<ProfileEntry> SumByOp(const std::vector<ProfileEntry>& steps) {
  std::map<std::string, ProfileEntry> sums;
  for (const ProfileEntry& step : steps) {
    ProfileEntry& sum = sums[step.op];
    sum.op = step.op;
    sum.calls += step.calls;
    sum.ms += step.ms;
    sum.flops += step.flops;
    sum.bytes += step.bytes;
  }
  std::vector<ProfileEntry> ops;
  ops.reserve(sums.size());
  for (auto& [op, sum] : sums) ops.push_back(std::move(sum));
  std::ranges::stable_sort(ops, std::greater(), &ProfileEntry::ms);
  return ops;
}

class Profiler final : public StepObserver {
 public:
  void BeginRun() {
    ++runs_;
    profile_.trace.clear();
    run_start_ = Now();
  }

  void Begin(StepContext& context) override {
    const TimePoint entered = Now();
    const size_t step = StepOf(context.op_kernel());
    ProfileEntry& entry = profile_.steps[step];
    entry.calls += 1;
    entry.bytes += records_[step].weight_bytes;
    for (int i = 0; i < context.num_inputs(); ++i) entry.bytes += BytesOf(context.input(i));
    open_.push_back({step, entered, Now()});
  }

  Status End(StepContext& context) override {
    const TimePoint end = Now();
    const OpenCall call = open_.back();
    open_.pop_back();
    ProfileEntry& entry = profile_.steps[call.step];
    entry.flops += 2 * std::exchange(context.run()->multiply_adds, 0);
    for (const Slot& output : context.output_slots()) {
      entry.bytes += BytesOf(output.tensor);
      if (entry.shape.empty() && output.tensor.IsInitialized()) {
        entry.shape = output.tensor.shape().DebugString();
      }
    }
    std::vector<double>& samples = records_[call.step].ms_by_run;
    samples.resize(runs_);
    samples.back() += (Microseconds(call.start, end) - call.nested_us) / 1000;
    if (profile_.trace.size() < Profile::kMaxEvents) {
      profile_.trace.push_back(
          {call.step, Microseconds(run_start_, call.start), Microseconds(call.start, end)});
    }
    if (!open_.empty()) open_.back().nested_us += Microseconds(call.entered, Now());
    return OkStatus();
  }

  Profile Finish() && {
    for (size_t i = 0; i < records_.size(); ++i) {
      ProfileEntry& entry = profile_.steps[i];
      records_[i].ms_by_run.resize(runs_);
      entry.ms = SummarizeTimes(std::move(records_[i].ms_by_run)).median_ms;
      for (double* total : {&entry.calls, &entry.flops, &entry.bytes}) *total /= runs_;
    }
    profile_.ops = SumByOp(profile_.steps);
    return std::move(profile_);
  }

  int runs() const { return runs_; }

 private:
  using TimePoint = std::chrono::steady_clock::time_point;

  struct Record {
    double weight_bytes = 0;
    std::vector<double> ms_by_run;
  };

  // The time from `entered` to `start` is the profiler's own.
  struct OpenCall {
    size_t step;
    TimePoint entered;
    TimePoint start;
    double nested_us = 0;
  };

  static TimePoint Now() { return std::chrono::steady_clock::now(); }
  static double Microseconds(TimePoint from, TimePoint to) {
    return std::chrono::duration<double, std::micro>(to - from).count();
  }

  size_t StepOf(const OpKernel& kernel) {
    const auto [found, is_new] = steps_.try_emplace(&kernel, records_.size());
    if (is_new) {
      profile_.steps.push_back({.name = WithoutRoles(kernel.name()), .op = kernel.type_string()});
      records_.push_back({WeightBytesIn(kernel.node().attrs)});
    }
    return found->second;
  }

  Profile profile_;  // With totals, until it is finished.
  std::vector<Record> records_;
  absl::flat_hash_map<const OpKernel*, size_t> steps_;
  std::vector<OpenCall> open_;
  int runs_ = 0;
  TimePoint run_start_;
};

}  // namespace

StatusOr<Profile> ProfileCall(Callable& callable, absl::Span<const Tensor> feeds,
                              const BenchmarkOptions& options) {
  Profiler profiler;
  RunOptions run = options.run;
  run.observer = &profiler;
  const auto start = std::chrono::steady_clock::now();
  const auto has_time = [&] {
    return std::chrono::steady_clock::now() - start <
           std::chrono::duration<double>(options.seconds);
  };
  while (profiler.runs() < kMinProfiledRuns || (profiler.runs() < kMaxProfiledRuns && has_time())) {
    std::vector<Tensor> results;
    profiler.BeginRun();
    TF_RETURN_IF_ERROR(callable.Run(feeds, &results, run));
  }
  return std::move(profiler).Finish();
}

}  // namespace graphrun
