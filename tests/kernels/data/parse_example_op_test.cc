#include <google/protobuf/text_format.h>

#include "graphrun/proto/example.pb.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

using Shapes = std::vector<PartialTensorShape>;
using Strings = std::vector<std::string>;

template <typename Message>
tstring Serialize(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message.SerializeAsString();
}

// Records with one key, "x".

tstring Example(const std::string& values) {
  return Serialize<proto::Example>(
      "features { feature { key: 'x' value { int64_list { value: " + values + " }}}}");
}

tstring Sequence(const Strings& steps) {
  std::string text =
      "context { feature { key: 'x' value { float_list { value: 0.5 }}}} feature_lists { "
      "feature_list { key: 'x' value {";
  for (const std::string& step : steps) text += "feature { int64_list { value: " + step + " }}";
  return Serialize<proto::SequenceExample>(text + "}}}");
}

Tensor Key() { return Scalar<tstring>("x"); }
Tensor Keys() { return Vector<tstring>({"x"}); }
Tensor None() { return Vector<tstring>({}); }

AttrMap DenseAttrs(const PartialTensorShape& shape, DataType dtype = DT_INT64) {
  return {{"Nsparse", 0},
          {"Ndense", 1},
          {"sparse_types", DataTypeVector()},
          {"Tdense", DataTypeVector{dtype}},
          {"dense_shapes", Shapes{shape}}};
}

TEST(ParseExampleTest, FillsInDefaultsOrPadding) {
  const Tensor records = Vector({Example("[1, 2]"), tstring()});
  EXPECT_TENSOR(
      RunOp("ParseExample", {records, None(), Key(), Vector<int64>({8, 9})}, DenseAttrs({2})),
      Values<int64>({2, 2}, {1, 2, 8, 9}));
  EXPECT_TENSOR(
      RunOp("ParseExample", {records, None(), Key(), Scalar<int64>(7)}, DenseAttrs({-1, 1})),
      Values<int64>({2, 2, 1}, {1, 2, 7, 7}));
}

TEST(ParseExampleTest, TheLastOfConcatenatedRecordsWins) {
  const Tensor records = Vector({Example("1") + Example("2")});
  EXPECT_TENSOR(
      RunOp("ParseExample", {records, None(), Key(), Vector<int64>({})}, DenseAttrs(TensorShape())),
      Vector<int64>({2}));
}

TEST(ParseExampleTest, NamesTheFeatureAndRecordAtFault) {
  const auto parse = [](const tstring& record, const PartialTensorShape& shape,
                        const Tensor& fallback) {
    return OpStatus("ParseExample", {Vector({record}), None(), Key(), fallback},
                    DenseAttrs(shape, fallback.dtype()));
  };
  const Tensor required = Vector<int64>({});
  EXPECT_ERROR(parse("", {1}, required), InvalidArgument,
               "feature 'x': it is required, but record 0");
  EXPECT_ERROR(parse(Example("[1, 2]"), {3}, required), InvalidArgument, "2 values");
  EXPECT_ERROR(parse(Example("[1, 2, 3]"), {-1, 2}, Scalar<int64>(0)), InvalidArgument, "3 values");
  EXPECT_ERROR(parse(Example("1"), {1}, Iota({0})), InvalidArgument, "type float, found int64");
  EXPECT_ERROR(parse("", {2}, Vector<int64>({1})), InvalidArgument, "the default");
  EXPECT_ERROR(parse("\xff", {1}, required), InvalidArgument, "not a serialised Example");
}

TEST(ParseExampleTest, AMalformedFeatureMattersOnlyIfItIsAskedFor) {
  const auto parse = [](const tstring& record) {
    return OpStatus("ParseExampleV2", {Vector({record}), None(), Keys(), None(), None()},
                    {{"Tdense", DataTypeVector()},
                     {"dense_shapes", Shapes()},
                     {"num_sparse", 1},
                     {"sparse_types", DataTypeVector{DT_INT64}},
                     {"ragged_value_types", DataTypeVector()},
                     {"ragged_split_types", DataTypeVector()}});
  };
  tstring record = Example("5");
  record.back() = '\x85';  // The varint does not end.
  EXPECT_ERROR(parse(record), InvalidArgument, "record 0 is not a serialised Example");
  record[record.find('x')] = 'y';
  EXPECT_OK(parse(record));
}

