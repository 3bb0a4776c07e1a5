#include "runtime/io/image/image_feed.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/image/codec_support.h"
#include "runtime/io/image/picture.h"
#include "runtime/io/number.h"
#include "runtime/io/plain_file.h"

namespace graphrun {
namespace {

// How an input holds an image.
struct Layout {
  // The input's axes: batch, height, width, channels, or 'F' for the last three flattened.
  std::string_view axes;
  int64_t batch = 1;
  int64_t height = kUnknownDim;
  int64_t width = kUnknownDim;
  int64_t channels = 1;
};

bool IsChannelCount(int64_t size) { return size == 1 || size == 3 || size == 4; }

std::string_view GuessAxes(const PartialTensorShape& shape) {
  const DimsView sizes = shape.dim_sizes();
  if (shape.unknown_rank()) return "NHWC";
  if (sizes.empty() || sizes.size() > 4) return "";
  const bool may_end_in_channels = IsChannelCount(sizes.back()) || sizes.back() == kUnknownDim;
  const bool may_start_with_batch = sizes[0] == kUnknownDim || sizes[0] == 1;
  switch (sizes.size()) {
    case 4:
      if (IsChannelCount(sizes[1]) && !IsChannelCount(sizes[3])) return "NCHW";
      return may_end_in_channels ? "NHWC" : "";
    case 3:
      if (IsChannelCount(sizes[0]) && !IsChannelCount(sizes[2])) return "CHW";
      return may_end_in_channels ? "HWC" : "NHW";
    case 2:
      return may_start_with_batch && sizes[1] != kUnknownDim ? "NF" : "HW";
    default:
      return "F";
  }
}

// Of the size that was asked for, or else square.
bool Unflatten(int64_t count, const ImageFeedOptions& options, Layout& layout) {
  for (const int64_t channels : {1, 3}) {
    const int64_t side = std::llround(std::sqrt(static_cast<double>(count) / channels));
    layout.height = options.height > 0 ? options.height : side;
    layout.width = options.width > 0 ? options.width : side;
    layout.channels = channels;
    if (TensorShape({layout.height, layout.width, channels}).num_elements() == count) return true;
  }
  return false;
}

StatusOr<Layout> ChooseLayout(const PartialTensorShape& shape, const ImageFeedOptions& options) {
  Layout layout{GuessAxes(shape)};
  bool fits = !layout.axes.empty();
  for (size_t axis = 0; axis < layout.axes.size(); ++axis) {
    const int64_t size = shape.unknown_rank() ? kUnknownDim : shape.dim_sizes()[axis];
    const char role = layout.axes[axis];
    if (role == 'N') layout.batch = size == kUnknownDim ? 1 : size;
    if (role == 'H') layout.height = size == kUnknownDim ? options.height : size;
    if (role == 'W') layout.width = size == kUnknownDim ? options.width : size;
    if (role == 'C') layout.channels = size == kUnknownDim ? 3 : size;
    if (role == 'F') fits = size > 0 && Unflatten(size, options, layout);
  }
  if (!fits) return errors::InvalidArgument("the input's shape, ", shape, ", is not an image's");
  if (options.height > 0 && (layout.height != options.height || layout.width != options.width)) {
    return errors::InvalidArgument("the input's shape is ", shape, ", so the image cannot be ",
                                   options.height, " high and ", options.width, " wide");
  }
  return layout;
}

TensorShape ShapeOf(const Layout& layout) {
  const int64_t sizes[] = {layout.batch, layout.height, layout.width, layout.channels,
                           layout.height * layout.width * layout.channels};
  TensorShape shape;
  for (const char role : layout.axes) shape.AddDim(sizes[std::string_view("NHWCF").find(role)]);
  return shape;
}

StatusOr<std::vector<double>> ForEachChannel(std::string_view what, std::vector<double> values,
                                             double fallback, int64_t channels) {
  if (values.size() <= 1) values.resize(channels, values.empty() ? fallback : double{values[0]});
  if (std::ssize(values) == channels) return values;
  return errors::InvalidArgument("the ", what, " has ", values.size(),
                                 " values, but the input has ", channels,
                                 channels == 1 ? " channel" : " channels");
}

// `pixels` is float, and has the layout's height, width and channels.
StatusOr<Tensor> Arrange(const Tensor& pixels, const Layout& layout, DataType dtype,
                         const ImageFeedOptions& options) {
  const int64_t channels = layout.channels;
  TF_ASSIGN_OR_RETURN(const auto mean, ForEachChannel("mean", options.mean, 0, channels));
  TF_ASSIGN_OR_RETURN(const auto scale, ForEachChannel("scale", options.scale, 1, channels));
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(dtype, ShapeOf(layout)));
  const int64_t area = layout.height * layout.width;
  const bool is_planar = layout.axes.ends_with("CHW");
  const bool is_floating = DataTypeIsFloating(dtype);
  const int64_t step = is_planar ? 1 : channels;
  for (int64_t plane = 0; plane < layout.batch * channels; ++plane) {
    const int64_t channel = plane % channels;
    const int64_t source = options.bgr && channels >= 3 && channel < 3 ? 2 - channel : channel;
    const float* const in = pixels.data<float>() + source;
    const int64_t start = is_planar ? plane * area : (plane - channel) * area + channel;
    float* const floats = dtype == DT_FLOAT ? result.data<float>() + start : nullptr;
    for (int64_t pixel = 0; pixel < area; ++pixel) {
      const double value = (in[pixel * channels] - mean[channel]) * scale[channel];
      if (floats != nullptr && std::abs(value) <= std::numeric_limits<float>::max()) {
        floats[pixel * step] = static_cast<float>(value);
      } else if (!SetNumber(result, start + pixel * step,
                            is_floating ? value : std::floor(value + 0.5))) {
        return errors::InvalidArgument("with this mean and scale a pixel becomes ", value,
                                       ", which does not fit ", DataTypePythonName(dtype));
      }
    }
  }
  return result;
}

// "from -1 to 1", over all channels. The mean and the scale must fit their number.
std::string RangeText(const ImageFeedOptions& options, int64_t channels) {
  const std::vector<double> mean = *ForEachChannel("mean", options.mean, 0, channels);
  const std::vector<double> scale = *ForEachChannel("scale", options.scale, 1, channels);
  std::vector<double> ends;
  for (int64_t i = 0; i < channels; ++i) {
    for (const double pixel : {0, 255}) ends.push_back((pixel - mean[i]) * scale[i]);
  }
  return absl::StrFormat("from %g to %g", std::ranges::min(ends), std::ranges::max(ends));
}

// Fills in the mean and the scale where the user gave neither. Returns the reason, to follow the
// range.
std::string ChooseRange(DataType dtype, ImageFeedOptions& options) {
  if (!DataTypeIsFloating(dtype) || !options.mean.empty() || !options.scale.empty()) return "";
  const PixelRange range = options.range.value_or(PixelRange());
  options.scale = {(range.high - range.low) / 255};
  options.mean = {-range.low / options.scale[0]};
  if (options.range) return StrCat(", which the graph rescales at '", range.node, "'");
  return ", since the graph shows no range; --mean and --scale choose another";
}

}  // namespace

