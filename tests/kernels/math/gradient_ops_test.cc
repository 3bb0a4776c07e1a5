// The gradients of element-wise functions, losses and normalisation.
#include <cmath>

#include "tests/support/numeric_gradient.h"

namespace graphrun::test {
namespace {

TEST(ElementwiseGradientTest, MatchesDifferences) {
  const Tensor x = Vector<float>({-2, -0.5, 0.3, 1.5, 7});
  const Tensor positive = Vector<float>({2, 0.5, 0.9, 1.5, 7});
  const Tensor dy = Vector<float>({1, -2, 0.5, 3, 1});
  const auto expect = [&](const std::string& op, const Tensor& at, const Tensor& a,
                          const Tensor& b) {
    SCOPED_TRACE(op);
    EXPECT_TENSOR(RunOp(op + "Grad", {a, b}), NumericGradient(op, {at}, {}, 0, {dy}),
                  kGradientTolerance);
  };
  for (const char* op : {"Relu", "Relu6", "LeakyRelu", "Softplus", "Softsign"})
    expect(op, x, dy, x);
  for (const char* op : {"Elu", "Selu"}) expect(op, x, dy, RunOp(op, {x}));
  for (const char* op : {"Tanh", "Sigmoid", "Sqrt", "Rsqrt", "Reciprocal", "Inv"}) {
    expect(op, positive, RunOp(op, {positive}), dy);
  }
  EXPECT_ERROR(OpStatus("ReluGrad", {dy, Iota({1})}), InvalidArgument, "same shape");
}

TEST(ElementwiseGradientTest, FollowsTensorFlowAtInfinities) {
  const Tensor infinity = Scalar(INFINITY);
  EXPECT_TENSOR(RunOp("ReluGrad", {infinity, Scalar(-1.0f)}), Scalar(NAN));
  EXPECT_TENSOR(RunOp("SqrtGrad", {Scalar(0.0f), Scalar(0.0f)}), Scalar(0.0f));
  EXPECT_TENSOR(RunOp("RsqrtGrad", {infinity, Scalar(0.0f)}), Scalar(0.0f));
  EXPECT_TENSOR(RunOp("ReciprocalGrad", {infinity, Scalar(0.0f)}), Scalar(0.0f));
}

TEST(ElementwiseGradientTest, OnlySomeConjugateInTensorFlow) {
  const std::vector<Tensor> inputs = {Scalar(complex64(1, 2)), Scalar(complex64(1, 0))};
  EXPECT_TENSOR(RunOp("SqrtGrad", inputs), Scalar(complex64(0.1, 0.2)));
  EXPECT_TENSOR(RunOp("RsqrtGrad", inputs), Scalar(complex64(5.5, -1)));
  EXPECT_TENSOR(RunOp("ReciprocalGrad", inputs), Scalar(complex64(3, 4)));
  EXPECT_TENSOR(RunOp("TanhGrad", inputs), Scalar(complex64(4, -4)));
  EXPECT_TENSOR(RunOp("SigmoidGrad", inputs), Scalar(complex64(4, -2)));
}

TEST(BiasAddGradTest, SumsAllButTheChannels) {
  EXPECT_TENSOR(RunOp("BiasAddGrad", {Iota({2, 2, 2})}), Vector<float>({12, 16}));
  EXPECT_TENSOR(RunOp("BiasAddGrad", {Iota({2, 2, 2})}, {{"data_format", "NCHW"}}),
                Vector<float>({10, 18}));
  EXPECT_TENSOR(RunOp("BiasAddGrad", {Iota({0, 2})}), Vector<float>({0, 0}));
  EXPECT_ERROR(OpStatus("BiasAddGrad", {Iota({2})}), InvalidArgument, "at least 2");
}

TEST(BroadcastArgsTest, FindsTheShapeAndTheAxesToSum) {
  const std::vector<Tensor> shapes = {Vector({1, 2, 1, 4}), Vector({1, 3, 4})};
  EXPECT_TENSOR(RunOp("BroadcastArgs", shapes), Vector({1, 2, 3, 4}));
  const std::vector<Tensor> axes = RunOpOutputs("BroadcastGradientArgs", shapes);
  EXPECT_TENSOR(axes[0], Vector({0, 2}));
  EXPECT_TENSOR(axes[1], Vector({0, 1}));
  EXPECT_TENSOR(RunOp("BroadcastGradientArgs", {shapes[0], shapes[0]}), Vector<int32>({}));
  EXPECT_ERROR(OpStatus("BroadcastArgs", {Vector({2}), Vector({3})}), InvalidArgument, "broadcast");
  EXPECT_ERROR(OpStatus("BroadcastArgs", {Vector({-1}), Vector({3})}), InvalidArgument, "sizes");
}

TEST(LossOpsTest, CrossEntropiesGiveTheLossAndItsGradient) {
  const double log3 = std::log(3.0);
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE}) {
    const Tensor logits = Numbers(dtype, {2, 2}, {0, log3, 1000, 0});
    const auto sparse =
        RunOpOutputs("SparseSoftmaxCrossEntropyWithLogits", {logits, Vector({1, 1})});
    const auto dense =
        RunOpOutputs("SoftmaxCrossEntropyWithLogits", {logits, Numbers(dtype, {2}, {0, 1})});
    for (const auto& outputs : {sparse, dense}) {
      EXPECT_TENSOR(outputs[0], Numbers(dtype, {2}, {std::log(4.0) - log3, 1000}));
      EXPECT_TENSOR(outputs[1], Numbers(dtype, {2, 2}, {0.25, -0.25, 1, -1}));
    }
  }
  EXPECT_ERROR(OpStatus("SparseSoftmaxCrossEntropyWithLogits", {Iota({1, 2}), Vector({2})}),
               InvalidArgument, "not in [0, 2)");
  EXPECT_ERROR(OpStatus("SoftmaxCrossEntropyWithLogits", {Iota({2}), Iota({2})}), InvalidArgument,
               "matrix");
}

