#include "ops/nn/window_shapes.h"

#include <algorithm>
#include <limits>

#include "ops/symbolic_shape.h"

namespace graphrun {
namespace {

constexpr int kBatch = 0;

// With attrs and window sizes within 32 bits, and inputs within 61, no arithmetic here overflows.
constexpr int64_t kMaxAttr = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxInput = int64_t{1} << 61;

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

StatusOr<Dims> PerDimension(const WindowAttrs& attrs, std::string_view name, DimsView values) {
  TF_RETURN_IF_ERROR(CheckList(name, values, attrs.rank, 1));
  return attrs.channels_first ? ToChannelsLast(values) : Dims(values.begin(), values.end());
}

StatusOr<Dims> PerDimension(const WindowAttrs& attrs, std::string_view name, const NodeInfo& node) {
  const AttrValue* attr = DeclaredAttr(node, name);
  return attr == nullptr ? Dims(attrs.rank, 1) : PerDimension(attrs, name, attr->ints());
}

Status ParseExplicitPadding(const NodeInfo& node, WindowAttrs* attrs) {
  attrs->pad_before = attrs->pad_after = Dims(attrs->rank, 0);
  const AttrValue* attr = DeclaredAttr(node, "explicit_paddings");
  if (attrs->padding != Padding::kExplicit) {
    if (attr == nullptr || attr->size() == 0) return OkStatus();
    return errors::InvalidArgument("'explicit_paddings' must be empty unless padding is EXPLICIT");
  }
  TF_RETURN_IF_ERROR(CheckList("explicit_paddings", attr->ints(), 2 * attrs->rank, 0));
  size_t side = 0;
  for (Dims* pads : {&attrs->pad_before, &attrs->pad_after}) {
    for (int i = 0; i < attrs->rank; ++i) (*pads)[i] = attr->ints()[2 * i + side];
    if (attrs->channels_first) *pads = ToChannelsLast(*pads);
    if ((*pads)[kBatch] != 0 || pads->back() != 0) {
      return errors::InvalidArgument("the batch and the channels cannot be padded");
    }
    ++side;
  }
  return OkStatus();
}

Status CheckRank(const WindowAttrs& attrs, std::string_view what, DimsView sizes) {
  if (std::ssize(sizes) == attrs.rank) return OkStatus();
  return errors::InvalidArgument("the ", what, " must have rank ", attrs.rank, ", found shape ",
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
  if (!IsKnownSize(input)) return axis;
  const int64_t extent = (taps - 1) * axis.dilation + 1;
  if (attrs.padding == Padding::kSame) {
    axis.output = (input + axis.stride - 1) / axis.stride;
    const int64_t padding = std::max<int64_t>(0, (axis.output - 1) * axis.stride + extent - input);
    axis.pad_before = padding / 2;
    axis.pad_after = padding - axis.pad_before;
  } else if (IsKnownSize(taps)) {
    // A window that is only slightly too large gives an empty output, as in TensorFlow.
    const int64_t padded = input + axis.pad_before + axis.pad_after;
    axis.output = (padded - extent + axis.stride) / axis.stride;
    if (axis.output < 0) {
      return errors::InvalidArgument("a window of ", extent, " does not fit in a size of ", padded);
    }
  }
  return axis;
}

// `taps` starts with the window's size along each axis of the image.
StatusOr<WindowShape> SlideOverImage(const WindowAttrs& attrs, DimsView input, DimsView taps) {
  WindowShape shape;
  shape.batch = input[kBatch];
  shape.in_channels = shape.out_channels = shape.groups = input.back();
  const auto slide = [&](int dimension) {
    return Slide(attrs, dimension, input[dimension], taps[dimension - 1]);
  };
  if (attrs.rank == 5) {
    TF_ASSIGN_OR_RETURN(shape.planes, slide(1));
  }
  TF_ASSIGN_OR_RETURN(shape.axes[0], slide(attrs.rank - 3));
  TF_ASSIGN_OR_RETURN(shape.axes[1], slide(attrs.rank - 2));
  return shape;
}

StatusOr<WindowShape> SlideFilter(const WindowAttrs& attrs, DimsView input, DimsView filter) {
  TF_RETURN_IF_ERROR(CheckRank(attrs, "input", input));
  TF_RETURN_IF_ERROR(CheckRank(attrs, "filter", filter));
  for (const int dimension : {kBatch, attrs.rank - 1}) {
    if (attrs.strides[dimension] == 1 && attrs.dilations[dimension] == 1) continue;
    return errors::Unimplemented("strides and dilations must be 1 for the batch and the channels");
  }
  return SlideOverImage(attrs, input, filter);
}

Status ChannelMismatch(DimsView input, DimsView filter) {
  return errors::InvalidArgument("the channels of input ", DimsString(input),
                                 " do not fit those of filter ", DimsString(filter));
}

Status CheckChannelPooling(const WindowAttrs& attrs, int64_t channels) {
  const int64_t window = attrs.ksize.back();
  if (attrs.ksize[1] != 1 || attrs.ksize[2] != 1 || attrs.strides[1] != 1 ||
      attrs.strides[2] != 1 || attrs.padding == Padding::kExplicit) {
    return errors::Unimplemented("a window lies across pixels or across channels, not both");
  }
  if (attrs.strides.back() != window || (IsKnownSize(channels) && channels % window != 0)) {
    return errors::Unimplemented("a window of ", window,
                                 " across channels must equal its stride and divide their number");
  }
  return OkStatus();
}

}  // namespace

StatusOr<WindowAttrs> WindowAttrs::Parse(const NodeInfo& node) {
  WindowAttrs attrs;
  if (node.op.find("3D") != std::string::npos || node.op == "ExtractVolumePatches") attrs.rank = 5;
  if (const AttrValue* format = DeclaredAttr(node, "data_format")) {
    if (format->s() == "NCHW_VECT_C") {
      return errors::Unimplemented("the layout ", format->s(), " is for GPUs");
    }
    attrs.channels_first = format->s().starts_with("NC");
  }
  const std::string& padding = node.attrs.at("padding").s();
  if (padding == "SAME") attrs.padding = Padding::kSame;
  if (padding == "EXPLICIT") attrs.padding = Padding::kExplicit;
  const char* const ksize = DeclaredAttr(node, "ksizes") != nullptr ? "ksizes" : "ksize";
  const char* const dilations = DeclaredAttr(node, "rates") != nullptr ? "rates" : "dilations";
  TF_ASSIGN_OR_RETURN(attrs.ksize, PerDimension(attrs, ksize, node));
  TF_ASSIGN_OR_RETURN(attrs.strides, PerDimension(attrs, "strides", node));
  TF_ASSIGN_OR_RETURN(attrs.dilations, PerDimension(attrs, dilations, node));
  TF_RETURN_IF_ERROR(ParseExplicitPadding(node, &attrs));
  return attrs;
}

Status WindowAttrs::SetWindow(DimsView given_ksize, DimsView given_strides) {
  TF_ASSIGN_OR_RETURN(ksize, PerDimension(*this, "ksize", given_ksize));
  TF_ASSIGN_OR_RETURN(strides, PerDimension(*this, "strides", given_strides));
  return OkStatus();
}

absl::InlinedVector<WindowAxis, 3> WindowShape::AllAxes() const {
  if (planes) return {*planes, axes[0], axes[1]};
  return {axes[0], axes[1]};
}

Dims WindowShape::InputDims() const {
  if (planes) return {batch, planes->input, axes[0].input, axes[1].input, in_channels};
  return {batch, axes[0].input, axes[1].input, in_channels};
}

Dims WindowShape::OutputDims() const {
  if (planes) return {batch, planes->output, axes[0].output, axes[1].output, out_channels};
  return {batch, axes[0].output, axes[1].output, out_channels};
}

Status WindowShape::CheckOutput(std::string_view name, DimsView sizes) const {
  const PartialTensorShape output(OutputDims());
  if (output.IsCompatibleWith(PartialTensorShape(sizes))) return OkStatus();
  return errors::InvalidArgument("an input ", DimsString(InputDims()), " gives an output ", output,
                                 ", but ", name, " is ", DimsString(sizes));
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
  shape.out_channels = filter.back();
  shape.groups = 1;
  const int64_t group_size = filter[attrs.rank - 2];
  if (group_size == 0) return ChannelMismatch(input, filter);
  if (!IsKnownSize(group_size) || !IsKnownSize(shape.in_channels)) return shape;
  shape.groups = std::max<int64_t>(shape.in_channels / group_size, 1);
  if (shape.in_channels % group_size != 0 ||
      (IsKnownSize(shape.out_channels) && shape.out_channels % shape.groups != 0)) {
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
  if (!IsKnownSize(shape.in_channels)) shape.in_channels = filter[2];
  if (IsKnownSize(filter[2]) && filter[2] != shape.in_channels)
    return ChannelMismatch(input, filter);
  shape.groups = shape.in_channels;
  shape.out_channels = PartialTensorShape({shape.in_channels, filter[3]}).num_elements();
  return shape;
}

StatusOr<WindowShape> BackpropInputShape(FilterShapeFn shape_fn, const WindowAttrs& attrs,
                                         DimsView input_sizes, DimsView filter, DimsView gradient) {
  TF_RETURN_IF_ERROR(CheckRank(attrs, "filter", filter));
  TF_RETURN_IF_ERROR(CheckRank(attrs, "gradient", gradient));
  Dims input(input_sizes.begin(), input_sizes.end());
  if (input.size() == 2) input = {gradient[kBatch], input[0], input[1], filter[2]};
  TF_ASSIGN_OR_RETURN(WindowShape shape, shape_fn(attrs, input, filter));
  TF_RETURN_IF_ERROR(shape.CheckOutput("the gradient", gradient));
  if (!IsKnownSize(shape.batch)) shape.batch = gradient[kBatch];
  return shape;
}

StatusOr<WindowShape> PoolShape(const WindowAttrs& attrs, DimsView input, bool may_pool_channels) {
  TF_RETURN_IF_ERROR(CheckRank(attrs, "input", input));
  if (attrs.ksize[kBatch] != 1 || attrs.strides[kBatch] != 1) {
    return errors::Unimplemented("a window cannot lie across the batch");
  }
  for (int dimension = 1; dimension < attrs.rank - 1; ++dimension) {
    const int64_t padding = std::max(attrs.pad_before[dimension], attrs.pad_after[dimension]);
    if (padding < attrs.ksize[dimension]) continue;
    return errors::InvalidArgument("a padding of ", padding, " must be less than the window of ",
                                   attrs.ksize[dimension]);
  }
  TF_ASSIGN_OR_RETURN(WindowShape shape,
                      SlideOverImage(attrs, input, DimsView(attrs.ksize).subspan(1)));
  if (attrs.ksize.back() == 1) return shape;
  if (!may_pool_channels) return errors::Unimplemented("the window cannot lie across channels");
  TF_RETURN_IF_ERROR(CheckChannelPooling(attrs, shape.in_channels));
  if (IsKnownSize(shape.in_channels)) shape.out_channels /= attrs.ksize.back();
  return shape;
}

StatusOr<WindowShape> PatchesShape(const WindowAttrs& attrs, DimsView input) {
  if (attrs.ksize[kBatch] != 1 || attrs.ksize.back() != 1) {
    return errors::Unimplemented("a patch cannot lie across the batch or the channels");
  }
  Dims taps(attrs.ksize.begin() + 1, attrs.ksize.end());
  taps.push_back(1);
  TF_ASSIGN_OR_RETURN(WindowShape shape, SlideFilter(attrs, input, taps));
  // Where SAME windows leave pixels over, TensorFlow centres them in a volume, but not in an image.
  if (shape.planes && attrs.padding == Padding::kSame) {
    for (WindowAxis* axis : {&*shape.planes, &shape.axes.front(), &shape.axes.back()}) {
      axis->pad_before = ((axis->output - 1) * axis->stride + axis->taps - axis->input) / 2;
    }
  }
  for (const int64_t count : taps) {
    TF_ASSIGN_OR_RETURN(shape.out_channels, MultiplySizes(shape.out_channels, count));
  }
  return shape;
}

StatusOr<WindowShape> DilationShape(const WindowAttrs& attrs, DimsView input, DimsView filter) {
  if (filter.size() != 3) {
    return errors::InvalidArgument("the filter must have rank 3, found shape ", DimsString(filter));
  }
  TF_ASSIGN_OR_RETURN(WindowShape shape,
                      SlideFilter(attrs, input, {filter[0], filter[1], filter[2], 1}));
  if (!MergeSize(filter[2], &shape.in_channels)) return ChannelMismatch(input, filter);
  shape.out_channels = shape.groups = shape.in_channels;
  return shape;
}

}  // namespace graphrun
