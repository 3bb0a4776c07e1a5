#include "runtime/registry/size_algebra.h"

#include "runtime/registry/size_formulas.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

class SizeAlgebraTest : public ::testing::Test {
 protected:
  SizeAlgebra s;
  const SizeExpr n = s.NewSymbol();
  const SizeExpr m = s.NewSymbol();
  const SizeExpr positive = s.NewSymbol({.low = 1});
};

TEST_F(SizeAlgebraTest, EqualPolynomialsAreOneExpression) {
  EXPECT_EQ(s.Multiply(s.Add(n, 1), m), s.Add(m, s.Multiply(m, n)));
  EXPECT_EQ(s.Subtract(s.Add(n, m), n), m);
  EXPECT_EQ(s.NumberOf(s.Subtract(n, s.Add(n, 3))), -3);
  EXPECT_NE(n, m);
}

TEST_F(SizeAlgebraTest, DivisionCancelsWhatCannotBeZero) {
  EXPECT_EQ(s.FloorDiv(s.Add(s.Multiply(n, 12), 5), 4), s.Add(s.Multiply(n, 3), 1));
  EXPECT_EQ(s.FloorDiv(s.Multiply(n, 6), 4), s.FloorDiv(s.Multiply(n, 3), 2));
  EXPECT_EQ(s.FloorDiv(s.Multiply(s.Multiply(n, 8), positive), s.Multiply(positive, 8)), n);
  EXPECT_EQ(s.FloorMod(s.Multiply(n, 8), 4), 0);
  EXPECT_EQ(s.FloorDiv(s.Multiply(n, m), m), kUnknownDim);
}

TEST_F(SizeAlgebraTest, BroadcastingForgetsNeitherSide) {
  const SizeExpr both = s.Broadcast(n, m);
  EXPECT_NE(both, n);
  EXPECT_NE(both, m);
  EXPECT_EQ(s.Broadcast(m, s.Broadcast(both, n)), both);
  EXPECT_EQ(s.Broadcast(s.Min(n, 512), n), n);
}

TEST_F(SizeAlgebraTest, ComparisonsFoldWhereTheyHoldForAllSizes) {
  EXPECT_EQ(s.Less(n, s.Add(n, positive)), 1);
  EXPECT_EQ(s.Equal(s.Multiply(n, m), s.Multiply(m, n)), 1);
  EXPECT_EQ(s.Equal(positive, 0), 0);
  EXPECT_FALSE(s.NumberOf(s.Equal(n, 0)));
  EXPECT_FALSE(s.NumberOf(s.Equal(n, m)));
}

TEST_F(SizeAlgebraTest, GivesUpOnLongExpressions) {
  SizeExpr x = s.Add(n, m);
  for (int i = 0; i < 100; ++i) x = s.Multiply(x, x);
  EXPECT_EQ(x, kUnknownDim);
}

TEST(SizeAlgebraModelTest, RandomExpressionsKeepTheirValuesAndBounds) {
  struct Term {
    SizeExpr expression;
    int64_t value;
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    SizeAlgebra s;
    std::vector<Term> terms;
    absl::flat_hash_map<SizeExpr, int64_t> symbols;
    for (int i = 0; i < 3; ++i) {
      const int64_t size = RandomInt(random, i % 2, 5);
      terms.push_back({s.NewSymbol(i == 1 ? SizeBounds{1, 5} : SizeBounds{.low = 0}), size});
      symbols[terms.back().expression] = size;
      const int64_t number = RandomInt(random, -3, 6);
      terms.push_back({s.Number(number), number});
    }
    for (int step = 0; step < 12; ++step) {
      const auto [x, a] = terms[random() % terms.size()];
      const auto [y, b] = terms[random() % terms.size()];
      const bool broadcasts =
          s.AsSize(x) != kUnknownDim && s.AsSize(y) != kUnknownDim && (a == b || a == 1 || b == 1);
      const Term choices[] = {{s.Add(x, y), a + b},
                              {s.Subtract(x, y), a - b},
                              {s.Multiply(x, y), a * b},
                              {s.Min(x, y), std::min(a, b)},
                              {s.Max(x, y), std::max(a, b)},
                              {s.FloorDiv(x, y), b > 0 ? FloorQuotient(a, b) : 0},
                              {s.FloorMod(x, y), b > 0 ? FloorRemainder(a, b) : 0},
                              {s.Less(x, y), a < b},
                              {s.Equal(x, y), a == b},
                              {broadcasts ? s.Broadcast(x, y) : kUnknownDim, a == 1 ? b : a}};
      const Term term = choices[random() % std::size(choices)];
      const std::optional<SizeFormulas> formula = SizeFormulas::Of(s, {term.expression});
      if (!formula || std::abs(term.value) > 1'000'000) continue;
      Dims arguments;
      for (const SizeExpr symbol : formula->symbols) arguments.push_back(symbols.at(symbol));
      ASSERT_EQ(EvaluateSizeFormulas(formula->code, arguments)[0], term.value) << trial;
      ASSERT_TRUE((SizeBounds{term.value, term.value}.IsWithin(s.BoundsOf(term.expression))));
      ASSERT_EQ(RestoreSizeFormulas(formula->code, formula->symbols, &s)[0], term.expression)
          << trial;
      terms.push_back(term);
    }
  }
}

}  // namespace
}  // namespace graphrun::test
