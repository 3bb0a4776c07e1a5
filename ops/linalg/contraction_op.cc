// What FormContractions makes of a product of two computed tensors and the transposes around it.
#include <map>

#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> ContractionShape(SymbolicContext& c) {
  std::map<int64_t, int64_t> sizes;
  for (const int input : {0, 1}) {
    const DimsView labels = c.attr(input == 0 ? "first_axes" : "second_axes").ints();
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                        c.shape(input).WithRank("an operand", std::ssize(labels)));
    for (int axis = 0; axis < shape.rank(); ++axis) {
      int64_t& size = sizes.try_emplace(labels[axis], shape[axis]).first->second;
      if (labels[axis] < 0) {
        TF_ASSIGN_OR_RETURN(const SymbolicShape both,
                            BroadcastShapes(Dims{size}, Dims{shape[axis]}));
        size = both[0];
      } else if (!MergeSize(shape[axis], &size)) {
        return errors::InvalidArgument("the operands have sizes ", size, " and ", shape[axis]);
      }
    }
  }
  Dims output;
  for (const int64_t label : c.attr("output_axes").ints()) output.push_back(sizes.at(label));
  return SymbolicShape(output);
}

// The attrs are those of ContractionAxes. One axis is summed over.
REGISTER_OP("_Contraction")
    .Input("first: float")
    .Input("second: float")
    .Output("output: float")
    .Attr("first_axes: list(int)")
    .Attr("second_axes: list(int)")
    .Attr("output_axes: list(int)")
    .SetIsInternal()
    .SetShapeFn(SymbolicShapeFn(ContractionShape));

}  // namespace
}  // namespace graphrun
