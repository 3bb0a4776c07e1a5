#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

constexpr int kLossSteps = 4;
constexpr int kLossClasses = 3;

std::vector<Tensor> LossInputs(const Tensor& logits, const std::vector<int32>& labels, int steps) {
  const int64_t count = std::ssize(labels);
  Tensor indices(DT_INT64, {count, 2});
  for (int64_t i = 0; i < 2 * count; ++i) indices.data<int64>()[i] = i % 2 == 0 ? 0 : i / 2;
  return {logits, indices, Tensor::FromValues<int32>({count}, labels), Vector<int32>({steps})};
}

// Tries every path.
double NaiveCtcLoss(const Tensor& logits, const std::vector<int32>& labels, bool merges) {
  const Tensor probabilities = RunOp("Softmax", {logits});
  double total = 0;
  for (int path = 0; path < std::pow(kLossClasses, kLossSteps); ++path) {
    std::vector<int32> spelled;
    double probability = 1;
    for (int t = 0, rest = path; t < kLossSteps; ++t, rest /= kLossClasses) {
      spelled.push_back(rest % kLossClasses);
      probability *= probabilities.data<double>()[t * kLossClasses + spelled.back()];
    }
    if (merges) spelled.erase(std::unique(spelled.begin(), spelled.end()), spelled.end());
    std::erase(spelled, kLossClasses - 1);
    if (spelled == labels) total += probability;
  }
  return -std::log(total);
}

TEST(CtcLossTest, SumsOverAllPaths) {
  std::mt19937 random(1);
  const Tensor logits = RandomTensor(random, {kLossSteps, 1, kLossClasses}, DT_DOUBLE);
  for (const std::vector<int32>& labels : {std::vector{0}, {0, 1}, {1, 1}, {0, 1, 1}, {0, 0, 0}}) {
    for (const bool merges : {false, true}) {
      EXPECT_TENSOR(RunOp("CTCLoss", LossInputs(logits, labels, kLossSteps),
                          {{"ctc_merge_repeated", merges}}),
                    Vector<double>({NaiveCtcLoss(logits, labels, merges)}));
    }
  }
  EXPECT_TENSOR(RunOp("CTCLoss", LossInputs(logits, {1, 1, 2}, kLossSteps),
                      {{"preprocess_collapse_repeated", true}}),
                Vector<double>({NaiveCtcLoss(logits, {1}, true)}));
}

TEST(CtcLossTest, TheSequencesOfABatchShareTablesButNoValues) {
  std::mt19937 random(1);
  const Tensor logits = RandomTensor(random, {kLossSteps, 1, kLossClasses}, DT_DOUBLE);
  const Tensor losses =
      RunOp("CTCLoss", {RunOp("Tile", {logits, Vector({1, 3, 1})}),
                        Values<int64>({4, 2}, {0, 0, 1, 0, 1, 1, 2, 0}), Vector({0, 0, 1, 1}),
                        Vector({kLossSteps, kLossSteps, kLossSteps})});
  EXPECT_TENSOR(losses,
                Vector<double>({NaiveCtcLoss(logits, {0}, true), NaiveCtcLoss(logits, {0, 1}, true),
                                NaiveCtcLoss(logits, {1}, true)}));
}

TEST(CtcLossTest, RejectsLabelsThatCannotBeSpelled) {
  const Tensor logits = Iota({kLossSteps, 1, kLossClasses});
  EXPECT_ERROR(OpStatus("CTCLoss", LossInputs(logits, {0, 1}, 1)), InvalidArgument, "do not fit");
  EXPECT_TENSOR(RunOp("CTCLoss", LossInputs(logits, {0, 1}, 1),
                      {{"ignore_longer_outputs_than_inputs", true}}),
                Vector<float>({0}));
  EXPECT_ERROR(OpStatus("CTCLoss", LossInputs(logits, {2, 0}, 4)), InvalidArgument, "labels[0]");
  EXPECT_ERROR(OpStatus("CTCLoss", LossInputs(logits, {}, 4)), InvalidArgument, "no labels");
  EXPECT_ERROR(OpStatus("CTCLoss", LossInputs(logits, {0}, 5)), InvalidArgument, "sequence_length");
  std::vector<Tensor> inputs = LossInputs(logits, {0}, 4);
  inputs[1] = Values<int64>({1, 2}, {1, 0});
  EXPECT_ERROR(OpStatus("CTCLoss", inputs), InvalidArgument, "outside a batch of 1");
}

TEST(CtcLossV2Test, HasItsBlankFirstAndTakesNoLabels) {
  std::mt19937 random(2);
  const Tensor logits = RandomTensor(random, {kLossSteps, 1, kLossClasses});
  const auto blank_first = [](const Tensor& x) { return RunOp("Roll", {x, Scalar(1), Scalar(2)}); };
  const std::vector<Tensor> want = RunOpOutputs("CTCLoss", LossInputs(logits, {1, 0}, kLossSteps));
  const std::vector<Tensor> got =
      RunOpOutputs("CTCLossV2", LossInputs(blank_first(logits), {2, 1}, kLossSteps));
  EXPECT_TENSOR(got[0], want[0]);
  EXPECT_TENSOR(got[1], blank_first(want[1]));
  EXPECT_TENSOR(RunOp("CTCLossV2", LossInputs(Numbers(DT_FLOAT, {2, 1, 2}, {0, 0, 0, 0}), {}, 2)),
                Vector<float>({std::log(4.0F)}));
  EXPECT_ERROR(OpStatus("CTCLossV2", LossInputs(logits, {0}, 4)), InvalidArgument, "the blank");
  EXPECT_ERROR(OpStatus("CTCLossV2", LossInputs(logits, {3}, 4)), InvalidArgument, "labels");
}

}  // namespace
}  // namespace graphrun::test
