// Checks UTF-8, and makes it from the other encodings of Unicode.
#ifndef GRAPHRUN_RUNTIME_IO_UTF8_H_
#define GRAPHRUN_RUNTIME_IO_UTF8_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// The offset of the first byte that is not part of a character, or npos.
size_t FindInvalidUtf8(std::string_view text);

struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;  // As iconv names it.
};

// The one that `text` starts with, or null.
const ByteOrderMark* FindByteOrderMark(std::string_view text);

// `encoding` is that of a mark.
StatusOr<std::string> ToUtf8(std::string_view text, const char* encoding);

// The same for a piece of a longer text. Takes off `text` as much as is whole characters.
StatusOr<std::string> TakeAsUtf8(std::string_view* text, const char* encoding);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_UTF8_H_
