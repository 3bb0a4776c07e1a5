#include "ops/array/reshape_shapes.h"

#include <algorithm>
#include <bitset>

#include "ops/axis.h"

namespace graphrun {
namespace {

// A number of elements, as a product.
struct Factors {
  static StatusOr<Factors> Of(const SymbolicShape& shape) {
    Factors factors;
    for (const int64_t size : shape.sizes()) {
      if (size == 0) {
        factors.has_zero = true;
      } else if (!IsKnownSize(size)) {
        factors.unknown.push_back(size);
      } else if (__builtin_mul_overflow(factors.known, size, &factors.known)) {
        return errors::InvalidArgument("shape ", shape, " has more than 2^63 - 1 elements");
      }
    }
    return factors;
  }

  bool MayHaveZero() const { return has_zero || std::ranges::any_of(unknown, MayBeZero); }

  int64_t Product() const {
    int64_t product = has_zero ? 0 : known;
    for (const int64_t size : unknown) product = MultiplySizes(product, size).value_or(kUnknownDim);
    return product;
  }

  int64_t known = 1;  // The product of the positive sizes.
  bool has_zero = false;
  Dims unknown;
};

// Removes the unknown dimensions that both products have. Returns whether one of those may be zero.
bool CancelCommonFactors(Factors* a, Factors* b) {
  bool may_be_zero = false;
  for (auto size = a->unknown.begin(); size != a->unknown.end();) {
    const auto match = std::ranges::find(b->unknown, *size);
    if (*size == kUnknownDim || match == b->unknown.end()) {
      ++size;
    } else {
      may_be_zero |= MayBeZero(*size);
      b->unknown.erase(match);
      size = a->unknown.erase(size);
    }
  }
  return may_be_zero;
}

// The size that makes `want` as many elements as `have`, where some size is unknown. Beside a zero
// any size would do. For a -1, TensorFlow then leaves the zeros out of both sides.
int64_t MissingSize(Factors have, Factors want, bool is_wildcard) {
  const bool may_share_zero = CancelCommonFactors(&have, &want);
  if (want.MayHaveZero() || (may_share_zero && (!is_wildcard || have.MayHaveZero()))) {
    return kUnknownDim;
  }
  return QuotientOfSizes(have.Product(), want.Product());
}

// The sizes that `shape` asks for, where its -1 is kUnknownDim.
StatusOr<Dims> RequestedSizes(const IndexOperand& shape) {
  Dims sizes(shape.count());
  int wildcards = 0;
  for (int i = 0; i < std::ssize(sizes); ++i) {
    TF_ASSIGN_OR_RETURN(sizes[i], shape.SizeAt("shape", i, /*minimum=*/-1));
    if (shape.is_known(i) && sizes[i] == -1) ++wildcards;
  }
  if (wildcards > 1) return errors::InvalidArgument("only one size may be -1, found ", shape);
  return sizes;
}

}  // namespace

StatusOr<SymbolicShape> ReshapeShape(const SymbolicShape& input, const IndexOperand& shape) {
  TF_RETURN_IF_ERROR(shape.ExpectLenientVector("shape"));
  if (shape.count() == kUnknownDim || shape.count() > kMaxRank) return shape.AsShape("shape");
  TF_ASSIGN_OR_RETURN(Dims sizes, RequestedSizes(shape));
  if (!input.has_rank()) return sizes;

  TF_ASSIGN_OR_RETURN(Factors have, Factors::Of(input));
  TF_ASSIGN_OR_RETURN(Factors want, Factors::Of(sizes));
  const bool is_input_known = have.unknown.empty();
  const auto mismatch = [&] {
    return errors::InvalidArgument("cannot reshape a tensor of shape ", input, " to ", shape);
  };
  if (is_input_known && want.unknown.empty()) {
    if (have.has_zero != want.has_zero) return mismatch();
    if (!have.has_zero && have.known != want.known) return mismatch();
  }
  if (std::ranges::count(sizes, kUnknownDim) != 1) return sizes;

  const auto missing = std::ranges::find(sizes, kUnknownDim);
  const bool is_wildcard = shape.is_known(missing - sizes.begin());
  want.unknown.erase(std::ranges::find(want.unknown, kUnknownDim));
  if (!is_input_known || !want.unknown.empty()) {
    *missing = MissingSize(std::move(have), std::move(want), is_wildcard);
  } else if (want.has_zero) {
    if (!have.has_zero) return mismatch();
    if (is_wildcard) *missing = have.known / want.known;
  } else if (have.has_zero || have.known % want.known == 0) {
    *missing = have.Product() / want.known;
  } else {
    return mismatch();
  }
  return sizes;
}

StatusOr<SymbolicShape> ExpandDimsShape(const SymbolicShape& input, const IndexOperand& axis) {
  TF_RETURN_IF_ERROR(axis.ExpectOneElement("dim"));
  if (!input.has_rank()) return input;
  if (!axis.is_known(0)) return SymbolicShape::OfRank(input.rank() + 1);
  TF_ASSIGN_OR_RETURN(const int position, CanonicalAxis(axis[0], input.rank() + 1));
  Dims sizes = input.sizes();
  sizes.insert(sizes.begin() + position, 1);
  return sizes;
}

StatusOr<SymbolicShape> SqueezeShape(const SymbolicShape& input, DimsView axes) {
  if (!input.has_rank()) return input;
  std::bitset<kMaxRank> is_listed;
  for (const int64_t listed : axes) {
    TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(listed, input.rank()));
    if (IsKnownSize(input[axis]) && input[axis] != 1) {
      return errors::InvalidArgument("axis ", listed, " must have size 1, found shape ", input);
    }
    is_listed[axis] = true;
  }
  Dims sizes;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (axes.empty() && !IsKnownSize(input[axis])) return SymbolicShape();
    if (axes.empty() ? input[axis] != 1 : !is_listed[axis]) sizes.push_back(input[axis]);
  }
  return sizes;
}

}  // namespace graphrun
