#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// [[a, b], [], [_, c]]
std::vector<Tensor> ThreeRows() {
  return {Values<int64>({3, 2}, {0, 0, 0, 1, 2, 1}), Vector<tstring>({"a", "b", "c"}),
          Vector<int64>({3, 2})};
}

void ExpectParts(const std::vector<Tensor>& got, const std::vector<Tensor>& want) {
  ASSERT_EQ(got.size(), want.size());
  for (size_t i = 0; i < want.size(); ++i) EXPECT_TENSOR(got[i], want[i]) << i;
}

TEST(SerializeTensorTest, WritesTensorFlowsBytes) {
  using std::string_literals::operator""s;
  EXPECT_TENSOR(RunOp("SerializeTensor", {Scalar(1.F)}),
                Scalar("\x08\x01\x12\x00\"\x04\x00\x00\x80?"s));
  EXPECT_TENSOR(RunOp("SerializeTensor", {Vector<tstring>({"xy", ""})}),
                Scalar("\x08\x07\x12\x04\x12\x02\x08\x02\x42\x02xyB\x00"s));
}

TEST(SerializeSparseTest, PutsStringsInTheContentField) {
  EXPECT_EQ(RunOp("SerializeSparse", ThreeRows()).data<tstring>()[1],
            "\x08\x07\x12\x04\x12\x02\x08\x03\"\x06\1\1\1abc");
}

TEST(SerializeSparseTest, IsUndoneByDeserializing) {
  for (const char* op : {"SerializeSparse", "SerializeManySparse"}) {
    for (const DataType holder : {DT_STRING, DT_VARIANT}) {
      const Tensor serialized = RunOp(op, ThreeRows(), {{"out_type", holder}});
      ExpectParts(RunOpOutputs("DeserializeSparse", {serialized}, {{"dtype", DT_STRING}}),
                  ThreeRows());
    }
  }
}

TEST(SerializeSparseTest, RowsMustBeInOrderAndInBounds) {
  const auto status = [](const Tensor& indices) {
    return OpStatus("SerializeManySparse", {indices, Iota({2}), Vector<int64>({2, 2})});
  };
  EXPECT_ERROR(status(Values<int64>({2, 2}, {1, 0, 0, 0})), InvalidArgument, "out of order");
  EXPECT_ERROR(status(Values<int64>({2, 2}, {1, 0, 2, 0})), InvalidArgument, "out of bounds");
}

TEST(DeserializeSparseTest, StacksToTheLargestSizes) {
  const auto one = [](int64 index, int64 size) {
    return RunOp("SerializeSparse",
                 {Values<int64>({1, 1}, {index}), Vector<int64>({size}), Vector<int64>({size})});
  };
  const Tensor both = RunOp("Pack", {one(1, 5), one(0, 2)});
  ExpectParts(RunOpOutputs("DeserializeManySparse", {both}, {{"dtype", DT_INT64}}),
              {Values<int64>({2, 2}, {0, 1, 1, 0}), Vector<int64>({5, 2}), Vector<int64>({2, 5})});
  EXPECT_TENSOR(RunOp("DeserializeSparse", {both.Reshaped({2, 1, 3})}, {{"dtype", DT_INT64}}),
                Values<int64>({2, 3}, {0, 0, 1, 1, 0, 0}));
  EXPECT_ERROR(OpStatus("DeserializeSparse", {both}, {{"dtype", DT_FLOAT}}), InvalidArgument,
               "float values");
  EXPECT_ERROR(
      OpStatus("DeserializeSparse", {Vector<tstring>({"\xff", "", ""})}, {{"dtype", DT_FLOAT}}),
      InvalidArgument, "holds no tensor");
}

TEST(SparseTensorsMapTest, KeepsCopiesUntilTheyAreTaken) {
  TestGraph g;
  const std::vector<Tensor> rows = ThreeRows();
  g.Add("add", "AddManySparseToTensorsMap",
        {g.Const(rows[0]), g.Placeholder("values", {3}, DT_STRING), g.Const(rows[2])});
  g.Add("take", "TakeManySparseFromTensorsMap", {g.Placeholder("handles", {-1}, DT_INT64)},
        {{"dtype", DT_STRING}, {"shared_name", "add"}});
  Session session(g.get());
  Tensor values = ValueOf(rows[1].DeepCopy());
  const Tensor handles = ValueOf(session.Run({{"values", values}}, {"add"}))[0];
  EXPECT_TENSOR(handles, Vector<int64>({0, 2, 1}));
  values.data<tstring>()[0] = "changed";
  const auto take = [&] {
    return session.Run({{"handles", handles}}, {"take", "take:1", "take:2"});
  };
  ExpectParts(ValueOf(take()), rows);
  EXPECT_ERROR(take().status(), InvalidArgument, "no sparse tensor with the handle 0");
  EXPECT_TENSOR(RunOp("AddSparseToTensorsMap", rows), Scalar<int64>(0));
}

TEST(CompositeTensorTest, ChecksTheClassAndTheDtypes) {
  const std::vector<Tensor> parts = {Iota({2}), Scalar(3)};
  const std::string ragged = "\n\x02\x08\x03";
  const Tensor encoded =
      RunOp("CompositeTensorVariantFromComponents", parts, {{"metadata", ragged}});
  const auto attrs = [](const std::string& metadata, DataType second) {
    return AttrMap{{"metadata", metadata}, {"Tcomponents", DataTypeVector{DT_FLOAT, second}}};
  };
  const char* const op = "CompositeTensorVariantToComponents";
  ExpectParts(RunOpOutputs(op, {encoded}, attrs(ragged, DT_INT32)), parts);
  EXPECT_ERROR(OpStatus(op, {encoded}, attrs("", DT_INT32)), InvalidArgument, "of class 3");
  EXPECT_ERROR(OpStatus(op, {encoded}, attrs("\n\x09", DT_INT32)), InvalidArgument, "metadata");
  EXPECT_ERROR(OpStatus(op, {encoded}, attrs(ragged, DT_BOOL)), InvalidArgument, "component 1");
}

}  // namespace
}  // namespace graphrun::test
