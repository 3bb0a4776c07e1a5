// The reductions, ArgMax and ArgMin, and TopK.
#include <algorithm>
#include <limits>
#include <numeric>

#include "runtime/core/parallel.h"
#include "tests/support/naive_indexing.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

constexpr float kFloatInf = std::numeric_limits<float>::infinity();
constexpr float kFloatNan = std::numeric_limits<float>::quiet_NaN();

// Small whole numbers, whose sums are exact and which often tie.
std::vector<double> RandomDigits(std::mt19937& random, int64_t count) {
  std::vector<double> values(count);
  for (double& value : values) value = RandomInt(random, -50, 50);
  return values;
}

void ExpectMatchesNaive(std::mt19937& random, const TensorShape& shape, const Dims& axes) {
  const std::vector<double> values = RandomDigits(random, shape.num_elements());
  TensorShape kept = shape;
  for (const int64_t axis : axes) kept.set_dim(axis, 1);
  std::vector<double> sums(kept.num_elements(), 0);
  std::vector<double> maxima(kept.num_elements(), -kFloatInf);
  for (int64_t i = 0; i < shape.num_elements(); ++i) {
    const int64_t result = BroadcastSource(kept, shape, i);
    sums[result] += values[i];
    maxima[result] = std::max(maxima[result], values[i]);
  }
  const Tensor indices = Tensor::FromValues<int64>({static_cast<int64_t>(axes.size())}, axes);
  for (const DataType dtype : {DT_FLOAT, DT_INT32}) {
    const std::vector<Tensor> inputs = {Numbers(dtype, shape, values), indices};
    EXPECT_TENSOR(RunOp("Sum", inputs, {{"keep_dims", true}}), Numbers(dtype, kept, sums), 0)
        << StrCat(shape, " to ", kept);
    EXPECT_TENSOR(RunOp("Max", inputs, {{"keep_dims", true}}), Numbers(dtype, kept, maxima), 0);
  }
}

TEST(ReductionTest, MatchesNaiveLoopsOnRandomShapes) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    Dims dims(RandomInt(random, 0, 7));
    Dims axes;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      dims[axis] = RandomInt(random, 1, dims.size() > 3 ? 4 : 20);
      if (RandomInt(random, 0, 1) == 1) axes.push_back(axis);
    }
    ExpectMatchesNaive(random, TensorShape(dims), axes);
  }
}

TEST(ReductionTest, MatchesNaiveLoopsAcrossChunksTilesAndThreads) {
  const ScopedThreadCount threads(3);
  std::mt19937 random(2);
  ExpectMatchesNaive(random, {3, 8193}, {1});
  ExpectMatchesNaive(random, {16400, 2}, {0});
  ExpectMatchesNaive(random, {2, 129, 515}, {1});
  ExpectMatchesNaive(random, {130, 3, 50}, {0, 2});
}

TEST(ReductionTest, LongFloatSumsStayAccurate) {
  Tensor x(DT_FLOAT, {1 << 19, 2});
  std::fill_n(x.data<float>(), x.NumElements(), 0.1f);
  EXPECT_TENSOR(RunOp("Mean", {x, Vector({0, 1})}), Scalar(0.1f), 1e-7);
  EXPECT_TENSOR(RunOp("Mean", {x, Scalar(0)}), Vector({0.1f, 0.1f}), 1e-7);
}

TEST(ReductionTest, EveryType) {
  for (const DataType dtype : NumberTypes()) {
    if (DataTypeIsQuantized(dtype)) continue;
    const std::vector<Tensor> inputs = {Numbers(dtype, {2, 2}, {2, 4, 7, 3}), Scalar(-1)};
    EXPECT_TENSOR(RunOp("Sum", inputs), Numbers(dtype, {2}, {6, 10}));
    EXPECT_TENSOR(RunOp("Mean", inputs), Numbers(dtype, {2}, {3, 5}));
    EXPECT_TENSOR(RunOp("Prod", inputs), Numbers(dtype, {2}, {8, 21}));
    if (DataTypeIsComplex(dtype)) continue;
    EXPECT_TENSOR(RunOp("Max", inputs), Numbers(dtype, {2}, {4, 7}));
    EXPECT_TENSOR(RunOp("Min", inputs), Numbers(dtype, {2}, {2, 3}));
    EXPECT_TENSOR(RunOp("ArgMax", inputs), Vector<int64>({1, 0}));
    EXPECT_TENSOR(RunOp("ArgMin", inputs), Vector<int64>({0, 1}));
    EXPECT_TENSOR(RunOp("TopKV2", {inputs[0], Scalar(1)}), Numbers(dtype, {2, 1}, {4, 7}));
  }
  const Tensor flags = Values<bool>({2, 3}, {true, true, false, true, false, false});
  EXPECT_TENSOR(RunOp("All", {flags, Scalar(0)}), Vector({true, false, false}));
  EXPECT_TENSOR(RunOp("Any", {flags, Scalar(0)}), Vector({true, true, false}));
  EXPECT_TENSOR(RunOp("ArgMin", {flags, Scalar(1)}), Vector<int64>({2, 1}));
}

