// Iterators across runs, sessions and threads, and the limits that reading obeys.
#include <thread>

#include "runtime/core/cancellation.h"
#include "tests/kernels/dataset/pipeline.h"
#include "tests/support/restored_limits.h"

namespace graphrun::test {
namespace {

class IteratorTest : public testing::Test, protected Pipeline {
 protected:
  static constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

  Session Started(const Reader& reader, const Names& before = {}) {
    Session session(get(), options);
    for (const std::string& target : before) ValueOf(session.Run({}, {}, {target}));
    ValueOf(session.Run({}, {}, {reader.start}));
    return session;
  }

  std::string NewVariable() {
    return Op("VarHandleOp", {},
              {{"dtype", DT_INT64}, {"shape", TensorShape()}, {"shared_name", "v"}});
  }

  // Applies `op` to a dataset `times` times, in a loop. It takes that `copies` times, and `rest`.
  std::string Chained(const std::string& op, int copies, const Dims& rest, int32 times) {
    const NameAttrList body =
        TestFunction("link", {DT_INT32, DT_VARIANT}, [&](TestGraph& g, const Names& x) {
          Names inputs(copies, x[1]);
          for (const int64_t value : rest) inputs.push_back(Int(g, value));
          return Names{Stage(g, op, inputs)};
        });
    return Op("For", {Const(Scalar(0)), Const(Scalar(times)), Const(Scalar(1)), Range(2)},
              {{"body", body}});
  }
};

TEST_F(IteratorTest, MustBeStartedAndCanStartAgain) {
  const Reader reader = ReaderOf(Range(3));
  Session session(get());
  EXPECT_ERROR(session.Run({}, reader.components).status(), FailedPrecondition,
               "run its MakeIterator node");
  for (int epoch = 0; epoch < 2; ++epoch) {
    ValueOf(session.Run({}, {}, {reader.start}));
    EXPECT_EQ(ReadOn(session, reader), "0 1 2");
    EXPECT_ERROR(session.Run({}, reader.components).status(), OutOfRange, "End of sequence");
  }
}

TEST_F(IteratorTest, ItsOutputsCanBeFed) {
  const Reader reader =
      ReaderOf(Op("TFRecordDataset", {Placeholder("path", {}, DT_STRING), Text(""), Int(0)}));
  const std::string doubled = Op("Mul", {reader.components[0], Int(2)});
  EXPECT_TENSOR(ValueOf(Fetch({{reader.components[0], Scalar<int64>(4)}}, {doubled}))[0],
                Scalar<int64>(8));
}

TEST_F(IteratorTest, RefusesElementsOfAnotherTypeOrShape) {
  EXPECT_ERROR(First(Range(1), {DT_FLOAT}), InvalidArgument,
               "the dataset does not fit the iterator");
  const Reader reader = ReaderOf(Batch(Range(3), 2));
  const std::string pair = Op("IteratorGetNext", {reader.iterator},
                              {{"output_types", DataTypeVector{DT_INT64}},
                               {"output_shapes", std::vector{PartialTensorShape({2})}}});
  Session session = Started(reader);
  EXPECT_OK(session.Run({}, {pair}).status());
  EXPECT_ERROR(session.Run({}, {pair}).status(), InvalidArgument,
               "must be int64[2], found int64[1]");
}

TEST_F(IteratorTest, AOneShotIteratorStartsItselfOnce) {
  const NameAttrList factory = TestFunction(
      "factory", {}, [](TestGraph& g, const Names&) { return Names{RangeTo(g, Int(g, 3))}; });
  const std::string next =
      Stage("IteratorGetNext", {Stage("OneShotIterator", {}, {{"dataset_factory", factory}})});
  Session session(get());
  EXPECT_EQ(ReadOn(session, {.components = {next}}), "0 1 2");
}

TEST_F(IteratorTest, AnAnonymousIteratorIsNewInEachRunAndEndsWithAnEmptyOptional) {
  const std::string iterator = Stage("AnonymousIteratorV3", {});
  const std::string first = Stage("IteratorGetNextAsOptional",
                                  {iterator, "^" + Op("MakeIterator", {Range(1), iterator})});
  const std::string second = Stage("IteratorGetNextAsOptional", {iterator, "^" + first});
  const Names fetches = {Stage("OptionalGetValue", {first}), Op("OptionalHasValue", {second})};
  Session session(get());
  for (int run = 0; run < 2; ++run) {
    const std::vector<Tensor> results = ValueOf(session.Run({}, fetches));
    EXPECT_TENSOR(results[0], Scalar<int64>(0));
    EXPECT_TENSOR(results[1], Scalar(false));
  }
}

TEST_F(IteratorTest, AStringChoosesAnIterator) {
  const Reader reader = ReaderOf(Range(3));
  const std::string name = Op("IteratorToStringHandle", {reader.iterator});
  const std::string next =
      Stage("IteratorGetNext",
            {Op("IteratorFromStringHandleV2", {Placeholder("choice", {}, DT_STRING)})});
  Session session = Started(reader);
  const Tensor choice = ValueOf(session.Run({}, {name}))[0];
  EXPECT_TENSOR(ValueOf(session.Run({{"choice", choice}}, {next}))[0], Scalar<int64>(0));
  EXPECT_EQ(ReadOn(session, reader), "1 2");
  EXPECT_ERROR(session.Run({{"choice", Scalar<tstring>("other")}}, {next}).status(),
               InvalidArgument, "'other' is not");
}

TEST_F(IteratorTest, KeepsWhatWasFedWhenItStarted) {
  const std::string fed = Placeholder("fed", {2}, DT_INT64);
  const NameAttrList add =
      TestFunction("add", {DT_INT64, DT_INT64},
                   [](TestGraph& g, const Names& x) { return Names{g.Op("Add", x)}; });
  const Reader reader = ReaderOf(Map(Slices(fed), add, {fed}));
  Session session(get());
  std::vector<int64> memory = {1, 20};
  ValueOf(session.Run({{fed, Tensor::Wrap({2}, memory.data())}}, {}, {reader.start}));
  memory.assign(2, 0);
  EXPECT_EQ(ReadOn(session, reader), "2,21 21,40");
}

TEST_F(IteratorTest, ADatasetOutlivesItsSession) {
  Tensor dataset;
  {
    Pipeline maker;
    const std::string mapped = maker.Map(maker.Range(3), WithOperand("Mul", 5));
    dataset = ValueOf(maker.Run({}, {mapped}))[0];
  }
  const Reader reader = ReaderOf(Placeholder("dataset", {}, DT_VARIANT));
  Session session(get());
  ValueOf(session.Run({{"dataset", dataset}}, {}, {reader.start}));
  EXPECT_EQ(ReadOn(session, reader, 1), "0");
  session = session.WithGraph(get());
  EXPECT_EQ(ReadOn(session, reader), "5 10");
}

TEST_F(IteratorTest, AFunctionSeesEachNewValueOfAVariable) {
  const std::string variable = NewVariable();
  const auto assign = [&](int64_t value) { return Op("AssignVariableOp", {variable, Int(value)}); };
  const NameAttrList add =
      TestFunction("add", {DT_INT64, DT_RESOURCE}, [](TestGraph& g, const Names& x) {
        return Names{g.Op("Add", {x[0], g.Op("ReadVariableOp", {x[1]}, {{"dtype", DT_INT64}})})};
      });
  const Reader reader = ReaderOf(Map(Range(3), add, {variable}));
  const std::string later = assign(20);
  Session session = Started(reader, {assign(10)});
  EXPECT_EQ(ReadOn(session, reader, 1), "10");
  ValueOf(session.Run({}, {}, {later}));
  EXPECT_EQ(ReadOn(session, reader), "21 22");
}

TEST_F(IteratorTest, ARunSeesWhatAFunctionOfItsIteratorWrites) {
  const std::string variable = NewVariable();
  const NameAttrList count =
      TestFunction("count", {DT_INT64, DT_RESOURCE}, [](TestGraph& g, const Names& x) {
        return Names{x[0], "^" + g.Op("AssignAddVariableOp", {x[1], Int(g, 1)})};
      });
  Reader reader = ReaderOf(Map(Range(3), count, {variable}));
  const std::string next = reader.components[0].substr(0, reader.components[0].find(':'));
  reader.components.push_back(
      Op("Neg", {Op("ReadVariableOp", {variable, "^" + next}, {{"dtype", DT_INT64}})}));
  Session session = Started(reader, {Op("AssignVariableOp", {variable, Int(0)})});
  EXPECT_EQ(ReadOn(session, reader), "0|-1 1|-2 2|-3");
}

TEST_F(IteratorTest, ConcurrentRunsGetEachElementOnce) {
  constexpr int kThreads = 4;
  constexpr int kEach = 200;
  const Reader reader = ReaderOf(Map(Range(kThreads * kEach), WithOperand("Add", 0)));
  Session session = Started(reader);
  std::vector<std::atomic<int>> seen(kThreads * kEach);
  std::vector<std::thread> threads;
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&] {
      for (int j = 0; j < kEach; ++j)
        ++seen.at(*ValueOf(session.Run({}, reader.components))[0].data<int64>());
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(std::count(seen.begin(), seen.end(), 1), kThreads * kEach);
}

// Reads the iterator that a captured string names.
NameAttrList NextOfNamedIterator() {
  return TestFunction("next_of", {DT_INT64, DT_STRING}, [](TestGraph& g, const Names& x) {
    return Names{
        Pipeline::Stage(g, "IteratorGetNext", {g.Op("IteratorFromStringHandleV2", {x[1]})})};
  });
}

TEST_F(IteratorTest, ReadingItselfIsAnError) {
  const std::string iterator = NewIterator();
  const Reader reader =
      ReaderOf(Map(Range(3), NextOfNamedIterator(), {Op("IteratorToStringHandle", {iterator})}),
               iterator, {DT_INT64});
  EXPECT_ERROR(Started(reader).Run({}, reader.components).status(), FailedPrecondition,
               "uses that same iterator");
}

TEST_F(IteratorTest, RefusesADatasetThatWouldKeepItAliveForEver) {
  const NameAttrList first = TestFunction("first", {DT_INT64, DT_RESOURCE},
                                          [](TestGraph&, const Names& x) { return Names{x[0]}; });
  const std::string iterator = NewIterator();
  const Reader reader = ReaderOf(Repeat(Map(Range(3), first, {iterator})), iterator, {DT_INT64});
  EXPECT_ERROR(Session(get()).Run({}, {}, {reader.start}).status(), InvalidArgument,
               "could then never be freed");
}

TEST_F(IteratorTest, TwoThatReadEachOtherOnTwoThreadsDoNotHang) {
  const Names iterators = {NewIterator(), NewIterator()};
  std::vector<Reader> readers;
  for (int i = 0; i < 2; ++i) {
    // The skip gives the other thread time to take its own iterator.
    const std::string slow =
        Stage("FlatMapDataset", {Repeat(Slices(Const(Vector<int64>({2000}))))},
              {{"f", TestFunction("last", {DT_INT64}, [](TestGraph& g, const Names& x) {
                  return Names{Stage(g, "SkipDataset", {RangeTo(g, x[0]), Int(g, 1999)})};
                })}});
    readers.push_back(ReaderOf(
        Map(slow, NextOfNamedIterator(), {Op("IteratorToStringHandle", {iterators[1 - i]})}),
        iterators[i], {DT_INT64}));
  }
  Session session = Started(readers[0], {readers[1].start});
  const auto read = [&](const Reader& reader) {
    for (int i = 0; i < 50; ++i)
      EXPECT_ERROR(session.Run({}, reader.components).status(), FailedPrecondition,
                   "same iterator");
  };
  std::thread other(read, readers[1]);
  read(readers[0]);
  other.join();
}

TEST_F(IteratorTest, AnEndlessSearchObeysTheTimeout) {
  const std::string endless = Repeat(Range(1));
  const Names datasets = {
      Stage("FilterDataset", {endless}, {{"predicate", WithOperand("Less", 0)}}),
      Stage("SkipDataset", {endless, Int(kLargest)}),
      Repeat(Range(0), kLargest),
      Stage("FlatMapDataset", {endless}, {{"f", RangeBelow()}}),
      Stage("IgnoreErrorsDataset", {Repeat(Failing(1, 1), kLargest)}),
      Batch(Stage("UniqueDataset", {endless}), 2),
      Stage("UnbatchDataset", {Slices(Const(Tensor(DT_INT64, {kLargest, 0})))})};
  for (const std::string& dataset : datasets) {
    const Cancellation timeout(std::chrono::milliseconds(20));
    EXPECT_ERROR(First(dataset, {DT_INT64}, {&timeout}), DeadlineExceeded, "time limit") << dataset;
  }
}

TEST_F(IteratorTest, ARunThatWaitsForItsTurnObeysItsOwnTimeout) {
  const Reader reader = ReaderOf(Repeat(Range(0), kLargest));
  Session session = Started(reader);
  Cancellation stop;
  std::thread stuck([&] {
    EXPECT_ERROR(session.Run({}, reader.components, {}, {&stop}).status(), Cancelled, "cancelled");
  });
  for (int i = 0; i < 3; ++i) {
    const Cancellation timeout(std::chrono::milliseconds(20));
    EXPECT_ERROR(session.Run({}, reader.components, {}, {&timeout}).status(), DeadlineExceeded,
                 "time limit");
  }
  stop.Cancel();
  stuck.join();
}

TEST_F(IteratorTest, BuffersObeyTheLimitOnMemory) {
  const RestoredLimits restored;
  ASSERT_OK(SetLimit(Limit::kMemory, "8M"));
  // Its elements share one tensor, so only the buffers themselves grow.
  const std::string endless = Repeat(Slices(Const(Vector<int64>({1, 2}))));
  const auto drained = [&](const std::string& input) {
    return Stage("SkipDataset", {input, Int(kLargest)});
  };
  const AttrValue none = DataTypeVector{};
  const NameAttrList second = TestFunction("second", {DT_INT64, DT_VARIANT},
                                           [](TestGraph&, const Names& x) { return Names{x[1]}; });
  const Names datasets = {
      Stage("ShuffleDataset", {endless, Int(kLargest), Int(1), Int(1)}),
      Stage("IgnoreErrorsDataset", {Batch(endless, kLargest)}),
      Stage("SlidingWindowDataset", {endless, Int(kLargest), Int(1), Int(1)}),
      drained(Stage("CacheDataset", {endless, Text("")})),
      drained(Stage("UniqueDataset", {Range(kLargest)})),
      drained(Stage("InterleaveDataset", {endless, Int(kLargest), Int(1)}, {{"f", RangeBelow()}})),
      Stage("GroupByWindowDataset", {endless},
            {{"key_func", WithOperand("Mul", 0)},
             {"reduce_func", second},
             {"window_size_func", WithOperand("Add", kLargest)},
             {"Tkey_func_other_arguments", none},
             {"Treduce_func_other_arguments", none}})};
  for (const std::string& dataset : datasets)
    EXPECT_ERROR(First(dataset), ResourceExhausted, "the limit on memory is 8M") << dataset;
  EXPECT_EQ(Read(Batch(Range(2), 2)), "0,1");
}

TEST_F(IteratorTest, ALongChainDoesNotOverflowTheStack) {
  EXPECT_EQ(Read(Chained("TakeDataset", 1, {9}, 500)), "0 1");
  // The first starts its input at once, and the second when it is read.
  EXPECT_ERROR(First(Chained("TakeDataset", 1, {9}, 200'000)), ResourceExhausted,
               "chain of datasets is too long");
  EXPECT_ERROR(First(Chained("RepeatDataset", 1, {-1}, 200'000)), ResourceExhausted,
               "chain of datasets is too long");
}

TEST_F(IteratorTest, ADatasetCannotDoubleWithoutEnd) {
  EXPECT_ERROR(First(Chained("DirectedInterleaveDataset", 2, {}, 60)), ResourceExhausted,
               "too many others");
}

}  // namespace
}  // namespace graphrun::test
