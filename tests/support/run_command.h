// Runs programs as a user would.
//
//   const CommandResult result = RunGraphrun({"run", model, "--fetch", "y"});
//   EXPECT_TRUE(Succeeds(result, "[1, 2]"));
#ifndef GRAPHRUN_TESTS_SUPPORT_RUN_COMMAND_H_
#define GRAPHRUN_TESTS_SUPPORT_RUN_COMMAND_H_

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

namespace graphrun::test {

struct CommandResult {
  int status = 0;  // The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;
};

// The absolute path of this build's binary.
std::string GraphrunBinary();

// `words` are the program and its arguments. It runs in `folder`, with an empty standard input.
CommandResult RunCommand(const std::vector<std::string>& words, const std::string& folder = ".");

CommandResult RunGraphrun(std::vector<std::string> arguments, const std::string& folder = ".");

// Status 0, with `out_part` on standard output.
::testing::AssertionResult Succeeds(const CommandResult& result, std::string_view out_part = "");

// This status, with `err_part` on standard error.
::testing::AssertionResult ExitsWith(const CommandResult& result, int status,
                                     std::string_view err_part);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_RUN_COMMAND_H_
