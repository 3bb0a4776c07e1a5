// graphrun grad --minimize, and run --batch
#include <cmath>

#include "runtime/graph/dependencies.h"
#include "runtime/inspect/graph_view.h"
#include "runtime/model/model.h"
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// A variable with the node that gives it `values`, and the node "name/read".
std::string VariableText(const std::string& name, std::string_view shape, std::string_view values,
                         bool is_resource) {
  const std::string initial = name + "/initial";
  const std::string attrs = StrCat("dtype=DT_FLOAT shape=", shape);
  return ConstText(initial, shape, values) +
         (is_resource ? NodeText(name, "VarHandleOp", {}, attrs) +
                            NodeText(name + "/Assign", "AssignVariableOp", {name, initial},
                                     "dtype=DT_FLOAT") +
                            NodeText(name + "/read", "ReadVariableOp", {name}, "dtype=DT_FLOAT")
                      : NodeText(name, "VariableV2", {}, attrs) +
                            NodeText(name + "/Assign", "Assign", {name, initial}) +
                            NodeText(name + "/read", "Identity", {name}));
}

class MinimizeTest : public CliTest {
 protected:
  // Writes the graph 't', and fetches a tensor from it after some steps.
  Tensor Train(std::string_view minimize, int steps, std::string_view fetch,
               std::string_view feeds = "") const {
    EXPECT_TRUE(Succeeds(Graphrun(StrCat("grad m --minimize -o t ", minimize))));
    EXPECT_TRUE(Succeeds(Graphrun(StrCat("run t --init init --target train --steps ", steps,
                                         " --fetch ", fetch, "=out.npy ", feeds))));
    return Load("out.npy");
  }
};

// For ref variables, and for resources.
class OptimizerTest : public MinimizeTest, public ::testing::WithParamInterface<bool> {
 protected:
  // The loss is the sum of the squares of the rows `ids` of 'w'.
  void WriteEmbedding(std::string_view shape, std::string_view values) const {
    WriteModel(
        VariableText("w", shape, values, GetParam()) + PlaceholderText("ids", "[?]", "DT_INT32") +
        (GetParam()
             ? NodeText("rows", "ResourceGather", {"w", "ids"}, "dtype=DT_FLOAT Tindices=DT_INT32")
             : NodeText("rows", "Gather", {"w/read", "ids"},
                        "Tparams=DT_FLOAT Tindices=DT_INT32")) +
        NodeText("loss", "Square", {"rows"}));
  }
};

INSTANTIATE_TEST_SUITE_P(BothKinds, OptimizerTest, ::testing::Bool());

struct Rule {
  const char* flags;
  double (*after_three_steps)(double w, double curvature);  // The gradient is curvature * w.
};

template <bool kNesterov>
double Momentum(double w, double curvature) {
  double velocity = 0;
  for (int step = 0; step < 3; ++step) {
    velocity = 0.5 * velocity + curvature * w;
    w -= 0.1 * (kNesterov ? curvature * w + 0.5 * velocity : velocity);
  }
  return w;
}

double Adam(double w, double curvature) {
  double m = 0;
  double v = 0;
  for (int step = 1; step <= 3; ++step) {
    m = 0.5 * m + 0.5 * curvature * w;
    v = 0.75 * v + 0.25 * std::pow(curvature * w, 2);
    w -= 0.1 * std::sqrt(1 - std::pow(0.75, step)) / (1 - std::pow(0.5, step)) * m /
         (std::sqrt(v) + 0.25);
  }
  return w;
}

constexpr Rule kRules[] = {
    {"--optimizer sgd", [](double w, double curve) { return w * std::pow(1 - 0.1 * curve, 3); }},
    {"--optimizer momentum --momentum 0.5", Momentum<false>},
    {"--optimizer momentum --momentum 0.5 --nesterov", Momentum<true>},
    {"--beta1 0.5 --beta2 0.75 --epsilon 0.25", Adam},
};

