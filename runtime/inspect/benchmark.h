// Times a prepared call.
#ifndef GRAPHRUN_RUNTIME_INSPECT_BENCHMARK_H_
#define GRAPHRUN_RUNTIME_INSPECT_BENCHMARK_H_

#include <cstdint>
#include <vector>

#include "runtime/executor/session.h"

namespace graphrun {

// Wall-clock times of single runs.
struct Timings {
  int64_t runs = 0;     // Not counting the warm-up.
  double first_ms = 0;  // The first run of the warm-up, which loads and packs the weights.
  double min_ms = 0;
  double median_ms = 0;
  double mean_ms = 0;
  double p90_ms = 0;
  double max_ms = 0;
};

struct BenchmarkOptions {
  // How long to measure. There are at least three runs, and at most a million.
  double seconds = 2;

  // The warm-up takes at least this many runs, at least three, and a tenth of `seconds`.
  int64_t warm_up_runs = 0;

  RunOptions run;
};

// Stops at the first run that fails.
StatusOr<Timings> Benchmark(Callable& callable, absl::Span<const Tensor> feeds,
                            const BenchmarkOptions& options);

// The statistics of `samples_ms`, which is not empty. Leaves `first_ms` zero.
Timings SummarizeTimes(std::vector<double> samples_ms);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_BENCHMARK_H_
