// Holds the conversions of arrays against Eigen's, and the kernels that use them against float.
#include "kernels/cpu/float16_arrays.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "tests/support/instruction_sets.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

class Float16ArraysTest : public InstructionSetTest {};

ON_EACH_INSTRUCTION_SET(Float16ArraysTest);

std::vector<float> WidenedOneByOne(DataType dtype, const std::vector<uint16>& bits) {
  std::vector<float> values(bits.size());
  WidenToFloat(dtype, bits.data(), values.data(), std::ssize(bits));
  return values;
}

bool HaveSameBitsOrNan(const std::vector<float>& a, const std::vector<float>& b) {
  return std::ranges::equal(a, b, [](float x, float y) {
    return std::isnan(x) ? std::isnan(y) : std::bit_cast<uint32>(x) == std::bit_cast<uint32>(y);
  });
}

TEST_P(Float16ArraysTest, ConvertEveryValueAndEveryTie) {
  for (const DataType dtype : {DT_HALF, DT_BFLOAT16}) {
    std::vector<uint16> bits(65536 + 5);
    std::iota(bits.begin(), bits.end(), 0);
    std::vector<float> wide(bits.size());
    WidenArray(dtype, bits.data(), wide.data(), std::ssize(bits));
    EXPECT_TRUE(HaveSameBitsOrNan(wide, WidenedOneByOne(dtype, bits))) << dtype;

    const uint32 tie = dtype == DT_HALF ? 0x1000 : 0x8000;
    std::vector<float> values;
    for (const float value : wide) {
      for (const uint32 excess : {0U, 1U, tie - 1, tie, tie + 1}) {
        values.push_back(std::bit_cast<float>(std::bit_cast<uint32>(value) + excess));
      }
    }
    std::vector<uint16> got(values.size());
    std::vector<uint16> want(values.size());
    NarrowArray(dtype, values.data(), got.data(), std::ssize(values));
    NarrowFromFloat(dtype, values.data(), want.data(), std::ssize(values));
    EXPECT_TRUE(HaveSameBitsOrNan(WidenedOneByOne(dtype, got), WidenedOneByOne(dtype, want)))
        << dtype;
  }
}

TEST(Float16KernelTest, GivesTheRoundedResultOfFloat) {
  std::mt19937 random(1);
  for (const DataType dtype : {DT_HALF, DT_BFLOAT16}) {
    const auto expect_as_float = [&](const char* op, const std::vector<Tensor>& inputs) {
      std::vector<Tensor> wide = inputs;
      for (Tensor& input : wide) {
        if (input.dtype() == dtype) input = RunOp("Cast", {input}, {{"DstT", DT_FLOAT}});
      }
      Tensor want = RunOp(op, wide);
      if (want.dtype() == DT_FLOAT) want = RunOp("Cast", {want}, {{"DstT", dtype}});
      EXPECT_TENSOR(RunOp(op, inputs), want, 0) << op << " of " << dtype;
    };
    for (const TensorShape& shape : {TensorShape{2, 4500}, {150, 70}, {700, 3}, {1, 5}}) {
      const Tensor x = RandomTensor(random, shape, dtype);
      const Tensor y = RandomTensor(random, shape, dtype);
      const Tensor row = RandomTensor(random, {shape.dim_size(1)}, dtype);
      const Tensor column = RandomTensor(random, {shape.dim_size(0), 1}, dtype);
      for (const char* op : {"Tanh", "IsNan", "BiasAddGrad"}) expect_as_float(op, {x});
      for (const char* op : {"Sub", "Less", "Atan2"}) {
        for (const Tensor& other : {y, row, column}) expect_as_float(op, {other, x});
      }
      expect_as_float("BiasAdd", {x, row});
      expect_as_float("AddN", {x, y, x});
      expect_as_float("ClipByValue", {x, y, Numbers(dtype, {}, {0.5})});
      for (const char* op : {"Sum", "Mean", "Max", "EuclideanNorm"}) {
        for (const int axis : {0, 1}) expect_as_float(op, {x, Scalar(axis)});
      }
    }
  }
}

}  // namespace
}  // namespace graphrun::test
