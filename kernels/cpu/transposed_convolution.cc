#include "kernels/cpu/transposed_convolution.h"

#include <algorithm>
#include <vector>

#include "absl/algorithm/container.h"
#include "kernels/cpu/direct_convolution.h"
#include "kernels/cpu/packed_product.h"
#include "kernels/cpu/sliding_window.h"

namespace graphrun {
namespace {

// Along one axis, the result's positions first + j * stride. They read the source from j - lead on,
// with the filter's taps from `last_tap` downwards, a stride apart.
struct AxisPhase {
  int64_t first;
  int64_t count;
  int64_t taps;
  int64_t last_tap;
  int64_t lead;
};

// Without those that no tap reaches.
std::vector<AxisPhase> PhasesOf(const WindowAxis& axis) {
  std::vector<AxisPhase> phases;
  for (int64_t first = 0; first < std::min(axis.stride, axis.input); ++first) {
    const int64_t first_tap = (first + axis.pad_before) % axis.stride;
    if (first_tap >= axis.taps) continue;
    const int64_t taps = CeilDivide(axis.taps - first_tap, axis.stride);
    phases.push_back({.first = first,
                      .count = CeilDivide(axis.input - first, axis.stride),
                      .taps = taps,
                      .last_tap = first_tap + (taps - 1) * axis.stride,
                      .lead = taps - 1 - (first + axis.pad_before) / axis.stride});
  }
  return phases;
}

// The source's axis, with the padding that serves all phases.
WindowAxis PaddedForPhases(int64_t size, absl::Span<const AxisPhase> phases) {
  WindowAxis axis{.input = size};
  for (const AxisPhase& phase : phases) {
    axis.pad_before = std::max(axis.pad_before, phase.lead);
    axis.pad_after = std::max(axis.pad_after, phase.count + phase.taps - 1 - phase.lead - size);
  }
  return axis;
}

class ConvolutionPhase {
 public:
  // `padded` describes the source, which PadSource has spelled out at `source`.
  ConvolutionPhase(const WindowShape& forward, const WindowShape& padded, const float* source,
                   std::array<AxisPhase, 2> axes)
      : forward_(forward), axes_(axes), shape_(padded) {
    int64_t pixel = 0;
    for (const int i : {0, 1}) {
      const WindowAxis& axis = padded.axes[i];
      shape_.axes[i] = {.input = axis.pad_before + axis.input + axis.pad_after,
                        .output = axes[i].count,
                        .taps = axes[i].taps};
      pixel = pixel * shape_.axes[i].input + axis.pad_before - axes[i].lead;
    }
    operands_.source = source + pixel * shape_.in_channels;
  }

  int64_t pixels() const { return OutputPixels(shape_); }

  Status Pack(const float* filter, BufferPool* scratch) {
    const auto& [rows, columns] = forward_.axes;
    const int64_t tap = forward_.in_channels * forward_.out_channels;
    const DirectConvolution direct(shape_);
    Tensor packed;
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, {direct.PackedFloats()}, &packed));
    direct.Pack({.data = filter + (axes_[0].last_tap * columns.taps + axes_[1].last_tap) * tap,
                 .tap_step = -columns.stride * tap,
                 .input_step = 1,
                 .output_step = forward_.out_channels,
                 .row_gap = (axes_[1].taps * columns.stride - rows.stride * columns.taps) * tap},
                packed.data<float>());
    operands_.filter = packed.data<float>();
    return OkStatus();
  }

  // There are at most packed::kMaxRows of the pixels.
  void Compute(Interval pixels, Interval channels, float* result) const {
    const auto& [rows, columns] = forward_.axes;
    float* places[packed::kMaxRows];
    for (int64_t done = 0; done < pixels.size();) {
      const int64_t line = (pixels.begin + done) / axes_[1].count;
      const int64_t row =
          line / axes_[0].count * rows.input + axes_[0].first + line % axes_[0].count * rows.stride;
      for (int64_t j = (pixels.begin + done) % axes_[1].count;
           j < axes_[1].count && done < pixels.size(); ++j) {
        const int64_t pixel = row * columns.input + axes_[1].first + j * columns.stride;
        places[done++] = result + pixel * forward_.in_channels + channels.begin;
      }
    }
    DirectConvolution(shape_).Compute(operands_, pixels.begin, channels,
                                      absl::MakeSpan(places, pixels.size()));
  }

 private:
  const WindowShape& forward_;
  std::array<AxisPhase, 2> axes_;
  WindowShape shape_;
  ConvolutionOperands operands_;
};

}  // namespace

bool SuitsTransposedConvolution(const WindowShape& shape) {
  constexpr int64_t kMaxStride = 16;
  const auto suits = [](const WindowAxis& axis) {
    const bool reads_mostly_padding = axis.taps / axis.stride > 2 * axis.output + 2;
    return axis.dilation == 1 && axis.stride <= kMaxStride && !reads_mostly_padding;
  };
  return shape.groups == 1 && !shape.planes && absl::c_all_of(shape.axes, suits) &&
         shape.axes[0].stride * shape.axes[1].stride > 1;
}

Status ConvolveTransposed(const WindowShape& shape, const float* source, const float* filter,
                          float* result, BufferPool* scratch) {
  const std::vector<AxisPhase> down = PhasesOf(shape.axes[0]);
  const std::vector<AxisPhase> across = PhasesOf(shape.axes[1]);
  const WindowShape padded{.batch = shape.batch,
                           .axes = {PaddedForPhases(shape.axes[0].output, down),
                                    PaddedForPhases(shape.axes[1].output, across)},
                           .in_channels = shape.out_channels,
                           .out_channels = shape.in_channels};
  ConvolutionOperands operands{.source = source};
  TF_RETURN_IF_ERROR(DirectConvolution(padded).PadSource(&operands, scratch));

  std::vector<ConvolutionPhase> phases;
  int64_t most_pixels = 0;
  int64_t unreached_pixels = shape.batch * InputPixelsPerImage(shape);
  for (const AxisPhase& rows : down) {
    for (const AxisPhase& columns : across) {
      phases.push_back({shape, padded, operands.source, {rows, columns}});
      TF_RETURN_IF_ERROR(phases.back().Pack(filter, scratch));
      most_pixels = std::max(most_pixels, phases.back().pixels());
      unreached_pixels -= phases.back().pixels();
    }
  }
  if (unreached_pixels > 0) {
    std::fill_n(result, shape.batch * InputPixelsPerImage(shape) * shape.in_channels, 0.F);
  }
  if (phases.empty()) return OkStatus();

  // A task takes all phases of some pixels, which share their source and interleave in the result.
  constexpr double kMultiplyAddsPerCycle = 16;
  const int workers = WorkersFor(MultiplyAddsOf(shape) / kMultiplyAddsPerCycle);
  const int64_t unit = 2 * packed::PanelColumns();
  const int64_t blocks = CeilDivide(most_pixels, packed::kMaxRows);
  const int64_t slices = std::min(CeilDivide(shape.in_channels, unit),
                                  workers == 1 ? 1 : CeilDivide(kTasksPerWorker * workers, blocks));
  RunTasks(blocks * slices, workers, [&](int64_t task, int /*worker*/) {
    for (const ConvolutionPhase& phase : phases) {
      const Interval pixels = PieceOf(phase.pixels(), blocks, task % blocks, packed::kTileRows);
      if (pixels.size() <= 0) continue;
      phase.Compute(pixels, PieceOf(shape.in_channels, slices, task / blocks, unit), result);
    }
  });
  return OkStatus();
}

}  // namespace graphrun
