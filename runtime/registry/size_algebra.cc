#include "runtime/registry/size_algebra.h"

#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

// Of a sum, a product or a broadcast. It bounds the time that one operation takes.
constexpr size_t kMaxSizeOperands = 8;

constexpr SizeBounds kNoBounds;

int64_t Saturated(__int128 value) {
  return static_cast<int64_t>(std::clamp<__int128>(value, kNoBounds.low, kNoBounds.high));
}

SizeBounds BoundsOfSum(SizeBounds a, SizeBounds b) {
  SizeBounds sum;
  if (a.low != kNoBounds.low && b.low != kNoBounds.low)
    sum.low = Saturated(__int128{a.low} + b.low);
  if (a.high != kNoBounds.high && b.high != kNoBounds.high) {
    sum.high = Saturated(__int128{a.high} + b.high);
  }
  return sum;
}

SizeBounds BoundsOfProduct(SizeBounds a, SizeBounds b) {
  const auto times = [](int64_t x, int64_t y) {
    const int64_t product = Saturated(__int128{x} * y);
    return product == -kNoBounds.high ? kNoBounds.low : product;
  };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

// `b` is positive.
SizeBounds BoundsOfQuotient(SizeBounds a, SizeBounds b) {
  SizeBounds quotient;
  if (a.low != kNoBounds.low) quotient.low = FloorQuotient(a.low, a.low < 0 ? b.low : b.high);
  if (a.low >= 0 && b.high == kNoBounds.high) quotient.low = 0;
  if (a.high != kNoBounds.high) quotient.high = a.high < 0 ? -1 : a.high / b.low;
  return quotient;
}

}  // namespace

SizeExpr SizeAlgebra::NewSymbol(SizeBounds bounds) {
  nodes_.push_back({.kind = Kind::kSymbol, .bounds = bounds});
  return kUnknownDim - std::ssize(nodes_);
}

SizeExpr SizeAlgebra::NumberedSymbol(int64_t number, SizeBounds bounds) {
  const auto [entry, is_new] = numbered_symbols_.try_emplace(number);
  if (is_new) entry->second = NewSymbol(bounds);
  return entry->second;
}

SizeExpr SizeAlgebra::Number(int64_t value) {
  return value >= 0 ? value : Intern({Kind::kSum, {}, {value}, {value, value}});
}

std::optional<int64_t> SizeAlgebra::NumberOf(SizeExpr x) const {
  if (!HasNode(x)) return x >= 0 ? std::optional(x) : std::nullopt;
  const Node& node = NodeOf(x);
  if (node.kind != Kind::kSum || !node.operands.empty()) return std::nullopt;
  return node.coefficients.back();
}

SizeBounds SizeAlgebra::BoundsOf(SizeExpr x) const {
  if (x >= 0) return {x, x};
  return HasNode(x) ? NodeOf(x).bounds : kNoBounds;
}

SizeExpr SizeAlgebra::Add(SizeExpr a, SizeExpr b) {
  if (a == kUnknownDim || b == kUnknownDim) return kUnknownDim;
  if (a == 0 || b == 0) return a == 0 ? b : a;
  Polynomial sum = Expand(a);
  const Polynomial other = Expand(b);
  if (__builtin_add_overflow(sum.constant, other.constant, &sum.constant)) return kUnknownDim;
  sum.terms.insert(sum.terms.end(), other.terms.begin(), other.terms.end());
  return Collect(std::move(sum));
}

SizeExpr SizeAlgebra::Subtract(SizeExpr a, SizeExpr b) { return Add(a, Multiply(Number(-1), b)); }

SizeExpr SizeAlgebra::Multiply(SizeExpr a, SizeExpr b) {
  if (a == kUnknownDim || b == kUnknownDim) return kUnknownDim;
  if (a == 1 || b == 1) return a == 1 ? b : a;
  Polynomial left = Expand(a);
  Polynomial right = Expand(b);
  left.terms.emplace_back(1, left.constant);
  right.terms.emplace_back(1, right.constant);
  Polynomial product;
  for (const auto& [x, x_coefficient] : left.terms) {
    for (const auto& [y, y_coefficient] : right.terms) {
      int64_t coefficient = 0;
      if (__builtin_mul_overflow(x_coefficient, y_coefficient, &coefficient)) return kUnknownDim;
      if (coefficient == 0) continue;
      Dims factors = OperandsIf(Kind::kProduct, x);
      absl::c_copy(OperandsIf(Kind::kProduct, y), std::back_inserter(factors));
      const SizeExpr term = ProductOf(std::move(factors));
      if (term == kUnknownDim) return kUnknownDim;
      if (term == 1) {
        product.constant = coefficient;
      } else {
        product.terms.emplace_back(term, coefficient);
      }
    }
  }
  return Collect(std::move(product));
}

