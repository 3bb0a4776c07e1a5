// Gradients that nodes name: those that were saved with the model, and those that were not.
#include <cmath>

#include "graphrun/proto/graph.pb.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export.h"
#include "runtime/interactive/editable_graph.h"
#include "runtime/training/minimize.h"
#include "tests/support/node_text.h"
#include "tests/support/scoped_variable.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

Tensor Pair(float first, float second) { return Values<float>({1, 2}, {first, second}); }

Graph Reimported(const Graph& graph) {
  return ValueOf(ImportText(ValueOf(ExportGraph(graph)), {.strict = true}));
}

// testdata/make_custom_gradients.py has the signatures.
class SavedGradientTest : public ::testing::Test {
 protected:
  void Choose(const std::string& name) {
    const Signature& signature = *ValueOf(model_.FindSignature(name));
    x_ = signature.inputs.front().tensor;
    y_ = signature.outputs.front().tensor;
  }

  Graph Frozen() const { return ValueOf(FrozenGraph(model_, {.outputs = {y_}})); }

  // Restores the variables, unless the graph was frozen.
  Tensor Fetch(const Graph& graph, const std::string& tensor) const {
    Model model = model_;
    model.graph = std::make_shared<Graph>(Reimported(graph));
    const bool has_saver = graph.NodeNamed(model.saver->restore_target) != nullptr;
    Session session = has_saver ? ValueOf(CreateSession(model)) : Session(model.graph);
    return ValueOf(session.Run({{x_, Pair(1, -2)}}, {tensor})).front();
  }

  Tensor GradientIn(const Graph& graph, const std::string& x) const {
    const GradientGraph result = ValueOf(AddGradients(graph, {{y_}, {x}}));
    return Fetch(result.graph, result.gradients.front().values);
  }

  const Model model_ = ValueOf(LoadModel(SourcePath("testdata/custom_gradients")));
  std::string x_;
  std::string y_;
};

TEST_F(SavedGradientTest, IsTensorFlowsAsLoadedExportedAndFrozen) {
  const std::pair<const char*, Tensor> answers[] = {
      {"reversed", Pair(-1.5, -2.5)},
      {"straight_through", Pair(0.75, -0.625)},
      {"one_of_two", Pair(4.5, 7.5)},
      {"sparse", Pair(4, 4)},
      {"tensors", Pair(0.15915869F, -3.5457776F)},
      {"own_variable", Pair(3, 5)},
      {"other_variable", Pair(0.5, -0.25)},
      {"written_variable", Pair(3, 3)},
      {"eager_constant", Pair(7, 9)},
      {"nested", Pair(-0.13246676F, 5.0290155F)},
      {"loop", Pair(-33.385796F, -228.961F)},
      {"branch", Pair(0.15915869F, -3.5457776F)},
  };
  const Graph exported = Reimported(*model_.graph);
  for (const auto& [name, want] : answers) {
    SCOPED_TRACE(name);
    Choose(name);
    EXPECT_TENSOR(GradientIn(*model_.graph, x_), want);
    EXPECT_TENSOR(GradientIn(exported, x_), want);
    EXPECT_TENSOR(GradientIn(Frozen(), x_), want);
    EXPECT_TENSOR(Fetch(Frozen(), y_), Fetch(*model_.graph, y_));
  }
}

TEST_F(SavedGradientTest, StaysWhenTheModelJoinsAGraphThatHasFunctions) {
  EditableGraph graph;
  const Graph other =
      ValueOf(ImportText("node { name: 'other' op: 'NoOp' } library { function { "
                         "signature { name: 'Nothing' } } }"));
  ASSERT_OK(graph.Merge(other).status());
  ASSERT_OK(graph.Merge(*model_.graph).status());
  Choose("own_variable");
  const auto find = [&graph](const std::string& tensor) {
    return graph.NodeNamed(tensor.substr(0, tensor.find(':')))->output(0);
  };
  const Output gradient = ValueOf(graph.AddGradients({find(y_)}, {find(x_)}, {}, "")).front();
  EXPECT_TENSOR(Fetch(*ValueOf(graph.TakeSnapshot()).graph, gradient.name()), Pair(3, 5));
}

