// Everything that the command line prints goes through here.
#ifndef GRAPHRUN_CLI_CONSOLE_H_
#define GRAPHRUN_CLI_CONSOLE_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun::cli {

// Writes to standard output at once, so that a full disk is an error. The caller escapes whatever
// comes from a file.
Status Print(std::string_view text);

// Whether writing to `path` writes to standard output.
bool IsStandardOutput(const std::string& path);

// Prints the report on a file that was written, unless it would end up inside that file.
Status PrintReportOn(const std::string& path, std::string_view report);

// These escape their text, and write it to standard error. Lines after the first are indented, so
// that a name with a newline cannot pass for a message of its own.
void ReportError(const Status& status);
void ReportWarning(const std::string& message);
void ReportNote(const std::string& message);

// A line for each row, starting with `indent`, in aligned columns.
std::string FormatTable(const std::vector<std::vector<std::string>>& rows,
                        std::string_view indent = "");

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_CONSOLE_H_
