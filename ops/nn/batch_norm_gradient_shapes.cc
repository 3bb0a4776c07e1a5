#include "ops/nn/batch_norm_gradient_shapes.h"

namespace graphrun {

BatchNormLayout::BatchNormLayout(const NodeInfo& node) : def(node.registration->def) {
  if (def.FindAttr("data_format") == nullptr) return;
  const std::string& format = node.attrs.at("data_format").s();
  rank = static_cast<int>(format.size());
  channel_axis = static_cast<int>(format.find('C'));
}

StatusOr<SymbolicShape> BatchNormLayout::CheckShapes(
    absl::FunctionRef<SymbolicShape(int)> shape_of) const {
  constexpr int kCheckedInputs = 5;
  Dims sizes(rank, kUnknownDim);
  for (int i = 0; i < kCheckedInputs; ++i) {
    const std::string& name = def.inputs[i].name;
    const bool is_image = i == 0 || name == "x" || name == "backprop";
    const absl::Span<int64_t> part =
        is_image ? absl::MakeSpan(sizes) : absl::MakeSpan(sizes).subspan(channel_axis, 1);
    const SymbolicShape shape = shape_of(i);
    TF_RETURN_IF_ERROR(shape.Expect(name, part));
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (IsKnownSize(shape[axis]) || part[axis] == kUnknownDim) part[axis] = shape[axis];
    }
  }
  return SymbolicShape(sizes);
}

}  // namespace graphrun
