#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// The tensors, followed by a scalar for each limit of their ranges.
std::vector<Tensor> Ranged(std::vector<Tensor> tensors, std::initializer_list<float> limits) {
  for (const float limit : limits) tensors.push_back(Scalar(limit));
  return tensors;
}

TEST(FakeQuantTest, ShiftsTheRangeToPutZeroOnALevel) {
  // The levels are -1, 0, 1 and 2.
  const Tensor x = Vector<float>({-2, -0.5, 0.4F, 1.5, 3});
  const Tensor want = Vector<float>({-1, 0, 0, 2, 2});
  EXPECT_TENSOR(
      RunOp("FakeQuantWithMinMaxArgs", {x}, {{"min", -1.25F}, {"max", 1.75F}, {"num_bits", 2}}),
      want);
  EXPECT_TENSOR(RunOp("FakeQuantWithMinMaxVars", Ranged({x}, {-1.25, 1.75}), {{"num_bits", 2}}),
                want);
  EXPECT_TENSOR(RunOp("FakeQuantWithMinMaxVars", Ranged({x}, {-1, 1}),
                      {{"num_bits", 2}, {"narrow_range", true}}),
                Vector<float>({-1, 0, 0, 1, 1}));
  EXPECT_ERROR(OpStatus("FakeQuantWithMinMaxArgs", {x}, {{"num_bits", 17}}), InvalidArgument,
               "num_bits");
  EXPECT_ERROR(OpStatus("FakeQuantWithMinMaxArgs", {x}, {{"min", 7.0F}}), InvalidArgument, "below");
}

TEST(FakeQuantTest, AnUnsetRangeGivesZerosAndPassesTheGradient) {
  const Tensor x = Values<float>({2, 2}, {1.2F, 5, 7, -5});
  const Tensor min = Vector<float>({0, 0});
  const Tensor max = Vector<float>({3, 0});
  EXPECT_TENSOR(RunOp("FakeQuantWithMinMaxVarsPerChannel", {x, min, max}, {{"num_bits", 2}}),
                Values<float>({2, 2}, {1, 0, 3, 0}));
  const auto outputs =
      RunOpOutputs("FakeQuantWithMinMaxVarsPerChannelGradient", {Iota({2, 2}), x, min, max});
  EXPECT_TENSOR(outputs[0], Values<float>({2, 2}, {0, 1, 0, 3}));
  EXPECT_TENSOR(outputs[1], Vector<float>({0, 0}));
  EXPECT_TENSOR(outputs[2], Vector<float>({2, 0}));
  EXPECT_ERROR(OpStatus("FakeQuantWithMinMaxVarsPerChannel", {Iota({3}), min, max}),
               InvalidArgument, "minima");
}

TEST(FakeQuantTest, TheGradientGoesToTheLimitThatClamps) {
  const std::vector inputs = {Vector<float>({1, 2, 4}), Vector<float>({-7, 0, 7})};
  EXPECT_TENSOR(RunOp("FakeQuantWithMinMaxArgsGradient", inputs), Vector<float>({0, 2, 0}));
  const auto outputs = RunOpOutputs("FakeQuantWithMinMaxVarsGradient", Ranged(inputs, {-6, 6}));
  EXPECT_TENSOR(outputs[1], Scalar(1.0F));
  EXPECT_TENSOR(outputs[2], Scalar(4.0F));
}

