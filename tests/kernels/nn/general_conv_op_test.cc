#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(GeneralConvTest, JoinsItsBatchesAndHoldsTheChannelsAgainstTheGroups) {
  std::mt19937 random(1);
  const Tensor x = RandomTensor(random, {2, 3, 4, 5, 5});
  const Tensor filter = RandomTensor(random, {2, 2, 2, 6});
  AttrMap attrs = {{"strides", Ints{1, 1, 2, 1}}, {"padding", "SAME"}, {"data_format", "NCHW"}};
  const Tensor want = RunOp("Conv2D", {RunOp("Reshape", {x, Vector({6, 4, 5, 5})}), filter}, attrs);
  attrs.Set("data_format", "CHANNELS_FIRST");
  attrs.Set("batch_dims", 2);
  EXPECT_ERROR(OpStatus("Conv", {x, filter}, attrs), InvalidArgument, "channels_must_fit");
  attrs.Set("groups", 2);
  EXPECT_TENSOR(RunOp("Conv", {x, filter}, attrs),
                RunOp("Reshape", {want, Vector({2, 3, 6, 3, 5})}));
}

TEST(GeneralConvTest, PadsVolumesOfIntegers) {
  const Tensor x = Values<int32>({1, 1, 1, 2, 1}, {3, 4});
  const Tensor filter = Values<int32>({1, 1, 2, 1, 1}, {10, 1});
  AttrMap attrs = {{"strides", Ints(5, 1)}, {"padding", "EXPLICIT"}};
  EXPECT_ERROR(OpStatus("Conv", {x, filter}, attrs), Unimplemented, "explicit_paddings");
  attrs.Set("explicit_paddings", Ints{0, 0, 0, 0, 0, 0, 1, 0, 0, 0});
  EXPECT_TENSOR(RunOp("Conv", {x, filter}, attrs), Values<int32>({1, 1, 1, 2, 1}, {3, 34}));
}

}  // namespace
}  // namespace graphrun::test
