// Writes files so that nobody ever sees half of one.
#ifndef GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_
#define GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "runtime/core/status.h"

namespace graphrun {

// Writes `pieces`, one after another, to a temporary file, and renames it to `path`. On an error
// the old file is untouched. A file that is replaced keeps its permissions, and symbolic links are
// followed. Devices, pipes and open descriptors such as /dev/stdout are written in place.
Status WriteFileAtomically(const std::string& path, absl::Span<const std::string_view> pieces);

// Finds a missing folder or permission before the work whose result would be lost to it.
Status CheckWritable(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ATOMIC_WRITE_H_