TEST(ReductionTest, NothingReducesToTheIdentity) {
  const auto reduce = [](const char* op, DataType dtype) {
    return RunOp(op, {Iota({0, 1}, dtype), Scalar(0)});
  };
  EXPECT_TENSOR(reduce("Sum", DT_FLOAT), Vector({0.0f}));
  EXPECT_TENSOR(reduce("Prod", DT_FLOAT), Vector({1.0f}));
  EXPECT_TENSOR(reduce("Max", DT_FLOAT), Vector({-kFloatInf}));
  EXPECT_TENSOR(reduce("Min", DT_INT8), Vector<int8>({127}));
  EXPECT_TENSOR(reduce("All", DT_BOOL), Vector({true}));
  EXPECT_TENSOR(reduce("Any", DT_BOOL), Vector({false}));
  EXPECT_TENSOR(RunOp("Mean", {Iota({0, 3}), Scalar(1)}), Iota({0}));
}

TEST(ReductionTest, MeanOfNothingIsNanForRealFloatsAndOtherwiseZero) {
  EXPECT_TENSOR(RunOp("Mean", {Iota({0}), Scalar(0)}), Scalar(kFloatNan));
  EXPECT_TENSOR(RunOp("Mean", {Iota({0}, DT_INT32), Scalar(0)}), Scalar(0));
  EXPECT_TENSOR(RunOp("Mean", {Iota({0}, DT_COMPLEX64), Scalar(0)}), Scalar(complex64(0)));
}

TEST(ReductionTest, IntegerMeanRoundsTowardZeroAndDoesNotOverflow) {
  EXPECT_TENSOR(RunOp("Mean", {Vector({-3, -4}), Scalar(0)}), Scalar(-3));
  EXPECT_TENSOR(RunOp("Mean", {Vector<int8>({100, 100, 103}), Scalar(0)}), Scalar<int8>(101));
}

TEST(ReductionTest, NanWinsMaxAndMin) {
  for (const DataType dtype : {DT_FLOAT, DT_DOUBLE}) {
    const std::vector<Tensor> inputs = {Numbers(dtype, {3}, {1, kFloatNan, 2}), Scalar(0)};
    EXPECT_TENSOR(RunOp("Max", inputs), Numbers(dtype, {}, {kFloatNan}));
    EXPECT_TENSOR(RunOp("Min", inputs), Numbers(dtype, {}, {kFloatNan}));
  }
}

TEST(ReductionTest, AxesMayBeAMatrixAsBeforeProducer21) {
  EXPECT_TENSOR(RunOp("Sum", {Iota({2, 3}), Values<int32>({2, 1}, {0, 1})}), Scalar(15.0f));
}

TEST(ReductionTest, RejectsBadAxes) {
  EXPECT_ERROR(OpStatus("Sum", {Iota({2, 3}), Scalar(2)}), InvalidArgument, "axis 2");
  EXPECT_ERROR(OpStatus("Sum", {Iota({}), Scalar(0)}), InvalidArgument, "axis 0");
  EXPECT_ERROR(OpStatus("Sum", {Iota({2, 3}), Vector({0, -2})}), InvalidArgument, "twice");
}

