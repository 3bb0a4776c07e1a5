// Takes off the wrappings in which users' files come: gzip, and the encoding that a byte order
// mark names.
#ifndef GRAPHRUN_RUNTIME_IO_PLAIN_FILE_H_
#define GRAPHRUN_RUNTIME_IO_PLAIN_FILE_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// For the error of a file that should be text, and is not.
inline constexpr char kTextEncodings[] =
    "text must be UTF-8, or UTF-16 or UTF-32 with a byte order mark";

bool IsGzip(std::string_view bytes);

// The contents, with any text in UTF-8. None of the binary formats that graphrun reads can be
// mistaken for a wrapping.
StatusOr<std::string> MakePlain(std::string bytes);

// Errors name the path.
StatusOr<std::string> ReadPlainFile(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_PLAIN_FILE_H_
