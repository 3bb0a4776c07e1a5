// The element-wise engine, through ops, against a naive twin.
#include "runtime/core/parallel.h"
#include "runtime/registry/common_shape_fns.h"
#include "tests/support/naive_indexing.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TensorShape Broadcast(const TensorShape& a, const TensorShape& b) {
  return TensorShape(ValueOf(BroadcastDims(a.dim_sizes(), b.dim_sizes())));
}

// The last size straddles the lengths at which the engine joins rows.
Dims RandomDims(std::mt19937& random) {
  Dims dims(RandomInt(random, 0, 6));
  for (int64_t& size : dims) size = RandomInt(random, 1, 3);
  constexpr int64_t kLastSizes[] = {2, 3, 7, 8, 33, 128, 129};
  dims.push_back(kLastSizes[RandomInt(random, 0, std::size(kLastSizes) - 1)]);
  return dims;
}

TensorShape RandomOperandShape(std::mt19937& random, const Dims& full) {
  Dims dims(full.begin() + RandomInt(random, 0, 1), full.end());
  for (int64_t& size : dims) size = RandomInt(random, 0, 2) == 0 ? 1 : size;
  return TensorShape(dims);
}

template <typename T>
void ExpectSubMatchesNaive(const TensorShape& x_shape, const TensorShape& y_shape) {
  const Tensor x = Iota(x_shape, DataTypeToEnum<T>::value);
  Tensor y = Iota(y_shape, x.dtype());
  for (T& value : y.values<T>()) value *= 3;
  Tensor want(x.dtype(), Broadcast(x_shape, y_shape));
  for (int64_t i = 0; i < want.NumElements(); ++i) {
    want.data<T>()[i] = x.data<T>()[BroadcastSource(x_shape, want.shape(), i)] -
                        y.data<T>()[BroadcastSource(y_shape, want.shape(), i)];
  }
  EXPECT_TENSOR(RunOp("Sub", {x, y}), want, 0) << StrCat(x, " - ", y);
}

TEST(ElementwiseTest, MatchesNaiveBroadcastingOnRandomShapes) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const ScopedThreadCount threads(1 + trial % 3);
    const Dims dims = RandomDims(random);
    const TensorShape x = RandomOperandShape(random, dims);
    const TensorShape y = RandomOperandShape(random, dims);
    ExpectSubMatchesNaive<float>(x, y);
    ExpectSubMatchesNaive<double>(x, y);
    if (trial % 4 == 0) ExpectSubMatchesNaive<complex128>(x, y);
  }
}

TEST(ElementwiseTest, ThreadsMayStartInTheMiddleOfARow) {
  const ScopedThreadCount threads(3);
  ExpectSubMatchesNaive<float>({113, 113, 5}, {5});
  ExpectSubMatchesNaive<float>({50001}, {});
  ExpectSubMatchesNaive<int32>({2, 29, 29, 13}, {2, 1, 1, 13});
  ExpectSubMatchesNaive<int32>({17, 1}, {17, 769});
  ExpectSubMatchesNaive<int16>({5003, 1}, {5});
}

TEST(ElementwiseTest, BroadcastsThreeInputs) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const Dims dims = RandomDims(random);
    Tensor condition(DT_BOOL, RandomOperandShape(random, dims));
    for (bool& value : condition.values<bool>()) value = RandomInt(random, 0, 1) == 1;
    const Tensor t = RandomTensor(random, RandomOperandShape(random, dims));
    const Tensor e = RandomTensor(random, RandomOperandShape(random, dims));
    Tensor want(DT_FLOAT, Broadcast(condition.shape(), Broadcast(t.shape(), e.shape())));
    for (int64_t i = 0; i < want.NumElements(); ++i) {
      const Tensor& side =
          condition.data<bool>()[BroadcastSource(condition.shape(), want.shape(), i)] ? t : e;
      want.data<float>()[i] = side.data<float>()[BroadcastSource(side.shape(), want.shape(), i)];
    }
    EXPECT_TENSOR(RunOp("SelectV2", {condition, t, e}), want, 0) << StrCat(condition, t, e);
  }
}

TEST(ElementwiseTest, EmptyTensorsBroadcast) {
  ExpectSubMatchesNaive<float>({0, 3}, {3});
  ExpectSubMatchesNaive<float>({2, 1}, {0});
  ExpectSubMatchesNaive<float>({}, {0});
}

TEST(ElementwiseTest, RejectsShapesThatDoNotBroadcast) {
  EXPECT_ERROR(OpStatus("Mul", {Iota({2, 3}), Iota({2})}), InvalidArgument, "[2,3] and [2]");
}

TEST(ElementwiseTest, RejectsAResultWhoseSizeOverflows) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_FALSE(OpStatus("Mul", {Iota({0, kHuge, 1}), Iota({0, 1, kHuge})}).ok());
}

TEST(ElementwiseTest, BroadcastsAnEmptyTensorWhoseStridesWouldOverflow) {
  constexpr int64_t kHuge = int64_t{1} << 61;
  EXPECT_TENSOR(RunOp("Mul", {Iota({1, 0, kHuge}), Iota({2, 1, 1})}), Iota({2, 0, kHuge}));
}

}  // namespace
}  // namespace graphrun::test
