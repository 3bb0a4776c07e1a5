#include "runtime/io/image/picture.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/io/image/codecs.h"

namespace graphrun {
namespace {

// 0 beyond the end.
uint32_t ReadUnsigned(std::string_view bytes, size_t at, size_t size, bool is_big_endian = true) {
  uint32_t value = 0;
  for (size_t i = 0; at + size <= bytes.size() && i < size; ++i) {
    value = value << 8 | static_cast<uint8>(bytes[at + (is_big_endian ? i : size - 1 - i)]);
  }
  return value;
}

// From 1, which is upright, to 8. It is a tag of the first directory of the TIFF data in a segment.
uint32_t ExifOrientation(std::string_view jpeg) {
  constexpr uint32_t kExifMarker = 0xffe1;
  constexpr uint32_t kOrientationTag = 0x112;
  constexpr std::string_view kExifName("Exif\0\0", 6);
  for (size_t at = 2; ReadUnsigned(jpeg, at, 2) >= 0xffe0;
       at += 2 + ReadUnsigned(jpeg, at + 2, 2)) {
    const std::string_view segment = jpeg.substr(std::min(at + 4, jpeg.size()));
    if (ReadUnsigned(jpeg, at, 2) != kExifMarker || !segment.starts_with(kExifName)) continue;
    const std::string_view tiff = segment.substr(kExifName.size());
    const auto read = [tiff](size_t offset, size_t size) {
      return ReadUnsigned(tiff, offset, size, tiff.starts_with("MM"));
    };
    const size_t directory = read(4, 4);
    for (size_t i = 0; i < read(directory, 2); ++i) {
      const size_t entry = directory + 2 + 12 * i;
      if (read(entry, 2) == kOrientationTag) return read(entry + 8, 2);
    }
  }
  return 1;
}

bool SwapsSides(uint32_t orientation) { return orientation >= 5 && orientation <= 8; }

// Turns the image upright, and adds or merges channels. A source of 4 channels has them all kept.
StatusOr<Tensor> Present(const Tensor& image, uint32_t orientation, int channels) {
  const bool swaps = SwapsSides(orientation);
  const bool flips_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const int64_t height = image.dim_size(0);
  const int64_t width = image.dim_size(1);
  const int64_t stored = image.dim_size(2);
  if (!swaps && !flips_x && !flips_y && stored == channels) return image;
  const TensorShape shape{swaps ? width : height, swaps ? height : width, channels};
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(DT_UINT8, shape));
  uint8* out = result.data<uint8>();
  for (int64_t row = 0; row < shape.dim_size(0); ++row) {
    for (int64_t column = 0; column < shape.dim_size(1); ++column) {
      const int64_t y = swaps ? column : row;
      const int64_t x = swaps ? row : column;
      const int64_t at = (flips_y ? height - 1 - y : y) * width + (flips_x ? width - 1 - x : x);
      const uint8* const pixel = image.data<uint8>() + at * stored;
      if (channels == 1) {
        *out++ = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
        continue;
      }
      for (int c = 0; c < channels; ++c) *out++ = c < stored ? pixel[c] : 255;
    }
  }
  return result;
}

// With 3 channels, or 4 if the format has them and they are wanted. WebP may have 4 anyway.
StatusOr<Tensor> DecodeInColor(std::string_view bytes, ImageFormat format, bool wants_alpha,
                               int ratio) {
  if (format == ImageFormat::kJpeg) {
    return DecodeJpeg(bytes, {.channels = 3, .ratio = ratio, .accurate_dct = true});
  }
  if (format == ImageFormat::kBmp) return DecodeBmp(bytes, wants_alpha ? 4 : 3);
  if (format == ImageFormat::kPng) {
    // libpng's alpha for an image that has none is not always opaque.
    const bool may_be_clear =
        (ReadUnsigned(bytes, 25, 1) & 4) != 0 || bytes.find("tRNS") != bytes.npos;
    return DecodePng(bytes, wants_alpha && may_be_clear ? 4 : 3);
  }
  TF_ASSIGN_OR_RETURN(const Tensor frames, format == ImageFormat::kGif
                                               ? DecodeGif(bytes)
                                               : DecodeWebP(bytes, /*first_frame_only=*/true));
  return frames.Slice(0, 1).Reshaped({frames.dim_size(1), frames.dim_size(2), frames.dim_size(3)});
}

// The pixels along an axis from which one new pixel is made.
struct Blend {
  int64_t first = 0;
  std::vector<float> shares;
};

// By a triangle that spans a new pixel.
std::vector<Blend> BlendsFor(int64_t size, int64_t new_size) {
  const double step = static_cast<double>(size) / static_cast<double>(new_size);
  const double radius = std::max(step, 1.0);
  std::vector<Blend> blends(new_size);
  std::vector<double> weights;
  for (int64_t i = 0; i < new_size; ++i) {
    const double centre = (static_cast<double>(i) + 0.5) * step - 0.5;
    blends[i].first = std::max<int64_t>(std::llround(std::ceil(centre - radius)), 0);
    weights.clear();
    double total = 0;
    for (int64_t j = blends[i].first; j < size && static_cast<double>(j) < centre + radius; ++j) {
      total += weights.emplace_back(radius - std::abs(static_cast<double>(j) - centre));
    }
    blends[i].shares.reserve(weights.size());
    for (const double weight : weights)
      blends[i].shares.push_back(static_cast<float>(weight / total));
  }
  return blends;
}

void BlendRows(const uint8* image, int64_t row_size, const Blend& blend, float* line) {
  std::fill_n(line, row_size, 0.0F);
  const uint8* row = image + blend.first * row_size;
  for (const float share : blend.shares) {
#pragma omp simd
    for (int64_t k = 0; k < row_size; ++k) line[k] += share * static_cast<float>(row[k]);
    row += row_size;
  }
}

// Each pixel is summed as if it had the most channels, which is one vector. So `line` must have
// that many floats to spare.
constexpr int kMostChannels = 4;

void BlendPixels(const float* line, int64_t channels, const std::vector<Blend>& blends,
                 float* out) {
  for (const Blend& blend : blends) {
    float sums[kMostChannels] = {};
    const float* pixel = line + blend.first * channels;
    for (const float share : blend.shares) {
      for (int c = 0; c < kMostChannels; ++c) sums[c] += share * pixel[c];
      pixel += channels;
    }
    for (int c = 0; c < kMostChannels; ++c) {
      if (c < channels) *out++ = sums[c];
    }
  }
}

}  // namespace