TEST(ReductionTest, Shapes) {
  ShapeInferenceTestOp op("Sum");
  INFER_OK(op, "[2,3];[?]", "?");
  op.attrs.Set("keep_dims", true);
  INFER_OK(op, "[2,3];[?]", "[?,?]");
  const Tensor axes = Vector({-1, 0});
  op.input_tensors = {nullptr, &axes};
  INFER_OK(op, "[2,?,4];[2]", "[1,d0_1,1]");
  op.attrs.Set("keep_dims", false);
  INFER_OK(op, "[2,?,4];[2]", "[d0_1]");
  INFER_ERROR("axis -1", op, "[];[2]");
}

TEST(ArgMaxTest, MatchesANaiveSearchInWhichTheFirstExtremeWins) {
  std::mt19937 random(3);
  for (const int64_t inner : {1, 2, 128, 129, 300}) {
    const TensorShape shape = {3, RandomInt(random, 20, 60), inner};
    const int64_t length = shape.dim_size(1);
    const std::vector<double> values = RandomDigits(random, shape.num_elements());
    std::vector<double> want;
    for (int64_t i = 0; i < 3 * inner; ++i) {
      std::vector<double> line;
      for (int64_t j = 0; j < length; ++j) {
        line.push_back(values[(i / inner * length + j) * inner + i % inner]);
      }
      want.push_back(std::max_element(line.begin(), line.end()) - line.begin());
    }
    EXPECT_TENSOR(
        RunOp("ArgMax", {Numbers(DT_FLOAT, shape, values), Scalar(1)}, {{"output_type", DT_INT32}}),
        Numbers(DT_INT32, {3, inner}, want));
  }
}

TEST(ArgMaxTest, NanNeverWins) {
  EXPECT_TENSOR(RunOp("ArgMax", {Vector({kFloatNan, 1.0f, kFloatNan}), Scalar(0)}),
                Scalar<int64>(1));
  EXPECT_TENSOR(RunOp("ArgMin", {Vector({kFloatNan, 1.0f, kFloatNan}), Scalar(0)}),
                Scalar<int64>(1));
  EXPECT_TENSOR(RunOp("ArgMax", {Vector({kFloatNan, -kFloatInf}), Scalar(0)}), Scalar<int64>(0));
}

TEST(ArgMaxTest, OnlyTheSearchedDimensionMustHaveElements) {
  EXPECT_TENSOR(RunOp("ArgMax", {Iota({2, 0}), Scalar(0)}), Iota({0}, DT_INT64));
  EXPECT_ERROR(OpStatus("ArgMax", {Iota({2, 0}), Scalar(1)}), InvalidArgument, "is empty");
  EXPECT_ERROR(OpStatus("ArgMax", {Iota({2}), Vector({0})}), InvalidArgument, "must be a scalar");
}

TEST(ArgMaxTest, Shapes) {
  ShapeInferenceTestOp op("ArgMax");
  INFER_OK(op, "[2,3,4];[]", "[?,?]");
  INFER_ERROR("dimension", op, "[2];[1]");
  const Tensor axis = Scalar(-2);
  op.input_tensors = {nullptr, &axis};
  INFER_OK(op, "[?,3,4];[]", "[d0_0,d0_2]");
}

TEST(TopKTest, MatchesAStableSort) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 30; ++trial) {
    const int64_t length = RandomInt(random, 1, 80);
    const int64_t k = trial % 5 == 0 ? length : RandomInt(random, 0, length);
    const std::vector<double> values = RandomDigits(random, 3 * length);
    std::vector<double> top;
    std::vector<double> indices;
    for (const double* row = values.data(); row < values.data() + values.size(); row += length) {
      std::vector<int> order(length);
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return row[a] > row[b]; });
      for (int64_t i = 0; i < k; ++i) {
        top.push_back(row[order[i]]);
        indices.push_back(order[i]);
      }
    }
    const auto got = RunOpOutputs("TopK", {Numbers(DT_FLOAT, {3, length}, values)}, {{"k", k}});
    EXPECT_TENSOR(got[0], Numbers(DT_FLOAT, {3, k}, top));
    EXPECT_TENSOR(got[1], Numbers(DT_INT32, {3, k}, indices));
  }
}

