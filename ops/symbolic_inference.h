// Makes shape functions of shape arithmetic that is written in the terms of symbolic_shape.h.
//
//   .SetShapeFn(SymbolicShapeFn(
//       [](SymbolicContext& c) { return TileShape(c.shape(0), c.operand(1)); }));
#ifndef GRAPHRUN_OPS_SYMBOLIC_INFERENCE_H_
#define GRAPHRUN_OPS_SYMBOLIC_INFERENCE_H_

#include <string_view>
#include <vector>

#include "ops/shape_algebra.h"
#include "ops/symbolic_shape.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun {

// Translates between the dimension handles of one node and symbolic sizes.
class SymbolicContext {
 public:
  explicit SymbolicContext(shape_inference::InferenceContext* context)
      : context_(context), algebra_(&context->algebra()) {}

  int num_inputs() const { return context_->num_inputs(); }
  int num_outputs() const { return context_->num_outputs(); }
  const AttrMap& attrs() const { return context_->attrs(); }
  const AttrValue& attr(std::string_view name) const { return attrs().at(name); }

  SymbolicShape shape(int input);
  IndexOperand operand(int input);

  // The shape of the variable that a resource input refers to, or that of any other input.
  SymbolicShape variable_shape(int input);

  void SetOutput(int output, const SymbolicShape& shape);

 private:
  shape_inference::InferenceContext* context_;
  ScopedSizeAlgebra algebra_;
};

// A shape function that gives every output the shape that `infer` returns.
OpShapeInferenceFn SymbolicShapeFn(StatusOr<SymbolicShape> (*infer)(SymbolicContext&));

// The same, where `infer` returns a shape for each output.
OpShapeInferenceFn SymbolicShapesFn(StatusOr<SymbolicShapes> (*infer)(SymbolicContext&));

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SYMBOLIC_INFERENCE_H_
