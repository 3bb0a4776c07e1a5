#include "kernels/cpu/depthwise_convolution.h"

#include <algorithm>
#include <numeric>

#include "kernels/cpu/depthwise_row.h"
#include "kernels/cpu/packed_product.h"
#include "kernels/cpu/sliding_window.h"

namespace graphrun {
namespace {

// A ring of rows should stay near the first-level cache.
constexpr int64_t kRingFloats = 1 << 14;

// A producer should get this many pixels at a time, to reuse its weights.
constexpr int64_t kPixelsPerStep = 48;

// Workers divide the rows of an image that has this many, and else its channels. Rows cost them a
// border that both compute, but stay in the caches that the next step will look in.
constexpr int64_t kMinBandRows = 14;

int64_t VectorLanes() { return packed::PanelColumns() / 2; }

// One worker's pass over some rows and channels of one image.
class RingPass {
 public:
  struct Layout {
    int64_t rows_per_step;  // Of the result.
    int64_t ring_rows;
    int64_t ring_columns;
  };

  RingPass(const WindowShape& shape, const Layout& layout, const ConvolutionOperands& operands,
           const DepthwiseConvolution::Producer* producer, int64_t image, Interval channels,
           float* ring)
      : shape_(shape),
        rows_(shape.axes[0]),
        columns_(shape.axes[1]),
        layout_(layout),
        operands_(operands),
        producer_(producer),
        image_(image),
        channels_(channels),
        ring_(ring) {}

  void Run(Interval band) {
    const int64_t width = channels_.size();
    for (int64_t row = 0; row < layout_.ring_rows; ++row) {
      std::fill_n(RingRow(row), columns_.pad_before * width, 0.F);
      std::fill_n(RingRow(row) + (columns_.pad_before + columns_.input) * width,
                  columns_.pad_after * width, 0.F);
    }
    int64_t filled = 0;
    for (int64_t first = band.begin; first < band.end; first += layout_.rows_per_step) {
      const int64_t end = std::min(band.end, first + layout_.rows_per_step);
      const Interval needed = {std::max(filled, TopOf(first)),
                               std::min(rows_.input, TopOf(end - 1) + ExtentOf(rows_))};
      if (needed.size() > 0) {
        producer_ != nullptr ? Produce(needed) : Copy(needed);
        filled = needed.end;
      }
      for (int64_t row = first; row < end; ++row) Convolve(row);
    }
  }

 private:
  // The first row of the source that a row of the result reads.
  int64_t TopOf(int64_t row) const { return row * rows_.stride - rows_.pad_before; }

  float* RingRow(int64_t row) const {
    return ring_ + row % layout_.ring_rows * layout_.ring_columns * channels_.size();
  }
  float* FirstPixelOf(int64_t row) const {
    return RingRow(row) + columns_.pad_before * channels_.size();
  }
  int64_t SourcePixel(int64_t row) const { return (image_ * rows_.input + row) * columns_.input; }

  void Copy(Interval rows) const {
    const int64_t all = shape_.in_channels;
    const int64_t width = channels_.size();
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const float* const from = operands_.source + SourcePixel(row) * all + channels_.begin;
      float* const to = FirstPixelOf(row);
      if (width == all) {
        std::copy_n(from, columns_.input * all, to);
        continue;
      }
      for (int64_t i = 0; i < columns_.input; ++i)
        std::copy_n(from + i * all, width, to + i * width);
    }
  }

  void Produce(Interval rows) const {
    const int64_t width = channels_.size();
    float* places[packed::kMaxRows];
    int64_t count = 0;
    int64_t pixel = SourcePixel(rows.begin);
    const auto flush = [&] {
      producer_->convolution.Compute(producer_->operands, pixel, channels_,
                                     absl::MakeSpan(places, count));
      pixel += std::exchange(count, 0);
    };
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      float* const first = FirstPixelOf(row);
      for (int64_t i = 0; i < columns_.input;) {
        if (count == packed::kMaxRows) flush();
        const int64_t run = std::min(columns_.input - i, packed::kMaxRows - count);
        for (int64_t k = 0; k < run; ++k) places[count + k] = first + (i + k) * width;
        count += run;
        i += run;
      }
    }
    flush();
  }

