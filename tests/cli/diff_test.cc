// `graphrun diff`, and what else finds where a model goes wrong.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

class DiffCommandTest : public CliTest {
 protected:
  DiffCommandTest() {
    EXPECT_TRUE(
        Succeeds(Shell("cp -R " + ShellWord(SourcePath("testdata/models/tf2")) + " saved")));
  }

  // Like 'm', with other names and with this bias.
  void WriteExport(const std::string& name, const std::string& bias,
                   const std::string& sum = "sum") const {
    folder_.Write(name, PlaceholderText("input", "[?,2]") +
                            ConstText("bias", "[2]", "float_val: " + bias) +
                            NodeText(sum, "AddV2", {"input", "bias"}));
  }

  nlohmann::json Json(const std::string& arguments) const {
    return nlohmann::json::parse(Graphrun(arguments + " --json").out);
  }
};

TEST_F(DiffCommandTest, SaysWhereTwoModelsPartWays) {
  WriteExport("other", "[10, 21]");
  const CommandResult result = Graphrun("diff m other --feed 'x=[[2,0]]'");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err, "");
  EXPECT_TRUE(
      result.out.ends_with("They part ways at y:0 -> sum:0 (AddV2)\n"
                           "  relative error 0.043; 1 of 2 elements differ, by up to 1\n"
                           "  op y -> sum: Add became AddV2\n"
                           "  weight b -> bias: [10, 20] became [10, 21]\n"))
      << result.out;
  const nlohmann::json report = Json("diff m other");
  EXPECT_EQ(report["same"], false);
  EXPECT_EQ(report["first"]["a"], "y:0");
  EXPECT_EQ(report["first"]["b"], "sum:0");
  EXPECT_TRUE(Succeeds(Graphrun("diff m other --rtol 0.1"), "They are the same."));
}

TEST_F(DiffCommandTest, AFrozenModelIsTheSame) {
  ASSERT_TRUE(Succeeds(Graphrun("freeze saved -o frozen.pb")));
  for (const std::string models : {"saved frozen.pb", "frozen.pb saved"}) {
    const nlohmann::json report = Json("diff " + models);
    EXPECT_EQ(report["same"], true) << report;
    EXPECT_TRUE(report["first"].is_null());
    EXPECT_FALSE(report["tensors"].empty());
  }
}

TEST_F(DiffCommandTest, ComparesTwoPrecisions) {
  WriteModel(PlaceholderText("x", "[?,64]") +
             ConstText("w", "[64,64]", "float_val: [0.3, -0.7, 0.11]") +
             NodeText("a", "Abs", {"x"}) + NodeText("product", "MatMul", {"a", "w"}) +
             NodeText("y", "Softmax", {"product"}));
  const nlohmann::json report = Json("diff m --b precision=bfloat16 --fetch product");
  EXPECT_EQ(report["first"]["a"], "product:0") << report;
  EXPECT_TRUE(Succeeds(Graphrun("diff m --b precision=bfloat16 --fetch product --rtol 0.02")));
}

TEST_F(DiffCommandTest, ComparesTwoDevices) {
  const auto device =
      std::filesystem::path(GraphrunBinary()).parent_path() / "tests/libsim_device.so";
  EXPECT_TRUE(Succeeds(Graphrun("diff saved --b device=gpu --plugin " + ShellWord(device.string())),
                       "the same"));
}

TEST_F(DiffCommandTest, ComparesTwoReleases) {
  WriteModel(PlaceholderText("x", "[2]") + NodeText("sign", "Sign", {"x"}) +
             NodeText("y", "Exp", {"sign"}));
  EXPECT_EQ(Json("diff m --a as-of=1.14 --feed 'x=[1,nan]'")["first"]["a"], "sign:0");
  EXPECT_EQ(Json("diff m --a as-of=1.14 --feed 'x=[1,2]'")["same"], true);
}

TEST_F(DiffCommandTest, ComparesTwoBuildsOfAPlugin) {
  WriteModel(PlaceholderText("x", "[2]") + NodeText("cubed", "Cube", {"x"}, "") +
             NodeText("y", "Neg", {"cubed"}));
  const std::string first = "diff m --a plugin=" + ShellWord(GRAPHRUN_CUBE_PLUGIN);
  EXPECT_EQ(Json(first + " --b plugin=" + ShellWord(GRAPHRUN_MISBUILT_CUBE_PLUGIN))["first"]["a"],
            "cubed:0");
  EXPECT_EQ(Json(first + " --b plugin=" + ShellWord(GRAPHRUN_CUBE_PLUGIN))["same"], true);
}

TEST_F(DiffCommandTest, ThePageHoldsNamesAsText) {
  WriteExport("<img src=x>", "[10, 21]");
  EXPECT_EQ(Graphrun("diff m '<img src=x>' --html page.html").status, 1);
  const std::string page = ReadFile(folder_.PathOf("page.html"));
  EXPECT_NE(page.find("\\u003cimg src=x>"), std::string::npos);
  EXPECT_EQ(page.find("<img"), std::string::npos);
  EXPECT_TRUE(ExitsWith(Graphrun("diff saved m --html ./m"), 1, "would overwrite an input"));
}

