// The values are those that the releases gave.
#include <gtest/gtest.h>

#include <limits>

#include "tests/support/op_test.h"
#include "tests/support/test_graph.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// One op, which runs optimised and as written.
class OldOp {
 public:
  OldOp(const std::string& op, const std::vector<Tensor>& inputs, const AttrMap& attrs = {}) {
    std::vector<std::string> names;
    for (const Tensor& input : inputs) {
      names.push_back(graph_.Placeholder(StrCat("x", names.size()), {}, input.dtype()));
      feeds_.emplace_back(names.back(), input);
    }
    graph_.Add("y", op, names, attrs);
  }

  Tensor AsOf(const std::string& release, int output = 0) const {
    const auto run = [&](bool optimizes) {
      return ValueOf(
          graph_.Run(feeds_, {StrCat("y:", output)}, {.optimize = optimizes, .as_of = release}))[0];
    };
    Tensor result = run(true);
    EXPECT_TENSOR(result, run(false));
    return result;
  }

  const TestGraph& graph() const { return graph_; }
  const Feeds& feeds() const { return feeds_; }

 private:
  TestGraph graph_;
  Feeds feeds_;
};

// The variable after two steps, from 1 and with slots of 0.5 and 0.25.
Tensor TrainedAsOf(const std::string& release, const std::string& op,
                   const std::vector<Tensor>& operands) {
  TestGraph g;
  std::vector<std::string> inputs;
  std::vector<std::string> assignments;
  for (const float first : {1.0F, 0.5F, 0.25F}) {
    inputs.push_back(g.Variable(StrCat("v", inputs.size()), {1}));
    assignments.push_back(g.Op("Assign", {inputs.back(), g.Const(Vector({first}))}));
  }
  for (const Tensor& operand : operands) inputs.push_back(g.Const(operand));
  const std::string step = g.Op(op, inputs);
  Session session(g.get(), {.as_of = release});
  ValueOf(session.Run({}, {}, assignments));
  for (int i = 0; i < 2; ++i) ValueOf(session.Run({}, {}, {step}));
  return ValueOf(session.Run({}, {"v0"}))[0];
}

TEST(OldAnswersTest, NearestNeighborsWereFloored) {
  const AttrMap aligns = {{"align_corners", true}};
  const OldOp resize("ResizeNearestNeighbor",
                     {Values<float>({1, 2, 3, 1}, {1, 2, 3, 4, 5, 6}), Vector({3, 4})}, aligns);
  EXPECT_TENSOR(resize.AsOf("1.1"),
                Values<float>({1, 3, 4, 1}, {1, 1, 2, 3, 1, 1, 2, 3, 4, 4, 5, 6}));
  EXPECT_TENSOR(resize.AsOf("1.2"),
                Values<float>({1, 3, 4, 1}, {1, 2, 2, 3, 4, 5, 5, 6, 4, 5, 5, 6}));
  const OldOp gradient(
      "ResizeNearestNeighborGrad",
      {Values<float>({1, 3, 4, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}), Vector({2, 3})},
      aligns);
  EXPECT_TENSOR(gradient.AsOf("1.1"), Values<float>({1, 2, 3, 1}, {14, 10, 12, 19, 11, 12}));
  EXPECT_TENSOR(gradient.AsOf("1.2"), Values<float>({1, 2, 3, 1}, {1, 5, 4, 14, 34, 20}));
}

