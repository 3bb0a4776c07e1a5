// The cases of testdata/graphs, which TensorFlow's releases wrote and evaluated.
#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "compat/case_file.h"
#include "compat/check.h"
#include "compat/convert.h"
#include "compat/verify.h"
#include "runtime/io/file_system.h"
#include "runtime/io/staged_folder.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::compat {
namespace {

using test::ValueOf;

std::string GraphsFolder() { return test::SourcePath("testdata/graphs"); }

void ExpectCasePasses(const std::string& folder, const SessionOptions& session = {}) {
  for (const Verdict& verdict : VerifyCase(folder, {.session = session})) {
    EXPECT_EQ(verdict.failure, "") << verdict.check;
  }
}

TEST(SavedGraphsTest, CoverEnoughReleases) {
  EXPECT_GE(ValueOf(FindCases(GraphsFolder())).size(), 100);
  EXPECT_GE(ListFolder(GraphsFolder()).size(), 5);
}

// The parameter is a release's folder.
class SavedGraphTest : public ::testing::TestWithParam<std::string> {
 protected:
  std::vector<std::string> Cases() const {
    return ValueOf(FindCases(JoinPath(GraphsFolder(), GetParam())));
  }

  // A copy of the case, and the path of its model.
  std::pair<std::string, std::string> CopyOf(const std::string& folder) const {
    const std::string copy = scratch_.PathOf(NameOf(folder));
    EXPECT_TRUE(CopyPath(folder, copy).ok());
    return {copy, JoinPath(copy, ValueOf(ReadCase(copy)).model)};
  }

  test::ScratchFolder scratch_;
};

TEST_P(SavedGraphTest, GivesTheOriginalAnswers) {
  for (const std::string& folder : Cases()) {
    SCOPED_TRACE(folder);
    ExpectCasePasses(folder);
    ExpectCasePasses(folder, {.optimize = false});
    EXPECT_EQ(ValueOf(CheckModel(JoinPath(folder, ValueOf(ReadCase(folder)).model), {}))
                  .Count(Severity::kError),
              0);
  }
}

TEST_P(SavedGraphTest, GivesThemOnceUpgraded) {
  for (const std::string& folder : Cases()) {
    SCOPED_TRACE(folder);
    const auto [copy, model] = CopyOf(folder);
    ASSERT_OK(ConvertModel(model, {.upgrade = true}).status());
    ExpectCasePasses(copy);
    for (const Finding& finding :
         ValueOf(CheckModel(model, {.strict = true, .runs = false})).Sorted()) {
      EXPECT_TRUE(finding.kind == "changed-answer" || finding.kind == "versions" ||
                  finding.kind == kUntried)
          << finding.DebugString();
    }
    EXPECT_TRUE(ValueOf(ConvertModel(model, {.upgrade = true})).Sorted().empty());
  }
}

TEST_P(SavedGraphTest, LosesNothingInText) {
  for (const std::string& folder : Cases()) {
    SCOPED_TRACE(folder);
    const std::string direct = scratch_.PathOf("direct.pb");
    const std::string text = scratch_.PathOf("text.pbtxt");
    const std::string back = scratch_.PathOf("back.pb");
    const std::string model = JoinPath(folder, ValueOf(ReadCase(folder)).model);
    ASSERT_OK(ConvertModel(model, {.out = direct}).status());
    ASSERT_OK(ConvertModel(model, {.out = text}).status());
    ASSERT_OK(ConvertModel(text, {.out = back}).status());
    EXPECT_TRUE(test::ReadFile(back) == test::ReadFile(direct));
    if (model.ends_with("graph.pb")) {
      EXPECT_EQ(std::filesystem::file_size(back), std::filesystem::file_size(model));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Releases, SavedGraphTest, ::testing::ValuesIn(ListFolder(GraphsFolder())));

}  // namespace
}  // namespace graphrun::compat
