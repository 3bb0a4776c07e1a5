// For the tests of `graphrun train`.
#ifndef GRAPHRUN_TESTS_CLI_TRAIN_FIXTURE_H_
#define GRAPHRUN_TESTS_CLI_TRAIN_FIXTURE_H_

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {

class TrainTest : public CliTest {
 protected:
  void CopyModel(std::string_view path) const {
    ASSERT_TRUE(Succeeds(Shell(StrCat("rm -rf in; cp -R ", ShellWord(SourcePath(path)), " in"))));
  }

  // The figures of each epoch.
  std::vector<nlohmann::json> Train(std::string_view arguments) const {
    const CommandResult result = Graphrun(StrCat("train --json ", arguments));
    EXPECT_TRUE(Succeeds(result));
    std::vector<nlohmann::json> epochs;
    std::istringstream lines(result.out);
    for (std::string line; std::getline(lines, line);)
      epochs.push_back(nlohmann::json::parse(line));
    return epochs;
  }

  Tensor Fetch(std::string_view call, std::string_view output) const {
    EXPECT_TRUE(Succeeds(Graphrun(StrCat("run ", call, " --fetch ", output, "=out.npy"))));
    return Load("out.npy");
  }

  bool Exists(std::string_view name) const { return Shell(StrCat("test -e ", name)).status == 0; }
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_CLI_TRAIN_FIXTURE_H_
