// Images as a viewer shows them, where codecs.h has them as TensorFlow's ops do.
#ifndef GRAPHRUN_RUNTIME_IO_IMAGE_PICTURE_H_
#define GRAPHRUN_RUNTIME_IO_IMAGE_PICTURE_H_

#include <string_view>
#include <utility>

#include "runtime/core/tensor.h"

namespace graphrun {

// A uint8 image with 1, 3 or 4 channels, from a file of any format. A photo is turned as its Exif
// data say, and an animation gives its first frame. A JPEG image is shrunk by `ratio`.
StatusOr<Tensor> DecodePicture(std::string_view bytes, int channels, int ratio = 1);

// The largest of 1, 2, 4 and 8 by which decoding can shrink a picture that is to get sides of at
// most `side`. It stays at least twice as large, so that ResizePicture still does the averaging.
int ShrinkingRatio(std::string_view bytes, int64_t side);

// Height and width, upright and before any shrinking. `decoded` is what DecodePicture gave.
std::pair<int64_t, int64_t> OriginalSize(std::string_view bytes, const Tensor& decoded);

// A float image from a uint8 one. Interpolates linearly, and averages when it shrinks.
StatusOr<Tensor> ResizePicture(const Tensor& image, int64_t height, int64_t width);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_IMAGE_PICTURE_H_