TEST(OldAnswersTest, QuantizedRangesWereOthers) {
  const Tensor min = Scalar(-1.5F);
  const Tensor max = Scalar(1.2F);
  const auto levels = [](const Tensor& bytes, DataType dtype) {
    return RunOp("Bitcast", {bytes}, {{"type", dtype}});
  };
  const OldOp min_first("Dequantize", {levels(Vector<uint8>({0, 100}), DT_QUINT8), min, max},
                        {{"mode", "MIN_FIRST"}});
  EXPECT_TENSOR(min_first.AsOf("1.1"), Vector({-1.5F, -0.4411765F}));
  EXPECT_TENSOR(min_first.AsOf("1.2"), Vector({-1.5035294F, -0.444706F}));
  const OldOp scaled("Dequantize", {levels(Vector<int8>({-128, 100}), DT_QINT8), min, max},
                     {{"mode", "SCALED"}});
  EXPECT_TENSOR(scaled.AsOf("1.8"), Vector({-1.511811F, 1.1811024F}));
  EXPECT_TENSOR(scaled.AsOf("1.9"), Vector({-1.5F, 1.171875F}));
  const OldOp quantize("QuantizeV2", {Vector<float>({-2, -1, 1}), min, max},
                       {{"mode", "SCALED"}, {"T", DT_QINT8}});
  EXPECT_TENSOR(quantize.AsOf("1.8"), levels(Vector<int8>({-127, -85, 85}), DT_QINT8));
  EXPECT_TENSOR(quantize.AsOf("1.8", 2), Scalar(1.5F));
  EXPECT_TENSOR(quantize.AsOf("1.9", 2), Scalar(1.4882812F));
}

TEST(OldAnswersTest, QuantizeAndDequantizeChangedTwice) {
  const Tensor x = Vector<float>({-9, -2.5, 0.5, 2.5});
  const OldOp versions[] = {
      {"QuantizeAndDequantize",
       {x},
       {{"num_bits", 4}, {"range_given", true}, {"input_min", -7.0F}, {"input_max", 7.0F}}},
      {"QuantizeAndDequantizeV2",
       {x, Scalar(-7.0F), Scalar(7.0F)},
       {{"num_bits", 4}, {"range_given", true}}},
      {"QuantizeAndDequantizeV3", {x, Scalar(-7.0F), Scalar(7.0F), Scalar(4)}}};
  for (const OldOp& op : versions) {
    EXPECT_TENSOR(op.AsOf("1.8"), Vector<float>({-7, -2, 1, 3}));
    EXPECT_TENSOR(op.AsOf("1.9"), Vector<float>({-8, -2, 1, 3}));
    EXPECT_TENSOR(op.AsOf("1.10"), Vector<float>({-8, -2, 1, 3}));
    EXPECT_TENSOR(op.AsOf("1.11"), Vector<float>({-8, -2, 0, 2}));
  }
}

TEST(OldAnswersTest, SomeAttrsWereIgnored) {
  const OldOp raw("DecodeRaw", {Scalar<std::string>("\x01\x02")},
                  {{"out_type", DT_INT16}, {"little_endian", false}});
  EXPECT_TENSOR(raw.AsOf("1.2"), Vector<int16>({0x0201}));
  EXPECT_TENSOR(raw.AsOf("1.3"), Vector<int16>({0x0102}));
  const auto image = [](std::initializer_list<float> values) {
    return Values({1, 1, 3, 1}, values);
  };
  const OldOp norm(
      "FusedBatchNormGrad",
      {image({1, 2, 4}), image({0, 1, 3}), Vector({2.0F}), Vector({1.0F}), Vector({4.0F})},
      {{"is_training", false}});
  EXPECT_TENSOR(norm.AsOf("1.3"), image({-0.7500054F, -0.3333293F, 0.5000228F}));
  EXPECT_TENSOR(norm.AsOf("1.4"), image({0.9999875F, 1.999975F, 3.99995F}));
}

TEST(OldAnswersTest, MultinomialDrewAnotherSequence) {
  const OldOp op("Multinomial",
                 {Values<float>({2, 4}, {0, 1, -kInfinity, 0.5, 1, 1, 1, 1}), Scalar(3)},
                 {{"seed", 1}, {"seed2", 2}});
  EXPECT_TENSOR(op.AsOf("1.2"), Values<int64>({2, 3}, {1, 3, 0, 0, 1, 0}));
  EXPECT_TENSOR(op.AsOf("1.3"), Values<int64>({2, 3}, {1, 1, 1, 1, 3, 3}));
  Session session(op.graph().get(), {.as_of = "1.2"});
  ValueOf(session.Run(op.feeds(), {"y"}));
  EXPECT_TENSOR(ValueOf(session.Run(op.feeds(), {"y"}))[0],
                Values<int64>({2, 3}, {0, 3, 3, 3, 1, 0}));
}

