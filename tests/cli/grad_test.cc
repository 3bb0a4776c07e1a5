// graphrun grad, without --minimize
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

class GradTest : public CliTest {
 protected:
  // y = x * w, where the checkpoint has w = [1, 2, 3].
  static std::string SavedModel() { return ShellWord(SourcePath("testdata/models/tf2")); }

  CommandResult CheckCubes(std::string_view flags) const {
    WriteModel(PlaceholderText("x", "[?,2]") + PlaceholderText("z", "[2]") +
               NodeText("right", "Cube", {"x"}, "") + NodeText("wrong", "WrongCube", {"z"}, ""));
    return Graphrun(
        StrCat("grad m --check --plugin ", ShellWord(GRAPHRUN_CUBE_PLUGIN), " ", flags));
  }
};

TEST_F(GradTest, WritesAGraphAndNamesItsGradients) {
  EXPECT_TRUE(Succeeds(Graphrun("grad m --of y --wrt b -o g"), "b  gradients/b/gradient:0"));
  EXPECT_TRUE(Succeeds(Graphrun("run g --feed x=[[1,2],[3,4],[5,6]] --fetch gradients/b/gradient"),
                       "[3, 3]"));
  EXPECT_TRUE(Succeeds(Graphrun("grad m --of y --initial x --wrt b -o g --json"),
                       R"("b": "gradients/b/gradient:0")"));
  EXPECT_TRUE(
      Succeeds(Graphrun("run g --feed x=[[1,2],[3,4]] --fetch gradients/b/gradient"), "[4, 6]"));
}

TEST_F(GradTest, GivesZerosOnlyOnRequest) {
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --of x --wrt b -o g"), 1, "no gradient reaches 'b:0'"));
  ASSERT_TRUE(Succeeds(Graphrun("grad m --of x --wrt b --zeros -o g")));
  EXPECT_TRUE(Succeeds(Graphrun("run g --fetch gradients/b/gradient"), "[0, 0]"));
}

TEST_F(GradTest, TakesTheKeysAndTheCheckpointOfASavedModel) {
  ASSERT_TRUE(Succeeds(Graphrun(StrCat("grad ", SavedModel(), " --of y --wrt x -o g"))));
  EXPECT_TRUE(Succeeds(Graphrun("run g --feed serving_default_x=[[7,8,9]] "
                                "--fetch gradients/serving_default_x/gradient"),
                       "[[1, 2, 3]]"));
  EXPECT_TRUE(Succeeds(
      Graphrun(StrCat("grad ", SavedModel(), " --of y --wrt x --wrt w --feed x=[[7,8,9]] --check")),
      "ok  w"));
}

TEST_F(GradTest, RefusesWrongUsage) {
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --of y -o g"), 2, "--wrt is required"));
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --of y --wrt x"), 2, "--out is required"));
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --of y --wrt x -o g --check"), 2, "excludes"));
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --of y --wrt x -o g --order 2"), 2, "requires --check"));
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --of y --of y --initial x --wrt x -o g"), 2, "--initial"));
}

TEST_F(GradTest, CheckPassesARightGradientOnMadeUpInputs) {
  const CommandResult result = CheckCubes("--of right --wrt x --shape x=3,2 --order 2");
  EXPECT_TRUE(Succeeds(result, "order 1"));
  EXPECT_TRUE(Succeeds(result, "ok  incoming gradient of right  order 2"));
  EXPECT_TRUE(ExitsWith(result, 0, "made up 'x:0': float32 [3,2]"));
}

TEST_F(GradTest, CheckFindsAWrongGradientAndItsWorstElement) {
  const std::string flags = "--of right --of wrong --wrt x --wrt z --feed z=[0,5]";
  const CommandResult text = CheckCubes(flags);
  EXPECT_TRUE(ExitsWith(text, 1, "differs from finite differences"));
  EXPECT_TRUE(text.out.starts_with("ok        x")) << text.out;
  EXPECT_NE(text.out.find("element 1:", text.out.find("MISMATCH  z")), std::string::npos);

  const CommandResult json = CheckCubes(flags + " --json");
  EXPECT_EQ(json.status, 1);
  EXPECT_TRUE(json.out.starts_with("{\n  \"passed\": false")) << json.out;
  EXPECT_NE(json.out.find("\"error\": 0.333"), std::string::npos) << json.out;
}

}  // namespace
}  // namespace graphrun::test
