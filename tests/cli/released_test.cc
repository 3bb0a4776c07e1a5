// What earlier releases of graphrun wrote keeps opening. testdata/README.md says how it was made.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// Both models compute y = x * w, where w starts as [1, 2, 3] and a training step adds 1.
class ReleasedFilesTest : public ::testing::Test {
 protected:
  static CommandResult Command(std::vector<std::string> arguments) {
    return RunGraphrun(std::move(arguments), SourcePath("testdata/released/0.1.0"));
  }
};

TEST_F(ReleasedFilesTest, GraphsRun) {
  const auto run = [](const char* graph, const char* fetch) {
    return Command({"run", graph, "--feed", "serving_default_x=[[1,1,2]]", "--fetch", fetch});
  };
  EXPECT_TRUE(Succeeds(run("frozen.pb", "StatefulPartitionedCall"), "[[1, 2, 6]]"));
  EXPECT_TRUE(Succeeds(run("gradient.pb", "gradients/serving_default_x/gradient"), "[[1, 2, 3]]"));
}

TEST_F(ReleasedFilesTest, CheckpointsAreRestored) {
  EXPECT_TRUE(Succeeds(Command({"run", "../../models/tf1/model-7.meta", "--checkpoint",
                                "tf1_checkpoint", "--feed", "x=[1,1,2]", "--fetch", "y"}),
                       "[4, 5, 12]"));
  EXPECT_TRUE(Succeeds(Command({"run", "../../models/tf2", "--checkpoint", "tf2_checkpoint",
                                "--feed", "x=[[1,1,2]]"}),
                       "[[3, 4, 10]]"));
}

TEST_F(ReleasedFilesTest, OpListsAreRead) {
  for (const char* list : {"ops.pb", "ops.pbtxt"}) {
    EXPECT_TRUE(Succeeds(Command({"ops", "Add", "--from", list}), "complex128, string}"));
    EXPECT_TRUE(Succeeds(Command({"ops", "Relu", "--from", list}), "activations: T"));
    EXPECT_TRUE(Succeeds(Command({"compat", list}), "0 breaks"));
  }
}

TEST_F(ReleasedFilesTest, AnOpHistoryIsReadAndGuardsItsOp) {
  EXPECT_TRUE(Succeeds(Command({"ops", "ZeroOut", "--from", "op_history.pbtxt"}),
                       "preserve_index: int = 0"));
  const CommandResult older =
      Command({"compat", "op_history.pbtxt", SourcePath("examples/zero_out/first_ops.pbtxt")});
  EXPECT_EQ(older.status, 1);
  EXPECT_NE(older.out.find("attr 'preserve_index' is gone"), std::string::npos) << older.out;
}

TEST_F(ReleasedFilesTest, ARecordedCaseIsVerified) {
  EXPECT_TRUE(Succeeds(Command({"verify", "case"}), "run 1/1; shapes 1/1; gradient 1/1"));
}

}  // namespace
}  // namespace graphrun::test
