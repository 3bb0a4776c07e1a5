#include "kernels/cpu/convolution_algorithms.h"

#include "kernels/cpu/depthwise_convolution.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/winograd.h"

namespace graphrun {
namespace {

template <typename Visit>
auto VisitAlgorithm(ConvolutionAlgorithm algorithm, const WindowShape& shape, Visit visit) {
  if (algorithm == ConvolutionAlgorithm::kDirect) return visit(DirectConvolution(shape));
  if (algorithm == ConvolutionAlgorithm::kDepthwise) return visit(DepthwiseConvolution(shape));
  return visit(WinogradConvolution(shape, algorithm == ConvolutionAlgorithm::kWinograd2 ? 2 : 4));
}

// Weights come from memory, and may have to be packed first.
template <typename Algorithm>
double CyclesWithWeights(const Algorithm& algorithm, FilterPacking packing) {
  const double per_weight = packing == FilterPacking::kOnce ? 0.7 : 2;
  return algorithm.Cycles() + per_weight * static_cast<double>(algorithm.PackedFloats());
}

Status RunWithFallback(const WinogradConvolution& winograd, const WindowShape& shape,
                       ConvolutionOperands operands, PackedFilterFn packed_filter,
                       BufferPool* scratch) {
  TF_ASSIGN_OR_RETURN(const std::vector<Interval> doubtful, winograd.Run(operands, scratch));
  if (doubtful.empty()) return OkStatus();
  TF_ASSIGN_OR_RETURN(operands.filter, packed_filter(ConvolutionAlgorithm::kDirect));
  return DirectConvolution(shape).RunOn(doubtful, operands, scratch);
}

}  // namespace

std::optional<ConvolutionAlgorithm> ChooseAlgorithm(const WindowShape& shape,
                                                    FilterPacking packing) {
  if (OutputPixels(shape) == 0 || InputPixelsPerImage(shape) == 0 || shape.in_channels == 0 ||
      shape.out_channels == 0) {
    return std::nullopt;
  }
  if (DepthwiseConvolution::Suits(shape)) return ConvolutionAlgorithm::kDepthwise;
  if (!DirectConvolution::Suits(shape)) return std::nullopt;
  ConvolutionAlgorithm best = ConvolutionAlgorithm::kDirect;
  if (shape.axes[0].taps * shape.axes[1].taps == 1) return best;

  // Winograd's algorithm rounds more, and is not exact on small integers. It has to be worth that.
  constexpr double kMinSaving = 0.1;
  const double min_cycles = packing == FilterPacking::kOnce ? 2e5 : 5e6;
  double cycles = (1 - kMinSaving) * CyclesWithWeights(DirectConvolution(shape), packing);
  if (cycles < min_cycles) return best;
  for (const int tile : {2, 4}) {
    if (!WinogradConvolution::Applies(shape, tile)) continue;
    const double estimate = CyclesWithWeights(WinogradConvolution(shape, tile), packing);
    if (estimate >= cycles) continue;
    best = tile == 2 ? ConvolutionAlgorithm::kWinograd2 : ConvolutionAlgorithm::kWinograd4;
    cycles = (1 - kMinSaving) * estimate;
  }
  return best;
}

int64_t PackedFloats(ConvolutionAlgorithm algorithm, const WindowShape& shape) {
  return VisitAlgorithm(algorithm, shape, [](const auto& chosen) { return chosen.PackedFloats(); });
}

void PackFilter(ConvolutionAlgorithm algorithm, const WindowShape& shape, const FilterView& filter,
                float* packed) {
  VisitAlgorithm(algorithm, shape, [&](const auto& chosen) { chosen.Pack(filter, packed); });
}

void UnpackFilter(ConvolutionAlgorithm algorithm, const WindowShape& shape, const float* packed,
                  float* filter) {
  VisitAlgorithm(algorithm, shape, [&](const auto& chosen) { chosen.Unpack(packed, filter); });
}

Status Convolve(ConvolutionAlgorithm algorithm, const WindowShape& shape,
                ConvolutionOperands operands, PackedFilterFn packed_filter, BufferPool* scratch) {
  TF_ASSIGN_OR_RETURN(operands.filter, packed_filter(algorithm));
  return VisitAlgorithm(algorithm, shape, [&]<typename Algorithm>(const Algorithm& chosen) {
    if constexpr (std::is_same_v<Algorithm, WinogradConvolution>) {
      return RunWithFallback(chosen, shape, operands, packed_filter, scratch);
    } else {
      return chosen.Run(operands, scratch);
    }
  });
}

}  // namespace graphrun