  void Convolve(int64_t row) const {
    const int64_t all = shape_.out_channels;
    const int64_t row_weights = group_ * columns_.taps;
    absl::InlinedVector<const float*, 8> sources;
    int64_t taps_above = 0;
    for (int64_t tap = 0; tap < rows_.taps; ++tap) {
      const int64_t source = TopOf(row) + tap * rows_.dilation;
      if (source < 0) ++taps_above;
      if (source >= 0 && source < rows_.input) sources.push_back(RingRow(source));
    }
    if (sources.empty()) taps_above = 0;
    const int64_t offset = (image_ * rows_.output + row) * columns_.output * all + channels_.begin;
    // A slice of the channels is activated in the spare row, where it is all in one piece.
    const int64_t width = channels_.size();
    const bool uses_spare_row = operands_.NeedsFinish() && width < all;
    float* const spare_row = ring_ + layout_.ring_rows * layout_.ring_columns * width;
    depthwise::Convolve(
        {.columns = columns_,
         .channels = channels_.size(),
         .group = group_,
         .sources = sources,
         .filter = operands_.filter + channels_.begin * rows_.taps * row_weights +
                   taps_above * row_weights * lanes_,
         .filter_step = rows_.taps * row_weights * lanes_,
         .bias = operands_.bias != nullptr ? operands_.bias + channels_.begin : nullptr,
         .clamp = operands_.EarlyClamp(),
         .result = uses_spare_row ? spare_row : operands_.result + offset,
         .result_step = uses_spare_row ? width : all});
    if (uses_spare_row) return FinishSlice(spare_row, offset);
    if (operands_.NeedsFinish()) operands_.Finish(offset, columns_.output * all);
  }

  void FinishSlice(float* values, int64_t offset) const {
    const int64_t all = shape_.out_channels;
    const int64_t width = channels_.size();
    for (int64_t i = 0; operands_.addend != nullptr && i < columns_.output; ++i) {
      float* const pixel = values + i * width;
      vector_math::Add({pixel}, {operands_.addend + offset + i * all}, pixel, width);
    }
    operands_.activation.Apply(values, columns_.output * width);
    for (int64_t i = 0; i < columns_.output; ++i) {
      std::copy_n(values + i * width, width, operands_.result + offset + i * all);
    }
  }

  const WindowShape& shape_;
  const WindowAxis& rows_;
  const WindowAxis& columns_;
  const Layout& layout_;
  const ConvolutionOperands& operands_;
  const DepthwiseConvolution::Producer* producer_;
  int64_t image_;
  Interval channels_;
  float* ring_;
  int64_t group_ = shape_.in_channels / shape_.groups;
  int64_t lanes_ = VectorLanes();
};

}  // namespace

bool DepthwiseConvolution::Suits(const WindowShape& shape) {
  const WindowAxis& columns = shape.axes[1];
  if (shape.planes || shape.groups == 1 || shape.in_channels != shape.out_channels ||
      columns.pad_before + columns.pad_after > 2 * columns.input + 8) {
    return false;
  }
  const int64_t group = shape.in_channels / shape.groups;
  if (group == 1) return true;
  // Each weight is read again for every few pixels, so large groups and lone taps do not pay.
  constexpr int64_t kMaxGroup = 64;
  const int64_t lanes = VectorLanes();
  return group <= kMaxGroup && (lanes % group == 0 || group % lanes == 0) && columns.taps >= 3 &&
         columns.output >= depthwise::kBlockPixels;
}

int64_t DepthwiseConvolution::PackedFloats() const {
  return shape_.axes[0].taps * shape_.axes[1].taps * group() *
         CeilDivide(shape_.out_channels, VectorLanes()) * VectorLanes();
}

