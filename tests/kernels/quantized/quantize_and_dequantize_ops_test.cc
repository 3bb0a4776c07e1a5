#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// With three bits, the levels are -4 to 3.
TEST(QuantizeAndDequantizeTest, RoundsWithinAGivenRange) {
  const Tensor x = Vector<float>({-9, -0.25, 0.25, 0.8, 9});
  const std::vector<Tensor> inputs = {x, Scalar(-2.0f), Scalar(1.0f)};
  AttrMap attrs = {{"num_bits", 3}, {"range_given", true}};
  const Tensor want = Vector<float>({-2, 0, 0, 1, 1.5});
  EXPECT_TENSOR(RunOp("QuantizeAndDequantizeV2", inputs, attrs), want);
  EXPECT_TENSOR(RunOp("QuantizeAndDequantizeV3", {x, inputs[1], inputs[2], Scalar(3)}), want);
  EXPECT_TENSOR(
      RunOp("QuantizeAndDequantize", {x},
            {{"num_bits", 3}, {"range_given", true}, {"input_min", -2.0f}, {"input_max", 1.0f}}),
      want);
  attrs.Set("round_mode", "HALF_UP");
  EXPECT_TENSOR(RunOp("QuantizeAndDequantizeV4", inputs, attrs),
                Vector<float>({-2, 0, 0.5, 1, 1.5}));
  EXPECT_ERROR(OpStatus("QuantizeAndDequantizeV2", {x, inputs[2], inputs[1]}, attrs),
               InvalidArgument, "is above input_max");
  EXPECT_ERROR(OpStatus("QuantizeAndDequantizeV3", {x, inputs[1], inputs[2], Scalar(62)}),
               InvalidArgument, "num_bits");
}

TEST(QuantizeAndDequantizeTest, FindsARangeForEachIndexOfTheAxis) {
  const Tensor unused = Vector<double>({0, 0, 0});
  const std::vector<Tensor> inputs = {Values<double>({2, 3}, {-3, 14, 0, 1.2, 60, 0}), unused,
                                      unused};
  EXPECT_TENSOR(RunOp("QuantizeAndDequantizeV2", inputs,
                      {{"num_bits", 3}, {"narrow_range", true}, {"axis", 1}}),
                Values<double>({2, 3}, {-3, 20, 0, 1, 60, 0}));
  EXPECT_ERROR(OpStatus("QuantizeAndDequantizeV2", inputs, {{"axis", 2}}), InvalidArgument,
               "axis 2");
}

TEST(QuantizeAndDequantizeTest, TheGradientStopsOutsideTheRange) {
  const std::vector<Tensor> outputs =
      RunOpOutputs("QuantizeAndDequantizeV4Grad",
                   {Values<float>({2, 2}, {1, 2, 3, 4}), Iota({2, 2}), Vector<float>({0, 3}),
                    Vector<float>({0, 9})},
                   {{"axis", 0}});
  EXPECT_TENSOR(outputs[0], Values<float>({2, 2}, {1, 0, 0, 4}));
  EXPECT_TENSOR(outputs[1], Vector<float>({0, 0}));
  EXPECT_TENSOR(outputs[2], Vector<float>({0, 0}));
}

}  // namespace
}  // namespace graphrun::test
