#include "tests/support/run_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

::testing::AssertionResult Check(const CommandResult& result, int status, const std::string& stream,
                                 std::string_view part) {
  if (result.status == status && stream.find(part) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "wanted status " << status << " and \"" << part << "\", got status " << result.status
         << "\nstandard output:\n"
         << result.out << "standard error:\n"
         << result.err;
}

}  // namespace

std::string GraphrunBinary() { return GRAPHRUN_BINARY; }

CommandResult RunCommand(const std::vector<std::string>& words, const std::string& folder) {
  const ScratchFolder streams;
  const std::string out = streams.PathOf("out");
  const std::string err = streams.PathOf("err");
  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words.at(0));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ReadFile(out),
          ReadFile(err)};
}

CommandResult RunGraphrun(std::vector<std::string> arguments, const std::string& folder) {
  arguments.insert(arguments.begin(), GraphrunBinary());
  return RunCommand(arguments, folder);
}

::testing::AssertionResult Succeeds(const CommandResult& result, std::string_view out_part) {
  return Check(result, 0, result.out, out_part);
}

::testing::AssertionResult ExitsWith(const CommandResult& result, int status,
                                     std::string_view err_part) {
  return Check(result, status, result.err, err_part);
}

}  // namespace graphrun::test