template <typename Visit>
void DepthwiseConvolution::ForEachWeight(Visit visit) const {
  const auto& [rows, columns] = shape_.axes;
  const int64_t lanes = VectorLanes();
  const int64_t inputs = group();
  int64_t position = 0;
  for (int64_t first = 0; first < shape_.out_channels; first += lanes) {
    const int64_t count = std::min(lanes, shape_.out_channels - first);
    for (int64_t line = 0; line < rows.taps * inputs; ++line) {
      for (int64_t column = 0; column < columns.taps; ++column, position += lanes) {
        const int64_t tap = line / inputs * columns.taps + column;
        for (int64_t i = 0; i < count; ++i) visit(tap, line % inputs, first + i, position + i);
      }
    }
  }
}

void DepthwiseConvolution::Pack(const FilterView& filter, float* packed) const {
  std::fill_n(packed, PackedFloats(), 0.F);
  ForEachWeight([&](int64_t tap, int64_t input, int64_t output, int64_t position) {
    const float* const weights = filter.Tap(tap, shape_.axes[1].taps) + input * filter.input_step;
    const float weight = weights[output * filter.output_step];
    packed[position] = filter.scale != nullptr ? weight * filter.scale[output] : weight;
  });
}

void DepthwiseConvolution::Unpack(const float* packed, float* filter) const {
  ForEachWeight([&](int64_t tap, int64_t input, int64_t output, int64_t position) {
    filter[(tap * group() + input) * shape_.out_channels + output] = packed[position];
  });
}

Status DepthwiseConvolution::Run(const ConvolutionOperands& operands, Producer* producer,
                                 BufferPool* scratch) const {
  const WindowAxis& rows = shape_.axes[0];
  const WindowAxis& columns = shape_.axes[1];
  const int64_t channels = shape_.out_channels;
  constexpr double kMultiplyAddsPerCycle = 6;
  double cycles = MultiplyAddsOf(shape_) / kMultiplyAddsPerCycle;
  RingPass::Layout layout{.rows_per_step = 1};
  if (producer != nullptr) {
    TF_RETURN_IF_ERROR(producer->convolution.PadSource(&producer->operands, scratch));
    cycles += producer->convolution.Cycles();
    layout.rows_per_step = CeilDivide(CeilDivide(kPixelsPerStep, columns.input), rows.stride);
  }
  layout.ring_rows =
      std::min(rows.input, (layout.rows_per_step - 1) * rows.stride + ExtentOf(rows));
  layout.ring_columns = columns.pad_before + columns.input + columns.pad_after;

  const int workers = WorkersFor(cycles);
  const int64_t unit =
      std::lcm(std::max<int64_t>(packed::PanelColumns(), depthwise::kOverreadFloats), group());
  const int64_t units = CeilDivide(channels, unit);
  const int64_t ring_pixels = layout.ring_rows * layout.ring_columns;
  const int64_t fitting_units = std::max<int64_t>(2, kRingFloats / (ring_pixels * unit));
  const int64_t bands =
      std::clamp<int64_t>(rows.output / kMinBandRows, 1, CeilDivide(workers, shape_.batch));
  int64_t slices = CeilDivide(units, fitting_units);
  if (workers > 1) {
    // Spare tasks let the faster core take over, as long as they fill the producer's tiles.
    slices = std::max(
        slices, std::min(units / 2, CeilDivide(kTasksPerWorker * workers, shape_.batch * bands)));
  }
  if (shape_.batch * bands < workers) {
    slices = std::min(units, CeilDivide(slices, workers) * workers);
  }

  Tensor rings;  // Each is followed by a spare row of the result, which may also be overread.
  TF_RETURN_IF_ERROR(scratch->AllocateTemporary(
      DT_FLOAT, {workers, ring_pixels + columns.output, CeilDivide(units, slices) * unit}, &rings));
  RunTasks(shape_.batch * bands * slices, workers, [&](int64_t task, int worker) {
    RingPass(shape_, layout, operands, producer, task / slices / bands,
             PieceOf(channels, slices, task % slices, unit),
             rings.data<float>() + rings.NumElements() / workers * worker)
        .Run(PieceOf(rows.output, bands, task / slices % bands));
  });
  return OkStatus();
}

}  // namespace graphrun
