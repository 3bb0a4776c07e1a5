// Runs what the functions of namespace hlo build.
#ifndef GRAPHRUN_TESTS_KERNELS_XLA_OPERATION_TEST_H_
#define GRAPHRUN_TESTS_KERNELS_XLA_OPERATION_TEST_H_

#include <gtest/gtest.h>

#include <random>

#include "ops/xla/computation.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {

class XlaOperationTest : public testing::Test {
 protected:
  using Value = build::Value;
  using Inputs = const build::Values&;

  // Sizes are hidden from `formula` at random, unless `hides_sizes_` is off.
  std::vector<Tensor> ResultsOf(const std::vector<Tensor>& inputs, build::Formula formula) {
    Feeds feeds;
    std::vector<std::string> fetches;
    const auto graph = ValueOf(BuildGraph([&](build::Builder& builder) {
      build::Values placeholders;
      for (const Tensor& input : inputs) {
        Dims sizes(input.shape().dim_sizes().begin(), input.shape().dim_sizes().end());
        for (int64_t& size : sizes) size = hides_sizes_ && Between(0, 3) == 0 ? kUnknownDim : size;
        feeds.emplace_back(StrCat("x", feeds.size()), input);
        placeholders.push_back(
            builder.Placeholder(feeds.back().first, input.dtype(), PartialTensorShape(sizes)));
      }
      for (const Value result : formula(placeholders)) fetches.push_back(result.output().name());
    }));
    ops_.clear();
    for (const Node* node : graph->nodes()) StrAppend(&ops_, node->op(), " ");
    return ValueOf(Session(graph, {.threads = 1}).Run(feeds, fetches));
  }

  Tensor ResultOf(const std::vector<Tensor>& inputs, absl::FunctionRef<Value(Inputs)> formula) {
    return ResultsOf(inputs, [&](Inputs in) { return build::Values{formula(in)}; }).at(0);
  }

  // The body that is one op on its first two arguments, which have the dtypes of `like`.
  static hlo::Computation Body(const char* op, const build::Values& like) {
    const auto formula = [op](Inputs in) { return build::Values{build::Op(op, {in[0], in[1]})}; };
    return {build::FunctionOf("body", like, formula), {}, /*broadcasts=*/true};
  }

  int64_t Between(int64_t low, int64_t high) { return RandomInt(random_, low, high); }

  std::mt19937 random_{1};
  bool hides_sizes_ = true;
  std::string ops_;  // Of the last graph.
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_KERNELS_XLA_OPERATION_TEST_H_
