// Small files that ask for much. Most commands have caps on their time and memory.
#include "graphrun/proto/graph.pb.h"
#include "tests/cli/cli_fixture.h"
#include "tests/support/sanitizers.h"

namespace graphrun::test {
namespace {

class LimitFlagsTest : public CliTest {
 protected:
  CommandResult Capped(std::string_view arguments) const {
    // A sanitizer reserves terabytes of addresses, and slows everything.
    const char* const caps = kIsSanitized ? "" : "ulimit -v 4000000 -t 100; ";
    return Shell(StrCat(caps, ShellWord(GraphrunBinary()), " ", arguments));
  }

  static std::string Function(const std::string& name, const std::string& nodes) {
    return StrCat(
        "function { signature { name: '", name,
        "' input_arg { name: 'a' type: DT_FLOAT } output_arg { name: 'r' type: DT_FLOAT } }", nodes,
        " ret { key: 'r' value: 'n:r:0' } }");
  }

  void WriteCallOf(const std::string& function, const std::string& library) const {
    WriteModel(StrCat(PlaceholderText("x", "[]"), NodeText("y", function, {"x"}, ""), "library { ",
                      library, " }"));
  }
};

TEST_F(LimitFlagsTest, ATerabyteConstantCostsNothingUntilItIsRefused) {
  WriteModel(ConstText("c", "[1048576,262144]", "float_val: 1") + NodeText("y", "Neg", {"c"}));
  ASSERT_TRUE(Succeeds(Capped("convert m -o m.pb")));
  EXPECT_LT(ReadFile(folder_.PathOf("m.pb")).size(), 200);
  EXPECT_TRUE(Succeeds(Capped("shapes m.pb"), "[1048576,262144]"));
  EXPECT_TRUE(Succeeds(Capped("inspect m.pb"), "y:0"));
  for (const std::string flags : {"--fetch c", "--fetch y", "--fetch y --no-optimize"}) {
    EXPECT_TRUE(ExitsWith(Capped("run m.pb --max-memory 1G " + flags), 1,
                          "the limit on memory is 1G (--max-memory"));
  }
}

TEST_F(LimitFlagsTest, MemoryOutsideTensorsIsBoundedToo) {
  if (kIsSanitized) GTEST_SKIP() << "A sanitizer ends the process when `new` fails.";
  WriteModel(ConstText("s", "[100000]", StrCat("string_val: '", std::string(100000, 'a'), "'"),
                       "DT_STRING"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch s --max-memory 64M"), 1, "limit on memory is 64M"));
}

TEST_F(LimitFlagsTest, RecursionEndsAtTheCallDepthOrAtTheStack) {
  WriteCallOf("F", Function("F", "node_def { name: 'n' op: 'F' input: 'a' }"));
  const std::string run = "run m --feed x=1 --fetch y";
  EXPECT_TRUE(ExitsWith(Capped(run + " --max-call-depth 50"), 1, "limit on call depth is 50"));
  EXPECT_TRUE(ExitsWith(Capped(run), 1, "nested too deeply"));
  EXPECT_TRUE(ExitsWith(Capped(run + " --max-call-depth 1000000"), 1, "this thread's stack"));
  EXPECT_TRUE(Succeeds(Capped("inspect m"), "y:0"));
}

TEST_F(LimitFlagsTest, CallsThatDoubleAtEachLevelCountAsNodes) {
  std::string library =
      "function { signature { name: 'F0' input_arg { name: 'a' type: DT_FLOAT } "
      "output_arg { name: 'r' type: DT_FLOAT } } ret { key: 'r' value: 'a' } }";
  for (int i = 1; i <= 60; ++i) {
    library += Function(StrCat("F", i),
                        StrCat("node_def { name: 'm' op: 'F", i - 1, "' input: 'a' }",
                               "node_def { name: 'n' op: 'F", i - 1, "' input: 'm:r:0' }"));
  }
  WriteCallOf("F60", library);
  EXPECT_TRUE(ExitsWith(Capped("run m --feed x=1 --fetch y --no-optimize --max-nodes 5000"), 1,
                        "limit on nodes is 5000"));
}

TEST_F(LimitFlagsTest, RunsAChainOfAMillionNodes) {
  proto::GraphDef graph;
  proto::NodeDef& node = *graph.add_node();
  node.set_op("Neg");
  node.add_attr()->set_key("T");
  node.mutable_attr(0)->mutable_value()->set_type(proto::DT_FLOAT);
  WriteModel(PlaceholderText("x", "[]"));
  ASSERT_TRUE(Succeeds(Graphrun("convert m -o m.pb")));
  // Messages that follow each other merge.
  std::string bytes = ReadFile(folder_.PathOf("m.pb"));
  std::string& last = *node.add_input();
  last = "x";
  for (int i = 1; i < (kIsSanitized ? 50'000 : 1'000'000); ++i) {
    node.set_name(StrCat("n", i));
    bytes += graph.SerializeAsString();
    last = node.name();
  }
  folder_.Write("m", bytes);
  // Only the memory is capped, at 1 GB. bench/session_bench.cc has the time.
  EXPECT_TRUE(
      Succeeds(Shell(StrCat(kIsSanitized ? "" : "ulimit -d 1048576; ", ShellWord(GraphrunBinary()),
                            " run m --threads 1 --feed x=3 --fetch ", last)),
               "-3"));
}

TEST_F(LimitFlagsTest, EachLimitHasAFlagAndAVariable) {
  const std::string run = "run m --fetch b";
  EXPECT_TRUE(
      ExitsWith(Graphrun(run + " --max-nodes 2"), 1, "has 3 nodes; the limit on nodes is 2"));
  const auto with = [&](const char* variable, const std::string& arguments) {
    return Shell(StrCat(variable, " ", ShellWord(GraphrunBinary()), " ", arguments));
  };
  EXPECT_TRUE(ExitsWith(with("GRAPHRUN_MAX_NODES=2", run), 1, "the limit on nodes is 2"));
  EXPECT_TRUE(Succeeds(with("GRAPHRUN_MAX_NODES=2", run + " --max-nodes 3"), "[10, 20]"));
  EXPECT_TRUE(ExitsWith(with("GRAPHRUN_MAX_MEMORY=lots", run), 2, "GRAPHRUN_MAX_MEMORY"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + " --max-rank 255"), 2, "from 8 to 254"));

  WriteModel(ConstText("b", "[1,1,1,1,1,1,1,1,1]", "float_val: 1"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + " --max-rank 8"), 1, "the limit on rank is 8"));
}

TEST_F(LimitFlagsTest, MessagesNestOnlySoDeep) {
  std::string value = "i: 1";
  for (int i = 0; i < 50; ++i) value = StrCat("func { attr { key: 'a' value { ", value, " } } }");
  WriteModel(StrCat("node { name: 'n' op: 'NoOp' attr { key: '_a' value { ", value, " } } }"));
  EXPECT_TRUE(ExitsWith(Capped("run m --target n"), 1, "the limit on nesting is 100"));
  ASSERT_TRUE(Succeeds(Capped("convert m -o m.pb --max-nesting 200")));
  EXPECT_TRUE(ExitsWith(Capped("run m.pb --target n"), 1, "the limit on nesting is 100"));
  EXPECT_TRUE(Succeeds(Capped("run m.pb --target n --max-nesting 200")));
}

}  // namespace
}  // namespace graphrun::test
