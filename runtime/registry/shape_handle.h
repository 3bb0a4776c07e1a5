// The symbolic shapes and dimensions that shape functions work on.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SHAPE_HANDLE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SHAPE_HANDLE_H_

#include <cstdint>
#include <deque>
#include <vector>

#include "runtime/core/data_type.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun::shape_inference {

// A size, known or not. Two unknown ones with the same handle are known to be equal. A
// default-constructed handle reads as unknown.
class DimensionHandle {
 public:
  DimensionHandle() = default;

  int64_t value() const { return value_ == nullptr ? kUnknownDim : *value_; }
  bool SameHandle(DimensionHandle other) const {
    return value_ != nullptr && value_ == other.value_;
  }

 private:
  friend class ShapeArena;
  explicit DimensionHandle(const int64_t* value) : value_(value) {}

  const int64_t* value_ = nullptr;
};

// A default-constructed handle reads as a shape of unknown rank.
class ShapeHandle {
 public:
  ShapeHandle() = default;

  int rank() const {
    return shape_ != nullptr && shape_->rank_known ? static_cast<int>(shape_->dims.size())
                                                   : kUnknownRank;
  }
  absl::Span<const DimensionHandle> dims() const {
    if (shape_ == nullptr) return {};
    return shape_->dims;
  }
  bool SameHandle(ShapeHandle other) const { return shape_ != nullptr && shape_ == other.shape_; }

  PartialTensorShape ToPartialShape() const;
  std::string DebugString() const { return ToPartialShape().DebugString(); }

 private:
  friend class ShapeArena;
  struct Shape {
    bool rank_known;
    std::vector<DimensionHandle> dims;
  };
  explicit ShapeHandle(const Shape* shape) : shape_(shape) {}

  const Shape* shape_ = nullptr;
};

// Owns what handles point to.
class ShapeArena {
 public:
  // Any negative size makes a new unknown dimension.
  DimensionHandle MakeDim(int64_t size);
  ShapeHandle MakeShape(std::vector<DimensionHandle> dims);
  ShapeHandle MakeShape(const PartialTensorShape& shape);
  ShapeHandle UnknownShape();

 private:
  std::deque<int64_t> dims_;
  std::deque<ShapeHandle::Shape> shapes_;
};

// What a resource handle or a variant stands for: a variable's value, or a list's elements.
struct ShapeAndType {
  ShapeHandle shape;
  DataType dtype = DT_INVALID;
};

using HandleData = std::vector<ShapeAndType>;

// The elements of an int32 or int64 tensor that holds sizes, some of which may be unknown.
using PartialValue = std::vector<DimensionHandle>;

}  // namespace graphrun::shape_inference

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SHAPE_HANDLE_H_