TEST_P(OptimizerTest, FollowsEachRule) {
  WriteModel(VariableText("w", "[2]", "float_val: [1, -3]", GetParam()) +
             NodeText("loss", "Square", {"w/read"}));
  for (const auto& [flags, after] : kRules) {
    EXPECT_TENSOR(Train(StrCat("--of loss --learning-rate 0.1 ", flags), 3, "w/read"),
                  Numbers(DT_FLOAT, {2}, {after(1, 2), after(-3, 2)}))
        << flags;
  }
}

TEST_P(OptimizerTest, SumsRepeatedRowsFirst) {
  WriteEmbedding("[3,1]", "float_val: [1, 2, -3]");
  for (const auto& [flags, after] : kRules) {
    EXPECT_TENSOR(
        Train(StrCat("--of loss --learning-rate 0.1 ", flags), 3, "w/read", "--feed ids=[2,0,2]"),
        Numbers(DT_FLOAT, {3, 1}, {after(1, 2), 2, after(-3, 4)}))
        << flags;
  }
}

TEST_P(OptimizerTest, AStepBuildsNoTensorAsLargeAsTheEmbedding) {
  WriteEmbedding("[1000,4]", "float_val: 1");
  for (const Rule& rule : kRules) {
    ASSERT_TRUE(Succeeds(Graphrun(StrCat("grad m --minimize --of loss -o t ", rule.flags)),
                         "w  (by rows)"));
    const Model model = ValueOf(LoadModel(folder_.PathOf("t")));
    const Graph& graph = *model.graph;
    const GraphView view = ValueOf(GraphView::Of(graph));
    for (const Node* node : NeededNodes(graph, {.targets = {graph.NodeNamed("train")}})) {
      if (node->num_outputs() == 0 || node->name() == "w/read") continue;
      const Output tensor = node->output(0);
      if (IsRefType(tensor.dtype())) continue;
      const PartialTensorShape shape = view.Shape(tensor);
      EXPECT_FALSE(shape.dims() > 0 && shape.dim_size(0) == 1000) << node->DebugString();
    }
  }
}

TEST_P(OptimizerTest, NoUpdateStartsBeforeAllGradients) {
  WriteModel(VariableText("a", "[]", "float_val: 2", GetParam()) +
             VariableText("b", "[]", "float_val: 6", GetParam()) +
             NodeText("loss", "Mul", {"a/read", "b/read"}));
  const std::string flags = "--of loss --optimizer sgd --learning-rate 0.5";
  EXPECT_TENSOR(Train(flags, 1, "a/read"), Scalar(-1.f));
  EXPECT_TENSOR(Train(flags, 1, "b/read"), Scalar(5.f));

  // Another executor may take any order that the edges allow.
  const Model model = ValueOf(LoadModel(folder_.PathOf("t")));
  const Graph& graph = *model.graph;
  const std::vector<const Node*>& updates = graph.NodeNamed("train")->control_inputs();
  ASSERT_EQ(updates.size(), 2);
  for (const Node* update : updates) {
    const std::vector<const Node*> before = NeededNodes(graph, {.targets = {update}});
    for (const Node* other : updates) {
      EXPECT_EQ(std::ranges::count(before, other->input(2).node), 1);
    }
  }
}

TEST_P(OptimizerTest, TrainsOnlyWhatIsChosenAndNoStatistics) {
  WriteModel(VariableText("a", "[]", "float_val: 2", GetParam()) +
             VariableText("moving_mean", "[]", "float_val: 6", GetParam()) +
             NodeText("loss", "Mul", {"a/read", "moving_mean/read"}));
  const std::string flags = "--of loss --optimizer sgd --learning-rate 0.5 ";
  EXPECT_TENSOR(Train(flags, 1, "moving_mean/read"), Scalar(6.f));
  EXPECT_TENSOR(Train(flags + "--wrt '*'", 1, "moving_mean/read"), Scalar(6.f));
  EXPECT_TENSOR(Train(flags + "--wrt moving_mean", 1, "moving_mean/read"), Scalar(5.f));
  EXPECT_TENSOR(Train(flags + "--wrt moving_mean", 1, "a/read"), Scalar(2.f));
}

