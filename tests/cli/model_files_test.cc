// The commands on SavedModels, checkpoints, pictures and other files.
#include <filesystem>

#include "absl/strings/str_replace.h"
#include "runtime/io/image/codecs.h"
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// Adds the models tf1/ and tf2/, which compute x * [1, 2, 3].
class ModelFilesTest : public CliTest {
 protected:
  ModelFilesTest() {
    std::filesystem::copy(SourcePath("testdata/models"), folder_.path(),
                          std::filesystem::copy_options::recursive);
  }
};

TEST_F(ModelFilesTest, ASignatureNamesFeedsAndFetches) {
  folder_.Write("x.csv", "a;b;c\r\n1;1;0,5\r\n");
  EXPECT_EQ(Graphrun("run tf2 --feed x=x.csv").out, "y  float32 [1,3]\n[[1, 2, 1.5]]\n");
  EXPECT_TRUE(Succeeds(Graphrun("run tf2 --feed serving_default_x:0=x.csv --fetch y=y.npy")));
  EXPECT_TENSOR(Load("y.npy"), Values<float>({1, 3}, {1, 2, 1.5}));
  EXPECT_TRUE(Succeeds(Graphrun("run tf2 --signature note"), "\"hello\""));
  EXPECT_TRUE(Succeeds(Graphrun("shapes tf2 --shape x=7,3"), "[7,3]"));
  EXPECT_TRUE(Succeeds(Graphrun("bench tf2 --seconds 0"), "median"));
}

TEST_F(ModelFilesTest, AWrongNameLeadsToTheRightOne) {
  EXPECT_TRUE(ExitsWith(Graphrun("run tf2"), 1, "no --feed for: x (float32 [?,3])"));
  EXPECT_TRUE(ExitsWith(Graphrun("run tf2 --feed input=1"), 1, "'serving_default' are: x"));
  EXPECT_TRUE(ExitsWith(Graphrun("run tf2 --fetch text"), 1, "--signature note"));
  EXPECT_TRUE(ExitsWith(Graphrun("run tf2 --signature x"), 1, "'serving_default'"));
  EXPECT_TRUE(ExitsWith(Graphrun("run tf2 --tags gpu"), 1, "--tags 'serve'"));
}

