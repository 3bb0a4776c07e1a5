// Where the elements of a contraction's three tensors lie, by the labels of their axes.
#ifndef GRAPHRUN_KERNELS_CPU_CONTRACTION_LAYOUT_H_
#define GRAPHRUN_KERNELS_CPU_CONTRACTION_LAYOUT_H_

#include <array>
#include <optional>
#include <vector>

#include "kernels/cpu/strided_product.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

class ContractionLayout {
 public:
  // An axis of size 1 has steps of 0.
  struct Axes {
    TensorShape OutputShape() const;

    // Sorted into those of a batch of matrix products, which has no data yet.
    StridedProduct AsProduct() const;

    absl::InlinedVector<StridedProduct::Axis, 6> output;
    StridedProduct::Axis summed;
  };

  // The labels of a ContractionAxes in which one axis is summed over.
  ContractionLayout(DimsView first, DimsView second, DimsView output);

  // That of a _Contraction with these attrs.
  explicit ContractionLayout(const AttrMap& attrs);

  // None for operands that are empty or do not fit, and for an output that is too large.
  std::optional<Axes> For(DimsView first, DimsView second) const;

  // Where in the output each axis of the first operand is. The summed one is just past the end.
  DimsView positions_of_first() const { return positions_[0]; }

 private:
  bool AddOperand(int operand, DimsView sizes, absl::Span<StridedProduct::Axis> axes) const;

  std::array<Dims, 2> positions_;
  std::vector<bool> broadcasts_;  // By position.
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CONTRACTION_LAYOUT_H_
