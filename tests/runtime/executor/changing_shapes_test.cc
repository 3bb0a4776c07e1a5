// One session under many shapes, against the graph as it is written.
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// Layers on matrices, with the shape arithmetic that exported models have. Many fail for some
// sizes.
class RandomProgram {
 public:
  explicit RandomProgram(std::mt19937* random) : random_(*random) {
    for (const char* name : {"x", "y"}) matrices_.push_back(g_.Placeholder(name, {-1, -1}));
    for (int i = 0; i < 6; ++i) matrices_.push_back(Layer(Any()));
    fetches_ = {matrices_.back(), Arithmetic(2), g_.Op("Shape", {Any()})};
  }

  std::shared_ptr<const Graph> graph() const { return g_.get(); }
  const std::vector<std::string>& fetches() const { return fetches_; }

 private:
  int32 Below(int32 count) { return static_cast<int32>(random_() % count); }
  std::string Any() { return matrices_[random_() % matrices_.size()]; }
  std::string Int(int32 value) { return g_.Const(Scalar(value)); }
  std::string Pair(const std::string& a, const std::string& b) { return g_.Op("Pack", {a, b}); }
  std::string Size(const std::string& x, int32 axis) {
    return g_.Op("GatherV2", {g_.Op("Shape", {x}), Int(axis), Int(0)});
  }

  std::string Arithmetic(int depth) {
    if (depth == 0) return Below(3) == 0 ? Int(Below(5) - 1) : Size(Any(), Below(2));
    const std::string a = Arithmetic(Below(depth));
    const std::string b = Arithmetic(Below(depth));
    constexpr const char* kBinary[] = {"AddV2",    "Sub",     "Mul",    "FloorDiv",
                                       "FloorMod", "Maximum", "Minimum"};
    constexpr const char* kComparisons[] = {"Less",         "LessEqual", "Greater",
                                            "GreaterEqual", "Equal",     "NotEqual"};
    if (Below(4) > 0) return g_.Op(kBinary[Below(std::size(kBinary))], {a, b});
    return g_.Op("SelectV2",
                 {g_.Op(kComparisons[Below(std::size(kComparisons))], {a, b}), a, Int(2)});
  }

  std::string Layer(const std::string& x) {
    const std::string some = Arithmetic(Below(2));
    switch (Below(13)) {
      case 0:
        return g_.Op("Tanh", {g_.Op("AddV2", {x, Any()})});
      case 1:
        return g_.Op("Reshape", {x, Pair(Size(Any(), Below(2)), Int(-1))});
      case 2:
        return g_.Op("Reshape", {x, g_.Op("Shape", {Any()})});
      case 3:
        return g_.Op("Reshape", {x, Pair(g_.Op("Prod", {g_.Op("Shape", {x}), Int(0)}), Int(1))});
      case 4:
        return g_.Op("Transpose", {x, g_.Const(Vector<int32>({1, 0}))});
      case 5:
        return g_.Op("ConcatV2", {x, Any(), Int(Below(2))});
      case 6:
        return g_.Op("StridedSlice",
                     {x, Pair(Int(Below(5) - 2), Int(0)), Pair(some, Int(Below(7) - 3)),
                      g_.Const(Vector<int32>({Below(2) + 1, 1}))},
                     {{"begin_mask", Below(4)}, {"end_mask", Below(4)}});
      case 7:
        return g_.Op("Slice", {x, Pair(Int(0), Int(Below(2))), Pair(some, Int(-1))});
      case 8:
        return g_.Op("Tile", {x, Pair(Int(1), g_.Op("Minimum", {some, Int(2)}))});
      case 9:
        return g_.Op("BroadcastTo", {x, g_.Op("Shape", {Any()})});
      case 10:
        return g_.Op("Tanh", {g_.Op("MatMul", {x, Any()}, {{"transpose_b", true}})});
      case 11:
        return g_.Op("Sub", {x, g_.Op("Mean", {x, Int(Below(2))}, {{"keep_dims", true}})});
      default:
        return g_.Op("Mul", {x, g_.Op("Cast", {g_.Op("Range", {Int(0), some, Int(1)})},
                                      {{"DstT", DT_FLOAT}})});
    }
  }

  std::mt19937& random_;
  TestGraph g_;
  std::vector<std::string> matrices_;
  std::vector<std::string> fetches_;
};

// At first the feeds have equal shapes without zeros. Later anything goes.
Feeds RandomMatrices(std::mt19937& random, bool is_tame) {
  const auto shape = [&] {
    return TensorShape{RandomInt(random, is_tame ? 1 : 0, 4),
                       RandomInt(random, is_tame ? 1 : 0, 4)};
  };
  const TensorShape x = shape();
  const TensorShape y = is_tame || random() % 2 == 0 ? x : shape();
  return {{"x", RandomTensor(random, x)}, {"y", RandomTensor(random, y)}};
}

TEST(ChangingShapes, GiveWhatTheGraphAsWrittenGivesOrFailAsItDoes) {
  std::mt19937 random(1);
  int successes = 0;
  int failures = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const RandomProgram program(&random);
    Session session(program.graph(), {.threads = 1});
    Session as_written(program.graph(), {.threads = 1, .optimize = false});
    for (int run = 0; run < 24; ++run) {
      const Feeds feeds = RandomMatrices(random, run < 8);
      SCOPED_TRACE(StrCat("trial ", trial, " on ", feeds[0].second, " and ", feeds[1].second));
      const auto want = as_written.Run(feeds, program.fetches());
      const auto got = session.Run(feeds, program.fetches());
      ASSERT_EQ(got.status().code(), want.status().code())
          << got.status() << " against " << want.status();
      ++(got.ok() ? successes : failures);
      for (size_t i = 0; got.ok() && i < got->size(); ++i) {
        EXPECT_TENSOR((*got)[i], (*want)[i], 1e-4);
      }
    }
  }
  EXPECT_GT(successes, 1000);
  EXPECT_GT(failures, 500);
}

}  // namespace
}  // namespace graphrun::test
