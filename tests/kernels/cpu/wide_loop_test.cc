// Holds the kernels that have wide loops against their plain ones, which the baseline runs.
#include <cmath>
#include <limits>

#include "kernels/cpu/instruction_set.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

void ExpectSameAsPlain(const char* op, const std::vector<Tensor>& inputs, const AttrMap& attrs = {},
                       double tolerance = 0) {
  SetActiveInstructionSet(InstructionSet::kBaseline);
  const Tensor plain = RunOp(op, inputs, attrs);
  SetActiveInstructionSet(BestInstructionSet());
  EXPECT_TENSOR(RunOp(op, inputs, attrs), plain, tolerance) << op << " of " << inputs[0].dtype();
}

// Halves and quarters, so that there are ties, and a few special values where the type has them.
Tensor TiesAndSpecials(std::mt19937& random, DataType dtype, const TensorShape& shape) {
  constexpr double kHuge = std::numeric_limits<double>::infinity();
  const std::vector<double> specials = {std::nan(""), kHuge, -kHuge, -0.0, 3e9, -1e30};
  Tensor values(DT_DOUBLE, shape);
  for (double& value : values.values<double>()) {
    const bool is_special = DataTypeIsFloating(dtype) && RandomInt(random, 0, 9) == 0;
    value = is_special ? specials[random() % specials.size()]
                       : static_cast<double>(RandomInt(random, -40, 40)) / 4;
  }
  return RunOp("Cast", {values}, {{"DstT", dtype}});
}

TEST(WideLoopTest, ElementwiseOpsGiveTheSameAsPlainLoops) {
  std::mt19937 random(1);
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE, DT_INT8, DT_INT16, DT_INT32, DT_INT64}) {
    const int64_t length = RandomInt(random, 130, 300);
    const Tensor x = TiesAndSpecials(random, dtype, {3, length});
    const Tensor y = TiesAndSpecials(random, dtype, {3, length});
    const Tensor column = TiesAndSpecials(random, dtype, {3, 1});
    std::vector<const char*> unary = {"Abs", "Neg", "Sign", "Square", "Relu6"};
    std::vector<const char*> binary = {"AddV2", "Mul", "Maximum", "Less", "Equal"};
    if (DataTypeIsFloating(dtype)) {
      unary.insert(unary.end(), {"Floor", "Round", "IsFinite", "Rsqrt", "LeakyRelu", "Softsign"});
      binary.insert(binary.end(), {"RealDiv", "FloorDiv", "DivNoNan", "MulNoNan", "Xdivy"});
    } else {
      binary.insert(binary.end(), {"BitwiseXor", "LeftShift", "RightShift"});
    }
    for (const char* op : unary) ExpectSameAsPlain(op, {x});
    for (const char* op : binary) {
      ExpectSameAsPlain(op, {x, y});
      ExpectSameAsPlain(op, {x, column});
      ExpectSameAsPlain(op, {column, y});
    }
    const Tensor flags = RunOp("Less", {x, y});
    ExpectSameAsPlain("SelectV2", {flags, x, column});
    ExpectSameAsPlain("LogicalOr", {flags, RunOp("Less", {y, column})});
    ExpectSameAsPlain("ClipByValue", {x, y, Numbers(dtype, {}, {5})});
    for (const DataType to : {DT_BOOL, DT_UINT8, DT_INT32, DT_INT64, DT_HALF, DT_COMPLEX64}) {
      ExpectSameAsPlain("Cast", {x}, {{"DstT", to}});
    }
  }
}

TEST(WideLoopTest, ReductionsGiveTheSameAsPlainLoops) {
  std::mt19937 random(2);
  for (const DataType dtype : {DT_DOUBLE, DT_INT8, DT_UINT16, DT_INT32, DT_INT64}) {
    for (int trial = 0; trial < 4; ++trial) {
      const TensorShape shape = {RandomInt(random, 2, 9), RandomInt(random, 30, 700)};
      Tensor x = RunOp("Cast", {TiesAndSpecials(random, DT_INT32, shape)}, {{"DstT", dtype}});
      if (dtype == DT_DOUBLE) x.data<double>()[RandomInt(random, 0, 29)] = std::nan("");
      for (const int axis : {0, 1}) {
        for (const char* op : {"Sum", "Max", "Min"}) ExpectSameAsPlain(op, {x, Scalar(axis)});
      }
      Tensor flags = Numbers(DT_BOOL, shape, std::vector<double>(shape.num_elements()));
      flags.data<bool>()[RandomInt(random, 0, shape.num_elements() - 1)] = true;
      ExpectSameAsPlain("Any", {flags, Scalar(1)});
    }
  }
}

TEST(WideLoopTest, OtherKernelsGiveTheSameAsPlainLoops) {
  std::mt19937 random(3);
  const Tensor x = TiesAndSpecials(random, DT_FLOAT, {999});
  ExpectSameAsPlain("FakeQuantWithMinMaxArgs", {x});
  for (const char* mode : {"MIN_COMBINED", "MIN_FIRST", "SCALED"}) {
    for (const DataType dtype : {DT_QUINT8, DT_QINT8, DT_QINT32}) {
      ExpectSameAsPlain("QuantizeV2", {x, Scalar(-64.0F), Scalar(63.5F)},
                        {{"T", dtype}, {"mode", mode}});
    }
  }
  const Tensor image = RandomTensor(random, {2, 9, 31, 3});
  for (const char* op : {"HSVToRGB", "RGBToHSV"}) ExpectSameAsPlain(op, {image});
  ExpectSameAsPlain("ResizeBilinear", {RandomTensor(random, {1, 3, 4, 70}), Vector({5, 9})});
  ExpectSameAsPlain(
      "Dilation2D", {RandomTensor(random, {1, 4, 4, 70}), RandomTensor(random, {2, 3, 70})},
      {{"rates", Ints{1, 1, 1, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}});
  ExpectSameAsPlain(
      "MaxPool", {TiesAndSpecials(random, DT_DOUBLE, {1, 4, 4, 70})},
      {{"ksize", Ints{1, 2, 2, 1}}, {"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}});
}

TEST(WideLoopTest, ContrastIsScaledAboutTheMeanOfEachChannel) {
  std::mt19937 random(4);
  for (const int64_t channels : {1, 3, 70}) {
    const Tensor image = RandomTensor(random, {2, 9, RandomInt(random, 8, 40), channels});
    const Tensor mean = RunOp("Mean", {image, Vector({1, 2})}, {{"keep_dims", true}});
    const Tensor scaled = RunOp("Mul", {RunOp("Sub", {image, mean}), Scalar(1.5F)});
    EXPECT_TENSOR(RunOp("AdjustContrastv2", {image, Scalar(1.5F)}), RunOp("AddV2", {scaled, mean}));
  }
}

}  // namespace
}  // namespace graphrun::test
