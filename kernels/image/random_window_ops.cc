// Kernels that pick a window of an image by chance. They round where TensorFlow does, and so pick
// its very windows.
#include <limits>
#include <optional>

#include "kernels/check_cancellation.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/random/random_source.h"
#include "kernels/random/variates.h"
#include "kernels/scalars.h"
#include "ops/image/window_shapes.h"

namespace graphrun {
namespace {

Status CropByChance(OpKernelContext* context, const RandomSource& source) {
  const Tensor& image = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, RandomCropShape(image.shape(), context->input(1)));
  if (shape[0] > image.dim_size(0) || shape[1] > image.dim_size(1))
    return errors::FailedPrecondition("an image ", image.shape(), " has no crop of shape ", shape);
  TF_ASSIGN_OR_RETURN(const Philox stream, source.Take(context, 1));
  PhiloxWords words(stream);
  StridedView crop(image.shape());
  for (const int axis : {1, 0}) {
    const uint64_t slack = image.dim_size(axis) - shape[axis];
    if (slack > 0) crop.Slice(axis, static_cast<int64_t>(words.Next() % (slack + 1)), shape[axis]);
  }
  return SetOutputToView(context, 0, shape, image, crop);
}

struct PixelWindow {
  float Area() const { return static_cast<float>((bottom - top) * (right - left)); }

  // Whether it has at least this share of an object that has pixels.
  bool Covers(const PixelWindow& object, float share) const {
    const int64_t rows = std::min(bottom, object.bottom) - std::max(top, object.top);
    const int64_t columns = std::min(right, object.right) - std::max(left, object.left);
    const float common = rows < 0 || columns < 0 ? 0 : static_cast<float>(rows * columns);
    return object.Area() >= 1 && common / object.Area() >= share;
  }

  int64_t top;
  int64_t left;
  int64_t bottom;
  int64_t right;
};

// To the nearest, and no further than any image reaches.
int64_t NearestPixel(float length) { return std::lrint(std::min(0x1p31F, length)); }

// One whose width is `aspect` times its height, and that has a share of the image within `areas`.
// Absent if the rounding to pixels leaves none.
std::optional<PixelWindow> ProposeWindow(PhiloxWords& words, const PixelWindow& image, float aspect,
                                         const std::vector<float>& areas) {
  if (image.Area() == 0 || areas[0] > areas[1] || !(aspect > 0)) return std::nullopt;
  const float least = areas[0] * static_cast<float>(image.right) * static_cast<float>(image.bottom);
  const float most = areas[1] * static_cast<float>(image.right) * static_cast<float>(image.bottom);
  const auto width_of = [aspect](int64_t rows) {
    return NearestPixel(static_cast<float>(rows) * aspect);
  };
  const auto area_of = [&](int64_t rows) { return static_cast<float>(rows * width_of(rows)); };
  const auto below = [&words](int64_t limit) -> int64_t {
    return limit > 0 ? NextBelow(words, static_cast<uint32_t>(limit)) : 0;
  };

  int64_t tallest = NearestPixel(std::sqrt(most / aspect));
  if (width_of(tallest) > image.right) {
    tallest = static_cast<int64_t>((static_cast<double>(image.right) + 0.5 - 1e-7F) / aspect);
    if (width_of(tallest) > image.right) --tallest;
  }
  tallest = std::min(tallest, image.bottom);
  int64_t height = std::min(NearestPixel(std::sqrt(least / aspect)), tallest);
  if (height < tallest) height += below(tallest - height + 1);
  if (area_of(height) < least) ++height;
  if (area_of(height) > most) --height;
  const int64_t width = width_of(height);
  if (area_of(height) < least || area_of(height) > most || std::min(width, height) <= 0 ||
      width > image.right || height > image.bottom) {
    return std::nullopt;
  }
  const int64_t top = below(image.bottom - height);
  const int64_t left = below(image.right - width);
  return PixelWindow{top, left, top + height, left + width};
}

class DistortedBoxOp final : public OpKernel {
 public:
  explicit DistortedBoxOp(OpKernelConstruction* context) : OpKernel(context), source_(context) {
    OP_REQUIRES_OK(context, context->GetAttr("aspect_ratio_range", &aspects_));
    OP_REQUIRES_OK(context, context->GetAttr("area_range", &areas_));
    OP_REQUIRES_OK(context, context->GetAttr("max_attempts", &attempts_));
    const auto is_range = [](const std::vector<float>& ends, float highest) {
      return ends.size() == 2 && ends[0] > 0 && ends[1] > 0 && std::ranges::max(ends) <= highest;
    };
    OP_REQUIRES(context, is_range(aspects_, std::numeric_limits<float>::max()),
                errors::InvalidArgument("aspect_ratio_range must be two positive numbers"));
    OP_REQUIRES(context, is_range(areas_, 1),
                errors::InvalidArgument("area_range must be two numbers in (0, 1]"));
    OP_REQUIRES(context, attempts_ > 0,
                errors::InvalidArgument("max_attempts must be positive, found ", attempts_));
  }

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  Status Run(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const SymbolicShapes shapes,
                        DistortedBoxShapes(context->input(0).shape(), context->input(1).shape()));
    const Dims size = IntegerValues(context->input(0));
    TF_RETURN_IF_ERROR(
        CheckIndexRange("image_size", DimsView(size).first(2), std::numeric_limits<int32>::max()));
    TF_ASSIGN_OR_RETURN(const PixelWindow window, Pick(context, {0, 0, size[0], size[1]}));

