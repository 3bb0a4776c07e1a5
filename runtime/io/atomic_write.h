// Writes files so that nobody ever sees half of one.
#ifndef GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_
#define GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "runtime/core/status.h"

namespace graphrun {

// Writes `pieces`, one after another, to a temporary file, renames it to `path`, and returns once
// both are on the disk. If writing fails the old file is untouched. Symbolic links are followed.
// A file that is replaced keeps its owner and permissions; a new one takes those of `predecessor`,
// if that exists. Devices, pipes and open descriptors such as /dev/stdout are written in place.
Status WriteFileAtomically(const std::string& path, absl::Span<const std::string_view> pieces,
                           const std::string& predecessor = "");

// The file that writing to `path` would make or replace: absolute, and without links.
std::string WrittenPath(const std::string& path);

// Finds a missing folder or permission before the work whose result would be lost to it.
Status CheckWritable(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_
