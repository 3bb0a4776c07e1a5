// Decodes and encodes image files, with TensorFlow's results. An image is a tensor of shape
// [height, width, channels].
#ifndef GRAPHRUN_RUNTIME_IO_IMAGE_CODECS_H_
#define GRAPHRUN_RUNTIME_IO_IMAGE_CODECS_H_

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/tensor.h"

namespace graphrun {

enum class ImageFormat { kJpeg, kPng, kGif, kBmp, kWebP };

// By the first bytes. The error says what they are instead, where that is clear.
StatusOr<ImageFormat> DetectImageFormat(std::string_view bytes);

// Wherever a decoder takes `channels`, 1 is grey, 3 RGB, 4 RGBA, and 0 what the file has. Images
// are uint8 unless it says otherwise.

struct JpegDecoding {
  int channels = 0;  // Not 4.
  int ratio = 1;     // Shrinks by 1, 2, 4 or 8.
  bool fancy_upscaling = true;
  bool accurate_dct = false;

  // A file that ends early is an error unless it has this share of its rows. The rest are black.
  float acceptable_fraction = 1;
  bool recover_truncated = false;  // Takes any such file, and makes the rest up.

  // Top, left, height and width, after shrinking. Its edges may differ from those of a crop that is
  // made afterwards, since colours are interpolated within it.
  std::optional<std::array<int64_t, 4>> window;
};

StatusOr<Tensor> DecodeJpeg(std::string_view bytes, const JpegDecoding& options = {});

// From the header alone. Its channels are those of the file, so CMYK has 4.
StatusOr<TensorShape> JpegShape(std::string_view bytes);

// `dtype` is uint8 or uint16.
StatusOr<Tensor> DecodePng(std::string_view bytes, int channels, DataType dtype = DT_UINT8);

// Uncompressed, of 8, 24 or 32 bits. An 8-bit pixel is taken as grey, whatever the palette says.
StatusOr<Tensor> DecodeBmp(std::string_view bytes, int channels);

// [frames, height, width, 3]
StatusOr<Tensor> DecodeGif(std::string_view bytes);

// [frames, height, width, channels]. There are 4 channels for an animation and for an image with
// alpha, and otherwise 3.
StatusOr<Tensor> DecodeWebP(std::string_view bytes, bool first_frame_only = false);

struct JpegEncoding {
  int quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
  bool density_per_cm = false;
  int x_density = 300;
  int y_density = 300;
  std::string xmp_metadata;
};

// Of a uint8 image with 1 or 3 channels.
StatusOr<std::string> EncodeJpeg(const Tensor& image, const JpegEncoding& options = {});

// Of a uint8 or uint16 image with 1 to 4 channels. `compression` is zlib's level, or -1.
StatusOr<std::string> EncodePng(const Tensor& image, int compression = -1);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_IMAGE_CODECS_H_
