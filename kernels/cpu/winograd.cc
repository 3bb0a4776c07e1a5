#include "kernels/cpu/winograd.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/container/fixed_array.h"
#include "kernels/cpu/packed_product.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

using winograd::kMaxPlanes;

// A block of tiles is multiplied for this many output channels at a time.
constexpr int64_t kChannelsAtOnce = 64;

// A block's planes should stay in cache, yet give each product enough rows to reuse its weights.
constexpr int64_t kBlockFloats = 1 << 16;
constexpr int64_t kMinBlockTiles = 18;

// Up to this many tiles are one block, and the workers divide the weights instead.
constexpr int64_t kFewTiles = 64;

// An odd number of cache lines, so that the planes do not compete for the same cache sets.
int64_t PlaneStride(int64_t floats) {
  constexpr int64_t kLine = 16;
  return (CeilDivide(floats, kLine) | 1) * kLine;
}

winograd::Form FormFor(const WindowShape& shape, int tile) {
  const auto& [rows, columns] = shape.axes;
  return {tile, static_cast<int>(std::max(rows.taps, columns.taps)),
          rows.taps == columns.taps ? 2 : 1};
}

}  // namespace

struct WinogradConvolution::Workspace {
  float* inputs;  // [plane, tile, input channel]
  int64_t input_stride;
  float* products;  // [plane, tile, kChannelsAtOnce]
  int64_t product_stride;
  const float* zeros;       // A pixel of padding.
  float* discarded;         // Takes the pixels of a tile that are outside the result.
  uint8_t* doubtful_bands;  // A flag for each row of tiles, which all workers share.
};

bool WinogradConvolution::Applies(const WindowShape& shape, int tile) {
  const winograd::Form form = FormFor(shape, tile);
  const auto is_plain = [&form](const WindowAxis& axis) {
    return (axis.taps == form.taps || axis.taps == 1) && axis.stride == 1 && axis.dilation == 1;
  };
  return absl::c_linear_search(winograd::kForms, form) && absl::c_all_of(shape.axes, is_plain) &&
         shape.in_channels % winograd::kChannelMultiple == 0 &&
         shape.out_channels % winograd::kChannelMultiple == 0;
}

WinogradConvolution::WinogradConvolution(const WindowShape& shape, int tile)
    : shape_(shape),
      form_(FormFor(shape, tile)),
      tile_rows_(shape.axes[0].taps > 1 ? tile : 1),
      tile_columns_(shape.axes[1].taps > 1 ? tile : 1),
      tiles_down_(CeilDivide(shape.axes[0].output, tile_rows_)),
      tiles_across_(CeilDivide(shape.axes[1].output, tile_columns_)),
      plane_floats_(shape.in_channels * PaddedToPanels(shape.out_channels)) {}

double WinogradConvolution::Cycles() const {
  constexpr double kMultiplyAddsPerCycle = 15;
  constexpr double kCyclesPerTransformedValue = 0.5;
  const auto inputs = static_cast<double>(shape_.in_channels);
  const auto outputs = static_cast<double>(shape_.out_channels);
  return static_cast<double>(shape_.batch * tiles_down_ * tiles_across_) * form_.planes() *
         (inputs * outputs / kMultiplyAddsPerCycle +
          (inputs + outputs) * kCyclesPerTransformedValue);
}

void WinogradConvolution::Pack(const FilterView& filter, float* packed) const {
  const int64_t panel = packed::PanelColumns();
  const int64_t count = shape_.in_channels * panel;
  const int64_t taps = shape_.axes[0].taps * shape_.axes[1].taps;
  const auto pack = [&](int64_t begin, int64_t end) {
    Tensor plain(DT_FLOAT, {taps, count});
    for (int64_t i = begin; i < end; ++i) {
      const Interval outputs = {i * panel, std::min((i + 1) * panel, shape_.out_channels)};
      DirectConvolution(shape_).PackOutputs(filter, outputs, plain.data<float>());
      winograd::TransformFilter(form_, plain.data<float>(), count, packed + i * count,
                                plane_floats_);
    }
  };
  ParallelFor(CeilDivide(shape_.out_channels, panel), static_cast<double>(count * form_.planes()),
              pack);
}

