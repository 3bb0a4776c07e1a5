// Reading the code points of text in a named encoding.
#ifndef GRAPHRUN_KERNELS_TEXT_TEXT_DECODER_H_
#define GRAPHRUN_KERNELS_TEXT_TEXT_DECODER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun {

struct DecodedCharacter {
  static constexpr int32_t kMalformed = -1;

  int32_t code_point;
  int64_t offset;  // Of its first byte.
};

// The encoding is UTF-8, or any that the C library's iconv has. Case and punctuation in the names
// of the Unicode encodings do not matter. Malformed bytes are no error: each run that could have
// begun a character gives one kMalformed.
StatusOr<std::vector<DecodedCharacter>> DecodeText(std::string_view encoding,
                                                   std::string_view text);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_TEXT_TEXT_DECODER_H_