TEST_F(MinimizeTest, AddsEachKindOfLoss) {
  WriteModel(ConstText("z", "[2,2]", "float_val: [0, 0, 200, 0]") +
             NodeText("softmax", "Softmax", {"z"}) + NodeText("scores", "Identity", {"softmax"}) +
             NodeText("sigmoid", "Sigmoid", {"z"}) +
             ConstText("column", "[2,1]", "float_val: [0, 200]"));
  const auto loss = [this](std::string_view flags, std::string_view labels) {
    return Train(StrCat("--wrt '*' --loss ", flags), 0, "loss", StrCat("--feed labels=", labels));
  };
  // The probability of the second label is too small for a float, but its logit is not.
  const Tensor two = Scalar((std::log(2.f) + 200) / 2);
  EXPECT_TENSOR(loss("cross-entropy --of scores", "[0,1]"), two);
  EXPECT_TENSOR(loss("cross-entropy --of z", "[0,1]"), two);
  EXPECT_TENSOR(loss("cross-entropy --one-hot --of scores", "[[1,0],[0,1]]"), two);
  EXPECT_TENSOR(loss("cross-entropy --of column", "[1,0]"), two);
  EXPECT_TENSOR(loss("cross-entropy --of column", "[[1],[0]]"), two);
  EXPECT_TENSOR(loss("cross-entropy --of sigmoid", "[[1,0],[0,1]]"),
                Scalar((3 * std::log(2.f) + 200) / 4));
  EXPECT_TENSOR(loss("squared-error --of column", "[2,196]"), Scalar(10.f));
  EXPECT_TRUE(
      ExitsWith(Graphrun("run t --init init --feed labels=[2] --fetch loss"), 1, "Reshape"));
  EXPECT_TRUE(ExitsWith(Graphrun("grad m --minimize --of scores --wrt z -o t"), 1,
                        "is a prediction, not a loss"));
}

TEST_F(MinimizeTest, SuggestsACommandThatWorksWhereNamesAreTaken) {
  WriteModel(PlaceholderText("labels", "[?,2]") + ConstText("init", "[2]", "float_val: [10, 20]") +
             NodeText("train", "Add", {"labels", "init"}));
  const std::string minimize = "grad m --minimize --of train --loss squared-error --wrt init -o t";
  const CommandResult json = Graphrun(minimize + " --json");
  for (const char* part : {R"("init": "init_1")", R"("train": "train_1")", R"("loss": "loss:0")",
                           R"("labels": "labels_1")", R"("name": "init")"}) {
    EXPECT_TRUE(Succeeds(json, part));
  }
  Save("labels.npy", Iota({3, 2}));
  Save("labels_1.npy", Iota({3, 2}));
  const std::string report = Graphrun(minimize).out;
  EXPECT_TRUE(Succeeds(Shell(report.substr(report.find("To train it") + 12)), "loss:0"));
}

TEST_F(MinimizeTest, FineTunesAFrozenGraphAndFreezesItAgain) {
  ASSERT_TRUE(Succeeds(Graphrun("grad m --minimize --of y --loss squared-error --wrt b -o t")));
  const std::string train =
      "run t --feed x=[[0,0],[1,1]] --feed labels=[[3,4],[4,5]] --target train --batch 1 "
      "--feed learning_rate=0.5 ";
  ASSERT_TRUE(Succeeds(Graphrun(train + "--init init --steps 300 --save whole")));
  ASSERT_TRUE(Succeeds(Graphrun("freeze t --checkpoint whole --fetch y -o tuned")));
  ASSERT_TRUE(Succeeds(Graphrun("run tuned --feed x=[[0,0]] --fetch y=y.npy")));
  EXPECT_TENSOR(Load("y.npy"), Values<float>({1, 2}, {3, 4}), 1e-3);
  EXPECT_EQ(ValueOf(LoadModel(folder_.PathOf("tuned"))).graph->num_nodes(), 3);

  // The checkpoint has the optimiser's state too. Both examples give the same gradient.
  ASSERT_TRUE(Succeeds(Graphrun(train + "--init init --steps 20 --fetch b=straight.npy")));
  ASSERT_TRUE(Succeeds(Graphrun(train + "--init init --steps 10 --save half")));
  ASSERT_TRUE(Succeeds(Graphrun(train + "--checkpoint half --steps 10 --fetch b=resumed.npy")));
  EXPECT_TENSOR(Load("resumed.npy"), Load("straight.npy"));
}

