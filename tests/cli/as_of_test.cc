// --as-of, in the commands that take it.
#include <nlohmann/json.hpp>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

std::string SignModel() { return PlaceholderText("x", "[1]") + NodeText("y", "Sign", {"x"}); }

TEST_F(CliTest, AsOfTakesAReleaseOrTheProducer) {
  WriteModel(SignModel());
  const std::string run = "run m --feed 'x=[nan]' --fetch y ";
  EXPECT_TRUE(Succeeds(Graphrun(run), "[nan]"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--as-of 2.3.1"), "[0]"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--as-of producer"), "[0]"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + "--as-of 1.16"), 2, "expected a release"));
  folder_.Write("m", SignModel());
  EXPECT_TRUE(ExitsWith(Graphrun(run + "--as-of producer"), 1, "the graph has no version"));
}

TEST_F(CliTest, AsOfProducerPrefersTheReleaseThatAMetaGraphNames) {
  folder_.Write(
      "m", StrCat("meta_info_def { tensorflow_version: '2.3.0' } graph_def { ", SignModel(), " }"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed 'x=[nan]' --fetch y --as-of producer"), "[0]"));
  EXPECT_TRUE(Succeeds(Graphrun("plan m --fetch y --as-of producer"), "IsNan"));
}

TEST_F(CliTest, ACaseKeepsItsRelease) {
  WriteModel(SignModel());
  ASSERT_TRUE(Succeeds(Graphrun("record m --feed 'x=[nan]' --fetch y --as-of 1.14 -o old")));
  EXPECT_EQ(nlohmann::json::parse(ReadFile(folder_.PathOf("old/case.json")))["as_of"], "1.14");
  EXPECT_TENSOR(Load("old/out0.npy"), Vector({0.0F}));
  EXPECT_TRUE(Succeeds(Graphrun("verify old --as-of 2.4")));

  ASSERT_TRUE(Succeeds(Graphrun("record m --feed 'x=[nan]' --fetch y -o new")));
  EXPECT_EQ(Graphrun("verify new --as-of 1.14").status, 1);
}

}  // namespace
}  // namespace graphrun::test
