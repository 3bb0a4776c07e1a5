#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor Box(float y1, float x1, float y2, float x2) {
  return Values<float>({1, 4}, {y1, x1, y2, x2});
}

TEST(CropAndResizeTest, InterpolatesBetweenPixelCentres) {
  for (const DataType dtype : {DT_UINT8, DT_INT64, DT_HALF, DT_FLOAT, DT_DOUBLE}) {
    EXPECT_TENSOR(RunOp("CropAndResize",
                        {Iota({2, 2, 2, 1}, dtype), Box(0, 0, 1, 1), Vector({1}), Vector({2, 3})}),
                  Values<float>({1, 2, 3, 1}, {4, 4.5, 5, 6, 6.5, 7}));
  }
}

TEST(CropAndResizeTest, HasGradientOps) {
  const Tensor grads = Values<float>({1, 1, 1, 1}, {8});
  const Tensor box = Box(0, 0, 0.5, 1);
  const AttrMap wide = {{"T", DT_DOUBLE}};
  EXPECT_TENSOR(
      RunOp("CropAndResizeGradImage", {grads, box, Vector({0}), Vector({1, 2, 2, 1})}, wide),
      Values<double>({1, 2, 2, 1}, {3, 3, 1, 1}));
  EXPECT_TENSOR(RunOp("CropAndResizeGradBoxes", {grads, Iota({1, 2, 2, 1}), box, Vector({0})}),
                Box(8, 4, 8, 4));
  EXPECT_ERROR(
      OpStatus("CropAndResizeGradImage", {grads, box, Vector({1}), Vector({1, 2, 2, 1})}, wide),
      OutOfRange, "box_ind holds 1");
  EXPECT_ERROR(OpStatus("CropAndResizeGradBoxes", {grads, Iota({1, 2, 2, 3}), box, Vector({0})}),
               InvalidArgument, "grads must have shape");
}

TEST(CropAndResizeTest, FlipsExtrapolatesAndCentres) {
  const Tensor image = Iota({1, 2, 2, 1});
  EXPECT_TENSOR(RunOp("CropAndResize", {image, Box(0, 1, 0, -1), Vector({0}), Vector({1, 3})},
                      {{"extrapolation_value", 9.0F}}),
                Values<float>({1, 1, 3, 1}, {1, 0, 9}));
  const std::vector inputs = {image, Box(0, 0, 1, 1), Vector({0}), Vector({1, 1})};
  EXPECT_TENSOR(RunOp("CropAndResize", inputs), Values<float>({1, 1, 1, 1}, {1.5}));
  EXPECT_TENSOR(RunOp("CropAndResize", inputs, {{"method", "nearest"}}),
                Values<float>({1, 1, 1, 1}, {3}));
}

TEST(CropAndResizeTest, ChecksItsBoxes) {
  const auto status = [](const Tensor& boxes, int32 index, int32 size) {
    return OpStatus("CropAndResize",
                    {Iota({1, 2, 2, 1}), boxes, Vector({index}), Vector({size, 1})});
  };
  EXPECT_ERROR(status(Box(0, 0, 1, 1), 1, 1), OutOfRange, "box_ind");
  EXPECT_ERROR(status(Box(0, 0, NAN, 1), 0, 1), InvalidArgument, "finite");
  EXPECT_ERROR(status(Box(0, 0, 1, 1), 0, 0), InvalidArgument, "crop_size");
  EXPECT_ERROR(status(Iota({1}), 0, 1), InvalidArgument, "boxes");
  EXPECT_TENSOR(
      RunOp("CropAndResize", {Iota({1, 2, 2, 1}), Iota({0}), Iota({0}, DT_INT32), Vector({2, 2})}),
      Iota({0, 2, 2, 1}));
}

// The first two overlap by one half, and the second has its corners swapped.
Tensor ThreeBoxes(DataType dtype = DT_FLOAT) {
  return Numbers(dtype, {3, 4}, {0, 0, 1, 2, 1, 1, 0, 0, 5, 5, 6, 6});
}

Tensor ThreeScores(DataType dtype = DT_FLOAT) { return Numbers(dtype, {3}, {0.75, 1, 0.5}); }

TEST(NonMaxSuppressionTest, KeepsABoxWhoseOverlapEqualsTheThreshold) {
  EXPECT_TENSOR(RunOp("NonMaxSuppression", {ThreeBoxes(), ThreeScores(), Scalar(9)}),
                Vector({1, 0, 2}));
  for (const DataType dtype : {DT_HALF, DT_FLOAT}) {
    EXPECT_TENSOR(RunOp("NonMaxSuppressionV2",
                        {ThreeBoxes(dtype), ThreeScores(dtype), Scalar(9), Scalar(0.4F)}),
                  Vector({1, 2}));
  }
}