TEST_F(MinimizeTest, StartsFromTheCheckpoint) {
  WriteModel(VariableText("w", "[]", "float_val: 8", /*is_resource=*/true) +
             NodeText("loss", "Square", {"w/read"}) + NodeText("other", "Neg", {"w/read"}));
  const std::string flags = "--of loss --optimizer sgd --learning-rate 0.25 ";
  EXPECT_TENSOR(Train(flags, 1, "w/read", "--save saved"), Scalar(4.f));
  EXPECT_TENSOR(Train(flags + "--checkpoint saved --keep other", 1, "other"), Scalar(-2.f));
}

// In both, y = x * w, where w = [1, 2, 3]. The first has w in two parts, and a saver.
TEST_F(MinimizeTest, TrainsModelsThatTensorFlowSaved) {
  const std::string flags = " --minimize --of y --optimizer sgd --learning-rate 1 -o t";
  const std::string train = "run t --init init --target train --save new ";
  const auto minimize = [&](std::string_view model) {
    return Graphrun(StrCat("grad ", ShellWord(SourcePath(model)), flags));
  };
  ASSERT_TRUE(Succeeds(minimize("testdata/models/tf1")));
  ASSERT_TRUE(Succeeds(Graphrun(train + "--feed x=[1,1,1]")));
  ASSERT_TRUE(Succeeds(Graphrun("freeze t --checkpoint new --fetch y -o f")));
  EXPECT_TRUE(Succeeds(Graphrun("run f --feed x=[2,2,2] --fetch y"), "[0, 2, 4]"));

  ASSERT_TRUE(Succeeds(minimize("testdata/models/tf2")));
  EXPECT_TRUE(
      Succeeds(Graphrun(train + "--feed serving_default_x=[[1,1,1]] --fetch w"), "[0, 1, 2]"));
}

TEST_F(MinimizeTest, TablesStayFilledThroughTrainingAndFreezing) {
  WriteModel(NodeText("table", "HashTableV2", {}, "key_dtype=DT_INT64 value_dtype=DT_FLOAT") +
             ConstText("keys", "[1]", "int64_val: 7", "DT_INT64") +
             ConstText("values", "[1]", "float_val: 3") +
             NodeText("fill", "LookupTableImportV2", {"table", "keys", "values"},
                      "Tin=DT_INT64 Tout=DT_FLOAT") +
             ConstText("zero", "[]", "float_val: 0") + ConstText("w", "[1]", "float_val: 5") +
             NodeText("found", "LookupTableFindV2", {"table", "keys", "zero"},
                      "Tin=DT_INT64 Tout=DT_FLOAT") +
             NodeText("y", "Mul", {"found", "w"}));
  const std::string flags = "--of y --wrt w --optimizer sgd --learning-rate 1 ";
  EXPECT_TENSOR(Train(flags, 1, "y"), Vector({6.f}));
  EXPECT_TENSOR(Train(flags + "--init fill", 1, "y", "--save new"), Vector({6.f}));
  ASSERT_TRUE(Succeeds(Graphrun("freeze t --checkpoint new --fetch y -o f")));
  EXPECT_TRUE(Succeeds(Graphrun("run f --fetch y"), "[6]"));
}