TEST(ParseExampleTest, V2GivesSparseAndRaggedFeatures) {
  const AttrMap attrs = {{"Tdense", DataTypeVector()},
                         {"dense_shapes", Shapes()},
                         {"num_sparse", 1},
                         {"sparse_types", DataTypeVector{DT_INT64}},
                         {"ragged_value_types", DataTypeVector{DT_INT64}},
                         {"ragged_split_types", DataTypeVector{DT_INT32}}};
  const Tensor records = Vector({Example("[5, 6]"), tstring(), Example("7")});
  const auto results =
      RunOpOutputs("ParseExampleV2", {records, None(), Keys(), None(), Keys()}, attrs);
  EXPECT_TENSOR(results[0], Values<int64>({3, 2}, {0, 0, 0, 1, 2, 0}));
  EXPECT_TENSOR(results[1], Vector<int64>({5, 6, 7}));
  EXPECT_TENSOR(results[2], Vector<int64>({3, 2}));
  EXPECT_TENSOR(results[3], results[1]);
  EXPECT_TENSOR(results[4], Vector({0, 2, 2, 3}));
  EXPECT_ERROR(OpStatus("ParseExampleV2", {records, None(), None(), None(), Keys()}, attrs),
               InvalidArgument, "0 keys for 1");
}

TEST(ParseExampleTest, ALoneExampleHasNoRowSplitsAndOneName) {
  const AttrMap attrs = {{"num_sparse", 0},
                         {"sparse_types", DataTypeVector()},
                         {"Tdense", DataTypeVector()},
                         {"dense_shapes", Shapes()},
                         {"ragged_value_types", DataTypeVector{DT_INT64}},
                         {"ragged_split_types", DataTypeVector{DT_INT32}}};
  const Tensor record = Scalar(Example("[4, 5]"));
  const auto results =
      RunOpOutputs("ParseExampleV2", {record, Key(), None(), None(), Keys()}, attrs);
  EXPECT_TENSOR(results[0], Vector<int64>({4, 5}));
  EXPECT_TENSOR(results[1], Vector<int32>({}));
  EXPECT_ERROR(OpStatus("ParseExampleV2", {record, Keys(), None(), None(), Keys()}, attrs),
               InvalidArgument, "names must have shape []");
}

TEST(ParseExampleTest, ASingleRecordHasNoBatchAxis) {
  const AttrMap attrs = {{"num_sparse", 1},
                         {"sparse_keys", Strings{"x"}},
                         {"dense_keys", Strings{"x"}},
                         {"sparse_types", DataTypeVector{DT_INT64}},
                         {"dense_shapes", Shapes{{2}}}};
  const auto results =
      RunOpOutputs("ParseSingleExample", {Scalar(Example("[5, 6]")), Vector<int64>({})}, attrs);
  EXPECT_TENSOR(results[0], Values<int64>({2, 1}, {0, 1}));
  EXPECT_TENSOR(results[2], Vector<int64>({2}));
  EXPECT_TENSOR(results[3], Vector<int64>({5, 6}));
}

// "x" as a dense context feature, a sparse list and a dense list.
AttrMap SequenceAttrs() {
  return {{"Ncontext_sparse", 0},
          {"Ncontext_dense", 1},
          {"Tcontext_dense", DataTypeVector{DT_FLOAT}},
          {"context_dense_shapes", Shapes{TensorShape()}},
          {"Nfeature_list_sparse", 1},
          {"feature_list_sparse_types", DataTypeVector{DT_INT64}},
          {"Nfeature_list_dense", 1},
          {"feature_list_dense_types", DataTypeVector{DT_INT64}},
          {"feature_list_dense_shapes", Shapes{TensorShape()}}};
}

TEST(ParseSequenceExampleTest, ASingleRecordHasAStepAxis) {
  const auto inputs = [](const tstring& record, const Tensor& optional) {
    return std::vector{Scalar(record), optional, Key(), Key(), Key(), Scalar(0.0f), Key()};
  };
  const char* const op = "ParseSingleSequenceExample";
  const auto results = RunOpOutputs(op, inputs(Sequence({"3", "4"}), None()), SequenceAttrs());
  EXPECT_TENSOR(results[0], Scalar(0.5f));
  EXPECT_TENSOR(results[1], Values<int64>({2, 2}, {0, 0, 1, 0}));
  EXPECT_TENSOR(results[4], Vector<int64>({3, 4}));
  EXPECT_TENSOR(RunOpOutputs(op, inputs("", Keys()), SequenceAttrs())[4], Vector<int64>({}));
  EXPECT_ERROR(OpStatus(op, inputs("", None()), SequenceAttrs()), InvalidArgument, "required");
}

