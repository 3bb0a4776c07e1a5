// Where `score` writes its rows.
#ifndef GRAPHRUN_CLI_SCORE_OUTPUT_H_
#define GRAPHRUN_CLI_SCORE_OUTPUT_H_

#include <memory>
#include <optional>
#include <string>

#include "runtime/io/atomic_write.h"
#include "runtime/scoring/result_table.h"

namespace graphrun::cli {

// What the name of the file asks for. It is JSON Lines for a pipe, or a name without an extension.
StatusOr<ResultFormat> ResultFormatOf(const std::string& path);

// A file that appears only once it is whole, or standard output. There may be only one at a time.
class ScoreOutput {
 public:
  // An empty path, or "-", is standard output.
  static StatusOr<std::unique_ptr<ScoreOutput>> Open(const std::string& path);
  ScoreOutput(const ScoreOutput&) = delete;
  ScoreOutput& operator=(const ScoreOutput&) = delete;
  ~ScoreOutput();

  Status Write(std::string_view text);
  Status Finish();

 private:
  ScoreOutput() = default;

  std::unique_ptr<AtomicFile> file_;  // Null for standard output.
  std::string temporary_;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_SCORE_OUTPUT_H_
