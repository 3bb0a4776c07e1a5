// What every writer owes a file: to reach the disk, and to stay its owner's.
#ifndef GRAPHRUN_RUNTIME_IO_DURABILITY_H_
#define GRAPHRUN_RUNTIME_IO_DURABILITY_H_

#include <string>

#include "runtime/core/status.h"

namespace graphrun {

// Waits until a file's contents, or a folder's entries, are on the disk.
Status FlushToDisk(const std::string& path);

// The same, with an errno value or 0. A pipe or a terminal has nothing to flush.
int FlushDescriptor(int descriptor);

// Gives the open file or folder the owner, group and permissions of `original`, if that exists, as
// far as the user and the file system can.
void CopyOwnerAndPermissions(const std::string& original, int descriptor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_DURABILITY_H_