TEST(OldAnswersTest, BeamSearchChangedTwice) {
  const OldOp op(
      "CTCBeamSearchDecoder",
      {Values<float>({3, 1, 3}, {2.125, 0.75, -1.125, 0.125, 1.5, -0.625, -1.25, -2, 1.625}),
       Vector({3})},
      {{"beam_width", 3}, {"top_paths", 2}});
  EXPECT_TENSOR(op.AsOf("1.2", 6), Values<float>({1, 2}, {0.035917F, -0.9505282F}));
  EXPECT_TENSOR(op.AsOf("1.3", 6), Values<float>({1, 2}, {0.036169F, -0.9240872F}));
  EXPECT_TENSOR(op.AsOf("1.10", 6), op.AsOf("1.3", 6));
  EXPECT_TENSOR(op.AsOf("1.11", 6), Values<float>({1, 2}, {-0.6159869F, -1.5762432F}));
}

TEST(OldAnswersTest, OptimizersTookOtherSteps) {
  const std::vector<Tensor> adadelta = {Scalar(0.5F), Scalar(0.5F), Scalar(0.01F), Vector({2.0F})};
  EXPECT_TENSOR(TrainedAsOf("1.4", "ApplyAdadelta", adadelta), Vector({0.2318558F}));
  EXPECT_TENSOR(TrainedAsOf("1.5", "ApplyAdadelta", adadelta), Vector({0.3195623F}));
  const std::vector<Tensor> ftrl = {Vector({2.0F}), Scalar(0.5F), Scalar(0.1F),
                                    Scalar(0.2F),   Scalar(0.3F), Scalar(-0.5F)};
  EXPECT_TENSOR(TrainedAsOf("1.10", "ApplyFtrlV2", ftrl), Vector({-0.089576F}));
  for (const char* release : {"1.11", "2.2", "2.6"}) {
    EXPECT_TENSOR(TrainedAsOf(release, "ApplyFtrlV2", ftrl), Vector({-0.3083916F}));
  }
  for (const char* release : {"2.3", "2.5"}) {
    EXPECT_TENSOR(TrainedAsOf(release, "ApplyFtrlV2", ftrl), Vector({-0.3543756F}));
  }
}

TEST(OldAnswersTest, Bfloat16WasTruncated) {
  const OldOp op("Cast", {Vector({54.99F})}, {{"DstT", DT_BFLOAT16}});
  EXPECT_TENSOR(RunOp("Cast", {op.AsOf("1.10")}, {{"DstT", DT_FLOAT}}), Vector({54.75F}));
  EXPECT_TENSOR(RunOp("Cast", {op.AsOf("1.11")}, {{"DstT", DT_FLOAT}}), Vector({55.0F}));
}

TEST(OldAnswersTest, ArgmaxCountedTheBatch) {
  const OldOp op(
      "MaxPoolWithArgmax", {Iota({2, 2, 2, 1})},
      {{"ksize", Ints{1, 2, 2, 1}}, {"strides", Ints{1, 2, 2, 1}}, {"padding", "VALID"}});
  EXPECT_TENSOR(op.AsOf("1.13", 1), Values<int64>({2, 1, 1, 1}, {3, 7}));
  EXPECT_TENSOR(op.AsOf("1.14", 1), Values<int64>({2, 1, 1, 1}, {3, 3}));
}

TEST(OldAnswersTest, NanWasLost) {
  for (const DataType dtype : {DT_HALF, DT_FLOAT, DT_DOUBLE}) {
    const Tensor a = Numbers(dtype, {3}, {1, kNan, -2});
    const Tensor b = Numbers(dtype, {3}, {kNan, 1, 3});
    EXPECT_TENSOR(OldOp("Maximum", {a, b}).AsOf("2.3"), Numbers(dtype, {3}, {1, kNan, 3}));
    EXPECT_TENSOR(OldOp("Minimum", {a, b}).AsOf("2.3"), Numbers(dtype, {3}, {1, kNan, -2}));
    EXPECT_TENSOR(OldOp("Sign", {a}).AsOf("2.3"), Numbers(dtype, {3}, {1, 0, -1}));
    EXPECT_TENSOR(OldOp("Maximum", {a, b}).AsOf("2.4"), Numbers(dtype, {3}, {kNan, kNan, 3}));
    EXPECT_TENSOR(OldOp("Sign", {a}).AsOf("2.4"), Numbers(dtype, {3}, {1, kNan, -1}));
  }
}

