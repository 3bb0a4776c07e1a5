// graphrun train
#include <cmath>

#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/model/model.h"
#include "tests/cli/train_fixture.h"

namespace graphrun::test {
namespace {

// y = x * w with w = [1, 2, 3]. The gradient is 2 * (w - labels) / 3, so this step reaches them.
constexpr char kOneExactStep[] =
    " --feed 'x=[[1,1,1]]' --feed 'labels=[[4,6,8]]' --loss squared-error --optimizer sgd "
    "--learning-rate 1.5 ";

TEST_F(TrainTest, ASavedModelKeepsItsSignaturesFunctionsAndAssets) {
  CopyModel("testdata/models/tf2");
  ASSERT_TRUE(
      Succeeds(Shell("mkdir in/assets.extra; echo hi >in/assets.extra/a; >in/fingerprint.pb")));
  EXPECT_TRUE(
      Succeeds(Graphrun(StrCat("train in", kOneExactStep, "-o out")), "epoch 1/1  loss 16.67\n"));
  EXPECT_EQ(Shell("diff -rq in out").out,
            "Only in in: fingerprint.pb\n"
            "Files in/variables/variables.data-00000-of-00001 and "
            "out/variables/variables.data-00000-of-00001 differ\n"
            "Files in/variables/variables.index and out/variables/variables.index differ\n");
  ASSERT_TRUE(Succeeds(Shell("rm -r in")));
  EXPECT_TENSOR(Fetch("out --feed 'x=[[1,1,1]]'", "y"), Values<float>({1, 3}, {4, 6, 8}));
  EXPECT_TRUE(Succeeds(Graphrun("run out --signature note"), "hello"));
  EXPECT_FALSE(Exists("out.resume"));
}

TEST_F(TrainTest, ASavedFunctionIsTrainedAndTheOtherVariablesStay) {
  CopyModel("testdata/objects/module");
  Train(
      "in --feed 'x=[[1,1,1]]' --feed 'labels=[[14,26,38]]' --loss squared-error --optimizer sgd "
      "--learning-rate 1.5 -o out");
  EXPECT_TENSOR(Fetch("out --feed 'x=[[1,1,1]]'", "output_0"), Values<float>({1, 3}, {14, 26, 38}));
  EXPECT_TRUE(Succeeds(Graphrun("run out --signature inner.shift --feed x=1"), "101"));
  EXPECT_TRUE(Succeeds(Graphrun("run out --signature read_note"), "a note"));
}

// tf.saved_model.load reads one key of each pair, and TensorFlow Serving the other.
TEST_F(TrainTest, BothCopiesOfAVariableThatKerasSavedTwiceAreTrained) {
  CopyModel("testdata/keras_twice");
  Train("in --feed 'x=[[1,2],[3,1]]' --feed labels=[1,0] --loss cross-entropy -o out");
  const Checkpoint before = ValueOf(Checkpoint::Open(folder_.PathOf("in/variables/variables")));
  const Checkpoint after = ValueOf(Checkpoint::Open(folder_.PathOf("out/variables/variables")));
  ASSERT_EQ(after.entries.size(), before.entries.size());
  std::map<int, std::vector<Tensor>> by_rank;
  for (const auto& [key, entry] : before.entries) {
    if (entry.dtype != DT_FLOAT) continue;
    EXPECT_FALSE(TensorsMatch(ValueOf(after.Read(key)), ValueOf(before.Read(key)))) << key;
    by_rank[entry.shape.dims()].push_back(ValueOf(after.Read(key)));
  }
  for (const int rank : {1, 2}) EXPECT_TENSOR(by_rank[rank].at(0), by_rank[rank].at(1), 0);
}

TEST_F(TrainTest, AVariableThatTheSaverMissesIsSavedUnderItsObjectsKey) {
  CopyModel("testdata/objects/no_saver");
  Train(
      "in --signature second.shift --of output_0 --feed x=1 --feed 'labels=[0]' --loss "
      "squared-error "
      "--optimizer sgd --learning-rate 0.5 -o out");
  EXPECT_TENSOR(Fetch("out --signature second.shift --feed x=1", "output_0"), Scalar(0.f));
  EXPECT_TENSOR(Fetch("out --signature first.shift --feed x=1", "output_0"), Scalar(101.f));
}

// The first loss is that of the probabilities which the model gives.
TEST_F(TrainTest, KerasOnJaxIsTrainedFromTheLogitsOfItsSoftmax) {
  CopyModel("testdata/keras_on_jax");
  Save("x.npy", Numbers(DT_FLOAT, {1, 4, 4, 2}, std::vector<double>(32, 1)));
  const auto epochs = Train(
      "in --feed keras_tensor=x.npy --feed 'labels=[[3,3,3,3]]' --loss cross-entropy --epochs 40 "
      "--learning-rate 0.05 -o out");
  const Tensor before = Load("in/result.npy");
  double loss = 0;
  for (int pixel = 0; pixel < 4; ++pixel) loss -= std::log(before.data<float>()[pixel * 8 + 3]) / 4;
  EXPECT_NEAR(epochs.at(0)["loss"].get<double>(), loss, 1e-4);
  EXPECT_EQ(epochs.back()["accuracy"], 1);
  EXPECT_GT(Fetch("out --feed keras_tensor=x.npy", "output_0").data<float>()[3], 0.8);
}

TEST_F(TrainTest, ASavedModelOfTensorFlow1Learns) {
  CopyModel("testdata/graphs/tf1.14/saved_model/saved_model");
  const auto epochs = Train(
      "in --feed 'x=[[1,0,0,0],[0,1,0,0],[0,0,1,0]]' --feed labels=[2,0,1] --loss cross-entropy "
      "--epochs 100 --learning-rate 0.05 -o out");
  EXPECT_LT(epochs.back()["loss"], 0.1);
  EXPECT_GT(Fetch("out --feed 'x=[[1,0,0,0]]'", "y").data<float>()[2], 0.9);
}

// Its x is [3], which is no batch to shuffle.
TEST_F(TrainTest, ACheckpointGivesASavedModelAndWithSaveACheckpoint) {
  CopyModel("testdata/models/tf1");
  Train(
      "in --feed x=[1,1,1] --feed labels=[4,6,8] --loss squared-error --optimizer sgd "
      "--learning-rate 1.5 --seed 3 --save tuned/model -o out");
  EXPECT_EQ(ValueOf(LoadModel(folder_.PathOf("out"))).kind, ModelKind::kSavedModel);
  EXPECT_TENSOR(Fetch("out --feed x=[1,1,1]", "y"), Vector({4.f, 6.f, 8.f}));
  EXPECT_TENSOR(Fetch("in --checkpoint tuned --feed x=[1,1,1]", "y"), Vector({4.f, 6.f, 8.f}));
}

// The fixture's y = x + b.
TEST_F(TrainTest, AFrozenGraphGivesEitherKindAndCanBeTrainedAgain) {
  const std::string flags =
      " --loss squared-error --optimizer sgd --learning-rate 1 --feed 'x=[[0,0]]' --feed labels=";
  Train(StrCat("m", flags, "[[1,2]] -o once"));
  EXPECT_TENSOR(Fetch("once --feed 'x=[[1,1]]'", "y"), Values<float>({1, 2}, {2, 3}));
  for (const std::string out : {"twice", "twice.pb", "twice.pbtxt"}) {
    Train(StrCat("once", flags, "[[5,6]] -o ", out));
    EXPECT_TENSOR(Fetch(out + " --feed 'x=[[1,1]]'", "y"), Values<float>({1, 2}, {6, 7}));
    EXPECT_EQ(ValueOf(LoadModel(folder_.PathOf(out))).graph->num_nodes(), 3);
  }
}

// logits = x + [10, 20], and a rate so low that nothing moves.
TEST_F(TrainTest, TheFiguresAreMeansOverTheExamplesWhateverTheBatch) {
  const double loss = (2 * std::log1p(std::exp(-1.0)) + std::log1p(std::exp(1.0))) / 3;
  for (const char* labels : {"labels=[0,1,0]", "labels=[[0],[1],[0]] --batch 2",
                             "labels=[[1,0],[0,1],[1,0]] --one-hot --batch 1"}) {
    const auto epochs = Train(StrCat(
        "m --feed 'x=[[11,0],[9,0],[9,0]]' --loss cross-entropy --learning-rate 1e-12 --feed ",
        labels, " -o out.pb"));
    EXPECT_NEAR(epochs.at(0)["loss"].get<double>(), loss, 1e-5) << labels;
    EXPECT_NEAR(epochs.at(0)["accuracy"].get<double>(), 2.0 / 3, 1e-6) << labels;
  }
}

// Each example has a weight of its own, which a step takes to its label.
TEST_F(TrainTest, ValidationExamplesAreNeverTrainedOn) {
  WriteModel(PlaceholderText("ids", "[?]", "DT_INT32") + ConstText("w", "[10]", "float_val: 0") +
             NodeText("y", "Gather", {"w", "ids"}, "Tparams=DT_FLOAT Tindices=DT_INT32"));
  const auto epochs = Train(
      "m --feed ids=[0,1,2,3,4,5,6,7,8,9] --feed labels=[2,2,2,2,2,2,2,2,2,2] --loss squared-error "
      "--optimizer sgd --learning-rate 0.5 --batch 1 --epochs 2 --validation 0.3 -o out.pb");
  EXPECT_EQ(epochs.at(0), R"({"epoch": 1, "loss": 4, "validation_loss": 4})"_json);
  EXPECT_EQ(epochs.at(1), R"({"epoch": 2, "loss": 0, "validation_loss": 4})"_json);
  EXPECT_EQ(std::ranges::count(Fetch("out.pb", "w").values<float>(), 2.f), 7);
}

TEST_F(TrainTest, AFixedBatchIsFilled) {
  WriteModel(PlaceholderText("x", "[2,1]") + ConstText("b", "[1]", "float_val: 0") +
             NodeText("y", "Add", {"x", "b"}));
  const std::string train = "m --feed x=[[1],[2],[3]] --feed labels=[2,3,4] --loss squared-error ";
  const auto epochs = Train(train + "--optimizer sgd --learning-rate 0.5 -o out.pb");
  EXPECT_NEAR(epochs.at(0)["loss"].get<double>(), 2.0 / 3, 1e-6);
  EXPECT_TRUE(ExitsWith(Graphrun("train " + train + "--batch 3 -o out"), 1, "only batches of 2"));
}

TEST_F(TrainTest, LabelsMayNameTheirClasses) {
  folder_.Write("names.csv", "dog\nCat \ndog\n");
  folder_.Write("clean.csv", "dog\ncat\ndog\n");
  folder_.Write("classes.txt", "dog\ncat\n");
  const std::string train =
      "m --feed 'x=[[11,0],[9,0],[11,0]]' --loss cross-entropy -o out.pb --feed labels=";
  EXPECT_EQ(Train(train + "names.csv --labels classes.txt").at(0)["accuracy"], 1);
  EXPECT_EQ(Train(train + "clean.csv").at(0)["accuracy"], 0);
  EXPECT_TRUE(
      ExitsWith(Graphrun("train " + train + "names.csv"), 0, "classes from 0 on as Cat, dog"));
  folder_.Write("classes.txt", "dog\nbird\n");
  EXPECT_TRUE(ExitsWith(Graphrun("train " + train + "names.csv --labels classes.txt"), 1,
                        "example 2 has the label 'Cat ', which is none of the classes dog, bird"));
}

TEST_F(TrainTest, ProbabilitiesAreNotTakenForLogits) {
  WriteModel(PlaceholderText("x", "[?,1]") + ConstText("b", "[1]", "float_val: 0") +
             ConstText("one", "[]", "float_val: 1") + NodeText("z", "Add", {"x", "b"}) +
             NodeText("minus", "Neg", {"z"}) + NodeText("e", "Exp", {"minus"}) +
             NodeText("sum", "AddV2", {"one", "e"}) +
             NodeText("spelled", "RealDiv", {"one", "sum"}) +
             NodeText("hidden", "Reciprocal", {"sum"}));
  Save("x.npy", Numbers(DT_FLOAT, {16, 1}, std::vector<double>(16, 2)));
  Save("y.npy", Numbers(DT_FLOAT, {16}, std::vector<double>(16, 0)));
  const std::string train =
      "m --feed x=x.npy --feed labels=y.npy --loss cross-entropy -o o.pb --of ";
  for (const char* output : {"z", "spelled", "hidden --probabilities"}) {
    EXPECT_NEAR(Train(train + output).at(0)["loss"].get<double>(), std::log1p(std::exp(2.0)), 1e-5);
  }
  EXPECT_TRUE(ExitsWith(Graphrun("train " + train + "hidden"), 0, "give --probabilities"));
}

// The loop counts to 3, and no gradient passes through it.
TEST_F(TrainTest, AV1LoopMayPrepareTheInputAndAnArchiveMayHoldMore) {
  const auto enter = [](const char* name, const char* input, const char* is_constant) {
    return StrCat("node { name: '", name, "' op: 'Enter' input: '", input,
                  "' attr { key: 'T' value { type: DT_FLOAT } }"
                  " attr { key: 'frame_name' value { s: 'f' } }"
                  " attr { key: 'is_constant' value { b: ",
                  is_constant, " } } }");
  };
  WriteModel(PlaceholderText("x", "[?,1]") + PlaceholderText("unused", "[?]") +
             ConstText("one", "[]", "float_val: 1") + ConstText("three", "[]", "float_val: 3") +
             enter("start", "one", "false") + enter("step", "one", "true") +
             enter("limit", "three", "true") +
             NodeText("i", "Merge", {"start", "next"}, "T=DT_FLOAT N=2") +
             NodeText("less", "Less", {"i", "limit"}) + NodeText("go", "LoopCond", {"less"}, "") +
             NodeText("switch", "Switch", {"i", "go"}) +
             NodeText("sum", "Add", {"switch:1", "step"}) +
             NodeText("next", "NextIteration", {"sum"}) + NodeText("count", "Exit", {"switch"}) +
             NodeText("scaled", "Mul", {"x", "count"}) + ConstText("b", "[1]", "float_val: 0") +
             NodeText("y", "Add", {"scaled", "b"}));
  Train(
      "m --of y --feed x=[[1]] --feed unused=[1,2,3] --feed labels=[5] --loss squared-error "
      "--optimizer sgd --learning-rate 0.5 -o out");
  EXPECT_TENSOR(Fetch("out --feed x=[[2]]", "y"), Values<float>({1, 1}, {8}));
}

TEST_F(TrainTest, ATableThatAnInitialiserFillsGoesIntoTheResult) {
  WriteModel(
      NodeText("table", "HashTableV2", {}, "key_dtype=DT_INT64 value_dtype=DT_FLOAT") +
      ConstText("keys", "[1]", "int64_val: 7", "DT_INT64") +
      ConstText("values", "[1]", "float_val: 3") +
      NodeText("fill", "LookupTableImportV2", {"table", "keys", "values"},
               "Tin=DT_INT64 Tout=DT_FLOAT") +
      PlaceholderText("x", "[?]", "DT_INT64") + ConstText("zero", "[]", "float_val: 0") +
      NodeText("found", "LookupTableFindV2", {"table", "x", "zero"}, "Tin=DT_INT64 Tout=DT_FLOAT") +
      ConstText("b", "[1]", "float_val: 0") + NodeText("y", "Add", {"found", "b"}));
  Train(
      "m --of y --feed x=[7] --feed labels=[5] --loss squared-error --optimizer sgd "
      "--learning-rate 0.5 -o out");
  EXPECT_TENSOR(Fetch("out --feed x=[7,8]", "y"), Vector({5.f, 2.f}));
}

// As tf.saved_model.main_op.main_op() does.
TEST_F(TrainTest, AWeightThatLoadingWouldSetAgainIsRefused) {
  ASSERT_TRUE(Succeeds(Shell("mkdir in")));
  folder_.Write(
      "in/saved_model.pbtxt",
      "meta_graphs { meta_info_def { tags: 'serve' } graph_def { versions { producer: 27 } " +
          PlaceholderText("x", "[?,1]") + ConstText("zero", "[1]", "float_val: 0") +
          NodeText("b", "VariableV2", {}, "dtype=DT_FLOAT shape=[1]") +
          NodeText("reset", "Assign", {"b", "zero"}) + NodeText("y", "Add", {"x", "b"}) +
          "} collection_def { key: 'legacy_init_op' value { node_list { value: 'reset' } } } }");
  const std::string train =
      "train in --of y --feed x=[[1]] --feed labels=[5] --loss squared-error -o ";
  EXPECT_TRUE(ExitsWith(Graphrun(train + "out"), 1, "'b' is set again by the model's init op"));
  EXPECT_TRUE(Succeeds(Graphrun(train + "out.pb")));
}

TEST_F(TrainTest, ExplainsWhatIsWrongAndWritesNothing) {
  const auto train = [this](std::string_view flags) {
    return Graphrun(StrCat("train m -o out --feed 'x=[[1,2],[3,4]]' ", flags));
  };
  const auto classes = [&](std::string_view labels) {
    return train(StrCat("--loss cross-entropy --feed labels=", labels));
  };
  EXPECT_TRUE(ExitsWith(train(""), 2, "give a --loss"));
  EXPECT_TRUE(ExitsWith(train("--loss cross-entropy"), 1, "needs a --feed for: labels (int64"));
  EXPECT_TRUE(ExitsWith(classes("[0,1,1]"), 1, "'labels' has 3 rows, but 'x:0' has 2"));
  EXPECT_TRUE(ExitsWith(classes("[1,2]"), 1, "example 2 has the label 2, but the classes are"));
  EXPECT_TRUE(ExitsWith(classes("[[0,1],[1,0]]"), 1, "give --one-hot"));
  EXPECT_TRUE(ExitsWith(classes("[[0,2],[1,0]] --one-hot"), 1, "takes labels from 0 to 1"));
  EXPECT_TRUE(ExitsWith(classes("[0,1] --validation 0.9"), 1, "leaves none of the 2 examples"));
  EXPECT_TRUE(ExitsWith(classes("[0,1] --validation 20"), 1, "at least 0 and below 1"));
  EXPECT_TRUE(ExitsWith(classes("[0,1] --wrt dense"), 1, "matches no weight"));
  const std::string diverging =
      "--loss squared-error --feed labels=[[0,0],[0,0]] --optimizer sgd --learning-rate 1e38 ";
  EXPECT_TRUE(ExitsWith(train(diverging), 1, "'b' is no longer finite"));
  EXPECT_TRUE(ExitsWith(train(diverging + "--epochs 2"), 1, "epoch 2, batch 1: the loss is"));
  EXPECT_EQ(folder_.List(), std::vector<std::string>{"m"});
}

TEST_F(TrainTest, RefusesBeforeTrainingWhatCannotBeWritten) {
  CopyModel("testdata/models/tf2");
  const auto refusal = [this](std::string_view out) {
    const CommandResult result = Graphrun(StrCat("train in", kOneExactStep, "-o ", out));
    EXPECT_EQ(result.out, "");
    return result;
  };
  EXPECT_TRUE(ExitsWith(refusal("in"), 1, "is not an empty folder"));
  EXPECT_TRUE(ExitsWith(refusal("in/saved_model.pb"), 1, "would overwrite an input"));
  EXPECT_TRUE(ExitsWith(refusal("m/out"), 1, "cannot save the model as 'm/out'"));
  ASSERT_TRUE(Succeeds(Shell("ln -s ../../m in/assets/private")));
  EXPECT_TRUE(ExitsWith(refusal("out"), 1, "is a link that leads out of the model's folder"));
}

}  // namespace
}  // namespace graphrun::test