SizeExpr SizeAlgebra::Min(SizeExpr a, SizeExpr b) {
  if (a == kUnknownDim || b == kUnknownDim) return kUnknownDim;
  if (IsAtMost(a, b)) return a;
  if (IsAtMost(b, a)) return b;
  const SizeBounds x = BoundsOf(a);
  const SizeBounds y = BoundsOf(b);
  return Intern({.kind = Kind::kMin,
                 .operands = {std::min(a, b), std::max(a, b)},
                 .bounds = {std::min(x.low, y.low), std::min(x.high, y.high)}});
}

SizeExpr SizeAlgebra::Max(SizeExpr a, SizeExpr b) {
  if (a == kUnknownDim || b == kUnknownDim) return kUnknownDim;
  if (IsAtMost(a, b)) return b;
  if (IsAtMost(b, a)) return a;
  const SizeBounds x = BoundsOf(a);
  const SizeBounds y = BoundsOf(b);
  return Intern({.kind = Kind::kMax,
                 .operands = {std::min(a, b), std::max(a, b)},
                 .bounds = {std::max(x.low, y.low), std::max(x.high, y.high)}});
}

SizeExpr SizeAlgebra::FloorDiv(SizeExpr a, SizeExpr b) {
  if (a == kUnknownDim || BoundsOf(b).low < 1) return kUnknownDim;
  if (a == b) return 1;
  if (b > 0) return DivideByNumber(a, b);
  const Polynomial divisor = Expand(b);
  if (divisor.constant == 0 && divisor.terms.size() == 1 && divisor.terms[0].second > 0) {
    const SizeExpr quotient = DivideByTerm(a, divisor.terms[0].first);
    if (quotient != kUnknownDim) return DivideByNumber(quotient, divisor.terms[0].second);
  }
  return Intern({Kind::kFloorDiv, {a, b}, {}, BoundsOfQuotient(BoundsOf(a), BoundsOf(b))});
}

SizeExpr SizeAlgebra::FloorMod(SizeExpr a, SizeExpr b) {
  const SizeExpr rest = Subtract(a, Multiply(FloorDiv(a, b), b));
  if (rest == kUnknownDim) return kUnknownDim;
  const SizeBounds divisor = BoundsOf(b);
  if (BoundsOf(rest).IsWithin({0, divisor.low - 1})) return rest;
  const int64_t high = divisor.high == kNoBounds.high ? divisor.high : divisor.high - 1;
  return Intern({Kind::kFloorMod, {a, b}, {}, {0, high}});
}

SizeExpr SizeAlgebra::Broadcast(SizeExpr a, SizeExpr b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  if (a >= 0 || b >= 0) return a >= 0 ? a : b;
  if (a == kUnknownDim || b == kUnknownDim) return kUnknownDim;
  if (a == b || BoundsOf(a).low > 1 || IsCutFrom(b, a)) return a;
  if (BoundsOf(b).low > 1 || IsCutFrom(a, b)) return b;
  Dims sizes = OperandsIf(Kind::kBroadcast, a);
  absl::c_copy(OperandsIf(Kind::kBroadcast, b), std::back_inserter(sizes));
  absl::c_sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  if (sizes.size() > kMaxSizeOperands) return kUnknownDim;
  const SizeBounds x = BoundsOf(a);
  const SizeBounds y = BoundsOf(b);
  return Intern({.kind = Kind::kBroadcast,
                 .operands = std::move(sizes),
                 .bounds = {std::min(x.low, y.low), std::max(x.high, y.high)}});
}

SizeExpr SizeAlgebra::Less(SizeExpr a, SizeExpr b) { return Min(Max(Subtract(b, a), 0), 1); }

SizeExpr SizeAlgebra::Equal(SizeExpr a, SizeExpr b) {
  return Subtract(1, Max(Less(a, b), Less(b, a)));
}

SizeAlgebra::Polynomial SizeAlgebra::Expand(SizeExpr x) const {
  if (x >= 0) return {.constant = x};
  const Node& node = NodeOf(x);
  if (node.kind != Kind::kSum) return {.terms = {{x, 1}}};
  Polynomial sum{.constant = node.coefficients.back()};
  for (size_t i = 0; i < node.operands.size(); ++i) {
    sum.terms.emplace_back(node.operands[i], node.coefficients[i]);
  }
  return sum;
}

SizeExpr SizeAlgebra::Collect(Polynomial sum) {
  absl::c_sort(sum.terms);
  Node node{.kind = Kind::kSum, .bounds = {sum.constant, sum.constant}};
  for (size_t i = 0; i < sum.terms.size();) {
    const SizeExpr term = sum.terms[i].first;
    int64_t coefficient = 0;
    for (; i < sum.terms.size() && sum.terms[i].first == term; ++i) {
      if (__builtin_add_overflow(coefficient, sum.terms[i].second, &coefficient)) {
        return kUnknownDim;
      }
    }
    if (coefficient == 0) continue;
    node.operands.push_back(term);
    node.coefficients.push_back(coefficient);
    node.bounds =
        BoundsOfSum(node.bounds, BoundsOfProduct(BoundsOf(term), {coefficient, coefficient}));
  }
  if (node.operands.empty()) return Number(sum.constant);
  if (node.operands.size() > kMaxSizeOperands) return kUnknownDim;
  if (sum.constant == 0 && node.coefficients == Dims{1}) return node.operands[0];
  node.coefficients.push_back(sum.constant);
  return Intern(std::move(node));
}

