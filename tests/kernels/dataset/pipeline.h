// Builds and reads datasets in tests.
//
//   Pipeline p;
//   EXPECT_EQ(p.Read(p.Stage("TakeDataset", {p.Range(9), p.Int(2)})), "0 1");
#ifndef GRAPHRUN_TESTS_KERNELS_DATASET_PIPELINE_H_
#define GRAPHRUN_TESTS_KERNELS_DATASET_PIPELINE_H_

#include <memory>

#include "absl/strings/str_join.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {

// A graph whose datasets are of int64, with any shape, unless their attrs say otherwise.
class Pipeline : public TestGraph {
 public:
  struct Reader {
    std::string iterator;
    std::string start;
    Names components;
  };

  static AttrMap Of(const DataTypeVector& types, AttrMap attrs = {}) {
    attrs.Set("output_types", types);
    attrs.Set("output_shapes", std::vector<PartialTensorShape>(types.size()));
    return attrs;
  }

  // These also serve in the body of a function.
  static std::string Stage(TestGraph& g, const std::string& op, const Names& inputs,
                           const AttrMap& attrs = {}) {
    return g.Op(op, inputs, attrs.Find("output_shapes") == nullptr ? Of({DT_INT64}, attrs) : attrs);
  }
  static std::string Int(TestGraph& g, int64_t value) { return g.Const(Scalar<int64>(value)); }
  static std::string RangeTo(TestGraph& g, const std::string& stop) {
    return Stage(g, "RangeDataset", {Int(g, 0), stop, Int(g, 1)});
  }

  std::string Stage(const std::string& op, const Names& inputs, const AttrMap& attrs = {}) {
    return Stage(*this, op, inputs, attrs);
  }
  std::string Int(int64_t value) { return Int(*this, value); }
  std::string Bool(bool value) { return Const(Scalar(value)); }
  std::string Text(const std::string& text) { return Const(Scalar<tstring>(text)); }
  std::string Range(int64_t stop) { return RangeTo(*this, Int(stop)); }
  std::string Repeat(const std::string& input, int64_t count = -1) {
    return Stage("RepeatDataset", {input, Int(count)});
  }
  std::string Take(const std::string& input, int64_t count) {
    return Stage("TakeDataset", {input, Int(count)});
  }
  std::string Batch(const std::string& input, int64_t size) {
    return Stage("BatchDataset", {input, Int(size)});
  }
  std::string Slices(const std::string& tensor) {
    return Op("TensorSliceDataset", {tensor},
              {{"output_shapes", std::vector<PartialTensorShape>(1)}});
  }
  std::string Map(const std::string& input, const NameAttrList& function, Names captured = {}) {
    captured.insert(captured.begin(), input);
    return Stage(
        "MapDataset", captured,
        Of(function.body->result_types(), {{"f", function}, {"preserve_cardinality", true}}));
  }

  // The numbers below `stop`, with an error in place of each multiple of `period`.
  std::string Failing(int64_t stop, int64_t period) {
    return Map(Range(stop), TestFunction("failing", {DT_INT64}, [&](TestGraph& g, const Names& x) {
                 const std::string quotient =
                     g.Op("FloorDiv", {x[0], g.Op("FloorMod", {x[0], Int(g, period)})});
                 return Names{g.Op("Minimum", {x[0], g.Op("Maximum", {x[0], quotient})})};
               }));
  }

  std::string NewIterator(const DataTypeVector& types = {DT_INT64}) {
    return Op("IteratorV2", {}, Of(types, {{"shared_name", ""}, {"container", ""}}));
  }

  Reader ReaderOf(const std::string& dataset, const DataTypeVector& types = {DT_INT64}) {
    return ReaderOf(dataset, NewIterator(types), types);
  }
  Reader ReaderOf(const std::string& dataset, const std::string& iterator,
                  const DataTypeVector& types) {
    Reader reader{iterator, Op("MakeIterator", {dataset, iterator})};
    const std::string next = Op("IteratorGetNext", {iterator}, Of(types));
    for (size_t i = 0; i < types.size(); ++i) reader.components.push_back(StrCat(next, ":", i));
    return reader;
  }

  // Up to `most` elements. Commas part the values of a tensor, bars its components and spaces the
  // elements. An error is its code.
  static std::string ReadOn(Session& session, const Reader& reader, int most = 100) {
    Names elements;
    for (int i = 0; i < most; ++i) {
      const auto element = session.Run({}, reader.components);
      if (errors::IsOutOfRange(element.status())) break;
      elements.push_back(element.ok() ? Show(*element)
                                      : absl::StatusCodeToString(element.status().code()));
    }
    return absl::StrJoin(elements, " ");
  }

  // In a new session.
  std::string Read(const std::string& dataset, const DataTypeVector& types = {DT_INT64}) {
    const Reader reader = ReaderOf(dataset, types);
    Session session(get(), options);
    ValueOf(session.Run({}, {}, {reader.start}));
    return ReadOn(session, reader);
  }

  // The outcome of making the dataset and reading its first element.
  Status First(const std::string& dataset, const DataTypeVector& types = {DT_INT64},
               const RunOptions& run = {}) {
    const Reader reader = ReaderOf(dataset, types);
    Session session(get(), options);
    TF_RETURN_IF_ERROR(session.Run({}, {}, {reader.start}).status());
    return session.Run({}, reader.components, {}, run).status();
  }

  // Run, under a name that a test fixture does not have too.
  StatusOr<std::vector<Tensor>> Fetch(const Feeds& feeds, const Names& fetches) const {
    return Run(feeds, fetches);
  }

  int64_t Cardinality(const std::string& dataset) {
    return *ValueOf(Run({}, {Op("DatasetCardinality", {dataset})}))[0].data<int64>();
  }

  SessionOptions options;

 private:
  static std::string Show(const std::vector<Tensor>& element) {
    Names components;
    for (const Tensor& tensor : element) {
      components.push_back(tensor.dtype() == DT_STRING
                               ? absl::StrJoin(tensor.values<tstring>(), ",")
                               : absl::StrJoin(IntegerValues(tensor), ","));
    }
    return absl::StrJoin(components, "|");
  }
};

// A function of one int64, which gives `op` of that and `operand`.
inline NameAttrList WithOperand(const std::string& op, int64_t operand) {
  return TestFunction(op + "_with_operand", {DT_INT64}, [&](TestGraph& g, const Names& x) {
    return Names{g.Op(op, {x[0], Pipeline::Int(g, operand)})};
  });
}

// A function of one int64, which gives the dataset of the numbers below that.
inline NameAttrList RangeBelow() {
  return TestFunction("range_below", {DT_INT64}, [](TestGraph& g, const Names& x) {
    return Names{Pipeline::RangeTo(g, x[0])};
  });
}

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_KERNELS_DATASET_PIPELINE_H_
