// TileGrad, with which the earliest graphs summed the tiles of a tensor.
#include "kernels/cpu/row_sums.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "ops/math/segment_shapes.h"

namespace graphrun {
namespace {

class TileGradOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape tile, context,
                      TileGradShape(input.shape(), context->input(1)));
    if (input.NumElements() == 0) return context->SetStatus(NewOutput(context, 0, tile).status());
    StridedView view(input.shape());
    for (int axis = 0; axis < input.dims(); ++axis) {
      view.Split(axis, tile[axis]);
      view.Move(axis, view.rank() - 1);
    }
    const TensorShape shape = tile.ToTensorShape();
    OP_REQUIRES_VALUE(
        Tensor sums, context,
        SumRowsOfView(context, input, view, input.NumElements() / shape.num_elements(), shape));
    context->set_output(0, std::move(sums));
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("TileGrad", RowSumTypes, TileGradOp);

}  // namespace
}  // namespace graphrun
