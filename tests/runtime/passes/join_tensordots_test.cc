#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

class Tensordots : public Fusions {
 protected:
  // As TensorFlow writes it. The axes of `x` before `summed` are kept.
  std::string Tensordot(const std::string& x, int32 rank, int32 summed, const std::string& matrix,
                        const std::string& columns) {
    const std::string zero = g.Const(Scalar(0));
    const auto axes = [&](int32 begin, int32 end) {
      return g.Op("Range", {g.Const(Scalar(begin)), g.Const(Scalar(end)), g.Const(Scalar(1))});
    };
    const std::string shape = g.Op("Shape", {x});
    const std::string kept = g.Op("GatherV2", {shape, axes(0, summed), zero});
    const std::string rest = g.Op("GatherV2", {shape, axes(summed, rank), zero});
    const std::string flat = g.Op("Pack", {g.Op("Prod", {kept, zero}), g.Op("Prod", {rest, zero})});
    const std::string rows = g.Op("Reshape", {g.Op("Transpose", {x, axes(0, rank)}), flat});
    return g.Op("Reshape",
                {g.Op("MatMul", {rows, matrix}), g.Op("ConcatV2", {kept, columns, zero})});
  }
};

TEST_F(Tensordots, ADenseLayerOnRankThreeIsOneStep) {
  const std::string x = Open("x", {-1, -1, 6});
  const std::string dense = Tensordot(x, 3, 2, Random({6, 6}), Sizes({6}));
  const std::string y = g.Op("Relu", {g.Op("AddV2", {g.Op("BiasAdd", {dense, Random({6})}), x})});
  EXPECT_EQ(StepsForAnySize(y), "_PackedContraction");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 3, 6}}, {{1, 5, 6}}, {{0, 2, 6}}, {{3, 0, 6}}}), 4);
}

TEST_F(Tensordots, SeveralAxesAreSummedAndSeveralAreMade) {
  const std::string x = Open("x", {-1, 2, 3});
  const std::string y =
      g.Op("AddV2", {Tensordot(x, 3, 1, Random({6, 20}), Sizes({4, 5})), Random({4, 1})});
  EXPECT_EQ(StepsForAnySize(y), "_PackedContraction");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 2, 3}}, {{7, 2, 3}}}), 2);
}

TEST_F(Tensordots, TheWeightsMayBeTransposed) {
  const std::string rows = g.Op("Reshape", {Feed("x", {2, 3, 4}), Sizes({-1, 4})});
  const std::string product = g.Op("MatMul", {rows, Random({10, 4})}, {{"transpose_b", true}});
  EXPECT_EQ(Optimized({g.Op("Reshape", {product, Sizes({2, 3, 2, 5})})}), "_PackedContraction");
  EXPECT_EQ(Optimized({g.Op("Reshape", {product, Sizes({3, 2, 10})})}),
            "Reshape _PackedContraction Reshape");
}

TEST_F(Tensordots, RowsThatTakeTheSizesOfAnotherTensorAreReshaped) {
  const std::string rows = g.Op("Reshape", {Open("x", {-1, -1, 4}), Sizes({-1, 4})});
  const std::string y = g.Op(
      "Reshape", {g.Op("MatMul", {rows, Random({4, 4})}), g.Op("Shape", {Open("z", {-1, -1, 4})})});
  EXPECT_EQ(StepsForAnySize(y), "Reshape _PackedContraction Reshape");
  EXPECT_EQ(
      CountGoodCalls(y, {{{2, 3, 4}, {2, 3, 4}}, {{2, 3, 4}, {3, 2, 4}}, {{2, 3, 4}, {1, 3, 4}}}),
      2);
}

}  // namespace
}  // namespace graphrun::test
