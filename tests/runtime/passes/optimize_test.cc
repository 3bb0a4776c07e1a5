#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, RandomGraphsGiveTheSameResults) {
  for (int trial = 0; trial < 60; ++trial) {
    g = TestGraph();
    feeds.clear();
    const int64_t channels = trial % 3 == 0 ? 8 : RandomInt(random, 1, 10);
    std::vector<std::string> tensors = {
        Feed("x", {RandomInt(random, 1, 2), RandomInt(random, 1, 6), 5, channels})};
    const auto any = [&] { return tensors[random() % tensors.size()]; };
    const std::function<std::string(const std::string&)> layers[] = {
        [&](const auto& x) { return Conv(g.Op("Tanh", {x}), channels); },
        [&](const auto& x) {
          return g.Op("DepthwiseConv2dNative", {x, Random({2, 2, channels, 1})}, kSame);
        },
        [&](const auto& x) {
          const auto above = static_cast<int32>(random() % 3);
          const Tensor amounts = Values<int32>({4, 2}, {0, 0, above, 2 - above, 1, 0, 0, 0});
          AttrMap valid = kSame;
          valid.Set("padding", "VALID");
          return g.Op("DepthwiseConv2dNative",
                      {g.Op("Pad", {x, g.Const(amounts)}), Random({3, 2, channels, 1})}, valid);
        },
        [&](const auto& x) {
          return g.Op("AddV2", {g.Op("Sin", {x}), g.Op("Sin", {x})});
        },
        [&](const auto& x) { return BatchNorm(x, channels); },
        [&](const auto& x) {
          return g.Op("BiasAdd", {x, Random({channels})});
        },
        [&](const auto& x) {
          return g.Op("Sub", {Random({channels}), x});
        },
        [&](const auto& x) {
          return g.Op("AddV2", {any(), x});
        },
        [&](const auto& x) {
          return g.Op("Mul", {g.Op("Sigmoid", {any()}), x});
        },
        [&](const auto& x) { return g.Op("Relu6", {x}); },
        [&](const auto& x) {
          return g.Op("Identity", {x, "^" + any()});
        },
        [&](const auto& x) {
          return g.Op("Reshape", {x, g.Op("Shape", {any()})});
        },
    };
    for (int i = 0; i < 12; ++i) {
      const size_t layer = i % 4 == 0 ? random() % 3 : random() % std::size(layers);
      tensors.push_back(layers[layer](tensors.back()));
    }
    EXPECT_NE(Optimized({tensors.back(), any()}).find("Convolution"), std::string::npos) << trial;
  }
}

}  // namespace
}  // namespace graphrun::test
