#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const X kActivations({2, 3, 2, 3}, -2, 2);
const X kVector({3}, 0.5, 2);

GradientCase BatchNorm(const char* op, const X& x, const char* format, bool is_training) {
  return {op,
          {x, kVector, kVector, kVector, kVector},
          {{"data_format", format},
           {"is_training", is_training},
           {"epsilon", 0.1f},
           {"exponential_avg_factor", format[1] == 'C' ? 0.25f : 1.f}}};
}

const AttrMap kLrn = {{"depth_radius", 1}, {"bias", 1.5f}, {"alpha", 0.6f}, {"beta", 0.75f}};

const GradientCases kNormalizations(
    "Normalization", kFloat,
    {
        BatchNorm("FusedBatchNorm", kActivations, "NHWC", /*is_training=*/true),
        BatchNorm("FusedBatchNorm", kActivations, "NHWC", /*is_training=*/false),
        BatchNorm("FusedBatchNormV2", kActivations, "NCHW", /*is_training=*/true),
        BatchNorm("FusedBatchNormV2", kActivations, "NCHW", /*is_training=*/false),
        BatchNorm("FusedBatchNormV3", X({1, 2, 2, 1, 3}), "NDHWC", /*is_training=*/true),
        BatchNorm("FusedBatchNormV3", X({2, 3, 2, 1, 2}), "NCDHW", /*is_training=*/true),
        BatchNorm("FusedBatchNormV3", X({2, 3, 2, 1, 2}), "NCDHW", /*is_training=*/false),
        {"LRN", {X({1, 2, 2, 5})}, kLrn},
        {"LRNGrad", {kActivations, kActivations, kActivations}, kLrn},
    });

GradientCase GlobalNormalization(const char* op, const X& last, bool scales) {
  return {op,
          {kActivations, kVector, kVector, kVector, last},
          {{"variance_epsilon", 0.125f}, {"scale_after_normalization", scales}}};
}

const GradientCases kGlobalNormalizations(
    "Normalization", kReal,
    {
        GlobalNormalization("BatchNormWithGlobalNormalization", kVector, /*scales=*/true),
        GlobalNormalization("BatchNormWithGlobalNormalization", kVector, /*scales=*/false),
        GlobalNormalization("BatchNormWithGlobalNormalizationGrad", kActivations, /*scales=*/true),
        GlobalNormalization("BatchNormWithGlobalNormalizationGrad", kActivations, /*scales=*/false),
    });

const X kLogits({2, 3}, -2, 2);
const X kLabels = X({2, 3}).Holding({0.2, 0.3, 0.5, 0, 1, 0});

const GradientCases kLosses("Loss", kReal,
                            {
                                {"SoftmaxCrossEntropyWithLogits", {kLogits, kLabels}},
                                {"SoftmaxCrossEntropyWithLogits", {X({1, 3}), kLabels}},
                                {"SoftmaxCrossEntropyWithLogits",
                                 {kLogits, X({1, 3}).Holding({0.1, 0.2, 0.7})}},
                                {"SoftmaxCrossEntropyWithLogits", {kLogits, X({2, 3}, 0, 2)}},
                                {"SparseSoftmaxCrossEntropyWithLogits", {kLogits, Ints{2, 0}}},
                            });

// Two examples, four inputs and three cells.
const X kState({2, 3});
const X kPeephole({3});
const std::vector<CaseInput> kCell = {X({2, 4}), kState,    kState,    X({7, 12}),
                                      kPeephole, kPeephole, kPeephole, X({12})};
const std::vector<CaseInput> kSequence = {Scalar<int64>(2), X({3, 2, 4}), kState,
                                          kState,           X({7, 12}),   kPeephole,
                                          kPeephole,        kPeephole,    X({12})};
const CaseOptions kStatesOnly = {.outputs = {1, 6}, .order = 1};

// It clips some of the states, and none is near it.
const AttrMap kClipped = {{"cell_clip", 0.3f}, {"use_peephole", true}};

const GradientCases kRecurrent("Recurrent", kFloat,
                               {
                                   {"LSTMBlockCell", kCell},
                                   {"LSTMBlockCell", kCell, {{"use_peephole", true}}},
                                   {"BlockLSTM", kSequence, {{"use_peephole", true}}, kStatesOnly},
                                   {"BlockLSTMV2", kSequence, {}, kStatesOnly},
                                   {"LSTMBlockCell", kCell, kClipped},
                                   {"BlockLSTM", kSequence, kClipped, kStatesOnly},
                                   {"BlockLSTMV2", kSequence, kClipped, kStatesOnly},
                                   {"GRUBlockCell",
                                    {X({2, 4}), kState, X({7, 6}), X({7, 3}), X({6}), X({3})}},
                               });

const GradientCases kAlignments("Loss", kReal,
                                {
                                    {"CTCLoss",
                                     {X({4, 2, 3}), Values<int64>({3, 2}, {0, 0, 0, 1, 1, 0}),
                                      Ints{1, 1, 0}, Ints{4, 3}},
                                     {},
                                     {.outputs = {0}, .order = 1}},
                                });

const GradientCases kAlignmentsWithBlankFirst(
    "Loss", kFloat,
    {{"CTCLossV2",
      {X({4, 2, 3}), Values<int64>({3, 2}, {0, 0, 0, 1, 1, 0}), Ints{1, 1, 2}, Ints{4, 3}},
      {},
      {.outputs = {0}, .order = 1}}});

const AttrMap kFractions = {{"pooling_ratio", std::vector<float>{1, 1.5F, 1.3F, 1}},
                            {"overlapping", true},
                            {"deterministic", true}};

const GradientCases kFractionalPools(
    "Fractional", kReal,
    {
        {"FractionalAvgPool", {X({2, 5, 4, 2})}, kFractions, {.order = 1}},
        {"FractionalMaxPool", {X({2, 5, 4, 2})}, kFractions, {.order = 1}},
    });

const GradientCases kLoweredNetworks("Cudnn", kReal,
                                     {
                                         {"CudnnRNNV3",
                                          {X({3, 2, 2}), X({4, 2, 1}), X({4, 2, 2}), X({168}),
                                           Ints{3, 1}},
                                          {{"direction", "bidirectional"}, {"num_proj", 1}},
                                          {.outputs = {0, 1, 2}, .order = 1}},
                                         {"CudnnRNN",
                                          {X({2, 1, 2}), X({1, 1, 2}), X({}).Fixed(), X({36})},
                                          {{"rnn_mode", "gru"}},
                                          {.outputs = {0, 1}, .order = 1}},
                                         {"CudnnRNN",
                                          {X({2, 1, 1}), X({10, 1, 1}), X({}).Fixed(), X({40})},
                                          {{"rnn_mode", "rnn_tanh"}},
                                          {.outputs = {0, 1}, .order = 1}},
                                     });

}  // namespace
}  // namespace graphrun::test
