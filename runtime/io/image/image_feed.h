// Turns a picture into what an input of a model takes.
#ifndef GRAPHRUN_RUNTIME_IO_IMAGE_IMAGE_FEED_H_
#define GRAPHRUN_RUNTIME_IO_IMAGE_IMAGE_FEED_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/io/feed_source.h"

namespace graphrun {

// The values of black and of white that a model expects.
struct PixelRange {
  double low = 0;
  double high = 1;
  std::string node;  // The one that shows it.
};

struct ImageFeedOptions {
  // A pixel, from 0 to 255, becomes (pixel - mean) * scale. Each has one value, or one for each
  // channel. The defaults are 0 and 1. With neither, a floating input gets `range`, or else 0 to 1.
  std::vector<double> mean;
  std::vector<double> scale;

  bool bgr = false;  // Blue comes first, in the result and in the lists above.

  // For an input that leaves them open; the default is the picture's own.
  int64_t height = kUnknownDim;
  int64_t width = kUnknownDim;

  std::optional<PixelRange> range;
};

// Decodes the file, turns it upright, and stretches it to the target's size, with the channels and
// the layout that the target's shape implies. A string target takes the file's bytes instead.
// `note` hears what was done, and which range the pixels got.
StatusOr<Tensor> ReadImageFeed(const std::string& path, const FeedTarget& target,
                               const ImageFeedOptions& options, const WarningHandler& note = {});

// The same for the bytes of a file.
StatusOr<Tensor> DecodeImageFeed(std::string_view bytes, const FeedTarget& target,
                                 const ImageFeedOptions& options, const WarningHandler& note = {});

// Whether the first axis of such an input counts pictures.
bool HoldsBatchOfImages(const PartialTensorShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_IMAGE_IMAGE_FEED_H_
