// The shape arithmetic of fractional pooling, which cuts the rows and columns of NHWC images into
// regions of two sizes.
#ifndef GRAPHRUN_OPS_NN_FRACTIONAL_POOL_SHAPES_H_
#define GRAPHRUN_OPS_NN_FRACTIONAL_POOL_SHAPES_H_

#include "ops/shape_algebra.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// Those of the pooled images, and of the boundaries of their rows and of their columns.
StatusOr<SymbolicShapes> FractionalPoolShapes(const AttrMap& attrs, const SymbolicShape& images);

// The shape of `images`, which must fit the gradient for their pooled form and its boundaries.
StatusOr<SymbolicShape> FractionalPoolGradientShape(const SymbolicShape& images,
                                                    const SymbolicShape& gradient,
                                                    const SymbolicShape& rows,
                                                    const SymbolicShape& columns);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_FRACTIONAL_POOL_SHAPES_H_
