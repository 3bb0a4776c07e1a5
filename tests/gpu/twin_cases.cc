#include "tests/gpu/twin_cases.h"

#include <set>

#include "runtime/registry/op.h"

namespace graphrun::test {
namespace {

constexpr unsigned kSeeds = 12;
constexpr unsigned kFloat16Seeds = 4;

struct Definition {
  DataType TypeFor(unsigned seed) const {
    if (seed >= kSeeds) return seed % 2 == 0 ? DT_HALF : DT_BFLOAT16;
    return types != TwinCase::kFloatOnly && seed % 3 == 2 ? DT_DOUBLE : DT_FLOAT;
  }

  void ForEachScene(const std::function<void(const Scene&)>& visit) const {
    for (unsigned seed = 0; seed < kSeeds + (types == TwinCase::kAllFloats ? kFloat16Seeds : 0);
         ++seed) {
      SCOPED_TRACE(StrCat("seed ", seed));
      Scene scene(TypeFor(seed), seed);
      build(scene);
      visit(scene);
    }
  }

  std::function<void(Scene&)> build;
  TwinCase::Types types;
};

std::vector<Definition>& Definitions() {
  static auto* const definitions = new std::vector<Definition>;
  return *definitions;
}

class TwinTest final : public ::testing::Test {
 public:
  explicit TwinTest(size_t index) : index_(index) {}

 private:
  void TestBody() override {
    Definitions()[index_].ForEachScene([](const Scene& scene) {
      ASSERT_OK(scene.Run({.threads = 1}).status());
      ExpectSameAsOnCpu(scene);
    });
  }

  size_t index_;
};

TEST(TwinCoverage, EveryGpuKernelRunsInSomeCase) {
  std::set<std::pair<std::string, DataType>> seen;
  for (const Definition& definition : Definitions()) {
    definition.ForEachScene([&seen](const Scene& scene) {
      for (const bool optimize : {true, false}) {
        const auto plan = ValueOf(scene.Plan({.optimize = optimize, .device = DeviceKind::kGpu}));
        for (const PlannedStep& step : plan.steps) {
          if (step.is_on_gpu) seen.emplace(step.op, scene.dtype);
        }
      }
    });
  }
  int kernels = 0;
  for (const std::string& op : RegisteredOpNames()) {
    for (const KernelDef* kernel : KernelsForOp(op)) {
      if (kernel->device != DEVICE_GPU || op.starts_with("Test")) continue;
      const bool is_double = !kernel->constraints.empty() &&
                             kernel->constraints.back().allowed == DataTypeVector{DT_DOUBLE};
      const DataType dtype = is_double ? DT_DOUBLE : DT_FLOAT;
      EXPECT_TRUE(seen.contains({op, dtype}))
          << StrCat("no case runs ", op, " on the GPU in ", dtype);
      ++kernels;
    }
  }
  EXPECT_GT(kernels, 0);
}

}  // namespace

TwinCase::TwinCase(const char* name, const std::function<void(Scene&)>& build, Types types) {
  const size_t index = Definitions().size();
  Definitions().push_back({build, types});
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): GoogleTest owns the factory.
  ::testing::RegisterTest("Twins", name, nullptr, nullptr, __FILE__, __LINE__,
                          [index]() -> ::testing::Test* { return new TwinTest(index); });
}

}  // namespace graphrun::test