TEST(LossOpsTest, L2LossIsHalfTheSumOfSquares) {
  EXPECT_TENSOR(RunOp("L2Loss", {Iota({2, 2})}), Scalar(7.0f));
  EXPECT_TENSOR(RunOp("L2Loss", {Scalar(3.0)}), Scalar(4.5));
  EXPECT_TENSOR(RunOp("L2Loss", {Iota({0})}), Scalar(0.0f));
}

class NormalizationGradientTest : public ::testing::Test {
 protected:
  std::mt19937 random_{1};
  const Tensor x_ = RandomTensor(random_, {2, 3, 2, 3});
  const Tensor dy_ = RandomTensor(random_, x_.shape());
  const Tensor scale_ = RandomTensor(random_, {3});
  const Tensor offset_ = RandomTensor(random_, {3});
  const Tensor mean_ = RandomTensor(random_, {3});
  const Tensor variance_ = Vector<float>({0.5, 1, 2});
};

TEST_F(NormalizationGradientTest, FusedBatchNormMatchesDifferences) {
  for (const std::string version : {"", "V2", "V3"}) {
    for (const bool is_training : {false, true}) {
      const AttrMap attrs = {{"is_training", is_training},
                             {"data_format", version == "V2" ? "NCHW" : "NHWC"}};
      const std::string op = "FusedBatchNorm" + version;
      const std::vector<Tensor> inputs = {x_, scale_, offset_, mean_, variance_};
      const std::vector<Tensor> forward = RunOpOutputs(op, inputs, attrs);
      std::vector<Tensor> operands = {dy_, x_, scale_};
      operands.insert(operands.end(), forward.begin() + 3, forward.end());
      const auto gradients = RunOpOutputs("FusedBatchNormGrad" + version, operands, attrs);
      for (int i = 0; i < 3; ++i) {
        EXPECT_TENSOR(gradients[i], NumericGradient(op, inputs, attrs, i, {dy_}),
                      kGradientTolerance);
      }
    }
  }
  EXPECT_ERROR(OpStatus("FusedBatchNormGrad", {dy_, x_, scale_, Iota({2}), variance_}),
               InvalidArgument, "reserve_space_1 must have shape [3]");
}

TEST_F(NormalizationGradientTest, GlobalNormalizationIsFusedBatchNormInInference) {
  const std::string op = "BatchNormWithGlobalNormalization";
  const std::vector<Tensor> inputs = {x_, mean_, variance_, offset_, scale_};
  for (const bool scales : {false, true}) {
    const AttrMap attrs = {{"variance_epsilon", 0.1f}, {"scale_after_normalization", scales}};
    const Tensor scale = scales ? scale_ : Vector<float>({1, 1, 1});
    EXPECT_TENSOR(RunOp(op, inputs, attrs),
                  RunOp("FusedBatchNorm", {x_, scale, offset_, mean_, variance_},
                        {{"epsilon", 0.1f}, {"is_training", false}}));
    const auto gradients = RunOpOutputs(op + "Grad", {x_, mean_, variance_, scale_, dy_}, attrs);
    for (int i = 0; i < 5; ++i) {
      EXPECT_TENSOR(gradients[i], NumericGradient(op, inputs, attrs, i, {dy_}), kGradientTolerance);
    }
  }
}

TEST_F(NormalizationGradientTest, LrnMatchesDifferences) {
  for (const float beta : {0.5f, 0.75f}) {
    const AttrMap attrs = {{"depth_radius", 1}, {"alpha", 0.7f}, {"bias", 1.5f}, {"beta", beta}};
    EXPECT_TENSOR(RunOp("LRNGrad", {dy_, x_, RunOp("LRN", {x_}, attrs)}, attrs),
                  NumericGradient("LRN", {x_}, attrs, 0, {dy_}), kGradientTolerance);
  }
  EXPECT_ERROR(OpStatus("LRNGrad", {dy_, x_, scale_}), InvalidArgument, "same shape");
}

}  // namespace
}  // namespace graphrun::test
