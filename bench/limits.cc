// Holds a profile against what this machine can do, which it measures first:
//
//   graphrun bench MODEL --profile --json | build/bench/limits
//
// Each step that multiplies is given its share of the peak of fused multiply-adds, and that of the
// memory's bandwidth. A step near either limit has nothing left to gain.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>

#include "kernels/cpu/vector_targets.h"
#include "runtime/core/parallel.h"
#include "runtime/core/tensor.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/limits.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphrun::limits::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Both leave a number in `sink`, so that the compiler keeps their work.

// Returns the operations done, all on registers.
double MultiplyAndAdd(float* sink) {
  constexpr int kChains = 12;
  constexpr int kRounds = 5'000'000;
  const hn::ScalableTag<float> d;
  hn::Vec<decltype(d)> sums[kChains];
  GRAPHRUN_UNROLLED
  for (int i = 0; i < kChains; ++i) sums[i] = hn::Set(d, *sink + static_cast<float>(i));
  const auto half = hn::Set(d, 0.5F);
  for (int round = 0; round < kRounds; ++round) {
    GRAPHRUN_UNROLLED
    for (auto& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  GRAPHRUN_UNROLLED
  for (const auto& sum : sums) *sink += hn::GetLane(sum);
  return 2.0 * kChains * kRounds * static_cast<double>(hn::Lanes(d));
}

// Returns the bytes read. `count` is a multiple of 64.
double Read(const float* values, int64_t count, float* sink) {
  constexpr int kStreams = 4;
  const hn::ScalableTag<float> d;
  const int64_t length = count / kStreams;
  auto sum = hn::Zero(d);
  for (int64_t i = 0; i < length; i += static_cast<int64_t>(hn::Lanes(d))) {
    const auto load = [&](int stream)
                          HWY_ATTR { return hn::Load(d, values + stream * length + i); };
    sum = hn::Add(sum, hn::Add(hn::Add(load(0), load(1)), hn::Add(load(2), load(3))));
  }
  *sink = hn::GetLane(hn::SumOfLanes(d, sum));
  return static_cast<double>(count) * sizeof(float);
}

}  // namespace
}  // namespace graphrun::limits::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::limits {
namespace {

// The best of some rounds, per millisecond, of the amounts that `work(thread)` returns.
double BestRate(int threads, absl::FunctionRef<double(int64_t)> work) {
  constexpr int kRounds = 10;
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> amounts(threads);
    const auto start = std::chrono::steady_clock::now();
    RunTasks(threads, threads, [&](int64_t task, int /*worker*/) { amounts[task] = work(task); });
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, amounts[0] * threads / time.count());
  }
  return best;
}

void Report(const nlohmann::json& profile) {
  const int threads = profile.at("threads");
  const ScopedThreadCount scope(threads);
  std::vector<float> sinks(threads);
  const double peak = BestRate(
      threads, [&](int64_t thread) { return GRAPHRUN_DISPATCH(MultiplyAndAdd)(&sinks[thread]); });
  const int64_t share = (int64_t{1} << 27) / threads / 64 * 64;  // Far beyond any cache.
  Tensor memory(DT_FLOAT, {threads, share});
  std::fill_n(memory.data<float>(), memory.NumElements(), 1.F);
  const double bandwidth = BestRate(threads, [&](int64_t thread) {
    return GRAPHRUN_DISPATCH(Read)(memory.data<float>() + thread * share, share, &sinks[thread]);
  });
  std::printf("%d threads: %.0f GFLOP/s, %.1f GB/s\n", threads, peak / 1e6, bandwidth / 1e6);

  for (const char* const kind : {"steps", "ops"}) {
    std::printf("\n      ms  of peak  of bandwidth\n");
    for (const nlohmann::json& entry : profile.at(kind)) {
      const double ms = entry.at("ms");
      const double flops = entry.at("flops");
      if (flops == 0) continue;
      std::printf("%8.3f  %6.0f%%  %11.0f%%  %s %s\n", ms, 100 * flops / ms / peak,
                  100 * entry.at("bytes").get<double>() / ms / bandwidth,
                  entry.at("op").get<std::string>().c_str(), entry.value("name", "").c_str());
    }
  }
}

}  // namespace
}  // namespace graphrun::limits

int main() {
  try {
    graphrun::limits::Report(nlohmann::json::parse(std::cin));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "limits: expected the output of 'graphrun bench --profile --json': "
              << error.what() << "\n";
    return 1;
  }
}
#endif  // HWY_ONCE
