// The shape arithmetic of Fourier transforms and of audio, which is [samples, channels].
#ifndef GRAPHRUN_OPS_SIGNAL_SIGNAL_SHAPES_H_
#define GRAPHRUN_OPS_SIGNAL_SIGNAL_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// The frequencies that a real signal of this length has, leaving out the negative ones.
constexpr int64_t HalfSpectrumSize(int64_t length) { return length == 0 ? 0 : length / 2 + 1; }

// The result of a transform over the last `rank` axes, from real numbers or back to them.
StatusOr<SymbolicShape> RealTransformShape(const SymbolicShape& input,
                                           const IndexOperand& fft_length, int rank,
                                           bool is_inverse);

// The side of a transform that is real, if one is. The other then has half a spectrum along the
// last of the transformed axes.
enum class RealSide { kNeither, kInput, kOutput };

// The result of a transform along any `axes`, each of which is first cut or padded to its length.
StatusOr<SymbolicShape> AxesTransformShape(const SymbolicShape& input,
                                           const IndexOperand& fft_length, const IndexOperand& axes,
                                           RealSide real_side);

// The sizes that the attrs of DecodeWav ask for. The others are unknown.
StatusOr<SymbolicShape> DesiredAudioShape(const AttrMap& attrs);

// [channels, windows, frequencies]
StatusOr<SymbolicShape> SpectrogramShape(const AttrMap& attrs, const SymbolicShape& audio);

// [channels, windows, coefficients]
StatusOr<SymbolicShape> MfccShape(const AttrMap& attrs, const SymbolicShape& spectrogram);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_SIGNAL_SIGNAL_SHAPES_H_
