// The shape of a tensor, fully known (TensorShape) or in part (PartialTensorShape).
#ifndef GRAPHRUN_RUNTIME_CORE_TENSOR_SHAPE_H_
#define GRAPHRUN_RUNTIME_CORE_TENSOR_SHAPE_H_

#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "runtime/core/limits.h"
#include "runtime/core/status.h"

namespace graphrun {

class Tensor;

// Sizes, strides or axes, one for each dimension. Up to rank 6 it takes no heap memory.
using Dims = absl::InlinedVector<int64_t, 6>;
using DimsView = absl::Span<const int64_t>;

inline constexpr int64_t kUnknownDim = -1;
inline constexpr int kUnknownRank = -1;

// "[2,?,3]", with a question mark for kUnknownDim.
std::string DimsString(DimsView dims);

// A shape whose sizes are all known.
//
// No operation on it aborts. A negative size, too high a rank, or sizes whose product overflows
// make it invalid, and allocating a tensor of an invalid shape is an error. Zeros are left out of
// that product, so the strides of a valid shape never overflow, even when it has no elements.
class TensorShape {
 public:
  TensorShape() = default;  // A scalar.
  TensorShape(std::initializer_list<int64_t> sizes) : TensorShape(DimsView(sizes)) {}
  explicit TensorShape(DimsView sizes) : sizes_(sizes.begin(), sizes.end()) { Recount(); }

  // Like the constructor, but fails rather than making an invalid shape.
  static Status BuildTensorShape(DimsView sizes, TensorShape* out);

  int dims() const { return static_cast<int>(sizes_.size()); }
  int64_t dim_size(int axis) const { return sizes_.at(axis); }
  DimsView dim_sizes() const { return sizes_; }
  int64_t num_elements() const { return num_elements_; }  // Negative when invalid.

  bool IsValid() const { return num_elements_ >= 0; }
  Status Validate() const;  // Says what makes the shape invalid.

  void AddDim(int64_t size) { InsertDim(dims(), size); }
  void InsertDim(int axis, int64_t size);
  void RemoveDim(int axis);
  void set_dim(int axis, int64_t size);
  void AppendShape(const TensorShape& other);
  void RemoveDimRange(int begin, int end);
  void RemoveLastDims(int count) { RemoveDimRange(dims() - count, dims()); }
  void Clear() { *this = TensorShape(); }

  // These also say whether the shape is valid afterwards.
  Status AddDimWithStatus(int64_t size) { return InsertDimWithStatus(dims(), size); }
  Status InsertDimWithStatus(int axis, int64_t size);
  Status SetDimWithStatus(int axis, int64_t size);

  bool IsSameSize(const TensorShape& other) const { return sizes_ == other.sizes_; }
  bool operator==(const TensorShape& other) const { return IsSameSize(other); }
  bool operator!=(const TensorShape& other) const { return !IsSameSize(other); }

  std::string DebugString() const;

 private:
  void Recount();

  Dims sizes_;
  int64_t num_elements_ = 1;
};

// A shape whose rank, or some of whose sizes, may be unknown.
class PartialTensorShape {
 public:
  PartialTensorShape() = default;  // Unknown rank.
  PartialTensorShape(std::initializer_list<int64_t> sizes) : PartialTensorShape(DimsView(sizes)) {}
  explicit PartialTensorShape(DimsView sizes)
      : sizes_(sizes.begin(), sizes.end()), unknown_rank_(false) {}
  PartialTensorShape(const TensorShape& shape) : PartialTensorShape(shape.dim_sizes()) {}

  bool unknown_rank() const { return unknown_rank_; }
  int dims() const { return unknown_rank_ ? kUnknownRank : static_cast<int>(sizes_.size()); }
  int64_t dim_size(int axis) const { return sizes_.at(axis); }
  DimsView dim_sizes() const { return sizes_; }

  bool IsFullyDefined() const;

  // -1 unless the shape is fully defined and the count fits.
  int64_t num_elements() const;

  // False, leaving `out` alone, unless the shape is fully defined and valid.
  bool AsTensorShape(TensorShape* out) const;

  // Whether some tensor could have both shapes.
  bool IsCompatibleWith(const PartialTensorShape& other) const;

  bool operator==(const PartialTensorShape& other) const {
    return unknown_rank_ == other.unknown_rank_ && sizes_ == other.sizes_;
  }

  // "[2,?]", or "?" for an unknown rank.
  std::string DebugString() const;

 private:
  Dims sizes_;
  bool unknown_rank_ = true;
};

struct TensorShapeUtils {
  static bool IsScalar(const TensorShape& shape) { return shape.dims() == 0; }
  static bool IsVector(const TensorShape& shape) { return shape.dims() == 1; }
  static bool IsVectorOrHigher(const TensorShape& shape) { return shape.dims() >= 1; }
  static bool IsMatrix(const TensorShape& shape) { return shape.dims() == 2; }
  static bool IsMatrixOrHigher(const TensorShape& shape) { return shape.dims() >= 2; }
  static bool IsSquareMatrix(const TensorShape& shape) {
    return IsMatrix(shape) && shape.dim_size(0) == shape.dim_size(1);
  }
  static bool StartsWith(const TensorShape& shape, const TensorShape& prefix);
  static bool EndsWith(const TensorShape& shape, const TensorShape& suffix);

  template <typename Int>
  static Status MakeShape(const Int* sizes, int64_t rank, TensorShape* out) {
    return TensorShape::BuildTensorShape(Dims(sizes, sizes + rank), out);
  }
  static Status MakeShape(DimsView sizes, TensorShape* out) {
    return TensorShape::BuildTensorShape(sizes, out);
  }
  static Status MakeShape(absl::Span<const int32_t> sizes, TensorShape* out) {
    return MakeShape(sizes.data(), static_cast<int64_t>(sizes.size()), out);
  }
  static Status MakeShape(const Tensor& sizes, TensorShape* out);  // A vector of integers.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TENSOR_SHAPE_H_
