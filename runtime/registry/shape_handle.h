// The symbolic shapes and dimensions that shape functions work on.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SHAPE_HANDLE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SHAPE_HANDLE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "runtime/core/data_type.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun {
class SizeAlgebra;
}  // namespace graphrun

namespace graphrun::shape_inference {

// A size, known or not. Two of one arena with the same handle are equal in every run. A
// default-constructed handle reads as unknown, and is the same as no handle, not even itself.
class DimensionHandle {
 public:
  DimensionHandle() = default;

  // To and from the terms of size_algebra.h.
  explicit DimensionHandle(int64_t expression) : expression_(expression) {}
  int64_t expression() const { return expression_; }

  int64_t value() const { return expression_ < 0 ? kUnknownDim : expression_; }
  bool SameHandle(DimensionHandle other) const {
    return expression_ != kUnknownDim && expression_ == other.expression_;
  }

 private:
  int64_t expression_ = kUnknownDim;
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

  // Whether both have one known rank and the same dimensions, and so are equal in every run.
  bool SameDims(ShapeHandle other) const;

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
  ShapeArena();
  ShapeArena(ShapeArena&&) noexcept;
  ShapeArena& operator=(ShapeArena&&) noexcept;
  ~ShapeArena();

  SizeAlgebra& algebra() const { return *algebra_; }

  // Any negative size makes a new unknown dimension.
  DimensionHandle MakeDim(int64_t size);
  // A dimension without an identity, or that may be negative, becomes a new unknown one.
  ShapeHandle MakeShape(std::vector<DimensionHandle> dims);
  ShapeHandle MakeShape(const PartialTensorShape& shape);
  ShapeHandle UnknownShape();

 private:
  std::unique_ptr<SizeAlgebra> algebra_;
  std::deque<ShapeHandle::Shape> shapes_;
};

// What a resource handle or a variant stands for: a variable's value, or a list's elements.
struct ShapeAndType {
  ShapeHandle shape;
  DataType dtype = DT_INVALID;
};

using HandleData = std::vector<ShapeAndType>;

// The elements of a small integer or bool tensor, as far as they follow from sizes. A negative one
// reads as unknown.
using PartialValue = std::vector<DimensionHandle>;

}  // namespace graphrun::shape_inference

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SHAPE_HANDLE_H_
