#include "runtime/core/tensor_shape.h"

#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

TEST(TensorShape, CountsElementsAsItChanges) {
  TensorShape shape;
  EXPECT_EQ(shape.num_elements(), 1);
  shape.AddDim(3);
  shape.InsertDim(0, 2);
  shape.AppendShape(shape);
  EXPECT_EQ(shape.DebugString(), "[2,3,2,3]");
  shape.RemoveDim(1);
  shape.set_dim(0, 5);
  EXPECT_EQ(shape.num_elements(), 30);
}

TEST(TensorShape, BecomesInvalidInsteadOfAborting) {
  EXPECT_ERROR(TensorShape({2, -3}).Validate(), InvalidArgument, "[2,-3] has a negative size");
  EXPECT_ERROR(TensorShape({kHuge, kHuge}).Validate(), InvalidArgument, "more than 2^63");
  EXPECT_ERROR(TensorShape({0, kHuge, kHuge}).Validate(), InvalidArgument, "more than 2^63");
  EXPECT_ERROR(TensorShape(Dims(255, 1)).Validate(), InvalidArgument, "255 dimensions");
  EXPECT_EQ(TensorShape({kHuge, 0}).num_elements(), 0);
}

TEST(PartialTensorShape, IsCompatibleWhereNothingKnownDiffers) {
  const PartialTensorShape batch = {kUnknownDim, 3};
  EXPECT_EQ(batch.DebugString(), "[?,3]");
  EXPECT_FALSE(batch.IsFullyDefined());
  EXPECT_TRUE(batch.IsCompatibleWith({2, 3}));
  EXPECT_TRUE(batch.IsCompatibleWith(PartialTensorShape()));
  EXPECT_FALSE(batch.IsCompatibleWith({2, 4}));
  EXPECT_FALSE(batch.IsCompatibleWith({3}));
}

TEST(TensorShapeUtils, ClassifiesShapes) {
  EXPECT_TRUE(TensorShapeUtils::IsScalar({}));
  EXPECT_TRUE(TensorShapeUtils::IsVector({0}));
  EXPECT_FALSE(TensorShapeUtils::IsSquareMatrix({2, 3}));
  EXPECT_TRUE(TensorShapeUtils::StartsWith({2, 3, 4}, {2, 3}));
  EXPECT_FALSE(TensorShapeUtils::EndsWith({4}, {3, 4}));
}

}  // namespace
}  // namespace graphrun::test
