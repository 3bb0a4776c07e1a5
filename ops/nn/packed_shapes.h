// The shape arithmetic of the ops whose weights are packed. Sizes may be unknown.
#ifndef GRAPHRUN_OPS_NN_PACKED_SHAPES_H_
#define GRAPHRUN_OPS_NN_PACKED_SHAPES_H_

#include <optional>

#include "ops/nn/window_shapes.h"

namespace graphrun {

// That of _PackedContraction.
class PackedProductShape {
 public:
  explicit PackedProductShape(const AttrMap& attrs);

  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }

  // The order in which the input's axes are [rows..., depth...]. Empty if they are so already.
  DimsView input_order() const { return input_order_; }

  // None for an input that does not fit.
  std::optional<Dims> OutputSizes(DimsView input) const;

 private:
  Dims input_order_;
  size_t rank_;
  bool is_open_;
  Dims depth_sizes_;
  Dims column_sizes_;
  int64_t depth_ = 1;
  int64_t columns_ = 1;
};

// That of _PackedConvolution. A sequence counts as an image of one row.
class PackedWindow {
 public:
  explicit PackedWindow(const AttrMap& attrs);

  const WindowAttrs& attrs() const { return attrs_; }
  bool is_sequence() const { return is_sequence_; }

  // None for an input that does not fit.
  std::optional<WindowShape> Slide(DimsView input) const { return Slide(attrs_, input); }

  // The same with the inputs `margins`.
  std::optional<WindowShape> Slide(DimsView input, const Tensor& added,
                                   const Tensor& cropped) const;

  Dims OutputSizes(const WindowShape& shape) const;

 private:
  std::optional<WindowShape> Slide(const WindowAttrs& attrs, DimsView input) const;

  WindowAttrs attrs_;
  Dims filter_;
  int64_t channels_;
  bool is_sequence_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_PACKED_SHAPES_H_
