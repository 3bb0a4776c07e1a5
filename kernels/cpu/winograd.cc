#include "kernels/cpu/winograd.h"

#include <algorithm>
#include <atomic>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/winograd_transforms.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

using winograd::kPlanes;

// With fewer channels the transforms outweigh the products, and with fewer tiles the time goes into
// reading the larger weights.
constexpr int64_t kMinChannels = 32;
constexpr int64_t kMinTiles = 16;

// A block's planes should stay in cache, yet give each product enough rows to reuse its weights.
constexpr int64_t kBlockFloats = 1 << 19;
constexpr int64_t kMinBlockTiles = 64;

constexpr double kTransformCyclesPerChannel = 6;

int64_t TilesAlong(const WindowAxis& axis) { return CeilDivide(axis.output, 2); }

int64_t TileCount(const WindowShape& shape) {
  return shape.batch * TilesAlong(shape.axes[0]) * TilesAlong(shape.axes[1]);
}

int64_t BlockTiles(const WindowShape& shape) {
  const int64_t fitting = kBlockFloats / (kPlanes * (shape.in_channels + shape.out_channels));
  const int64_t blocks = CeilDivide(TileCount(shape), std::max(fitting, kMinBlockTiles));
  return CeilDivide(TileCount(shape), blocks);
}

// An odd number of cache lines, so that the planes do not compete for the same cache sets.
int64_t PlaneStride(int64_t floats) {
  constexpr int64_t kLine = 16;
  return (CeilDivide(floats, kLine) | 1) * kLine;
}

onednn::Convolution PlaneProduct(const WindowShape& shape, int64_t tiles) {
  const ScopedThreadCount threads(1);
  return {ProductAsConvolution(tiles, shape.in_channels, shape.out_channels),
          onednn::Convolution::Direction::kForward,
          {}};
}

}  // namespace

bool WinogradConvolution::Suits(const WindowShape& shape) {
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 && axis.output > 1;
  };
  const auto is_wide = [](int64_t channels) {
    return channels >= kMinChannels && channels % winograd::kChannelMultiple == 0;
  };
  return shape.groups == 1 && is_plain(shape.axes[0]) && is_plain(shape.axes[1]) &&
         is_wide(shape.in_channels) && is_wide(shape.out_channels) && TileCount(shape) >= kMinTiles;
}

WinogradConvolution::WinogradConvolution(const WindowShape& shape)
    : shape_(shape),
      block_tiles_(BlockTiles(shape)),
      input_stride_(PlaneStride(block_tiles_ * shape.in_channels)),
      output_stride_(PlaneStride(block_tiles_ * shape.out_channels)),
      product_(PlaneProduct(shape, block_tiles_)),
      padding_(shape.in_channels) {}

Fingerprint WinogradConvolution::PackedLayout() const {
  return product_.PackedLayout().With("winograd");
}

int64_t WinogradConvolution::PackedBytes() const { return kPlanes * product_.PackedBytes(); }

void WinogradConvolution::Pack(const float* filter, void* packed) const {
  const int64_t count = shape_.in_channels * shape_.out_channels;
  const int64_t stride = PlaneStride(count);
  Tensor planes(DT_FLOAT, {kPlanes, stride});
  winograd::TransformFilter(filter, count, planes.data<float>(), stride);
  for (int plane = 0; plane < kPlanes; ++plane) {
    product_.Pack(planes.data<float>() + plane * stride,
                  onednn::Convolution::FilterOrder::kOutputsLast,
                  static_cast<char*>(packed) + plane * product_.PackedBytes());
  }
}

