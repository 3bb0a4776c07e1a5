#include "kernels/cpu/contraction_layout.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

using LabelledAxis = StridedProduct::Axis;

// Makes `outer` a part of `inner` if the two are one axis to all three tensors.
bool MergeAxes(const LabelledAxis& outer, LabelledAxis* inner) {
  if (inner->size == 1) {
    *inner = outer;
    return true;
  }
  if (outer.a_step != inner->a_step * inner->size || outer.b_step != inner->b_step * inner->size ||
      outer.c_step != inner->c_step * inner->size) {
    return false;
  }
  inner->size *= outer.size;
  return true;
}

}  // namespace

StridedProduct ContractionLayout::Axes::AsProduct() const {
  StridedProduct product{.depth = summed};
  for (auto axis = output.rbegin(); axis != output.rend(); ++axis) {
    if (axis->size == 1) continue;
    const bool is_in_matrix = (axis->b_step == 0 && MergeAxes(*axis, &product.rows)) ||
                              (axis->a_step == 0 && MergeAxes(*axis, &product.columns));
    if (!is_in_matrix) product.batch.push_back(*axis);
  }
  return product;
}

TensorShape ContractionLayout::Axes::OutputShape() const {
  Dims sizes;
  for (const StridedProduct::Axis& axis : output) sizes.push_back(axis.size);
  return TensorShape(sizes);
}

ContractionLayout::ContractionLayout(DimsView first, DimsView second, DimsView output) {
  for (const int64_t label : output) broadcasts_.push_back(label < 0);
  broadcasts_.push_back(false);
  for (const int operand : {0, 1}) {
    for (const int64_t label : operand == 0 ? first : second) {
      positions_[operand].push_back(absl::c_find(output, label) - output.begin());
    }
  }
}

ContractionLayout::ContractionLayout(const AttrMap& attrs)
    : ContractionLayout(attrs.at("first_axes").ints(), attrs.at("second_axes").ints(),
                        attrs.at("output_axes").ints()) {}

bool ContractionLayout::AddOperand(int operand, DimsView sizes,
                                   absl::Span<StridedProduct::Axis> axes) const {
  const DimsView positions = positions_[operand];
  if (sizes.size() != positions.size() || absl::c_linear_search(sizes, 0)) return false;
  int64_t stride = 1;
  for (size_t i = sizes.size(); i-- > 0; stride *= sizes[i]) {
    StridedProduct::Axis& axis = axes[positions[i]];
    const bool is_broadcast = broadcasts_[positions[i]] && (axis.size == 1 || sizes[i] == 1);
    if (axis.size != kUnknownDim && axis.size != sizes[i] && !is_broadcast) return false;
    axis.size = std::max(axis.size, sizes[i]);
    if (sizes[i] > 1) (operand == 0 ? axis.a_step : axis.b_step) = stride;
  }
  return true;
}

std::optional<ContractionLayout::Axes> ContractionLayout::For(DimsView first,
                                                              DimsView second) const {
  Axes axes;
  axes.output.assign(broadcasts_.size(), {.size = kUnknownDim});
  if (!AddOperand(0, first, absl::MakeSpan(axes.output)) ||
      !AddOperand(1, second, absl::MakeSpan(axes.output))) {
    return std::nullopt;
  }
  axes.summed = axes.output.back();
  axes.output.pop_back();
  if (!axes.OutputShape().Validate().ok()) return std::nullopt;
  int64_t stride = 1;
  for (auto axis = axes.output.rbegin(); axis != axes.output.rend(); stride *= axis++->size) {
    if (axis->size > 1) axis->c_step = stride;
  }
  return axes;
}

}  // namespace graphrun
