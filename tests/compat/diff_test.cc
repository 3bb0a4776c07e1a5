// Where two models part ways.
#include "compat/diff/diff.h"

#include "runtime/graph/export.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::compat {
namespace {

using test::CallOf;
using test::Names;
using test::Scalar;
using test::TestFunction;
using test::TestGraph;
using test::ValueOf;

// Layers at the top, in a call within a call, in both branches of an If, in a While and in a v1
// loop. Each is a product, a LeakyRelu and a Tanh.
class LayeredModel {
 public:
  // `change` is the name of a layer and then "/weight", "/attr" or "/op". With `is_renamed` all
  // nodes get other names, and each layer's output an Identity.
  explicit LayeredModel(std::string change = "", bool is_renamed = false)
      : change_(std::move(change)), is_renamed_(is_renamed) {}

  std::string Bytes() const {
    TestGraph g;
    std::string x = Layer(g, "top", g.Placeholder(Name("x"), PartialTensorShape({-1, 4})));
    const NameAttrList outer =
        TestFunction("outer", {DT_FLOAT}, [&](TestGraph& f, const Names& in) {
          return Names{f.Add(Name("inner"), "PartitionedCall", in, CallOf(Function("called")))};
        });
    x = g.Add(Name("call"), "PartitionedCall", {x}, CallOf(outer));
    x = g.Add(Name("if"), "If", {g.Const(Scalar(true)), x},
              {{"then_branch", Function("taken")},
               {"else_branch", Function("untaken")},
               {"Tout", DataTypeVector{DT_FLOAT}}});
    x = V1Loop(g, While(g, x));
    g.Add(Name("y"), "Softmax", {Layer(g, "last", x)});
    return ValueOf(ExportGraph(*g.get(), {.is_bare = true}));
  }

 private:
  std::string Name(const std::string& name) const { return is_renamed_ ? name + "_7" : name; }

  std::string Weights(TestGraph& g, const std::string& layer) const {
    Tensor weights(DT_FLOAT, {4, 4});
    for (int i = 0; i < 16; ++i) {
      weights.data<float>()[i] = static_cast<float>(std::sin(i * i + layer[0] + layer.size()));
    }
    if (change_ == layer + "/weight") weights.data<float>()[5] += 0.25F;
    return g.Add(Name(layer + "/kernel"), "Const", {}, {{"dtype", DT_FLOAT}, {"value", weights}});
  }

  std::string Layer(TestGraph& g, const std::string& layer, std::string x,
                    std::string weights = "") const {
    if (weights.empty()) weights = Weights(g, layer);
    x = g.Add(Name(layer + "/weight"), "MatMul", {x, weights});
    x = g.Add(Name(layer + "/attr"), "LeakyRelu", {x},
              {{"alpha", change_ == layer + "/attr" ? 0.5F : 0.75F}});
    x = g.Add(Name(layer + "/op"), change_ == layer + "/op" ? "Softsign" : "Tanh", {x});
    return is_renamed_ ? g.Op("Identity", {x}) : x;
  }

  NameAttrList Function(const std::string& layer) const {
    return TestFunction(layer, {DT_FLOAT}, [&](TestGraph& f, const Names& in) {
      return Names{Layer(f, layer, in[0])};
    });
  }

  std::string While(TestGraph& g, const std::string& x) const {
    const DataTypeVector types = {DT_INT32, DT_FLOAT};
    const NameAttrList cond = TestFunction("cond", types, [&](TestGraph& f, const Names& in) {
      return Names{
          f.Add(Name("limit"), "Less", {in[0], f.Const(Scalar(change_ == "limit" ? 4 : 3))})};
    });
    const NameAttrList body = TestFunction("body", types, [&](TestGraph& f, const Names& in) {
      return Names{f.Op("Add", {in[0], f.Const(Scalar(1))}), Layer(f, "repeated", in[1])};
    });
    return g.Add(Name("while"), "While", {g.Const(Scalar(0)), x},
                 {{"cond", cond}, {"body", body}}) +
           ":1";
  }

  std::string V1Loop(TestGraph& g, const std::string& x) const {
    const std::string weights = Weights(g, "framed");
    test::TestLoop loop(&g, Name("frame"), {g.Const(Scalar(0)), x});
    loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(2))}));
    return loop.End({g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}),
                     Layer(g, "framed", loop.Value(1), loop.Invariant(weights))})[1];
  }

  std::string change_;
  bool is_renamed_;
};

