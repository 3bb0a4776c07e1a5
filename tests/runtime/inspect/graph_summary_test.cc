#include "runtime/inspect/graph_summary.h"

#include "runtime/graph/import.h"
#include "runtime/inspect/benchmark.h"
#include "runtime/inspect/made_up_inputs.h"
#include "tests/support/node_text.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

using Names = std::vector<std::string>;

template <typename Info>
Names TensorNames(const std::vector<Info>& infos) {
  Names names;
  for (const Info& info : infos) names.push_back(info.tensor.name());
  return names;
}

class InspectTest : public ::testing::Test {
 protected:
  void Load(const std::string& text) {
    graph_ = ValueOf(ImportGraph(ValueOf(GraphFile::Parse(text + "versions { producer: 27 }"))));
  }

  GraphSummary Summarize(const std::string& text) {
    Load(text);
    return SummarizeGraph(ValueOf(GraphView::Of(graph_)));
  }

  Output Find(std::string_view name) const { return ValueOf(graph_.FindTensor(name)); }

  StatusOr<Feeds> MakeUp(const Feeds& given = {}, const ShapeOverrides& shapes = {}) const {
    return MakeUpInputs(ValueOf(GraphView::Of(graph_)), {.fetches = {Find("y")}}, given, shapes);
  }

  Graph graph_;
};

// A linear classifier with its loss, gradient, update, initialiser and saver. No name gives away
// that 'a' is the prediction.
std::string TrainingGraph() {
  return PlaceholderText("x", "[?,4]") + PlaceholderText("t", "[?,3]") +
         NodeText("w", "VariableV2", {}, "dtype=DT_FLOAT shape=[4,3]") +
         ConstText("zeros", "[4,3]", "float_val: 0") +
         NodeText("w/Assign", "Assign", {"w", "zeros"}) +
         NodeText("init", "NoOp", {"^w/Assign"}, "") + NodeText("a", "MatMul", {"x", "w"}) +
         NodeText("b", "Sub", {"a", "t"}) + NodeText("c", "Square", {"b"}) +
         ConstText("axes", "[2]", "int_val: [0, 1]", "DT_INT32") +
         NodeText("d", "Mean", {"c", "axes"}) +
         NodeText("gradients/w", "MatMul", {"x", "b"}, "T=DT_FLOAT transpose_a=true") +
         NodeText("gradients/unused", "Neg", {"b"}) +
         NodeText("update", "ApplyImaginaryOptimizer", {"w", "gradients/w"}) +
         NodeText("save/restore", "RestoreImaginary", {}, "") +
         NodeText("save/Assign", "Assign", {"w", "save/restore"}) +
         NodeText("save/restore_all", "NoOp", {"^save/Assign"}, "");
}

TEST_F(InspectTest, DescribesALongChainOfInputs) {
  constexpr int kLength = 30000;
  std::string text = PlaceholderText("p0", "[]");
  for (int i = 1; i < kLength; ++i) {
    text += NodeText(StrCat("p", i), "PlaceholderWithDefault", {StrCat("p", i - 1)},
                     "dtype=DT_FLOAT shape=[]");
  }
  EXPECT_EQ(Summarize(text + NodeText("y", "Relu", {StrCat("p", kLength - 1)})).inputs.size(),
            kLength);
}

TEST_F(InspectTest, RanksThePredictionOfATrainingGraphAboveItsLoss) {
  const GraphSummary summary = Summarize(TrainingGraph());
  ASSERT_EQ(TensorNames(summary.outputs), (Names{"a:0", "d:0"}));
  EXPECT_EQ(TensorNames(summary.outputs[0].inputs), Names{"x:0"});
  EXPECT_EQ(summary.outputs[1].inputs.size(), 2u);
}

TEST_F(InspectTest, CountsVariablesAndFindsTheirInitializer) {
  const GraphSummary summary = Summarize(TrainingGraph());
  EXPECT_EQ(summary.parameter_count, 12);
  EXPECT_EQ(summary.variable_count, 1);
  EXPECT_EQ(summary.outputs.at(0).initializers, std::vector{graph_.NodeNamed("init")});
}

