#include "runtime/core/opaque_types.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor RowSplits(std::initializer_list<int64> values) { return Vector<int64>(values); }

// [[[1, 2], []], [], [[3]]]
std::vector<Tensor> RaggedExample(std::initializer_list<Tensor> more = {}) {
  std::vector inputs = {RowSplits({0, 2, 2, 3}), RowSplits({0, 2, 2, 3}), Vector({1, 2, 3})};
  inputs.insert(inputs.end(), more);
  return inputs;
}

TEST(RaggedRangeTest, GivesAnEmptyRowForARangeThatLeadsAway) {
  const auto results =
      RunOpOutputs("RaggedRange", {Vector({0, 5, 5}), Scalar(3), Vector({2, 1, -1})});
  EXPECT_TENSOR(results[0], RowSplits({0, 2, 2, 4}));
  EXPECT_TENSOR(results[1], Vector({0, 2, 5, 4}));
  EXPECT_ERROR(OpStatus("RaggedRange", {Scalar(0), Scalar(3), Scalar(0)}), InvalidArgument,
               "delta");
  EXPECT_ERROR(OpStatus("RaggedRange", {Vector({0}), Vector({1, 2}), Scalar(1)}), InvalidArgument,
               "limits");
  EXPECT_ERROR(
      OpStatus("RaggedRange", {Scalar(0.F), Scalar(1e10F), Scalar(1.F)}, {{"Tsplits", DT_INT32}}),
      InvalidArgument, "does not fit");
}

TEST(RaggedGatherTest, HasARaggedDimensionForEachAxisOfTheIndices) {
  const auto gather = [](const Tensor& indices) {
    return RunOpOutputs("RaggedGather", RaggedExample({indices}),
                        {{"OUTPUT_RAGGED_RANK", indices.dims() + 1}});
  };
  EXPECT_TENSOR(gather(Scalar(0))[0], RowSplits({0, 2, 2}));
  const auto results = gather(Values<int32>({1, 2}, {2, 0}));
  EXPECT_TENSOR(results[0], RowSplits({0, 2}));
  EXPECT_TENSOR(results[1], RowSplits({0, 1, 3}));
  EXPECT_TENSOR(results[2], RowSplits({0, 1, 3, 3}));
  EXPECT_TENSOR(results[3], Vector({3, 1, 2}));
  EXPECT_ERROR(OpStatus("RaggedGather", RaggedExample({Scalar(3)}), {{"OUTPUT_RAGGED_RANK", 1}}),
               InvalidArgument, "not in [0, 3)");
  EXPECT_ERROR(OpStatus("RaggedGather", RaggedExample({Scalar(0)}), {{"OUTPUT_RAGGED_RANK", 2}}),
               InvalidArgument, "declares 2");
}

TEST(RaggedTensorToSparseTest, GivesEachElementItsIndex) {
  const auto results = RunOpOutputs("RaggedTensorToSparse", RaggedExample());
  EXPECT_TENSOR(results[0], Values<int64>({3, 3}, {0, 0, 0, 0, 0, 1, 2, 0, 0}));
  EXPECT_TENSOR(results[1], Vector({1, 2, 3}));
  EXPECT_TENSOR(results[2], Vector<int64>({3, 2, 2}));
  EXPECT_TENSOR(RunOp("RaggedTensorToSparse", {RowSplits({0, 0, 1}), Iota({1, 2})}),
                Values<int64>({2, 3}, {1, 0, 0, 1, 0, 1}));
  EXPECT_ERROR(OpStatus("RaggedTensorToSparse", {RowSplits({0, 4}), Iota({3})}), InvalidArgument,
               "must end with 3");
}

TEST(RaggedVariantTest, TakesRowsApartAndJoinsThem) {
  const Tensor rows = RunOp("RaggedTensorToVariant", RaggedExample(), {{"batched_input", true}});
  const auto attrs = [](int ragged_rank, DataType dtype = DT_INT32) {
    return AttrMap{
        {"input_ragged_rank", -1}, {"output_ragged_rank", ragged_rank}, {"Tvalues", dtype}};
  };
  const auto joined = RunOpOutputs("RaggedTensorFromVariant", {rows}, attrs(2));
  for (int i = 0; i < 3; ++i) EXPECT_TENSOR(joined[i], RaggedExample()[i]);
  const auto last =
      RunOpOutputs("RaggedTensorFromVariant", {rows.Slice(2, 3).Reshaped({})}, attrs(1));
  EXPECT_TENSOR(last[0], RowSplits({0, 1}));
  EXPECT_TENSOR(last[1], Vector({3}));
  EXPECT_ERROR(OpStatus("RaggedTensorFromVariant", {rows}, attrs(3)), InvalidArgument, "no ragged");
  EXPECT_ERROR(OpStatus("RaggedTensorFromVariant", {rows}, attrs(2, DT_FLOAT)), InvalidArgument,
               "no ragged");
}

