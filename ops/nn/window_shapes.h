// The shape arithmetic of ops that slide a window over images: convolution and pooling.
//
// Sizes may be kUnknownDim, so that shape functions and kernels share these functions. Shapes are
// always given and returned with the channels last.
#ifndef GRAPHRUN_OPS_NN_WINDOW_SHAPES_H_
#define GRAPHRUN_OPS_NN_WINDOW_SHAPES_H_

#include <array>
#include <optional>

#include "runtime/registry/node_info.h"

namespace graphrun {

enum class Padding { kValid, kSame, kExplicit };

// The attrs that place the window. Lists have an entry for each dimension, with the channels last.
struct WindowAttrs {
  // Reads whichever of these attrs the node's op declares.
  static StatusOr<WindowAttrs> Parse(const NodeInfo& node);

  // For the ops that take these two as inputs, in their own layout.
  Status SetWindow(DimsView given_ksize, DimsView given_strides);

  int rank = 4;                 // Of an image: 5 for the 3-D ops.
  bool channels_first = false;  // The layout of the op's inputs and outputs.
  Padding padding = Padding::kValid;
  Dims ksize;
  Dims strides;
  Dims dilations;
  Dims pad_before;
  Dims pad_after;
};

// NCHW to NHWC, and back.
Dims ToChannelsLast(DimsView sizes);
Dims ToChannelsFirst(DimsView sizes);

// Tap t of output o reads input o * stride + t * dilation - pad_before, where that exists.
struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  bool operator==(const WindowAxis&) const = default;
};

struct WindowShape {
  // The planes, if there are any, the rows and the columns.
  absl::InlinedVector<WindowAxis, 3> AllAxes() const;

  Dims InputDims() const;
  Dims OutputDims() const;

  // Fails unless the tensor `name` may have the shape of the output.
  Status CheckOutput(std::string_view name, DimsView sizes) const;

  bool operator==(const WindowShape&) const = default;

  int64_t batch = 1;
  std::optional<WindowAxis> planes;  // The axis before the rows, in the 3-D ops.
  std::array<WindowAxis, 2> axes;    // Rows and columns.
  int64_t in_channels = 1;
  int64_t out_channels = 1;

  // The channels form this many equal groups, and each output channel reads its own group only.
  int64_t groups = 1;
};

// A matrix product, as a window of one tap over an image with a pixel for each row.
inline WindowShape ProductAsConvolution(int64_t rows, int64_t depth, int64_t columns) {
  WindowShape shape{.in_channels = depth, .out_channels = columns};
  shape.axes[0].input = shape.axes[0].output = rows;
  return shape;
}

// The filter is [rows, columns, in_channels / groups, out_channels], after any planes.
StatusOr<WindowShape> ConvolutionShape(const WindowAttrs& attrs, DimsView input, DimsView filter);

// The filter is [rows, columns, in_channels, multiplier], which lies in memory like that of a
// convolution with a group for each input channel.
StatusOr<WindowShape> DepthwiseShape(const WindowAttrs& attrs, DimsView input, DimsView filter);

// Either of those two.
using FilterShapeFn = StatusOr<WindowShape> (*)(const WindowAttrs&, DimsView, DimsView);

// The forward convolution whose output has the shape of `gradient`. `input_sizes` is its input's
// shape, or just its rows and columns.
StatusOr<WindowShape> BackpropInputShape(FilterShapeFn shape_fn, const WindowAttrs& attrs,
                                         DimsView input_sizes, DimsView filter, DimsView gradient);

// Whether an input of a gradient op is a vector of sizes, rather than a tensor that has them.
inline bool SpellsSizes(const NodeInfo& node, int input) {
  return node.registration->def.inputs.at(input).name.ends_with("_sizes");
}

// Where the window lies across channels instead, out_channels is a fraction of in_channels.
StatusOr<WindowShape> PoolShape(const WindowAttrs& attrs, DimsView input, bool may_pool_channels);

// An output pixel has the channels of all pixels in its window.
StatusOr<WindowShape> PatchesShape(const WindowAttrs& attrs, DimsView input);

// The filter of a morphological dilation is [rows, columns, channels].
StatusOr<WindowShape> DilationShape(const WindowAttrs& attrs, DimsView input, DimsView filter);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_WINDOW_SHAPES_H_
