// For the tests of `graphrun score`.
#ifndef GRAPHRUN_TESTS_CLI_SCORE_FIXTURE_H_
#define GRAPHRUN_TESTS_CLI_SCORE_FIXTURE_H_

#include <filesystem>
#include <string>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {

// The folder also has the model 'shop', whose formula is in testdata/make_scoring.py, and 'in.csv'.
class ScoreTest : public CliTest {
 protected:
  static constexpr char kTable[] = "id,age,city,visits\n007,40.5,Paris,2\n8,31,\"Oslo, NO\",0\n";
  static constexpr char kSpends[] = "id,spend\n007,122.25\n8,215.5\n";

  ScoreTest() {
    std::filesystem::create_symlink(SourcePath("testdata/scoring"), folder_.PathOf("shop"));
    folder_.Write("in.csv", kTable);
  }

  CommandResult Score(std::string_view arguments) const {
    return Graphrun(StrCat("score ", arguments));
  }

  // Standard output, or else the status and the error.
  std::string Rows(std::string_view arguments) const { return OutputOf(Score(arguments)); }
  std::string Csv(std::string_view arguments) const {
    return Rows(StrCat(arguments, " --output-format csv"));
  }

  // `script` calls the command as "score".
  CommandResult Script(std::string_view script) const {
    return Shell(
        StrCat("score() { exec ", ShellWord(GraphrunBinary()), " score \"$@\"; }\n", script));
  }

  // Its output y is its input x.
  void WriteEcho(std::string_view shape, std::string_view dtype = "DT_FLOAT") const {
    WriteModel(PlaceholderText("x", shape, dtype) +
               NodeText("y", "Identity", {"x"}, StrCat("T=", dtype)));
  }

  static std::string OutputOf(const CommandResult& result) {
    return result.status == 0 ? result.out : StrCat("status ", result.status, ": ", result.err);
  }
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_CLI_SCORE_FIXTURE_H_
