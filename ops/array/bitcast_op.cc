// Bitcast, which reads the bytes of a tensor as another dtype.
#include "ops/array/bitcast_shapes.h"
#include "ops/each_element_trait.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

REGISTER_OP("Bitcast")
    .Input("input: T")
    .Output("output: type")
    .Attr("T: numbertype")
    .Attr("type: numbertype")
    .Trait(trait::ActsOnEachElement{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return BitcastShape(c.shape(0), c.attr("T").type(), c.attr("type").type());
    }));

}  // namespace
}  // namespace graphrun
