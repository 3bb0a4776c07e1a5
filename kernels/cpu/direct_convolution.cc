#include "kernels/cpu/direct_convolution.h"

#include <algorithm>
#include <vector>

#include "kernels/cpu/packed_product.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/thin_product.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

int64_t PaddedSize(const WindowAxis& axis) { return axis.pad_before + axis.input + axis.pad_after; }

// A lower bound on the share of the taps that read the image rather than its padding.
double UsefulShare(const WindowAxis& axis) {
  const auto wasted = [&axis](int64_t padding) {
    const auto taps = static_cast<double>(CeilDivide(padding, axis.dilation));
    return (taps + 1) / 2 * static_cast<double>(CeilDivide(padding, axis.stride));
  };
  const double all = static_cast<double>(axis.output) * static_cast<double>(axis.taps);
  return std::max(0.0, 1 - (wasted(axis.pad_before) + wasted(axis.pad_after)) / all);
}

// Calls the activation once for each run of rows that follow each other in memory.
void ActivateRows(const Activation& activation, absl::Span<float* const> rows, int64_t length) {
  for (size_t first = 0, end = 1; first < rows.size(); first = end++) {
    while (end < rows.size() && rows[end] == rows[end - 1] + length) ++end;
    activation.Apply(rows[first], static_cast<int64_t>(end - first) * length);
  }
}

}  // namespace

int64_t PaddedToPanels(int64_t count) {
  const int64_t panel = packed::PanelColumns();  // A power of two.
  return (count + panel - 1) & ~(panel - 1);
}

bool DirectConvolution::Suits(const WindowShape& shape) {
  const auto& [rows, columns] = shape.axes;
  if (shape.groups != 1 || shape.planes) return false;
  if (PaddedSize(rows) == rows.input && PaddedSize(columns) == columns.input) return true;
  const auto growth = [](const WindowAxis& axis) {
    return static_cast<double>(PaddedSize(axis)) / static_cast<double>(axis.input);
  };
  constexpr double kSmallWork = 1e6;  // Less than it takes oneDNN to prepare.
  return growth(rows) * growth(columns) <= 9 &&
         (UsefulShare(rows) * UsefulShare(columns) >= 0.65 || MultiplyAddsOf(shape) < kSmallWork);
}

DirectConvolution::DirectConvolution(const WindowShape& shape,
                                     std::optional<reduced::Format> format)
    : shape_(shape),
      format_(format),
      pixel_floats_(format ? format->RowWords(shape.in_channels) : shape.in_channels),
      depth_(shape.axes[0].taps * shape.axes[1].taps *
             (format ? format->ColumnWords(shape.in_channels) : shape.in_channels)),
      padded_rows_(PaddedSize(shape.axes[0])),
      padded_columns_(PaddedSize(shape.axes[1])) {
  const auto& [rows, columns] = shape.axes;
  // Without gaps, the taps of one row of a window are one segment.
  const int64_t joined_taps = columns.dilation == 1 && !format ? columns.taps : 1;
  segment_length_ = joined_taps * shape.in_channels;
  for (int64_t i = 0; i < rows.taps; ++i) {
    for (int64_t j = 0; j < columns.taps; j += joined_taps) {
      segments_.push_back((i * rows.dilation * padded_columns_ + j * columns.dilation) *
                          pixel_floats_);
    }
  }
}

double DirectConvolution::Cycles() const {
  constexpr double kMultiplyAddsPerCycle = 16;
  constexpr int64_t kMinRows = 3;  // With fewer, the time goes into reading the weights.
  return static_cast<double>(std::max(OutputPixels(shape_), kMinRows)) *
         static_cast<double>(depth_ * shape_.out_channels) / kMultiplyAddsPerCycle;
}

bool DirectConvolution::IsNarrow() const {
  constexpr int64_t kMinDepthPerOutput = 24;  // Each dot product ends with a sum across lanes.
  const int64_t lanes = packed::PanelColumns() / 2;
  return !format_ && 2 * shape_.out_channels < lanes && shape_.in_channels >= lanes &&
         depth_ >= kMinDepthPerOutput * shape_.out_channels;
}

int64_t DirectConvolution::PackedFloats() const {
  return depth_ * (IsNarrow() ? shape_.out_channels : PaddedToPanels(shape_.out_channels));
}

void DirectConvolution::Pack(const FilterView& filter, float* packed) const {
  if (IsNarrow()) {
    const int64_t inputs = shape_.in_channels;
    for (int64_t output = 0; output < shape_.out_channels; ++output) {
      const float scale = filter.scale != nullptr ? filter.scale[output] : 1;
      for (int64_t tap = 0; tap * inputs < depth_; ++tap) {
        const float* const from =
            filter.Tap(tap, shape_.axes[1].taps) + output * filter.output_step;
        for (int64_t i = 0; i < inputs; ++i) *packed++ = from[i * filter.input_step] * scale;
      }
    }
    return;
  }
  const int64_t panel = packed::PanelColumns();
  ParallelFor(CeilDivide(shape_.out_channels, panel), static_cast<double>(depth_ * panel),
              [&](int64_t begin, int64_t end) {
                PackOutputs(filter, {begin * panel, std::min(end * panel, shape_.out_channels)},
                            packed + begin * panel * depth_);
              });
}

