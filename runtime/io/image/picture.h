// Images as a viewer shows them, where codecs.h has them as TensorFlow's ops do.
#ifndef GRAPHRUN_RUNTIME_IO_IMAGE_PICTURE_H_
#define GRAPHRUN_RUNTIME_IO_IMAGE_PICTURE_H_

#include <string_view>

#include "runtime/core/tensor.h"

namespace graphrun {

// A uint8 image with 1, 3 or 4 channels, from a file of any format. A photo is turned as its Exif
// data say, and an animation gives its first frame.
StatusOr<Tensor> DecodePicture(std::string_view bytes, int channels);

// A float image from a uint8 one. Interpolates linearly, and averages when it shrinks.
StatusOr<Tensor> ResizePicture(const Tensor& image, int64_t height, int64_t width);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_IMAGE_PICTURE_H_