class DiffTest : public ::testing::Test {
 protected:
  DiffReport Diff(const std::string& a, const std::string& b, DiffRequest request = {}) const {
    request.a.path = folder_.Write("a.pb", a);
    request.b.path = folder_.Write("b.pb", b);
    request.inputs = [](const Model& model) -> StatusOr<DiffInputs> {
      const Node* x = model.graph->NodeNamed("x");
      if (x == nullptr) return DiffInputs();
      return DiffInputs{
          {{x->output(0), test::Values<float>({2, 4}, {1, -2, 3, 0.5, -1, 2, -3, 1})}}};
    };
    return ValueOf(DiffModels(request));
  }

  // y = `build`(x), for an x of shape [?,4].
  static std::string Small(
      const std::function<std::string(TestGraph&, const std::string&)>& build) {
    TestGraph g;
    g.Add("y", "Identity", {build(g, g.Placeholder("x", PartialTensorShape({-1, 4})))});
    return ValueOf(ExportGraph(*g.get()));
  }

  static std::string Kinds(const std::vector<ModelChange>& changes) {
    std::vector<std::string_view> kinds;
    for (const ModelChange& change : changes) kinds.push_back(change.kind);
    return StrJoin(kinds, " ");
  }

  test::ScratchFolder folder_;
};

TEST_F(DiffTest, ARenamedModelIsTheSame) {
  for (const bool is_renamed : {false, true}) {
    const DiffReport report = Diff(LayeredModel().Bytes(), LayeredModel("", is_renamed).Bytes());
    EXPECT_TRUE(report.is_same()) << DiffText(report);
    EXPECT_EQ(Kinds(report.changes), "");
    EXPECT_EQ(report.outputs.at(0).distance.value().relative, 0);
    EXPECT_GT(report.tensors.size(), 20);
  }
}

TEST_F(DiffTest, NamesTheNodeOfEachPlantedChange) {
  const std::pair<std::string, std::string> kScopes[] = {{"top", ""},
                                                         {"called", "call/inner/"},
                                                         {"taken", "if/branch_0/"},
                                                         {"untaken", "if/branch_1/"},
                                                         {"repeated", "while/body/"},
                                                         {"framed", ""},
                                                         {"last", ""}};
  for (const auto& [layer, scope] : kScopes) {
    for (const std::string kind : {"weight", "attr", "op"}) {
      for (const bool is_renamed : {false, true}) {
        const std::string node = StrCat(layer, "/", kind);
        const DiffReport report =
            Diff(LayeredModel().Bytes(), LayeredModel(node, is_renamed).Bytes());
        ASSERT_TRUE(report.first) << node;
        EXPECT_EQ(report.first->tensors.a, StrCat(scope, node, ":0")) << DiffText(report);
        EXPECT_TRUE(report.first->tensors.b.ends_with(node + (is_renamed ? "_7:0" : ":0")));
        EXPECT_EQ(Kinds(report.first->causes), kind) << DiffText(report);
        EXPECT_EQ(Kinds(report.changes), kind) << DiffText(report);
      }
    }
  }
}

TEST_F(DiffTest, NamesTheIterationInWhichALoopGoesOn) {
  const DiffReport report = Diff(LayeredModel().Bytes(), LayeredModel("limit").Bytes());
  EXPECT_EQ(report.first.value().tensors.a, "while/cond/limit:0");
  EXPECT_EQ(report.first->tensors.iteration, 4);
  EXPECT_EQ(report.first->causes.at(0).detail, "3 became 4");
}

TEST_F(DiffTest, FollowsADifferenceBackBelowTheTolerance) {
  const auto amplified = [](float factor) {
    return Small([factor](TestGraph& g, const std::string& x) {
      const std::string scaled = g.Add("scaled", "Mul", {x, g.Const(Scalar(factor))});
      return g.Op("Mul", {g.Op("Sub", {scaled, x}), g.Const(Scalar(1e5F))});
    });
  };
  const DiffReport report = Diff(amplified(1.00001F), amplified(1.00002F));
  EXPECT_EQ(report.first.value().tensors.a, "scaled:0");
  EXPECT_TRUE(report.first->tensors.distance.value().agrees());
  EXPECT_FALSE(report.outputs.at(0).distance.value().agrees());
}

TEST_F(DiffTest, PassesOverADifferenceThatHeals) {
  // (x * 2) * 3 against x * 6, as when a batch norm is folded.
  const auto model = [](bool is_folded, const char* last) {
    return Small([=](TestGraph& g, const std::string& x) {
      std::string y = g.Op("Add", {x, g.Const(Scalar(is_folded ? 3.F : 1.F))});
      if (!is_folded) y = g.Op("Sub", {y, g.Const(Scalar(-2.F))});
      return g.Add("last", last, {g.Op("Neg", {y})});
    });
  };
  const DiffReport same = Diff(model(false, "Exp"), model(true, "Exp"));
  EXPECT_TRUE(same.is_same()) << DiffText(same);
  EXPECT_NE(Kinds(same.changes), "");
  EXPECT_EQ(Diff(model(false, "Exp"), model(true, "Sin")).first.value().tensors.a, "last:0");
}

