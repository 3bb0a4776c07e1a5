#include "cli/image_flags.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace graphrun::cli {
namespace {

// "127.5", "1/255" or "0.1,0.2,0.3".
ArgumentHandler NumbersParser(std::vector<double>& numbers) {
  return [&numbers](const std::string& argument) -> std::string {
    numbers.clear();
    for (const absl::string_view item : absl::StrSplit(argument, ',')) {
      const size_t slash = item.find('/');
      double above = 0;
      double below = 1;
      if (!absl::SimpleAtod(item.substr(0, slash), &above) ||
          (slash != item.npos && !absl::SimpleAtod(item.substr(slash + 1), &below)) ||
          !std::isfinite(above / below)) {
        return StrCat("expected numbers such as 127.5, 1/255 or 1,2,3, found '", argument, "'");
      }
      numbers.push_back(above / below);
    }
    return "";
  };
}

ArgumentHandler ImageSizeParser(ImageFeedOptions& options) {
  return [&options](const std::string& argument) {
    const size_t cross = argument.find('x');
    const bool is_valid = cross != std::string::npos &&
                          absl::SimpleAtoi(argument.substr(0, cross), &options.width) &&
                          absl::SimpleAtoi(argument.substr(cross + 1), &options.height) &&
                          options.width > 0 && options.height > 0;
    return is_valid ? "" : "expected a size such as 640x480";
  };
}

}  // namespace

std::vector<Flag*> AddPixelFlags(FlagSet& set, ImageFeedOptions& options) {
  return {&set.Custom("--mean", "M[,M,M]", NumbersParser(options.mean),
                      "Subtract this from pixels, which are 0 to 255"),
          &set.Custom("--scale", "S[,S,S]", NumbersParser(options.scale),
                      "Then multiply them by this, such as 1/127.5"),
          &set.Custom("--resize", "WIDTHxHEIGHT", ImageSizeParser(options),
                      "A picture's size, where the input leaves that open"),
          &set.Switch("--bgr", options.bgr, "Put its blue channel first")};
}

}  // namespace graphrun::cli