void DirectConvolution::Unpack(const float* packed, float* filter) const {
  const int64_t panel = IsNarrow() ? 1 : packed::PanelColumns();
  const int64_t outputs = shape_.out_channels;
  for (int64_t first = 0; first < outputs; first += panel) {
    for (int64_t row = 0; row < depth_; ++row, packed += panel) {
      std::copy_n(packed, std::min(panel, outputs - first), filter + row * outputs + first);
    }
  }
}

void DirectConvolution::PackOutputs(const FilterView& filter, Interval outputs,
                                    float* panels) const {
  // A few rows at a time, so that both sides are read and written in runs.
  constexpr int64_t kBlockRows = 16;
  const int64_t panel = packed::PanelColumns();
  const int64_t inputs = shape_.in_channels;
  for (int64_t tap = 0; tap * inputs < depth_; ++tap) {
    for (int64_t input = 0; input < inputs; input += kBlockRows) {
      const float* const rows = filter.Tap(tap, shape_.axes[1].taps) + input * filter.input_step;
      for (int64_t output = outputs.begin; output < outputs.end; output += panel) {
        packed::PackRows(
            {.data = rows + output * filter.output_step,
             .rows = std::min(kBlockRows, inputs - input),
             .columns = std::min(panel, outputs.end - output),
             .row_step = filter.input_step,
             .column_step = filter.output_step,
             .scale = filter.scale != nullptr ? filter.scale + output : nullptr},
            panels + (output - outputs.begin) * depth_ + (tap * inputs + input) * panel);
      }
    }
  }
}

Status DirectConvolution::PadSource(ConvolutionOperands* operands, BufferPool* scratch) const {
  const WindowAxis& rows = shape_.axes[0];
  const WindowAxis& columns = shape_.axes[1];
  if (!format_ && padded_rows_ == rows.input && padded_columns_ == columns.input) return OkStatus();
  const int64_t channels = shape_.in_channels;
  Tensor padded;
  TF_RETURN_IF_ERROR(scratch->AllocateTemporary(
      DT_FLOAT, {shape_.batch, padded_rows_, padded_columns_, pixel_floats_}, &padded));
  const int64_t length = columns.input * channels;
  const int64_t padded_length = padded_columns_ * pixel_floats_;
  const auto pad = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      float* to = padded.data<float>() + i * padded_length;
      const int64_t row = i % padded_rows_ - rows.pad_before;
      if (row < 0 || row >= rows.input) {
        std::fill_n(to, padded_length, 0.F);
        continue;
      }
      to = std::fill_n(to, columns.pad_before * pixel_floats_, 0.F);
      const float* from = operands->source + (i / padded_rows_ * rows.input + row) * length;
      if (!format_) to = std::copy_n(from, length, to);
      for (int64_t j = 0; format_ && j < columns.input;
           ++j, from += channels, to += pixel_floats_) {
        reduced::EncodeRow(*format_, from, channels, to);
      }
      std::fill_n(to, columns.pad_after * pixel_floats_, 0.F);
    }
  };
  ParallelFor(shape_.batch * padded_rows_,
              static_cast<double>(format_ ? length : padded_length / 2), pad);
  operands->source = padded.data<float>();
  return OkStatus();
}

void DirectConvolution::FindWindows(const float* source, int64_t first_pixel,
                                    absl::Span<const float*> windows) const {
  const auto& [rows, columns] = shape_.axes;
  int64_t column = first_pixel % columns.output;
  int64_t row = first_pixel / columns.output % rows.output;
  int64_t image = first_pixel / columns.output / rows.output;
  const int64_t step = columns.stride * pixel_floats_;
  for (; !windows.empty(); column = 0) {
    const float* const first =
        source + (image * padded_rows_ + row * rows.stride) * padded_columns_ * pixel_floats_;
    const int64_t count = std::min(columns.output - column, std::ssize(windows));
    for (int64_t i = 0; i < count; ++i) windows[i] = first + (column + i) * step;
    windows.remove_prefix(count);
    if (++row < rows.output) continue;
    row = 0;
    ++image;
  }
}