TEST(QuantizeTest, EachModeRoundsTiesItsOwnWay) {
  const auto inputs = Ranged({Vector<float>({-300, -2.5, 2.5, 300})}, {-128, 127});
  const auto run = [&](DataType dtype, const char* mode,
                       const char* rounding = "HALF_AWAY_FROM_ZERO") {
    return RunOp("QuantizeV2", inputs, {{"T", dtype}, {"mode", mode}, {"round_mode", rounding}});
  };
  EXPECT_TENSOR(run(DT_QUINT8, "MIN_COMBINED"), Vector<quint8>({0, 126, 131, 255}));
  EXPECT_TENSOR(run(DT_QUINT8, "MIN_FIRST"), Vector<quint8>({0, 125, 131, 255}));
  EXPECT_TENSOR(run(DT_QINT8, "MIN_COMBINED"), Vector<qint8>({-128, -3, 3, 127}));
  EXPECT_TENSOR(run(DT_QINT8, "SCALED"), Vector<qint8>({-128, -3, 3, 127}));
  EXPECT_TENSOR(run(DT_QINT8, "SCALED", "HALF_TO_EVEN"), Vector<qint8>({-128, -2, 2, 127}));
}

TEST(QuantizeTest, WidensEachChannelsRange) {
  const std::vector inputs = {Values<float>({2, 2}, {3, 255, 0, 1}), Vector<float>({1, 0}),
                              Vector<float>({255, 0})};
  const auto outputs = RunOpOutputs("QuantizeV2", inputs, {{"T", DT_QUINT8}, {"axis", 0}});
  EXPECT_TENSOR(outputs[0], Values<quint8>({2, 2}, {3, 255, 0, 255}));
  EXPECT_TENSOR(outputs[1], Vector<float>({0, 0}));
  EXPECT_TENSOR(outputs[2], Vector<float>({255, 0.01F}));
  EXPECT_ERROR(OpStatus("QuantizeV2", inputs, {{"T", DT_QUINT8}, {"axis", 2}}), InvalidArgument,
               "axis 2");
  EXPECT_ERROR(OpStatus("QuantizeV2", Ranged({Iota({1})}, {1, 0}), {{"T", DT_QUINT8}}),
               InvalidArgument, "below");
}

TEST(DequantizeTest, EachModePlacesZeroItsOwnWay) {
  const auto inputs = Ranged({Vector<qint8>({-128, 0, 127})}, {-0.75, 254.25});
  EXPECT_TENSOR(RunOp("Dequantize", inputs), Vector<float>({-0.75, 127.25, 254.25}));
  EXPECT_TENSOR(RunOp("Dequantize", inputs, {{"mode", "MIN_FIRST"}}),
                Vector<float>({-1, 127, 254}));
  EXPECT_TENSOR(RunOp("Dequantize", inputs, {{"mode", "SCALED"}}),
                Vector<float>({-128 * 254.25F / 127, 0, 254.25}));
}

TEST(RequantizeTest, NarrowsToTheRangeInUse) {
  const Tensor codes = Vector<qint32>({-(1 << 23), 1 << 23, 100 << 23});
  const auto range = RunOpOutputs("RequantizationRange", Ranged({codes}, {-256, 256}));
  EXPECT_TENSOR(range[0], Scalar(-1.0F));
  EXPECT_TENSOR(range[1], Scalar(100.0F));
  const AttrMap attrs = {{"out_type", DT_QUINT8}};
  EXPECT_TENSOR(RunOp("Requantize", Ranged({codes}, {-256, 256, 0, 51}), attrs),
                Vector<quint8>({0, 5, 255}));
  EXPECT_ERROR(OpStatus("Requantize", Ranged({codes}, {-256, 256, 1, 2}), attrs), InvalidArgument,
               "requested range");
}

