// ResizeArea, ResizeBicubic and its gradient.
#include "kernels/cpu/resample.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"

namespace graphrun {
namespace {

template <ResampleFilter kFilter, bool kIsGradient = false>
Status ResampleImages(OpKernelContext* context) {
  const Tensor& given = context->input(0);
  TF_ASSIGN_OR_RETURN(const ResizeAlignment alignment,
                      GetResizeAlignment(context->op_kernel().node().attrs));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      kIsGradient ? ResizeGradientShape(given.shape(), context->input(1).shape())
                                  : ResizeShape(given.shape(), context->input(1)));
  TF_ASSIGN_OR_RETURN(const Tensor images,
                      ConvertedTo(context, given, context->expected_output_dtype(0)));
  TF_ASSIGN_OR_RETURN(Tensor result, Resample(context, {kFilter, alignment, kIsGradient}, images,
                                              shape.ToTensorShape()));
  context->set_output(0, std::move(result));
  return OkStatus();
}

Status ResizeBicubicGradient(OpKernelContext* context) {
  return ResampleImages<CubicTaps, /*kIsGradient=*/true>(context);
}

REGISTER_CPU_FUNCTION(ResampleImages<AreaTaps>, "ResizeArea");
REGISTER_CPU_FUNCTION(ResampleImages<CubicTaps>, "ResizeBicubic");
REGISTER_CPU_FUNCTION(ResizeBicubicGradient, "ResizeBicubicGrad");

}  // namespace
}  // namespace graphrun
