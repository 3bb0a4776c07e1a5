#include "tests/support/run_command.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

// As the op's first version wrote it, without attrs.
constexpr char kGraph[] = R"(
  node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT32 } } }
  node { name: 'zeroed' op: 'ZeroOut' input: 'x' })";

TEST(PluginFlag, RunsACustomOp) {
  const ScratchFolder folder;
  const std::string model = folder.Write("model.pbtxt", kGraph);
  const auto run = [&model](const std::string& feed, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"run", model, "--feed", feed, "--fetch", "zeroed"});
    return RunGraphrun(flags);
  };
  const std::vector<std::string> plugin = {"--plugin", GRAPHRUN_ZERO_OUT_PLUGIN};
  EXPECT_TRUE(Succeeds(run("x=[4,5,6]", plugin), "[4, 0, 0]"));
  EXPECT_TRUE(ExitsWith(run("x=[[4]]", plugin), 1, "node 'zeroed' (ZeroOut): expected rank 1"));
  EXPECT_TRUE(ExitsWith(run("x=[4]", {}), 1, "unknown op ZeroOut"));
  EXPECT_TRUE(ExitsWith(run("x=[4]", {"--plugin", model}), 1, "cannot load plugin"));
}

}  // namespace
}  // namespace graphrun::test