TEST(QuantizedConv2DTest, PadsWithTheCodeOfZero) {
  const auto inputs =
      Ranged({Values<quint8>({1, 1, 2, 1}, {11, 13}), Values<quint8>({1, 2, 1, 1}, {3, 0})},
             {-10, 245, -2, 508});
  const auto outputs =
      RunOpOutputs("QuantizedConv2D", inputs, {{"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}});
  EXPECT_TENSOR(outputs[0], Values<qint32>({1, 1, 2, 1}, {-1, 6}));
  EXPECT_TENSOR(outputs[1], Scalar(-0x1p32F));
  EXPECT_TENSOR(outputs[2], Scalar(0x1p32F));
}

TEST(QuantizedConv2DTest, CentresWindowsThatLeavePixelsOver) {
  const auto inputs = Ranged(
      {Values<quint8>({1, 1, 3, 1}, {4, 5, 6}), Values<quint8>({1, 1, 1, 1}, {1})}, {0, 1, 0, 1});
  EXPECT_TENSOR(
      RunOp("QuantizedConv2D", inputs, {{"strides", Ints{1, 3, 3, 1}}, {"padding", "SAME"}}),
      Values<qint32>({1, 1, 1, 1}, {5}));
}

TEST(QuantizedMatMulTest, MultipliesDistancesFromZero) {
  const auto inputs = Ranged({Values<quint8>({1, 2}, {11, 13}), Values<quint8>({1, 2}, {3, 0})},
                             {-10, 245, -1, 254});
  EXPECT_TENSOR(RunOp("QuantizedMatMul", inputs, {{"transpose_b", true}}),
                Values<qint32>({1, 1}, {-1}));
}

TEST(QuantizedAddTest, BroadcastsIntoAWiderRange) {
  // The sum has 512 codes to a unit.
  const auto inputs =
      Ranged({Values<quint8>({2, 2}, {0, 1, 2, 3}), Vector<quint8>({0, 11})}, {0, 255, -256, -1});
  const auto outputs = RunOpOutputs("QuantizedAdd", inputs);
  EXPECT_TENSOR(outputs[0],
                Values<qint32>({2, 2}, {-256 * 512, -244 * 512, -254 * 512, -242 * 512}));
  EXPECT_TENSOR(outputs[2], Scalar(0x1p22F));
}

TEST(QuantizedReluTest, ClampsToTheCodesOfZeroAndSix) {
  const auto inputs = Ranged({Vector<quint8>({0, 12, 200})}, {-10, 245});
  EXPECT_TENSOR(RunOp("QuantizedRelu", inputs), Vector<quint8>({10, 12, 200}));
  EXPECT_TENSOR(RunOp("QuantizedRelu6", inputs), Vector<quint8>({10, 12, 16}));
  EXPECT_ERROR(OpStatus("QuantizedRelu", inputs, {{"out_type", DT_QINT32}}), InvalidArgument,
               "out_type");
}

TEST(QuantizedMaxPoolTest, KeepsTheRange) {
  const auto outputs = RunOpOutputs(
      "QuantizedMaxPool", Ranged({Values<quint8>({1, 1, 3, 1}, {200, 7, 5})}, {-1, 2}),
      {{"ksize", Ints{1, 1, 2, 1}}, {"strides", Ints{1, 1, 2, 1}}, {"padding", "SAME"}});
  EXPECT_TENSOR(outputs[0], Values<quint8>({1, 1, 2, 1}, {200, 5}));
  EXPECT_TENSOR(outputs[1], Scalar(-1.0F));
}

TEST(QuantizedReshapeTest, KeepsTheRange) {
  const auto outputs =
      RunOpOutputs("QuantizedReshape", Ranged({Vector<quint8>({1, 2}), Vector({-1, 1})}, {-1, 2}));
  EXPECT_TENSOR(outputs[0], Values<quint8>({2, 1}, {1, 2}));
  EXPECT_TENSOR(outputs[2], Scalar(2.0F));
}

TEST(SignedCodesTest, AreRequantizedAndPooled) {
  const Tensor codes = RunOp("Requantize",
                             {Values<qint32>({1, 1, 2, 1}, {-(1 << 30), -(1 << 29)}),
                              Scalar(-128.0f), Scalar(128.0f), Scalar(-128.0f), Scalar(127.0f)},
                             {{"out_type", DT_QINT8}});
  EXPECT_TENSOR(codes, Values<qint8>({1, 1, 2, 1}, {-64, -32}));
  EXPECT_TENSOR(
      RunOp("QuantizedMaxPool", {codes, Scalar(-128.0f), Scalar(127.0f)},
            {{"ksize", Ints{1, 1, 2, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}}),
      Values<qint8>({1, 1, 1, 1}, {-32}));
}

TEST(QuantizedMathTest, MulMultipliesTheStepsFromZeroAndBroadcasts) {
  const auto outputs = RunOpOutputs(
      "QuantizedMul",
      Ranged({Values<quint8>({2, 1}, {0, 20}), Vector<quint8>({1, 3})}, {-10, 245, 0, 510}));
  EXPECT_TENSOR(outputs[0], Values<qint32>({2, 2}, {-10, -30, 10, 30}));
  EXPECT_TENSOR(outputs[2], Scalar(0x1p32F));
}

TEST(QuantizedMathTest, BiasAddSumsInAWiderRangeWithTensorFlowsRounding) {
  const AttrMap attrs = {{"out_type", DT_QINT32}};
  const Tensor input = Values<quint8>({2, 2}, {0, 10, 20, 255});
  const auto sums = RunOpOutputs(
      "QuantizedBiasAdd", Ranged({input, Vector<quint8>({1, 200})}, {0, 255, -100, 155}), attrs);
  EXPECT_TENSOR(sums[2], Scalar(255.0F * (1 << 17)));
  // TensorFlow's codes. Its zero is rounded to float, which here puts each term 128 steps too low.
  EXPECT_TENSOR(sums[0], Values<qint32>({2, 2}, {-6617, 6812, -5332, 22553}));
  EXPECT_ERROR(
      OpStatus("QuantizedBiasAdd", Ranged({input, Vector<quint8>({1})}, {0, 1, 0, 1}), attrs),
      InvalidArgument, "bias");
}

TEST(QuantizedMathTest, AvgPoolLeavesOutThePaddingAndRoundsDown) {
  const auto outputs = RunOpOutputs(
      "QuantizedAvgPool", Ranged({Values<quint8>({1, 1, 3, 1}, {254, 255, 7})}, {-1, 2}),
      {{"ksize", Ints{1, 1, 2, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}});
  EXPECT_TENSOR(outputs[0], Values<quint8>({1, 1, 3, 1}, {254, 131, 7}));
  EXPECT_TENSOR(outputs[1], Scalar(-1.0F));
}

TEST(QuantizedMathTest, ReluXStopsAtItsLimit) {
  EXPECT_TENSOR(RunOp("QuantizedReluX", Ranged({Vector<quint8>({0, 12, 200})}, {4, -10, 245})),
                Vector<quint8>({10, 12, 14}));
}

TEST(QuantizedMathTest, ConcatBringsItsInputsIntoOneRange) {
  const Tensor codes = Vector<quint8>({10, 100});
  const auto outputs = RunOpOutputs(
      "QuantizedConcat", Ranged({Scalar(0), codes, codes}, {0, 0, 255, 510}), {{"N", 2}});
  EXPECT_TENSOR(outputs[0], Vector<quint8>({5, 50, 10, 100}));
  EXPECT_TENSOR(outputs[2], Scalar(510.0F));
  EXPECT_ERROR(
      OpStatus("QuantizedConcat", Ranged({Scalar(-1), codes, codes}, {0, 0, 1, 1}), {{"N", 2}}),
      InvalidArgument, "concat_dim");
}

TEST(QuantizedMathTest, QuantizeDownAndShrinkRangeSpreadsTheCodesThatAreUsed) {
  const auto outputs = RunOpOutputs("QuantizeDownAndShrinkRange",
                                    Ranged({Vector<qint32>({-(1 << 23), 0, 1 << 24})}, {-256, 256}),
                                    {{"out_type", DT_QUINT8}});
  EXPECT_TENSOR(outputs[0], Vector<quint8>({0, 85, 255}));
  EXPECT_TENSOR(outputs[1], Scalar(-1.0F));
  EXPECT_TENSOR(outputs[2], Scalar(2.0F));
}

TEST(QuantizedImageTest, BatchNormGivesElevenBitsAfterThePoint) {
  std::vector<Tensor> inputs;
  const auto add = [&inputs](const TensorShape& shape, std::initializer_list<quint8> codes) {
    inputs.insert(inputs.end(), {Values<quint8>(shape, codes), Scalar(0.0F), Scalar(255.0F)});
  };
  add({1, 1, 2, 1}, {7, 255});
  for (const quint8 mean_variance_offset_scale : {3, 4, 1, 10})
    add({1}, {mean_variance_offset_scale});
  const auto attrs = [](bool scales) {
    return AttrMap{
        {"out_type", DT_QINT32}, {"variance_epsilon", 0.0F}, {"scale_after_normalization", scales}};
  };
  const char* const op = "QuantizedBatchNormWithGlobalNormalization";
  const std::vector<Tensor> scaled = RunOpOutputs(op, inputs, attrs(true));
  EXPECT_TENSOR(scaled[0], Values<qint32>({1, 1, 2, 1}, {21 * 2048, 1261 * 2048}));
  EXPECT_TENSOR(scaled[2], Scalar(1048576.0F));
  EXPECT_TENSOR(RunOp(op, inputs, attrs(false)),
                Values<qint32>({1, 1, 2, 1}, {3 * 2048, 127 * 2048}));
  inputs[6] = Vector<quint8>({1, 2});
  EXPECT_ERROR(OpStatus(op, inputs, attrs(true)), InvalidArgument, "each of m, v");
}

TEST(QuantizedImageTest, InstanceNormSpansItsResultsUnlessGivenARange) {
  const auto inputs = Ranged({Values<quint8>({1, 2, 1, 2}, {10, 9, 30, 1})}, {0, 255});
  const std::vector<Tensor> own = RunOpOutputs("QuantizedInstanceNorm", inputs);
  EXPECT_TENSOR(own[1], Scalar(-1.0F));
  EXPECT_TENSOR(own[2], Scalar(1.0F));
  EXPECT_TENSOR(
      RunOp("QuantizedInstanceNorm", inputs,
            {{"output_range_given", true}, {"given_y_min", -2.0F}, {"given_y_max", 3.1F}}),
      Values<quint8>({1, 2, 1, 2}, {50, 150, 150, 50}));
  EXPECT_ERROR(OpStatus("QuantizedInstanceNorm", inputs, {{"output_range_given", true}}),
               InvalidArgument, "given_y_min");
  EXPECT_ERROR(OpStatus("QuantizedInstanceNorm", Ranged({inputs[0]}, {1, 1})), InvalidArgument,
               "x_min");
}

TEST(QuantizedImageTest, ResizingRoundsCodesAndKeepsTheRange) {
  const auto resize = [](const Tensor& images) {
    return RunOpOutputs("QuantizedResizeBilinear", Ranged({images, Vector({1, 3})}, {-1, 2}),
                        {{"align_corners", true}});
  };
  const std::vector<Tensor> narrow = resize(Values<quint8>({1, 1, 2, 1}, {0, 255}));
  EXPECT_TENSOR(narrow[0], Values<quint8>({1, 1, 3, 1}, {0, 128, 255}));
  EXPECT_TENSOR(narrow[1], Scalar(-1.0F));
  EXPECT_TENSOR(resize(Values<qint32>({1, 1, 2, 1}, {1, 2'000'000'001}))[0],
                Values<qint32>({1, 1, 3, 1}, {1, 1'000'000'001, 2'000'000'000}));
  EXPECT_TENSOR(resize(Iota({1, 1, 2, 1}))[0], Values<float>({1, 1, 3, 1}, {0, 0.5, 1}));
}

}  // namespace
}  // namespace graphrun::test