TEST_F(InspectTest, SplitsMissingOpsIntoNeededAndPresent) {
  const GraphSummary summary =
      Summarize(PlaceholderText("x", "[2]") + NodeText("y", "Imaginary", {"x"}) +
                NodeText("log", "ImaginarySummary", {"y"}));
  ASSERT_EQ(TensorNames(summary.outputs), Names{"y:0"});
  ASSERT_EQ(summary.needed_missing_ops.size(), 1u);
  EXPECT_EQ(summary.needed_missing_ops[0].op, "Imaginary");
  ASSERT_EQ(summary.other_missing_ops.size(), 1u);
  EXPECT_EQ(summary.other_missing_ops[0].op, "ImaginarySummary");
}

TEST_F(InspectTest, FeedsTheEndOfAnInputPipeline) {
  const GraphSummary summary = Summarize(
      PlaceholderText("path", "[]", "DT_STRING") + NodeText("data", "ImaginaryDataset", {"path"}) +
      "node { name: 'next' op: 'IteratorGetNext' input: 'data' "
      "  attr { key: 'output_types' value { list { type: [DT_INT32, DT_FLOAT] } } }"
      "  attr { key: 'output_shapes' value { list { shape {} shape { dim { size: 5 } } } } } }" +
      NodeText("y", "Identity", {"next:1"}));
  ASSERT_EQ(TensorNames(summary.inputs), Names{"next:1"});
  EXPECT_EQ(summary.inputs[0].shape, PartialTensorShape({5}));
  EXPECT_TRUE(summary.needed_missing_ops.empty());
}

TEST_F(InspectTest, TellsKeepProbabilitiesFromDropRatesByTheirUse) {
  const std::string common =
      PlaceholderText("dropout", "[]") + ConstText("one", "[]", "float_val: 1") +
      NodeText("rest", "Sub", {"one", "dropout"}) +
      ConstText("size", "[1]", "int_val: 4", "DT_INT32") +
      NodeText("noise", "RandomUniform", {"size"}, "T=DT_INT32 dtype=DT_FLOAT");
  const auto inference_value = [&](const std::string& mask) {
    const GraphSummary summary = Summarize(common + mask);
    EXPECT_EQ(summary.outputs.at(0).random_nodes, std::vector{graph_.NodeNamed("noise")});
    return summary.inputs.at(0).inference_value;
  };
  EXPECT_EQ(inference_value(NodeText("sum", "Add", {"dropout", "noise"}) +
                            NodeText("y", "Floor", {"sum"})),
            "1");
  EXPECT_EQ(inference_value(NodeText("y", "GreaterEqual", {"noise", "rest"})), "1");
  EXPECT_EQ(inference_value(NodeText("output", "GreaterEqual", {"noise", "dropout"})), "0");
  EXPECT_EQ(inference_value(NodeText("output", "Add", {"noise", "dropout"})), "");
}

TEST_F(InspectTest, FindsATrainingFlagAndItsDefault) {
  const GraphSummary summary =
      Summarize(PlaceholderText("x", "[2]") + ConstText("on", "[]", "bool_val: true", "DT_BOOL") +
                NodeText("flag", "PlaceholderWithDefault", {"on"}, "dtype=DT_BOOL shape=[]") +
                NodeText("dropout/Switch", "Switch", {"x", "flag"}) +
                NodeText("dropout/unused", "Neg", {"dropout/Switch:1"}) +
                NodeText("y", "Merge", {"dropout/Switch:0", "dropout/Switch:1"}, "T=DT_FLOAT N=2"));
  EXPECT_EQ(TensorNames(summary.outputs), Names{"y:0"});
  ASSERT_EQ(TensorNames(summary.inputs), (Names{"x:0", "flag:0"}));
  EXPECT_FALSE(summary.inputs[1].is_required);
  EXPECT_EQ(summary.inputs[1].default_value, "true");
  EXPECT_EQ(summary.inputs[1].inference_value, "false");
}

TEST_F(InspectTest, JudgesAStringByItsConsumer) {
  const std::string decoder =
      NodeText("same", "Identity", {"x"}, "T=DT_STRING") + NodeText("y", "DecodePng", {"same"}, "");
  for (const std::string& source : {PlaceholderText("x", "[]", "DT_STRING"),
                                    ConstText("x", "[]", "string_val: 'a'", "DT_STRING")}) {
    const GraphSummary summary = Summarize(source + decoder);
    ASSERT_EQ(TensorNames(summary.inputs), Names{"x:0"});
    ASSERT_NE(summary.inputs[0].contents, nullptr);
    EXPECT_EQ(summary.inputs[0].contents->description, "a PNG image");
  }
}

