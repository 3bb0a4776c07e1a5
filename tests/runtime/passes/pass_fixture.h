// Holds what the rewrites make of a graph against the graph as it is written.
#ifndef GRAPHRUN_TESTS_RUNTIME_PASSES_PASS_FIXTURE_H_
#define GRAPHRUN_TESTS_RUNTIME_PASSES_PASS_FIXTURE_H_

#include "runtime/core/weight_cache.h"
#include "runtime/passes/passes.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {

inline const AttrMap kSame = {{"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}};

class Passes : public ::testing::Test {
 protected:
  std::string Random(const TensorShape& shape) { return g.Const(RandomTensor(random, shape)); }

  std::string Feed(const std::string& name, const TensorShape& shape) {
    feeds.emplace_back(g.Placeholder(name, PartialTensorShape()), RandomTensor(random, shape));
    return name;
  }

  std::string Conv(const std::string& x, int64_t channels = 4) {
    return g.Op("Conv2D", {x, Random({3, 3, channels, channels})}, kSame);
  }

  std::string BatchNorm(const std::string& x, int64_t channels = 4) {
    const std::string variance = g.Op("Exp", {Random({channels})});
    return g.Op("FusedBatchNormV3",
                {x, Random({channels}), Random({channels}), Random({channels}), variance},
                {{"is_training", false}});
  }

  // The ops that are left to run, after checking that they give what the graph as written gives.
  std::string Optimized(const std::vector<std::string>& fetches) {
    const std::vector<Tensor> want = ValueOf(g.Run(feeds, fetches, {.optimize = false}));
    const std::vector<Tensor> got = ValueOf(g.Run(feeds, fetches));
    for (size_t i = 0; i < fetches.size(); ++i) EXPECT_TENSOR(got[i], want[i], 1e-4) << fetches[i];
    CallGraph call = g.Call(feeds, fetches);
    WeightCache weights;
    EXPECT_OK(Optimize(&call, &weights));
    return OpsOf(call);
  }

  std::mt19937 random{1};
  TestGraph g;
  Feeds feeds;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_RUNTIME_PASSES_PASS_FIXTURE_H_