TEST(NonMaxSuppressionTest, DropsAScoreThatEqualsTheThreshold) {
  EXPECT_TENSOR(RunOp("NonMaxSuppressionV3",
                      {ThreeBoxes(), ThreeScores(), Scalar(9), Scalar(1.0F), Scalar(0.5F)}),
                Vector({1, 0}));
}

TEST(NonMaxSuppressionTest, TiesGoToTheFirstBox) {
  EXPECT_TENSOR(RunOp("NonMaxSuppression", {ThreeBoxes(), Vector<float>({1, 1, 1}), Scalar(2)}),
                Vector({0, 1}));
}

TEST(NonMaxSuppressionTest, PadsWithZeros) {
  const auto outputs = RunOpOutputs(
      "NonMaxSuppressionV4", {ThreeBoxes(), ThreeScores(), Scalar(4), Scalar(0.4F), Scalar(0.0F)},
      {{"pad_to_max_output_size", true}});
  EXPECT_TENSOR(outputs[0], Vector({1, 2, 0, 0}));
  EXPECT_TENSOR(outputs[1], Scalar(2));
}

TEST(NonMaxSuppressionTest, TheSoftFormLowersScores) {
  const auto outputs = RunOpOutputs(
      "NonMaxSuppressionV5",
      {ThreeBoxes(), ThreeScores(), Scalar(3), Scalar(0.4F), Scalar(0.0F), Scalar(0.125F)});
  EXPECT_TENSOR(outputs[0], Vector({1, 2, 0}));
  EXPECT_TENSOR(outputs[1], Vector<float>({1, 0.5, 0.75F * std::exp(-1.0F)}));
}

TEST(NonMaxSuppressionTest, TakesAMatrixOfOverlaps) {
  const Tensor overlaps = Values<float>({3, 3}, {9, 0, 0, 0, 9, 0, 0, 3, 9});
  EXPECT_TENSOR(RunOp("NonMaxSuppressionWithOverlaps",
                      {overlaps, ThreeScores(), Scalar(3), Scalar(2.0F), Scalar(0.0F)}),
                Vector({1, 0}));
}

TEST(NonMaxSuppressionTest, ChecksItsInputs) {
  EXPECT_ERROR(OpStatus("NonMaxSuppression", {ThreeBoxes(), Iota({2}), Scalar(1)}), InvalidArgument,
               "boxes");
  EXPECT_ERROR(OpStatus("NonMaxSuppression", {ThreeBoxes(), ThreeScores(), Scalar(-1)}),
               InvalidArgument, "max_output_size");
  EXPECT_ERROR(
      OpStatus("NonMaxSuppressionV2", {ThreeBoxes(), ThreeScores(), Scalar(1), Scalar(2.0F)}),
      InvalidArgument, "[0, 1]");
}

TEST(CombinedNonMaxSuppressionTest, ClassesDoNotSuppressEachOther) {
  std::vector<Tensor> inputs = {Values<float>({1, 3, 1, 4}, {0, 0, 1, 1, 0, 0, 1, 0.9, 2, 2, 3, 3}),
                                Values<float>({1, 3, 2}, {0.9, 0.5, 0.8, 0.6, 0.3, 0.05}),
                                Scalar(2),
                                Scalar(5),
                                Scalar(0.5f),
                                Scalar(0.1f)};
  const std::vector<Tensor> outputs =
      RunOpOutputs("CombinedNonMaxSuppression", inputs, {{"pad_per_class", true}});
  EXPECT_TENSOR(outputs[0],
                Values<float>({1, 4, 4}, {0, 0, 1, 1, 0, 0, 1, 0.9, 1, 1, 1, 1, 0, 0, 0, 0}));
  EXPECT_TENSOR(outputs[1], Values<float>({1, 4}, {0.9, 0.6, 0.3, 0}));
  EXPECT_TENSOR(outputs[2], Values<float>({1, 4}, {0, 1, 0, 0}));
  EXPECT_TENSOR(outputs[3], Vector<int32>({3}));
  inputs[3] = Scalar(1);
  EXPECT_TENSOR(RunOp("CombinedNonMaxSuppression", inputs), Values<float>({1, 1, 4}, {0, 0, 1, 1}));
  inputs[0] = Iota({1, 3, 3, 4});
  EXPECT_ERROR(OpStatus("CombinedNonMaxSuppression", inputs), InvalidArgument, "scores");
}

}  // namespace
}  // namespace graphrun::test