void DirectConvolution::Compute(const ConvolutionOperands& operands, int64_t first_pixel,
                                Interval channels, absl::Span<float* const> results) const {
  const float* windows[packed::kMaxRows];
  const float* addends[packed::kMaxRows];
  const int64_t blocks = CeilDivide(std::ssize(results), packed::kMaxRows);
  for (int64_t block = 0; block < blocks; ++block) {
    const Interval rows = PieceOf(std::ssize(results), blocks, block, packed::kTileRows);
    const int64_t pixel = first_pixel + rows.begin;
    FindWindows(operands.source, pixel, absl::MakeSpan(windows, rows.size()));
    for (int64_t r = 0; operands.addend != nullptr && r < rows.size(); ++r) {
      addends[r] = operands.addend + (pixel + r) * shape_.out_channels + channels.begin;
    }
    const packed::Product product = {
        .rows = rows.size(),
        .columns = channels.size(),
        .sources = windows,
        .segments = segments_,
        .segment_length = segment_length_,
        .panels = operands.filter + channels.begin * depth_,
        .panel_stride = packed::PanelColumns() * depth_,
        .bias = operands.bias != nullptr ? operands.bias + channels.begin : nullptr,
        .addends = operands.addend != nullptr ? addends : nullptr,
        .clamp = operands.activation.clamp,
        .results = &results[rows.begin]};
    if (format_) {
      reduced::Multiply(*format_, product);
    } else if (IsNarrow()) {
      thin::DotProducts(product, operands.filter, depth_);
    } else {
      packed::Multiply(product);
    }
    if (operands.activation.IsClamp()) continue;
    ActivateRows(operands.activation, results.subspan(rows.begin, rows.size()), channels.size());
  }
}

// There are at most packed::kMaxRows of the pixels.
void DirectConvolution::ComputeInPlace(const ConvolutionOperands& operands, Interval pixels,
                                       Interval channels) const {
  float* results[packed::kMaxRows];
  for (int64_t r = 0; r < pixels.size(); ++r) {
    results[r] = operands.result + (pixels.begin + r) * shape_.out_channels + channels.begin;
  }
  Compute(operands, pixels.begin, channels, absl::MakeSpan(results, pixels.size()));
}

Status DirectConvolution::Run(ConvolutionOperands operands, BufferPool* scratch) const {
  TF_RETURN_IF_ERROR(PadSource(&operands, scratch));
  const int64_t pixels = OutputPixels(shape_);
  const int64_t channels = shape_.out_channels;
  const int workers = WorkersFor(Cycles());
  // Cutting it up would take a good part of a small product's time.
  if (workers == 1 && pixels <= packed::kMaxRows) {
    ComputeInPlace(operands, {0, pixels}, {0, channels});
    return OkStatus();
  }
  int64_t blocks = CeilDivide(pixels, packed::kMaxRows);
  int64_t slices = 1;
  // The workers divide the larger operand between them, and each reads all of the smaller.
  const bool divides_weights = channels * std::ssize(segments_) > pixels;
  const int64_t panel = packed::PanelColumns();
  // Slices of whole tiles are quicker, if they go round.
  const bool is_wide =
      channels >= 2 * panel * kTasksPerWorker * workers || channels % (2 * panel * workers) == 0;
  const int64_t unit = panel * (pixels < 4 ? 4 : is_wide ? 2 : 1);  // As wide as a tile.
  if (workers > 1) {
    // A worker that runs out of tasks waits for half of one, so long work gets more of them.
    constexpr double kLongTaskCycles = 2e5;
    const auto tasks = static_cast<int64_t>(Cycles() / kLongTaskCycles) / workers;
    const int64_t wanted =
        workers * (pixels < 4 ? 1 : std::clamp(tasks, kTasksPerWorker, 4 * kTasksPerWorker));
    if (divides_weights) {
      slices = std::min(CeilDivide(channels, unit), CeilDivide(wanted, blocks * workers) * workers);
    }
    blocks = std::max(
        blocks,
        std::min(CeilDivide(std::min(wanted, kTasksPerWorker * workers), slices), pixels / 24));
    if (slices % workers != 0 && blocks > 1) blocks = CeilDivide(blocks, workers) * workers;
  }
  RunTasks(blocks * slices, workers, [&](int64_t task, int /*worker*/) {
    const Interval rows = PieceOf(pixels, blocks, task % blocks, packed::kTileRows);
    if (rows.size() <= 0) return;
    ComputeInPlace(operands, rows, PieceOf(channels, slices, task / blocks, unit));
  });
  return OkStatus();
}

Status DirectConvolution::RunOn(absl::Span<const Interval> pixels, ConvolutionOperands operands,
                                BufferPool* scratch) const {
  TF_RETURN_IF_ERROR(PadSource(&operands, scratch));
  std::vector<Interval> blocks;
  for (const Interval run : pixels) {
    for (int64_t first = run.begin; first < run.end; first += packed::kMaxRows) {
      blocks.push_back({first, std::min(first + packed::kMaxRows, run.end)});
    }
  }
  const int workers = WorkersFor(Cycles());
  const int64_t panel = packed::PanelColumns();
  const int64_t slices = std::min(CeilDivide(shape_.out_channels, panel),
                                  CeilDivide(kTasksPerWorker * workers, std::ssize(blocks)));
  RunTasks(std::ssize(blocks) * slices, workers, [&](int64_t task, int /*worker*/) {
    ComputeInPlace(operands, blocks[task / slices],
                   PieceOf(shape_.out_channels, slices, task % slices, panel));
  });
  return OkStatus();
}

}  // namespace graphrun
