// The terms of shape arithmetic that serves both an op's kernels, which know every size, and its
// shape function, which may know none.
//
// A negative size is unknown. kUnknownDim says no more than that, while each number below it stands
// for one particular dimension: it is an expression of size_algebra.h that cannot be negative. So
// arithmetic that copies a size, or uses the functions below, keeps track of which sizes are equal.
#ifndef GRAPHRUN_OPS_SYMBOLIC_SHAPE_H_
#define GRAPHRUN_OPS_SYMBOLIC_SHAPE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/core/tensor.h"

namespace graphrun {

constexpr bool IsKnownSize(int64_t size) { return size >= 0; }

class SizeAlgebra;

// While it lives, the unknown sizes of this thread are the expressions of `algebra`. Kernels have
// no unknown sizes, and so need none.
class ScopedSizeAlgebra {
 public:
  explicit ScopedSizeAlgebra(SizeAlgebra* algebra);
  ScopedSizeAlgebra(const ScopedSizeAlgebra&) = delete;
  ScopedSizeAlgebra& operator=(const ScopedSizeAlgebra&) = delete;
  ~ScopedSizeAlgebra();

 private:
  SizeAlgebra* outer_;
};

bool MayBeZero(int64_t size);

// These fail on overflow.
StatusOr<int64_t> AddSizes(int64_t a, int64_t b);
StatusOr<int64_t> MultiplySizes(int64_t a, int64_t b);

// Fails, calling `size` by `name`, if there is a remainder. `divisor` is not zero.
StatusOr<int64_t> DivideSize(std::string_view name, int64_t size, int64_t divisor);

// Rounds down. Unknown if `divisor` may be zero.
int64_t QuotientOfSizes(int64_t size, int64_t divisor);

// How many steps, of a positive length, it takes to cover `size`.
int64_t StepsToCover(int64_t size, int64_t step);

// `a - b`, or 0 where that is negative.
int64_t ExcessOfSize(int64_t a, int64_t b);

int64_t SmallerSize(int64_t a, int64_t b);

// What two sizes broadcast to, provided that they do.
int64_t BroadcastSize(int64_t a, int64_t b);

// Refines `*size` by the knowledge that it equals `other`. False if it cannot.
[[nodiscard]] bool MergeSize(int64_t other, int64_t* size);

class SymbolicShape {
 public:
  SymbolicShape() = default;  // Unknown rank.
  SymbolicShape(Dims sizes) : sizes_(std::move(sizes)), has_rank_(true) {}
  SymbolicShape(const TensorShape& shape)
      : sizes_(shape.dim_sizes().begin(), shape.dim_sizes().end()), has_rank_(true) {}

  // Unknown altogether for a rank that is unknown or too high.
  static SymbolicShape OfRank(int64_t rank);

  bool has_rank() const { return has_rank_; }
  int rank() const { return has_rank_ ? static_cast<int>(sizes_.size()) : kUnknownRank; }

  // Every size of an unknown rank is unknown.
  int64_t operator[](int axis) const { return has_rank_ ? sizes_.at(axis) : kUnknownDim; }
  const Dims& sizes() const { return sizes_; }

  // For kernels. Unknown sizes, like too many elements, make an invalid TensorShape.
  TensorShape ToTensorShape() const { return TensorShape(sizes_); }

  // This shape, refined by the knowledge that the tensor `name` has `rank`, which may be unknown.
  StatusOr<SymbolicShape> WithRank(std::string_view name, int64_t rank) const;

  // Fails unless the tensor `name` may have the `expected` sizes, of which any may be unknown.
  Status Expect(std::string_view name, DimsView expected) const;

  // "[2,?]", or "?" for an unknown rank.
  std::string DebugString() const;

 private:
  Dims sizes_;
  bool has_rank_ = false;
};

// A small integer input that steers an op, such as an axis, a shape or paddings.
class IndexOperand {
 public:
  using Values = absl::InlinedVector<int64_t, 12>;  // The paddings of rank 6.

  static constexpr int kExactBits = 64;

  // Wholly known. The dtype is a signed integer.
  IndexOperand(const Tensor& tensor);

  // Known as far as `sizes` goes. A negative number is an unknown size, unless its bit is set in
  // `exact_bits`.
  IndexOperand(SymbolicShape shape, Values sizes, uint64_t exact_bits = 0)
      : shape_(std::move(shape)), values_(std::move(sizes)), exact_bits_(exact_bits) {}

  const SymbolicShape& shape() const { return shape_; }

  // The number of elements, or kUnknownDim.
  int64_t count() const;

  // Elements are in row-major order. One that is not known reads as an unknown size, and if that is
  // kUnknownDim, it may turn out to be any number.
  bool is_known(int64_t index) const {
    return is_exact_ || IsKnownSize((*this)[index]) ||
           (index < kExactBits && (exact_bits_ >> index & 1) != 0);
  }
  int64_t operator[](int64_t index) const {
    return index < static_cast<int64_t>(values_.size()) ? values_[index] : kUnknownDim;
  }

  // The element as a size, which may be unknown. Fails if it is known and below `minimum`.
  StatusOr<int64_t> SizeAt(std::string_view name, int64_t index, int64_t minimum = 0) const;

  // The shape that the elements spell.
  StatusOr<SymbolicShape> AsShape(std::string_view name) const;

  // Fail unless it may be a vector, a scalar, and so on. Early graphs wrote a scalar and a vector
  // of one element for each other, and the lenient checks accept that.
  Status ExpectVector(std::string_view name, int64_t length = kUnknownDim) const {
    return shape_.Expect(name, {length});
  }
  Status ExpectScalar(std::string_view name) const { return shape_.Expect(name, {}); }
  Status ExpectLenientVector(std::string_view name) const;
  Status ExpectOneElement(std::string_view name) const;

  // "[2,-1,?]"
  std::string DebugString() const;

 private:
  SymbolicShape shape_;
  Values values_;
  uint64_t exact_bits_ = 0;
  bool is_exact_ = false;
};

// Fails unless the tensor `name` may be a scalar or a vector of one element.
Status ExpectLenientScalar(std::string_view name, const SymbolicShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SYMBOLIC_SHAPE_H_
