// oneDNN brings an OpenMP library into the process, which reads these variables. OpenBLAS does too.
#include "runtime/graph/export.h"
#include "tests/support/run_command.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

TEST(OpenMpSettings, ChangeNoResult) {
  std::mt19937 random(2);
  TestGraph g;
  const std::string matrix = g.Const(RandomTensor(random, {256, 256}));
  const std::string images = g.Const(RandomTensor(random, {4, 32, 32, 16}));
  g.Add("product", "MatMul", {matrix, matrix});
  const std::string doubles = g.Const(RandomTensor(random, {256, 256}, DT_DOUBLE));
  g.Add("inverse", "MatrixInverse", {doubles});
  g.Add("filter", "Conv2DBackpropFilter", {images, g.Const(Vector<int32>({3, 3, 16, 16})), images},
        {{"strides", std::vector<int64_t>{1, 1, 1, 1}}, {"padding", "SAME"}});
  const ScratchFolder folder;
  folder.Write("m.pb", ValueOf(ExportGraph(*g.get())));
  const auto results_with = [&folder](const std::string& setting) {
    EXPECT_TRUE(Succeeds(RunCommand(
        {"env", setting, GraphrunBinary(), "run", "m.pb", "--no-optimize", "--threads", "4",
         "--fetch", "product=a.npy", "--fetch", "filter=b.npy", "--fetch", "inverse=c.npy"},
        folder.path())));
    return ReadFile(folder.PathOf("a.npy")) + ReadFile(folder.PathOf("b.npy")) +
           ReadFile(folder.PathOf("c.npy"));
  };
  const std::string want = results_with("NO_SETTING=");
  for (const char* setting :
       {"OMP_THREAD_LIMIT=1", "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0", "OMP_NUM_THREADS=7",
        "OMP_PROC_BIND=true", "OPENBLAS_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=7"}) {
    EXPECT_TRUE(results_with(setting) == want) << setting;
  }
}

}  // namespace
}  // namespace graphrun::test