StatusOr<Tensor> DecodePicture(std::string_view bytes, int channels, int ratio) {
  TF_ASSIGN_OR_RETURN(const ImageFormat format, DetectImageFormat(bytes));
  TF_ASSIGN_OR_RETURN(const Tensor image, DecodeInColor(bytes, format, channels == 4, ratio));
  return Present(image, format == ImageFormat::kJpeg ? ExifOrientation(bytes) : 1, channels);
}

int ShrinkingRatio(std::string_view bytes, int64_t side) {
  const StatusOr<TensorShape> shape = JpegShape(bytes);
  if (!shape.ok()) return 1;
  const int64_t shorter = std::min(shape->dim_size(0), shape->dim_size(1));
  int ratio = 8;
  while (ratio > 1 && shorter / ratio / 2 < side) ratio /= 2;
  return ratio;
}

std::pair<int64_t, int64_t> OriginalSize(std::string_view bytes, const Tensor& decoded) {
  const StatusOr<TensorShape> shape = JpegShape(bytes);
  if (!shape.ok()) return {decoded.dim_size(0), decoded.dim_size(1)};
  const int first = SwapsSides(ExifOrientation(bytes)) ? 1 : 0;
  return {shape->dim_size(first), shape->dim_size(1 - first)};
}

StatusOr<Tensor> ResizePicture(const Tensor& image, int64_t height, int64_t width) {
  const int64_t channels = image.dim_size(2);
  const int64_t row_size = image.dim_size(1) * channels;
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(DT_FLOAT, {height, width, channels}));
  const std::vector<Blend> across = BlendsFor(image.dim_size(1), width);
  std::vector<float> line(row_size + kMostChannels);
  float* out = result.data<float>();
  for (const Blend& down : BlendsFor(image.dim_size(0), height)) {
    BlendRows(image.data<uint8>(), row_size, down, line.data());
    BlendPixels(line.data(), channels, across, out);
    out += width * channels;
  }
  return result;
}

}  // namespace graphrun