TEST_F(SavedGradientTest, HasAGradientThroughWhatItCaptures) {
  // The first is w u cos(u), for u = w x.
  const auto second = [](float w, float u) { return w * w * (std::cos(u) - u * std::sin(u)); };
  for (const char* name : {"tensors", "branch"}) {
    Choose(name);
    const GradientGraph first = ValueOf(AddGradients(Frozen(), {{y_}, {x_}}));
    y_ = first.gradients.front().values;
    EXPECT_TENSOR(GradientIn(Reimported(first.graph), x_), Pair(second(1.5, 1.5), second(2.5, -5)))
        << name;
  }
}

TEST_F(SavedGradientTest, TrainsTheTrainableVariables) {
  for (const auto& [name, want] : {std::pair("own_variable", Vector<float>({-3.5, 12.5})),
                                   {"straight_through", Vector<float>({1, 2})}}) {
    Choose(name);
    MinimizeOptions options{.objective = y_};
    options.optimizer.kind = OptimizerKind::kSgd;
    TrainingGraph training = ValueOf(Minimize(model_, options));
    ASSERT_EQ(training.weights.size(), 1) << name;
    Session session(std::make_shared<Graph>(std::move(training.graph)));
    ASSERT_OK(session.Run({}, {}, {training.init}).status());
    ASSERT_OK(
        session
            .Run({{x_, Pair(1, -2)}, {training.learning_rate, Scalar(1.F)}}, {}, {training.train})
            .status());
    EXPECT_TENSOR(ValueOf(session.Run({}, {training.weights[0].name})).front(), want) << name;
  }
}

TEST_F(SavedGradientTest, WithoutTheObjectGraphIsUsedOnlyWhereNothingIsInDoubt) {
  const Graph bare = ValueOf(ImportText(model_.file.def().SerializeAsString()));
  Choose("reversed");
  EXPECT_TENSOR(GradientIn(bare, x_), Pair(-1.5, -2.5));
  for (const char* name : {"one_of_two", "tensors"}) {
    Choose(name);
    EXPECT_ERROR(AddGradients(bare, {{y_}, {x_}}).status(), Unimplemented, "does not fit the node");
  }
}

class MissingGradientTest : public ::testing::Test {
 protected:
  // As tf.custom_gradient leaves it.
  std::string Wrapped(const Names& results_and_arguments) {
    return g_.Op("IdentityN", results_and_arguments, {{"_gradient_op_type", "CustomGradient-7"}});
  }

  StatusOr<Tensor> GradientOf(const std::string& y, GradientRequest request = {}) const {
    request.ys = {y};
    request.xs = {x_};
    TF_ASSIGN_OR_RETURN(GradientGraph result, AddGradients(*g_.get(), request));
    Session session(std::make_shared<Graph>(std::move(result.graph)));
    return ValueOf(session.Run({{x_, Scalar(0.)}}, {result.gradients[0].values})).front();
  }

  TestGraph g_;
  const std::string x_ = g_.Placeholder("x", {}, DT_DOUBLE);
};

TEST_F(MissingGradientTest, IsRefusedUnlessTheOrdinaryOneIsAskedFor) {
  const std::string y = Wrapped({g_.Op("Sin", {x_}), x_});
  for (const char* part : {"'CustomGradient-7'", "--ignore-missing-gradients"}) {
    EXPECT_ERROR(GradientOf(y).status(), Unimplemented, part);
  }
  EXPECT_TENSOR(ValueOf(GradientOf(y, {.ignores_missing_gradients = true})), Scalar(1.));
  const ScopedVariable variable("GRAPHRUN_IGNORE_MISSING_GRADIENTS", "1");
  EXPECT_TENSOR(ValueOf(GradientOf(y)), Scalar(1.));
}

TEST_F(MissingGradientTest, IsRefusedAlsoOnAnOpThatPassesNoGradient) {
  const std::string rounded = g_.Op("Round", {x_}, {{"_gradient_op_type", "MyRound"}});
  EXPECT_ERROR(GradientOf(g_.Op("Add", {rounded, x_})).status(), Unimplemented, "'MyRound'");
}

TEST_F(MissingGradientTest, DoesNoHarmWhereNoGradientFlowsThroughIt) {
  const std::string two = g_.Const(Scalar(2.));
  const std::string stopped = g_.Op("StopGradient", {Wrapped({x_, x_})});
  const std::string y = g_.Op("Add", {g_.Op("Mul", {Wrapped({two, two}), x_}), stopped});
  EXPECT_TENSOR(ValueOf(GradientOf(y)), Scalar(2.));
}

