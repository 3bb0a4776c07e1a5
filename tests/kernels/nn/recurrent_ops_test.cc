#include <cmath>

#include "tests/support/numeric_gradient.h"

namespace graphrun::test {
namespace {

float Sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
Tensor One(float value) { return Values<float>({1, 1}, {value}); }

std::vector<Tensor> RandomTensors(std::mt19937& random, const std::vector<TensorShape>& shapes) {
  std::vector<Tensor> tensors;
  for (const TensorShape& shape : shapes) tensors.push_back(RandomTensor(random, shape));
  return tensors;
}

std::vector<Tensor> Joined(std::vector<Tensor> first, absl::Span<const Tensor> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

TEST(LstmTest, OneCellFollowsItsFormulas) {
  // x is 1 and h_prev is 2, so the gates before the peepholes are 0.5, 1, 1.5 and 2.
  const std::vector<Tensor> inputs = {
      One(1),          One(3),
      One(2),          Values<float>({2, 4}, {0, 0, 1, 1, 0, 0.5, 0, 1}),
      Vector({0.1f}),  Vector({0.2f}),
      Vector({-0.3f}), Vector<float>({0.5, 0, 0.5, -1})};
  const float i = Sigmoid(0.5f + 0.3f);
  const float f = Sigmoid(1.5f + 1 + 0.6f);
  for (const float clip : {-1.0f, 2.0f}) {
    const float cs = clip > 0 ? clip : std::tanh(1.0f) * i + 3 * f;
    const float o = Sigmoid(2 - 0.3f * cs);
    const float want[] = {i, cs, f, o, std::tanh(1.0f), std::tanh(cs), std::tanh(cs) * o};
    const auto got =
        RunOpOutputs("LSTMBlockCell", inputs, {{"use_peephole", true}, {"cell_clip", clip}});
    for (int k = 0; k < 7; ++k) EXPECT_TENSOR(got[k], One(want[k]));
  }
}

// Three steps, of which two are used, for a batch of 2 with 4 inputs and 3 cells.
class BlockLstmTest : public ::testing::Test {
 protected:
  enum { kCs = 1, kH = 6 };

  std::mt19937 random_{1};
  const std::vector<Tensor> inputs_ =
      Joined({Scalar<int64>(2)},
             RandomTensors(random_, {{3, 2, 4}, {2, 3}, {2, 3}, {7, 12}, {3}, {3}, {3}, {12}}));
  const AttrMap attrs_ = {{"use_peephole", true}, {"cell_clip", 0.0f}};
};

TEST_F(BlockLstmTest, IsTheCellRepeatedAndThenZeros) {
  const std::vector<Tensor> all = RunOpOutputs("BlockLSTM", inputs_, attrs_);
  std::vector<Tensor> cell(inputs_.begin() + 1, inputs_.end());
  for (int step = 0; step < 2; ++step) {
    cell[0] = inputs_[1].Slice(step, step + 1).Reshaped({2, 4});
    const std::vector<Tensor> one = RunOpOutputs("LSTMBlockCell", cell, attrs_);
    for (int k = 0; k < 7; ++k)
      EXPECT_TENSOR(all[k].Slice(step, step + 1).Reshaped({2, 3}), one[k]);
    cell[1] = one[kCs];
    cell[2] = one[kH];
  }
  EXPECT_TENSOR(all[kH].Slice(2, 3), Values<float>({1, 2, 3}, {0, 0, 0, 0, 0, 0}));
}

TEST_F(BlockLstmTest, Version2SwapsTheMiddleGates) {
  std::vector<Tensor> swapped = inputs_;
  const Tensor order = Vector({0, 1, 2, 6, 7, 8, 3, 4, 5, 9, 10, 11});
  for (const int k : {4, 8}) swapped[k] = RunOp("GatherV2", {inputs_[k], order, Scalar(-1)});
  AttrMap unbiased = attrs_;
  unbiased.Set("forget_bias", 0.0f);
  EXPECT_TENSOR(RunOpOutputs("BlockLSTMV2", swapped, attrs_)[kH],
                RunOpOutputs("BlockLSTM", inputs_, unbiased)[kH]);
}

TEST_F(BlockLstmTest, GradientsMatchDifferences) {
  std::vector<Tensor> weights(7);
  for (const int k : {kCs, kH}) weights[k] = RandomTensor(random_, {3, 2, 3});
  for (const std::string version : {"", "V2"}) {
    const std::string op = "BlockLSTM" + version;
    const auto operands =
        Joined(Joined(inputs_, RunOpOutputs(op, inputs_, attrs_)), {weights[kCs], weights[kH]});
    const std::vector<Tensor> gradients = RunOpOutputs("BlockLSTMGrad" + version, operands, attrs_);
    for (int k = 0; k < 8; ++k) {
      EXPECT_TENSOR(gradients[k], NumericGradient(op, inputs_, attrs_, k + 1, weights),
                    kGradientTolerance);
    }
  }
}

TEST_F(BlockLstmTest, TheCellsGradientsMatchDifferences) {
  std::vector<Tensor> cell(inputs_.begin() + 1, inputs_.end());
  cell[0] = RandomTensor(random_, {2, 4});
  std::vector<Tensor> weights(7);
  for (const int k : {kCs, kH}) weights[k] = RandomTensor(random_, {2, 3});
  std::vector<Tensor> operands = Joined(cell, RunOpOutputs("LSTMBlockCell", cell, attrs_));
  operands.pop_back();
  auto gradients =
      RunOpOutputs("LSTMBlockCellGrad", Joined(operands, {weights[kCs], weights[kH]}), attrs_);
  gradients[1] = RunOp("BiasAddGrad", {gradients[1]});
  constexpr int kSubjects[] = {1, 7, 4, 5, 6};  // cs_prev, b and the peepholes.
  for (int k = 0; k < 5; ++k) {
    EXPECT_TENSOR(gradients[k],
                  NumericGradient("LSTMBlockCell", cell, attrs_, kSubjects[k], weights),
                  kGradientTolerance);
  }
}

TEST_F(BlockLstmTest, RejectsBadInput) {
  std::vector<Tensor> inputs = inputs_;
  inputs[0] = Scalar<int64>(4);
  EXPECT_ERROR(OpStatus("BlockLSTM", inputs), InvalidArgument, "x has 3 steps");
  inputs[4] = Iota({6, 12});
  EXPECT_ERROR(OpStatus("BlockLSTM", inputs), InvalidArgument, "w must have shape [7,12]");
}

TEST(GruTest, OneCellFollowsItsFormulas) {
  const auto got = RunOpOutputs(
      "GRUBlockCell", {One(1), One(2), Values<float>({2, 2}, {1, 0, 0, -1}),
                       Values<float>({2, 1}, {0.5, -1}), Vector({0.5f, 1.0f}), Vector({0.25f})});
  const float r = Sigmoid(1.5f);
  const float u = Sigmoid(-1);
  const float c = std::tanh(0.75f - 2 * r);
  const float want[] = {r, u, c, u * 2 + (1 - u) * c};
  for (int k = 0; k < 4; ++k) EXPECT_TENSOR(got[k], One(want[k]));
}

TEST(GruTest, GradientsMatchDifferences) {
  std::mt19937 random(2);
  const auto inputs = RandomTensors(random, {{2, 4}, {2, 3}, {7, 6}, {7, 3}, {6}, {3}});
  const Tensor d_h = RandomTensor(random, {2, 3});
  std::vector<Tensor> operands = Joined(inputs, RunOpOutputs("GRUBlockCell", inputs));
  operands.back() = d_h;
  std::vector<Tensor> gradients = RunOpOutputs("GRUBlockCellGrad", operands);
  for (const int k : {2, 3}) gradients[k] = RunOp("BiasAddGrad", {gradients[k]});
  constexpr int kSubjects[] = {0, 1, 5, 4};  // x, h_prev, b_c and b_ru.
  for (int k = 0; k < 4; ++k) {
    EXPECT_TENSOR(gradients[k],
                  NumericGradient("GRUBlockCell", inputs, {}, kSubjects[k], {{}, {}, {}, d_h}),
                  kGradientTolerance);
  }
}

TEST(RecurrentShapesTest, AnyArgumentMayTellASize) {
  const ShapeInferenceTestOp op("GRUBlockCellGrad", {{"T", DT_FLOAT}});
  std::vector<PartialTensorShape> inputs(10);
  inputs[2] = {7, 6};
  inputs[9] = {5, kUnknownDim};
  EXPECT_EQ(StrJoin(ValueOf(shape_inference::InferOutputShapes(op, inputs)), ";"),
            "[5,4];[5,3];[5,3];[5,6]");
}

}  // namespace
}  // namespace graphrun::test
