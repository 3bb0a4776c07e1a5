// Which elements each dataset gives, and in which order.
#include "kernels/control/variant_values.h"
#include "tests/kernels/dataset/pipeline.h"
#include "tests/support/node_text.h"

namespace graphrun::test {
namespace {

constexpr int64_t kHugeCount = std::numeric_limits<int64_t>::max();

class DatasetTest : public testing::Test, protected Pipeline {
 protected:
  std::string Shuffle(const std::string& input, int64_t size, bool reshuffles = true) {
    return Stage("ShuffleDataset", {input, Int(size), Int(3), Int(4)},
                 {{"reshuffle_each_iteration", reshuffles}});
  }
  std::string IgnoreErrors(const std::string& input) {
    return Stage("IgnoreErrorsDataset", {input});
  }

  // Each window becomes a batch.
  std::string Windows(const std::string& input, int64_t size, int64_t shift, int64_t stride,
                      bool drops) {
    const NameAttrList whole =
        TestFunction("whole", {DT_VARIANT}, [](TestGraph& g, const Names& x) {
          return Names{Stage(g, "BatchDataset", {x[0], Int(g, 99)})};
        });
    return Stage("FlatMapDataset",
                 {Stage("WindowDataset", {input, Int(size), Int(shift), Int(stride), Bool(drops)},
                        Of({DT_VARIANT}))},
                 {{"f", whole}});
  }
};

TEST_F(DatasetTest, RangeCountsEitherWayWithoutOverflow) {
  EXPECT_EQ(Read(Stage("RangeDataset", {Int(5), Int(-2), Int(-3)})), "5 2 -1");
  EXPECT_EQ(Read(Stage("RangeDataset", {Int(1), Int(kHugeCount), Int(kHugeCount - 1)})), "1");
  EXPECT_EQ(Read(Stage("RangeDataset", {Int(0), Int(2), Int(1)}, Of({DT_INT32})), {DT_INT32}),
            "0 1");
  EXPECT_ERROR(First(Stage("RangeDataset", {Int(0), Int(2), Int(0)})), InvalidArgument,
               "step must not be 0");
}

TEST_F(DatasetTest, TensorsGiveElementsWholeOrByRows) {
  const std::string matrix = Const(Iota({2, 2}, DT_INT64));
  const AttrMap one_shape = {{"output_shapes", std::vector<PartialTensorShape>(1)}};
  EXPECT_EQ(Read(Slices(matrix)), "0,1 2,3");
  EXPECT_EQ(Read(Op("TensorDataset", {matrix}, one_shape)), "0,1,2,3");
  EXPECT_EQ(Read(Stage("ListDataset", {Int(7), matrix})), "7 0,1,2,3");
  EXPECT_ERROR(First(Slices(Int(1))), InvalidArgument, "a scalar has no rows");
  EXPECT_ERROR(First(Op("TensorSliceDataset", {matrix, Const(Iota({3}))}, one_shape)),
               InvalidArgument, "as many rows, found shapes [2,2] and [3]");
}

TEST_F(DatasetTest, SparseSlicesIncludeEmptyRows) {
  const auto slices = [&](const Tensor& indices) {
    return Op("SparseTensorSliceDataset",
              {Const(indices), Const(Vector<int64>({7, 8})), Const(Vector<int64>({3, 5}))});
  };
  const DataTypeVector types(3, DT_INT64);
  EXPECT_EQ(Read(slices(Values<int64>({2, 2}, {0, 4, 2, 1})), types), "4|7|5 ||5 1|8|5");
  EXPECT_ERROR(First(slices(Values<int64>({2, 2}, {0, 4, 3, 1})), types), InvalidArgument,
               "row 3 of 3");
  EXPECT_ERROR(First(slices(Values<int64>({2, 2}, {2, 4, 0, 1})), types), Unimplemented, "order");
}

TEST_F(DatasetTest, SelectsByPosition) {
  EXPECT_EQ(Read(Take(Range(5), 2)), "0 1");
  EXPECT_EQ(Read(Take(Range(2), -1)), "0 1");
  EXPECT_EQ(Read(Stage("SkipDataset", {Range(5), Int(3)})), "3 4");
  EXPECT_EQ(Read(Stage("SkipDataset", {Repeat(Range(5)), Int(-1)})), "");
  EXPECT_EQ(Read(Stage("ShardDataset", {Range(8), Int(3), Int(1)})), "1 4 7");
  EXPECT_ERROR(First(Stage("ShardDataset", {Range(8), Int(3), Int(3)})), InvalidArgument,
               "below num_shards");
  EXPECT_ERROR(
      First(Stage("ShardDataset", {Range(1), Int(3), Int(2)}, {{"require_non_empty", true}})),
      InvalidArgument, "each of 3 shards, but it has 1");
}

TEST_F(DatasetTest, SelectsByValue) {
  const std::string cycle = Repeat(Range(4), 2);
  EXPECT_EQ(Read(Stage("FilterDataset", {cycle}, {{"predicate", WithOperand("Less", 2)}})),
            "0 1 0 1");
  EXPECT_EQ(Read(Stage("TakeWhileDataset", {cycle}, {{"predicate", WithOperand("Less", 2)}})),
            "0 1");
  EXPECT_EQ(Read(Stage("UniqueDataset", {cycle})), "0 1 2 3");
  EXPECT_ERROR(First(Stage("FilterDataset", {cycle}, {{"predicate", WithOperand("Mul", 2)}})),
               InvalidArgument, "returns (int64), but (bool) is expected");
  EXPECT_ERROR(
      First(Stage("FilterDataset", {Batch(cycle, 2)}, {{"predicate", WithOperand("Less", 2)}})),
      InvalidArgument, "must return a scalar");
}

TEST_F(DatasetTest, JoinsDatasets) {
  const DataTypeVector pair = {DT_INT64, DT_INT64};
  EXPECT_EQ(Read(Stage("ConcatenateDataset", {Range(2), Range(3)})), "0 1 0 1 2");
  EXPECT_EQ(Read(Stage("ZipDataset", {Range(3), Repeat(Range(2))}, Of(pair)), pair), "0|0 1|1 2|0");
  const std::string choices = Slices(Const(Vector<int64>({0, 1, 0, 1, 1})));
  EXPECT_EQ(Read(Stage("DirectedInterleaveDataset", {choices, Range(1), Range(9)})), "0 0 1 2");
  EXPECT_EQ(Read(Stage("DirectedInterleaveDataset", {choices, Range(1), Range(9)},
                       {{"stop_on_empty_dataset", true}})),
            "0 0");
  EXPECT_EQ(Read(Stage("DirectedInterleaveDataset", {Range(2), Range(5)})), "0 INVALID_ARGUMENT");
  EXPECT_ERROR(First(Stage("ConcatenateDataset", {Range(2), Slices(Const(Iota({2})))})),
               InvalidArgument, "expected elements of (int64), found (float)");
}

TEST_F(DatasetTest, RepeatingNothingForEverEnds) { EXPECT_EQ(Read(Repeat(Range(0))), ""); }

TEST_F(DatasetTest, BatchesAndUnbatches) {
  EXPECT_EQ(Read(Batch(Range(5), 2)), "0,1 2,3 4");
  EXPECT_EQ(Read(Stage("BatchDatasetV2", {Range(5), Int(2), Bool(true)})), "0,1 2,3");
  EXPECT_EQ(Read(Batch(Range(3), kHugeCount)), "0,1,2");
  EXPECT_EQ(Read(Stage("UnbatchDataset", {Batch(Range(3), 2)})), "0 1 2");
  EXPECT_EQ(Read(Stage("RebatchDatasetV2",
                       {Batch(Range(7), 4), Const(Vector<int64>({1, 2})), Bool(false)})),
            "0 1,2 3 4,5 6");
  EXPECT_EQ(Read(Stage("MapAndBatchDataset", {Range(3), Int(2), Int(-1), Bool(false)},
                       {{"f", WithOperand("Mul", 2)}})),
            "0,2 4");
  EXPECT_ERROR(First(Batch(Batch(Range(3), 2), 2)), InvalidArgument,
               "is [2] in the first element and [1] in element 1");
  EXPECT_ERROR(First(Batch(Range(3), 0)), InvalidArgument, "batch_size must be at least 1");
}

TEST_F(DatasetTest, PadsBatches) {
  const auto padded = [&](int64_t length) {
    return Op("PaddedBatchDataset",
              {Batch(Range(3), 2), Int(2), Const(Vector<int64>({length})), Int(9)},
              {{"N", 1}, {"output_shapes", std::vector<PartialTensorShape>(1)}});
  };
  EXPECT_EQ(Read(padded(-1)), "0,1,2,9");
  EXPECT_EQ(Read(padded(3)), "0,1,9,2,9,9");
  EXPECT_ERROR(First(padded(1)), DataLoss, "shape [2], which does not fit into [1]");
}

TEST_F(DatasetTest, BatchesIntoASparseTensor) {
  const std::string batches =
      Stage("DenseToSparseBatchDataset", {Batch(Range(3), 2), Int(2), Const(Vector<int64>({4}))},
            Of({DT_VARIANT}));
  const Tensor parts =
      ValueOf(Fetch({}, {Stage("DatasetToSingleElement", {batches}, Of({DT_VARIANT}))}))[0];
  ASSERT_EQ(parts.shape(), TensorShape({3}));
  EXPECT_TENSOR(*parts.data<Variant>()[0].get<Tensor>(), Values<int64>({3, 2}, {0, 0, 0, 1, 1, 0}));
  EXPECT_TENSOR(*parts.data<Variant>()[1].get<Tensor>(), Vector<int64>({0, 1, 2}));
  EXPECT_TENSOR(*parts.data<Variant>()[2].get<Tensor>(), Vector<int64>({2, 4}));
}

TEST_F(DatasetTest, DatasetsCanBeBatchedAsElements) {
  const std::string nested = Stage("UnbatchDataset", {Batch(Map(Range(4), RangeBelow()), 3)});
  const NameAttrList itself =
      TestFunction("itself", {DT_VARIANT}, [](TestGraph&, const Names& x) { return x; });
  EXPECT_EQ(Read(Stage("FlatMapDataset", {nested}, {{"f", itself}})), "0 0 1 0 1 2");
}

TEST_F(DatasetTest, WindowsSlide) {
  EXPECT_EQ(Read(Windows(Range(5), 3, 2, 1, false)), "0,1,2 2,3,4 4");
  EXPECT_EQ(Read(Windows(Range(7), 2, 1, 4, true)), "0,4 1,5 2,6");
  EXPECT_EQ(Read(Windows(Range(7), 1, 3, 1, true)), "0 3 6");
  EXPECT_EQ(Read(Windows(Range(2), kHugeCount, kHugeCount, kHugeCount, false)), "0");
  EXPECT_EQ(Read(Stage("SlidingWindowDataset", {Range(4), Int(3), Int(1), Int(1)})), "0,1,2 1,2,3");
}

TEST_F(DatasetTest, InterleavesInTurns) {
  const std::string sizes = Slices(Const(Vector<int64>({3, 0, 1, 4})));
  const auto interleaved = [&](int64_t cycle, int64_t block) {
    return Read(Stage("InterleaveDataset", {sizes, Int(cycle), Int(block)}, {{"f", RangeBelow()}}));
  };
  EXPECT_EQ(interleaved(1, 1), "0 1 2 0 0 1 2 3");
  EXPECT_EQ(interleaved(2, 2), "0 1 2 0 0 1 2 3");
  EXPECT_EQ(interleaved(2, 1), "0 1 0 2 0 1 2 3");
  EXPECT_EQ(interleaved(kHugeCount, 1), "0 0 0 1 1 2 2 3");
}

NameAttrList SumOfTwo(int results) {
  return TestFunction("sum", {DT_INT64, DT_INT64},
                      [&](TestGraph& g, const Names& x) { return Names(results, g.Op("Add", x)); });
}

TEST_F(DatasetTest, ScansAndReduces) {
  const AttrValue state = DataTypeVector{DT_INT64};
  EXPECT_EQ(
      Read(Stage("ScanDataset", {Range(4), Int(10)}, {{"f", SumOfTwo(2)}, {"Tstate", state}})),
      "10 11 13 16");
  const std::string total =
      Stage("ReduceDataset", {Range(5), Int(10)}, {{"f", SumOfTwo(1)}, {"Tstate", state}});
  EXPECT_TENSOR(ValueOf(Fetch({}, {total}))[0], Scalar<int64>(20));
}

TEST_F(DatasetTest, GroupsByKey) {
  const AttrValue none = DataTypeVector{};
  const NameAttrList batch =
      TestFunction("batch", {DT_INT64, DT_VARIANT}, [](TestGraph& g, const Names& x) {
        return Names{Stage(g, "BatchDataset", {x[1], Int(g, 9)})};
      });
  AttrMap attrs = {{"key_func", WithOperand("FloorMod", 3)},
                   {"Tkey_func_other_arguments", none},
                   {"Treduce_func_other_arguments", none}};
  AttrMap by_window = attrs;
  by_window.Set("reduce_func", batch);
  by_window.Set("window_size_func", WithOperand("Add", 1));
  EXPECT_EQ(Read(Stage("GroupByWindowDataset", {Range(8)}, by_window)), "0 3 1,4 6 7 2,5");
  attrs.Set("init_func", WithOperand("Mul", 100));
  attrs.Set("Tinit_func_other_arguments", none);
  attrs.Set("reduce_func", SumOfTwo(1));
  attrs.Set("finalize_func", WithOperand("Mul", -1));
  EXPECT_EQ(Read(Stage("GroupByReducerDataset", {Range(8)}, attrs)), "-9 -112 -207");
}

TEST_F(DatasetTest, MapDefunStacksTheResultsOfRows) {
  const auto mapped = [&](const Tensor& rows) {
    return Fetch({}, {Stage("MapDefun", {Const(rows), Int(10)},
                            {{"f", SumOfTwo(1)},
                             {"Targuments", DataTypeVector{DT_INT64}},
                             {"Tcaptured", DataTypeVector{DT_INT64}}})});
  };
  EXPECT_TENSOR(ValueOf(mapped(Iota({2, 1}, DT_INT64)))[0], Values<int64>({2, 1}, {10, 11}));
  EXPECT_TENSOR(ValueOf(mapped(Iota({0}, DT_INT64)))[0], Iota({0}, DT_INT64));
  EXPECT_ERROR(mapped(Scalar<int64>(1)).status(), InvalidArgument, "rank");
}

TEST_F(DatasetTest, ShufflesAsTensorFlowDoes) {
  EXPECT_EQ(Read(Repeat(Shuffle(Range(6), 4), 2)), "1 2 3 4 5 0 3 4 2 0 5 1");
  EXPECT_EQ(Read(Stage("ShuffleAndRepeatDataset", {Range(6), Int(4), Int(3), Int(4), Int(2)})),
            "1 2 3 4 5 0 3 4 2 0 5 1");
  EXPECT_EQ(Read(Repeat(Shuffle(Range(6), 4, /*reshuffles=*/false), 2)), "1 0 3 5 2 4 1 0 3 5 2 4");
  EXPECT_EQ(Read(Take(Stage("RandomDataset", {Int(3), Int(4)}), 2)), "1995848961 2377083460");
}

TEST_F(DatasetTest, ARepeatTakesSeedsForOneMoreEpochUnlessItFollowsTheShuffle) {
  const std::string shuffled = Shuffle(Range(4), 4);
  EXPECT_EQ(Read(Repeat(Repeat(Batch(shuffled, 4), 2), 2)), "1,0,3,2 3,0,2,1 0,2,1,3 2,1,0,3");
  EXPECT_EQ(Read(Batch(Repeat(Repeat(shuffled, 2), 2), 4)), "1,0,3,2 3,0,2,1 0,2,3,1 0,2,1,3");
}

TEST_F(DatasetTest, ASeedGeneratorIsSharedByItsShuffles) {
  const std::string seeds = Op("AnonymousSeedGenerator", {Int(3), Int(4), Bool(true)});
  const auto epoch = [&] { return Stage("ShuffleDatasetV2", {Range(6), Int(4), seeds}); };
  const std::string deleted = Op("DeleteSeedGenerator", {seeds, seeds + ":1"});
  EXPECT_EQ(Read(Stage("ConcatenateDataset", {epoch(), epoch(), "^" + deleted})),
            "1 2 3 4 5 0 3 4 2 0 5 1");
}

TEST_F(DatasetTest, EqualShufflesAreNotMerged) {
  // Within a function, all of their inputs are arguments or constants.
  const NameAttrList twice = TestFunction("twice", {DT_VARIANT}, [](TestGraph& g, const Names& x) {
    const auto shuffle = [&] {
      return Stage(g, "ShuffleDataset", {x[0], Int(g, 4), Int(g, 3), Int(g, 4)});
    };
    return Names{Stage(g, "ConcatenateDataset", {shuffle(), shuffle()})};
  });
  const std::string one =
      Op("TensorDataset", {Range(6)}, {{"output_shapes", std::vector<PartialTensorShape>(1)}});
  const std::string epoch = Read(Shuffle(Range(6), 4));
  EXPECT_EQ(Read(Stage("FlatMapDataset", {one}, {{"f", twice}})), epoch + " " + epoch);
}

TEST_F(DatasetTest, ACacheKeepsTheFirstWholePass) {
  const std::string cached = Stage("CacheDataset", {Shuffle(Range(6), 4), Text("")});
  EXPECT_EQ(Read(Repeat(cached, 2)), "1 2 3 4 5 0 1 2 3 4 5 0");
  EXPECT_EQ(Read(Stage("ConcatenateDataset", {Take(cached, 1), Repeat(cached, 2)})),
            "1 3 4 2 0 5 1 3 4 2 0 5 1");
  const std::string shared = Op("AnonymousMemoryCache", {});
  const auto sharing = [&](int64_t count) {
    return Stage("CacheDatasetV2", {Range(count), Text(""), shared});
  };
  EXPECT_EQ(Read(Stage("ConcatenateDataset", {sharing(2), sharing(5)})), "0 1 0 1");
}

TEST_F(DatasetTest, ReadingGoesOnAfterAnError) {
  const DataTypeVector pair = {DT_INT64, DT_INT64};
  EXPECT_EQ(Read(Failing(5, 3)), "INVALID_ARGUMENT 1 2 INVALID_ARGUMENT 4");
  EXPECT_EQ(Read(IgnoreErrors(Batch(Failing(8, 4), 2))), "1,2 5,6 7");
  EXPECT_EQ(Read(IgnoreErrors(Windows(Failing(7, 4), 2, 1, 1, true))), "1,2 2,3 5,6");
  EXPECT_EQ(Read(IgnoreErrors(Stage("ZipDataset", {Failing(5, 3), Range(9)}, Of(pair))), pair),
            "1|1 2|2 4|4");
  // More errors than there may be calls within each other.
  EXPECT_EQ(Read(IgnoreErrors(Failing(3000, 1))), "");
}

TEST_F(DatasetTest, AnErrorStartsTheCountOfASkipAgainAsInTensorFlow) {
  EXPECT_EQ(Read(IgnoreErrors(Stage("ShardDataset", {Failing(12, 6), Int(3), Int(1)}))), "2 5 9");
  EXPECT_EQ(Read(IgnoreErrors(Stage(
                "SkipDataset", {Stage("ConcatenateDataset", {Range(1), Failing(5, 9)}), Int(2)}))),
            "3 4");
}

TEST_F(DatasetTest, AnErrorNamesTheDatasetAndTheNodeInItsFunction) {
  const Status status = First(Batch(Failing(1, 1), 2));
  EXPECT_ERROR(status, InvalidArgument, "(MapDataset): node 'failing/");
  EXPECT_EQ(status.message().find("BatchDataset"), std::string::npos);
}

TEST_F(DatasetTest, OutOfRangeInAFunctionEndsOnlyAMapOfTensorFlow1) {
  const Reader other = ReaderOf(Range(2));
  const NameAttrList next = TestFunction(
      "next", {DT_INT64, DT_RESOURCE},
      [](TestGraph& g, const Names& x) { return Names{Stage(g, "IteratorGetNext", {x[1]})}; });
  const std::string started = Op("Identity", {other.iterator, "^" + other.start});
  EXPECT_EQ(Read(Stage("MapDataset", {Range(3), started}, {{"f", next}})), "0 1");
  EXPECT_EQ(Read(Map(Range(3), next, {started})), "0 1 INVALID_ARGUMENT");
}

TEST_F(DatasetTest, KnowsCardinalities) {
  const std::string unknown = Stage("UniqueDataset", {Range(3)});
  EXPECT_EQ(Cardinality(Batch(Repeat(Range(5), 3), 4)), 4);
  EXPECT_EQ(Cardinality(Stage("SkipDataset", {Take(Repeat(Range(2)), 7), Int(2)})), 5);
  EXPECT_EQ(Cardinality(Stage("ConcatenateDataset", {unknown, Repeat(Range(1))})), -1);
  EXPECT_EQ(Cardinality(Take(unknown, 2)), -2);
  EXPECT_EQ(Cardinality(Repeat(Range(4), kHugeCount)), -2);
  EXPECT_EQ(Cardinality(Stage("WindowDataset", {Range(9), Int(2), Int(3), Int(2), Bool(true)})), 3);
  const std::string asserted = Stage("AssertCardinalityDataset", {unknown, Int(2)});
  EXPECT_EQ(Cardinality(asserted), 2);
  EXPECT_ERROR(First(Batch(asserted, 9)), FailedPrecondition,
               "should have 2 elements, but it has at least 3");
}

TEST_F(DatasetTest, ASingleElementMustBeTheOnlyOne) {
  const auto single = [&](int64_t count) {
    return Fetch({}, {Stage("DatasetToSingleElement", {Range(count)})});
  };
  EXPECT_TENSOR(ValueOf(single(1))[0], Scalar<int64>(0));
  EXPECT_ERROR(single(0).status(), InvalidArgument, "is empty");
  EXPECT_ERROR(single(2).status(), InvalidArgument, "more than one");
}

TEST_F(DatasetTest, FillsATable) {
  const std::string table =
      Op("HashTableV2", {}, {{"key_dtype", DT_INT64}, {"value_dtype", DT_INT64}});
  const std::string pairs = Stage("ZipDataset", {Range(3), Map(Range(3), WithOperand("Add", 10))},
                                  Of({DT_INT64, DT_INT64}));
  const std::string filled = Op("InitializeTableFromDataset", {table, pairs});
  const std::string found =
      Op("LookupTableFindV2", {table, Const(Vector<int64>({2, 3})), Int(-1), "^" + filled});
  EXPECT_TENSOR(ValueOf(Fetch({}, {found}))[0], Vector<int64>({12, -1}));
}

TEST_F(DatasetTest, ParsesExamplesIntoComponentsByKey) {
  using Strings = std::vector<std::string>;
  // The feature "b" with the int64s 5 and 6.
  const tstring example = "\x0a\x0d\x0a\x0b\x0a\x01\x62\x12\x06\x1a\x04\x0a\x02\x05\x06";
  const DataTypeVector types = {DT_VARIANT, DT_VARIANT, DT_INT64};
  const AttrValue int64s = DataTypeVector{DT_INT64};
  const AttrMap attrs = {{"dense_keys", Strings{"c"}},
                         {"dense_shapes", std::vector<PartialTensorShape>{TensorShape()}},
                         {"sparse_keys", Strings{"a"}},
                         {"sparse_types", int64s},
                         {"ragged_keys", Strings{"b"}},
                         {"ragged_value_types", int64s},
                         {"ragged_split_types", int64s}};
  const std::string parsed = Stage(
      "ParseExampleDatasetV2",
      {Batch(Slices(Const(Vector<tstring>({example, ""}))), 2), Int(1), Int(7)}, Of(types, attrs));
  const std::string single = Stage("DatasetToSingleElement", {parsed}, Of(types));
  const std::vector<Tensor> element = ValueOf(Fetch({}, {single, single + ":1", single + ":2"}));
  EXPECT_TENSOR(*element[0].data<Variant>()[2].get<Tensor>(), Vector<int64>({2, 0}));
  EXPECT_EQ(element[1].data<Variant>()->get<RaggedTensor>()->splits,
            std::vector<Dims>({{0, 2, 2}}));
  EXPECT_TENSOR(element[2], Vector<int64>({7, 7}));
}

// Their signatures in TensorFlow 1.5 and 1.10.
TEST(OldDatasetTest, KeepsTheRemainderWhereItHasNoInputForThat) {
  const auto node = [](const char* name, const char* op, const char* inputs,
                       const char* more = "") {
    return StrCat(
        "node { name: '", name, "' op: '", op, "' input: [", inputs, "] ", more,
        " attr { key: 'output_types' value { list { type: DT_INT64 } } }"
        " attr { key: 'output_shapes' value { list { shape { unknown_rank: true } } } } }");
  };
  std::string text = R"(library { function {
    signature { name: 'Same' input_arg { name: 'x' type: DT_INT64 } output_arg { name: 'y' type: DT_INT64 } }
    ret { key: 'y' value: 'x' } } })";
  for (const char* number : {"0", "1", "2", "9"})
    text += ConstText(number, "[]", StrCat("int64_val: ", number), "DT_INT64");
  text += node("range", "RangeDataset", "'0', '9', '1'") +
          node("batches", "MapAndBatchDataset", "'range', '2', '1', '^0'",
               "attr { key: 'f' value { func { name: 'Same' } } }"
               "attr { key: 'Targuments' value { list {} } }"
               "attr { key: 'preserve_cardinality' value { b: true } }") +
          node("windows", "WindowDataset", "'batches', '2'") +
          NodeText("count", "DatasetCardinality", {"windows"}, "");
  Session session(std::make_shared<Graph>(ValueOf(ImportText(text))));
  EXPECT_TENSOR(ValueOf(session.Run({}, {"count"}))[0], Scalar<int64>(3));
}

}  // namespace
}  // namespace graphrun::test
