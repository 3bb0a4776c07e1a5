// Finds the files that a user means by names of files, folders and patterns.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_INPUT_PATHS_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_INPUT_PATHS_H_

#include <string>
#include <vector>

#include "runtime/core/status.h"
#include "runtime/core/warning.h"
#include "runtime/io/csv.h"

namespace graphrun {

// At most one of the lists has anything.
struct InputPaths {
  struct Table {
    std::string path;  // "-" is standard input.
    CsvHeader header = CsvHeader::kUnknown;
  };

  std::vector<std::string> media;  // Pictures and recordings, each of which is a row.
  std::vector<Table> tables;       // Files and pipes that hold rows.
};

// By the extension.
bool NamesRecording(const std::string& path);

// In the order of the arguments, and within each by name. A folder stands for the pictures and
// recordings below it or, if there are none, for its other files; hidden ones are left out. In a
// pattern, "**/" stands for any folders. "header:" or "no-header:" may stand before an argument.
StatusOr<InputPaths> FindInputPaths(const std::vector<std::string>& arguments,
                                    const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_INPUT_PATHS_H_
