// Checks UTF-8, and makes it from the other encodings of Unicode.
#ifndef GRAPHRUN_RUNTIME_IO_UTF8_H_
#define GRAPHRUN_RUNTIME_IO_UTF8_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// The offset of the first byte that is not part of a character, or npos.
size_t FindInvalidUtf8(std::string_view text);

// `encoding` is iconv's name for one of those.
StatusOr<std::string> ToUtf8(std::string_view text, const char* encoding);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_UTF8_H_
