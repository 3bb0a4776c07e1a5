// Attrs on which graphrun and a file's producer disagree.
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export.h"
#include "runtime/training/minimize.h"
#include "tests/support/node_text.h"
#include "tests/support/scoped_variable.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

class AttrRulesTest : public ::testing::Test {
 protected:
  // From x, "y" applies an op with these further fields, and "call" does so in a function.
  static std::string GraphWith(const std::string& fields, const std::string& op = "Neg") {
    const std::string node = StrCat("{ name: 'y' op: '", op, "' input: 'x' ", fields,
                                    " attr { key: 'T' value { type: DT_FLOAT } } }");
    return StrCat(
        ConstText("x", "[]", "float_val: -2"), "node ", node, NodeText("call", "F", {"x"}, ""),
        "library { function { signature { name: 'F' input_arg { name: 'x' type: DT_FLOAT "
        "} output_arg { name: 'r' type: DT_FLOAT } } node_def ",
        node, " ret { key: 'r' value: 'y:", op == "Neg" ? "y" : "activations", ":0' } } }");
  }

  static std::string Gain(const std::string& value) {
    return StrCat("attr { key: 'gain' value { ", value, " } }");
  }

  Model FromProducer(const std::string& op_def, const std::string& graph) const {
    return ValueOf(
        LoadModel(folder_.Write("m.meta", StrCat("meta_info_def { stripped_op_list { op { ", op_def,
                                                 " } } } graph_def { ", graph, " }"))));
  }

  static StatusOr<std::vector<Tensor>> Fetch(Graph graph, const std::vector<std::string>& names) {
    return Session(std::make_shared<Graph>(std::move(graph))).Run({}, names);
  }

  static void ExpectBothGive(float want, Graph graph) {
    for (const Tensor& result : ValueOf(Fetch(std::move(graph), {"y", "call"}))) {
      EXPECT_TENSOR(result, Scalar(want));
    }
  }

  // Neither form has the producer's signatures.
  static void ExpectEachFormGives(float want, const Model& model) {
    EXPECT_TENSOR(ValueOf(Session(model.graph).Run({}, {"call"})).front(), Scalar(want));
    ExpectBothGive(want, ValueOf(ImportText(ValueOf(ExportGraph(*model.graph)))));
    ExpectBothGive(want, ValueOf(FrozenGraph(model, {.outputs = {"y", "call"}})));
  }

  ScratchFolder folder_;
};

TEST_F(AttrRulesTest, AnUnknownAttrThatIsEmptyZeroOrFalseRuns) {
  for (const char* value : {"s: ''", "i: 0", "f: 0", "b: false", "list {}", "", "shape {}"}) {
    SCOPED_TRACE(value);
    ExpectBothGive(2, ValueOf(ImportText(GraphWith(Gain(value)))));
  }
}

TEST_F(AttrRulesTest, AnyOtherRefusesOnlyTheRunsThatNeedIt) {
  for (const char* value :
       {"s: 'a'", "i: 3", "f: 0.5", "b: true", "list { i: 0 }", "type: DT_HALF"}) {
    SCOPED_TRACE(value);
    Session session(std::make_shared<Graph>(ValueOf(ImportText(GraphWith(Gain(value))))));
    EXPECT_ERROR(session.Run({}, {"y"}).status(), Unimplemented, "Neg with the unknown attr gain=");
    EXPECT_ERROR(session.Run({}, {"call"}).status(), Unimplemented, "--ignore-unknown-attrs");
    EXPECT_OK(session.Run({}, {"x"}).status());
  }
}

TEST_F(AttrRulesTest, NeitherFreezingNorAGradientGetsPastIt) {
  const Model model = ValueOf(LoadModel(folder_.Write("m.pbtxt", GraphWith(Gain("i: 3")))));
  EXPECT_ERROR(Fetch(ValueOf(FrozenGraph(model, {.outputs = {"call"}})), {"call"}).status(),
               Unimplemented, "gain=3");
  EXPECT_ERROR(AddGradients(*model.graph, {{"y"}, {"x"}}).status(), Unimplemented, "gain=3");
}

TEST_F(AttrRulesTest, AnOptionOrTheEnvironmentIgnoresIt) {
  const std::string text = GraphWith(Gain("i: 3"));
  ExpectBothGive(2, ValueOf(ImportText(text, {.ignores_unknown_attrs = true})));
  const ScopedVariable variable("GRAPHRUN_IGNORE_UNKNOWN_ATTRS", "1");
  ExpectBothGive(2, ValueOf(ImportText(text)));
}

TEST_F(AttrRulesTest, AnUnknownAttrWithTheProducersDefaultRuns) {
  const std::string neg = "name: 'Neg' attr { name: 'gain' type: 'int' default_value { i: 1 } }";
  ExpectEachFormGives(2, FromProducer(neg, GraphWith(Gain("i: 1"))));
  EXPECT_ERROR(Session(FromProducer(neg, GraphWith(Gain("i: 3"))).graph).Run({}, {"y"}).status(),
               Unimplemented, "gain=3");
}

TEST_F(AttrRulesTest, AnOmittedAttrTakesTheProducersDefault) {
  ExpectEachFormGives(
      -1, FromProducer(
              "name: 'LeakyRelu' attr { name: 'alpha' type: 'float' default_value { f: 0.5 } }",
              GraphWith("", "LeakyRelu")));
}

}  // namespace
}  // namespace graphrun::test
