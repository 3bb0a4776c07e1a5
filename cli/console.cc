#include "cli/console.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_split.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

void Report(std::string_view kind, const std::string& message) {
  std::string text;
  std::string start = StrCat("graphrun: ", kind, ": ");
  for (const absl::string_view line : absl::StrSplit(message, '\n')) {
    StrAppend(&text, start, Printable({line.data(), line.size()}), "\n");
    start = "  ";
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace

Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return OkStatus();
  }
  const int error = errno;
  return {absl::ErrnoToStatusCode(error),
          StrCat("cannot write to standard output: ", std::generic_category().message(error))};
}

bool IsStandardOutput(const std::string& path) {
  struct stat named = {};
  struct stat output = {};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

Status PrintReportOn(const std::string& path, std::string_view report) {
  return IsStandardOutput(path) ? OkStatus() : Print(report);
}

void ReportError(const Status& status) {
  Report(absl::StatusCodeToString(status.code()), status.error_message());
}

void ReportWarning(const std::string& message) { Report("warning", message); }

void ReportNote(const std::string& message) { Report("note", message); }

std::string FormatTable(const std::vector<std::vector<std::string>>& rows,
                        std::string_view indent) {
  // A longer cell pushes the rest of its own row along, and no other.
  constexpr size_t kMaxWidth = 64;
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(row[i].size(), kMaxWidth));
    }
  }
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    out += indent;
    for (size_t i = 0; i < row.size(); ++i) {
      out += row[i];
      out.append(widths[i] - std::min(widths[i], row[i].size()) + 2, ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  return out;
}

}  // namespace graphrun::cli
