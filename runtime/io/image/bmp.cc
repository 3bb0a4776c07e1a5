#include <cstdlib>

#include "runtime/io/image/codec_support.h"
#include "runtime/io/image/codecs.h"
#include "runtime/io/little_endian.h"

namespace graphrun {

StatusOr<Tensor> DecodeBmp(std::string_view bytes, int channels) {
  constexpr size_t kHeaderBytes = 34;
  if (bytes.size() < kHeaderBytes) return errors::InvalidArgument("truncated BMP image");
  const int64_t start = LoadFixed<uint32>(&bytes[10]);
  const int64_t width = LoadFixed<int32>(&bytes[18]);
  const int64_t signed_height = LoadFixed<int32>(&bytes[22]);  // Positive if the top row is last.
  const int bits = LoadFixed<uint16>(&bytes[28]);
  const auto compression = LoadFixed<uint32>(&bytes[30]);
  const bool is_plain = compression == 0 || (compression == 3 && bits == 32);
  if ((bits != 8 && bits != 24 && bits != 32) || !is_plain) {
    return errors::InvalidArgument("a BMP image must be uncompressed, and of 8, 24 or 32 bits");
  }
  const int stored = bits / 8;
  if (channels == 0) channels = stored;
  if (channels == 1 && stored > 1) {
    return errors::InvalidArgument("a colour BMP image decodes to 3 or 4 channels, not 1");
  }
  const int64_t height = std::abs(signed_height);
  TF_RETURN_IF_ERROR(CheckImageSize({height, width, channels}));
  const int64_t row_bytes = (width * stored + 3) / 4 * 4;
  if (start + (height - 1) * row_bytes + width * stored > std::ssize(bytes)) {
    return errors::InvalidArgument("truncated BMP image");
  }

  TF_ASSIGN_OR_RETURN(Tensor image, Tensor::Allocate(DT_UINT8, {height, width, channels}));
  uint8* out = image.data<uint8>();
  for (int64_t y = 0; y < height; ++y) {
    const char* pixel = &bytes[start + (signed_height > 0 ? height - 1 - y : y) * row_bytes];
    for (int64_t x = 0; x < width; ++x, pixel += stored) {
      for (int c = 0; c < std::min(channels, 3); ++c) *out++ = pixel[stored == 1 ? 0 : 2 - c];
      if (channels == 4) *out++ = stored == 4 ? pixel[3] : 255;
    }
  }
  return image;
}

}  // namespace graphrun
