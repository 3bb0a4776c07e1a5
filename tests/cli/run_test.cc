// `graphrun run`, and the usage and exit statuses that all commands share.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(CliTest, PrintsHelpAndVersion) {
  EXPECT_TRUE(Succeeds(Graphrun("--help"), "inspect"));
  EXPECT_TRUE(Succeeds(Graphrun("--version"), "graphrun "));
  for (const std::string command : {"run", "inspect", "shapes", "bench"}) {
    EXPECT_TRUE(Succeeds(Graphrun(command + " --help"), "Examples:\n  graphrun " + command));
  }
}

TEST_F(CliTest, WrongUsageExitsWith2) {
  EXPECT_TRUE(ExitsWith(Graphrun(""), 2, "expected a command"));
  EXPECT_TRUE(ExitsWith(Graphrun("m"), 2, "found 'm'"));
  EXPECT_TRUE(ExitsWith(Graphrun("run --fetch y"), 2, "MODEL"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m"), 2, "graphrun inspect m"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y --bogus"), 2, "--bogus"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y --threads -1"), 2, "whole number"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y --steps 2"), 2, "--target"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y --device tpu"), 2, "tpu"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y="), 2, "expected a file"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y=out.npz"), 2, ".npy"));
  EXPECT_TRUE(ExitsWith(Graphrun("shapes m --shape x=2x3"), 2, "expected a size"));
  EXPECT_TRUE(ExitsWith(Graphrun("bench m --seconds nan"), 2, "seconds"));
}

TEST_F(CliTest, EveryCommandReportsAMissingModelOrPlugin) {
  for (const std::string command : {"run --fetch y", "inspect", "shapes", "bench"}) {
    EXPECT_TRUE(ExitsWith(Graphrun(command + " absent.pb"), 1, "NOT_FOUND"));
    EXPECT_TRUE(ExitsWith(Graphrun(command + " --plugin absent.so m"), 1, "NOT_FOUND: plugin"));
  }
}

TEST_F(CliTest, RunPrintsResultsInOrder) {
  for (const std::string flags : {"", "--no-optimize --threads 1 --device cpu --strict"}) {
    const CommandResult result =
        Graphrun("run --feed 'x=[[1,2]]' m --fetch y --fetch b:0 " + flags);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out, "y:0  float32 [1,2]\n[[11, 22]]\nb:0  float32 [2]\n[10, 20]\n");
    EXPECT_EQ(result.err, "");
  }
}

TEST_F(CliTest, RunConvertsAndWritesFilesWhosePathsContainEquals) {
  Save("lr=1.npy", Values<double>({1, 2}, {1, 2}));
  const CommandResult result = Graphrun("run m --feed x:0=lr=1.npy --fetch y:0=a=b.npy");
  EXPECT_TRUE(ExitsWith(result, 0, "note: converted the value for 'x:0' from float64 to float32"));
  EXPECT_EQ(result.out, "");
  EXPECT_TENSOR(Load("a=b.npy"), Values<float>({1, 2}, {11, 22}));
}

TEST_F(CliTest, RunFeedsAWholeArchiveByName) {
  folder_.Write("a=b.npz", ReadFile(SourcePath("testdata/arrays/stored.npz")));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed a=b.npz --fetch y"), 1, "array 'scope/y:0'"));
  WriteModel(PlaceholderText("x", "?") + PlaceholderText("scope/y", "?") +
             NodeText("z", "Mul", {"x", "scope/y"}));
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed a=b.npz --fetch z"), "[[3, 6]]"));
}

TEST_F(CliTest, RunsChainThroughPipes) {
  EXPECT_TRUE(Succeeds(
      Graphrun(StrCat("run m --feed 'x=[[1,2]]' --fetch y=/dev/stdout | ",
                      ShellWord(GraphrunBinary()), " run m --feed x=/dev/stdin --fetch y")),
      "[[21, 42]]"));
}

