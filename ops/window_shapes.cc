#include "ops/window_shapes.h"

#include <algorithm>
#include <limits>

namespace graphrun {
namespace {

constexpr size_t kRank = 4;
constexpr int kBatch = 0;
constexpr int kChannels = 3;

// With attrs and window sizes within 32 bits, and inputs within 61, no arithmetic here overflows.
constexpr int64_t kMaxAttr = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxInput = int64_t{1} << 61;

bool IsKnown(int64_t size) { return size != kUnknownDim; }

const AttrValue* DeclaredAttr(const NodeInfo& node, std::string_view name) {
  return node.registration->def.FindAttr(name) != nullptr ? &node.attrs.at(name) : nullptr;
}

Status CheckList(std::string_view name, DimsView values, size_t length, int64_t minimum) {
  const auto in_range = [minimum](int64_t value) { return value >= minimum && value <= kMaxAttr; };
  if (values.size() == length && std::all_of(values.begin(), values.end(), in_range)) {
    return OkStatus();
  }
  return errors::InvalidArgument("'", name, "' must be ", length, " numbers from ", minimum, " to ",
                                 kMaxAttr, ", found [", StrJoin(values, ","), "]");
}

StatusOr<Dims> PerDimension(const NodeInfo& node, std::string_view name, bool channels_first) {
  const AttrValue* attr = DeclaredAttr(node, name);
  if (attr == nullptr) return Dims(kRank, 1);
  const DimsView values = attr->ints();
  TF_RETURN_IF_ERROR(CheckList(name, values, kRank, 1));
  return channels_first ? ToChannelsLast(values) : Dims(values.begin(), values.end());
}

Status ParseExplicitPadding(const NodeInfo& node, WindowAttrs* attrs) {
  attrs->pad_before = attrs->pad_after = Dims(kRank, 0);
  const AttrValue* attr = DeclaredAttr(node, "explicit_paddings");
  if (attrs->padding != Padding::kExplicit) {
    if (attr == nullptr || attr->size() == 0) return OkStatus();
    return errors::InvalidArgument("'explicit_paddings' must be empty unless padding is EXPLICIT");
  }
  TF_RETURN_IF_ERROR(CheckList("explicit_paddings", attr->ints(), 2 * kRank, 0));
  size_t side = 0;
  for (Dims* pads : {&attrs->pad_before, &attrs->pad_after}) {
    for (size_t i = 0; i < kRank; ++i) (*pads)[i] = attr->ints()[2 * i + side];
    if (attrs->channels_first) *pads = ToChannelsLast(*pads);
    if ((*pads)[kBatch] != 0 || (*pads)[kChannels] != 0) {
      return errors::InvalidArgument("the batch and the channels cannot be padded");
    }
    ++side;
  }
  return OkStatus();
}

Status CheckRank(std::string_view what, DimsView sizes) {
  if (sizes.size() == kRank) return OkStatus();
  return errors::InvalidArgument("the ", what, " must have rank 4, found shape ",
                                 DimsString(sizes));
}

StatusOr<WindowAxis> Slide(const WindowAttrs& attrs, int dimension, int64_t input, int64_t taps) {
  WindowAxis axis{input,
                  kUnknownDim,
                  taps,
                  attrs.strides[dimension],
                  attrs.dilations[dimension],
                  attrs.pad_before[dimension],
                  attrs.pad_after[dimension]};
  if (taps == 0 || taps > kMaxAttr || input > kMaxInput) {
    return errors::InvalidArgument("a window of ", taps, " cannot slide over a size of ", input);
  }
  if (!IsKnown(input)) return axis;
  const int64_t extent = (taps - 1) * axis.dilation + 1;
  if (attrs.padding == Padding::kSame) {
    axis.output = (input + axis.stride - 1) / axis.stride;
    const int64_t padding = std::max<int64_t>(0, (axis.output - 1) * axis.stride + extent - input);
    axis.pad_before = padding / 2;
    axis.pad_after = padding - axis.pad_before;
  } else if (IsKnown(taps)) {
    // A window that is only slightly too large gives an empty output, as in TensorFlow.
    const int64_t padded = input + axis.pad_before + axis.pad_after;
    axis.output = (padded - extent + axis.stride) / axis.stride;
    if (axis.output < 0) {
      return errors::InvalidArgument("a window of ", extent, " does not fit in a size of ", padded);
    }
  }
  return axis;
}

StatusOr<WindowShape> SlideOverImage(const WindowAttrs& attrs, DimsView input, int64_t rows,
                                     int64_t columns) {
  WindowShape shape;
  shape.batch = input[kBatch];
  shape.in_channels = shape.out_channels = shape.groups = input[kChannels];
  TF_ASSIGN_OR_RETURN(shape.axes[0], Slide(attrs, 1, input[1], rows));
  TF_ASSIGN_OR_RETURN(shape.axes[1], Slide(attrs, 2, input[2], columns));
  return shape;
}

StatusOr<WindowShape> SlideFilter(const WindowAttrs& attrs, DimsView input, DimsView filter) {
  TF_RETURN_IF_ERROR(CheckRank("input", input));
  TF_RETURN_IF_ERROR(CheckRank("filter", filter));
  for (const int dimension : {kBatch, kChannels}) {
    if (attrs.strides[dimension] == 1 && attrs.dilations[dimension] == 1) continue;
    return errors::Unimplemented("strides and dilations must be 1 for the batch and the channels");
  }
  return SlideOverImage(attrs, input, filter[0], filter[1]);
}

Status ChannelMismatch(DimsView input, DimsView filter) {
  return errors::InvalidArgument("the channels of input ", DimsString(input),
                                 " do not fit those of filter ", DimsString(filter));
}

Status CheckChannelPooling(const WindowAttrs& attrs, int64_t channels) {
  const int64_t window = attrs.ksize[kChannels];
  if (attrs.ksize[1] != 1 || attrs.ksize[2] != 1 || attrs.strides[1] != 1 ||
      attrs.strides[2] != 1 || attrs.padding == Padding::kExplicit) {
    return errors::Unimplemented("a window lies across pixels or across channels, not both");
  }
  if (attrs.strides[kChannels] != window || (IsKnown(channels) && channels % window != 0)) {
    return errors::Unimplemented("a window of ", window,
                                 " across channels must equal its stride and divide their number");
  }
  return OkStatus();
}

}  // namespace

StatusOr<WindowAttrs> WindowAttrs::Parse(const NodeInfo& node) {
  WindowAttrs attrs;
  const std::string& format = node.attrs.at("data_format").s();
  if (format == "NCHW_VECT_C") return errors::Unimplemented("the layout ", format, " is for GPUs");
  attrs.channels_first = format == "NCHW";
  const std::string& padding = node.attrs.at("padding").s();
  if (padding == "SAME") attrs.padding = Padding::kSame;
  if (padding == "EXPLICIT") attrs.padding = Padding::kExplicit;
  TF_ASSIGN_OR_RETURN(attrs.ksize, PerDimension(node, "ksize", attrs.channels_first));
  TF_ASSIGN_OR_RETURN(attrs.strides, PerDimension(node, "strides", attrs.channels_first));
  TF_ASSIGN_OR_RETURN(attrs.dilations, PerDimension(node, "dilations", attrs.channels_first));
  TF_RETURN_IF_ERROR(ParseExplicitPadding(node, &attrs));
  return attrs;
}

Dims ToChannelsLast(DimsView sizes) {
  Dims result(sizes.begin(), sizes.end());
  if (result.size() > 2) std::rotate(result.begin() + 1, result.begin() + 2, result.end());
  return result;
}

Dims ToChannelsFirst(DimsView sizes) {
  Dims result(sizes.begin(), sizes.end());
  if (result.size() > 2) std::rotate(result.begin() + 1, result.end() - 1, result.end());
  return result;
}

StatusOr<WindowShape> ConvolutionShape(const WindowAttrs& attrs, DimsView input, DimsView filter) {
  TF_ASSIGN_OR_RETURN(WindowShape shape, SlideFilter(attrs, input, filter));
  shape.out_channels = filter[3];
  shape.groups = 1;
  const int64_t group_size = filter[2];
  if (group_size == 0) return ChannelMismatch(input, filter);
  if (!IsKnown(group_size) || !IsKnown(shape.in_channels)) return shape;
  shape.groups = std::max<int64_t>(shape.in_channels / group_size, 1);
  if (shape.in_channels % group_size != 0 ||
      (IsKnown(shape.out_channels) && shape.out_channels % shape.groups != 0)) {
    return ChannelMismatch(input, filter);
  }
  return shape;
}

StatusOr<WindowShape> DepthwiseShape(const WindowAttrs& attrs, DimsView input, DimsView filter) {
  TF_ASSIGN_OR_RETURN(WindowShape shape, SlideFilter(attrs, input, filter));
  if (attrs.strides[1] != attrs.strides[2]) {
    return errors::InvalidArgument("rows and columns must have the same stride, found ",
                                   attrs.strides[1], " and ", attrs.strides[2]);
  }
  if (!IsKnown(shape.in_channels)) shape.in_channels = filter[2];
  if (IsKnown(filter[2]) && filter[2] != shape.in_channels) return ChannelMismatch(input, filter);
  shape.groups = shape.in_channels;
  shape.out_channels = PartialTensorShape({shape.in_channels, filter[3]}).num_elements();
  return shape;
}

StatusOr<WindowShape> BackpropInputShape(const WindowAttrs& attrs, DimsView input_sizes,
                                         DimsView filter, DimsView gradient) {
  TF_RETURN_IF_ERROR(CheckRank("filter", filter));
  TF_RETURN_IF_ERROR(CheckRank("gradient", gradient));
  Dims input(input_sizes.begin(), input_sizes.end());
  if (input.size() == 2) input = {gradient[kBatch], input[0], input[1], filter[2]};
  TF_ASSIGN_OR_RETURN(WindowShape shape, ConvolutionShape(attrs, input, filter));
  const PartialTensorShape output(shape.OutputDims());
  if (!output.IsCompatibleWith(PartialTensorShape(gradient))) {
    return errors::InvalidArgument("an input ", DimsString(input), " gives an output ", output,
                                   ", but the gradient is ", DimsString(gradient));
  }
  if (!IsKnown(shape.batch)) shape.batch = gradient[kBatch];
  return shape;
}

StatusOr<WindowShape> PoolShape(const WindowAttrs& attrs, DimsView input, bool may_pool_channels) {
  TF_RETURN_IF_ERROR(CheckRank("input", input));
  if (attrs.ksize[kBatch] != 1 || attrs.strides[kBatch] != 1) {
    return errors::Unimplemented("a window cannot lie across the batch");
  }
  for (const int dimension : {1, 2}) {
    const int64_t padding = std::max(attrs.pad_before[dimension], attrs.pad_after[dimension]);
    if (padding < attrs.ksize[dimension]) continue;
    return errors::InvalidArgument("a padding of ", padding, " must be less than the window of ",
                                   attrs.ksize[dimension]);
  }
  TF_ASSIGN_OR_RETURN(WindowShape shape,
                      SlideOverImage(attrs, input, attrs.ksize[1], attrs.ksize[2]));
  if (attrs.ksize[kChannels] == 1) return shape;
  if (!may_pool_channels) return errors::Unimplemented("the window cannot lie across channels");
  TF_RETURN_IF_ERROR(CheckChannelPooling(attrs, shape.in_channels));
  if (IsKnown(shape.in_channels)) shape.out_channels /= attrs.ksize[kChannels];
  return shape;
}

}  // namespace graphrun