StatusOr<bool> WinogradConvolution::Run(const Operands& operands, const Activation& activation,
                                        BufferPool* scratch) const {
  Tensor planes;
  TF_RETURN_IF_ERROR(
      scratch->AllocateTemporary(DT_FLOAT, {kPlanes, input_stride_ + output_stride_}, &planes));
  float* const inputs = planes.data<float>();
  float* const products = inputs + kPlanes * input_stride_;
  const double cycles = kTransformCyclesPerChannel * static_cast<double>(shape_.in_channels);

  std::atomic<bool> is_finite = true;
  const int64_t tiles = TileCount(shape_);
  for (int64_t first = 0; first < tiles && is_finite; first += block_tiles_) {
    // A short last block multiplies some rows of the one before it again, and ignores them.
    const int64_t count = std::min(block_tiles_, tiles - first);
    ParallelFor(count, cycles, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        Scatter(TileAt(first + i), operands.source, inputs + i * shape_.in_channels);
      }
    });
    TF_RETURN_IF_ERROR(Multiply(inputs, operands.packed_filter, products));
    ParallelFor(count, cycles, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        if (!Gather(TileAt(first + i), products + i * shape_.out_channels, operands, activation)) {
          is_finite = false;
        }
      }
    });
  }
  return is_finite.load();
}

WinogradConvolution::Tile WinogradConvolution::TileAt(int64_t index) const {
  const int64_t down = TilesAlong(shape_.axes[0]);
  const int64_t across = TilesAlong(shape_.axes[1]);
  return {index / across / down, index / across % down * 2, index % across * 2};
}

void WinogradConvolution::Scatter(const Tile& tile, const float* input, float* planes) const {
  const auto& [rows, columns] = shape_.axes;
  std::array<const float*, kPlanes> pixels;
  for (int i = 0; i < kPlanes; ++i) {
    const int64_t row = tile.row + i / 4 - rows.pad_before;
    const int64_t column = tile.column + i % 4 - columns.pad_before;
    const bool is_inside = row >= 0 && row < rows.input && column >= 0 && column < columns.input;
    const int64_t pixel = (tile.image * rows.input + row) * columns.input + column;
    pixels[i] = is_inside ? input + pixel * shape_.in_channels : padding_.data();
  }
  winograd::TransformInput(pixels, shape_.in_channels, planes, input_stride_);
}

Status WinogradConvolution::Multiply(const float* inputs, const void* packed_filter,
                                     float* products) const {
  const int64_t filter_bytes = product_.PackedBytes();
  const auto cycles = static_cast<double>(input_stride_ * shape_.out_channels) / 8;
  std::array<Status, kPlanes> statuses;
  ParallelFor(kPlanes, cycles, [&](int64_t begin, int64_t end) {
    const ScopedThreadCount threads(1);
    BufferPool scratch;  // The run's own pool belongs to the calling thread.
    for (int64_t plane = begin; plane < end; ++plane) {
      statuses[plane] = product_.Run(
          {.source = inputs + plane * input_stride_,
           .packed_filter = static_cast<const char*>(packed_filter) + plane * filter_bytes,
           .result = products + plane * output_stride_},
          &scratch);
    }
  });
  for (const Status& status : statuses) TF_RETURN_IF_ERROR(status);
  return OkStatus();
}

bool WinogradConvolution::Gather(const Tile& tile, const float* planes, const Operands& operands,
                                 const Activation& activation) const {
  const auto& [rows, columns] = shape_.axes;
  const int64_t channels = shape_.out_channels;
  std::array<float*, 4> pixels = {};
  for (int i = 0; i < 4; ++i) {
    const int64_t row = tile.row + i / 2;
    const int64_t column = tile.column + i % 2;
    if (row >= rows.output || column >= columns.output) continue;
    const int64_t pixel = (tile.image * rows.output + row) * columns.output + column;
    pixels[i] = operands.result + pixel * channels;
  }
  const bool is_finite =
      winograd::TransformOutput(planes, output_stride_, operands.bias, channels, pixels);
  for (float* const pixel : pixels) {
    if (pixel == nullptr) continue;
    if (operands.addend != nullptr) {
      vector_math::Add({pixel}, {operands.addend + (pixel - operands.result)}, pixel, channels);
    }
    activation.Apply(pixel, channels);
  }
  return is_finite;
}

}  // namespace graphrun
