// What the commands say of a StableHLO module. Its results are held by the cases of
// testdata/graphs.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

class ModuleTest : public CliTest {
 protected:
  static std::string FileOf(std::string_view folder, std::string_view name = "graph.pbtxt") {
    return ShellWord(SourcePath(StrCat("testdata/", folder, "/", name)));
  }

  CommandResult RunWith(std::string_view folder, std::string_view arguments) const {
    return Graphrun(StrCat("run ", FileOf(folder), " --fetch y ", arguments));
  }
};

TEST_F(ModuleTest, AWrongShapeNamesItsArgument) {
  EXPECT_TRUE(ExitsWith(RunWith("graphs/stablehlo/wrong_shape_v9", "--feed x0=[1,2,3]"), 1,
                        "INVALID_ARGUMENT: node 'y/argument_0/EnsureShape' (EnsureShape): input "
                        "must have shape [2], found [3]"));
}

TEST_F(ModuleTest, AFailedAssertionHasItsNumbersInItsMessage) {
  const std::string folder = "graphs/stablehlo/failed_assertion_v9";
  EXPECT_TRUE(Succeeds(RunWith(folder, "--feed x0=[1,2]"), "[1, 2]"));
  EXPECT_TRUE(ExitsWith(RunWith(folder, "--feed x0=[1,2,3]"), 1, "[Halving ] [3] [ leaves ] [1]"));
}

TEST_F(ModuleTest, CheckNamesEachCustomCallWithinBranchesAndComposites) {
  const CommandResult result = Graphrun("check " + FileOf("refused_modules/unknown_calls_v9"));
  EXPECT_EQ(result.status, 1);
  EXPECT_NE(result.out.find("lacks custom call 'first_kernel', custom call 'second_kernel'"),
            std::string::npos)
      << result.out;
}

TEST_F(ModuleTest, OneForSeveralDevicesIsRefused) {
  EXPECT_TRUE(ExitsWith(RunWith("refused_modules/two_devices_v9", "--feed x0=[1,2]"), 1,
                        "stablehlo.all_reduce: it needs several devices"));
}

TEST_F(ModuleTest, CallsAndTuplesCannotGrowWithoutBound) {
  EXPECT_TRUE(
      ExitsWith(RunWith("refused_modules/doubling_calls_v9", "--feed x0=[1,2] --max-nodes 1000"), 1,
                "too large with its calls inlined"));
  EXPECT_TRUE(ExitsWith(RunWith("refused_modules/nested_tuples_v9", "--feed x0=[1,2]"), 1,
                        "nested too deeply"));
}

TEST_F(ModuleTest, ShapesFollowThroughAPolymorphicOne) {
  const CommandResult result =
      Graphrun("shapes --shape x0=5,4 " + FileOf("graphs/jax0.10/best_of_each_v10"));
  ASSERT_TRUE(Succeeds(result));
  const size_t line = result.out.find("\ny:0 ") + 1;
  EXPECT_TRUE(
      result.out.substr(line, result.out.find('\n', line) - line).ends_with("float32 [5,2]"));
}

TEST_F(ModuleTest, AFrozenOneKeepsItsMeaning) {
  const std::string folder = "graphs/jax0.10/not_numbers_v10";
  const std::string feed = "--feed x0=" + FileOf(folder, "in0.npy");
  ASSERT_TRUE(Succeeds(Graphrun("freeze --fetch y -o frozen.pb " + FileOf(folder))));
  ASSERT_TRUE(Succeeds(Graphrun("run frozen.pb --fetch y=y.npy " + feed)));
  const std::string want = ReadFile(SourcePath(StrCat("testdata/", folder, "/out0.npy")));
  EXPECT_TRUE(TensorsMatch(Load("y.npy"), ValueOf(ParseNpy(want))));
}

}  // namespace
}  // namespace graphrun::test
