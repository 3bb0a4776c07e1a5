// Softmax, LRN and FusedBatchNorm.
#include <cmath>
#include <limits>

#include "runtime/core/parallel.h"
#include "tests/support/naive_indexing.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

TEST(SoftmaxTest, NormalisesEachRowWithoutOverflow) {
  const double log_half = std::log(0.5);
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_HALF, DT_BFLOAT16}) {
    const TensorShape shape = {2, 2, 2};
    const Tensor x = Numbers(dtype, shape, {1024, 1024, -kInf, 3, 1, kNan, kInf, 0});
    EXPECT_TENSOR(RunOp("Softmax", {x}),
                  Numbers(dtype, shape, {0.5, 0.5, 0, 1, kNan, kNan, kNan, kNan}));
    EXPECT_TENSOR(RunOp("LogSoftmax", {x}),
                  Numbers(dtype, shape, {log_half, log_half, -kInf, 0, kNan, kNan, kNan, kNan}));
  }
}

TEST(SoftmaxTest, FloatAgreesWithDoubleAcrossThreads) {
  const ScopedThreadCount threads(3);
  std::mt19937 random(1);
  const Tensor x = RandomTensor(random, {100, 101});
  const Tensor wide = RunOp("Softmax", {RunOp("Cast", {x}, {{"DstT", DT_DOUBLE}})});
  EXPECT_TENSOR(RunOp("Softmax", {x}), RunOp("Cast", {wide}, {{"DstT", DT_FLOAT}}), 1e-7);
}

TEST(SoftmaxTest, Shapes) {
  EXPECT_TENSOR(RunOp("Softmax", {Iota({2, 0})}), Iota({2, 0}));
  EXPECT_ERROR(OpStatus("Softmax", {Iota({})}), InvalidArgument, "at least 1 dimension");
  INFER_OK(ShapeInferenceTestOp("LogSoftmax"), "[?,3]", "in0");
  INFER_ERROR("at least 1 dimension", ShapeInferenceTestOp("Softmax"), "[]");
}

