#include "runtime/registry/plugin.h"

#include <cstring>

#include "runtime/core/thread_pool.h"
#include "runtime/graph/gradient.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/plugin_abi.h"
#include "runtime/registry/shared_object.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

TEST(Plugin, RegistersItsOpsOnce) {
  ASSERT_OK(LoadPlugin(GRAPHRUN_ZERO_OUT_PLUGIN));
  ASSERT_OK(LoadPlugin(GRAPHRUN_ZERO_OUT_PLUGIN));
  EXPECT_TENSOR(RunOp("ZeroOut", {Vector<double>({4, 5, 6})}, {{"preserve_index", 1}}),
                Vector<double>({0, 5, 0}));
  EXPECT_ERROR(OpStatus("ZeroOut", {Iota({2})}, {{"preserve_index", -1}}), InvalidArgument,
               "cannot be negative");
  EXPECT_ERROR(OpStatus("ZeroOut", {Iota({2})}, {{"preserve_index", 2}}), InvalidArgument,
               "past the last element");
  INFER_OK(ShapeInferenceTestOp("ZeroOut"), "?", "[?]");
}

TEST(Plugin, AFaultyOneRegistersNothing) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_ERROR(LoadPlugin(GRAPHRUN_BAD_SPEC_PLUGIN), InvalidArgument,
                 R"(bad_spec.cc:5): Input("x: flaot"): column 4)");
  }
  EXPECT_EQ(ValueOf(FindOp("SoundNeighbour")), nullptr);
  EXPECT_ERROR(LoadPlugin("absent.so"), NotFound, "'absent.so' does not exist");
}

TEST(Plugin, OneThatRepeatsAnythingLeavesTheRegistriesAsTheyWere) {
  const size_t relu_kernels = KernelsForOp("Relu").size();
  EXPECT_ERROR(LoadPlugin(GRAPHRUN_REPEATED_OP_PLUGIN), AlreadyExists, "op 'Relu' is already");
  EXPECT_ERROR(LoadPlugin(GRAPHRUN_REPEATED_KERNEL_PLUGIN), AlreadyExists, "CPU kernel for Relu");
  EXPECT_ERROR(LoadPlugin(GRAPHRUN_REPEATED_GRADIENT_PLUGIN), AlreadyExists, "gradient for Relu");

  EXPECT_EQ(ValueOf(FindOp("BesideARepeat")), nullptr);
  EXPECT_TRUE(KernelsForOp("BesideARepeat").empty());
  EXPECT_EQ(ValueOf(build::FindGradient("BesideARepeat")), nullptr);
  EXPECT_EQ(KernelsForOp("Relu").size(), relu_kernels);
  EXPECT_TRUE(*ValueOf(build::FindGradient("Relu")));
  EXPECT_TENSOR(RunOp("Relu", {Vector<float>({-1, 2})}), Vector<float>({0, 2}));
}

TEST(Plugin, OneForTensorFlowIsRecognised) {
  EXPECT_ERROR(LoadPlugin(GRAPHRUN_FOR_TENSORFLOW_PLUGIN), FailedPrecondition,
               "built for TensorFlow");
}

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

TEST(Plugin, OneForAnotherAbiIsNeverOpened) {
  const ScratchFolder folder;
  const auto load_with = [&folder](const std::string& from, const std::string& to) {
    std::string binary = ReadFile(GRAPHRUN_CUBE_PLUGIN);
    binary.replace(binary.find(from), from.size(), to);
    return LoadPlugin(folder.Write("other.so", binary));
  };
  const auto load_for = [&load_with](const PluginAbi& abi) {
    return load_with(BytesOf(PluginAbiNote{}), BytesOf(PluginAbiNote{.abi = abi}));
  };
  EXPECT_ERROR(load_for({.version = 999}), FailedPrecondition, "built for graphrun's ABI 999");
  EXPECT_ERROR(load_for({.string_abi = 0}), FailedPrecondition, "_GLIBCXX_USE_CXX11_ABI");
  EXPECT_ERROR(load_for({.abseil = 20180600}), FailedPrecondition, "with Abseil 20180600");
  EXPECT_ERROR(load_with(StrCat("libgraphrun.so.", GRAPHRUN_ABI_VERSION), "libgraphrun.so.0"),
               FailedPrecondition, "for libgraphrun.so.0");
  EXPECT_EQ(ValueOf(FindOp("Cube")), nullptr);
}

