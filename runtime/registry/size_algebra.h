// Integer expressions over sizes that are not known while planning.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SIZE_ALGEBRA_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SIZE_ALGEBRA_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun {

// Zero and above stand for themselves, and kUnknownDim for an integer of which nothing is known.
// Each number below that is an expression of one SizeAlgebra, be it just a negative constant.
using SizeExpr = int64_t;

// Inclusive. The extremes of int64_t mean that there is no bound.
struct SizeBounds {
  bool IsWithin(const SizeBounds& other) const { return low >= other.low && high <= other.high; }

  int64_t low = std::numeric_limits<int64_t>::min();
  int64_t high = std::numeric_limits<int64_t>::max();
};

// Keeps each expression once, as a polynomial in symbols and in what cannot be multiplied out. So
// two that are the same SizeExpr are equal for all sizes, and most that are equal are the same.
//
// The arithmetic is exact. A result is kUnknownDim if an operand is, or if it would grow too long.
class SizeAlgebra {
 public:
  enum class Kind { kSymbol, kSum, kProduct, kFloorDiv, kFloorMod, kMin, kMax, kBroadcast };

  // The operands are older than the node, which makes them greater as SizeExprs.
  struct Node {
    Kind kind;
    Dims operands;
    Dims coefficients;  // Of a sum: one for each operand, and then the constant.
    SizeBounds bounds;
  };

  static constexpr bool HasNode(SizeExpr x) { return x < kUnknownDim; }
  const Node& NodeOf(SizeExpr x) const { return nodes_.at(kUnknownDim - 1 - x); }

  // A size that is not known to equal any other.
  SizeExpr NewSymbol(SizeBounds bounds = {.low = 0});

  // The same symbol for the same `number`, with the bounds that it was first given.
  SizeExpr NumberedSymbol(int64_t number, SizeBounds bounds);

  SizeExpr Number(int64_t value);
  std::optional<int64_t> NumberOf(SizeExpr x) const;
  SizeBounds BoundsOf(SizeExpr x) const;

  // `x` if it cannot be negative, else kUnknownDim.
  SizeExpr AsSize(SizeExpr x) const { return BoundsOf(x).low >= 0 ? x : kUnknownDim; }

  SizeExpr Add(SizeExpr a, SizeExpr b);
  SizeExpr Subtract(SizeExpr a, SizeExpr b);
  SizeExpr Multiply(SizeExpr a, SizeExpr b);
  SizeExpr Min(SizeExpr a, SizeExpr b);
  SizeExpr Max(SizeExpr a, SizeExpr b);

  // kUnknownDim unless `b` is certain to be positive.
  SizeExpr FloorDiv(SizeExpr a, SizeExpr b);
  SizeExpr FloorMod(SizeExpr a, SizeExpr b);

  // What two sizes broadcast to, provided that they do.
  SizeExpr Broadcast(SizeExpr a, SizeExpr b);

  // 1 where it holds, else 0.
  SizeExpr Less(SizeExpr a, SizeExpr b);
  SizeExpr Equal(SizeExpr a, SizeExpr b);

 private:
  // The sum of a constant and of multiples of terms, none of which is a sum.
  struct Polynomial {
    absl::InlinedVector<std::pair<SizeExpr, int64_t>, 4> terms;
    int64_t constant = 0;
  };

  Polynomial Expand(SizeExpr x) const;
  SizeExpr Collect(Polynomial sum);
  Dims OperandsIf(Kind kind, SizeExpr x) const;
  SizeExpr ProductOf(Dims factors);
  SizeExpr DivideByNumber(SizeExpr a, int64_t divisor);
  SizeExpr DivideByTerm(SizeExpr a, SizeExpr term);
  bool IsAtMost(SizeExpr a, SizeExpr b);
  bool IsCutFrom(SizeExpr part, SizeExpr whole) const;
  SizeExpr Intern(Node node);

  std::vector<Node> nodes_;
  absl::flat_hash_map<std::vector<int64_t>, SizeExpr> interned_;
  absl::flat_hash_map<int64_t, SizeExpr> numbered_symbols_;
};

// Rounded towards minus infinity. `b` is positive.
constexpr int64_t FloorQuotient(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t FloorRemainder(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SIZE_ALGEBRA_H_
