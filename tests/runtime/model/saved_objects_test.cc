// The object graphs of the models that testdata/make_objects.py describes.
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/inspect/ready_model.h"
#include "runtime/model/saved_functions.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

using Strings = std::vector<std::string>;

Model SavedObjects(std::string_view name, const LoadOptions& options = {}) {
  return ValueOf(LoadModel(SourcePath(StrCat("testdata/objects/", name)), options));
}

Tensor CallFunction(const Model& model, std::string_view function, ReadyModel::Feeds feeds = {},
                    const std::string& output = "output_0") {
  return ValueOf(
      ValueOf(ReadyModel::Start(model, function, {})).Run(std::move(feeds), {output}))[0];
}

Strings KeysOf(const std::vector<Signature::Argument>& arguments) {
  Strings keys;
  for (const Signature::Argument& argument : arguments) keys.push_back(argument.key);
  return keys;
}

TEST(SavedFunctionsTest, TheDefaultIsTheCallTracedForInference) {
  const Model model = SavedObjects("module");
  EXPECT_EQ(model.DefaultSignature()->name, "__call__");
  EXPECT_EQ(model.DefaultSignature()->fixed_arguments, Strings{"training=False"});
  const Tensor ones = Values<float>({1, 3}, {1, 1, 1});
  EXPECT_TENSOR(CallFunction(model, "", {{"x", ones}}), Values<float>({1, 3}, {11, 22, 33}));
  EXPECT_TENSOR(CallFunction(model, "__call__.trace_0", {{"x", ones}}),
                Values<float>({1, 3}, {1, 2, 3}));
}

TEST(SavedFunctionsTest, KeepTheOrderAndTheDefaultsOfTheirParameters) {
  const Model model = SavedObjects("module");
  const Signature* subtract = ValueOf(model.FindSignature("subtract"));
  EXPECT_EQ(KeysOf(subtract->inputs), (Strings{"z", "a"}));
  EXPECT_EQ(KeysOf(subtract->outputs), (Strings{"output_0", "output_1/sum"}));
  EXPECT_TENSOR(CallFunction(model, "subtract", {{"z", Scalar(5.0F)}, {"a", Scalar(2.0F)}}),
                Scalar(3.0F));
  EXPECT_TENSOR(CallFunction(model, "subtract", {{"z", Scalar(5.0F)}}), Scalar(4.0F));
}

TEST(SavedFunctionsTest, CaptureTablesAssetsAndTheVariablesOfOtherObjects) {
  const Model model = SavedObjects("module");
  EXPECT_TENSOR(
      CallFunction(model, "look_up", {{"word", Scalar<tstring>("b")}, {"by", Scalar(3)}}, "id"),
      Scalar(6));
  EXPECT_TENSOR(CallFunction(model, "read_note"), Scalar<tstring>("a note"));
  EXPECT_TENSOR(CallFunction(model, "inner.shift", {{"x", Scalar(1.0F)}}), Scalar(101.0F));
}

TEST(SavedFunctionsTest, AnonymousTablesAreFilledAndRestoredOnce) {
  const Model model = SavedObjects("anonymous_tables");
  for (const char* name : {"serving_default", "look_up"}) {
    EXPECT_TENSOR(CallFunction(model, name, {{"word", Scalar<tstring>("b")}}), Scalar(12));
  }
}

TEST(SavedFunctionsTest, ShareTheirVariables) {
  const Model model = SavedObjects("module");
  Session session = ValueOf(CreateSession(model));
  const auto call = [&](std::string_view name) {
    return ValueOf(session.Run({}, {ValueOf(model.FindSignature(name))->outputs[0].tensor}))[0];
  };
  EXPECT_TENSOR(call("get_count"), Scalar(5));
  EXPECT_TENSOR(call("increment"), Scalar(true));
  EXPECT_TENSOR(call("get_count"), Scalar(6));
}

