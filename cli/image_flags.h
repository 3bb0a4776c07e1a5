// The flags that say how a picture becomes numbers.
#ifndef GRAPHRUN_CLI_IMAGE_FLAGS_H_
#define GRAPHRUN_CLI_IMAGE_FLAGS_H_

#include <vector>

#include "cli/command.h"
#include "runtime/io/image/image_feed.h"

namespace graphrun::cli {

// --mean, --scale, --resize and --bgr.
std::vector<Flag*> AddPixelFlags(FlagSet& set, ImageFeedOptions& options);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_IMAGE_FLAGS_H_
