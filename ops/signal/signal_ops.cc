// Fourier transforms, WAV files and the features that speech models read.
#include "ops/shape_algebra.h"
#include "ops/signal/signal_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

constexpr char kRealAttr[] = "Treal: {float, double} = DT_FLOAT";
constexpr char kComplexAttr[] = "Tcomplex: {complex64, complex128} = DT_COMPLEX64";

template <int kRank>
void ComplexTransform(OpDefBuilder& op) {
  op.Input("input: Tcomplex")
      .Output("output: Tcomplex")
      .Attr(kComplexAttr)
      .SetShapeFn([](shape_inference::InferenceContext* c) {
        return shape_inference::UnchangedShapeWithRankAtLeast(c, kRank);
      });
}

template <int kRank, bool kIsInverse>
void RealTransform(OpDefBuilder& op) {
  op.Input(kIsInverse ? "input: Tcomplex" : "input: Treal")
      .Input("fft_length: int32")
      .Output(kIsInverse ? "output: Treal" : "output: Tcomplex")
      .Attr(kRealAttr)
      .Attr(kComplexAttr)
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
        return RealTransformShape(c.shape(0), c.operand(1), kRank, kIsInverse);
      }));
}

REGISTER_OP("FFT").Apply(ComplexTransform<1>);
REGISTER_OP("FFT2D").Apply(ComplexTransform<2>);
REGISTER_OP("FFT3D").Apply(ComplexTransform<3>);
REGISTER_OP("IFFT").Apply(ComplexTransform<1>);
REGISTER_OP("IFFT2D").Apply(ComplexTransform<2>);
REGISTER_OP("IFFT3D").Apply(ComplexTransform<3>);
REGISTER_OP("RFFT").Apply(RealTransform<1, /*kIsInverse=*/false>);
REGISTER_OP("RFFT2D").Apply(RealTransform<2, /*kIsInverse=*/false>);
REGISTER_OP("RFFT3D").Apply(RealTransform<3, /*kIsInverse=*/false>);
REGISTER_OP("IRFFT").Apply(RealTransform<1, /*kIsInverse=*/true>);
REGISTER_OP("IRFFT2D").Apply(RealTransform<2, /*kIsInverse=*/true>);
REGISTER_OP("IRFFT3D").Apply(RealTransform<3, /*kIsInverse=*/true>);

template <RealSide kRealSide>
void TransformsAxes(OpDefBuilder& op) {
  if (kRealSide != RealSide::kNeither) op.Attr(kRealAttr);
  op.Input(kRealSide == RealSide::kInput ? "input: Treal" : "input: Tcomplex")
      .Input("fft_length: int32")
      .Input("axes: int32")
      .Output(kRealSide == RealSide::kOutput ? "output: Treal" : "output: Tcomplex")
      .Attr(kComplexAttr)
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
        return AxesTransformShape(c.shape(0), c.operand(1), c.operand(2), kRealSide);
      }));
}

REGISTER_OP("FFTND").Apply(TransformsAxes<RealSide::kNeither>);
REGISTER_OP("IFFTND").Apply(TransformsAxes<RealSide::kNeither>);
REGISTER_OP("RFFTND").Apply(TransformsAxes<RealSide::kInput>);
REGISTER_OP("IRFFTND").Apply(TransformsAxes<RealSide::kOutput>);

REGISTER_OP("DecodeWav")
    .Input("contents: string")
    .Output("audio: float")
    .Output("sample_rate: int32")
    .Attr("desired_channels: int = -1")
    .Attr("desired_samples: int = -1")
    .Trait(trait::ReadsStrings{"WAV audio", ".wav"})
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_RETURN_IF_ERROR(c.shape(0).Expect("contents", {}));
      TF_ASSIGN_OR_RETURN(const SymbolicShape audio, DesiredAudioShape(c.attrs()));
      return SymbolicShapes{audio, Dims{}};
    }));

REGISTER_OP("EncodeWav")
    .Input("audio: float")
    .Input("sample_rate: int32")
    .Output("contents: string")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(c.shape(0).WithRank("audio", 2).status());
      return c.shape(1).WithRank("sample_rate", 0);
    }));

REGISTER_OP("AudioSpectrogram")
    .Input("input: float")
    .Output("spectrogram: float")
    .Attr("window_size: int")
    .Attr("stride: int")
    .Attr("magnitude_squared: bool = false")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SpectrogramShape(c.attrs(), c.shape(0));
    }));

REGISTER_OP("Mfcc")
    .Input("spectrogram: float")
    .Input("sample_rate: int32")
    .Output("output: float")
    .Attr("upper_frequency_limit: float = 4000")
    .Attr("lower_frequency_limit: float = 20")
    .Attr("filterbank_channel_count: int = 40")
    .Attr("dct_coefficient_count: int = 13")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(c.shape(1).Expect("sample_rate", {}));
      return MfccShape(c.attrs(), c.shape(0));
    }));

}  // namespace
}  // namespace graphrun
