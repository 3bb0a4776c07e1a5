#include "ops/math/recurrence.h"

#include "ops/gradient_terms.h"
#include "runtime/graph/function_of.h"

namespace graphrun::build {

Value Ahead(Value x, Value distance) {
  const Value zero = Like(0, distance);
  const Value skipped = Op("Pack", {zero, Op("Minimum", {distance, SizeAlong(x, 1)}), zero});
  return Op("Pad", {Op("Slice", {x, skipped, Ints{-1, -1, -1}}),
                    Op("Pack", {Ints{0, 0, 0}, skipped}, {{"axis", 1}})});
}

// Each round substitutes the equation into itself, which doubles the distance that it spans.
Value SolveBackwards(Value terms, Value factors) {
  enum Variable { kDistance, kTerms, kFactors };
  const auto goes_on = [](const Values& now) {
    return Values{Op("Less", {now[kDistance], SizeAlong(now[kTerms], 1)})};
  };
  const auto round = [](const Values& now) {
    return Values{now[kDistance] * 2,
                  now[kTerms] + now[kFactors] * Ahead(now[kTerms], now[kDistance]),
                  now[kFactors] * Ahead(now[kFactors], now[kDistance])};
  };
  const Values first = {terms.builder().Scalar(1, DT_INT32), terms, factors};
  return Loop("recurrence", first, goes_on, round)[kTerms];
}

}  // namespace graphrun::build