TEST(Plugin, OneThatIsCutShortIsRefused) {
  const ScratchFolder folder;
  const std::string binary = ReadFile(GRAPHRUN_CUBE_PLUGIN);
  for (const size_t size : {size_t{100}, size_t{5000}, binary.size() / 2, binary.size() - 1}) {
    EXPECT_ERROR(LoadPlugin(folder.Write("short.so", binary.substr(0, size))), InvalidArgument,
                 "cut short");
  }
  EXPECT_ERROR(LoadPlugin(folder.Write("empty.so", "")), InvalidArgument, "not a 64-bit shared");
  EXPECT_ERROR(LoadPlugin(folder.path()), InvalidArgument, "not a file");
}

TEST(Plugin, DamagedHeadersAreReadOrRefused) {
  const ScratchFolder folder;
  const std::string binary = ReadFile(GRAPHRUN_FOR_TENSORFLOW_PLUGIN);
  std::mt19937 random(9);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string damaged = binary;
    for (int i = 0; i < 20; ++i) {  // The section headers are at the end.
      damaged.end()[-RandomInt(random, 1, 2000)] = static_cast<char>(random());
    }
    const Status status = ReadSharedObject(folder.Write("damaged.so", damaged)).status();
    if (status.ok()) continue;
    EXPECT_ERROR(status, InvalidArgument, "damaged");
    ++refused;
  }
  EXPECT_GT(refused, 0);
}

class TensorFlowApiTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(LoadPlugin(GRAPHRUN_TENSORFLOW_API_PLUGIN)); }
};

TEST_F(TensorFlowApiTest, ListsAndNamedOutputs) {
  const std::vector<Tensor> outputs = RunOpOutputs("Test>RowSums", {Iota({2, 1, 3}), Iota({4})});
  EXPECT_TENSOR(outputs.at(0), Values<float>({2, 1}, {3, 12}));
  EXPECT_TENSOR(outputs.at(1), Scalar<float>(6));
  EXPECT_TENSOR(outputs.at(2), Scalar<int64>(2));
}

TEST_F(TensorFlowApiTest, EigenContractsOnTheSessionsThreads) {
  std::mt19937 random(3);
  // Eigen splits these by rows, by columns and by the inner dimension.
  for (const auto [rows, inner, columns] :
       {std::array{300, 70, 40}, std::array{16, 70, 900}, std::array{8, 6000, 8}}) {
    const Tensor a = RandomTensor(random, {rows, inner});
    const Tensor b = RandomTensor(random, {inner, columns});
    TestGraph g;
    g.Add("y", "Test>Product", {g.Placeholder("a", {}), g.Placeholder("b", {})});
    for (const int threads : {1, 3}) {
      EXPECT_TENSOR(ValueOf(g.Run({{"a", a}, {"b", b}}, {"y"}, {.threads = threads}))[0],
                    RunOp("MatMul", {a, b}), 1e-7 * inner);
    }
  }
}

TEST_F(TensorFlowApiTest, WorkersAreTheSessionsThreads) {
  for (const char* through : {"Shard", "Schedule"}) {
    const auto count = [through](int threads, int32 limit) {
      SetThreadPool(nullptr);  // A new pool does not yet know how busy the machine is.
      TestGraph g;
      g.Add("y", "Test>CountThreads", {g.Const(Scalar(limit))}, {{"through", through}});
      return *ValueOf(g.Run({}, {"y"}, {.threads = threads}))[0].data<int32>();
    };
    EXPECT_EQ(count(1, 8), 1) << through;
    EXPECT_EQ(count(3, 8), 3) << through;
    EXPECT_EQ(count(4, 2), 2) << through;
  }
}

TEST_F(TensorFlowApiTest, AFailedCheckIsAnError) {
  EXPECT_ERROR(OpStatus("Test>Product", {Iota({2, 3}), Iota({2, 3})}), Internal,
               "failed for [2,3]");
  INFER_ERROR("b is a scalar", ShapeInferenceTestOp("Test>Product"), "[2,3];[]");
}

TEST_F(TensorFlowApiTest, AnAsyncKernelIsWaitedFor) {
  EXPECT_TENSOR(RunOp("Test>LaterRow", {Iota({3, 2}), Scalar(1)}), Vector<float>({2, 3}));
  EXPECT_ERROR(OpStatus("Test>LaterRow", {Iota({3, 2}), Scalar(-1)}), OutOfRange, "no row -1");
}

}  // namespace
}  // namespace graphrun::test
