// --ignore-unknown-attrs and --ignore-missing-gradients
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

using OptOutTest = CliTest;

TEST_F(OptOutTest, AnUnknownAttrRunsOnlyOnRequest) {
  WriteModel(ConstText("x", "[]", "float_val: 2") +
             NodeText("y", "Neg", {"x"}, "T=DT_FLOAT gain=3"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y"), 1, "--ignore-unknown-attrs"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --fetch y --ignore-unknown-attrs"), "-2"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect m"), "gain=3"));
  for (const char* command : {"check m", "convert m --upgrade -o new.pb"}) {
    EXPECT_EQ(Graphrun(command).status, 1) << command;
    EXPECT_TRUE(Succeeds(Graphrun(StrCat(command, " --ignore-unknown-attrs")), "gain"));
  }
}

TEST_F(OptOutTest, AMissingGradientIsReplacedOnlyOnRequest) {
  WriteModel(ConstText("w", "[1]", "float_val: 2") + R"(
      node { name: 'y' op: 'Square' input: 'w' attr { key: 'T' value { type: DT_FLOAT } }
             attr { key: '_gradient_op_type' value { s: 'Mine' } } })");
  for (const char* form : {"-o g", "--check", "--minimize -o t"}) {
    const std::string command = StrCat("grad m --of y --wrt w ", form);
    EXPECT_TRUE(ExitsWith(Graphrun(command), 1, "--ignore-missing-gradients"));
    EXPECT_TRUE(Succeeds(Graphrun(command + " --ignore-missing-gradients")));
  }
}

}  // namespace
}  // namespace graphrun::test
