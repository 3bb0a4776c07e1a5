// The parts in which checkpoints store partitioned variables.
#ifndef GRAPHRUN_RUNTIME_IO_CHECKPOINT_TENSOR_SLICE_H_
#define GRAPHRUN_RUNTIME_IO_CHECKPOINT_TENSOR_SLICE_H_

#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/tensor.h"

namespace graphrun {

namespace proto {
class TensorSliceProto;
}  // namespace proto

// A box of elements that lies within a tensor of a known shape.
class TensorSlice {
 public:
  // As a length: all of the dimension.
  static constexpr int64_t kAll = -1;

  // The whole tensor.
  explicit TensorSlice(const TensorShape& full_shape);

  static StatusOr<TensorSlice> Make(const TensorShape& full_shape, Dims starts, Dims lengths);
  static StatusOr<TensorSlice> FromProto(const TensorShape& full_shape,
                                         const proto::TensorSliceProto& slice);

  // "10 4 6,2:-" is rows 6 and 7 of a 10 x 4 matrix. Absent for "", which is any whole tensor.
  static StatusOr<std::optional<TensorSlice>> Parse(std::string_view text);

  const TensorShape& full_shape() const { return full_shape_; }
  const Dims& starts() const { return starts_; }
  const TensorShape& shape() const { return shape_; }
  bool IsWhole() const { return shape_ == full_shape_; }

  // What it has in common with another slice of the same tensor. It may be empty.
  TensorSlice Intersect(const TensorSlice& other) const;

  void ToProto(proto::TensorSliceProto* slice) const;

  // The key of the table entry for this slice of the tensor `name`.
  std::string Key(std::string_view name) const;

  // As Parse reads it.
  std::string DebugString() const;

 private:
  TensorShape full_shape_;
  Dims starts_;
  Dims lengths_;  // Keys tell kAll from the size that it stands for.
  TensorShape shape_;
};

// `from` and `to` hold two slices of one tensor. Copies the elements that they have in common.
void CopyOverlap(const Tensor& from, const TensorSlice& from_slice, Tensor* to,
                 const TensorSlice& to_slice);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CHECKPOINT_TENSOR_SLICE_H_