TEST_F(ModelFilesTest, InspectShowsSignaturesVariablesAndTargets) {
  const CommandResult text = Graphrun("inspect tf2");
  for (const char* part : {"binary SavedModel", "Tags: serve", "serving_default  (the default)",
                           "input   x  float32 [?,3]", "from tf2/variables/variables, a V2",
                           "tf2/assets/note.txt", "run tf2 --feed x=x.npy\n"}) {
    EXPECT_TRUE(Succeeds(text, part));
  }
  EXPECT_TRUE(
      Succeeds(Graphrun("inspect tf2 --json"), R"("default_signature": "serving_default")"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect tf1"), "train  train"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect tf1"), "run tf1 --feed x=x.npy --fetch y\n"));

  std::filesystem::remove(folder_.PathOf("tf2/variables/variables.data-00000-of-00001"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect tf2"), "is missing"));
  EXPECT_TRUE(Succeeds(Graphrun("shapes tf2")));
}

TEST_F(ModelFilesTest, InspectTellsWhichOpsOfFunctionsAreNeeded) {
  std::string model = ReadFile(folder_.PathOf("tf2/saved_model.pb"));
  absl::StrReplaceAll({{"ReadFile", "ReadNote"}}, &model);
  folder_.Write("tf2/saved_model.pb", model);
  EXPECT_TRUE(Succeeds(Graphrun("inspect tf2"), "do not need\n  ReadNote"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect tf2 --signature note"), "need\n  unknown op ReadNote"));
}

TEST_F(ModelFilesTest, TrainingPrintsAsItGoesAndResumes) {
  const std::string run = "run tf1 --feed x=[1,0,0] --fetch y --target train ";
  EXPECT_TRUE(Succeeds(Graphrun(run + "--steps 5 --print-every 2 --save out/new"),
                       "step 2  y:0 [3, 0, 0]\nstep 4  y:0 [5, 0, 0]\ny:0  float32 [3]\n[6,"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--checkpoint out --save out/new"), "[7, 0, 0]"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--checkpoint out/new.index"), "[8, 0, 0]"));
}

TEST_F(ModelFilesTest, AFailedSaveLeavesTheOldCheckpoint) {
  ASSERT_TRUE(Succeeds(Graphrun("run tf1 --save out/new")));
  const CommandResult result = Shell(StrCat("(ulimit -f 0; ", ShellWord(GraphrunBinary()),
                                            " run tf1 --target train --save out/new) 2>&1 | cat"));
  EXPECT_TRUE(Succeeds(result, "cannot save 'out/new'"));
  EXPECT_EQ(Shell("ls -A out").out, "new.data-00000-of-00001\nnew.index\n");
  EXPECT_TRUE(
      Succeeds(Graphrun("run tf1 --checkpoint out --feed x=[1,1,1] --fetch y"), "[1, 2, 3]"));
}

TEST_F(ModelFilesTest, ATimeoutStopsRestoringStepsAndWaiting) {
  EXPECT_TRUE(ExitsWith(Graphrun("run tf2 --signature note --timeout 0"), 1,
                        "DEADLINE_EXCEEDED: cannot restore"));
  EXPECT_TRUE(ExitsWith(Graphrun("run tf1 --target train --steps 999999999999 --timeout 0.1"), 1,
                        "DEADLINE_EXCEEDED"));
  ASSERT_TRUE(Succeeds(Shell("mkfifo pipe")));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=pipe --fetch y --timeout 0"), 1, "DEADLINE"));
}

TEST_F(ModelFilesTest, AGraphTouchesOnlyTheFilesThatItIsAllowed) {
  folder_.Write("tf1/copy", PlaceholderText("from", "?", "DT_STRING") +
                                ConstText("to", "[]", "string_val: 'tf1/out'", "DT_STRING") +
                                NodeText("read", "ReadFile", {"from"}, "") +
                                NodeText("write", "WriteFile", {"to", "read"}, ""));
  folder_.Write("path", "tf2/assets/note.txt");
  const std::string run = "run tf1/copy --fetch read --feed from=path ";
  EXPECT_TRUE(ExitsWith(Graphrun(run), 1, "PERMISSION_DENIED"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--allow-read tf2"), "hello"));
  const std::string copy = "run tf1/copy --target write --feed 'from=\"tf2/assets/note.txt\"' ";
  EXPECT_TRUE(ExitsWith(Graphrun(copy), 1, "--allow-write"));
  EXPECT_TRUE(Succeeds(Graphrun(copy + "--allow-write tf1/out")));
  EXPECT_EQ(ReadFile(folder_.PathOf("tf1/out")), "hello");

  folder_.Write("copy", ReadFile(folder_.PathOf("tf1/copy")));
  const std::string beside =
      ShellWord(GraphrunBinary()) + " run copy --fetch read --feed from=path";
  EXPECT_TRUE(Succeeds(Shell(beside), "hello"));
  EXPECT_TRUE(ExitsWith(Shell("HOME=$PWD " + beside), 1, "PERMISSION_DENIED"));
}

TEST_F(ModelFilesTest, APictureIsEnoughToTryAClassifier) {
  WriteModel(PlaceholderText("x", "[?,1,1,3]") + NodeText("scores", "Relu", {"x"}));
  folder_.Write("a.png", ValueOf(EncodePng(Values<uint8>({2, 1, 3}, {0, 255, 51, 0, 255, 51}))));
  folder_.Write("labels", "red\r\ngreen\r\nblue\r\n");
  EXPECT_TRUE(Succeeds(Graphrun("run m --image a.png --top 2 --labels labels"),
                       "[1,1,1,3]\n  1  1    green\n  2  0.2  blue\n"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --image x=a.png --mean -1 --scale 1/4 --bgr --top 2"),
                       "  1  64\n  0  13\n"));
  folder_.Write("labels", "green\nblue\n");
  const CommandResult shifted = Graphrun("run m --image a.png --labels labels");
  EXPECT_TRUE(Succeeds(shifted, "green\n  2  0.2  blue\n  0  0\n"));
  EXPECT_TRUE(ExitsWith(shifted, 0, "3 classes but 2 labels"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --image a.png --scale 1/0"), 2, "--scale"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=a.png --fetch scores"), 1, "--image"));
}

TEST_F(ModelFilesTest, AnAbsentGpuIsNotBlamedOnTheCheckpoint) {
  const CommandResult result = Shell("CUDA_VISIBLE_DEVICES= " + ShellWord(GraphrunBinary()) +
                                     " run tf2 --device gpu --feed x=[[1,2,3]]");
  EXPECT_TRUE(ExitsWith(result, 1, "UNAVAILABLE: there is no usable GPU: "));
}

}  // namespace
}  // namespace graphrun::test