TEST_F(DiffTest, SaysWhatHasComeOrGone) {
  const auto model = [](bool has_relu) {
    return Small([=](TestGraph& g, const std::string& x) {
      const std::string y = g.Op("Sin", {x});
      return g.Add("next", "Exp", {has_relu ? g.Add("relu", "Relu", {y}) : y});
    });
  };
  const DiffReport added = Diff(model(false), model(true));
  EXPECT_EQ(added.first.value().tensors.b, "next:0");
  EXPECT_EQ(Kinds(added.first->causes), "added");
  EXPECT_EQ(added.first->causes.at(0).b, "relu");
  EXPECT_EQ(Kinds(Diff(model(true), model(false)).first.value().causes), "removed");
}

TEST_F(DiffTest, TellsSwappedOperandsThatMatterFromThoseThatDoNot) {
  const auto model = [](const char* op, bool is_swapped) {
    return Small([=](TestGraph& g, const std::string& x) {
      Names operands = {g.Op("Sin", {x}), g.Op("Cos", {x})};
      if (is_swapped) std::swap(operands[0], operands[1]);
      return g.Add("both", op, operands);
    });
  };
  EXPECT_EQ(Kinds(Diff(model("Mul", false), model("Mul", true)).changes), "");
  const DiffReport report = Diff(model("Sub", false), model("Sub", true));
  EXPECT_EQ(report.first.value().tensors.a, "both:0");
  EXPECT_EQ(Kinds(report.first->causes), "input input");
}

TEST_F(DiffTest, FindsAWeightThatTheInputsDoNotReach) {
  const auto model = [](float unread) {
    return Small([=](TestGraph& g, const std::string& x) {
      const std::string table = g.Const(test::Vector<float>({1, unread}));
      return g.Op("Mul",
                  {x, g.Add("row", "GatherV2", {table, g.Const(Scalar(0)), g.Const(Scalar(0))})});
    });
  };
  const DiffReport report = Diff(model(2), model(3));
  EXPECT_TRUE(report.outputs.at(0).distance.value().agrees());
  EXPECT_EQ(report.first.value().tensors.a, "row:0");
  EXPECT_TRUE(Diff(model(2), model(2.000001F)).is_same());
}

TEST_F(DiffTest, FindsAFormulaThatTheInputsDoNotTellApart) {
  const auto model = [](const char* op) {
    return Small(
        [=](TestGraph& g, const std::string& x) { return g.Add("unit", op, {g.Op("Abs", {x})}); });
  };
  const DiffReport report = Diff(model("Relu"), model("Elu"));
  EXPECT_TRUE(report.outputs.at(0).distance.value().agrees());
  EXPECT_EQ(report.first.value().tensors.a, "unit:0");
}

TEST_F(DiffTest, BothSidesGetTheSameRandomNumbers) {
  const std::string model = Small([](TestGraph& g, const std::string& x) {
    return g.Op("Mul", {x, g.Op("RandomUniform", {g.Op("Shape", {x})}, {{"dtype", DT_FLOAT}})});
  });
  EXPECT_TRUE(Diff(model, model).is_same());
}

TEST_F(DiffTest, AFailingRunIsADifference) {
  const auto model = [](int width) {
    return Small([=](TestGraph& g, const std::string& x) {
      return g.Add("reshape", "Reshape", {x, g.Const(test::Vector<int32>({-1, width}))});
    });
  };
  const DiffReport report = Diff(model(2), model(3));
  EXPECT_EQ(report.a.failure, "");
  EXPECT_TRUE(report.b.failure.starts_with("INVALID_ARGUMENT: node 'reshape'")) << report.b.failure;
  EXPECT_EQ(report.first.value().tensors.b, "reshape:0");
}

TEST_F(DiffTest, AnOptimisedRunAgreesAtEveryStep) {
  DiffRequest request;
  ASSERT_OK(request.b.Set("optimize", "false"));
  const DiffReport report = Diff(LayeredModel().Bytes(), LayeredModel().Bytes(), request);
  EXPECT_TRUE(report.is_same());
  EXPECT_GT(report.tensors.size(), 6);
  for (const TensorPair& pair : report.tensors) EXPECT_TRUE(pair.distance->agrees()) << pair.a;
}

}  // namespace
}  // namespace graphrun::compat
