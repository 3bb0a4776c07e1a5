// --plugin and `graphrun config`, on examples/zero_out.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

class ZeroOutExampleTest : public CliTest {
 protected:
  static std::string File(std::string_view name) {
    return ShellWord(SourcePath(StrCat("examples/zero_out/", name)));
  }

  CommandResult WithPlugin(std::string_view command, std::string_view file,
                           std::string_view flags) const {
    return Graphrun(StrCat(command, " ", File(file), " --plugin ",
                           ShellWord(GRAPHRUN_ZERO_OUT_PLUGIN), " ", flags));
  }
};

TEST_F(ZeroOutExampleTest, RunsAndChecksItsInput) {
  const auto run = [this](std::string_view x) {
    return WithPlugin("run", "graph.pbtxt", StrCat("--fetch zeroed --feed x=", x));
  };
  EXPECT_TRUE(Succeeds(run("[4,5,6]"), "25"));
  EXPECT_TRUE(ExitsWith(run("[[4]]"), 1, "node 'zeroed' (ZeroOut): expected rank 1"));
  EXPECT_TRUE(ExitsWith(run("[4]"), 1, "preserve_index 1 is past the last element"));

  const std::string without = StrCat("run ", File("graph.pbtxt"), " --fetch zeroed --feed x=[4]");
  EXPECT_TRUE(ExitsWith(Graphrun(without), 1, "unknown op ZeroOut"));
  EXPECT_TRUE(ExitsWith(Graphrun(without + " --plugin m"), 1, "cannot load plugin 'm'"));
}

TEST_F(ZeroOutExampleTest, GraphsOfItsFirstVersionStillRun) {
  EXPECT_TRUE(Succeeds(WithPlugin("run", "first_graph.pbtxt", "--feed x=[4,5,6] --fetch zeroed"),
                       "[4, 0, 0]"));
  EXPECT_TRUE(Succeeds(WithPlugin("compat", "first_ops.pbtxt", ""), "0 breaks"));
}

TEST_F(ZeroOutExampleTest, HasAShapeFunctionAndAGradient) {
  EXPECT_TRUE(Succeeds(WithPlugin("shapes", "first_graph.pbtxt", ""), "[?]"));
  EXPECT_TRUE(
      Succeeds(WithPlugin("grad", "graph.pbtxt", "--of zeroed --wrt x --feed x=[4,5,6] --check")));
}

TEST_F(ZeroOutExampleTest, ItsGpuKernelIsPlaced) {
#ifndef GRAPHRUN_ZERO_OUT_HAS_CUDA
  GTEST_SKIP() << "it needs nvcc";
#endif
  EXPECT_TRUE(Succeeds(WithPlugin("plan", "graph.pbtxt", "--shape x=3 --device gpu"),
                       "steps on the GPU: 2; on the CPU: 0"));
}

TEST_F(ZeroOutExampleTest, BuildsWithTheFlagsThatConfigPrints) {
  ASSERT_TRUE(Succeeds(Shell(StrCat("g++ -shared -fPIC ", File("zero_out.cc"), " -o op.so $(",
                                    ShellWord(GraphrunBinary()), " config --cflags --libs)"))));
  EXPECT_TRUE(Succeeds(Graphrun(StrCat("run ", File("first_graph.pbtxt"),
                                       " --plugin op.so --feed x=[4,5,6] --fetch zeroed")),
                       "[4, 0, 0]"));
  EXPECT_EQ(Graphrun("config --cflags").out.find("-lgraphrun"), std::string::npos);
  EXPECT_TRUE(ExitsWith(Graphrun("config"), 2, "--cflags, --libs or both"));
}

TEST_F(ZeroOutExampleTest, ConfigQuotesOnlyAFolderThatHasASpace) {
  const auto config_in = [this](const std::string& name) {
    const std::string word = ShellWord(folder_.PathOf(name));
    return Shell(StrCat("mkdir ", word, " && cp \"$(dirname ", ShellWord(GraphrunBinary()),
                        ")\"/libgraphrun_gpu.so ", ShellWord(GraphrunBinary()), " ", word, " && ",
                        word, "/graphrun config --libs"));
  };
  const CommandResult spaced = config_in("a b");
  EXPECT_TRUE(Succeeds(spaced, "/a b' -Wl,-rpath,'"));
  EXPECT_TRUE(ExitsWith(spaced, 0, "a shell needs: eval"));
  const CommandResult accented = config_in("café");
  EXPECT_TRUE(Succeeds(accented, "/café -Wl,-rpath,/"));
  EXPECT_EQ(accented.err, "");
}

TEST_F(ZeroOutExampleTest, CompatRecognisesAPluginForTensorFlow) {
  EXPECT_TRUE(ExitsWith(Graphrun(StrCat("compat ", File("first_ops.pbtxt"), " ",
                                        ShellWord(GRAPHRUN_FOR_TENSORFLOW_PLUGIN))),
                        1, "built for TensorFlow"));
}

using TensorPairExampleTest = CliTest;

TEST_F(TensorPairExampleTest, APairFlowsThroughItsGraph) {
  const std::string run =
      StrCat("run ", ShellWord(SourcePath("examples/tensor_pair/graph.pbtxt")), " --plugin ",
             ShellWord(GRAPHRUN_TENSOR_PAIR_PLUGIN), " --fetch restored --feed col=[7,9,7] ");
  EXPECT_TRUE(Succeeds(Graphrun(run + "--feed idx=[9]"), "[7, 9, 7]"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + "--feed idx=[9,9]"), 1,
                        "node 'pair' (SparseRelabel): idx repeats 9"));
}

}  // namespace
}  // namespace graphrun::test
