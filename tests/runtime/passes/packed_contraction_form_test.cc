#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Fusions, PackEverySpellingOfAProduct) {
  const std::string x = Feed("x", {3, 5});
  const std::string batch = Feed("batch", {2, 3, 5});
  const std::string products[] = {
      g.Op("MatMul", {x, Random({5, 7})}),
      g.Op("SparseMatMul", {x, Random({7, 5})}, {{"transpose_b", true}}),
      g.Op("BatchMatMul", {x, Random({5, 7})}),
      g.Op("BatchMatMulV2", {batch, Random({1, 5, 7})}),
      g.Op("BatchMatMulV3", {batch, Random({7, 5})}, {{"adj_y", true}, {"Tout", DT_FLOAT}}),
      g.Op("Einsum", {batch, Random({5, 7})}, {{"equation", "...k,kn->...n"}}),
      g.Op("Einsum", {Random({7, 5}), batch}, {{"equation", "nk,abk->abn"}}),
      g.Op("Einsum", {batch, Random({5, 2, 7})}, {{"equation", "abc,cde->abde"}}),
      g.Op("Einsum", {batch, Random({5, 7, 3})}, {{"equation", "abc,ceb->ae"}})};
  for (const std::string& product : products) {
    EXPECT_EQ(Optimized({g.Op("Tanh", {g.Op("BiasAdd", {product, Random({7})})})}),
              "_PackedContraction")
        << product;
  }
}

TEST_F(Fusions, FuseABiasOfSeveralAxes) {
  const std::string heads =
      g.Op("Einsum", {Feed("x", {2, 3, 5}), Random({5, 4, 6})}, {{"equation", "abc,cde->abde"}});
  for (const TensorShape& shape : {TensorShape({4, 6}), TensorShape({4, 1}), TensorShape({6})}) {
    EXPECT_EQ(Optimized({g.Op("AddV2", {heads, Random(shape)})}), "_PackedContraction");
  }
  EXPECT_EQ(Optimized({g.Op("AddV2", {heads, Random({3, 4, 6})})}), "_PackedContraction AddV2");
}

TEST_F(Fusions, TransposeTheOtherOperandOnlyForWideWeights) {
  const std::string x = Feed("x", {2, 5, 3});
  const auto product = [&](int64_t columns) {
    return g.Op("BatchMatMulV2", {x, Random({5, columns})}, {{"adj_x", true}});
  };
  EXPECT_EQ(Optimized({product(40)}), "_PackedContraction");
  EXPECT_EQ(Optimized({product(2)}), "_Contraction");
}

TEST_F(Fusions, PackAProductOfAnyRank) {
  const std::string y = g.Op("BatchMatMulV2", {Open("x", PartialTensorShape()), Random({4, 3})});
  EXPECT_EQ(StepsForAnySize(y), "_PackedContraction");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 4}}, {{2, 3, 5, 4}}, {{0, 4}}, {{4}}, {{2, 5}}}), 3);
}

TEST_F(Fusions, AnErrorOfAPackedProductNamesTheNodeAsItIsWritten) {
  const std::string y =
      g.Op("Relu", {g.Add("fc", "MatMul", {Hidden("x", {2, 3}), Random({4, 5})})});
  EXPECT_EQ(g.Run(feeds, {y}).status().message(),
            "node 'fc' (MatMul): inner dimensions differ, [2,3] x [4,5]");
}

}  // namespace
}  // namespace graphrun::test
