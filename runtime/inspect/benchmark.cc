#include "runtime/inspect/benchmark.h"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace graphrun {
namespace {

using Clock = std::chrono::steady_clock;

// The first run builds the plan, and the second still fills caches.
constexpr int64_t kMinRuns = 3;
constexpr int64_t kMaxSamples = 1'000'000;

double MillisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// The times of the first kMaxSamples runs.
StatusOr<std::vector<double>> TimeRuns(Callable& callable, absl::Span<const Tensor> feeds,
                                       int64_t min_runs, double seconds,
                                       const RunOptions& options) {
  std::vector<double> samples_ms;
  std::vector<Tensor> results;
  const Clock::time_point begin = Clock::now();
  for (int64_t run = 0;
       run < min_runs || (run < kMaxSamples && MillisecondsSince(begin) < 1000 * seconds); ++run) {
    const Clock::time_point start = Clock::now();
    results.clear();
    TF_RETURN_IF_ERROR(callable.Run(feeds, &results, options));
    if (run < kMaxSamples) samples_ms.push_back(MillisecondsSince(start));
  }
  return samples_ms;
}

double Quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (position - static_cast<double>(below)) * (sorted[above] - sorted[below]);
}

}  // namespace

StatusOr<Timings> Benchmark(Callable& callable, absl::Span<const Tensor> feeds,
                            const BenchmarkOptions& options) {
  TF_ASSIGN_OR_RETURN(const std::vector<double> warm_up_ms,
                      TimeRuns(callable, feeds, std::max(options.warm_up_runs, kMinRuns),
                               options.seconds / 10, options.run));
  TF_ASSIGN_OR_RETURN(std::vector<double> samples_ms,
                      TimeRuns(callable, feeds, kMinRuns, options.seconds, options.run));
  Timings timings = SummarizeTimes(std::move(samples_ms));
  timings.first_ms = warm_up_ms.front();
  return timings;
}

Timings SummarizeTimes(std::vector<double> samples_ms) {
  std::ranges::sort(samples_ms);
  const double total_ms = std::accumulate(samples_ms.begin(), samples_ms.end(), 0.0);
  return {
      .runs = std::ssize(samples_ms),
      .min_ms = samples_ms.front(),
      .median_ms = Quantile(samples_ms, 0.5),
      .mean_ms = total_ms / static_cast<double>(samples_ms.size()),
      .p90_ms = Quantile(samples_ms, 0.9),
      .max_ms = samples_ms.back(),
  };
}

}  // namespace graphrun
