// `graphrun inspect`, `shapes` and `bench`.
#include <nlohmann/json.hpp>

#include "tests/cli/cli_fixture.h"
#include "tests/support/scoped_variable.h"

namespace graphrun::test {
namespace {

nlohmann::json JsonOf(const CommandResult& result) {
  EXPECT_TRUE(Succeeds(result));
  return nlohmann::json::parse(result.out);
}

TEST_F(CliTest, ShapesListsEveryTensor) {
  EXPECT_EQ(JsonOf(Graphrun("shapes m --json")), R"({
    "x:0": {"dtype": "float32", "shape": [null, 2]},
    "b:0": {"dtype": "float32", "shape": [2]},
    "y:0": {"dtype": "float32", "shape": [null, 2]}})"_json);
  EXPECT_TRUE(Succeeds(Graphrun("shapes m --shape x=5,2"), "y:0  Add          float32 [5,2]\n"));
}

TEST_F(CliTest, ShapesLeavesOutATensorOfUnknownDtype) {
  WriteModel(NodeText("u", "Imaginary", {}) + NodeText("v", "Imaginary", {"u"}));
  EXPECT_FALSE(JsonOf(Graphrun("shapes m --json")).contains("u:0"));
}

TEST_F(CliTest, ShapesFailsOnAConflictAndInspectShowsIt) {
  WriteModel(PlaceholderText("a", "[2]") + PlaceholderText("b", "[3]") +
             NodeText("y", "Add", {"a", "b"}));
  EXPECT_TRUE(ExitsWith(Graphrun("shapes m"), 1, "INVALID_ARGUMENT: node 'y'"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect m"), "Shape conflicts\n  node 'y'"));
}

TEST_F(CliTest, InspectDescribesTheModel) {
  EXPECT_TRUE(Succeeds(Graphrun("inspect m"),
                       "m: text GraphDef, producer version 27\n"
                       "3 nodes, 2 parameters\n"));
  nlohmann::json report = JsonOf(Graphrun("inspect m --json"));
  EXPECT_EQ(report["parameter_count"], 2);
  EXPECT_EQ(report["outputs"], R"([{
    "name": "y:0", "op": "Add", "dtype": "float32", "shape": [null, 2],
    "inputs": [{"name": "x:0", "op": "Placeholder", "dtype": "float32", "shape": [null, 2],
                "required": true, "default": null, "inference_value": null, "holds": null,
                "features": []}],
    "initializers": [], "random_nodes": [], "missing_ops": []}])"_json);
}

TEST_F(CliTest, TheCommandThatInspectSuggestsWorksWhenPasted) {
  WriteModel(
      PlaceholderText("in/x", "[2]") + PlaceholderText("keep_prob", "[1]") +
      NodeText("v", "VariableV2", {}, "dtype=DT_FLOAT shape=[]") +
      ConstText("three", "[]", "float_val: 3") + NodeText("v/Assign", "Assign", {"v", "three"}) +
      NodeText("kept", "Mul", {"in/x", "keep_prob"}) + NodeText("a>b", "Mul", {"kept", "v"}));
  Save("in_x.npy", Vector<float>({1, 2}));
  const CommandResult report = Shell(
      StrCat("mv m \"it's a model\" && ", ShellWord(GraphrunBinary()), " inspect it* | tail -n 1"));
  EXPECT_TRUE(Succeeds(Shell(report.out), "[3, 6]")) << report.out;
}

TEST_F(CliTest, TextFromTheGraphIsEscaped) {
  WriteModel(PlaceholderText("x", "[2]") + NodeText("y", "Odd\x1b[2J\xff", {"x"}) +
             NodeText("z", "Identity", {"y"}));
  for (const char* command : {"inspect m", "shapes m", "run m --feed x=[1,2] --fetch z"}) {
    const CommandResult result = Graphrun(command);
    EXPECT_NE((result.out + result.err).find(R"(Odd\x1b[2J\xff)"), std::string::npos) << result.err;
    EXPECT_EQ((result.out + result.err).find_first_of("\x1b\xff"), std::string::npos);
  }
  EXPECT_EQ(JsonOf(Graphrun("inspect m --json"))["missing_ops"]["needed"][0]["op"],
            R"(Odd\x1b[2J\xff)");
}

TEST_F(CliTest, BenchMakesUpInputsAndSaysSo) {
  const CommandResult result = Graphrun("bench m --seconds 0 --threads 1 --shape x=7,2 --json");
  EXPECT_TRUE(ExitsWith(result, 0, "made up 'x:0': float32 [7,2]"));
  EXPECT_TRUE(ExitsWith(result, 0, "likeliest output, 'y:0'"));
  nlohmann::json report = JsonOf(result);
  EXPECT_TRUE(report["median_ms"].is_number());
  EXPECT_EQ(report["runs"], 3);
  EXPECT_EQ(report["threads"], 1);
  EXPECT_EQ(report["made_up_inputs"][0]["shape"], "[7, 2]"_json);
}

TEST_F(CliTest, BenchInitialisesTheOutputThatItChose) {
  WriteModel(PlaceholderText("x", "[2]") +
             NodeText("v", "VariableV2", {}, "dtype=DT_FLOAT shape=[]") +
             ConstText("one", "[]", "float_val: 1") + NodeText("v/Assign", "Assign", {"v", "one"}) +
             NodeText("y", "Mul", {"x", "v"}));
  EXPECT_TRUE(Succeeds(Graphrun("bench m --seconds 0"), "median"));
}

TEST_F(CliTest, BenchProfilesAndTracesEachStep) {
  WriteModel(PlaceholderText("x", "[3,2]") + ConstText("w", "[2,5]", "float_val: 1") +
             NodeText("p", "MatMul", {"x", "w"}) + NodeText("y", "Softmax", {"p"}));
  nlohmann::json report = JsonOf(Graphrun("bench m --seconds 0 --profile --trace t.json --json"));
  ASSERT_EQ(report["steps"].size(), 2);
  EXPECT_EQ(report["steps"][0]["name"], "p");
  EXPECT_EQ(report["steps"][0]["calls"], 1);
  EXPECT_EQ(report["steps"][0]["flops"], 2 * 3 * 2 * 5);
  EXPECT_EQ(report["steps"][0]["bytes"], 4 * (6 + 10 + 15));
  EXPECT_EQ(report["ops"].size(), 2);
  nlohmann::json events = nlohmann::json::parse(ReadFile(folder_.PathOf("t.json")))["traceEvents"];
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[1]["name"], "Softmax");
  EXPECT_EQ(events[1]["args"]["node"], "y");
  EXPECT_TRUE(Succeeds(Graphrun("bench m --seconds 0 --profile"), "GFLOP/s"));
}

