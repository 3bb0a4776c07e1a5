#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

Tensor LookUp(const Tensor& map, const Tensor& key) {
  return RunOp("TensorMapLookup", {map, key}, {{"value_dtype", DT_FLOAT}});
}

TEST(TensorMapTest, IsAValue) {
  const Tensor one = RunOp("TensorMapInsert", {RunOp("EmptyTensorMap", {}), Scalar(5), Iota({2})});
  const Tensor replaced = RunOp("TensorMapInsert", {one, Scalar(5), Iota({3})});
  const Tensor erased = RunOp("TensorMapErase", {one, Scalar(5)}, {{"value_dtype", DT_FLOAT}});
  EXPECT_TENSOR(LookUp(one, Scalar(5)), Iota({2}));
  EXPECT_TENSOR(LookUp(replaced, Scalar(5)), Iota({3}));
  EXPECT_TENSOR(RunOp("TensorMapSize", {replaced}), Scalar(1));
  EXPECT_TENSOR(RunOp("TensorMapHasKey", {erased, Scalar(5)}), Scalar(false));
  EXPECT_ERROR(OpStatus("TensorMapErase", {erased, Scalar(5)}, {{"value_dtype", DT_FLOAT}}),
               InvalidArgument, "no key int32[] 5");
  EXPECT_ERROR(OpStatus("TensorMapLookup", {one, Scalar(5)}, {{"value_dtype", DT_BOOL}}),
               InvalidArgument, "value_dtype is bool");
}

TEST(TensorMapTest, TellsKeysApartByShapeAndByWhereStringsEnd) {
  const AttrMap strings = {{"key_dtype", DT_STRING}};
  Tensor map = RunOp("EmptyTensorMap", {});
  EXPECT_ERROR(OpStatus("TensorMapStackKeys", {map}, strings), InvalidArgument, "empty map");
  map = RunOp("TensorMapInsert", {map, Vector<tstring>({"a", "bc"}), Scalar(1.F)});
  map = RunOp("TensorMapInsert", {map, Vector<tstring>({"ab", "c"}), Scalar(2.F)});
  EXPECT_TENSOR(RunOp("TensorMapStackKeys", {map}, strings),
                Values<tstring>({2, 2}, {"a", "bc", "ab", "c"}));
  map = RunOp("TensorMapInsert", {map, Values<tstring>({1, 2}, {"a", "bc"}), Scalar(3.F)});
  EXPECT_TENSOR(RunOp("TensorMapSize", {map}), Scalar(3));
  EXPECT_ERROR(OpStatus("TensorMapStackKeys", {map}, strings), InvalidArgument, "all keys must be");
}

TEST(TensorMapTest, AFetchedMapKeepsNoFeed) {
  TestGraph g;
  g.Add("map", "TensorMapInsert",
        {g.Op("EmptyTensorMap", {}), g.Const(Scalar(1)), g.Placeholder("x", {2})});
  Tensor x = Iota({2});
  const Tensor map = ValueOf(g.Run({{"x", x}}, {"map"}))[0];
  x.data<float>()[0] = 9;
  EXPECT_TENSOR(LookUp(map, Scalar(1)), Iota({2}));
}

}  // namespace
}  // namespace graphrun::test
