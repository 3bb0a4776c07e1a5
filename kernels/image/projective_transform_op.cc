// Warps images by projective maps, which lead from each output pixel to a point of the input.
// Points are computed in float, as in TensorFlow: a different rounding would read different pixels.
#include <cmath>
#include <optional>

#include "kernels/image/axis_sampler.h"
#include "kernels/scalars.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// What lies outside the image.
enum class Surroundings { kConstant, kNearest, kReflect, kWrap };

StatusOr<Surroundings> ParseSurroundings(const std::string& fill_mode) {
  if (fill_mode == "CONSTANT") return Surroundings::kConstant;
  if (fill_mode == "NEAREST") return Surroundings::kNearest;
  if (fill_mode == "REFLECT") return Surroundings::kReflect;
  if (fill_mode == "WRAP") return Surroundings::kWrap;
  return errors::InvalidArgument("fill_mode must be CONSTANT, NEAREST, REFLECT or WRAP, found '",
                                 fill_mode, "'");
}

// The coordinate inside an axis of `length` pixels that stands for `position`.
float FoldInside(Surroundings surroundings, float position, int64_t length) {
  const auto size = static_cast<float>(length);
  const float last = size - 1;
  if (surroundings == Surroundings::kConstant || (position >= 0 && position <= last)) {
    return position;
  }
  if (length <= 1) return 0;
  if (surroundings == Surroundings::kReflect) {
    position = std::fmod(position, 2 * size);
    if (position < -size) position += 2 * size;
    if (position < 0) position = -position - 1;
    if (position >= size) position = 2 * size - position - 1;
  } else if (surroundings == Surroundings::kWrap) {
    // TensorFlow counts the periods as if they were a pixel shorter.
    position -= size * (std::trunc(position / last) - (position < 0 ? 1 : 0));
  }
  return std::clamp(position, 0.0F, last);
}

// One image of a batch, and the pixel that stands for all outside it.
class SurroundedImage {
 public:
  SurroundedImage(const Tensor& images, int64_t index, const Tensor& outside)
      : images_(images), index_(index), outside_(outside) {}

  // The coordinates are whole, or not finite.
  const void* At(float row, float column) const {
    const int64_t height = images_.dim_size(kHeightAxis);
    const int64_t width = images_.dim_size(kWidthAxis);
    const bool is_inside = row >= 0 && row < static_cast<double>(height) && column >= 0 &&
                           column < static_cast<double>(width);
    if (!is_inside) return outside_.data();
    const int64_t pixel =
        (index_ * height + static_cast<int64_t>(row)) * width + static_cast<int64_t>(column);
    return ElementAt(images_, pixel * outside_.NumElements());
  }

  // For images of float.
  void Interpolate(float y, float x, float* out) const {
    const float top = std::floor(y);
    const float left = std::floor(x);
    const auto add_row = [&](float row, float weight) {
      const auto* const first = static_cast<const float*>(At(row, left));
      const auto* const second = static_cast<const float*>(At(row, left + 1));
      for (int64_t c = 0; c < outside_.NumElements(); ++c) {
        out[c] += weight * ((left + 1 - x) * first[c] + (x - left) * second[c]);
      }
    };
    std::fill_n(out, outside_.NumElements(), 0.0F);
    add_row(top, top + 1 - y);
    add_row(top + 1, y - top);
  }

 private:
  const Tensor& images_;
  int64_t index_;
  const Tensor& outside_;
};

