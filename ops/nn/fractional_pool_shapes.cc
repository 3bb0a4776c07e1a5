#include "ops/nn/fractional_pool_shapes.h"

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

// TensorFlow divides in float, whose rounding decides the size.
StatusOr<int64_t> CountRegions(int64_t size, float ratio) {
  if (!IsKnownSize(size)) return kUnknownDim;
  const float count = static_cast<float>(size) / ratio;
  if (count < 1) {
    return errors::InvalidArgument("a pooling_ratio of ", ratio, " is above the size ", size);
  }
  return count < static_cast<float>(size) ? static_cast<int64_t>(count) : size;
}

}  // namespace

StatusOr<SymbolicShapes> FractionalPoolShapes(const AttrMap& attrs, const SymbolicShape& images) {
  const AttrValue& attr = attrs.at("pooling_ratio");
  const absl::Span<const float> ratios = attr.floats();
  if (ratios.size() != 4 || !absl::c_all_of(ratios, [](float ratio) { return ratio >= 1; })) {
    return errors::InvalidArgument("pooling_ratio must be 4 numbers of 1 or more, found ", attr);
  }
  if (ratios[0] != 1 || ratios[3] != 1) {
    return errors::Unimplemented("pooling_ratio must be 1 for the batch and the channels, found ",
                                 attr);
  }
  TF_ASSIGN_OR_RETURN(const SymbolicShape input, images.WithRank("value", 4));
  TF_ASSIGN_OR_RETURN(const int64_t rows, CountRegions(input[1], ratios[1]));
  TF_ASSIGN_OR_RETURN(const int64_t columns, CountRegions(input[2], ratios[2]));
  TF_ASSIGN_OR_RETURN(const int64_t row_boundaries, AddSizes(rows, 1));
  TF_ASSIGN_OR_RETURN(const int64_t column_boundaries, AddSizes(columns, 1));
  return SymbolicShapes{Dims{input[0], rows, columns, input[3]}, Dims{row_boundaries},
                        Dims{column_boundaries}};
}

StatusOr<SymbolicShape> FractionalPoolGradientShape(const SymbolicShape& images,
                                                    const SymbolicShape& gradient,
                                                    const SymbolicShape& rows,
                                                    const SymbolicShape& columns) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape input, images.WithRank("the original input", 4));
  TF_RETURN_IF_ERROR(
      gradient.Expect("out_backprop", {input[0], kUnknownDim, kUnknownDim, input[3]}));
  TF_ASSIGN_OR_RETURN(const int64_t row_boundaries, AddSizes(gradient[1], 1));
  TF_ASSIGN_OR_RETURN(const int64_t column_boundaries, AddSizes(gradient[2], 1));
  TF_RETURN_IF_ERROR(rows.Expect("row_pooling_sequence", {row_boundaries}));
  TF_RETURN_IF_ERROR(columns.Expect("col_pooling_sequence", {column_boundaries}));
  return input;
}

}  // namespace graphrun
