// A folder to run the binary in, as a user would.
#ifndef GRAPHRUN_TESTS_CLI_CLI_FIXTURE_H_
#define GRAPHRUN_TESTS_CLI_CLI_FIXTURE_H_

#include <string>

#include "runtime/io/escape.h"
#include "runtime/io/npy.h"
#include "tests/support/node_text.h"
#include "tests/support/run_command.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {

// The folder starts with a model 'm': y = x + [10, 20], where x has shape [?,2].
class CliTest : public ::testing::Test {
 protected:
  CliTest() {
    WriteModel(PlaceholderText("x", "[?,2]") + ConstText("b", "[2]", "float_val: [10, 20]") +
               NodeText("y", "Add", {"x", "b"}));
  }

  void WriteModel(const std::string& nodes) const {
    folder_.Write("m", nodes + "versions { producer: 27 }");
  }

  void Save(std::string_view name, const Tensor& tensor) const {
    ASSERT_OK(WriteNpy(folder_.PathOf(name), tensor));
  }

  Tensor Load(std::string_view name) const {
    return ValueOf(ParseNpy(ReadFile(folder_.PathOf(name))));
  }

  CommandResult Shell(const std::string& script) const {
    return RunCommand({"bash", "-c", script}, folder_.path());
  }

  // `arguments` pass through the shell.
  CommandResult Graphrun(std::string_view arguments) const {
    return Shell(StrCat(ShellWord(GraphrunBinary()), " ", arguments));
  }

  ScratchFolder folder_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_CLI_CLI_FIXTURE_H_