bool HoldsBatchOfImages(const PartialTensorShape& shape) {
  return GuessAxes(shape).starts_with('N');
}

StatusOr<Tensor> DecodeImageFeed(std::string_view bytes, const FeedTarget& target,
                                 const ImageFeedOptions& options, const WarningHandler& note) {
  if (target.dtype == DT_STRING) {
    if (!options.mean.empty() || !options.scale.empty() || options.bgr || options.height > 0) {
      return errors::InvalidArgument(
          "the input takes the file as it is, so it cannot be resized, "
          "scaled or reordered");
    }
    if (note)
      note(StrCat("fed '", target.name, "' the file's bytes, for the graph to decode and scale"));
    const Dims ones(std::max(target.shape.dims(), 0), 1);
    return Tensor::Scalar(tstring(bytes)).Reshaped(TensorShape(ones));
  }
  const DataType dtype = target.dtype == DT_INVALID ? DT_FLOAT : target.dtype;
  if (!HoldsNumbers(dtype) || dtype == DT_BOOL) {
    return errors::InvalidArgument("an input of type ", dtype, " cannot take an image");
  }
  TF_ASSIGN_OR_RETURN(Layout layout, ChooseLayout(target.shape, options));
  const bool is_size_open = layout.height == kUnknownDim || layout.width == kUnknownDim;
  const int ratio = is_size_open ? 1 : ShrinkingRatio(bytes, std::max(layout.height, layout.width));
  TF_ASSIGN_OR_RETURN(const Tensor picture,
                      DecodePicture(bytes, static_cast<int>(layout.channels), ratio));
  if (layout.height == kUnknownDim) layout.height = picture.dim_size(0);
  if (layout.width == kUnknownDim) layout.width = picture.dim_size(1);
  TF_RETURN_IF_ERROR(CheckImageSize({layout.batch, layout.height, layout.width, layout.channels}));
  TF_ASSIGN_OR_RETURN(const Tensor pixels, ResizePicture(picture, layout.height, layout.width));

  ImageFeedOptions chosen = options;
  const std::string reason = ChooseRange(dtype, chosen);
  TF_ASSIGN_OR_RETURN(Tensor result, Arrange(pixels, layout, dtype, chosen));
  if (note) {
    const auto [height, width] = OriginalSize(bytes, picture);
    note(StrCat("fed '", target.name, "' a ", width, " x ", height, " image as ",
                FormatType(dtype, result.shape()), ", ", RangeText(chosen, layout.channels), reason,
                is_size_open ? "; --resize chooses another size" : ""));
  }
  return result;
}

StatusOr<Tensor> ReadImageFeed(const std::string& path, const FeedTarget& target,
                               const ImageFeedOptions& options, const WarningHandler& note) {
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(path));
  StatusOr<Tensor> tensor = DecodeImageFeed(file, target, options, note);
  TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "'", path, "'"));
  return tensor;
}

}  // namespace graphrun
