#include <cmath>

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

// Likewise, with bounds around the mean and in a tail.
TEST(TruncatedNormalGradientTest, KeepsTheQuantileOfEachSample) {
  const Feeds feeds = {{"mean", Vector({0.5, -1.0})},
                       {"stddev", Vector({2.0, 0.7})},
                       {"low", Vector({-1.0, 1.0})},
                       {"high", Vector({2.0, 1.5})}};
  TestGraph g;
  std::vector<std::string> xs;
  for (const auto& [name, value] : feeds) xs.push_back(g.Placeholder(name, {2}, DT_DOUBLE));
  const std::string sample =
      g.Op("StatelessParameterizedTruncatedNormal",
           {g.Const(Vector({3, 2})), g.Const(Vector({1, 2})), "mean", "stddev", "low", "high"});
  const std::string width = g.Op("Mul", {"stddev", g.Const(Scalar(std::sqrt(2.0)))});
  const auto erf = [&](const std::string& x) {
    return g.Op("Erf", {g.Op("RealDiv", {g.Op("Sub", {x, "mean"}), width})});
  };
  const auto mass_up_to = [&](const std::string& x) { return g.Op("Sub", {erf(x), erf("low")}); };
  const std::string quantile = g.Op("RealDiv", {mass_up_to(sample), mass_up_to("high")});
  GradientGraph result = ValueOf(AddGradients(*g.get(), {.ys = {quantile}, .xs = xs}));
  Session session(std::make_shared<const Graph>(std::move(result.graph)));
  for (const auto& gradient : result.gradients) {
    EXPECT_TENSOR(ValueOf(session.Run(feeds, {gradient.values}))[0], Vector({0.0, 0.0}), 1e-9);
  }
}

}  // namespace
}  // namespace graphrun::test