TEST_F(CliTest, RunFeedsStrings) {
  WriteModel(PlaceholderText("s", "?", "DT_STRING"));
  folder_.Write("photo.jpg", "\xff\x1b");
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed s=photo.jpg --fetch s"), R"("\xff\x1b")"));
  EXPECT_TRUE(Succeeds(Graphrun(R"(run m --feed 's="a=b"' --fetch s)"), R"("a=b")"));
}

TEST_F(CliTest, RunFeedsTheOutputOfAnUnknownOp) {
  WriteModel(NodeText("u", "Imaginary", {}) + NodeText("v", "Imaginary", {"u"}));
  Save("u.npy", Vector<int16>({7}));
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed u=u.npy --fetch u"), "int16 [1]\n[7]"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed u=u.npy --fetch v"), 1, "UNIMPLEMENTED"));
}

TEST_F(CliTest, RunInitialisesThenStepsThenFetches) {
  WriteModel(NodeText("v", "VariableV2", {}, "dtype=DT_FLOAT shape=[]") +
             ConstText("start", "[]", "float_val: 100") + PlaceholderText("step", "[]") +
             NodeText("init", "Assign", {"v", "start"}) + NodeText("sum", "Add", {"v", "step"}) +
             NodeText("add", "Assign", {"v", "sum"}));
  const std::string train = "run m --feed step=2 --target add --fetch v ";
  EXPECT_TRUE(Succeeds(Graphrun(train + "--init init"), "\n102\n"));
  EXPECT_TRUE(Succeeds(Graphrun(train + "--init init --steps 010"), "\n120\n"));
  EXPECT_TRUE(Succeeds(Graphrun(train + "--init init --steps 0"), "\n100\n"));
  EXPECT_TRUE(ExitsWith(Graphrun(train), 1, "FAILED_PRECONDITION"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed v=1 --feed step=2 --fetch sum"), "\n3\n"));
}

TEST_F(CliTest, RunNamesWhatIsAtFault) {
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed xx=1 --fetch y"), 1, "NOT_FOUND"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch yy=y.npy"), 1, "'yy'"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y"), 1, "'x"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=no.npy --fetch y"), 1, "feed 'x:0'"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x.npy --fetch y"), 1, "TENSOR=SOURCE"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=[1] --fetch y"), 1, "INVALID_ARGUMENT"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch b --checkpoint c"), 1, "NOT_FOUND"));
}

TEST_F(CliTest, RunChecksEveryDestinationBeforeWritingAny) {
  const std::string run = "run m --feed 'x=[[1,2]]' --fetch y=y.npy ";
  EXPECT_TRUE(ExitsWith(Graphrun(run + "--fetch b=absent/b.npy"), 1, "absent/b.npy"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + "--fetch b=./y.npy"), 1, "would both be written"));
  EXPECT_EQ(folder_.List(), std::vector<std::string>{"m"});
}

TEST_F(CliTest, AFailedWriteLeavesTheOldFile) {
  Save("x.npy", Iota({1000, 2}));
  folder_.Write("y.npy", "old");
  const CommandResult result = Shell(StrCat("ulimit -f 1; ", ShellWord(GraphrunBinary()),
                                            " run m --feed x=x.npy --fetch y=y.npy"));
  EXPECT_TRUE(ExitsWith(result, 1, "cannot write 'y.npy'"));
  EXPECT_EQ(ReadFile(folder_.PathOf("y.npy")), "old");
  EXPECT_EQ(folder_.List(), (std::vector<std::string>{"m", "x.npy", "y.npy"}));
}

TEST_F(CliTest, AFullDiskIsAnError) {
  for (const std::string command : {"run m --fetch b", "inspect m", "shapes m --json", "--help"}) {
    EXPECT_TRUE(ExitsWith(Graphrun(command + " >/dev/full"), 1, "RESOURCE_EXHAUSTED"));
  }
}

TEST_F(CliTest, StrictTurnsWarningsIntoErrors) {
  WriteModel(ConstText("c", "[]", "float_val: 1") +
             NodeText("y", "Identity", {"c"}, "T=DT_FLOAT surprise=0"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y"), 0, "graphrun: warning: "));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch y --strict"), 1, "surprise"));
}

}  // namespace
}  // namespace graphrun::test