// For the kinds to which an operand of 1 makes no difference.
Dims SizeAlgebra::OperandsIf(Kind kind, SizeExpr x) const {
  if (x == 1) return {};
  return NodeOf(x).kind == kind ? NodeOf(x).operands : Dims{x};
}

SizeExpr SizeAlgebra::ProductOf(Dims factors) {
  if (factors.size() < 2) return factors.empty() ? 1 : factors[0];
  if (factors.size() > kMaxSizeOperands) return kUnknownDim;
  absl::c_sort(factors);
  SizeBounds bounds = {1, 1};
  for (const SizeExpr factor : factors) bounds = BoundsOfProduct(bounds, BoundsOf(factor));
  return Intern({Kind::kProduct, std::move(factors), {}, bounds});
}

// What divides evenly comes out, and the fraction that is left is reduced.
SizeExpr SizeAlgebra::DivideByNumber(SizeExpr a, int64_t divisor) {
  const Polynomial dividend = Expand(a);
  Polynomial whole{.constant = FloorQuotient(dividend.constant, divisor)};
  Polynomial rest{.constant = FloorRemainder(dividend.constant, divisor)};
  int64_t common = divisor;
  for (const auto& [term, coefficient] : dividend.terms) {
    if (coefficient % divisor == 0) {
      whole.terms.emplace_back(term, coefficient / divisor);
    } else {
      rest.terms.emplace_back(term, coefficient);
      common = std::gcd(common, coefficient % divisor);
    }
  }
  if (rest.terms.empty()) return Collect(std::move(whole));
  for (auto& [term, coefficient] : rest.terms) coefficient /= common;
  rest.constant /= common;
  divisor /= common;
  const SizeExpr numerator = Collect(std::move(rest));
  const SizeBounds bounds = BoundsOfQuotient(BoundsOf(numerator), {divisor, divisor});
  const SizeExpr fraction = bounds.low == bounds.high
                                ? Number(bounds.low)
                                : Intern({Kind::kFloorDiv, {numerator, divisor}, {}, bounds});
  return Add(Collect(std::move(whole)), fraction);
}

// kUnknownDim unless each term of `a` has the factors of `term`.
SizeExpr SizeAlgebra::DivideByTerm(SizeExpr a, SizeExpr term) {
  const Polynomial dividend = Expand(a);
  if (dividend.constant != 0) return kUnknownDim;
  const Dims divisors = OperandsIf(Kind::kProduct, term);
  SizeExpr quotient = 0;
  for (const auto& [multiple, coefficient] : dividend.terms) {
    const Dims factors = OperandsIf(Kind::kProduct, multiple);
    if (!absl::c_includes(factors, divisors)) return kUnknownDim;
    Dims others;
    absl::c_set_difference(factors, divisors, std::back_inserter(others));
    quotient = Add(quotient, Multiply(ProductOf(std::move(others)), Number(coefficient)));
  }
  return quotient;
}

bool SizeAlgebra::IsAtMost(SizeExpr a, SizeExpr b) {
  const auto has_operand = [this](SizeExpr x, Kind kind, SizeExpr operand) {
    return HasNode(x) && NodeOf(x).kind == kind &&
           absl::c_linear_search(NodeOf(x).operands, operand);
  };
  return has_operand(a, Kind::kMin, b) || has_operand(b, Kind::kMax, a) ||
         BoundsOf(Subtract(b, a)).low >= 0;
}

// Whether `part` is min(whole, n) with n above 1, as the length of a sliced table of positions is.
// Then it is 1 only where `whole` is.
bool SizeAlgebra::IsCutFrom(SizeExpr part, SizeExpr whole) const {
  const Node& node = NodeOf(part);
  return node.kind == Kind::kMin && node.operands[0] == whole && node.operands[1] > 1;
}

SizeExpr SizeAlgebra::Intern(Node node) {
  std::vector<int64_t> key = {static_cast<int64_t>(node.kind)};
  key.insert(key.end(), node.operands.begin(), node.operands.end());
  key.insert(key.end(), node.coefficients.begin(), node.coefficients.end());
  const auto [entry, is_new] = interned_.try_emplace(std::move(key));
  if (is_new) {
    nodes_.push_back(std::move(node));
    entry->second = kUnknownDim - std::ssize(nodes_);
  }
  return entry->second;
}

}  // namespace graphrun