    const Dims begin = {window.top, window.left, 0};
    const Dims extent = {window.bottom - window.top, window.right - window.left, -1};
    TF_RETURN_IF_ERROR(SetConvertedOutput(context, 0, Tensor::FromValues<int64>({3}, begin)));
    TF_RETURN_IF_ERROR(SetConvertedOutput(context, 1, Tensor::FromValues<int64>({3}, extent)));
    TF_ASSIGN_OR_RETURN(Tensor * box, NewOutput(context, 2, shapes[2]));
    const Dims edges = {window.top, window.left, window.bottom, window.right};
    for (int i = 0; i < 4; ++i)
      box->data<float>()[i] = static_cast<float>(edges[i]) / static_cast<float>(size[i % 2]);
    return OkStatus();
  }

  // The first proposal that covers enough of some object, or else the whole image.
  StatusOr<PixelWindow> Pick(OpKernelContext* context, const PixelWindow& image) const {
    TF_ASSIGN_OR_RETURN(const float share,
                        num_inputs() > 2 ? ScalarInput<float>(context, 2, "min_object_covered")
                                         : node().attrs.at("min_object_covered").f());
    if (!(share >= 0))
      return errors::InvalidArgument("min_object_covered must be at least 0, found ", share);
    TF_ASSIGN_OR_RETURN(const std::vector<PixelWindow> objects, Objects(context->input(1), image));
    TF_ASSIGN_OR_RETURN(const Philox stream, source_.Take(context, attempts_));
    PhiloxWords words(stream);
    for (int32 attempt = 0; attempt < attempts_; ++attempt) {
      TF_RETURN_IF_ERROR(CheckCancellation(context, attempt));
      const float aspect = NextFraction<float>(words) * (aspects_[1] - aspects_[0]) + aspects_[0];
      const std::optional<PixelWindow> window = ProposeWindow(words, image, aspect, areas_);
      const auto is_covered = [&](const PixelWindow& object) {
        return window->Covers(object, share);
      };
      if (window && std::ranges::any_of(objects, is_covered)) return *window;
    }
    return image;
  }

  StatusOr<std::vector<PixelWindow>> Objects(const Tensor& boxes, const PixelWindow& image) const {
    const absl::Span<const float> edges = boxes.values<float>();
    for (const float edge : edges) {
      if (edge >= 0 && edge <= 1) continue;
      return errors::InvalidArgument("bounding_boxes must be in [0, 1], found ", edge);
    }
    const auto pixel = [&](size_t i) {
      return static_cast<int64_t>(edges[i] *
                                  static_cast<float>(i % 2 == 0 ? image.bottom : image.right));
    };
    std::vector<PixelWindow> objects;
    for (size_t i = 0; i < edges.size(); i += 4)
      objects.push_back({pixel(i), pixel(i + 1), pixel(i + 2), pixel(i + 3)});
    if (!objects.empty()) return objects;
    if (node().attrs.at("use_image_if_no_bounding_boxes").b()) return std::vector{image};
    return errors::InvalidArgument("there are no boxes; set use_image_if_no_bounding_boxes");
  }

  const RandomSource source_;
  std::vector<float> aspects_;
  std::vector<float> areas_;
  int32 attempts_ = 0;
};

REGISTER_KERNEL_BUILDER(Name("RandomCrop").Device(DEVICE_CPU), RandomKernel<CropByChance>);
REGISTER_KERNEL_BUILDER(Name("SampleDistortedBoundingBox").Device(DEVICE_CPU), DistortedBoxOp);
REGISTER_KERNEL_BUILDER(Name("SampleDistortedBoundingBoxV2").Device(DEVICE_CPU), DistortedBoxOp);
REGISTER_KERNEL_BUILDER(Name("StatelessSampleDistortedBoundingBox").Device(DEVICE_CPU),
                        DistortedBoxOp);

}  // namespace
}  // namespace graphrun