TEST_F(MinimizeTest, ExplainsWhatIsWrong) {
  const auto minimize = [this](std::string_view flags) {
    return Graphrun(StrCat("grad m --minimize --of y -o t ", flags));
  };
  EXPECT_TRUE(ExitsWith(minimize(""), 1, "no trainable variable"));
  EXPECT_TRUE(ExitsWith(minimize("--wrt 'dense/*'"), 1, "'dense/*' matches no weight"));
  EXPECT_TRUE(ExitsWith(minimize("--wrt x"), 1, "\n    b  [2]"));
  EXPECT_TRUE(ExitsWith(minimize("--wrt b --beta2 1"), 1, "beta2 must be"));
  EXPECT_TRUE(ExitsWith(minimize("--wrt b --learning-rate nan"), 1, "must be positive"));
  EXPECT_TRUE(ExitsWith(minimize("--momentum 0.5"), 2, "--optimizer momentum"));
  EXPECT_TRUE(ExitsWith(minimize("--one-hot"), 2, "--loss cross-entropy"));
  EXPECT_TRUE(ExitsWith(minimize("--of y"), 2, "one --of"));
  EXPECT_NE(Shell("test -e t").status, 0);
}

// Each step appends a digit to 'seen' for each of two rows: that of 'x', if 'twin' has the same.
class BatchTest : public CliTest {
 protected:
  BatchTest() {
    WriteModel(
        PlaceholderText("x", "[?]") + PlaceholderText("twin", "[?]") +
        PlaceholderText("places", "[?]") + VariableText("seen", "[]", "float_val: 0", false) +
        ConstText("axis", "[]", "int_val: 0", "DT_INT32") +
        ConstText("hundred", "[]", "float_val: 100") + NodeText("gap", "Sub", {"x", "twin"}) +
        NodeText("penalty", "Square", {"gap"}) + NodeText("same", "Add", {"x", "penalty"}) +
        NodeText("digits", "Mul", {"same", "places"}) +
        NodeText("pair", "Sum", {"digits", "axis"}) +
        NodeText("shifted", "Mul", {"seen/read", "hundred"}) +
        NodeText("next", "Add", {"shifted", "pair"}) +
        NodeText("step", "Assign", {"seen", "next"}));
  }

  CommandResult Run(std::string_view flags) const {
    return Graphrun(StrCat("run m --init seen/Assign --target step --feed x=[1,2,3,4,5,6] ",
                           "--feed twin=[1,2,3,4,5,6] --feed places=[10,1] ", flags));
  }

  std::string Order(std::string_view flags) const {
    EXPECT_TRUE(Succeeds(Run(StrCat("--batch 2 --steps 3 --fetch seen=seen.npy ", flags))));
    return std::to_string(static_cast<int>(*Load("seen.npy").data<float>()));
  }
};

TEST_F(BatchTest, AnEpochHasEachRowOnceInAnOrderThatTheSeedDecides) {
  const std::string first = Order("");
  const std::string second = Order("--seed 1");
  EXPECT_TRUE(std::ranges::is_permutation(first, std::string("123456"))) << first;
  EXPECT_TRUE(std::ranges::is_permutation(second, first)) << second;
  EXPECT_NE(first, second);
  EXPECT_EQ(Order("--seed 1"), second);
}

TEST_F(BatchTest, TheFetchesSeeTheWholeFeeds) {
  EXPECT_TRUE(Succeeds(Run("--batch 2 --steps 7 --fetch x"), "[1, 2, 3, 4, 5, 6]"));
}

TEST_F(BatchTest, RefusesWhatCannotBeCut) {
  EXPECT_TRUE(ExitsWith(Run("--batch 7"), 1, "batches of 7 from 6 examples"));
  EXPECT_TRUE(ExitsWith(Run("--batch 0"), 2, "from 1 to"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --target seen/Assign --batch 2"), 1, "no feed has rows"));
}

}  // namespace
}  // namespace graphrun::test
