// What a shape function sees. It checks the shapes of a node's inputs and sets those of its
// outputs, and must cope with any rank or dimension being unknown.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SHAPE_INFERENCE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SHAPE_INFERENCE_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "runtime/registry/node_info.h"
#include "runtime/registry/shape_handle.h"

namespace graphrun::shape_inference {

// A dimension or a plain size, where -1 means unknown.
struct DimensionOrConstant {
  DimensionOrConstant(DimensionHandle dim) : dim(dim), val(dim.value()) {}
  DimensionOrConstant(int64_t val) : val(val) {}

  std::optional<DimensionHandle> dim;
  int64_t val;
};

// What is known about the inputs of the node under inference.
class InferenceInputs {
 public:
  virtual ~InferenceInputs() = default;
  virtual ShapeHandle Shape(int index) = 0;
  virtual const Tensor* Value(int index) = 0;                          // Null when unknown.
  virtual const PartialValue* Partial(int index) = 0;                  // Null when there is none.
  virtual const HandleData* Handle(int /*index*/) { return nullptr; }  // Likewise.
};

class InferenceContext {
 public:
  static constexpr int64_t kUnknownDim = graphrun::kUnknownDim;
  static constexpr int32_t kUnknownRank = graphrun::kUnknownRank;

  // The arguments outlive the context; the handles live as long as `arena`.
  InferenceContext(const NodeInfo& node, int graph_def_version, InferenceInputs* inputs,
                   ShapeArena* arena);

  // Calls the op's shape function. The error, also for an exception, does not name the node.
  Status Run();

  // The node.

  const NodeInfo& node() const { return node_; }
  const AttrMap& attrs() const { return node_.attrs; }
  template <typename T>
  Status GetAttr(std::string_view name, T* value) const {
    return attrs().Get(name, value);
  }
  int graph_def_version() const { return graph_def_version_; }

  // Inputs.

  int num_inputs() const { return static_cast<int>(node_.input_types.size()); }
  ShapeHandle input(int64_t index) const { return inputs_->Shape(CheckedInput(index)); }
  Status input(std::string_view name, std::vector<ShapeHandle>* shapes) const;

  // The input's value if it is a small constant or follows from those; otherwise null.
  const Tensor* input_tensor(int index) { return inputs_->Value(CheckedInput(index)); }

  // The elements of an integer input, where input_tensor has them.
  std::optional<Dims> input_integers(int index);

  // The elements of a shape tensor, or part of one, of which some may be unknown. Null if the input
  // does not derive from a shape.
  const PartialValue* input_partial_value(int index) {
    return inputs_->Partial(CheckedInput(index));
  }

  // Outputs. One that is not set has an unknown shape.

  int num_outputs() const { return static_cast<int>(outputs_.size()); }
  ShapeHandle output(int index) const { return outputs_.at(index); }
  void set_output(int index, ShapeHandle shape) { outputs_.at(index) = shape; }
  Status set_output(std::string_view name, const std::vector<ShapeHandle>& shapes);

  // For Shape and its kin: says which sizes an int32 or int64 output holds.
  void set_output_partial_value(int index, PartialValue value);
  const PartialValue* output_partial_value(int index) const;

  // What a resource or variant refers to; null where that is not known. It is what the graph
  // declares and no more, so it is null whenever shapes are inferred for a run to rely on.
  const HandleData* input_handle_shapes_and_types(int index) {
    return inputs_->Handle(CheckedInput(index));
  }
  void set_output_handle_shapes_and_types(int index, HandleData data);
  const HandleData* output_handle_shapes_and_types(int index) const;

  // Gives an output the shape and the handle data of an input.
  void ForwardInput(int input_index, int output_index);

  // Plain shapes, for shape arithmetic that is shared with the op's kernels.

  PartialTensorShape input_shape(int index) const { return input(index).ToPartialShape(); }
  void set_output_shape(int index, const PartialTensorShape& shape) {
    set_output(index, arena_->MakeShape(shape));
  }

  // Reading shapes and dimensions.

  static int32_t Rank(ShapeHandle shape) { return shape.rank(); }
  static bool RankKnown(ShapeHandle shape) { return shape.rank() != kUnknownRank; }
  static int64_t Value(DimensionOrConstant dim) { return dim.val; }
  static bool ValueKnown(DimensionOrConstant dim) { return dim.val != kUnknownDim; }
  static bool FullyDefined(ShapeHandle shape) { return shape.ToPartialShape().IsFullyDefined(); }
  static std::string DebugString(ShapeHandle shape) { return shape.DebugString(); }
  static std::string DebugString(DimensionHandle dim);

