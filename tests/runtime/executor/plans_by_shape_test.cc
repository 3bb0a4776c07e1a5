#include "runtime/executor/plans_by_shape.h"

#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

class PlansByShapeTest : public ::testing::Test {
 protected:
  // "[a,3][a]", with a letter for each symbol.
  static std::string Spelled(const FeedShapes& shapes) {
    std::string text;
    for (const FeedShape& feed : shapes) {
      std::vector<std::string> sizes;
      for (int axis = 0; axis < feed.shape.dims(); ++axis) {
        const int64_t size = feed.shape.dim_size(axis);
        sizes.push_back(size >= 0 ? StrCat(size) : std::string(1, "abcdefgh"[feed.symbols[axis]]));
      }
      StrAppend(&text, feed.shape.unknown_rank() ? "?" : StrCat("[", StrJoin(sizes, ","), "]"));
    }
    return text;
  }

  // The shapes of the plan that serves, or the error.
  std::string Served(const TensorShape& x, const TensorShape& y = {}) {
    const auto check = [this](const FeedShapes& shapes) -> Status {
      return Spelled(shapes) == refused ? errors::InvalidArgument("refused") : OkStatus();
    };
    const auto compile = [&](const FeedShapes& shapes) -> StatusOr<std::unique_ptr<Executor>> {
      ++compilations;
      TF_RETURN_IF_ERROR(check(shapes));
      auto executor = std::make_unique<Executor>(Plan());
      names[executor.get()] = Spelled(shapes);
      return executor;
    };
    const StatusOr<Executor*> found = plans.For({Iota(x), Iota(y)}, {check, compile});
    return found.ok() ? names.at(*found) : std::string(found.status().message());
  }

  PlansByShape plans{FeedShapes(2)};
  std::map<const Executor*, std::string> names;
  std::string refused;
  int compilations = 0;
};

TEST_F(PlansByShapeTest, WhatHasDifferedBecomesASymbol) {
  EXPECT_EQ(Served({1, 7}, {1, 7}), "[1,7][1,7]");
  EXPECT_EQ(Served({1, 9}, {1, 9}), "[1,a][1,a]");
  EXPECT_EQ(Served({2, 9}, {2, 9}), "[a,b][a,b]");
  EXPECT_EQ(Served({1, 7}, {1, 7}), "[1,7][1,7]");
  for (int64_t length = 1; length < 1000; ++length)
    Served({length % 3 + 1, length}, {length % 3 + 1, length});
  EXPECT_EQ(compilations, 3);
}

TEST_F(PlansByShapeTest, SizesThatTurnOutUnequalAreSplit) {
  Served({2, 2}, {2});
  EXPECT_EQ(Served({3, 3}, {3}), "[a,a][a]");
  EXPECT_EQ(Served({3, 1}, {3}), "[a,b][a]");
  EXPECT_EQ(Served({3, 3}, {1}), "[a,b][c]");
}

TEST_F(PlansByShapeTest, EachCombinationOfRanksHasItsOwnFamilies) {
  Served({2});
  EXPECT_EQ(Served({2, 5}), "[2,5][]");
  EXPECT_EQ(Served({3}), "[a][]");
  EXPECT_EQ(Served({3, 5}), "[a,5][]");
}

TEST_F(PlansByShapeTest, NoSymbolStandsForZero) {
  EXPECT_EQ(Served({0, 4}), "[0,4][]");
  EXPECT_EQ(Served({2, 4}), "[a,4][]");
  EXPECT_EQ(Served({0, 5}), "??");
  EXPECT_EQ(Served({2, 5}), "[a,b][]");
}

TEST_F(PlansByShapeTest, TheDeclaredShapesServePastTheLimit) {
  for (size_t rank = 0; rank < 20; ++rank) {
    EXPECT_EQ(Served(TensorShape(Dims(rank, 1))) == "??", rank >= PlansByShape::kMaxFamilies);
  }
  EXPECT_EQ(compilations, PlansByShape::kMaxFamilies + 1);
}

TEST_F(PlansByShapeTest, RefusedFeedsLeaveNoTrace) {
  refused = "[2,5][]";
  EXPECT_EQ(Served({2, 5}), "refused");
  EXPECT_EQ(Served({2, 4}), "[2,4][]");
  for (int i = 0; i < 20; ++i) EXPECT_EQ(Served({2, 5}), "refused");
  EXPECT_EQ(Served({3, 4}), "[a,4][]");
}

TEST_F(PlansByShapeTest, AFamilyThatCannotBePlannedIsTriedOnce) {
  refused = "[2,a][]";
  Served({2, 4});
  EXPECT_EQ(Served({2, 5}), "??");
  EXPECT_EQ(Served({2, 6}), "??");
  EXPECT_EQ(compilations, 3);
  EXPECT_EQ(Served({3, 4}), "[a,4][]");
}

}  // namespace
}  // namespace graphrun::test
