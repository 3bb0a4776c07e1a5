#include "runtime/graph/graph.h"

#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

TEST(Graph, FindsNamesWhateverChangesBetweenLookUps) {
  const auto no_op = [](const char* name) {
    return ValueOf(MakeNodeInfoForInputs(name, "NoOp", {}, {}));
  };
  Graph graph;
  const Node* a = graph.AddNode(no_op("a"), {});
  EXPECT_EQ(graph.NodeNamed("a"), a);
  const Node* b = graph.AddNode(no_op("b"), {});
  const Node* root = graph.AddNode(no_op("root"), {}, {b, b});
  EXPECT_EQ(graph.NodeNamed("b"), b);

  graph.ReplaceNode(b, no_op("renamed"), {});
  EXPECT_EQ(graph.NodeNamed("b"), nullptr);
  EXPECT_EQ(graph.NodeNamed("renamed"), b);

  graph.ReplaceNode(b, no_op("a"), {});
  EXPECT_EQ(graph.KeepOnly(root), std::vector({1, 2}));
  const Graph moved = std::move(graph);
  EXPECT_EQ(moved.NodeNamed("a"), b);
  EXPECT_EQ(moved.NodeNamed("renamed"), nullptr);
  EXPECT_EQ(root->control_inputs(), std::vector({b}));
}

}  // namespace
}  // namespace graphrun::test