TEST(SavedFunctionsTest, CostAModelWithSignaturesNothingUntilOneIsAskedFor) {
  const Model model = SavedObjects("composite_inputs");
  EXPECT_EQ(model.graph->num_nodes(), ValueOf(ImportGraph(model.file)).num_nodes());
  const Signature function = ListSavedFunctions(model).at(0).signature;
  EXPECT_EQ(KeysOf(function.inputs), (Strings{"x/indices", "x/values", "x/dense_shape"}));
  EXPECT_ERROR(WithSignature(SavedObjects("module"), "inner").status(), NotFound,
               "'subtract', and the saved functions '__call__.trace_0'");
}

// Assigns the first variable, saves, and loads again.
Model AfterSaving(std::string_view name, const Tensor& value, const ScratchFolder& folder) {
  const Model model = SavedObjects(name);
  Session session = ValueOf(CreateSession(model));
  const Node* variable = model.graph->NodeNamed(model.object_variables.begin()->second.node);
  EXPECT_OK(session.AssignVariable(*variable, value));
  EXPECT_OK(SaveCheckpoint(model, session, folder.PathOf("saved")));
  return SavedObjects(name, {.checkpoint = folder.PathOf("saved")});
}

TEST(ObjectVariablesTest, AreRestoredAndSavedWhereTheSaverHasACopy) {
  const ReadyModel::Feeds ones = {{"x", Values<float>({1, 2}, {1, 1})}};
  EXPECT_TENSOR(CallFunction(SavedObjects("keras_in_module"), "", ones, "y"),
                Values<float>({1, 1}, {7}));
  const ScratchFolder folder;
  const Model saved = AfterSaving("keras_in_module", Values<float>({2, 1}, {5, 6}), folder);
  EXPECT_TENSOR(CallFunction(saved, "", ones, "y"), Values<float>({1, 1}, {11}));
}

TEST(ObjectVariablesTest, AreRestoredAndSavedWithoutASaverAlthoughTheirNamesAreAlike) {
  const ReadyModel::Feeds one = {{"x", Scalar(1.0F)}};
  EXPECT_TENSOR(CallFunction(SavedObjects("no_saver"), "first.shift", one), Scalar(101.0F));
  const ScratchFolder folder;
  const Model saved = AfterSaving("no_saver", Scalar(7.0F), folder);
  EXPECT_TENSOR(CallFunction(saved, "first.shift", one), Scalar(8.0F));
  EXPECT_TENSOR(CallFunction(saved, "second.shift", one), Scalar(201.0F));
}

// What the signature gives for inputs that are made up for a batch of three.
Tensor ResultOfMadeUpBatch(std::string_view name, const PartialTensorShape& first_shape) {
  const Model model = SavedObjects("composite_inputs");
  const Signature* signature = ValueOf(model.FindSignature(name));
  const auto tensor = [&](const auto& argument) {
    return ValueOf(model.graph->FindTensor(argument.tensor));
  };
  const graphrun::Feeds made_up = ValueOf(MakeUpInputs(
      ValueOf(GraphView::Of(*model.graph)), {.fetches = {tensor(signature->outputs[0])}}, {},
      {{tensor(signature->inputs[0]), first_shape}}));
  ReadyModel::Feeds feeds;
  for (const auto& [input, value] : made_up) feeds.emplace_back(input.name(), value);
  return CallFunction(model, name, feeds, signature->outputs[0].key);
}

TEST(MadeUpInputsTest, SparseRaggedAndExampleInputsAreValid) {
  EXPECT_EQ(ResultOfMadeUpBatch("declared", {3, 2}).shape(), TensorShape({3, 2}));
  EXPECT_EQ(ResultOfMadeUpBatch("sparse", {3, 2}).shape(), TensorShape({3, 2}));
  EXPECT_TENSOR(ResultOfMadeUpBatch("ragged", {3}), Vector<int64>({1, 1, 1}));
  EXPECT_TENSOR(ResultOfMadeUpBatch("examples", {3}), Values<float>({3, 2}, {1, 1, 1, 1, 1, 1}));
}

}  // namespace
}  // namespace graphrun::test
