// Takes off the wrappings in which users' files come: gzip, and the encoding that a byte order
// mark names.
#ifndef GRAPHRUN_RUNTIME_IO_PLAIN_FILE_H_
#define GRAPHRUN_RUNTIME_IO_PLAIN_FILE_H_

#include <memory>
#include <string>

#include "runtime/io/mapped_file.h"

namespace graphrun {

// For the error of a file that should be text, and is not.
inline constexpr char kTextEncodings[] =
    "text must be UTF-8, or UTF-16 or UTF-32 with a byte order mark";

// The contents, with any text in UTF-8; `file` itself if it has no wrapping. None of the binary
// formats that graphrun reads can be mistaken for one.
StatusOr<std::shared_ptr<const MappedFile>> MakePlain(std::shared_ptr<const MappedFile> file);

// Errors name the path.
StatusOr<std::shared_ptr<const MappedFile>> OpenPlainFile(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_PLAIN_FILE_H_
