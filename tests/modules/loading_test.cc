// Modules load by themselves, and only when they are needed.
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/run_command.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

TEST(ModulesTest, GiveTensorFlowsResults) {
  EXPECT_TRUE(Succeeds(RunGraphrun({"verify", SourcePath("testdata/modules")}), "run 29/29"));
}

TEST(ModulesTest, AGraphOpensOnlyTheOneThatItNeeds) {
  const auto opens = [](const char* model, const char* library) {
    const CommandResult result =
        RunCommand({"env", "LD_DEBUG=files", GraphrunBinary(), "verify", SourcePath(model)});
    EXPECT_TRUE(Succeeds(result));
    return result.err.find(library) != std::string::npos;
  };
  EXPECT_TRUE(opens("testdata/modules/text/regex", "libgraphrun_text"));
  EXPECT_FALSE(opens("testdata/modules/text/regex", "libsentencepiece"));
  EXPECT_FALSE(opens("testdata/modules/forest/random_votes", "libgraphrun_text"));
  EXPECT_FALSE(opens("testdata/graphs/tf1.1", "libgraphrun_"));
}

TEST(ModulesTest, OneThatIsMissingIsNamed) {
  const ScratchFolder folder;
  std::filesystem::copy(GraphrunBinary(), folder.path());
  EXPECT_TRUE(ExitsWith(RunCommand({folder.PathOf("graphrun"), "run",
                                    SourcePath("testdata/modules/text/regex/graph.pb.gz"), "--feed",
                                    "x=['a']", "--fetch", "y"}),
                        1, "libgraphrun_text.so' does not exist"));
}

TEST(ModulesTest, AForestIsNotFrozenWithoutItsTrees) {
  const ScratchFolder folder;
  const std::string model = SourcePath("testdata/modules/forest/keras_sets/model");
  EXPECT_TRUE(ExitsWith(RunGraphrun({"freeze", model, "-o", "frozen.pb"}, folder.path()), 1,
                        "needs files of the model"));
  EXPECT_TRUE(folder.List().empty());
}

TEST(ModulesTest, CheckAndOpsKnowThem) {
  EXPECT_TRUE(
      Succeeds(RunGraphrun({"check", SourcePath("testdata/modules/forest/keras_sets/model")})));
  EXPECT_TRUE(Succeeds(RunGraphrun({"ops", "SentencepieceOp"}), "use_node_name_sharing"));
}

}  // namespace
}  // namespace graphrun::test
