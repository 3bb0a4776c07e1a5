#include "tests/support/op_test.h"
#include "tests/support/scarce_memory.h"

namespace graphrun::test {
namespace {

Tensor Pairs(std::initializer_list<int64> values) {
  return Values<int64>({std::ssize(values) / 2, 2}, values);
}

TEST(SparseToDenseTest, TakesIndicesOfAnyRankUpToTwo) {
  EXPECT_TENSOR(RunOp("SparseToDense",
                      {Pairs({0, 1, 1, 0}), Vector<int64>({2, 2}), Vector({5, 6}), Scalar(-1)}),
                Values<int32>({2, 2}, {-1, 5, 6, -1}));
  EXPECT_TENSOR(RunOp("SparseToDense", {Vector({0, 2}), Vector({3}), Scalar(5), Scalar(0)}),
                Vector({5, 0, 5}));
  EXPECT_TENSOR(RunOp("SparseToDense", {Scalar(1), Vector({2}), Scalar(5), Scalar(0)}),
                Vector({0, 5}));
}

TEST(SparseToDenseTest, ChecksBoundsAlwaysAndOrderOnRequest) {
  const auto inputs = [](const Tensor& indices) {
    return std::vector{indices, Vector({2}), Vector({5, 6}), Scalar(0)};
  };
  const AttrMap lenient = {{"validate_indices", false}};
  EXPECT_ERROR(OpStatus("SparseToDense", inputs(Vector({1, 0}))), InvalidArgument, "out of order");
  EXPECT_ERROR(OpStatus("SparseToDense", inputs(Vector({1, 1}))), InvalidArgument, "repeated");
  EXPECT_TENSOR(RunOp("SparseToDense", inputs(Vector({1, 0})), lenient), Vector({6, 5}));
  EXPECT_ERROR(OpStatus("SparseToDense", inputs(Vector({0, 2})), lenient), InvalidArgument,
               "out of bounds");
}

TEST(SparseReshapeTest, InfersOneSize) {
  const Tensor indices = Pairs({0, 2, 1, 2});
  const Tensor shape = Vector<int64>({2, 3});
  const auto results = RunOpOutputs("SparseReshape", {indices, shape, Vector<int64>({-1, 2})});
  EXPECT_TENSOR(results[0], Pairs({1, 0, 2, 1}));
  EXPECT_TENSOR(results[1], Vector<int64>({3, 2}));
  for (const Tensor& wrong :
       {Vector<int64>({4, -1}), Vector<int64>({-1, -1}), Vector<int64>({0, -1})}) {
    EXPECT_ERROR(OpStatus("SparseReshape", {indices, shape, wrong}), InvalidArgument,
                 "cannot reshape");
  }
}

TEST(SparseFillEmptyRowsTest, GroupsEntriesByRow) {
  const Tensor indices = Pairs({2, 1, 0, 3, 2, 0});
  const auto results = RunOpOutputs("SparseFillEmptyRows",
                                    {indices, Vector({1, 2, 3}), Vector<int64>({4, 4}), Scalar(9)});
  EXPECT_TENSOR(results[0], Pairs({0, 3, 1, 0, 2, 1, 2, 0, 3, 0}));
  EXPECT_TENSOR(results[1], Vector({2, 9, 1, 3, 9}));
  EXPECT_TENSOR(results[2], Vector({false, true, false, true}));
  EXPECT_TENSOR(results[3], Vector<int64>({2, 0, 3}));
  EXPECT_ERROR(OpStatus("SparseFillEmptyRows",
                        {indices, Vector({1, 2, 3}), Vector<int64>({2, 4}), Scalar(9)}),
               InvalidArgument, "[0, 2)");
}

AttrMap Partitions(std::vector<std::string> types) {
  return {{"row_partition_types", std::move(types)}};
}

TEST(RaggedTensorToTensorTest, PadsAndCrops) {
  const Tensor values = Vector({1, 2, 3});
  const Tensor splits = Vector({0, 2, 2, 3});
  const AttrMap by_splits = Partitions({"ROW_SPLITS"});
  const Tensor padded = Values<int32>({3, 2}, {1, 2, 9, 9, 3, 9});
  EXPECT_TENSOR(RunOp("RaggedTensorToTensor", {Scalar(-1), values, Scalar(9), splits}, by_splits),
                padded);
  EXPECT_TENSOR(RunOp("RaggedTensorToTensor",
                      {Vector({-1, -1}), values, Scalar(9), Scalar(3), Vector({0, 0, 2})},
                      Partitions({"FIRST_DIM_SIZE", "VALUE_ROWIDS"})),
                padded);
  EXPECT_ERROR(OpStatus("RaggedTensorToTensor", {Scalar(2), values, Scalar(9), splits}, by_splits),
               InvalidArgument, "must be -1");
  EXPECT_TENSOR(
      RunOp("RaggedTensorToTensor", {Vector({2, 1}), values, Scalar(9), splits}, by_splits),
      Values<int32>({2, 1}, {1, 9}));
  EXPECT_ERROR(
      OpStatus("RaggedTensorToTensor", {Scalar(-1), values, Scalar(9), Vector({0, 4})}, by_splits),
      InvalidArgument, "describe 4 values");
}

TEST(RaggedTensorToTensorTest, NestsAndBroadcastsTheDefault) {
  EXPECT_TENSOR(
      RunOp("RaggedTensorToTensor",
            {Scalar(-1), Iota({1, 2}), Vector<float>({8, 9}), Vector({0, 2}), Vector({0, 0, 1})},
            Partitions({"ROW_SPLITS", "ROW_SPLITS"})),
      Values<float>({1, 2, 1, 2}, {8, 9, 0, 1}));
}

Tensor Longs(std::initializer_list<int64> values) { return Vector<int64>(values); }

// [[1, ., 2], [., 3, .]]
std::vector<Tensor> SparseExample(std::initializer_list<Tensor> more = {}) {
  std::vector inputs = {Pairs({0, 0, 0, 2, 1, 1}), Vector<float>({1, 2, 3}), Longs({2, 3})};
  inputs.insert(inputs.end(), more);
  return inputs;
}

TEST(SparseFillEmptyRowsGradTest, SumsTheOtherEntriesForTheDefault) {
  const auto results = RunOpOutputs("SparseFillEmptyRowsGrad", {Longs({3, 0}), Iota({4})});
  EXPECT_TENSOR(results[0], Vector<float>({3, 0}));
  EXPECT_TENSOR(results[1], Scalar(3.F));
  EXPECT_ERROR(OpStatus("SparseFillEmptyRowsGrad", {Longs({4}), Iota({4})}), InvalidArgument,
               "not in [0, 4)");
}

TEST(SparseReorderTest, SortsEvenWhereTheDenseSizeOverflows) {
  const auto results = RunOpOutputs("SparseReorder", {Pairs({1, 0, 0, 2, 0, 1}), Vector({1, 2, 3}),
                                                      Longs({int64{1} << 40, int64{1} << 40})});
  EXPECT_TENSOR(results[0], Pairs({0, 1, 0, 2, 1, 0}));
  EXPECT_TENSOR(results[1], Vector({3, 2, 1}));
  EXPECT_ERROR(OpStatus("SparseReorder", {Pairs({0, 0}), Vector({1, 2}), Longs({1, 1})}),
               InvalidArgument, "indices of a sparse tensor");
}

TEST(SparseSliceTest, StopsAtTheEdge) {
  const auto results = RunOpOutputs("SparseSlice", SparseExample({Longs({0, 1}), Longs({9, 9})}));
  EXPECT_TENSOR(results[0], Pairs({0, 1, 1, 0}));
  EXPECT_TENSOR(results[1], Vector<float>({2, 3}));
  EXPECT_TENSOR(results[2], Longs({2, 2}));
  EXPECT_ERROR(OpStatus("SparseSlice", SparseExample({Longs({0, 1}), Longs({1, -1})})),
               InvalidArgument, "size");

  EXPECT_TENSOR(
      RunOp("SparseSliceGrad", {results[1], SparseExample()[0], Longs({0, 1}), results[0]}),
      Vector<float>({0, 2, 3}));
  EXPECT_ERROR(
      OpStatus("SparseSliceGrad", {results[1], SparseExample()[0], Longs({1, 1}), results[0]}),
      InvalidArgument, "no entry");
}

TEST(SparseSplitTest, MakesTheFirstPiecesLongerAndSparseConcatUndoesIt) {
  std::vector inputs = SparseExample();
  inputs.insert(inputs.begin(), Scalar<int64>(-1));
  const auto pieces = RunOpOutputs("SparseSplit", inputs, {{"num_split", 2}});
  EXPECT_TENSOR(pieces[1], Pairs({0, 0}));
  EXPECT_TENSOR(pieces[2], Vector<float>({1, 3}));
  EXPECT_TENSOR(pieces[4], Longs({2, 2}));
  EXPECT_ERROR(OpStatus("SparseSplit", inputs, {{"num_split", 4}}), InvalidArgument, "at most 3");

  const auto joined = RunOpOutputs("SparseConcat", pieces, {{"concat_dim", 1}, {"N", 2}});
  for (int i = 0; i < 3; ++i) EXPECT_TENSOR(joined[i], SparseExample()[i]);
  EXPECT_ERROR(OpStatus("SparseConcat", pieces, {{"concat_dim", 0}, {"N", 2}}), InvalidArgument,
               "does not fit");
}

TEST(SparseAddTest, DropsOnlySumsBelowTheThreshold) {
  const Tensor other = Pairs({0, 2, 1, 0});
  const auto sum = RunOpOutputs(
      "SparseAdd", SparseExample({other, Vector<float>({-1.5, 0.25}), Longs({2, 3}), Scalar(2.F)}));
  EXPECT_TENSOR(sum[0], Pairs({0, 0, 1, 0, 1, 1}));
  EXPECT_TENSOR(sum[1], Vector<float>({1, 0.25, 3}));
  const auto grads =
      RunOpOutputs("SparseAddGrad", {Vector({4, 5, 6}), SparseExample()[0], other, sum[0]});
  EXPECT_TENSOR(grads[0], Vector({4, 0, 6}));
  EXPECT_TENSOR(grads[1], Vector({0, 5}));
  EXPECT_ERROR(OpStatus("SparseAdd", SparseExample({other, Iota({2}), Longs({3, 3}), Scalar(0.F)})),
               InvalidArgument, "one shape");
}

TEST(SparseDenseTest, BroadcastsOnlyTheDenseSide) {
  const std::vector inputs = SparseExample({Values<float>({2, 1}, {2, 4})});
  EXPECT_TENSOR(RunOp("SparseDenseCwiseAdd", inputs), Vector<float>({3, 4, 7}));
  EXPECT_TENSOR(RunOp("SparseDenseCwiseMul", inputs), Vector<float>({2, 4, 12}));
  EXPECT_TENSOR(RunOp("SparseDenseCwiseDiv", inputs), Vector<float>({0.5, 1, 0.75}));
  EXPECT_ERROR(OpStatus("SparseDenseCwiseMul", SparseExample({Iota({2, 2, 3})})), InvalidArgument,
               "broadcast");
  EXPECT_TENSOR(RunOp("SparseTensorDenseAdd", SparseExample({Iota({2, 3})})),
                Values<float>({2, 3}, {1, 1, 4, 3, 7, 5}));
}

TEST(SparseDenseTest, ChecksIndicesBeforeItUsesThem) {
  for (const char* op :
       {"SparseDenseCwiseMul", "SparseTensorDenseAdd", "SparseTensorDenseMatMul"}) {
    EXPECT_ERROR(OpStatus(op, {Pairs({0, 2}), Iota({1}), Longs({2, 2}), Iota({2, 2})}),
                 InvalidArgument, "out of bounds");
  }
  EXPECT_ERROR(OpStatus("SparseReduceSum", {Pairs({0, 2}), Iota({1}), Longs({2, 2}), Scalar(0)}),
               InvalidArgument, "out of bounds");
}

TEST(SparseTensorDenseMatMulTest, TakesAdjoints) {
  EXPECT_TENSOR(RunOp("SparseTensorDenseMatMul", SparseExample({Iota({3, 2})})),
                Values<float>({2, 2}, {8, 11, 6, 9}));
  EXPECT_TENSOR(RunOp("SparseTensorDenseMatMul",
                      {Pairs({0, 1}), Vector<complex64>({{0, 1}}), Longs({1, 2}),
                       Values<complex64>({1, 1}, {{1, 2}})},
                      {{"adjoint_a", true}, {"adjoint_b", true}}),
                Values<complex64>({2, 1}, {{0, 0}, {-2, -1}}));
  EXPECT_ERROR(OpStatus("SparseTensorDenseMatMul", SparseExample({Iota({2, 2})})), InvalidArgument,
               "inner dimensions");
}

TEST(SparseReduceTest, FoldsOnlyTheEntries) {
  EXPECT_TENSOR(RunOp("SparseReduceSum", SparseExample({Scalar(-1)})), Vector<float>({3, 3}));
  EXPECT_TENSOR(RunOp("SparseReduceSum", SparseExample({Vector({1, 0, 1})})), Scalar(6.F));
  const std::vector negative = {Pairs({1, 0, 1, 2}), Vector({-5, -3}), Longs({2, 3}), Scalar(1)};
  EXPECT_TENSOR(RunOp("SparseReduceMax", negative), Vector({0, -3}));
  EXPECT_TENSOR(RunOpOutputs("SparseReduceMaxSparse", negative)[1], Vector({-3}));
  const auto sums = RunOpOutputs("SparseReduceSumSparse", negative, {{"keep_dims", true}});
  EXPECT_TENSOR(sums[0], Pairs({1, 0}));
  EXPECT_TENSOR(sums[1], Vector({-8}));
  EXPECT_TENSOR(sums[2], Longs({2, 1}));
  EXPECT_ERROR(OpStatus("SparseReduceSum", SparseExample({Scalar(2)})), InvalidArgument, "axis");
}

TEST(SparseSoftmaxTest, NormalisesTheEntriesOfEachRow) {
  EXPECT_TENSOR(RunOp("SparseSoftmax", SparseExample()), Vector<float>({0.268941, 0.731059, 1}));
  const Tensor huge = Longs({int64{1} << 32, int64{1} << 31});
  EXPECT_ERROR(OpStatus("SparseSoftmax", {Pairs({1, 1}), Iota({1}), huge}), InvalidArgument,
               "shape");
}

TEST(SparseCrossTest, VariesTheLastColumnFastest) {
  std::vector inputs = {Pairs({0, 0, 0, 1}), Vector<tstring>({"a", "b"}), Longs({2, 2}),
                        Values<int64>({2, 2}, {1, 2, 3, 4})};
  AttrMap attrs = {{"N", 1},
                   {"sparse_types", DataTypeVector{DT_STRING}},
                   {"dense_types", DataTypeVector{DT_INT64}}};
  std::vector with_separator = inputs;
  with_separator.push_back(Scalar<tstring>("-"));
  const auto crosses = RunOpOutputs("SparseCrossV2", with_separator, attrs);
  EXPECT_TENSOR(crosses[0], Pairs({0, 0, 0, 1, 0, 2, 0, 3}));
  EXPECT_TENSOR(crosses[1], Vector<tstring>({"a-1", "a-2", "b-1", "b-2"}));
  EXPECT_TENSOR(crosses[2], Longs({2, 4}));

  attrs.Set("hashed_output", true);
  attrs.Set("num_buckets", 0);
  attrs.Set("hash_key", int64_t{0xDECAFCAFFE});
  attrs.Set("out_type", DT_INT64);
  attrs.Set("internal_type", DT_INT64);
  // From TensorFlow.
  EXPECT_TENSOR(
      RunOpOutputs("SparseCross", inputs, attrs)[1],
      Longs({2928842892298887678, 7560904255693475987, 5354134812324246176, 85918459618309357}));
  inputs[2] = Longs({3, 2});
  EXPECT_ERROR(OpStatus("SparseCross", inputs, attrs), InvalidArgument, "examples");
}

TEST(SetOperationTest, GivesSortedDistinctMembers) {
  const std::vector sets = {Values<int32>({2, 3}, {3, 1, 1, 7, 7, 7}),
                            Values<int32>({2, 2}, {2, 3, 7, 7})};
  const auto run = [&](const char* name) {
    return RunOpOutputs("DenseToDenseSetOperation", sets, {{"set_operation", name}});
  };
  EXPECT_TENSOR(run("a-b")[1], Vector({1}));
  EXPECT_TENSOR(run("b-a")[1], Vector({2}));
  EXPECT_TENSOR(run("intersection")[1], Vector({3, 7}));
  EXPECT_TENSOR(run("union")[1], Vector({1, 2, 3, 7}));
  EXPECT_TENSOR(run("union")[0], Pairs({0, 0, 0, 1, 0, 2, 1, 0}));
  EXPECT_TENSOR(run("union")[2], Longs({2, 3}));
  EXPECT_ERROR(OpStatus("DenseToDenseSetOperation", sets, {{"set_operation", "xor"}}),
               InvalidArgument, "set_operation");
}

TEST(SparseSizeTest, CountlessIndicesWithoutCoordinatesTakeNoTime) {
  const Tensor countless = Iota({int64_t{1} << 58, 0}, DT_INT64);
  const std::vector inputs = {countless, Iota({0}, DT_INT64), Scalar(7), Scalar(0)};
  EXPECT_TENSOR(RunOp("SparseToDense", inputs, {{"validate_indices", false}}), Scalar(7));
  EXPECT_ERROR(OpStatus("SparseToDense", inputs), InvalidArgument, "repeated");
  EXPECT_ERROR(OpStatus("SparseAddGrad", {Iota({0}), countless, countless, Iota({0, 0}, DT_INT64)}),
               ResourceExhausted, "entries");
}

TEST(SparseSizeTest, RowsToFillKeepToTheLimitOnMemory) {
  const ScarceMemory scarce;
  EXPECT_ERROR(OpStatus("SparseFillEmptyRows",
                        {Pairs({0, 0}), Vector({1}), Vector<int64>({1 << 25, 1}), Scalar(0)}),
               ResourceExhausted, "33554432 rows");
}

TEST(SparseSetsTest, CountAndCombineWithoutVisitingEmptySets) {
  const Tensor indices = Values<int64>({4, 2}, {0, 0, 0, 1, 0, 2, 2, 0});
  const Tensor members = Vector({7, 3, 7, 1});
  const Tensor shape = Vector<int64>({3, 3});
  EXPECT_TENSOR(RunOp("SetSize", {indices, members, shape}), Vector({2, 0, 1}));
  const std::vector<Tensor> mixed = RunOpOutputs(
      "DenseToSparseSetOperation", {Values({3, 1}, {5, 6, 1}), indices, members, shape},
      {{"set_operation", "union"}});
  EXPECT_TENSOR(mixed[0], Values<int64>({5, 2}, {0, 0, 0, 1, 0, 2, 1, 0, 2, 0}));
  EXPECT_TENSOR(mixed[1], Vector({3, 5, 7, 6, 1}));

  const Tensor vast = Vector<int64>({int64{1} << 50, 3});
  const std::vector<Tensor> sparse =
      RunOpOutputs("SparseToSparseSetOperation",
                   {indices, members, vast, Values<int64>({1, 2}, {0, 0}), Vector({3}), vast},
                   {{"set_operation", "a-b"}});
  EXPECT_TENSOR(sparse[1], Vector({7, 1}));
  EXPECT_TENSOR(sparse[2], Vector<int64>({int64{1} << 50, 1}));
}

TEST(SparseSetsTest, OrderMattersOnlyIfItIsValidated) {
  const std::vector<Tensor> sets = {Values<int64>({3, 2}, {1, 0, 0, 0, 1, 1}), Vector({4, 5, 6}),
                                    Vector<int64>({2, 2})};
  EXPECT_ERROR(OpStatus("SetSize", sets), InvalidArgument, "out of order");
  EXPECT_TENSOR(RunOp("SetSize", sets, {{"validate_indices", false}}), Vector({1, 2}));
}

TEST(SparseExtremesTest, AMissingEntryIsZero) {
  const Tensor shape = Vector<int64>({4});
  const std::vector<Tensor> inputs = {Values<int64>({2, 1}, {0, 1}), Vector({-1, 5}), shape,
                                      Values<int64>({2, 1}, {1, 3}), Vector({6, 2}),  shape};
  EXPECT_TENSOR(RunOp("SparseSparseMaximum", inputs), Values<int64>({3, 1}, {0, 1, 3}));
  EXPECT_TENSOR(RunOpOutputs("SparseSparseMaximum", inputs)[1], Vector({0, 6, 2}));
  EXPECT_TENSOR(RunOpOutputs("SparseSparseMinimum", inputs)[1], Vector({-1, 5, 0}));
}

TEST(SparseCrossHashedTest, HashesTheLowHalfOfASparseNumber) {
  const auto hash = [](int64 number, bool is_strong, int64 salt) {
    const std::vector<Tensor> inputs = {Values<int64>({1, 2}, {0, 0}),
                                        Vector({number}),
                                        Vector<int64>({1, 1}),
                                        Scalar<int64>(0),
                                        Scalar(is_strong),
                                        Vector<int64>({salt, 2})};
    const AttrMap attrs = {
        {"N", 1}, {"sparse_types", DataTypeVector{DT_INT64}}, {"dense_types", DataTypeVector{}}};
    return *RunOpOutputs("SparseCrossHashed", inputs, attrs)[1].data<int64>();
  };
  EXPECT_EQ(hash(5, true, 1), hash(5 + (int64{1} << 32), true, 1));
  EXPECT_NE(hash(5, true, 1), hash(5, true, 2));
  EXPECT_EQ(hash(5, false, 1), hash(5, false, 2));
  EXPECT_NE(hash(5, false, 1), hash(6, false, 1));
}

TEST(SparseSegmentGradV2Test, GivesOnlyTheRowsThatWereRead) {
  const std::vector<Tensor> inputs = {Vector({2.F, 5.F}), Vector({8, 1, 8}), Vector({0, 0, 1}),
                                      Scalar(9)};
  EXPECT_TENSOR(RunOp("SparseSegmentSumGradV2", inputs), Vector({2.F, 7.F}));
  EXPECT_TENSOR(RunOp("SparseSegmentMeanGradV2", inputs), Vector({1.F, 6.F}));
  EXPECT_TENSOR(RunOpOutputs("SparseSegmentSqrtNGradV2", inputs)[1], Vector({1, 8}));
}

}  // namespace
}  // namespace graphrun::test