TEST(RaggedGatherTest, RefusesCountlessEmptyRows) {
  constexpr int64_t kHuge = int64_t{1} << 58;
  EXPECT_ERROR(OpStatus("RaggedGather", {RowSplits({0, kHuge}), Iota({kHuge, 0}), Vector({0})},
                        {{"OUTPUT_RAGGED_RANK", 1}}),
               ResourceExhausted, "gathered rows");
  EXPECT_ERROR(OpStatus("RaggedGather", RaggedExample({Iota({kHuge, 0}, DT_INT32)}),
                        {{"OUTPUT_RAGGED_RANK", 3}}),
               ResourceExhausted, "row splits");
}

TEST(RaggedFillEmptyRowsTest, SortsAndFills) {
  const std::vector<Tensor> filled = RunOpOutputs(
      "RaggedFillEmptyRows", {Vector<int64>({2, 0}), Vector({1, 2}), Scalar<int64>(4), Scalar(7)});
  EXPECT_TENSOR(filled[0], Vector<int64>({0, 1, 2, 3}));
  EXPECT_TENSOR(filled[1], Vector({2, 7, 1, 7}));
  EXPECT_TENSOR(filled[2], Vector({false, true, false, true}));
  const std::vector<Tensor> grads = RunOpOutputs("RaggedFillEmptyRowsGrad", {filled[3], Iota({4})});
  EXPECT_TENSOR(grads[0], Vector({2.F, 0.F}));
  EXPECT_TENSOR(grads[1], Scalar(4.F));
}

TEST(RaggedCrossTest, TakesTheColumnsInTheGivenOrder) {
  const std::vector<Tensor> inputs = {Vector<tstring>({"a", "b"}), Vector({0, 2, 2}),
                                      Values<int64>({2, 1}, {7, 8})};
  AttrMap attrs = {{"Nsparse", 0},
                   {"input_order", "DR"},
                   {"hashed_output", false},
                   {"num_buckets", 0},
                   {"hash_key", 0},
                   {"ragged_values_types", DataTypeVector{DT_STRING}},
                   {"ragged_splits_types", DataTypeVector{DT_INT32}},
                   {"sparse_values_types", DataTypeVector{}},
                   {"dense_types", DataTypeVector{DT_INT64}},
                   {"out_values_type", DT_STRING},
                   {"out_row_splits_type", DT_INT32}};
  const std::vector<Tensor> crossed = RunOpOutputs("RaggedCross", inputs, attrs);
  EXPECT_TENSOR(crossed[0], Vector<tstring>({"7_X_a", "7_X_b"}));
  EXPECT_TENSOR(crossed[1], Vector({0, 2, 2}));
  attrs.Set("input_order", "DD");
  EXPECT_ERROR(OpStatus("RaggedCross", inputs, attrs), InvalidArgument, "1 of R");
}

TEST(RaggedTensorToVariantGradientTest, AnEmptyVariantIsZeros) {
  const Tensor splits = Vector<int64>({0, 2, 3});
  Tensor rows =
      RunOp("RaggedTensorToVariant", {splits, Vector({1.F, 2.F, 3.F})}, {{"batched_input", true}});
  rows.data<Variant>()[0] = Variant();
  const char* const op = "RaggedTensorToVariantGradient";
  EXPECT_TENSOR(RunOp(op, {rows, splits, Vector({3})}, {{"Tvalues", DT_FLOAT}}),
                Vector({0.F, 0.F, 3.F}));
  EXPECT_ERROR(OpStatus(op, {rows, splits, Vector({2})}, {{"Tvalues", DT_FLOAT}}), InvalidArgument,
               "do not add up");
}

}  // namespace
}  // namespace graphrun::test
