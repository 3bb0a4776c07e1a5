#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

AttrMap Fractional(float rows, float columns, AttrMap attrs = {}) {
  attrs.Set("pooling_ratio", std::vector<float>{1, rows, columns, 1});
  attrs.Set("deterministic", true);
  return attrs;
}

TEST(FractionalPoolTest, DrawsTheRegionsThatTensorFlowDoes) {
  AttrMap attrs = Fractional(1.5, 1.4F, {{"seed", 1}, {"seed2", 2}});
  const std::vector<Tensor> shuffled =
      RunOpOutputs("FractionalMaxPool", {Iota({1, 9, 7, 1})}, attrs);
  EXPECT_TENSOR(shuffled[1], Vector<int64>({0, 1, 3, 4, 6, 7, 9}));
  EXPECT_TENSOR(shuffled[2], Vector<int64>({0, 1, 2, 4, 5, 7}));
  attrs.Set("pseudo_random", true);
  EXPECT_TENSOR(RunOpOutputs("FractionalAvgPool", {Iota({1, 9, 7, 1})}, attrs)[2],
                Vector<int64>({0, 1, 3, 4, 6, 7}));
}

TEST(FractionalPoolTest, OverlappingRegionsShareTheirBoundaries) {
  const Tensor x = Values<int32>({1, 1, 4, 1}, {1, 2, 9, 4});
  const AttrMap overlapping = Fractional(1, 2, {{"overlapping", true}});
  EXPECT_TENSOR(RunOp("FractionalMaxPool", {x}, Fractional(1, 2)),
                Values<int32>({1, 1, 2, 1}, {2, 9}));
  EXPECT_TENSOR(RunOp("FractionalMaxPool", {x}, overlapping), Values<int32>({1, 1, 2, 1}, {9, 9}));
  EXPECT_TENSOR(RunOp("FractionalAvgPool", {x}, overlapping), Values<int32>({1, 1, 2, 1}, {4, 6}));
}

TEST(FractionalPoolTest, RefusesRatiosThatDoNotFit) {
  const Tensor x = Iota({1, 2, 2, 1});
  EXPECT_ERROR(OpStatus("FractionalAvgPool", {x}, Fractional(0.5, 1)), InvalidArgument,
               "1 or more");
  EXPECT_ERROR(OpStatus("FractionalAvgPool", {x}, Fractional(1, 3)), InvalidArgument,
               "above the size");
  EXPECT_ERROR(OpStatus("FractionalAvgPool", {x},
                        {{"pooling_ratio", std::vector<float>{1, 1, 1, 1}}, {"seed", 1}}),
               InvalidArgument, "unless deterministic");
}

TEST(FractionalPoolTest, GradientsSpreadOverRegionsThatAreChecked) {
  const Tensor x = Values<float>({1, 1, 3, 1}, {1, 5, 2});
  const Tensor gradient = Values<float>({1, 1, 2, 1}, {2, 4});
  const Tensor rows = Vector<int64>({0, 1});
  const Tensor columns = Vector<int64>({0, 1, 3});
  const Tensor shape = Vector<int64>({1, 1, 3, 1});
  const AttrMap overlapping = {{"overlapping", true}};
  EXPECT_TENSOR(RunOp("FractionalAvgPoolGrad", {shape, gradient, rows, columns}, overlapping),
                Values<float>({1, 1, 3, 1}, {1, 3, 2}));
  EXPECT_TENSOR(RunOp("FractionalMaxPoolGrad", {x, gradient, gradient, rows, columns}, overlapping),
                Values<float>({1, 1, 3, 1}, {0, 6, 0}));
  for (const Tensor& bad : {Vector<int64>({0, 1, 4}), Vector<int64>({-1, 1, 3}),
                            Vector<int64>({0, 0, 3}), Vector<int64>({0, 3})}) {
    EXPECT_ERROR(OpStatus("FractionalAvgPoolGrad", {shape, gradient, rows, bad}), InvalidArgument,
                 "col_pooling_sequence");
  }
}

}  // namespace
}  // namespace graphrun::test
