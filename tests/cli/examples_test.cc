// The scripts of examples/fine_tune and examples/saliency.
#include <algorithm>

#include "runtime/model/model.h"
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

class ExamplesTest : public CliTest {
 protected:
  CommandResult Script(std::string_view path, const std::string& argument) const {
    return RunCommand({"env", StrCat("GRAPHRUN=", GraphrunBinary()), SourcePath(path), argument});
  }
};

std::vector<std::string> NodesOf(const std::string& path) {
  const Model model = ValueOf(LoadModel(path));
  std::vector<std::string> nodes;
  for (const Node* node : model.graph->nodes()) nodes.push_back(node->DebugString());
  std::ranges::sort(nodes);
  return nodes;
}

TEST_F(ExamplesTest, FineTuningLowersTheLossAndEndsWithTheOriginalNodes) {
  const CommandResult result = Script("examples/fine_tune/fine_tune.sh", folder_.path());
  ASSERT_TRUE(Succeeds(result));
  const auto loss_at = [&result](int epoch) {
    const std::string mark = StrCat("epoch ", epoch, "/20  loss ");
    return std::stod(result.out.substr(result.out.find(mark) + mark.size()));
  };
  EXPECT_LT(loss_at(20), loss_at(2) / 10);

  const std::string all_right = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n";
  EXPECT_EQ(result.out.find(all_right), result.out.size() - all_right.size()) << result.out;
  EXPECT_EQ(NodesOf(folder_.PathOf("model.pb")), NodesOf(SourcePath("examples/digits/model.pb")));
}

// Ink that closes the left side of a 3 would make an 8 of it.
TEST_F(ExamplesTest, SaliencySpeaksAgainstClosingAThree) {
  const CommandResult result =
      Script("examples/saliency/saliency.sh", SourcePath("examples/digits/drawings/3.txt"));
  ASSERT_TRUE(Succeeds(result, "reads the digit 3."));
  EXPECT_EQ(std::ranges::count(result.out, '\n'), 14);
  constexpr size_t kMapStart = 30;
  constexpr size_t kLineLength = kMapStart + 25;
  const size_t first_row = result.out.find("\n\n") + 2;
  std::string left_side;
  for (int row = 3; row < 9; ++row) {
    left_side += result.out.substr(first_row + row * kLineLength + kMapStart, 12);
  }
  EXPECT_GT(std::ranges::count(left_side, '-'), 2 * std::ranges::count(left_side, '+'))
      << result.out;
}

}  // namespace
}  // namespace graphrun::test
