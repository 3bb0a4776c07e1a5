#include "kernels/nn/centered_convolution.h"

#include "kernels/cpu/strided_copy.h"

namespace graphrun {

Status ConvolveCentered(Convolver* convolver, Padding padding, WindowShape shape, Tensor images,
                        const Tensor& filter, Tensor* result, BufferPool* scratch) {
  if (result->NumElements() == 0) return OkStatus();
  StridedView kept(images.shape());
  for (int i = 0; i < 2; ++i) {
    WindowAxis& axis = shape.axes[i];
    const int64_t covered = (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
    const int64_t skipped = (axis.input - covered - (padding == Padding::kValid ? 1 : 0)) / 2;
    if (skipped <= 0) continue;
    axis.input -= skipped;
    kept.Slice(i + 1, skipped, axis.input);
  }
  if (const TensorShape cropped_shape(shape.InputDims()); cropped_shape != images.shape()) {
    Tensor cropped;
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(images.dtype(), cropped_shape, &cropped));
    CopyFromView(images, kept, &cropped);
    images = cropped;
  }
  return convolver->Run(shape, images, filter, result, scratch);
}

}  // namespace graphrun