  // A negative index counts from the end. Any dimension of an unknown rank is unknown.
  DimensionHandle Dim(ShapeHandle shape, int64_t index);
  static DimensionHandle DimKnownRank(ShapeHandle shape, int64_t index);
  DimensionHandle NumElements(ShapeHandle shape);

  // Asserting. Each fails if what is known contradicts it, and otherwise returns its argument
  // refined by the assertion.

  Status WithRank(ShapeHandle shape, int64_t rank, ShapeHandle* out);
  Status WithRankAtLeast(ShapeHandle shape, int64_t rank, ShapeHandle* out);
  Status WithRankAtMost(ShapeHandle shape, int64_t rank, ShapeHandle* out);
  Status WithValue(DimensionHandle dim, int64_t value, DimensionHandle* out);
  Status Merge(ShapeHandle a, ShapeHandle b, ShapeHandle* out);
  Status Merge(DimensionHandle a, DimensionHandle b, DimensionHandle* out);
  Status MergePrefix(ShapeHandle shape, ShapeHandle prefix, ShapeHandle* shape_out,
                     ShapeHandle* prefix_out);

  // What `a` and `b` have in common: a shape that is true of a tensor that has either.
  ShapeHandle Relax(ShapeHandle a, ShapeHandle b);

  // Making shapes.

  ShapeHandle UnknownShape() { return arena_->UnknownShape(); }
  ShapeHandle UnknownShapeOfRank(int64_t rank);  // Unknown altogether for an impossible rank.
  ShapeHandle Scalar() { return MakeShape({}); }
  ShapeHandle Vector(DimensionOrConstant dim) { return MakeShape({dim}); }
  ShapeHandle Matrix(DimensionOrConstant rows, DimensionOrConstant columns) {
    return MakeShape({rows, columns});
  }
  ShapeHandle MakeShape(const std::vector<DimensionHandle>& dims) {
    return arena_->MakeShape(dims);
  }
  ShapeHandle MakeShape(std::initializer_list<DimensionOrConstant> dims);
  Status MakeShapeFromPartialTensorShape(const PartialTensorShape& shape, ShapeHandle* out);
  Status MakeShapeFromTensorShape(const TensorShape& shape, ShapeHandle* out) {
    return MakeShapeFromPartialTensorShape(shape, out);
  }

  // The shape that the vector at input `index` spells, as far as its elements are known.
  Status MakeShapeFromShapeTensor(int index, ShapeHandle* out);
  // The same, where a scalar -1 stands for an unknown rank.
  Status MakeShapeFromShapeTensorTreatScalarAsUnknownShape(int index, ShapeHandle* out);

  // Dimensions [start, end), where negative indices count from the end.
  Status Subshape(ShapeHandle shape, int64_t start, ShapeHandle* out);
  Status Subshape(ShapeHandle shape, int64_t start, int64_t end, ShapeHandle* out);
  Status Concatenate(ShapeHandle a, ShapeHandle b, ShapeHandle* out);
  Status ReplaceDim(ShapeHandle shape, int64_t index, DimensionHandle dim, ShapeHandle* out);

  // Making dimensions. Arithmetic fails on overflow and on a negative result.

  DimensionHandle UnknownDim() { return arena_->MakeDim(kUnknownDim); }
  DimensionHandle MakeDim(DimensionOrConstant dim) {
    return dim.dim ? *dim.dim : arena_->MakeDim(dim.val);
  }
  Status GetScalarFromTensor(const Tensor* tensor, int64_t* value);
  Status MakeDimForScalarInput(int index, DimensionHandle* out);
  // For an axis: a negative value has `rank` added to it.
  Status MakeDimForScalarInputWithNegativeIndexing(int index, int rank, DimensionHandle* out);

  Status Add(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out);
  Status Subtract(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out);
  Status Multiply(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out);
  Status Divide(DimensionHandle a, DimensionOrConstant b, bool evenly_divisible,
                DimensionHandle* out);
  Status Min(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out);
  Status Max(DimensionHandle a, DimensionOrConstant b, DimensionHandle* out);

  // For arithmetic beyond that, on the expression() of handles.
  SizeAlgebra& algebra() const { return arena_->algebra(); }

 private:
  int CheckedInput(int64_t index) const;
  int64_t ExpressionOf(DimensionOrConstant dim) const;
  DimensionHandle DimOf(int64_t expression);

  const NodeInfo& node_;
  int graph_def_version_;
  InferenceInputs* inputs_;
  ShapeArena* arena_;
  std::vector<ShapeHandle> outputs_;
  std::vector<std::optional<PartialValue>> partial_values_;  // Empty until one is set.
  std::vector<HandleData> handle_data_;                      // Likewise.
};

}  // namespace graphrun::shape_inference

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SHAPE_INFERENCE_H_