class ProjectiveTransformOp final : public OpKernel {
 public:
  explicit ProjectiveTransformOp(OpKernelConstruction* context) : OpKernel(context) {
    const std::string& interpolation = node().attrs.at("interpolation").s();
    is_bilinear_ = interpolation == "BILINEAR";
    OP_REQUIRES(context, is_bilinear_ || interpolation == "NEAREST",
                errors::InvalidArgument("interpolation must be NEAREST or BILINEAR, found '",
                                        interpolation, "'"));
    OP_REQUIRES_VALUE(surroundings_, context, ParseSurroundings(node().attrs.at("fill_mode").s()));
  }

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  Status Run(OpKernelContext* context) const {
    const Tensor& transforms = context->input(1);
    TF_ASSIGN_OR_RETURN(
        const SymbolicShape shape,
        ProjectedShape(context->input(0).shape(), transforms.shape(), context->input(2)));
    const DataType dtype = is_bilinear_ ? DT_FLOAT : output_type(0);
    TF_ASSIGN_OR_RETURN(const Tensor images, ConvertedTo(context, context->input(0), dtype));
    TF_ASSIGN_OR_RETURN(const Tensor outside, OutsidePixel(context, shape[kChannelAxis], dtype));
    Tensor result;
    TF_RETURN_IF_ERROR(context->allocate_temp(dtype, shape.ToTensorShape(), &result));
    const int64_t rows = result.NumElements() == 0 ? 0 : shape[0] * shape[kHeightAxis];
    ParallelFor(rows, 20 * static_cast<double>(StrideOf(result, kHeightAxis)),
                [&](int64_t begin, int64_t end) {
                  for (int64_t row = begin; row < end; ++row) {
                    WarpRow(images, transforms, outside, row, &result);
                  }
                });
    return SetConvertedOutput(context, 0, result);
  }

  // The fill value is first rounded to the images' own dtype.
  StatusOr<Tensor> OutsidePixel(OpKernelContext* context, int64_t channels, DataType dtype) const {
    float fill_value = 0;
    if (num_inputs() > 3) {
      TF_ASSIGN_OR_RETURN(fill_value, ScalarInput<float>(context, 3, "fill_value"));
    }
    Tensor pixel;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, {channels}, &pixel));
    std::fill_n(pixel.data<float>(), channels, fill_value);
    TF_ASSIGN_OR_RETURN(const Tensor rounded, ConvertedTo(context, pixel, output_type(0)));
    return ConvertedTo(context, rounded, dtype);
  }

  // `row` counts through the rows of all images.
  void WarpRow(const Tensor& images, const Tensor& transforms, const Tensor& outside, int64_t row,
               Tensor* result) const {
    const int64_t index = row / result->dim_size(kHeightAxis);
    const int64_t width = result->dim_size(kWidthAxis);
    const int64_t channels = outside.NumElements();
    const SurroundedImage image(images, index, outside);
    const float* const map =
        transforms.data<float>() + (transforms.dim_size(0) > 1 ? 8 * index : 0);
    const auto v = static_cast<float>(row % result->dim_size(kHeightAxis));
    for (int64_t column = 0; column < width; ++column) {
      void* const out = ElementAt(*result, (row * width + column) * channels);
      const auto u = static_cast<float>(column);
      const float depth = map[6] * u + map[7] * v + 1;
      if (depth == 0) {
        CopyElements(images.dtype(), outside.data(), out, channels);
        continue;
      }
      const float x = FoldInside(surroundings_, (map[0] * u + map[1] * v + map[2]) / depth,
                                 images.dim_size(kWidthAxis));
      const float y = FoldInside(surroundings_, (map[3] * u + map[4] * v + map[5]) / depth,
                                 images.dim_size(kHeightAxis));
      if (is_bilinear_) {
        image.Interpolate(y, x, static_cast<float*>(out));
      } else {
        CopyElements(images.dtype(), image.At(std::round(y), std::round(x)), out, channels);
      }
    }
  }

  bool is_bilinear_ = false;
  Surroundings surroundings_ = Surroundings::kConstant;
};

REGISTER_KERNEL_BUILDER(Name("ImageProjectiveTransformV2").Device(DEVICE_CPU),
                        ProjectiveTransformOp);
REGISTER_KERNEL_BUILDER(Name("ImageProjectiveTransformV3").Device(DEVICE_CPU),
                        ProjectiveTransformOp);

}  // namespace
}  // namespace graphrun