TEST_F(CliTest, BenchShowsThePriceOfAPrecision) {
  // 1.01 is 1.0078125 in bfloat16, so each product is off by 0.217%.
  WriteModel(PlaceholderText("x", "[1,32]") + ConstText("w", "[32,32]", "float_val: 1.01") +
             NodeText("y", "MatMul", {"x", "w"}));
  Save("x.npy", Tensor::FromValues<float>({1, 32}, std::vector<float>(32, 1)));
  const std::string bench = "bench m --seconds 0 --feed x=x.npy --fetch y ";
  EXPECT_TRUE(Succeeds(Graphrun(bench + "--precision bfloat16"), "0.22% relative error"));
  const auto report = nlohmann::json::parse(Graphrun(bench + "--precision bfloat16 --json").out);
  EXPECT_NEAR(report["against_float32"]["y:0"]["relative_error"], 0.00217, 1e-5);

  const ScopedVariable variable("GRAPHRUN_PRECISION", "BFloat16");
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed x=x.npy --fetch y"), "32.25"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed x=x.npy --fetch y --precision float32"), "32.3"));
  EXPECT_TRUE(ExitsWith(Graphrun(bench + "--precision int4"), 2, "int8"));
  const ScopedVariable wrong("GRAPHRUN_PRECISION", "half");
  EXPECT_TRUE(
      ExitsWith(Graphrun(bench), 1, "GRAPHRUN_PRECISION must be float32, bfloat16 or int8"));
}

TEST_F(CliTest, BenchUsesTheFeedsAndTargetsGiven) {
  const CommandResult result = Graphrun("bench m --seconds 0 --feed 'x=[[1,2]]' --target y");
  EXPECT_TRUE(Succeeds(result, "median"));
  EXPECT_EQ(result.err, "");
}

TEST_F(CliTest, AReportStaysOutOfAGraphOnStandardOutput) {
  ASSERT_TRUE(Succeeds(Graphrun("grad m --of y --wrt x -o g.pb"), "gradients/"));
  EXPECT_EQ(Graphrun("grad m --of y --wrt x -o /dev/stdout | cat").out,
            ReadFile(folder_.PathOf("g.pb")));
}

}  // namespace
}  // namespace graphrun::test
