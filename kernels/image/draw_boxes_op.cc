// The CPU kernel of DrawBoundingBoxes and its second version, which draw outlines of one pixel.
#include <algorithm>
#include <cmath>

#include "kernels/check_cancellation.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/image/window_shapes.h"

namespace graphrun {
namespace {

constexpr float kDefaultColors[10][4] = {
    {1, 1, 0, 1},     {0, 0, 1, 1},   {1, 0, 0, 1},   {0, 1, 0, 1}, {0.5, 0, 0.5, 1},
    {0.5, 0.5, 0, 1}, {0.5, 0, 0, 1}, {0, 0, 0.5, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}};

// A row for each colour, in the dtype of the images. By default a grey image gets white.
StatusOr<Tensor> Palette(OpKernelContext* context, int64_t channels) {
  Tensor colors = channels == 1 ? Tensor::FromValues<float>({1, 1}, {1})
                                : Tensor::Wrap({10, 4}, &kDefaultColors[0][0]);
  if (context->num_inputs() > 2) {
    const Tensor& given = context->input(2);
    if (given.dims() != 2 || given.dim_size(1) < channels) {
      return errors::InvalidArgument("colors must be a matrix of ", channels,
                                     " columns or more, found shape ", given.shape());
    }
    if (given.NumElements() > 0) colors = given;
  }
  return ConvertedTo(context, colors, context->input_dtype(0));
}

// An edge outside the image is not drawn, nor is a box that is inside out.
void DrawOutline(const float* box, const Tensor& color, int64_t image, Tensor* canvas) {
  const int64_t height = canvas->dim_size(1);
  const int64_t width = canvas->dim_size(2);
  const int64_t channels = canvas->dim_size(3);
  const auto pixel = [](float edge, int64_t size) {
    return static_cast<int64_t>(std::clamp(edge * static_cast<float>(size - 1), -0x1p62F, 0x1p62F));
  };
  if (std::any_of(box, box + 4, [](float edge) { return !std::isfinite(edge); })) return;
  const int64_t top = pixel(box[0], height);
  const int64_t left = pixel(box[1], width);
  const int64_t bottom = pixel(box[2], height);
  const int64_t right = pixel(box[3], width);
  if (top > bottom || left > right) return;
  const auto paint = [&](int64_t y, int64_t x) {
    if (y < 0 || y >= height || x < 0 || x >= width) return;
    CopyRun(color, 0, canvas, ((image * height + y) * width + x) * channels, channels);
  };
  for (int64_t x = std::max<int64_t>(left, 0); x <= std::min(right, width - 1); ++x) {
    paint(top, x);
    paint(bottom, x);
  }
  for (int64_t y = std::max<int64_t>(top, 0); y <= std::min(bottom, height - 1); ++y) {
    paint(y, left);
    paint(y, right);
  }
}

Status DrawBoundingBoxes(OpKernelContext* context) {
  const Tensor& boxes = context->input(1);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      DrawnBoxesShape(context->input(0).shape(), boxes.shape()));
  TF_ASSIGN_OR_RETURN(const Tensor palette, Palette(context, shape[3]));
  TF_ASSIGN_OR_RETURN(Tensor * canvas, NewOutputFromInput(context, 0, 0));
  if (canvas->NumElements() == 0) return OkStatus();
  const int64_t each = boxes.dim_size(1);
  for (int64_t i = 0; i < boxes.NumElements() / 4; ++i) {
    TF_RETURN_IF_ERROR(CheckCancellation(context, i));
    DrawOutline(boxes.data<float>() + 4 * i, palette.SubSlice(i % each % palette.dim_size(0)),
                i / each, canvas);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(DrawBoundingBoxes, "DrawBoundingBoxes", "DrawBoundingBoxesV2");

}  // namespace
}  // namespace graphrun
