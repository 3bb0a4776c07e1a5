#include "runtime/core/tensor_shape.h"

#include <algorithm>

namespace graphrun {
namespace {

bool HasTooManyDims(DimsView sizes) {
  constexpr size_t kBelowAnyLimit = 8;  // Spares the usual shapes a call.
  return sizes.size() > kBelowAnyLimit && std::ssize(sizes) > GetLimit(Limit::kRank);
}

// The number of elements, or -1 where the sizes make no valid shape.
int64_t CountElements(DimsView sizes) {
  if (HasTooManyDims(sizes)) return -1;
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : sizes) {
    if (size == 0) {
      empty = true;
    } else if (size < 0 || __builtin_mul_overflow(product, size, &product)) {
      return -1;
    }
  }
  return empty ? 0 : product;
}

bool HasNegative(DimsView sizes) {
  return std::any_of(sizes.begin(), sizes.end(), [](int64_t size) { return size < 0; });
}

}  // namespace

std::string DimsString(DimsView dims) {
  std::string out = "[";
  for (const int64_t size : dims) {
    if (out.size() > 1) out += ',';
    out += size == kUnknownDim ? "?" : StrCat(size);
  }
  return out + "]";
}

Status TensorShape::BuildTensorShape(DimsView sizes, TensorShape* out) {
  TensorShape shape(sizes);
  TF_RETURN_IF_ERROR(shape.Validate());
  *out = std::move(shape);
  return OkStatus();
}

Status TensorShape::Validate() const {
  if (IsValid()) return OkStatus();
  if (HasTooManyDims(sizes_)) {
    return errors::InvalidArgument("a shape has ", dims(), " dimensions; ",
                                   DescribeLimit(Limit::kRank));
  }
  if (HasNegative(sizes_)) return errors::InvalidArgument("shape ", *this, " has a negative size");
  return errors::InvalidArgument("shape ", *this, " has more than 2^63 - 1 elements");
}

void TensorShape::InsertDim(int axis, int64_t size) {
  if (axis < 0 || axis > dims()) ThrowLogicError(StrCat("InsertDim(", axis, ") on ", *this));
  sizes_.insert(sizes_.begin() + axis, size);
  Recount();
}

void TensorShape::RemoveDim(int axis) {
  if (axis < 0 || axis >= dims()) ThrowLogicError(StrCat("RemoveDim(", axis, ") on ", *this));
  sizes_.erase(sizes_.begin() + axis);
  Recount();
}

void TensorShape::RemoveDimRange(int begin, int end) {
  if (begin < 0 || end < begin || end > dims()) {
    ThrowLogicError(StrCat("RemoveDimRange(", begin, ", ", end, ") on ", *this));
  }
  sizes_.erase(sizes_.begin() + begin, sizes_.begin() + end);
  Recount();
}

Status TensorShape::InsertDimWithStatus(int axis, int64_t size) {
  if (axis < 0 || axis > dims()) return errors::InvalidArgument(*this, " has no axis ", axis);
  InsertDim(axis, size);
  return Validate();
}

Status TensorShape::SetDimWithStatus(int axis, int64_t size) {
  if (axis < 0 || axis >= dims()) return errors::InvalidArgument(*this, " has no axis ", axis);
  set_dim(axis, size);
  return Validate();
}

void TensorShape::set_dim(int axis, int64_t size) {
  sizes_.at(axis) = size;
  Recount();
}

void TensorShape::AppendShape(const TensorShape& other) {
  const Dims more = other.sizes_;  // `other` may be this shape.
  sizes_.insert(sizes_.end(), more.begin(), more.end());
  Recount();
}

std::string TensorShape::DebugString() const { return StrCat("[", StrJoin(sizes_, ","), "]"); }

void TensorShape::Recount() { num_elements_ = CountElements(sizes_); }

bool PartialTensorShape::IsFullyDefined() const { return !unknown_rank_ && !HasNegative(sizes_); }

int64_t PartialTensorShape::num_elements() const {
  return unknown_rank_ ? -1 : CountElements(sizes_);
}

bool PartialTensorShape::AsTensorShape(TensorShape* out) const {
  if (num_elements() < 0) return false;
  *out = TensorShape(sizes_);
  return true;
}

bool PartialTensorShape::IsCompatibleWith(const PartialTensorShape& other) const {
  if (unknown_rank_ || other.unknown_rank_) return true;
  return std::equal(sizes_.begin(), sizes_.end(), other.sizes_.begin(), other.sizes_.end(),
                    [](int64_t a, int64_t b) { return a == b || a < 0 || b < 0; });
}

std::string PartialTensorShape::DebugString() const {
  return unknown_rank_ ? "?" : DimsString(sizes_);
}

bool TensorShapeUtils::StartsWith(const TensorShape& shape, const TensorShape& prefix) {
  return shape.dims() >= prefix.dims() &&
         shape.dim_sizes().first(prefix.dims()) == prefix.dim_sizes();
}

bool TensorShapeUtils::EndsWith(const TensorShape& shape, const TensorShape& suffix) {
  return shape.dims() >= suffix.dims() &&
         shape.dim_sizes().last(suffix.dims()) == suffix.dim_sizes();
}

}  // namespace graphrun