TEST(ParseSequenceExampleTest, OnlyASingleRecordNeedsAKindForADenseContextFeature) {
  const tstring record =
      Serialize<proto::SequenceExample>("context { feature { key: 'x' value {}}}");
  const AttrMap attrs = {{"Ncontext_dense", 1},
                         {"Tcontext_dense", DataTypeVector{DT_FLOAT}},
                         {"context_dense_shapes", Shapes{TensorShape()}}};
  EXPECT_ERROR(OpStatus("ParseSingleSequenceExample",
                        {Scalar(record), None(), Key(), Scalar(2.0f), Key()}, attrs),
               InvalidArgument, "without a kind");
  EXPECT_TENSOR(RunOp("ParseSequenceExampleV2",
                      {Scalar(record), None(), None(), Keys(), None(), None(), None(), None(),
                       Vector<bool>({}), Scalar(2.0f)},
                      attrs),
                Scalar(2.0f));
}

TEST(ParseSequenceExampleTest, ASparseListTakesNoRoomForItsPadding) {
  constexpr int64_t kCount = 100'000;
  proto::SequenceExample longest;
  auto* const entry = longest.mutable_feature_lists()->add_feature_list();
  entry->set_key("x");
  for (int64_t i = 1; i < kCount; ++i) entry->mutable_value()->add_feature();
  entry->mutable_value()->add_feature()->mutable_int64_list()->add_value(7);
  Tensor records(DT_STRING, {kCount});
  records.data<tstring>()[1] = longest.SerializeAsString();
  const auto results = RunOpOutputs(
      "ParseSequenceExampleV2",
      {records, None(), None(), None(), None(), Keys(), None(), None(), Vector<bool>({})},
      {{"Nfeature_list_sparse", 1}, {"feature_list_sparse_types", DataTypeVector{DT_INT64}}});
  EXPECT_TENSOR(results[0], Values<int64>({1, 3}, {1, kCount - 1, 0}));
  EXPECT_TENSOR(results[2], Vector<int64>({kCount, kCount, 1}));
}

TEST(ParseSequenceExampleTest, PadsABatchToItsLongestList) {
  const Tensor records = Vector({Sequence({"3"}), Sequence({"4", "5"})});
  AttrMap attrs = SequenceAttrs();
  for (const char* name :
       {"context_dense_keys", "feature_list_sparse_keys", "feature_list_dense_keys"})
    attrs.Set(name, Strings{"x"});
  for (const char* name : {"context_sparse_keys", "feature_list_dense_missing_assumed_empty"})
    attrs.Set(name, Strings());
  const auto results = RunOpOutputs("ParseSequenceExample", {records, None(), Iota({0})}, attrs);
  EXPECT_TENSOR(results[1], Values<int64>({3, 3}, {0, 0, 0, 1, 0, 0, 1, 1, 0}));
  EXPECT_TENSOR(results[3], Vector<int64>({2, 2, 1}));
  EXPECT_TENSOR(results[4], Values<int64>({2, 2}, {3, 0, 4, 5}));
  EXPECT_TENSOR(results[5], Vector<int64>({1, 2}));
}

TEST(ParseSequenceExampleTest, V2GivesRaggedLists) {
  const Tensor records = Vector({Sequence({"[1, 2]", "3"}), tstring()});
  const AttrMap attrs = {{"feature_list_ragged_value_types", DataTypeVector{DT_INT64}},
                         {"feature_list_ragged_split_types", DataTypeVector{DT_INT64}}};
  const auto results = RunOpOutputs(
      "ParseSequenceExampleV2",
      {records, None(), None(), None(), None(), None(), None(), Keys(), Vector<bool>({})}, attrs);
  EXPECT_TENSOR(results[0], Vector<int64>({1, 2, 3}));
  EXPECT_TENSOR(results[1], Vector<int64>({0, 2, 2}));
  EXPECT_TENSOR(results[2], Vector<int64>({0, 2, 3}));
}

}  // namespace
}  // namespace graphrun::test
