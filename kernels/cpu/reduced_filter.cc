#include "kernels/cpu/reduced_filter.h"

#include <atomic>

#include "kernels/cpu/direct_convolution.h"
#include "kernels/cpu/winograd.h"

namespace graphrun {
namespace {

Fingerprint KeyOfReducedFilter(reduced::Format format, const PlainWeights& weights,
                               const AttrValue& scale) {
  return weights.id().With(scale.fingerprint()).With(format.is_int8 ? "int8" : "bfloat16");
}

}  // namespace

ReducedFilter::ReducedFilter(reduced::Format format, const AttrMap& attrs, WeightCache* cache)
    : format_(format),
      weights_(attrs),
      scale_(attrs.at("scale")),
      encoded_(cache, KeyOfReducedFilter(format, weights_, scale_)) {}

bool ReducedFilter::Suits(const WindowShape& shape) const {
  // With fewer, encoding the source takes as long as the product saves.
  constexpr int64_t kMinChannels = 32;
  if (shape.groups != 1 || shape.planes || shape.in_channels < kMinChannels ||
      shape.out_channels < kMinChannels) {
    return false;
  }
  for (const WindowAxis& axis : shape.axes) {
    if (axis.input == 0 || axis.pad_before + axis.pad_after > 2 * axis.input + 8) return false;
  }
  // Winograd's algorithm in float32 saves more than an emulated format does.
  return format_.is_native || !WinogradConvolution::Applies(shape, 2);
}

StatusOr<const float*> ReducedFilter::For(const WindowShape& shape) {
  if (!Suits(shape)) return nullptr;
  TF_ASSIGN_OR_RETURN(const Tensor* const panels, encoded_.Get([&]() -> StatusOr<Tensor> {
    TF_ASSIGN_OR_RETURN(Tensor encoded, Encode(shape));
    if (encoded.NumElements() > 0) weights_.Discard();
    return encoded;
  }));
  return panels->NumElements() > 0 ? panels->data<float>() : nullptr;
}

bool ReducedFilter::EncodePart(const WindowShape& shape, const FilterView& part, Interval inputs,
                               Interval outputs, float* panels) const {
  const int64_t panel = packed::PanelColumns();
  const int64_t taps = shape.axes[0].taps * shape.axes[1].taps;
  const int64_t tap_words = format_.ColumnWords(shape.in_channels);
  std::atomic<bool> fits = true;
  const auto encode = [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t first = outputs.begin + task / taps * panel;
      const int64_t tap = task % taps;
      const packed::Rows rows = {
          .data = part.data + tap * part.tap_step + (first - outputs.begin) * part.output_step,
          .rows = inputs.size(),
          .columns = std::min(panel, outputs.end - first),
          .row_step = part.input_step,
          .column_step = part.output_step,
          .scale = scale_.floats().data() + first};
      float* const to = panels + first * taps * tap_words +
                        (tap * tap_words + format_.ColumnWords(inputs.begin)) * panel;
      if (!reduced::EncodePanel(format_, rows, to)) fits = false;
    }
  };
  ParallelFor(CeilDivide(outputs.size(), panel) * taps, static_cast<double>(inputs.size() * panel),
              encode);
  return fits;
}

StatusOr<Tensor> ReducedFilter::Encode(const WindowShape& shape) const {
  TF_ASSIGN_OR_RETURN(
      Tensor panels,
      Tensor::Allocate(DT_FLOAT, {DirectConvolution(shape, format_).PackedFloats()}));
  const Interval inputs = {0, shape.in_channels};
  const Interval outputs = {0, shape.out_channels};
  bool fits = true;
  const bool is_transposed = weights_.is_transposed_matrix();
  const bool is_matrix = weights_.size() == inputs.size() * outputs.size();
  if (is_transposed || (is_matrix && weights_.is_stored_in_order())) {
    // A block is a multiple of a panel.
    const int64_t length = (is_transposed ? inputs : outputs).size();
    const auto encode = [&](int64_t first, const Tensor& piece) {
      const Interval some = {first / length, (first + piece.NumElements()) / length};
      const float* const data = piece.data<float>();
      fits &= is_transposed
                  ? EncodePart(shape, {data, 0, 1, length}, inputs, some, panels.data<float>())
                  : EncodePart(shape, {data, 0, length, 1}, some, outputs, panels.data<float>());
    };
    TF_RETURN_IF_ERROR(weights_.stored().ForEachPiece(reduced::kBlock * length, encode));
  } else {
    TF_ASSIGN_OR_RETURN(const Tensor filter, weights_.LoadInOrder());
    fits = EncodePart(shape, FilterView::OutputsLast(filter.data<float>(), shape), inputs, outputs,
                      panels.data<float>());
  }
  return fits ? panels : Tensor(DT_FLOAT, {0});
}

}  // namespace graphrun
