#include "cli/score_output.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "cli/command.h"
#include "cli/console.h"
#include "runtime/io/tensor_file.h"

namespace graphrun::cli {
namespace {

// Network file systems have no files without a name, so there a signal must remove this one.
std::atomic<const char*> unfinished_file = nullptr;

void RemoveUnfinishedFile(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

StatusOr<ResultFormat> ResultFormatOf(const std::string& path) {
  const StatusOr<TensorFileFormat> format = FormatToWrite(path);
  if (format.ok() && *format == TensorFileFormat::kCsv) return ResultFormat::kCsv;
  if (format.ok() && *format == TensorFileFormat::kTsv) return ResultFormat::kTsv;
  if (format.ok() && (*format == TensorFileFormat::kJsonLines || !FormatNamedBy(path))) {
    return ResultFormat::kJsonLines;
  }
  return UsageError(StrCat("'", path, "': rows are written as .csv, .tsv or .jsonl; ",
                           "--output-format chooses one for any other name"));
}

StatusOr<std::unique_ptr<ScoreOutput>> ScoreOutput::Open(const std::string& path) {
  std::unique_ptr<ScoreOutput> output(new ScoreOutput());
  if (path.empty() || path == "-") return output;
  TF_ASSIGN_OR_RETURN(output->file_, AtomicFile::Create(path));
  output->temporary_ = output->file_->temporary();
  if (output->temporary_.empty()) return output;
  unfinished_file = output->temporary_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(signal, RemoveUnfinishedFile) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  return output;
}

ScoreOutput::~ScoreOutput() {
  file_.reset();
  unfinished_file = nullptr;
}

Status ScoreOutput::Write(std::string_view text) {
  return file_ == nullptr ? Print(text) : file_->Append(text);
}

Status ScoreOutput::Finish() { return file_ == nullptr ? OkStatus() : file_->Commit(); }

}  // namespace graphrun::cli
