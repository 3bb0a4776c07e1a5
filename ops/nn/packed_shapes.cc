#include "ops/nn/packed_shapes.h"

#include "absl/algorithm/container.h"
#include "ops/symbolic_shape.h"

namespace graphrun {

PackedProductShape::PackedProductShape(const AttrMap& attrs)
    : rank_(attrs.at("input_order").size()), is_open_(attrs.at("is_open").b()) {
  const DimsView order = attrs.at("input_order").ints();
  if (!absl::c_is_sorted(order)) input_order_.assign(order.begin(), order.end());
  for (const int64_t axis : attrs.at("weight_order").ints()) {
    const int64_t size = attrs.at("weights").tensor().shape().dim_sizes()[axis];
    const bool is_summed = std::ssize(depth_sizes_) < attrs.at("summed_axes").i();
    (is_summed ? depth_sizes_ : column_sizes_).push_back(size);
    (is_summed ? depth_ : columns_) *= size;
  }
}

std::optional<Dims> PackedProductShape::OutputSizes(DimsView input) const {
  if (is_open_ ? input.size() < rank_ : input.size() != rank_) return std::nullopt;
  const size_t row_axes = input.size() - depth_sizes_.size();
  Dims output;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const int64_t size = input_order_.empty() ? input[axis] : input[input_order_[axis]];
    if (axis < row_axes) {
      output.push_back(size);
    } else if (IsKnownSize(size) && size != depth_sizes_[axis - row_axes]) {
      return std::nullopt;
    }
  }
  output.insert(output.end(), column_sizes_.begin(), column_sizes_.end());
  return output;
}

PackedWindow::PackedWindow(const AttrMap& attrs)
    : channels_(attrs.at("channels").i()), is_sequence_(attrs.at("strides").size() == 1) {
  const DimsView filter = attrs.at("weights").tensor().shape().dim_sizes();
  filter_.assign(filter.begin(), filter.end());
  if (is_sequence_) filter_.insert(filter_.begin(), 1);
  attrs_.rank = static_cast<int>(filter_.size());
  attrs_.padding = attrs.at("pads_to_same").b() ? Padding::kSame : Padding::kExplicit;
  attrs_.strides = attrs_.dilations = Dims(attrs_.rank, 1);
  attrs_.pad_before = attrs_.pad_after = Dims(attrs_.rank, 0);
  for (size_t i = 0, axis = is_sequence_ ? 2 : 1; axis + 1 < filter_.size(); ++i, ++axis) {
    attrs_.strides[axis] = attrs.at("strides").ints()[i];
    attrs_.dilations[axis] = attrs.at("dilations").ints()[i];
    attrs_.pad_before[axis] = attrs.at("paddings").ints()[2 * i];
    attrs_.pad_after[axis] = attrs.at("paddings").ints()[2 * i + 1];
  }
}

std::optional<WindowShape> PackedWindow::Slide(const WindowAttrs& attrs, DimsView input) const {
  if (input.size() < 3 ||
      (channels_ > 0 && IsKnownSize(input.back()) && input.back() != channels_)) {
    return std::nullopt;
  }
  Dims image(input.begin(), input.end());
  if (is_sequence_) image.insert(image.begin() + 1, 1);
  StatusOr<WindowShape> shape = ConvolutionShape(attrs, image, filter_);
  if (!shape.ok()) return std::nullopt;
  return *std::move(shape);
}

std::optional<WindowShape> PackedWindow::Slide(DimsView input, const Tensor& added,
                                               const Tensor& cropped) const {
  const int axes = attrs_.rank - (is_sequence_ ? 3 : 2);
  if (std::ssize(input) != axes + 2 || added.shape() != TensorShape({axes, 2}) ||
      cropped.shape() != added.shape()) {
    return std::nullopt;
  }
  WindowAttrs attrs = attrs_;
  for (int i = 0, axis = is_sequence_ ? 2 : 1; i < axes; ++i, ++axis) {
    int64_t padded = input[i + 1] % attrs.dilations[axis];
    for (const int side : {0, 1}) {
      const int64_t more = added.data<int32>()[2 * i + side];
      const int64_t less = cropped.data<int32>()[2 * i + side];
      if (less < 0 || more < less) return std::nullopt;
      (side == 0 ? attrs.pad_before : attrs.pad_after)[axis] = more - less;
      padded += more;
    }
    if (padded % attrs.dilations[axis] != 0) return std::nullopt;
  }
  std::optional<WindowShape> shape = Slide(attrs, input);
  const auto is_empty = [](const WindowAxis& axis) { return axis.output == 0; };
  return shape && absl::c_none_of(shape->AllAxes(), is_empty) ? shape : std::nullopt;
}

Dims PackedWindow::OutputSizes(const WindowShape& shape) const {
  Dims sizes = shape.OutputDims();
  if (is_sequence_) sizes.erase(sizes.begin() + 1);
  return sizes;
}

}  // namespace graphrun
