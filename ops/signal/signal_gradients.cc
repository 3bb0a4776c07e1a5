// The gradients of Fourier transforms. The adjoint of a transform of n points is n times its
// inverse.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

std::string Named(const char* transform, int rank) {
  return rank == 1 ? transform : StrCat(transform, rank, "D");
}

// The sizes of the last `rank` dimensions.
Value InnerShape(Value x, int rank) {
  return Op("StridedSlice", {Shape(x), Ints{-rank}, Ints{0}, Ints{1}}, {{"end_mask", 1}});
}

Value CountOf(Value sizes, Value like) { return Cast(Op("Prod", {sizes, 0}), like.dtype()); }

// Cuts off the end of each dimension, or extends it with zeros.
Value FitTo(Value x, Value shape) {
  const Value zeros = ZerosLike(shape);
  const Value kept = Op("Minimum", {Shape(x), shape});
  return Op("Pad",
            {Op("Slice", {x, zeros, kept}), Op("Pack", {zeros, shape - kept}, {{"axis", 1}})});
}

template <int kRank>
Gradients ForwardGradient(const ForwardOp& op) {
  return {Op(Named("IFFT", kRank), {op.grad()}) * CountOf(InnerShape(op.grad(), kRank), op.grad())};
}

template <int kRank>
Gradients InverseGradient(const ForwardOp& op) {
  return {Op(Named("FFT", kRank), {op.grad()}) / CountOf(InnerShape(op.grad(), kRank), op.grad())};
}

// The frequencies that the op leaves out have no gradient.
template <int kRank>
Gradients RealForwardGradient(const ForwardOp& op) {
  const Value lengths = op.input(1);
  const Value batch = Op("StridedSlice", {Shape(op.grad()), Ints{0}, Ints{-kRank}, Ints{1}});
  const Value spectrum = FitTo(op.grad(), Op("ConcatV2", {batch, lengths, 0}));
  const Value signal =
      Op("Real", {Op(Named("IFFT", kRank), {spectrum})}, {{"Tout", op.input().dtype()}});
  return {FitTo(signal * CountOf(lengths, signal), Shape(op.input()))};
}

// Each frequency stands for its negative too, unless that is itself.
Value CopiesOfFrequencies(Value count, Value length, Value like) {
  const Value twice = Op("Range", {0, count, 1}) * 2;
  const Value copies = 1 + Op("Minimum", {Op("FloorMod", {twice, Op("Maximum", {length, 1})}), 1});
  return Cast(copies, like.dtype());
}

template <int kRank>
Gradients RealInverseGradient(const ForwardOp& op) {
  const Value spectrum = Op(Named("RFFT", kRank), {op.grad(), op.input(1)}, op.attrs());
  const Value copies =
      CopiesOfFrequencies(SizeAlong(spectrum, -1), SizeAlong(op.grad(), -1), spectrum);
  return {FitTo(spectrum * (copies / CountOf(op.input(1), spectrum)), Shape(op.input()))};
}

Value AlongSameAxes(const ForwardOp& op, std::string_view transform) {
  return Op(transform, {op.grad(), op.input(1), op.input(2)}, op.attrs());
}

// For RFFTND too, since the inverse pads half a spectrum with zeros.
Gradients AxesForwardGradient(const ForwardOp& op) {
  Value signal = AlongSameAxes(op, "IFFTND");
  const DataType dtype = op.input().dtype();
  if (!DataTypeIsComplex(dtype)) signal = Op("Real", {signal}, {{"Tout", dtype}});
  return {FitTo(signal * CountOf(op.input(1), signal), Shape(op.input()))};
}

Gradients AxesInverseGradient(const ForwardOp& op) {
  const Value spectrum = AlongSameAxes(op, "FFTND");
  return {FitTo(spectrum / CountOf(op.input(1), spectrum), Shape(op.input()))};
}

Gradients AxesRealInverseGradient(const ForwardOp& op) {
  const auto last = [](Value vector) {
    return Op("StridedSlice", {vector, Ints{-1}, Ints{0}, Ints{1}}, {{"shrink_axis_mask", 1}});
  };
  const Value spectrum = AlongSameAxes(op, "RFFTND");
  const Value axis = Op("FloorMod", {last(op.input(2)), Rank(spectrum)});
  const Value count = Op("GatherV2", {Shape(spectrum), axis, 0});
  const Value copies = Op("Reshape", {CopiesOfFrequencies(count, last(op.input(1)), spectrum),
                                      Op("OneHot", {axis, Rank(spectrum), count, 1})});
  return {FitTo(spectrum * (copies / CountOf(op.input(1), spectrum)), Shape(op.input()))};
}

REGISTER_GRADIENTS({"FFTND", "RFFTND"}, AxesForwardGradient);
REGISTER_GRADIENT("IFFTND", AxesInverseGradient);
REGISTER_GRADIENT("IRFFTND", AxesRealInverseGradient);
REGISTER_GRADIENT("FFT", ForwardGradient<1>);
REGISTER_GRADIENT("FFT2D", ForwardGradient<2>);
REGISTER_GRADIENT("FFT3D", ForwardGradient<3>);
REGISTER_GRADIENT("IFFT", InverseGradient<1>);
REGISTER_GRADIENT("IFFT2D", InverseGradient<2>);
REGISTER_GRADIENT("IFFT3D", InverseGradient<3>);
REGISTER_GRADIENT("RFFT", RealForwardGradient<1>);
REGISTER_GRADIENT("RFFT2D", RealForwardGradient<2>);
REGISTER_GRADIENT("RFFT3D", RealForwardGradient<3>);
REGISTER_GRADIENT("IRFFT", RealInverseGradient<1>);
REGISTER_GRADIENT("IRFFT2D", RealInverseGradient<2>);
REGISTER_GRADIENT("IRFFT3D", RealInverseGradient<3>);

}  // namespace
}  // namespace graphrun::build
