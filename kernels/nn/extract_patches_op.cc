// Lays the pixels of each window side by side in the channels. The padding is zeros.
#include "kernels/cpu/sliding_window.h"
#include "kernels/elements.h"
#include "kernels/nn/window_op.h"
#include "kernels/outputs.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

class ExtractPatchesOp final : public WindowOp {
 public:
  explicit ExtractPatchesOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& images = context->input(0);
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      PatchesShape(window(), InputSizes(context, 0)));
    OP_REQUIRES_VALUE(Tensor * patches, context, NewFilledOutput(context, 0, shape.OutputDims()));
    if (patches->NumElements() == 0) return;
    const int64_t channels = shape.in_channels;
    const auto extract = [&](int64_t begin, int64_t end) {
      for (int64_t pixel = begin; pixel < end; ++pixel) {
        Window(shape, pixel).ForEachTap([&](int64_t input_pixel, int64_t tap) {
          CopyRun(images, input_pixel * channels, patches,
                  pixel * shape.out_channels + tap * channels, channels);
        });
      }
    };
    ParallelFor(OutputPixels(shape), 4 * static_cast<double>(shape.out_channels), extract);
  }
};

REGISTER_KERNEL_BUILDER(Name("ExtractImagePatches").Device(DEVICE_CPU), ExtractPatchesOp);
REGISTER_KERNEL_BUILDER(Name("ExtractVolumePatches").Device(DEVICE_CPU), ExtractPatchesOp);

}  // namespace
}  // namespace graphrun
