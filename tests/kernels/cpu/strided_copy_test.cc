#include "kernels/cpu/strided_copy.h"

#include <cstring>
#include <numeric>

#include "kernels/cpu/transpose.h"
#include "runtime/core/parallel.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

// One of each element size, and one of objects.
constexpr DataType kDataTypes[] = {DT_UINT8, DT_INT16,      DT_INT32,
                                   DT_INT64, DT_COMPLEX128, DT_STRING};

Tensor RandomElements(std::mt19937& random, DataType dtype, const TensorShape& shape) {
  Tensor tensor(dtype, shape);
  if (dtype == DT_STRING) {
    for (tstring& text : tensor.values<tstring>()) text = StrCat(random());
  } else if (dtype == DT_COMPLEX128) {
    tensor = RandomTensor(random, shape, dtype);
  } else {
    std::generate_n(static_cast<uint8*>(tensor.data()), tensor.TotalBytes(), std::ref(random));
  }
  return tensor;
}

char* AddressOf(const Tensor& tensor, const StridedView& view, int64_t index) {
  int64_t offset = view.offset();
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    offset += index % view.size(axis) * view.axes()[axis].stride;
    index /= view.size(axis);
  }
  return static_cast<char*>(tensor.data()) + offset * DataTypeSize(tensor.dtype());
}

void ExpectCopyMatchesNaive(std::mt19937& random, DataType dtype, const TensorShape& from_shape,
                            const StridedView& source, const TensorShape& to_shape,
                            const StridedView& target) {
  const Tensor from = RandomElements(random, dtype, from_shape);
  Tensor got = RandomElements(random, dtype, to_shape);
  const Tensor want = ValueOf(got.DeepCopy());
  int64_t count = 1;
  for (const StridedView::Axis& axis : target.axes()) count *= axis.size;
  for (int64_t i = 0; i < count; ++i) {
    CopyElements(dtype, AddressOf(from, source, i), AddressOf(want, target, i), 1);
  }
  StridedCopy(from, source, &got, target);
  if (dtype != DT_STRING && got.tensor_data() == want.tensor_data()) return;
  EXPECT_TENSOR(got, want, 0) << StrCat("from ", from);
}

// A view of `sizes`, permuted and sliced at random, and the shape of the array under it.
std::pair<TensorShape, StridedView> RandomView(std::mt19937& random, const Dims& sizes,
                                               bool may_repeat) {
  const int rank = static_cast<int>(sizes.size());
  Dims permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  if (random() % 2 == 0) std::shuffle(permutation.begin(), permutation.end(), random);

  struct Range {
    int64_t start;
    int64_t count;
    int64_t step;
  };
  std::vector<Range> ranges;
  Dims array(rank);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t count = may_repeat && random() % 5 == 0 ? 1 : sizes[axis];
    const int64_t margin = random() % 4 == 0 ? 1 : 0;
    const int64_t step = random() % 6 == 0 ? 2 : 1;
    ranges.push_back({margin, count, step});
    array[permutation[axis]] = margin + count * step;
  }
  const TensorShape shape(array);
  StridedView view(shape);
  view.Permute(permutation);
  for (int axis = 0; axis < rank; ++axis) {
    view.Slice(axis, ranges[axis].start, ranges[axis].count, ranges[axis].step);
    if (random() % 8 == 0) view.Reverse(axis);
  }
  return {shape, view.BroadcastTo(sizes)};
}

TEST(StridedCopyTest, MatchesNaiveCopyOnRandomViews) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    Dims sizes(RandomInt(random, 0, 5));
    const int64_t limit = sizes.size() <= 2 ? 40 : 5;
    for (int64_t& size : sizes) size = random() % 50 == 0 ? 0 : RandomInt(random, 1, limit);
    const auto [from_shape, source] = RandomView(random, sizes, /*may_repeat=*/true);
    const auto [to_shape, target] = RandomView(random, sizes, /*may_repeat=*/false);
    ExpectCopyMatchesNaive(random, kDataTypes[trial % 6], from_shape, source, to_shape, target);
  }
}

TEST(StridedCopyTest, MatchesNaiveCopyAcrossTilesAndThreads) {
  const ScopedThreadCount threads(3);
  std::mt19937 random(2);
  for (const DataType dtype : kDataTypes) {
    const int64_t side = 600 / (DataTypeSize(dtype) + 1);
    const TensorShape shape = {2, side + 1, side + 3};
    const StridedView whole(shape);
    for (const StridedView& source :
         {whole, StridedView(whole).Permute({0, 2, 1}), StridedView(whole).Permute({2, 1, 0}),
          StridedView(whole).Slice(2, 0, 1).BroadcastTo(shape.dim_sizes())}) {
      const TensorShape packed = {source.size(0), source.size(1), source.size(2)};
      ExpectCopyMatchesNaive(random, dtype, shape, source, packed, source.Packed());
    }
  }
}

TEST(StridedCopyTest, FillsWithAnElementOrZero) {
  Tensor numbers = Iota({2, 100});
  const float seven = 7;
  FillView(&seven, &numbers, StridedView(numbers.shape()).Slice(0, 0, 1));
  FillView(nullptr, &numbers, StridedView(numbers.shape()).Slice(0, 1, 1));
  std::vector<double> want(100, 7);
  want.resize(200, 0);
  EXPECT_TENSOR(numbers, Numbers(DT_FLOAT, {2, 100}, want));

  Tensor strings = Vector<tstring>({"a", "b", "c"});
  FillView(nullptr, &strings, StridedView(strings.shape()).Slice(0, 0, 2, 2));
  EXPECT_TENSOR(strings, Vector<tstring>({"", "b", ""}));
}

TEST(TransposeTensorTest, FillsAnOutputOfTheRightShapeOnly) {
  Tensor out(DT_FLOAT, {3, 2});
  ASSERT_OK(TransposeTensor(Iota({2, 3}), {1, 0}, &out));
  EXPECT_TENSOR(out, Values<float>({3, 2}, {0, 3, 1, 4, 2, 5}));
  EXPECT_ERROR(TransposeTensor(Iota({2, 3}), {0, 1}, &out), Internal, "does not give float[3,2]");
}

}  // namespace
}  // namespace graphrun::test
