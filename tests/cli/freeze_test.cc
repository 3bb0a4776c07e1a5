// graphrun freeze
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// In the models of testdata, y = x * w, where the checkpoint has w = [1, 2, 3].
class FreezeCommandTest : public CliTest {
 protected:
  CommandResult Freeze(std::string_view model, std::string_view flags) const {
    return Graphrun(StrCat("freeze ", ShellWord(SourcePath(StrCat("testdata/models/", model))),
                           " -o f ", flags));
  }
};

TEST_F(FreezeCommandTest, TakesTheInputsAndOutputsOfTheSignature) {
  const CommandResult result = Freeze("tf2", "");
  ASSERT_TRUE(Succeeds(result, "input   serving_default_x:0  (x)"));
  const size_t start = result.out.find("output  ") + 8;
  const std::string output = result.out.substr(start, result.out.find("  (y)") - start);
  EXPECT_TRUE(Succeeds(Graphrun("run f --feed serving_default_x=[[2,2,2]] --fetch " + output),
                       "[[2, 4, 6]]"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect f --json"), R"("variable_count": 0)"));
}

TEST_F(FreezeCommandTest, NeedsFetchesWithoutASignature) {
  EXPECT_TRUE(ExitsWith(Freeze("tf1", ""), 2, "name them with --fetch"));
  EXPECT_TRUE(ExitsWith(Freeze("tf1", "--fetch y"), 0, "became constants: 2"));
  EXPECT_TRUE(Succeeds(Graphrun("run f --feed x=[2,2,2] --fetch y"), "[2, 4, 6]"));
}

TEST_F(FreezeCommandTest, KeepsWrittenVariablesWithTheirValues) {
  EXPECT_TRUE(Succeeds(Freeze("tf1", "--fetch y --target train"), "state   w/part_0"));
  EXPECT_TRUE(
      Succeeds(Graphrun("run f --feed x=[1,1,1] --target train --steps 2 --fetch y"), "[3, 4, 5]"));
}

TEST_F(FreezeCommandTest, FreezesAgainAGraphWhoseStateFillsItself) {
  ASSERT_TRUE(Succeeds(Freeze("tf1", "--fetch y --target train")));
  ASSERT_TRUE(Succeeds(Graphrun("freeze f --fetch y -o again")));
  EXPECT_TRUE(Succeeds(Graphrun("run again --feed x=[2,2,2] --fetch y"), "[2, 4, 6]"));
}

TEST_F(FreezeCommandTest, CutsTheGraphAtAnInput) {
  EXPECT_TRUE(Succeeds(Graphrun("freeze m --input b --fetch y -o f"), "input   b:0"));
  EXPECT_TRUE(ExitsWith(Graphrun("run f --feed x=[[1,2]] --fetch y"), 1, "'b"));
  EXPECT_TRUE(Succeeds(Graphrun("run f --feed x=[[1,2]] --feed b=[1,1] --fetch y"), "[[2, 3]]"));
}

TEST_F(FreezeCommandTest, WritesNothingAfterAnError) {
  EXPECT_TRUE(ExitsWith(Graphrun("freeze m --fetch y"), 2, "--out is required"));
  EXPECT_TRUE(ExitsWith(Graphrun("freeze m --fetch absent -o f"), 1, "absent"));
  EXPECT_TRUE(ExitsWith(Freeze("tf1/graph.pb", "--fetch y"), 1, "w/part_"));
  EXPECT_NE(Shell("test -e f").status, 0);
}

}  // namespace
}  // namespace graphrun::test
