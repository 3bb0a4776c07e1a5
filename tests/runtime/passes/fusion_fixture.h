// Holds fusions against the graph as it is written, where sizes are not known while planning.
#ifndef GRAPHRUN_TESTS_RUNTIME_PASSES_FUSION_FIXTURE_H_
#define GRAPHRUN_TESTS_RUNTIME_PASSES_FUSION_FIXTURE_H_

#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {

class Fusions : public Passes {
 protected:
  std::string Open(const std::string& name, const PartialTensorShape& shape) {
    open_.emplace_back(g.Placeholder(name, shape), shape);
    return name;
  }

  std::string Sizes(std::initializer_list<int32> values) { return g.Const(Vector<int32>(values)); }

  std::string Transposed(const std::string& x, std::initializer_list<int32> order) {
    return g.Op("Transpose", {x, Sizes(order)});
  }

  // The ops that are left to run for the shapes that Open was given, but for arithmetic on sizes.
  std::string StepsForAnySize(const std::string& fetch) {
    Endpoints endpoints;
    std::vector<PartialTensorShape> shapes;
    for (const auto& [name, shape] : open_) {
      endpoints.feeds.push_back(ValueOf(g.get()->FindTensor(name)));
      shapes.push_back(shape);
    }
    endpoints.fetches.push_back(ValueOf(g.get()->FindTensor(fetch)));
    CallGraph call = ExtractCall(*g.get(), endpoints, shapes);
    WeightCache weights;
    EXPECT_OK(Optimize(&call, &weights));
    std::vector<std::string> ops;
    for (const Node* node : call.graph.nodes()) {
      if (node->num_inputs() > 0 && node->output(0).dtype() == DT_FLOAT) ops.push_back(node->op());
    }
    return StrJoin(ops, " ");
  }

  // Each call has a shape for each open feed, and all run in one session. Returns how many
  // succeeded, after checking that each gives the same value, or the same kind of error.
  int CountGoodCalls(const std::string& fetch, const std::vector<std::vector<TensorShape>>& calls) {
    Session plain(g.get(), {.optimize = false});
    Session fused(g.get());
    int good = 0;
    for (const std::vector<TensorShape>& shapes : calls) {
      Feeds values;
      for (size_t i = 0; i < shapes.size(); ++i) {
        values.emplace_back(open_.at(i).first, RandomTensor(random, shapes[i]));
      }
      const auto want = plain.Run(values, {fetch});
      const auto got = fused.Run(values, {fetch});
      EXPECT_EQ(got.status().code(), want.status().code()) << got.status() << want.status();
      if (!want.ok() || !got.ok()) continue;
      EXPECT_TENSOR(got->front(), want->front(), 1e-4) << shapes.front().DebugString();
      ++good;
    }
    return good;
  }

  // A tensor whose shape no plan knows, but for its rank.
  std::string Hidden(const std::string& name, const TensorShape& shape) {
    const std::string sizes = g.Placeholder(name + "_sizes", {shape.dims()}, DT_INT64);
    feeds.emplace_back(sizes, Tensor::FromValues<int64>({shape.dims()}, shape.dim_sizes()));
    return g.Op("Reshape", {Feed(name, {shape.num_elements()}), sizes});
  }

 private:
  std::vector<std::pair<std::string, PartialTensorShape>> open_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_RUNTIME_PASSES_FUSION_FIXTURE_H_
