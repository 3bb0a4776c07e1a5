#include "runtime/core/tensor.h"

#include "runtime/core/buffer_pool.h"
#include "runtime/core/weight_cache.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

TEST(Tensor, SlicesAndReshapesShareElementsAndDeepCopiesDoNot) {
  Tensor tensor = Iota({3, 2});
  const Tensor rows = tensor.Slice(1, 3).Reshaped({4});
  const Tensor copy = ValueOf(rows.DeepCopy());
  tensor.data<float>()[2] = 9;
  EXPECT_TENSOR(rows, Vector<float>({9, 3, 4, 5}));
  EXPECT_TENSOR(copy, Vector<float>({2, 3, 4, 5}));
  EXPECT_FALSE(rows.IsSoleOwner());
  EXPECT_TRUE(copy.IsSoleOwner());
}

TEST(Tensor, NeverOwnsBorrowedMemory) {
  const float value = 1;
  EXPECT_FALSE(Tensor::Borrow(DT_FLOAT, {}, &value, nullptr).IsSoleOwner());
}

TEST(Tensor, RefusesImpossibleAllocations) {
  EXPECT_ERROR(Tensor::Allocate(DT_DOUBLE, {int64_t{1} << 61}).status(), ResourceExhausted,
               "the limit on memory");
  EXPECT_ERROR(Tensor::Allocate(DT_FLOAT, {-1}).status(), InvalidArgument, "negative");
  EXPECT_ERROR(Tensor::Allocate(MakeRefType(DT_FLOAT), {}).status(), InvalidArgument, "float_ref");
}

TEST(Tensor, TypedAccessChecksTheType) { EXPECT_THROW(Iota({1}).data<int32>(), std::logic_error); }

TEST(DataType, NamesRoundTrip) {
  for (int i = DT_FLOAT; i <= DT_FLOAT4_E2M1FN; ++i) {
    for (const DataType dtype : {static_cast<DataType>(i), MakeRefType(static_cast<DataType>(i))}) {
      EXPECT_EQ(DataTypeFromString(DataTypeString(dtype)), dtype);
      EXPECT_EQ(DataTypeFromString(DataTypePythonName(dtype)), dtype);
    }
  }
  EXPECT_EQ(DataTypePythonName(DT_HALF), "float16");
}

TEST(BufferPool, ReusesABufferOnlyOnceNothingHoldsIt) {
  BufferPool pool;
  Tensor first;
  Tensor second;
  ASSERT_OK(pool.Allocate(DT_FLOAT, {100}, &first));
  Tensor alias = first;
  const void* memory = first.data();
  pool.Recycle(&first);
  ASSERT_OK(pool.Allocate(DT_FLOAT, {100}, &second));
  EXPECT_NE(second.data(), memory);
  pool.Recycle(&alias);
  ASSERT_OK(pool.Allocate(DT_INT32, {90}, &first));
  EXPECT_EQ(first.data(), memory);
}

TEST(BufferPool, KeepsToItsLimit) {
  BufferPool pool(HostAllocator(), 16);
  Tensor tensor;
  EXPECT_OK(pool.Allocate(DT_FLOAT, {4}, &tensor));
  EXPECT_ERROR(pool.Allocate(DT_FLOAT, {5}, &tensor), ResourceExhausted, "limit of 16");
}

TEST(WeightCache, SharesAnEntryWhileSomeoneHoldsIt) {
  WeightCache cache;
  int loads = 0;
  const Constant constant(DT_FLOAT, {4}, Fingerprint::Unique(), [&loads] {
    ++loads;
    return Iota({4});
  });
  SharedTensor held = ValueOf(cache.Load(constant));
  EXPECT_EQ(ValueOf(cache.Load(constant)), held);
  EXPECT_EQ(loads, 1);
  EXPECT_EQ(cache.TotalBytes(), 16);
  held.reset();
  EXPECT_EQ(cache.TotalBytes(), 0);
}

}  // namespace
}  // namespace graphrun::test
