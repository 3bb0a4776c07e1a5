#include "kernels/cpu/convolution_parts.h"

#include <numeric>
#include <optional>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/sliding_window.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// The positions along one axis that a part has.
struct Band {
  Interval inputs;
  Interval outputs;
};

int64_t StartOfWindow(const WindowAxis& axis, int64_t output) {
  return output * axis.stride - axis.pad_before;
}

Band BandOfOutputs(const WindowAxis& axis, Interval outputs) {
  const int64_t begin = StartOfWindow(axis, outputs.begin);
  const int64_t end = StartOfWindow(axis, outputs.end - 1) + ExtentOf(axis);
  return {{std::max<int64_t>(begin, 0), std::min(end, axis.input)}, outputs};
}

Band BandOfInputs(const WindowAxis& axis, Interval inputs) {
  const int64_t lowest_start = inputs.begin + axis.pad_before - ExtentOf(axis) + 1;
  const int64_t begin = CeilDivide(std::max<int64_t>(lowest_start, 0), axis.stride);
  const int64_t end = CeilDivide(inputs.end + axis.pad_before, axis.stride);
  return {inputs, {begin, std::min(end, axis.output)}};
}

// None where the band is no convolution, as when it lies in the padding or starts between windows.
std::optional<WindowAxis> AxisOfBand(WindowAxis axis, const Band& band) {
  const int64_t begin = StartOfWindow(axis, band.outputs.begin);
  const int64_t end = StartOfWindow(axis, band.outputs.end - 1) + ExtentOf(axis);
  axis.input = band.inputs.size();
  axis.output = band.outputs.size();
  axis.pad_before = band.inputs.begin - begin;
  axis.pad_after = std::max<int64_t>(end - band.inputs.end, 0);
  if (axis.input <= 0 || axis.output <= 0 || axis.pad_before < 0) return std::nullopt;
  return axis;
}

WindowAxis& OutermostLongAxis(WindowShape& shape) {
  const auto is_long = [](const WindowAxis& axis) { return axis.input > 1 || axis.output > 1; };
  if (shape.planes && is_long(*shape.planes)) return *shape.planes;
  return shape.axes[is_long(shape.axes[0]) ? 0 : 1];
}

int64_t InputsPerImage(const WindowShape& shape) {
  return InputPixelsPerImage(shape) * shape.in_channels;
}

int64_t OutputsPerImage(const WindowShape& shape) {
  return OutputPixels(shape) / shape.batch * shape.out_channels;
}

// Those of the first image. Empty if it cannot be cut so.
std::vector<ConvolutionPart> CutIntoBands(WindowShape image, Divided divided, int64_t count) {
  image.batch = 1;
  const WindowAxis axis = OutermostLongAxis(image);
  count = std::min({count, axis.output, CeilDivide(axis.input, axis.stride)});
  std::vector<ConvolutionPart> parts;
  for (int64_t i = 0; i < count; ++i) {
    const Band band = divided == Divided::kOutput
                          ? BandOfOutputs(axis, PieceOf(axis.output, count, i))
                          : BandOfInputs(axis, PieceOf(axis.input, count, i, axis.stride));
    const std::optional<WindowAxis> part_axis = AxisOfBand(axis, band);
    if (!part_axis) return {};
    parts.push_back({image, InputsPerImage(image) / axis.input * band.inputs.begin,
                     OutputsPerImage(image) / axis.output * band.outputs.begin});
    OutermostLongAxis(parts.back().shape) = *part_axis;
  }
  return parts;
}

}  // namespace

std::vector<ConvolutionPart> DivideConvolution(const WindowShape& shape, Divided divided,
                                               int workers) {
  const int64_t bands_wanted = std::min(workers / std::gcd<int64_t>(shape.batch, workers),
                                        CeilDivide(kTasksPerWorker * workers, shape.batch));
  const std::vector<ConvolutionPart> bands = CutIntoBands(shape, divided, bands_wanted);
  std::vector<ConvolutionPart> parts;
  if (bands.size() > 1) {
    for (int64_t image = 0; image < shape.batch; ++image) {
      for (const ConvolutionPart& band : bands) {
        parts.push_back({band.shape, image * InputsPerImage(shape) + band.input_offset,
                         image * OutputsPerImage(shape) + band.output_offset});
      }
    }
    return parts;
  }
  const int64_t count = std::min<int64_t>(shape.batch, workers);
  for (int64_t i = 0; i < count; ++i) {
    const Interval images = PieceOf(shape.batch, count, i);
    parts.push_back(
        {shape, images.begin * InputsPerImage(shape), images.begin * OutputsPerImage(shape)});
    parts.back().shape.batch = images.size();
  }
  return parts;
}

}  // namespace graphrun