TEST(OldAnswersTest, FormulasWereOthers) {
  const Tensor x = Vector<float>({-1, 3});
  const OldOp leaky("LeakyRelu", {x}, {{"alpha", 2.0F}});
  EXPECT_TENSOR(leaky.AsOf("1.14"), Vector<float>({-1, 6}));
  EXPECT_TENSOR(leaky.AsOf("1.15"), Vector<float>({-2, 3}));
  const OldOp division("TruncateDiv", {x, Scalar(2.0F)});
  EXPECT_TENSOR(division.AsOf("2.3"), Vector<float>({-0.5, 1.5}));
  EXPECT_TENSOR(division.AsOf("2.12"), Vector<float>({0, 1}));
  const OldOp sums("CumulativeLogsumexp", {x, Scalar(0)}, {{"exclusive", true}});
  EXPECT_TENSOR(sums.AsOf("2.2"), Vector<float>({std::numeric_limits<float>::lowest(), -1}));
  EXPECT_TENSOR(sums.AsOf("2.3"), Vector<float>({-kInfinity, -1}));
}

TEST(OldAnswersTest, ABoxAtTheThresholdWasDroppedForSixReleases) {
  const Tensor boxes = Values<float>({3, 4}, {0, 0, 1, 1, 0, 0, 1, 0.5, 0, 0, 1, 0.25});
  std::vector<Tensor> inputs = {boxes, Vector({0.9F, 0.8F, 0.7F}), Scalar(2)};
  std::vector<OldOp> versions = {OldOp("NonMaxSuppression", inputs)};
  inputs.push_back(Scalar(0.5F));
  versions.emplace_back("NonMaxSuppressionV2", inputs);
  inputs.push_back(Scalar(0.0F));
  versions.emplace_back("NonMaxSuppressionV3", inputs);
  versions.emplace_back("NonMaxSuppressionV4", inputs);
  for (const OldOp& op : versions) {
    for (const char* release : {"1.15", "2.4"}) EXPECT_TENSOR(op.AsOf(release), Vector({0, 2}));
    for (const char* release : {"1.14", "2.5"}) EXPECT_TENSOR(op.AsOf(release), Vector({0, 1}));
  }
  EXPECT_TENSOR(versions.back().AsOf("2.4", 1), Scalar(2));

  inputs[2] = Scalar(3);
  inputs.push_back(Scalar(0.5F));
  const OldOp soft("NonMaxSuppressionV5", inputs);
  EXPECT_TENSOR(soft.AsOf("2.4", 1), Vector({0.9F, 0.6575891F}));
  EXPECT_TENSOR(soft.AsOf("2.5", 1), Vector({0.9F, 0.6575891F, 0.4852245F}));
}

TEST(OldAnswersTest, SoWasOneWhoseOverlapIsGiven) {
  const OldOp op("NonMaxSuppressionWithOverlaps",
                 {Values<float>({3, 3}, {1, 0.5, 0.25, 0.5, 1, 0, 0.25, 0, 1}),
                  Vector({0.9F, 0.8F, 0.7F}), Scalar(3), Scalar(0.5F), Scalar(0.0F)});
  EXPECT_TENSOR(op.AsOf("1.14"), Vector({0, 1, 2}));
  EXPECT_TENSOR(op.AsOf("1.15"), Vector({0, 2}));
  EXPECT_TENSOR(op.AsOf("2.4"), Vector({0, 2}));
  EXPECT_TENSOR(op.AsOf("2.5"), Vector({0, 1, 2}));
}

}  // namespace
}  // namespace graphrun::test
