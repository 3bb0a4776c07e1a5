// Shape functions that serve many ops.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_COMMON_SHAPE_FNS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_COMMON_SHAPE_FNS_H_

#include "runtime/registry/shape_inference.h"

namespace graphrun {

// The shape that `a` and `b` broadcast to by NumPy's rules. Sizes may be kUnknownDim.
StatusOr<Dims> BroadcastDims(DimsView a, DimsView b);

namespace shape_inference {

// Output 0 has the shape of input 0.
Status UnchangedShape(InferenceContext* c);
Status UnchangedShapeWithRank(InferenceContext* c, int32_t rank);
Status UnchangedShapeWithRankAtLeast(InferenceContext* c, int32_t rank);
Status UnchangedShapeWithRankAtMost(InferenceContext* c, int32_t rank);

Status NoOutputs(InferenceContext* c);

// Output 0 is a scalar.
Status ScalarShape(InferenceContext* c);

// Nothing is known about any output.
Status UnknownShape(InferenceContext* c);

// Output 0 has the shape in the attr "shape".
Status ExplicitShape(InferenceContext* c);

// The outputs have the shapes in the attr "shapes".
Status ExplicitShapes(InferenceContext* c);

// Output 0 has the shape that the vector at input 0 spells.
Status RandomShape(InferenceContext* c);

// Inputs 0 and 1 have one shape, and so has output 0.
Status MergeBothInputsShapeFn(InferenceContext* c);

// Output 0 has the shape that inputs 0 and 1 broadcast to.
Status BroadcastBinaryOpShapeFn(InferenceContext* c);

// The shape that `a` and `b` broadcast to. Where they do not, that is an error or, without
// `incompatible_shape_error`, a scalar; then shapes that might turn out not to give an unknown one.
Status BroadcastBinaryOpOutputShapeFnHelper(InferenceContext* c, ShapeHandle a, ShapeHandle b,
                                            bool incompatible_shape_error, ShapeHandle* out);

}  // namespace shape_inference
}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_COMMON_SHAPE_FNS_H_