TEST_F(InspectTest, KeepsTheListShortForADeepGraphWithManyEnds) {
  constexpr int kLayers = 3000;
  std::string text = PlaceholderText("n0", "[2]");
  for (int i = 0; i < kLayers; ++i) {
    text += NodeText(StrCat("n", i + 1), "Imaginary", {StrCat("n", i)}, "");
    text += NodeText(StrCat("end", i), "Imaginary", {StrCat("n", i + 1)}, "");
  }
  const GraphSummary summary = Summarize(text);
  EXPECT_LE(summary.outputs.size(), 8u);
  EXPECT_EQ(summary.outputs.at(0).tensor.node->name(), StrCat("end", kLayers - 1));
}

TEST_F(InspectTest, AnEmptyGraphHasNoOutputs) { EXPECT_TRUE(Summarize("").outputs.empty()); }

TEST_F(InspectTest, MakesUpWhatIsNotGivenWithTheSameBatchSize) {
  Load(PlaceholderText("image", "[?,?,8,?]") + PlaceholderText("ids", "[?,2]", "DT_INT64") +
       PlaceholderText("keep_prob", "?") + PlaceholderText("unused", "[1]") +
       NodeText("y", "Imaginary", {"image", "ids", "keep_prob"}));
  const Feeds made_up = ValueOf(MakeUp({{Find("ids"), Iota({5, 2}, DT_INT64)}}));
  ASSERT_EQ(made_up.size(), 2u);
  EXPECT_EQ(made_up[0].second.DebugString(), "float[5,224,8,3]");
  EXPECT_TENSOR(made_up[1].second, Scalar(1.0f));

  const Feeds shaped = ValueOf(MakeUp({}, {{Find("image"), {2, 4, kUnknownDim, 1}}}));
  ASSERT_EQ(shaped.size(), 3u);
  EXPECT_EQ(shaped[0].second.DebugString(), "float[2,4,8,1]");
  EXPECT_TENSOR(shaped[1].second, Values<int64>({2, 2}, {1, 1, 1, 1}));
  EXPECT_ERROR(MakeUp({}, {{Find("ids"), {2, 3}}}).status(), InvalidArgument, "declared as [?,2]");
}

TEST_F(InspectTest, FitsAnInputOfUnknownRankToItsFirstLayer) {
  Load(PlaceholderText("x", "?") + ConstText("w", "[3,5]", "float_val: 0") +
       NodeText("y", "MatMul", {"x", "w"}, "T=DT_FLOAT transpose_b=true"));
  EXPECT_EQ(ValueOf(MakeUp()).at(0).second.DebugString(), "float[1,5]");
}

TEST_F(InspectTest, DoesNotMakeUpAnEncodedFile) {
  Load(PlaceholderText("x", "[]", "DT_STRING") + NodeText("y", "DecodeJpeg", {"x"}, ""));
  EXPECT_ERROR(MakeUp().status(), InvalidArgument, "'x:0', so it needs a feed: it holds a JPEG");
}

class CountingCallable : public Callable {
 public:
  Status Run(absl::Span<const Tensor> /*feeds*/, std::vector<Tensor>* /*results*/,
             const RunOptions& /*options*/) override {
    return ++calls == failing_call ? errors::Aborted("as planned") : OkStatus();
  }

  int calls = 0;
  int failing_call = 0;
};

TEST(BenchmarkTest, WarmsUpBeforeMeasuring) {
  CountingCallable callable;
  EXPECT_EQ(ValueOf(Benchmark(callable, {}, {.seconds = 0, .warm_up_runs = 10})).runs, 3);
  EXPECT_EQ(callable.calls, 13);
}

TEST(BenchmarkTest, StopsAtTheFirstFailure) {
  CountingCallable callable;
  callable.failing_call = 5;
  EXPECT_ERROR(Benchmark(callable, {}, {.seconds = 0}).status(), Aborted, "as planned");
  EXPECT_EQ(callable.calls, 5);
}

TEST(BenchmarkTest, InterpolatesQuantiles) {
  const Timings timings = SummarizeTimes({13, 1, 2, 4});
  EXPECT_EQ(timings.median_ms, 3);
  EXPECT_EQ(timings.mean_ms, 5);
  EXPECT_DOUBLE_EQ(timings.p90_ms, 10.3);
  EXPECT_EQ(timings.min_ms, 1);
  EXPECT_EQ(timings.max_ms, 13);
}

}  // namespace
}  // namespace graphrun::test
