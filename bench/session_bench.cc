// Measures how a session scales: with the size of its graph, with feed shapes that keep changing,
// and with the number of its callers.
#include <graphrun.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>

namespace graphrun {
namespace {

using build::Builder;
using build::Value;

template <typename Work>
double MillisecondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

template <typename Work>
double CpuMillisecondsOf(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) * 1e3 / CLOCKS_PER_SEC;
}

int64_t PeakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

Tensor Filled(const TensorShape& shape, float value) {
  Tensor tensor(DT_FLOAT, shape);
  std::ranges::fill(tensor.values<float>(), value);
  return tensor;
}

// Residual dense layers from "x" to "y", of six nodes each, all with weights of their own.
std::shared_ptr<const Graph> Layers(int count, int64_t width) {
  return OrThrow(BuildGraph([=](Builder& b) {
    Value x = b.Placeholder("x", DT_FLOAT, {kUnknownDim, width});
    for (int i = 1; i <= count; ++i) {
      const float weight = 1 / static_cast<float>(i * width);
      const Value product = b.Op("MatMul", {x, Filled({width, width}, weight)});
      x = x - b.Op("Tanh", {b.Op("BiasAdd", {product, Filled({width}, weight)})});
    }
    b.Name("y", x);
  }));
}

void ChangingShapes() {
  constexpr int kWidth = 64;
  constexpr int kSizes = 500;
  Session session(Layers(20, kWidth), {.threads = 1});
  const auto call = OrThrow(session.Prepare({{"x"}, {"y"}}));
  const Tensor rows = Filled({kSizes, kWidth}, 1);
  std::vector<Tensor> results;
  const auto time = [&](const char* label, auto batch_of) {
    const double ms = MillisecondsOf([&] {
      for (int i = 0; i < kSizes; ++i) {
        OrThrow(call->Run({Tensor::Wrap({batch_of(i), kWidth}, rows.data<float>())}, &results));
      }
    });
    std::printf("%s: %.3f ms a call, peak %ld MB\n", label, ms / kSizes, PeakMegabytes());
  };
  time("batch 250", [](int /*i*/) { return kSizes / 2; });
  for (int pass = 0; pass < 3; ++pass) time("batches 1 to 500", [](int i) { return i + 1; });
}

void Callers() {
  constexpr int kWidth = 256;
  constexpr int kCalls = 300;
  Session session(Layers(8, kWidth), {.threads = 1});
  const auto call = OrThrow(session.Prepare({{"x"}, {"y"}}));
  const Tensor x = Filled({32, kWidth}, 1);
  const auto time = [&](int callers) {
    return MillisecondsOf([&] {
      std::vector<std::jthread> threads(callers);
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          std::vector<Tensor> results;
          for (int i = 0; i < kCalls; ++i) OrThrow(call->Run({x}, &results));
        });
      }
    });
  };
  std::vector<double> gains(9);
  for (double& gain : gains) gain = 2 * time(1) / time(2);
  std::ranges::sort(gains);
  std::printf("two callers: %.2f times the throughput of one\n", gains[gains.size() / 2]);
}

std::shared_ptr<const Graph> Chain(int nodes) {
  return OrThrow(BuildGraph([=](Builder& b) {
    Value x = b.Placeholder("x", DT_FLOAT, {kUnknownDim, 4});
    for (int i = 1; i < nodes; ++i) x = b.Op("Neg", {x});
    b.Name("y", x);
  }));
}

// The sum of branches of three nodes, each with a constant of its own.
std::shared_ptr<const Graph> Branches(int nodes) {
  return OrThrow(BuildGraph([=](Builder& b) {
    const Value x = b.Placeholder("x", DT_FLOAT, {kUnknownDim, 4});
    std::vector<build::Operand> terms;
    for (int i = 0; i < nodes / 3; ++i) {
      terms.emplace_back(b.Op("Tanh", {b.Op("Mul", {x, Filled({4}, static_cast<float>(i))})}));
    }
    b.Name("y", b.Op("AddN", terms));
  }));
}

std::shared_ptr<const Graph> DenseLayers(int nodes) { return Layers(nodes / 6, 4); }

// So that the peak memory of `work` is its own.
template <typename Work>
void InChildProcess(Work work) {
  std::fflush(stdout);
  if (fork() == 0) {
    work();
    std::fflush(stdout);
    _exit(0);
  }
  wait(nullptr);
}

void Size(const char* kind, std::shared_ptr<const Graph> (*make)(int), int nodes) {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / StrCat("session_bench_", getpid(), ".pb");
  InChildProcess([&] { std::ofstream(path) << OrThrow(ExportGraph(*make(nodes))); });
  InChildProcess([&] {
    std::optional<Model> model;
    const double load = CpuMillisecondsOf([&] { model = OrThrow(LoadModel(path)); });
    Session session(model->graph, {.threads = 1});
    const double first = CpuMillisecondsOf([&] {
      OrThrow(session.Run({{"x", Filled({1, 4}, 1)}}, {"y"}));
    });
    std::printf("%s, %d nodes: loaded in %.0f ms, planned and run in %.0f ms, peak %ld MB\n", kind,
                nodes, load, first, PeakMegabytes());
  });
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace graphrun

int main() {
  graphrun::Size("dense layers", graphrun::DenseLayers, 10'000);
  graphrun::Size("dense layers", graphrun::DenseLayers, 100'000);
  graphrun::Size("dense layers", graphrun::DenseLayers, 1'000'000);
  graphrun::Size("branches", graphrun::Branches, 1'000'000);
  graphrun::Size("a chain", graphrun::Chain, 1'000'000);
  graphrun::ChangingShapes();  // Before Callers, so that the peak memory is its own.
  graphrun::Callers();
}
