#include "tests/gpu/gpu_fixture.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/registry/gpu_backend.h"
#include "runtime/registry/plugin.h"

namespace graphrun::test {
namespace {

const gpu::SimCounts* loaded_sim_counts = nullptr;

class BackendEnvironment final : public ::testing::Environment {
  void SetUp() override {
    const char* const choice = std::getenv("GRAPHRUN_TEST_GPU");
    if (choice == nullptr || std::string_view(choice) != "cuda") {
      const std::string path =
          std::filesystem::read_symlink("/proc/self/exe").replace_filename("libsim_device.so");
      ASSERT_OK(LoadPlugin(path));
      void* const counts = dlsym(dlopen(path.c_str(), RTLD_NOW), "GraphrunSimCounts");
      loaded_sim_counts = reinterpret_cast<decltype(&gpu::GraphrunSimCounts)>(counts)();
    }
    ASSERT_OK(OpenGpu({}).status());
  }
};

[[maybe_unused]] const auto* const kBackendEnvironment =
    ::testing::AddGlobalTestEnvironment(new BackendEnvironment);

// For the 16-bit types, that is one step between their values.
double ToleranceFor(DataType dtype) {
  if (dtype == DT_HALF) return 0x1p-10;
  if (dtype == DT_BFLOAT16) return 0x1p-7;
  return dtype == DT_FLOAT ? 1e-4 : 1e-11;
}

}  // namespace

const gpu::SimCounts* SimCounts() { return loaded_sim_counts; }

std::string Scene::Feed(const Tensor& value) {
  feeds.emplace_back(g.Placeholder(StrCat("feed_", feeds.size()), {}, value.dtype()), value);
  return feeds.back().first;
}

Tensor Scene::Uniform(const TensorShape& shape, double low, double high) {
  std::vector<double> values(shape.num_elements());
  for (double& value : values) value = std::uniform_real_distribution(low, high)(random);
  return Numbers(dtype, shape, values);
}

std::string Scene::X(const TensorShape& shape, double low, double high) {
  return Feed(Uniform(shape, low, high));
}

std::string Scene::Table(const TensorShape& shape, const Ints& values) {
  return Feed(Numbers(DT_INT32, shape, {values.begin(), values.end()}));
}

std::string Scene::Variable(bool is_resource, const TensorShape& shape, double low, double high) {
  variables_.push_back(
      g.Op(is_resource ? "VarHandleOp" : "VariableV2", {}, {{"dtype", dtype}, {"shape", shape}}));
  inits_.push_back(g.Op(is_resource ? "AssignVariableOp" : "Assign",
                        {variables_.back(), g.Const(Uniform(shape, low, high))}));
  return variables_.back();
}

std::string Scene::Check(const std::string& op, const Names& inputs, const AttrMap& attrs) {
  const Node& node = *g.get()->NodeNamed(g.Op(op, inputs, attrs));
  const size_t before = fetches.size();
  for (int i = 0; i < node.num_outputs(); ++i) {
    if (DataTypeCanUseMemcpy(BaseType(node.output(i).dtype()))) {
      fetches.push_back(node.output(i).name());
    }
  }
  if (fetches.size() == before) targets.push_back(node.name());
  return node.name();
}

TensorShape Scene::Shape(int rank, int64_t low, int64_t high) {
  TensorShape shape;
  for (int i = 0; i < rank; ++i) shape.AddDim(Size(low, high));
  return shape;
}

StatusOr<std::vector<Tensor>> Scene::Run(const SessionOptions& options) const {
  Session session(g.get(), options);
  TF_RETURN_IF_ERROR(session.Run({}, {}, inits_).status());
  TF_ASSIGN_OR_RETURN(std::vector<Tensor> results, session.Run(feeds, fetches, targets));
  for (const std::string& name : variables_) {
    TF_ASSIGN_OR_RETURN(results.emplace_back(), session.ReadVariable(*g.get()->NodeNamed(name)));
  }
  return results;
}

StatusOr<PlanDescription> Scene::Plan(const SessionOptions& options) const {
  CallSignature signature{{}, fetches, targets};
  std::vector<Tensor> values;
  for (const auto& [name, value] : feeds) {
    signature.feeds.push_back(name);
    values.push_back(value);
  }
  return DescribePlan(g.get(), signature, values, options);
}

std::string StepsOf(const PlanDescription& plan) {
  Names ops;
  for (const PlannedStep& step : plan.steps)
    ops.push_back(StrCat(step.is_on_gpu ? "" : "cpu:", step.op));
  return StrJoin(ops, " ");
}

void ExpectSameAsOnCpu(const Scene& scene) {
  for (const bool optimize : {true, false}) {
    const auto want = scene.Run({.threads = 1, .optimize = optimize});
    const auto got = scene.Run({.threads = 1, .optimize = optimize, .device = DeviceKind::kGpu});
    ASSERT_EQ(got.status().code(), want.status().code()) << got.status() << "\n" << want.status();
    for (size_t i = 0; want.ok() && i < want->size(); ++i) {
      EXPECT_TENSOR((*got)[i], (*want)[i], ToleranceFor((*want)[i].dtype()))
          << (i < scene.fetches.size() ? scene.fetches[i] : "a variable");
    }
  }
}

}  // namespace graphrun::test
