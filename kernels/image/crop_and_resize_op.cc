// Samples a grid of points from each box. Coordinates 0 and 1 are the centres of an image's first
// and last pixels. The two gradient ops visit the same points.
#include <cmath>

#include "absl/algorithm/container.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "kernels/type_dispatch.h"
#include "ops/image/detection_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// A point on one axis, `fraction` of the way from pixel `before` to pixel `after`.
struct Sample {
  bool is_inside = false;
  int64_t before = 0;
  int64_t after = 0;
  float fraction = 0;
};

// The arithmetic is in float and in TensorFlow's order, which decides whether a point on the very
// edge is inside.
std::vector<Sample> SampleAxis(float first, float last, int64_t pixels, int64_t count,
                               bool is_nearest) {
  const auto extent = static_cast<float>(pixels - 1);
  const float step = count > 1 ? (last - first) * extent / static_cast<float>(count - 1) : 0;
  const float start = count > 1 ? first * extent : 0.5F * (first + last) * extent;
  const auto pixel_at = [&](float whole) {
    return std::min(static_cast<int64_t>(whole), pixels - 1);
  };
  std::vector<Sample> samples(count);
  for (int64_t i = 0; i < count; ++i) {
    float position = start + static_cast<float>(i) * step;
    if (std::isnan(position) || position < 0 || position > extent) continue;
    if (is_nearest) position = std::round(position);
    samples[i] = {true, pixel_at(std::floor(position)), pixel_at(std::ceil(position)),
                  position - std::floor(position)};
  }
  return samples;
}

float Between(float from, float to, float fraction) { return from + (to - from) * fraction; }

struct Cropper {
  void Crop(const float* image, const float* box, float* crop) const {
    const std::vector<Sample> ys = SampleAxis(box[0], box[2], rows, crop_rows, is_nearest);
    const std::vector<Sample> xs = SampleAxis(box[1], box[3], columns, crop_columns, is_nearest);
    for (const Sample& y : ys) {
      for (const Sample& x : xs) {
        SamplePixel(image, y, x, crop);
        crop += channels;
      }
    }
  }

  void SamplePixel(const float* image, const Sample& y, const Sample& x, float* pixel) const {
    if (!y.is_inside || !x.is_inside) {
      std::fill_n(pixel, channels, outside_value);
      return;
    }
    const float* const top = image + y.before * columns * channels;
    const float* const bottom = image + y.after * columns * channels;
    const int64_t left = x.before * channels;
    const int64_t right = x.after * channels;
    if (is_nearest) {
      std::copy_n(top + left, channels, pixel);
      return;
    }
#pragma omp simd
    for (int64_t c = 0; c < channels; ++c) {
      pixel[c] = Between(Between(top[left + c], top[right + c], x.fraction),
                         Between(bottom[left + c], bottom[right + c], x.fraction), y.fraction);
    }
  }

  int64_t rows;
  int64_t columns;
  int64_t channels;
  int64_t crop_rows;
  int64_t crop_columns;
  bool is_nearest;
  float outside_value;
};

Status CheckBoxes(const Tensor& boxes, const Tensor& box_indices, int64_t batch) {
  if (!absl::c_all_of(boxes.values<float>(), [](float x) { return std::isfinite(x); })) {
    return errors::InvalidArgument("boxes must be finite");
  }
  for (const int32 index : box_indices.values<int32>()) {
    if (index < 0 || index >= batch) {
      return errors::OutOfRange("box_ind holds ", index, ", which is not in [0, ", batch, ")");
    }
  }
  return OkStatus();
}

Status CropAndResize(OpKernelContext* context) {
  const Tensor& boxes = context->input(1);
  const Tensor& box_indices = context->input(2);
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      CropsShape(context->input(0).shape(), boxes.shape(), box_indices.shape(), context->input(3)));
  TF_ASSIGN_OR_RETURN(const Tensor images, ConvertedTo(context, context->input(0), DT_FLOAT));
  if (CountElements(images, 1, 3) == 0) {
    return errors::InvalidArgument("image ", images.shape(), " has no pixels");
  }
  TF_RETURN_IF_ERROR(CheckBoxes(boxes, box_indices, images.dim_size(0)));
  TF_ASSIGN_OR_RETURN(Tensor * crops, NewOutput(context, 0, shape));
  if (crops->NumElements() == 0) return OkStatus();
  const Cropper cropper = {.rows = images.dim_size(1),
                           .columns = images.dim_size(2),
                           .channels = shape[3],
                           .crop_rows = shape[1],
                           .crop_columns = shape[2],
                           .is_nearest = AttrOf(*context, "method").s() == "nearest",
                           .outside_value = AttrOf(*context, "extrapolation_value").f()};
  const int64_t crop_size = StrideOf(*crops, 0);
  ParallelFor(shape[0], 4 * static_cast<double>(crop_size), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      cropper.Crop(images.data<float>() + box_indices.data<int32>()[i] * StrideOf(images, 0),
                   boxes.data<float>() + 4 * i, crops->data<float>() + i * crop_size);
    }
  });
  return OkStatus();
}

// A point of a crop that lies inside its image.
struct Point {
  int64_t box;
  int64_t row;  // In the crop.
  int64_t column;
  float down;  // The fractions of the way from the top left pixel to the bottom right one.
  float across;
  int64_t corners[2][2];  // Where those four pixels start in the batch of images.
  const float* grads;     // One for each channel.
};