TEST(TopKTest, MissesNothingInLongRowsOfLowValues) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 20; ++trial) {
    const Tensor row = RandomTensor(random, {RandomInt(random, 100, 2000)});
    const auto length = static_cast<int32>(row.NumElements());
    const auto k = static_cast<int32>(RandomInt(random, 1, 5));
    const auto sorted = RunOpOutputs("TopKV2", {row, Scalar(length)});
    EXPECT_TENSOR(RunOp("TopKV2", {row, Scalar(k)}), sorted[0].Slice(0, k), 0);
    for (const int32 place : {k - 1, k}) {
      const Tensor target = Vector({sorted[1].data<int32>()[place]});
      EXPECT_TENSOR(RunOp("InTopKV2", {row.Reshaped({1, length}), target, Scalar(k)}),
                    Vector({place < k}));
    }
  }
}

TEST(TopKTest, UnsortedResultsComeInTensorFlowsHeapOrder) {
  EXPECT_TENSOR(RunOp("TopKV2", {Vector({1, 5, 3, 2, 4, 7, 0}), Scalar(4)}, {{"sorted", false}}),
                Vector({3, 4, 5, 7}));
}

TEST(TopKTest, OrdersSpecialValues) {
  const auto got =
      RunOpOutputs("TopKV2", {Vector({-0.0f, -kFloatInf, kFloatNan, 0.0f, kFloatInf}), Scalar(5)},
                   {{"index_type", DT_INT16}});
  EXPECT_TENSOR(got[1], Vector<int16>({2, 4, 0, 3, 1}));
  EXPECT_TENSOR(RunOp("TopKV2", {Vector<uint64>({1, ~uint64{0}}), Scalar(1)}),
                Vector({~uint64{0}}));
}

TEST(TopKTest, RejectsABadK) {
  EXPECT_ERROR(OpStatus("TopKV2", {Iota({2}), Scalar(3)}), InvalidArgument, "at least k = 3");
  EXPECT_ERROR(OpStatus("TopKV2", {Iota({2}), Scalar(-1)}), InvalidArgument, "negative");
  EXPECT_ERROR(OpStatus("TopKV2", {Iota({2}), Vector({1})}), InvalidArgument, "must be a scalar");
  EXPECT_ERROR(OpStatus("TopKV2", {Iota({}), Scalar(0)}), InvalidArgument, "last dimension");
}

TEST(TopKTest, Shapes) {
  INFER_OK(ShapeInferenceTestOp("TopKV2"), "[?,5];[]", "[d0_0,?];[d0_0,?]");
  const ShapeInferenceTestOp op("TopK", {{"k", 3}});
  INFER_OK(op, "[2,?]", "[d0_0,3];[d0_0,3]");
  INFER_ERROR("at least k = 3", op, "[2]");
}

TEST(EuclideanNormTest, IsTheMagnitudeOfALoneElement) {
  for (const DataType dtype : {DT_HALF, DT_FLOAT, DT_INT8, DT_COMPLEX128}) {
    const Tensor x = Numbers(dtype, {2, 2}, {30, -40, -5, 12});
    EXPECT_TENSOR(RunOp("EuclideanNorm", {x, Scalar(-1)}), Numbers(dtype, {2}, {50, 13}));
    EXPECT_TENSOR(RunOp("EuclideanNorm", {x, Vector<int32>({})}),
                  Numbers(dtype, {2, 2}, {30, 40, 5, 12}));
  }
  EXPECT_TENSOR(RunOp("EuclideanNorm", {Vector<complex64>({{3, 4}}), Scalar(0)}),
                Scalar(complex64(5)));
  EXPECT_TENSOR(RunOp("EuclideanNorm", {Iota({0, 2}), Scalar(0)}), Vector<float>({0, 0}));
  EXPECT_TENSOR(RunOp("EuclideanNorm", {Iota({0, 2}), Scalar(1)}), Iota({0}));
}

TEST(CumulativeLogsumexpTest, DoesNotOverflow) {
  const std::vector<Tensor> inputs = {Vector<double>({-INFINITY, -INFINITY, 1000, 1000}),
                                      Scalar(0)};
  const double doubled = 1000 + std::log(2);
  EXPECT_TENSOR(RunOp("CumulativeLogsumexp", inputs),
                Vector<double>({-INFINITY, -INFINITY, 1000, doubled}));
  EXPECT_TENSOR(RunOp("CumulativeLogsumexp", inputs, {{"exclusive", true}, {"reverse", true}}),
                Vector<double>({doubled, doubled, 1000, -INFINITY}));
}

}  // namespace
}  // namespace graphrun::test