void WinogradConvolution::Unpack(const float* packed, float* filter) const {
  const int taps = form_.axes == 1 ? form_.taps : form_.taps * form_.taps;
  std::vector<float> shares(static_cast<size_t>(taps) * form_.planes());
  for (int tap = 0; tap < taps; ++tap) {
    winograd::SharesOfTap(form_, tap, &shares[static_cast<size_t>(tap) * form_.planes()]);
  }
  const int64_t panel = packed::PanelColumns();
  const int64_t weights = shape_.in_channels * shape_.out_channels;
  for (int64_t weight = 0; weight < weights; ++weight) {
    const int64_t input = weight / shape_.out_channels;
    const int64_t output = weight % shape_.out_channels;
    const float* const first =
        packed + (output / panel * shape_.in_channels + input) * panel + output % panel;
    for (int tap = 0; tap < taps; ++tap) {
      double sum = 0;
      double magnitude = 0;
      for (int plane = 0; plane < form_.planes(); ++plane) {
        const double term =
            double{shares[tap * form_.planes() + plane]} * first[plane * plane_floats_];
        sum += term;
        magnitude += std::abs(term);
      }
      constexpr double kRounding = 1e-6;
      filter[tap * weights + weight] =
          std::abs(sum) < kRounding * magnitude ? 0 : static_cast<float>(sum);
    }
  }
}

StatusOr<std::vector<Interval>> WinogradConvolution::Run(const ConvolutionOperands& operands,
                                                         BufferPool* scratch) const {
  const int64_t tiles = shape_.batch * tiles_down_ * tiles_across_;
  const int64_t channels = shape_.out_channels;
  const int workers = WorkersFor(Cycles());
  const int64_t unit = std::max<int64_t>(packed::PanelColumns(), winograd::kChannelMultiple);
  int64_t blocks = 1;
  if (tiles > kFewTiles || channels < 2 * tiles) {
    const int64_t fitting =
        kBlockFloats / (form_.planes() * (shape_.in_channels + kChannelsAtOnce));
    const int64_t tile_rows = std::max(fitting, kMinBlockTiles) / packed::kTileRows;
    blocks = CeilDivide(tiles, std::min<int64_t>(tile_rows * packed::kTileRows, packed::kMaxRows));
    if (blocks > 1) blocks = CeilDivide(blocks, workers) * workers;
    blocks = std::min(blocks, CeilDivide(tiles, packed::kTileRows));
  }
  const int64_t slices = std::min(CeilDivide(workers, blocks), CeilDivide(channels, unit));

  const int64_t block_tiles = PieceOf(tiles, blocks, 0, packed::kTileRows).size();
  const int64_t input_stride = PlaneStride(block_tiles * shape_.in_channels);
  const int64_t product_stride = PlaneStride(block_tiles * kChannelsAtOnce);
  const int64_t floats = form_.planes() * (input_stride + product_stride) + kChannelsAtOnce;
  Tensor memory;
  TF_RETURN_IF_ERROR(
      scratch->AllocateTemporary(DT_FLOAT, {workers * floats + shape_.in_channels}, &memory));
  float* const zeros = memory.data<float>() + workers * floats;
  std::fill_n(zeros, shape_.in_channels, 0.F);

  absl::FixedArray<uint8_t> doubtful_bands(shape_.batch * tiles_down_, 0);
  RunTasks(blocks * slices, workers, [&](int64_t task, int worker) {
    float* const inputs = memory.data<float>() + worker * floats;
    float* const products = inputs + form_.planes() * input_stride;
    RunBlock(operands, PieceOf(tiles, blocks, task % blocks, packed::kTileRows),
             PieceOf(channels, slices, task / blocks, unit),
             {.inputs = inputs,
              .input_stride = input_stride,
              .products = products,
              .product_stride = product_stride,
              .zeros = zeros,
              .discarded = products + form_.planes() * product_stride,
              .doubtful_bands = doubtful_bands.data()});
  });
  return PixelsOf(doubtful_bands);
}

std::vector<Interval> WinogradConvolution::PixelsOf(
    absl::Span<const uint8_t> doubtful_bands) const {
  const auto& [rows, columns] = shape_.axes;
  std::vector<Interval> pixels;
  for (int64_t band = 0; band < std::ssize(doubtful_bands); ++band) {
    if (doubtful_bands[band] == 0) continue;
    const Tile first = TileAt(band * tiles_across_);
    const int64_t begin = (first.image * rows.output + first.row) * columns.output;
    if (pixels.empty() || pixels.back().end != begin) pixels.push_back({begin, begin});
    pixels.back().end += std::min<int64_t>(tile_rows_, rows.output - first.row) * columns.output;
  }
  return pixels;
}