// Input 0 is the gradient for the crops, and `box_ind` follows the boxes.
Status ForEachPoint(OpKernelContext* context, const Tensor& images, int boxes_index,
                    absl::FunctionRef<void(const Point&)> visit) {
  const Tensor& grads = context->input(0);
  const Tensor& boxes = context->input(boxes_index);
  const Tensor& box_indices = context->input(boxes_index + 1);
  TF_RETURN_IF_ERROR(CheckBoxes(boxes, box_indices, images.dim_size(0)));
  if (grads.NumElements() == 0 || images.NumElements() == 0) return OkStatus();
  const bool is_nearest = AttrOf(*context, "method").s() == "nearest";
  const int64_t channels = images.dim_size(3);
  const float* next = grads.data<float>();
  for (int64_t i = 0; i < grads.dim_size(0); ++i) {
    const float* const box = boxes.data<float>() + 4 * i;
    const int64_t image = box_indices.data<int32>()[i] * StrideOf(images, 0);
    const auto at = [&](int64_t y, int64_t x) {
      return image + (y * images.dim_size(2) + x) * channels;
    };
    const std::vector<Sample> ys =
        SampleAxis(box[0], box[2], images.dim_size(1), grads.dim_size(1), is_nearest);
    const std::vector<Sample> xs =
        SampleAxis(box[1], box[3], images.dim_size(2), grads.dim_size(2), is_nearest);
    for (int64_t row = 0; row < std::ssize(ys); ++row) {
      for (int64_t column = 0; column < std::ssize(xs); ++column, next += channels) {
        const Sample& y = ys[row];
        const Sample& x = xs[column];
        if (!y.is_inside || !x.is_inside) continue;
        visit({i,
               row,
               column,
               y.fraction,
               x.fraction,
               {{at(y.before, x.before), at(y.before, x.after)},
                {at(y.after, x.before), at(y.after, x.after)}},
               next});
      }
    }
  }
  return OkStatus();
}

Status ImageGradient(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape spelled, SpelledImageShape(context->input(3)));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      CroppedImageShape(context->input(0).shape(), spelled,
                                        context->input(1).shape(), context->input(2).shape()));
  TF_ASSIGN_OR_RETURN(const Tensor* zeros, NewFilledOutput(context, 0, shape));
  TF_ASSIGN_OR_RETURN(Tensor sums, ConvertedTo(context, *zeros,
                                               zeros->dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT));
  const int64_t channels = shape[3];
  const auto add = [&](const Point& point) {
    for (const int y : {0, 1}) {
      for (const int x : {0, 1}) {
        const float down = y == 0 ? 1 - point.down : point.down;
        const float across = x == 0 ? 1 - point.across : point.across;
        if (down == 0 || across == 0) continue;
        DispatchType<FloatTypes>(sums.dtype(), [&]<typename T>() {
          T* const pixel = sums.data<T>() + point.corners[y][x];
          for (int64_t c = 0; c < channels; ++c) pixel[c] += point.grads[c] * down * across;
        });
      }
    }
  };
  TF_RETURN_IF_ERROR(ForEachPoint(context, sums, 1, add));
  return SetConvertedOutput(context, 0, sums);
}

Status BoxesGradient(OpKernelContext* context) {
  const Tensor& grads = context->input(0);
  TF_RETURN_IF_ERROR(CroppedImageShape(grads.shape(), context->input(1).shape(),
                                       context->input(2).shape(), context->input(3).shape())
                         .status());
  TF_ASSIGN_OR_RETURN(const Tensor images, ConvertedTo(context, context->input(1), DT_FLOAT));
  TF_ASSIGN_OR_RETURN(Tensor * sums, NewFilledOutput(context, 0, context->input(2).shape()));
  return ForEachPoint(context, images, 2, [&](const Point& point) {
    float slopes[2] = {};  // For moving down, and for moving across, by a pixel.
    for (int64_t c = 0; c < images.dim_size(3); ++c) {
      const auto at = [&](int y, int x) { return images.data<float>()[point.corners[y][x] + c]; };
      slopes[0] += point.grads[c] * Between(at(1, 0) - at(0, 0), at(1, 1) - at(0, 1), point.across);
      slopes[1] += point.grads[c] * Between(at(0, 1) - at(0, 0), at(1, 1) - at(1, 0), point.down);
    }
    float* const box = sums->data<float>() + 4 * point.box;
    for (const int axis : {0, 1}) {
      const auto last = static_cast<float>(grads.dim_size(axis + 1) - 1);
      const float share =
          last > 0 ? static_cast<float>(axis == 0 ? point.row : point.column) / last : 0.5F;
      const float slope = slopes[axis] * static_cast<float>(images.dim_size(axis + 1) - 1);
      box[axis] += slope * (1 - share);
      box[axis + 2] += slope * share;
    }
  });
}

REGISTER_CPU_FUNCTION(CropAndResize, "CropAndResize");
REGISTER_CPU_FUNCTION(ImageGradient, "CropAndResizeGradImage");
REGISTER_CPU_FUNCTION(BoxesGradient, "CropAndResizeGradBoxes");

}  // namespace
}  // namespace graphrun
