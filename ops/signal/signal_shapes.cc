#include "ops/signal/signal_shapes.h"

#include <bit>
#include <limits>

#include "ops/axis.h"
#include "ops/shape_algebra.h"

namespace graphrun {
namespace {

StatusOr<int64_t> CountAttr(const AttrMap& attrs, std::string_view name, int64_t minimum) {
  constexpr int64_t kMaximum = std::numeric_limits<int32>::max();
  const int64_t count = attrs.at(name).i();
  if (count >= minimum && count <= kMaximum) return count;
  return errors::InvalidArgument(name, " must be in [", minimum, ", ", kMaximum, "], not ", count);
}

}  // namespace

StatusOr<SymbolicShape> RealTransformShape(const SymbolicShape& input,
                                           const IndexOperand& fft_length, int rank,
                                           bool is_inverse) {
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input, rank));
  TF_RETURN_IF_ERROR(fft_length.ExpectVector("fft_length", rank));
  Dims sizes;
  for (int i = 0; i < rank; ++i) {
    TF_ASSIGN_OR_RETURN(const int64_t length, fft_length.SizeAt("fft_length", i));
    int64_t frequencies = length;
    if (i == rank - 1) frequencies = IsKnownSize(length) ? HalfSpectrumSize(length) : kUnknownDim;
    const int64_t needed = is_inverse ? frequencies : length;
    const int64_t given = SizeFromEnd(input, rank - i);
    if (given > 0 && given < needed) {
      return errors::InvalidArgument("input ", input, " is too short for fft_length ",
                                     fft_length.DebugString());
    }
    sizes.push_back(is_inverse ? length : frequencies);
  }
  return JoinShapes(WithoutLast(input, rank), sizes);
}

StatusOr<SymbolicShape> AxesTransformShape(const SymbolicShape& input,
                                           const IndexOperand& fft_length, const IndexOperand& axes,
                                           RealSide real_side) {
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input, 1));
  TF_RETURN_IF_ERROR(axes.ExpectVector("axes"));
  TF_RETURN_IF_ERROR(fft_length.ExpectVector("fft_length", axes.count()));
  if (axes.count() == 0) return errors::InvalidArgument("axes must not be empty");
  if (!input.has_rank() || !IsKnownSize(axes.count())) return SymbolicShape::OfRank(input.rank());
  Dims sizes = input.sizes();
  std::vector<bool> is_named(input.rank());
  for (int64_t i = 0; i < axes.count(); ++i) {
    if (!axes.is_known(i)) return SymbolicShape::OfRank(input.rank());
    TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(axes[i], input.rank()));
    if (is_named[axis]) return errors::InvalidArgument("axes has axis ", axis, " twice");
    is_named[axis] = true;
    TF_ASSIGN_OR_RETURN(const int64_t length, fft_length.SizeAt("fft_length", i));
    sizes[axis] = length;
    if (real_side == RealSide::kInput && i == axes.count() - 1)
      sizes[axis] = IsKnownSize(length) ? HalfSpectrumSize(length) : kUnknownDim;
  }
  return SymbolicShape(sizes);
}

StatusOr<SymbolicShape> DesiredAudioShape(const AttrMap& attrs) {
  TF_ASSIGN_OR_RETURN(const int64_t samples, CountAttr(attrs, "desired_samples", kUnknownDim));
  TF_ASSIGN_OR_RETURN(const int64_t channels, CountAttr(attrs, "desired_channels", kUnknownDim));
  return SymbolicShape(Dims{samples, channels});
}

StatusOr<SymbolicShape> SpectrogramShape(const AttrMap& attrs, const SymbolicShape& audio) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape matrix, audio.WithRank("input", 2));
  TF_ASSIGN_OR_RETURN(const int64_t window, CountAttr(attrs, "window_size", 2));
  TF_ASSIGN_OR_RETURN(const int64_t stride, CountAttr(attrs, "stride", 1));
  int64_t windows = kUnknownDim;
  if (IsKnownSize(matrix[0])) windows = matrix[0] < window ? 0 : 1 + (matrix[0] - window) / stride;
  const auto length = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(window)));
  return SymbolicShape(Dims{matrix[1], windows, HalfSpectrumSize(length)});
}

StatusOr<SymbolicShape> MfccShape(const AttrMap& attrs, const SymbolicShape& spectrogram) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape input, spectrogram.WithRank("spectrogram", 3));
  TF_ASSIGN_OR_RETURN(const int64_t coefficients, CountAttr(attrs, "dct_coefficient_count", 1));
  TF_RETURN_IF_ERROR(CountAttr(attrs, "filterbank_channel_count", coefficients).status());
  return SymbolicShape(Dims{input[0], input[1], coefficients});
}

}  // namespace graphrun