WinogradConvolution::Tile WinogradConvolution::TileAt(int64_t index) const {
  return {index / tiles_across_ / tiles_down_, index / tiles_across_ % tiles_down_ * tile_rows_,
          index % tiles_across_ * tile_columns_};
}

void WinogradConvolution::RunBlock(const ConvolutionOperands& operands, Interval tiles,
                                   Interval channels, const Workspace& space) const {
  for (int64_t i = 0; i < tiles.size(); ++i) {
    Scatter(TileAt(tiles.begin + i), operands.source, space, space.inputs + i * shape_.in_channels);
  }
  for (int64_t first = channels.begin; first < channels.end; first += kChannelsAtOnce) {
    const Interval some = {first, std::min(channels.end, first + kChannelsAtOnce)};
    Multiply(operands.filter, tiles.size(), some, space);
    for (int64_t i = 0; i < tiles.size(); ++i) {
      const float* const planes = space.products + i * kChannelsAtOnce;
      if (!Gather(TileAt(tiles.begin + i), planes, some, space, operands)) {
        std::atomic_ref(space.doubtful_bands[(tiles.begin + i) / tiles_across_])
            .store(1, std::memory_order_relaxed);
      }
    }
  }
}

void WinogradConvolution::Scatter(const Tile& tile, const float* source, const Workspace& space,
                                  float* planes) const {
  const auto& [rows, columns] = shape_.axes;
  const float* pixels[kMaxPlanes];
  int count = 0;
  for (int i = 0; i < tile_rows_ + rows.taps - 1; ++i) {
    const int64_t row = tile.row + i - rows.pad_before;
    for (int j = 0; j < tile_columns_ + columns.taps - 1; ++j) {
      const int64_t column = tile.column + j - columns.pad_before;
      const bool is_inside = row >= 0 && row < rows.input && column >= 0 && column < columns.input;
      const int64_t pixel = (tile.image * rows.input + row) * columns.input + column;
      pixels[count++] = is_inside ? source + pixel * shape_.in_channels : space.zeros;
    }
  }
  winograd::TransformInput(form_, pixels, shape_.in_channels, planes, space.input_stride);
}

void WinogradConvolution::Multiply(const float* filter, int64_t tiles, Interval channels,
                                   const Workspace& space) const {
  const int64_t depth = shape_.in_channels;
  const float* sources[packed::kMaxRows];
  float* results[packed::kMaxRows];
  for (int64_t i = 0; i < tiles; ++i) sources[i] = space.inputs + i * depth;
  for (int plane = 0; plane < form_.planes(); ++plane) {
    float* const products = space.products + plane * space.product_stride;
    for (int64_t i = 0; i < tiles; ++i) results[i] = products + i * kChannelsAtOnce;
    const int64_t offset = plane * space.input_stride;
    const float* const panels = filter + plane * plane_floats_ + channels.begin * depth;
    packed::Multiply({.rows = tiles,
                      .columns = channels.size(),
                      .sources = sources,
                      .segments = {&offset, 1},
                      .segment_length = depth,
                      .panels = panels,
                      .panel_stride = packed::PanelColumns() * depth,
                      .next_panels = plane + 1 < form_.planes() ? panels + plane_floats_
                                                                : filter + channels.end * depth,
                      .results = results});
  }
}

bool WinogradConvolution::Gather(const Tile& tile, const float* planes, Interval channels,
                                 const Workspace& space,
                                 const ConvolutionOperands& operands) const {
  const auto& [rows, columns] = shape_.axes;
  float* pixels[kMaxPlanes];
  int count = 0;
  for (int64_t row = tile.row; row < tile.row + tile_rows_; ++row) {
    for (int64_t column = tile.column; column < tile.column + tile_columns_; ++column) {
      const int64_t pixel = (tile.image * rows.output + row) * columns.output + column;
      pixels[count++] = row < rows.output && column < columns.output
                            ? operands.result + pixel * shape_.out_channels + channels.begin
                            : space.discarded;
    }
  }
  const bool is_sound =
      winograd::TransformOutput(form_, planes, space.product_stride,
                                operands.bias != nullptr ? operands.bias + channels.begin : nullptr,
                                operands.EarlyClamp(), channels.size(), pixels, space.discarded);
  for (int i = 0; i < count && operands.NeedsFinish(); ++i) {
    if (pixels[i] != space.discarded) operands.Finish(pixels[i] - operands.result, channels.size());
  }
  return is_sound;
}

}  // namespace graphrun