TEST_F(DiffCommandTest, RefusesWhatItCannotCompare) {
  EXPECT_TRUE(ExitsWith(Graphrun("diff m"), 2, "nothing to compare"));
  EXPECT_TRUE(ExitsWith(Graphrun("diff m --b colour=red"), 2, "no setting 'colour'"));
  EXPECT_TRUE(ExitsWith(Graphrun("diff m --b device=tpu"), 2, "cpu or gpu"));
  EXPECT_TRUE(ExitsWith(Graphrun("diff m m --rtol -1"), 2, "a number from 0"));
  EXPECT_TRUE(ExitsWith(Graphrun("diff m absent"), 1, "NOT_FOUND: model B"));
}

TEST_F(DiffCommandTest, ACaseKeepsKeysAndHoldsANewModel) {
  ASSERT_TRUE(Succeeds(Graphrun("record saved --feed 'x=[[1,1,2]]' -o cases/saved")));
  const nlohmann::json spec =
      nlohmann::json::parse(ReadFile(folder_.PathOf("cases/saved/case.json")));
  EXPECT_TRUE(spec["feeds"].contains("x") && spec["fetches"].contains("y")) << spec;
  ASSERT_TRUE(Succeeds(Graphrun("freeze saved -o frozen.pb")));
  EXPECT_TRUE(Succeeds(Graphrun("verify cases/saved --model frozen.pb"), "passed: run 1/1"));
}

TEST_F(DiffCommandTest, VerifySaysWhereANewModelPartsFromTheCase) {
  ASSERT_TRUE(Succeeds(Graphrun("record m --feed 'x=[[1,2]]' --fetch y -o case")));
  WriteExport("renamed", "[10, 20]");
  EXPECT_TRUE(Succeeds(Graphrun("verify case --model renamed"), "passed: run 1/1; shapes 1/1"));
  WriteExport("changed", "[10, 21]");
  const CommandResult result = Graphrun("verify case --model changed --junit report.xml");
  EXPECT_EQ(result.status, 1);
  EXPECT_NE(result.out.find("They part ways at y:0 -> sum:0"), std::string::npos) << result.out;
  EXPECT_NE(ReadFile(folder_.PathOf("report.xml")).find("y:0 -&gt; sum:0"), std::string::npos);
}

TEST_F(DiffCommandTest, EachStepOfAPlanIsListedAndCanBeFetched) {
  const nlohmann::json shapes = Json("shapes saved");
  const nlohmann::json steps = Json("plan saved")["steps"];
  ASSERT_FALSE(steps.empty());
  for (const nlohmann::json& step : steps) {
    const std::string name = step["name"];
    EXPECT_NE(name.find('/'), std::string::npos);
    EXPECT_TRUE(shapes.contains(name + ":0")) << name;
    EXPECT_TRUE(Succeeds(Graphrun("run saved --feed 'x=[[1,1,2]]' --fetch " + name), name));
  }
}

TEST_F(DiffCommandTest, CheckNumericsStopsARun) {
  const std::string run = "run m --check-numerics --fetch y --feed ";
  EXPECT_TRUE(Succeeds(Graphrun(run + "'x=[[1,2]]'"), "[[11, 22]]"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + "'x=[[1,nan]]'"), 1, "the feed for 'x:0' holds NaN"));
}

TEST_F(DiffCommandTest, TheGateExamplePassesTheSameModelAndStopsAnother) {
  const std::string digits = ShellWord(SourcePath("examples/digits/model.pb"));
  ASSERT_TRUE(Succeeds(
      Graphrun(StrCat("record ", digits, " --fetch probabilities -o cases/3 --feed \"drawing=$(",
                      ShellWord(SourcePath("examples/digits/pixels.sh")), " ",
                      ShellWord(SourcePath("examples/digits/drawings/3.txt")), ")\""))));
  const std::string gate = StrCat("GRAPHRUN=", ShellWord(GraphrunBinary()), " ",
                                  ShellWord(SourcePath("examples/ci_gate/gate.sh")), " ", digits);
  EXPECT_TRUE(Succeeds(Shell(StrCat(gate, " ", digits, " cases reports")), "may be released"));

  ASSERT_TRUE(Succeeds(Graphrun(StrCat("convert ", digits, " -o changed.pbtxt"))));
  ASSERT_TRUE(Succeeds(Shell("sed -i 's/op: \"Relu\"/op: \"Elu\"/' changed.pbtxt")));
  const CommandResult stopped = Shell(gate + " changed.pbtxt cases reports");
  EXPECT_TRUE(ExitsWith(stopped, 1, "Failed: cases diff"));
  EXPECT_NE(stopped.out.find("Relu became Elu"), std::string::npos) << stopped.out;
  EXPECT_TRUE(std::filesystem::exists(folder_.PathOf("reports/diff.html")));
}

}  // namespace
}  // namespace graphrun::test
