// Lowered ops get the steps of their ordinary spelling, however their nodes are made.
#include "runtime/graph/builder.h"
#include "runtime/graph/function_library.h"
#include "runtime/interactive/eager_context.h"
#include "tests/runtime/passes/pass_fixture.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

class LoweredPlans : public Passes {
 protected:
  // The ops that are left of a call, and of the bodies of its loops and first branches.
  std::string OpsWithin(CallGraph call) {
    EXPECT_OK(Optimize(&call, &weights_));
    std::string ops = OpsOf(call);
    for (const Node* node : call.graph.nodes()) {
      if (!node->runs_functions()) continue;
      const bool is_loop = FunctionUseOf(*node->info()) == FunctionUse::kWhile;
      const NameAttrList& function = *FunctionsOf(*node->info())[is_loop ? 1 : 0];
      if (function.name == "other_layers") continue;
      StrAppend(&ops, " ", function.name, "{", OpsWithin(CopyCall(*function.body)), "}");
    }
    return ops;
  }

  // Two layers of a GRU with four units, on a batch of two.
  std::string TwoGruLayers(const std::string& x) {
    const std::string state =
        g.Op("Slice", {x, g.Const(Vector({0, 0, 0})), g.Const(Vector({2, 2, 4}))});
    return g.Op("CudnnRNN", {x, state, state, Random({240})}, {{"rnn_mode", "gru"}});
  }

  static int Count(std::string_view text, std::string_view part) {
    int count = 0;
    for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
    return count;
  }

 private:
  WeightCache weights_;
};

TEST_F(LoweredPlans, EachRecurrentLayerHasOnePackedProductBeforeItsLoopAndOneWithin) {
  const std::string y = TwoGruLayers(Feed("x", {5, 2, 4}));
  Optimized({y});
  const std::string ops = OpsWithin(g.Call(feeds, {y}));
  EXPECT_EQ(Count(ops, "time_body{"), 2) << ops;
  EXPECT_EQ(Count(ops, "_PackedContraction"), 4) << ops;
  EXPECT_EQ(Count(ops.substr(ops.find('{')), "_PackedContraction"), 2) << ops;
  EXPECT_EQ(Count(ops, "If"), 0) << ops;
}

TEST_F(LoweredPlans, RecurrentWeightsArePackedAfterAnEffectToo) {
  const std::string noise =
      g.Op("RandomUniform", {g.Const(Vector({5, 2, 4}))}, {{"dtype", DT_FLOAT}});
  const std::string ops = OpsWithin(g.Call(feeds, {TwoGruLayers(noise)}));
  EXPECT_EQ(Count(ops.substr(0, ops.find("later_layer", ops.find("later_layer") + 1)),
                  "_PackedContraction"),
            4)
      << ops;
}

TEST_F(LoweredPlans, AGeneralConvolutionIsOneStepWithWhatFollows) {
  const std::string y = g.Op("Conv", {Feed("x", {1, 5, 5, 4}), Random({3, 3, 4, 4})}, kSame);
  EXPECT_EQ(Optimized({g.Op("Relu", {y})}), "_PackedConvolution");
}

TEST_F(LoweredPlans, OnlyTheBranchForTheCpuIsLeft) {
  const auto branch = [](const char* op) {
    return TestFunction(op, {DT_FLOAT},
                        [op](TestGraph& f, const Names& in) { return Names{f.Op(op, in)}; });
  };
  const std::string index = g.Op("DeviceIndex", {}, {{"device_names", Names{"GPU", "CPU"}}});
  const std::string y =
      g.Op("Case", {index, Feed("x", {2})},
           {{"branches", std::vector{branch("Sin"), branch("Cos"), branch("Tan")}},
            {"Tout", DataTypeVector{DT_FLOAT}}});
  EXPECT_EQ(Optimized({g.Op("Floor", {y})}).find("Case"), std::string::npos);
  EXPECT_TENSOR(ValueOf(g.Run(feeds, {y}))[0], RunOp("Cos", {feeds[0].second}));
}

TEST(LoweredOpTest, RunsFromTheBuilderAndAsASingleOp) {
  const Tensor one = Scalar(1);
  const Tensor part = Vector<float>({7});
  const Tensor want = Vector<float>({7, 7, 7, 7});
  const char* const op = "CudnnRNNCanonicalToParamsV2";
  const AttrMap attrs = {
      {"rnn_mode", "rnn_tanh"}, {"num_params_weights", 2}, {"num_params_biases", 2}};
  const auto graph = ValueOf(BuildGraph([&](build::Builder& builder) {
    builder.Name("y", builder.Op(op, {one, one, one, part, part, part, part}, attrs));
  }));
  EXPECT_TENSOR(ValueOf(Session(graph).Run({}, {"y"}))[0], want);
  std::vector<Tensor> outputs;
  ASSERT_OK(EagerContext::Shared().Run({.op = op, .attrs = attrs},
                                       {one, one, one, part, part, part, part}, 1, &outputs));
  EXPECT_TENSOR(outputs[0], want);
}

}  // namespace
}  // namespace graphrun::test
