// What `graphrun inspect` says of layers, and its page.
#include <nlohmann/json.hpp>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

std::string DenseModel(std::string_view input_shape) {
  return PlaceholderText("x", input_shape) + ConstText("w", "[4,3]", "float_val: 1") +
         ConstText("b", "[3]", "float_val: 1") +
         NodeText("dense/MatMul", "BatchMatMulV2", {"x", "w"}) +
         NodeText("dense/Add", "Add", {"dense/MatMul", "b"}) +
         NodeText("y", "Softmax", {"dense/Add"});
}

nlohmann::json DataOfPage(const std::string& page) {
  const std::string start = "id=\"data\">";
  const size_t begin = page.find(start) + start.size();
  return nlohmann::json::parse(page.substr(begin, page.find("</script>") - begin));
}

TEST_F(CliTest, InspectSumsUpTheLayers) {
  WriteModel(DenseModel("[?,4]"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect m"),
                       "Layers: 24 FLOPs for x:0 [1,4]\n"
                       "  name   kind           result  parameters  FLOPs\n"
                       "  dense  BatchMatMulV2  [1,3]           15     24\n"));
  const auto report = nlohmann::json::parse(Graphrun("inspect m --json --shape x=1000,4").out);
  EXPECT_EQ(report["flops"], 24000);
  EXPECT_EQ(report["flops_inputs"],
            R"([{"name": "x:0", "dtype": "float32", "shape": [1000, 4]}])"_json);
  EXPECT_EQ(report["layers"], R"([{"name": "dense", "op": "BatchMatMulV2", "dtype": "float32",
    "shape": [1000, 3], "parameter_count": 15, "flops": 24000}])"_json);
  EXPECT_TRUE(ExitsWith(Graphrun("inspect m --shape x=1,5"), 1, "does not fit"));
}

TEST_F(CliTest, InspectAsksForTheSizesThatFlopsNeed) {
  WriteModel(DenseModel("[?,?,4]"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect m"), "--shape"));
  EXPECT_TRUE(nlohmann::json::parse(Graphrun("inspect m --json").out)["flops"].is_null());
  EXPECT_TRUE(Succeeds(Graphrun("inspect m --shape x=1,500,4"), "12 kFLOPs"));
}

TEST_F(CliTest, InspectListsAllOfManyLayersOnlyWhenAsked) {
  std::string nodes = PlaceholderText("layer0/y", "[1,1]");
  for (int i = 1; i <= 50; ++i) {
    nodes += ConstText(StrCat("w", i), StrCat("[", i, ",", i + 1, "]"), "float_val: 1") +
             NodeText(StrCat("layer", i, "/y"), "MatMul",
                      {StrCat("layer", i - 1, "/y"), StrCat("w", i)});
  }
  WriteModel(nodes);
  const CommandResult brief = Graphrun("inspect m");
  EXPECT_TRUE(Succeeds(brief, "--layers lists them all"));
  EXPECT_EQ(brief.out.find("  layer41 "), std::string::npos);
  EXPECT_TRUE(
      Succeeds(Graphrun("inspect m --layers"), "  layer50  MatMul  [1,51]       2,550   5.1 k\n"));
}

TEST_F(CliTest, ThePageHasTheModelAndLoadsNothing) {
  WriteModel(DenseModel("[?,4]"));
  ASSERT_TRUE(Succeeds(Graphrun("inspect m --html page.html"), "Layers"));
  const std::string page = ReadFile(folder_.PathOf("page.html"));
  EXPECT_NE(page.find("default-src 'none'"), std::string::npos);
  const nlohmann::json dense = DataOfPage(page)["root"]["parts"][1];
  EXPECT_EQ(dense["label"], "dense");
  EXPECT_EQ(dense["result"], "float32 [1,3]");
  EXPECT_EQ(dense["parts"][0]["weights"], R"([["w", "float32 [4,3]"]])"_json);
  EXPECT_EQ(dense["parts"][1]["inputs"], "[[1, 0]]"_json);
  EXPECT_TRUE(ExitsWith(Graphrun("inspect m --html ./m"), 1, "would overwrite an input"));
}

TEST_F(CliTest, NamesOnThePageStayText) {
  const std::string markup = "</script><img src=x>";
  folder_.Write("<b>", PlaceholderText("x", "[2]") + NodeText("y", markup, {"x"}));
  ASSERT_TRUE(Succeeds(Graphrun("inspect '<b>' --html page.html")));
  const std::string page = ReadFile(folder_.PathOf("page.html"));
  EXPECT_EQ(page.find("<img"), std::string::npos);
  EXPECT_EQ(page.find("<b>"), std::string::npos);
  EXPECT_EQ(page.find("innerHTML"), std::string::npos);
  EXPECT_EQ(DataOfPage(page)["root"]["parts"][1]["about"], markup);
}

}  // namespace
}  // namespace graphrun::test
