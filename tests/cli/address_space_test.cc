// OpenBLAS tries without end to map its buffers, so it must not be used where they do not fit.
#include "runtime/graph/export.h"
#include "tests/support/run_command.h"
#include "tests/support/sanitizers.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

TEST(AddressSpace, AProductOfDoublesEndsWhereItIsScarce) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers need a vast address space";
  TestGraph g;
  const std::string matrix = g.Const(Iota({100, 100}, DT_DOUBLE));
  g.Add("product", "MatMul", {matrix, matrix});
  const ScratchFolder folder;
  folder.Write("m.pb", ValueOf(ExportGraph(*g.get())));
  EXPECT_TRUE(Succeeds(
      RunCommand({"bash", "-c", "ulimit -v 150000 -t 20; exec \"$@\"", "bash", GraphrunBinary(),
                  "run", "m.pb", "--threads", "1", "--fetch", "product=a.npy"},
                 folder.path())));
}

}  // namespace
}  // namespace graphrun::test
