// The ops of Grappler's remapper, which are lowered when their graph is loaded.
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export.h"
#include "tests/runtime/passes/pass_fixture.h"
#include "tests/support/node_text.h"

namespace graphrun::test {
namespace {

class LoweringTest : public Passes {
 protected:
  using Words = std::vector<std::string>;

  static std::shared_ptr<const Graph> Reloaded(const Graph& graph) {
    const GraphFile file = ValueOf(GraphFile::ParseBinary(ValueOf(ExportGraph(graph))));
    return std::make_shared<const Graph>(ValueOf(ImportGraph(file)));
  }

  StatusOr<std::vector<Tensor>> RunLoaded(const Words& fetches) {
    return Session(Reloaded(*g.get())).Run(feeds, fetches);
  }

  void ExpectAlike(const std::string& fused, const std::string& plain) {
    EXPECT_TENSOR(ValueOf(RunLoaded({fused}))[0], ValueOf(g.Run(feeds, {plain}))[0], 1e-4) << plain;
  }

  std::string Fused(const std::string& op, const Words& inputs, const Words& steps,
                    AttrMap attrs = {}) {
    attrs.Set("fused_ops", steps);
    attrs.Set("num_args", std::ssize(inputs) - 2);
    if (op == "_FusedConv2D") {
      attrs.Set("TArgs", DataTypeVector(inputs.size() - 2, DT_FLOAT));
      attrs.Set("num_host_args", 0);
    }
    return g.Add(StrCat("fused_", g.get()->num_nodes()), op, inputs, attrs);
  }
};

TEST_F(LoweringTest, AProductIsFollowedByEachActivation) {
  const Words inputs = {g.Const(Values<float>({1, 1}, {2})),
                        g.Const(Values<float>({2, 1}, {-1, 0.25})),
                        g.Const(Vector<float>({0.5, 0.5}))};
  // Of -1.5 and 1.
  const std::pair<const char*, std::vector<double>> results[] = {
      {"Relu", {0, 1}},
      {"Elu", {-0.7768698, 1}},
      {"LeakyRelu", {-0.75, 1}},
      {"GeluExact", {-0.1002108, 0.8413447}},
      {"GeluApproximate", {-0.1004284, 0.841192}},
      {"_FusedHardSwish", {-0.375, 0.6666667}},
      {"_MklSwish", {-0.2736383, 0.7310586}},
      {"_MklFusedMish", {-0.2980997, 0.8650984}},
  };
  for (const auto& [activation, values] : results) {
    const std::string y = Fused("_FusedMatMul", inputs, {"BiasAdd", activation},
                                {{"transpose_b", true}, {"leakyrelu_alpha", 0.5F}});
    EXPECT_TENSOR(ValueOf(RunLoaded({y}))[0], Numbers(DT_FLOAT, {1, 2}, values)) << activation;
  }
}

TEST_F(LoweringTest, ConvolutionsEqualTheirPartsInEitherLayout) {
  const std::string x = Feed("x", {2, 4, 4, 4});
  const std::string filter = Random({3, 3, 4, 4});
  const std::string bias = Random({4});
  const std::string scale = Random({4});
  const std::string variance = g.Op("Exp", {Random({4})});
  for (const char* format : {"NHWC", "NCHW"}) {
    AttrMap attrs = kSame;
    attrs.Set("data_format", format);
    const std::string convolved = g.Op("Conv2D", {x, filter}, attrs);
    ExpectAlike(
        Fused("_FusedConv2D", {x, filter, bias, x}, {"BiasAdd", "Add", "Relu6"}, attrs),
        g.Op("Relu6",
             {g.Op("Add", {g.Op("BiasAdd", {convolved, bias}, {{"data_format", format}}), x})}));
    ExpectAlike(
        Fused("_FusedConv2D", {x, filter, scale, bias, scale, variance}, {"FusedBatchNorm"}, attrs),
        g.Op("FusedBatchNormV3", {convolved, scale, bias, scale, variance},
             {{"data_format", format}, {"is_training", false}}));
  }
  const std::string thin = Random({3, 3, 4, 1});
  ExpectAlike(Fused("_FusedDepthwiseConv2dNative", {x, thin, bias}, {"BiasAdd"}, kSame),
              g.Op("BiasAdd", {g.Op("DepthwiseConv2dNative", {x, thin}, kSame), bias}));
}

TEST_F(LoweringTest, ABatchNormAddsItsSideInputAndKeepsItsStatistics) {
  Words inputs = {Feed("x", {2, 3, 3, 4}), Random({4}), Random({4}), Random({0}), Random({0})};
  const std::string plain = g.Op("FusedBatchNormV3", inputs);
  inputs.push_back(Random({2, 3, 3, 4}));
  const std::string fused = g.Add("fused", "_FusedBatchNormEx", inputs,
                                  {{"activation_mode", "Relu"}, {"num_side_inputs", 1}});
  ExpectAlike(fused, g.Op("Relu", {g.Op("Add", {plain, inputs.back()})}));
  ExpectAlike(fused + ":2", plain + ":2");
}

TEST_F(LoweringTest, ThePartsAreFusedAgainAndHaveAGradientThatCanBeSaved) {
  const std::string x = Feed("x", {1, 5, 5, 4});
  const std::string filter = Random({3, 3, 4, 4});
  const std::string bias = Random({4});
  const std::string fused = Fused("_FusedConv2D", {x, filter, bias}, {"BiasAdd", "Elu"}, kSame);
  const std::string plain =
      g.Op("Elu", {g.Op("BiasAdd", {g.Op("Conv2D", {x, filter}, kSame), bias})});
  const std::shared_ptr<const Graph> graph = Reloaded(*g.get());

  CallGraph call =
      ExtractCall(*graph, {{graph->NodeNamed(x)->output(0)}, {graph->NodeNamed(fused)->output(0)}},
                  {PartialTensorShape({1, 5, 5, 4})});
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  EXPECT_EQ(OpsOf(call), "_PackedConvolution");

  const auto gradient_of = [&](const std::string& y) {
    const GradientGraph result = ValueOf(AddGradients(*graph, {.ys = {y}, .xs = {x}}));
    return ValueOf(Session(Reloaded(result.graph)).Run(feeds, {result.gradients[0].values}))[0];
  };
  EXPECT_TENSOR(gradient_of(fused), gradient_of(plain), 1e-4);
  EXPECT_TENSOR(ValueOf(Session(Reloaded(*graph)).Run(feeds, {fused}))[0],
                ValueOf(g.Run(feeds, {plain}))[0], 1e-4);
}

TEST_F(LoweringTest, WhatCannotBeLoweredFailsOnlyTheRunsThatNeedIt) {
  const std::string x = Feed("x", {2, 2});
  const Words inputs = {x, x, Random({2})};
  const std::string unknown = Fused("_FusedMatMul", inputs, {"BiasAdd", "Shrink"});
  const std::string short_of_inputs = Fused("_FusedMatMul", inputs, {"FusedBatchNorm"});
  const std::string with_spare_input = Fused("_FusedMatMul", inputs, {"Relu"});
  EXPECT_OK(RunLoaded({Fused("_FusedMatMul", inputs, {"BiasAdd"})}).status());
  EXPECT_ERROR(RunLoaded({unknown}).status(), Unimplemented, "fused_ops has 'Shrink'");
  EXPECT_ERROR(RunLoaded({short_of_inputs}).status(), Unimplemented, "does not take 1 arguments");
  EXPECT_ERROR(RunLoaded({with_spare_input}).status(), Unimplemented, "does not take 1 arguments");
}

StatusOr<std::vector<Tensor>> RunConvolutionWithoutTArgs(std::string_view more_attrs) {
  const std::string text =
      StrCat(ConstText("x", "[1,1,1,1]", "float_val: 3"), ConstText("b", "[1]", "float_val: 1"), R"(
      node {
        name: "y" op: "_FusedConv2D" input: ["x", "x", "b"]
        attr { key: "T" value { type: DT_FLOAT } }
        attr { key: "num_args" value { i: 1 } }
        attr { key: "strides" value { list { i: [1, 1, 1, 1] } } }
        attr { key: "padding" value { s: "SAME" } }
        attr { key: "fused_ops" value { list { s: "BiasAdd" } } })",
             more_attrs, "}");
  return Session(std::make_shared<const Graph>(ValueOf(ImportText(text)))).Run({}, {"y"});
}

TEST_F(LoweringTest, TheConvolutionOfOlderReleasesHasArgumentsOfItsOwnDtype) {
  EXPECT_TENSOR(ValueOf(RunConvolutionWithoutTArgs(""))[0], Values<float>({1, 1, 1, 1}, {10}));
}

TEST_F(LoweringTest, AnUnknownAttrIsStillRefused) {
  EXPECT_ERROR(RunConvolutionWithoutTArgs(R"(attr { key: "mode" value { i: 2 } })").status(),
               Unimplemented, "mode=2");
}

}  // namespace
}  // namespace graphrun::test
