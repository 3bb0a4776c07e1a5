// For the passes that change the functions of a graph.
#ifndef GRAPHRUN_TESTS_RUNTIME_PASSES_BODY_FIXTURE_H_
#define GRAPHRUN_TESTS_RUNTIME_PASSES_BODY_FIXTURE_H_

#include "runtime/graph/function_library.h"
#include "tests/runtime/passes/pass_fixture.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {

class BodyPasses : public Passes {
 protected:
  using BodyBuilder = std::function<Names(TestGraph&, const std::string& step, const Names&)>;

  // Runs `body` on `values` as often as the tensor `count` says. Value i is output i + 2.
  std::string Repeat(const std::string& count, const Names& values, DataTypeVector types,
                     const BodyBuilder& body) {
    types.insert(types.begin(), 2, DT_INT32);
    const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& in) {
      return Names{f.Op("Less", {in[0], in[1]})};
    });
    const NameAttrList step = TestFunction("body", types, [&](TestGraph& f, const Names& in) {
      Names out = body(f, in[0], Names(in.begin() + 2, in.end()));
      out.insert(out.begin(), {f.Op("AddV2", {in[0], f.Const(Scalar(1))}), in[1]});
      return out;
    });
    Names inputs = values;
    inputs.insert(inputs.begin(), {g.Const(Scalar(0)), count});
    return g.Op("While", inputs, {{"cond", cond}, {"body", step}});
  }

  std::string Count(int value) {
    feeds.emplace_back(g.Placeholder("count", TensorShape(), DT_INT32), Scalar(value));
    return "count";
  }

  // The last function of the node `caller`, once the results have been checked and the outer graph
  // has been optimised.
  const CallGraph& BodyAfterOptimizing(const std::string& caller, const Names& fetches) {
    Optimized(fetches);
    call_ = g.Call(feeds, fetches);
    WeightCache weights;
    EXPECT_OK(Optimize(&*call_, &weights));
    return *FunctionsOf(*ValueOf(call_->graph.FindNode(caller))->info()).back()->body;
  }

  static PartialTensorShape ShapeOfFeed(const CallGraph& body, int index) {
    for (const Node* node : body.graph.nodes()) {
      if (FeedIndex(*node) == index) return node->attrs().at("shape").shape();
    }
    return {};
  }

 private:
  std::optional<CallGraph> call_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_RUNTIME_PASSES_BODY_FIXTURE_H_
