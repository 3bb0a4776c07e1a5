#include "runtime/gradients/gradients.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// Finite differences would follow the rejection method instead. By the gradient's definition, the
// distribution function of a sample stays as it is while alpha moves.
TEST(GammaGradientTest, KeepsTheQuantileOfEachSample) {
  const Tensor shape = Vector({4, 3});
  const std::pair<std::string, std::vector<Tensor>> calls[] = {
      {"RandomGamma", {Vector({4})}},
      {"StatelessRandomGammaV2", {shape, Vector({1, 2})}},
      {"StatelessRandomGammaV3", {shape, Vector<uint64>({1}), Vector<uint64>({2, 3}), Scalar(1)}},
  };
  for (const auto& [op, constants] : calls) {
    TestGraph g;
    std::vector<std::string> inputs;
    for (const Tensor& constant : constants) inputs.push_back(g.Const(constant));
    inputs.push_back(g.Placeholder("alpha", {3}, DT_DOUBLE));
    const AttrMap attrs = op == "RandomGamma" ? AttrMap{{"seed", 1}} : AttrMap{};
    const std::string quantile = g.Op("Igamma", {"alpha", g.Op(op, inputs, attrs)});
    GradientGraph result = ValueOf(AddGradients(*g.get(), {.ys = {quantile}, .xs = {"alpha"}}));
    const Feeds feeds = {{"alpha", Vector({0.4, 1.0, 6.0})}};
    EXPECT_TENSOR(ValueOf(Session(std::make_shared<const Graph>(std::move(result.graph)))
                              .Run(feeds, {result.gradients[0].values}))[0],
                  Vector({0.0, 0.0, 0.0}), 1e-9)
        << op;
  }
}

}  // namespace
}  // namespace graphrun::test
