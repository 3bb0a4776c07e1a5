// A packed op's weights are read once, and are then in memory in their packed forms alone.
#include <memory>

#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

class PackedWeights : public Fusions {
 protected:
  // As a restored variable has them: in memory at first, and counted when they are read again.
  std::string Restored(const TensorShape& shape) {
    const Tensor stored = RandomTensor(random, shape);
    const auto copy = [stored] {
      return Tensor::FromValues<float>(stored.shape(), stored.values<float>());
    };
    weights = Constant(copy(), Fingerprint::Unique(), [copy, count = reads] {
      ++*count;
      return copy();
    });
    twin = g.Const(stored);
    return g.Op("Const", {}, {{"dtype", DT_FLOAT}, {"value", weights}});
  }

  // `layer` is applied to the feed "x" and the weights.
  void ExpectNoReadFor(const TensorShape& filter, const std::vector<TensorShape>& inputs,
                       const std::function<std::string(const std::string&)>& layer) {
    g.Placeholder("x", PartialTensorShape());
    const std::string y = layer(Restored(filter));
    const std::string want = layer(twin);
    Session session(g.get());
    for (int round = 0; round < 2; ++round) {
      for (const TensorShape& shape : inputs) {
        const Feeds x = {{"x", RandomTensor(random, shape)}};
        EXPECT_TENSOR(ValueOf(session.Run(x, {y}))[0],
                      ValueOf(g.Run(x, {want}, {.optimize = false}))[0], 1e-4);
      }
    }
    EXPECT_EQ(*reads, 0);
    ASSERT_OK(weights.LoadOnce().status());
    EXPECT_EQ(*reads, 1) << "the plain weights are still in memory";
  }

  Constant weights;
  std::string twin;
  std::shared_ptr<int> reads = std::make_shared<int>(0);
};

TEST_F(PackedWeights, OfAProduct) {
  ExpectNoReadFor({40, 8, 6}, {{3, 40}, {1, 40}, {200, 40}}, [&](const std::string& w) {
    return g.Op("Einsum", {"x", w}, {{"equation", "ab,bcd->adc"}});
  });
}

TEST_F(PackedWeights, OfAPaddedConvolutionThatStartsDirect) {
  ExpectNoReadFor({3, 3, 32, 64}, {{1, 2, 2, 32}, {2, 30, 30, 32}}, [&](const std::string& w) {
    const Tensor amounts = Values<int32>({4, 2}, {0, 0, 1, 1, 1, 1, 0, 0});
    return g.Op("Conv2D", {g.Op("Pad", {"x", g.Const(amounts)}), w},
                {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
  });
}

TEST_F(PackedWeights, OfAConvolutionThatStartsWithWinogradsAlgorithm) {
  ExpectNoReadFor({3, 3, 32, 64}, {{2, 30, 30, 32}, {1, 6, 6, 32}, {1, 2, 2, 32}, {1, 1, 1, 32}},
                  [&](const std::string& w) {
                    return g.Op("Conv2D", {"x", w}, kSame);
                  });
}

TEST_F(PackedWeights, OfAGroupedConvolution) {
  ExpectNoReadFor({3, 3, 4, 32}, {{1, 9, 9, 8}, {4, 40, 40, 8}, {1, 5, 5, 16}, {1, 5, 5, 4}},
                  [&](const std::string& w) {
                    return g.Op("Conv2D", {"x", w}, kSame);
                  });
}

}  // namespace
}  // namespace graphrun::test