TEST_F(MissingGradientTest, TensorFlowsOwnAreKnownByTheirStructure) {
  const std::string beta = g_.Const(Scalar(3.));
  const auto gated = [this](const std::string& logits) {
    return g_.Op("Mul", {x_, g_.Op("Sigmoid", {logits})});
  };
  EXPECT_TENSOR(ValueOf(GradientOf(Wrapped({gated(x_), x_}))), Scalar(0.5));
  EXPECT_TENSOR(ValueOf(GradientOf(Wrapped({gated(g_.Op("Mul", {beta, x_})), x_, beta}))),
                Scalar(0.5));
  EXPECT_TENSOR(ValueOf(GradientOf(Wrapped({g_.Op("Tanh", {x_}), x_}))), Scalar(1.));
  EXPECT_ERROR(GradientOf(Wrapped({gated(g_.Op("Neg", {x_})), x_})).status(), Unimplemented,
               "custom gradient");
}

TEST_F(MissingGradientTest, SoIsThatOfTheDenseCtcLoss) {
  const NameAttrList never = TestFunction("never", {DT_DOUBLE}, [](TestGraph& g, const Names&) {
    return Names{g.Const(Scalar(false))};
  });
  const NameAttrList same =
      TestFunction("same", {DT_DOUBLE}, [](TestGraph&, const Names& in) { return in; });
  const std::string logits = g_.Op("Pack", {x_, g_.Const(Scalar(0.))});
  const std::string first = g_.Const(Scalar(0));
  const std::string score = g_.Op("Gather", {g_.Op("LogSoftmax", {logits}), first});
  const auto loss = [&](const std::string& likelihood) {
    return Wrapped({g_.Op("Neg", {likelihood}), logits, first, first, first});
  };
  EXPECT_TENSOR(
      ValueOf(GradientOf(loss(g_.Op("While", {score}, {{"cond", never}, {"body", same}})))),
      Scalar(-0.5));
  EXPECT_ERROR(GradientOf(loss(score)).status(), Unimplemented, "custom gradient");
}

TEST(FrozenGradientTest, WhatTheGraphNamesOrDeclaresStays) {
  const auto naming = [](const char* node, const char* type) {
    return StrCat("node { name: '", node, "' op: 'Floor' input: 'x' ",
                  "attr { key: 'T' value { type: DT_FLOAT } } ",
                  "attr { key: '_gradient_op_type' value { s: '", type, "' } } }");
  };
  const ScratchFolder folder;
  const Model model = ValueOf(LoadModel(
      folder.Write("m.pbtxt", PlaceholderText("x", "[]") + NodeText("declared", "Same", {"x"}, "") +
                                  naming("borrowed", "Square") + naming("missing", "Gone") + R"(
    library {
      function {
        signature { name: 'Same' input_arg { name: 'x' type: DT_FLOAT }
                    output_arg { name: 'y' type: DT_FLOAT } }
        ret { key: 'y' value: 'x' }
      }
      function {
        signature { name: 'First' input_arg { name: 'x' type: DT_FLOAT }
                    input_arg { name: 'dy' type: DT_FLOAT }
                    output_arg { name: 'dx' type: DT_FLOAT } }
        ret { key: 'dx' value: 'x' }
      }
      gradient { function_name: 'Same' gradient_func: 'First' }
    })")));
  const Graph frozen =
      ValueOf(FrozenGraph(model, {.outputs = {"declared", "borrowed", "missing"}}));
  for (const auto& [y, want] : {std::pair("declared", 5.F), {"borrowed", 10.F}}) {
    GradientGraph result = ValueOf(AddGradients(frozen, {{y}, {"x"}}));
    Session session(std::make_shared<Graph>(std::move(result.graph)));
    EXPECT_TENSOR(ValueOf(session.Run({{"x", Scalar(5.F)}}, {result.gradients[0].values})).front(),
                  Scalar(want));
  }
  EXPECT_ERROR(AddGradients(frozen, {{"missing"}, {"x"}}).status(), Unimplemented, "'Gone'");
}

}  // namespace
}  // namespace graphrun::test
