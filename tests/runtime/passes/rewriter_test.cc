#include "runtime/passes/rewriter.h"

#include <set>

#include "runtime/graph/verify_graph.h"
#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

using Edges = std::multiset<std::pair<std::string, int>>;

Edges EdgesOf(absl::Span<const Use> uses) {
  Edges edges;
  for (const Use use : uses) edges.emplace(use.node->name(), use.input);
  return edges;
}

TEST_F(Passes, TheRewriterFollowsRandomChanges) {
  for (int trial = 0; trial < 50; ++trial) {
    g = TestGraph();
    feeds.clear();
    std::vector<std::string> tensors = {Feed("x", {2})};
    const auto any = [&] { return tensors[random() % tensors.size()]; };
    for (int i = 0; i < 20; ++i)
      tensors.push_back(g.Op("AddV2", {tensors.back(), any(), "^" + any()}));
    CallGraph call = g.Call(feeds, {tensors.back()});
    Rewriter rewriter(&call);
    const std::vector<const Node*> nodes = call.graph.nodes();
    for (int change = 0; change < 10; ++change) {
      const int64_t position = RandomInt(random, 1, std::ssize(nodes) - 2);
      const Node& node = *nodes[position];
      const Output earlier = nodes[RandomInt(random, 0, position - 1)]->output(0);
      if (change % 3 == 0) rewriter.Redirect(node.output(0), earlier);
      if (change % 3 == 1) OrThrow(rewriter.Replace(node, "Neg", {earlier}));
      if (change % 3 == 2) rewriter.SetControlInputs(node, {});
    }
    // A node that was changed after losing its last use counts as a use until the graph is tidied.
    absl::flat_hash_map<std::string, Edges> followed;
    for (const Node* node : nodes) followed[node->name()] = EdgesOf(rewriter.UsesOf(*node));
    ASSERT_OK(rewriter.Tidy());
    for (const Node* node : call.graph.nodes()) {
      EXPECT_TRUE(std::ranges::includes(followed.at(node->name()), EdgesOf(rewriter.UsesOf(*node))))
          << trial;
    }
  }
}

TEST_F(Passes, ANodeThatLosesItsLastUseIsNoUseOfItsInputs) {
  const std::string inner = g.Op("Neg", {Feed("x", {2})});
  const std::string outer = g.Op("Neg", {inner});
  const std::string y = g.Op("Exp", {outer});
  CallGraph call = g.Call(feeds, {y});
  Rewriter rewriter(&call);
  const Output x = call.graph.NodeNamed(inner)->input(0);
  EXPECT_EQ(rewriter.ShapeOf(call.graph.NodeNamed(y)->output(0)), PartialTensorShape({2}));
  rewriter.Redirect(call.graph.NodeNamed(outer)->output(0), x);
  EXPECT_EQ(rewriter.SoleReader(*x.node), call.graph.NodeNamed(y));
  ASSERT_OK(rewriter.Tidy());
  EXPECT_EQ(OpsOf(call), "Exp");
  EXPECT_EQ(rewriter.ShapeOf(call.graph.NodeNamed(y)->output(0)), PartialTensorShape({2}));
}

TEST_F(Passes, AGraphIsVerifiedAfterEachChange) {
  const std::string y = g.Op("Neg", {Feed("x", {2})});
  CallGraph call = g.Call(feeds, {y});
  EXPECT_OK(VerifyGraph(call.graph));
  Rewriter rewriter(&call);
  rewriter.SetInput(*call.graph.NodeNamed(y), 0,
                    ValueOf(rewriter.AddConstant("one", Constant(Scalar(1)))));
  EXPECT_ERROR(rewriter.Tidy(), Internal, "input 0 must be float");
}

}  // namespace
}  // namespace graphrun::test