TEST(LrnTest, MatchesItsDefinition) {
  const ScopedThreadCount threads(3);
  std::mt19937 random(2);
  for (const float beta : {0.5f, 0.75f, 1.0f}) {
    for (const int64_t radius : {0, 2, 1'000'000'000}) {
      const int64_t depth = RandomInt(random, 1, 40);
      const Tensor x = RandomTensor(random, {2, 7, 11, depth});
      Tensor want(DT_FLOAT, x.shape());
      for (int64_t i = 0; i < x.NumElements(); ++i) {
        const float* const pixel = x.data<float>() + i / depth * depth;
        double sum = 0;
        for (int64_t c = 0; c < depth; ++c) {
          if (std::abs(c - i % depth) <= radius) sum += pixel[c] * pixel[c];
        }
        want.data<float>()[i] = x.data<float>()[i] / std::pow(2 + 0.25 * sum, beta);
      }
      const AttrMap attrs = {
          {"depth_radius", radius}, {"bias", 2.0f}, {"alpha", 0.25f}, {"beta", beta}};
      EXPECT_TENSOR(RunOp("LRN", {x}, attrs), want);
    }
  }
}

TEST(LrnTest, ShapesAndErrors) {
  EXPECT_TENSOR(RunOp("LRN", {Iota({1, 1, 1, 0})}), Iota({1, 1, 1, 0}));
  EXPECT_ERROR(OpStatus("LRN", {Iota({1, 1, 1})}), InvalidArgument, "4 dimensions");
  EXPECT_ERROR(OpStatus("LRN", {Iota({1, 1, 1, 1})}, {{"depth_radius", -1}}), InvalidArgument,
               "negative");
  INFER_OK(ShapeInferenceTestOp("LRN"), "?", "[?,?,?,?]");
}

// The first five outputs, for an epsilon of 0.5. `per_channel` is x's shape with ones for all sizes
// but the channels'.
std::vector<Tensor> NaiveBatchNorm(const std::vector<Tensor>& inputs,
                                   const TensorShape& per_channel, bool is_training, float factor) {
  const auto input = [&](int index, int64_t i) -> double { return inputs[index].data<float>()[i]; };
  const TensorShape& shape = inputs[0].shape();
  const int64_t channels = per_channel.num_elements();
  std::vector<double> y(shape.num_elements());
  std::vector<std::vector<double>> statistics(4);
  for (int64_t c = 0; c < channels; ++c) {
    std::vector<int64_t> members;
    for (int64_t i = 0; i < shape.num_elements(); ++i) {
      if (BroadcastSource(per_channel, shape, i) == c) members.push_back(i);
    }
    const double count = members.size();
    double mean = input(3, c);
    double variance = input(4, c);
    if (is_training) {
      mean = variance = 0;
      for (const int64_t i : members) mean += input(0, i) / count;
      for (const int64_t i : members) variance += std::pow(input(0, i) - mean, 2) / count;
    }
    for (const int64_t i : members) {
      y[i] = (input(0, i) - mean) / std::sqrt(variance + 0.5) * input(1, c) + input(2, c);
    }
    const double weight = is_training ? factor : 0;
    statistics[0].push_back(std::lerp(input(3, c), mean, weight));
    statistics[1].push_back(std::lerp(input(4, c), variance * count / (count - 1), weight));
    statistics[2].push_back(mean);
    statistics[3].push_back(variance);
  }
  std::vector<Tensor> outputs = {Numbers(DT_FLOAT, shape, y)};
  for (const auto& values : statistics) outputs.push_back(Numbers(DT_FLOAT, {channels}, values));
  return outputs;
}

TEST(FusedBatchNormTest, MatchesItsDefinitionInEveryFormatAndMode) {
  std::mt19937 random(3);
  for (const std::string format : {"NHWC", "NCHW", "NDHWC", "NCDHW"}) {
    for (const auto& [is_training, factor] : {std::pair(false, 1.f), {true, 1.f}, {true, 0.25f}}) {
      TensorShape shape = {2};
      TensorShape per_channel = {1};
      for (const char letter : format.substr(1)) {
        shape.AddDim(RandomInt(random, 1, 5));
        per_channel.AddDim(letter == 'C' ? shape.dim_sizes().back() : 1);
      }
      const TensorShape vector = {per_channel.num_elements()};
      const std::vector<Tensor> inputs = {RandomTensor(random, shape), RandomTensor(random, vector),
                                          RandomTensor(random, vector),
                                          RandomTensor(random, vector), Iota(vector)};
      const AttrMap attrs = {{"epsilon", 0.5f},
                             {"data_format", format},
                             {"is_training", is_training},
                             {"exponential_avg_factor", factor}};
      const std::vector<Tensor> want = NaiveBatchNorm(inputs, per_channel, is_training, factor);
      for (const std::string op : {"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"}) {
        if (format.size() == 5 && op != "FusedBatchNormV3") continue;
        const std::vector<Tensor> got = RunOpOutputs(op, inputs, attrs);
        for (size_t i = 0; i < want.size(); ++i) EXPECT_TENSOR(got[i], want[i]) << op << ":" << i;
      }
    }
  }
}

std::vector<Tensor> OneChannel(const Tensor& x, const Tensor& mean_and_variance) {
  return {x, Vector({1.0f}), Vector({0.0f}), mean_and_variance, mean_and_variance};
}

TEST(FusedBatchNormTest, HalfInputsHaveFloatStatistics) {
  const Tensor x = Numbers(DT_HALF, {2, 1, 1, 1}, {1, 5});
  const auto got = RunOpOutputs("FusedBatchNormV3", OneChannel(x, Iota({0})));
  EXPECT_TENSOR(got[0], Numbers(DT_HALF, {2, 1, 1, 1}, {-1, 1}));
  EXPECT_TENSOR(got[2], Vector({8.0f}));
}

TEST(FusedBatchNormTest, OneSampleHasVarianceZero) {
  EXPECT_TENSOR(RunOpOutputs("FusedBatchNorm", OneChannel(Iota({1, 1, 1, 1}), Iota({0})))[2],
                Vector({0.0f}));
}

TEST(FusedBatchNormTest, AnEmptyBatchHasNanStatisticsEvenInInference) {
  const auto got = RunOpOutputs("FusedBatchNorm", OneChannel(Iota({0, 1, 1, 1}), Iota({1})),
                                {{"is_training", false}});
  EXPECT_TENSOR(got[1], Vector({kNan}));
  EXPECT_TENSOR(got[2], Vector({kNan}));
}

TEST(FusedBatchNormTest, RejectsWrongShapes) {
  EXPECT_ERROR(OpStatus("FusedBatchNorm", OneChannel(Iota({1, 1}), Iota({1}))), InvalidArgument,
               "4 dimensions");
  EXPECT_ERROR(OpStatus("FusedBatchNorm", OneChannel(Iota({1, 1, 1, 2}), Iota({2}))),
               InvalidArgument, "scale must have shape [2]");
  EXPECT_ERROR(OpStatus("FusedBatchNorm", OneChannel(Iota({1, 1, 1, 1}), Iota({0})),
                        {{"is_training", false}}),
               InvalidArgument, "mean must have shape [1]");
}

TEST(FusedBatchNormTest, Shapes) {
  const ShapeInferenceTestOp op("FusedBatchNormV3");
  INFER_OK(op, "[1,2,3,?];?;[4];[0];[0]", "[d0_0,d0_1,d0_2,d2_0];[d2_0];[d2_0];[d2_0];[d2_0];?");
  INFER_ERROR("offset must have shape [3]", op, "?;[3];[4];?;?");
}

}  // namespace
}  // namespace graphrun::test
