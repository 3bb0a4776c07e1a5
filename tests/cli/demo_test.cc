// The model and the scripts behind `make demo`.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

CommandResult Demo(const std::string& drawing) {
  return RunCommand({"env", StrCat("GRAPHRUN=", GraphrunBinary()),
                     SourcePath("examples/digits/demo.sh"), drawing});
}

TEST(DemoTest, ReadsEveryDigit) {
  for (int digit = 0; digit < 10; ++digit) {
    const CommandResult result =
        Demo(SourcePath(StrCat("examples/digits/drawings/", digit, ".txt")));
    EXPECT_TRUE(Succeeds(result, StrCat("reads the digit ", digit, ".")));
    EXPECT_TRUE(Succeeds(result, "% ===================="));
  }
}

TEST(DemoTest, RefusesADrawingThatIsTooLarge) {
  const ScratchFolder folder;
  EXPECT_TRUE(ExitsWith(Demo(folder.Write("wide.txt", "\n............#\n")), 1, "wide.txt:2"));
}

}  // namespace
}  // namespace graphrun::test
