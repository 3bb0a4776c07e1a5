#include <cmath>
#include <map>

#include "kernels/nn/ctc_beam.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// One sequence of three classes, in which these are far the likeliest.
Tensor Favouring(const std::vector<int>& classes) {
  std::vector<double> logits(3 * classes.size());
  for (size_t time = 0; time < classes.size(); ++time) logits[3 * time + classes[time]] = 9;
  return Numbers(DT_FLOAT, {std::ssize(classes), 1, 3}, logits);
}

// The probability of each label sequence, summed over all its alignments. There are three classes.
std::map<std::vector<int64_t>, double> AllLabellings(const Tensor& logits) {
  const int64_t steps = logits.dim_size(0);
  const Tensor probabilities = RunOp("Softmax", {logits.Reshaped({steps, 3})});
  std::map<std::vector<int64_t>, double> labellings;
  for (int64_t alignment = 0; alignment < std::llround(std::pow(3, steps)); ++alignment) {
    std::vector<int64_t> labels;
    double probability = 1;
    for (int64_t time = 0, rest = alignment; time < steps; ++time, rest /= 3) {
      probability *= probabilities.data<double>()[3 * time + rest % 3];
      if (labels.empty() || labels.back() != rest % 3) labels.push_back(rest % 3);
    }
    std::erase(labels, 2);
    labellings[labels] += probability;
  }
  return labellings;
}

TEST(CtcGreedyDecoderTest, MergesBeforeItDropsBlanks) {
  const std::vector inputs = {Favouring({0, 0, 2, 0, 1, 1}), Vector({5})};
  const auto outputs = RunOpOutputs("CTCGreedyDecoder", inputs, {{"merge_repeated", true}});
  EXPECT_TENSOR(outputs[0], Values<int64>({3, 2}, {0, 0, 0, 1, 0, 2}));
  EXPECT_TENSOR(outputs[1], Vector<int64>({0, 0, 1}));
  EXPECT_TENSOR(outputs[2], Vector<int64>({1, 3}));
  EXPECT_TENSOR(outputs[3], Values<float>({1, 1}, {-45}));
  EXPECT_TENSOR(RunOpOutputs("CTCGreedyDecoder", inputs, {{"blank_index", 0}})[1],
                Vector<int64>({2, 1}));
}

TEST(CtcBeamSearchDecoderTest, AWideBeamFindsTheLikeliestLabelling) {
  std::mt19937 random(1);
  for (int32 steps = 1; steps <= 5; ++steps) {
    const Tensor logits = RandomTensor(random, {steps, 1, 3}, DT_DOUBLE);
    const auto labellings = AllLabellings(logits);
    const auto best =
        std::ranges::max_element(labellings, {}, [](const auto& entry) { return entry.second; });
    const auto outputs =
        RunOpOutputs("CTCBeamSearchDecoder", {logits, Vector({steps})},
                     {{"beam_width", 100}, {"top_paths", 1}, {"merge_repeated", false}});
    EXPECT_TENSOR(outputs[1], Tensor::FromValues<int64>({std::ssize(best->first)}, best->first));
    EXPECT_TENSOR(outputs[3], Values<double>({1, 1}, {std::log(best->second)}));
  }
}

TEST(CtcBeamSearchDecoderTest, MergesRepeatsEvenAcrossABlank) {
  const auto outputs = RunOpOutputs("CTCBeamSearchDecoder", {Favouring({0, 2, 0, 1}), Vector({4})},
                                    {{"beam_width", 2}, {"top_paths", 1}});
  EXPECT_TENSOR(outputs[1], Vector<int64>({0, 1}));
}

TEST(CtcBeamSearchDecoderTest, ChecksItsInputs) {
  const auto status = [](int32 length, int width, int paths) {
    return OpStatus("CTCBeamSearchDecoder", {Favouring({0}), Vector({length})},
                    {{"beam_width", width}, {"top_paths", paths}});
  };
  EXPECT_ERROR(status(2, 1, 1), FailedPrecondition, "sequence_length");
  EXPECT_ERROR(status(1, 1, 2), InvalidArgument, "beam_width");
  EXPECT_ERROR(status(1, 9, 4), InvalidArgument, "only 3");
}

TEST(CtcBeamTest, StopsABeamThatGrowsWithoutBound) {
  const std::vector<double> logits(10);
  CtcBeam beam(/*width=*/int64_t{1} << 40, /*max_prefixes=*/100);
  EXPECT_OK(beam.Advance(logits));
  EXPECT_OK(beam.Advance(logits));
  EXPECT_ERROR(beam.Advance(logits), ResourceExhausted, "lower the beam_width");
}

}  // namespace
}  // namespace graphrun::test
