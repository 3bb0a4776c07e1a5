// A `graphrun train` that is stopped goes on from there.
#include <csignal>

#include "tests/cli/train_fixture.h"

namespace graphrun::test {
namespace {

// It trains the fixture's model on noise.
class ResumeTest : public TrainTest {
 protected:
  ResumeTest() {
    std::mt19937 random(1);
    Save("x.npy", RandomTensor(random, {50, 2}));
    Save("y.npy", RandomTensor(random, {50, 2}));
  }

  // More lines than a pipe holds, so that it cannot end before it is stopped.
  static std::string Command(std::string_view flags) {
    return StrCat("env --default-signal ", ShellWord(GraphrunBinary()),
                  " train m --feed x=x.npy --feed labels=y.npy --loss squared-error --batch 7 "
                  "--validation 0.2 --epochs 4000 --json ",
                  flags);
  }

  CommandResult Stopped(int signal, std::string_view flags) const {
    return Shell(StrCat("rm -f pipe; mkfifo pipe; ", Command(flags),
                        " >pipe & { read -r line; kill -", signal,
                        " $!; echo \"$line\"; cat; } <pipe; wait $!"));
  }
};

TEST_F(ResumeTest, TheResultIsThatOfATrainingThatWasNeverStopped) {
  const CommandResult straight = Shell(Command("-o straight"));
  ASSERT_TRUE(Succeeds(straight));
  for (const int signal : {SIGINT, SIGTERM}) {
    const CommandResult first = Stopped(signal, "-o out/");
    EXPECT_TRUE(ExitsWith(first, 128 + signal, "and saved 'out.resume'; the same command goes on"));
    EXPECT_FALSE(Exists("out"));
    const CommandResult second = Shell(Command("-o out"));
    EXPECT_TRUE(ExitsWith(second, 0, "resuming after step"));
    EXPECT_TRUE(first.out + second.out == straight.out);
    EXPECT_TRUE(Succeeds(Shell("diff -r straight out && rm -r out")));
    EXPECT_FALSE(Exists("out.resume"));
  }
}

TEST_F(ResumeTest, AKillCostsOnlyTheTimeSinceTheLastSave) {
  EXPECT_EQ(Stopped(SIGKILL, "-o out --save-interval 0.000001").status, 128 + SIGKILL);
  EXPECT_TRUE(ExitsWith(Shell(Command("-o out")), 0, "resuming after step"));
  EXPECT_TRUE(Succeeds(Shell(Command("-o straight") + " && diff -r straight out")));
}

TEST_F(ResumeTest, RandomInitialValuesAreKept) {
  WriteModel(PlaceholderText("x", "[?,2]") + ConstText("size", "[1]", "int_val: 2", "DT_INT32") +
             NodeText("noise", "RandomUniform", {"size"}, "T=DT_INT32 dtype=DT_FLOAT") +
             NodeText("b", "VariableV2", {}, "dtype=DT_FLOAT shape=[2]") +
             NodeText("b/Assign", "Assign", {"b", "noise"}) + NodeText("y", "Add", {"x", "b"}));
  ASSERT_EQ(Stopped(SIGTERM, "-o out").status, 128 + SIGTERM);
  EXPECT_TRUE(ExitsWith(Shell(Command("-o out")), 0, "resuming after step"));
}

TEST_F(ResumeTest, AnotherJobIsRefused) {
  ASSERT_EQ(Stopped(SIGTERM, "-o out").status, 128 + SIGTERM);
  EXPECT_TRUE(
      ExitsWith(Shell(Command("-o out --seed 5")), 1, "had another seed: 0, not 5; remove"));
  EXPECT_TRUE(ExitsWith(Shell(Command("-o out --learning-rate 1")), 1, "had another optimiser"));
  ASSERT_TRUE(Succeeds(Shell("cp x.npy y.npy")));
  EXPECT_TRUE(ExitsWith(Shell(Command("-o out")), 1, "had another set of examples"));
  ASSERT_TRUE(Succeeds(Shell("sed -i 's/10, 20/10, 21/' m")));
  EXPECT_TRUE(ExitsWith(Shell(Command("-o out")), 1, "had another model"));
  ASSERT_TRUE(Succeeds(Shell("truncate -s 9 out.resume/state.data*")));
  EXPECT_TRUE(ExitsWith(Shell(Command("-o out")), 1, "cannot resume from 'out.resume'"));
}

}  // namespace
}  // namespace graphrun::test
