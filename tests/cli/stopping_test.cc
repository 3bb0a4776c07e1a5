// Training that is stopped keeps its steps.
#include <csignal>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// A step counts in `first`, takes its time, and counts in `second`. It fails past step `limit`.
class StoppingTest : public CliTest {
 protected:
  StoppingTest() {
    std::string nodes =
        ConstText("zero", "[]", "float_val: 0") + ConstText("one", "[]", "float_val: 1") +
        ConstText("size", "[1]", "int_val: 100000", "DT_INT32") + PlaceholderText("limit", "[]");
    for (const std::string name : {"first", "second"}) {
      nodes += NodeText(name, "VariableV2", {}, "dtype=DT_FLOAT shape=[]") +
               NodeText(name + "/init", "Assign", {name, "zero"});
    }
    WriteModel(nodes + NodeText("init", "NoOp", {"^first/init", "^second/init"}, "") +
               NodeText("count", "AssignAdd", {"first", "one"}) +
               NodeText("many", "Fill", {"size", "count"}) + NodeText("slow", "Lgamma", {"many"}) +
               NodeText("left", "Sub", {"limit", "count"}) + NodeText("root", "Sqrt", {"left"}) +
               "node { name: 'check' op: 'CheckNumerics' input: 'root' attr { key: 'T' value { "
               "type: DT_FLOAT } }"
               " attr { key: 'message' value { s: 'too far' } } }" +
               NodeText("train", "AssignAdd", {"second", "one", "^slow", "^check"}));
  }

  static std::string Training(std::string_view flags) {
    return StrCat("env --default-signal ", ShellWord(GraphrunBinary()),
                  " run m --init init --target train --steps 999999999 --save out/model ", flags);
  }

  // Both variables must agree.
  int SavedSteps() const {
    EXPECT_TRUE(
        Succeeds(Graphrun("run m --checkpoint out --fetch first=1.npy --fetch second=2.npy")));
    EXPECT_TENSOR(Load("1.npy"), Load("2.npy"), 0);
    return static_cast<int>(*Load("1.npy").data<float>());
  }

  void ExpectSaved(const CommandResult& result, int status) const {
    EXPECT_TRUE(ExitsWith(
        result, status,
        StrCat("stopped after step ", SavedSteps(), " of 999999999, and saved 'out/model'")));
  }
};

TEST_F(StoppingTest, ASignalSavesWholeSteps) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    ExpectSaved(
        Shell(StrCat("rm -rf out steps; mkfifo steps; ",
                     Training("--feed limit=1e30 --fetch second --print-every 1"),
                     " >steps & { read; kill -", signal, " $!; cat >/dev/null; } <steps; wait $!")),
        128 + signal);
  }
}

TEST_F(StoppingTest, AClosedPipeSavesWholeSteps) {
  ExpectSaved(Shell("set -o pipefail; " +
                    Training("--feed limit=1e30 --fetch second --print-every 1 | head -1")),
              128 + SIGPIPE);
}

TEST_F(StoppingTest, ATimeoutSavesWholeSteps) {
  // On a busy machine, a short time may run out before the first step.
  CommandResult result;
  for (int seconds = 1; seconds <= 256 && result.err.find("saved") == std::string::npos;
       seconds *= 4) {
    result = Shell(Training(StrCat("--feed limit=1e30 --timeout ", seconds)));
  }
  ExpectSaved(result, 1);
  EXPECT_TRUE(ExitsWith(result, 1, "DEADLINE_EXCEEDED"));
}

TEST_F(StoppingTest, AStepThatFailsLeavesTheLastPeriodicSave) {
  EXPECT_TRUE(
      ExitsWith(Shell(Training("--feed limit=7 --save-every 3")), 1, "the state after step 6"));
  EXPECT_EQ(SavedSteps(), 6);
  EXPECT_TRUE(ExitsWith(Graphrun("run m --target train --save-every 3"), 2, "--save"));
}

}  // namespace
}  // namespace graphrun::test
