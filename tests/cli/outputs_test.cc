// What the commands write, and what they refuse to write over.
#include <filesystem>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// Adds the models tf1/ and tf2/, which compute x * [1, 2, 3].
class OutputsTest : public CliTest {
 protected:
  OutputsTest() {
    std::filesystem::copy(SourcePath("testdata/models"), folder_.path(),
                          std::filesystem::copy_options::recursive);
    Save("x.npy", Iota({1, 2}));
  }

  void ExpectRefused(const std::string& arguments, std::string_view message) const {
    const std::string list = "find . -type f | sort | xargs cksum";
    const std::string before = Shell(list).out;
    EXPECT_TRUE(ExitsWith(Graphrun(arguments), 1, message)) << arguments;
    EXPECT_EQ(Shell(list).out, before) << arguments;
  }
};

TEST_F(OutputsTest, NoCommandOverwritesAnInput) {
  ASSERT_TRUE(
      Succeeds(Shell("ln -s x.npy link.npy && ln x.npy hard.npy && ln -s tf2 alias && "
                     "echo a >labels.csv && echo 5,6 >x.csv && ln -s m alias.index")));
  ASSERT_TRUE(Succeeds(Graphrun("record m --feed x=x.npy --fetch y -o case")));
  ASSERT_TRUE(Succeeds(Graphrun("ops Add -o ops.pb")));
  for (const char* arguments : {
           "run m --feed x=x.npy --fetch y=./x.npy",
           "run m --feed x=x.npy --fetch y=link.npy",
           "run m --feed x=link.npy --fetch y=hard.npy",
           "run m --feed x=no-header:x.csv --fetch y=x.csv",
           "run m --feed x=/dev/stdin --fetch y=x.npy <x.npy",
           "run m --fetch b=m",
           "run m --fetch b=labels.csv --labels labels.csv",
           "run m --image noise.jpg --fetch y=noise.jpg",
           "run m --save alias",
           "run tf2 --feed x=[[1,2,3]] --fetch y=alias/variables/variables.index",
           "freeze m --fetch y -o m",
           "freeze tf2 -o alias/saved_model.pb",
           "freeze tf2 -o tf2/assets/note.txt",
           "freeze tf1/graph.pb --checkpoint tf1 --fetch y -o tf1/model-7",
           "grad m --of y --wrt x -o tf1/../m",
           "grad tf2 --minimize --of y -o tf2/variables/variables.data-00000-of-00001",
           "bench m --feed x=x.npy --trace x.npy",
           "convert tf2 -o tf2/assets/note.txt",
           "convert tf1/model-7.meta -o tf1/model-7",
           "convert m --for ops.pb -o ops.pb",
           "ops --from tf2/saved_model.pb -o tf2/variables/variables.index",
           "verify case --junit case/case.json",
           "verify case --junit case/out0.npy",
       }) {
    ExpectRefused(arguments, "would overwrite an input");
  }
}

TEST_F(OutputsTest, NoCommandOverwritesAPlugin) {
  ASSERT_TRUE(Succeeds(Shell("echo library >op.so")));
  ExpectRefused("convert m --plugin op.so -o op.so", "is a plugin");
}

TEST_F(OutputsTest, TwoOutputsCannotShareAFile) {
  ASSERT_TRUE(Succeeds(Shell("ln -s new.npy link.npy && ln -s . here")));
  ExpectRefused("run m --feed x=x.npy --fetch y=here/new.npy --fetch b=link.npy",
                "would both be written");
  ExpectRefused("run tf1 --save new --fetch y=new.index", "would both be written");
}

TEST_F(OutputsTest, SavingKeepsEveryModelRestorable) {
  ASSERT_TRUE(Succeeds(Graphrun("grad tf2 --minimize --of y -o train.pb")));
  ASSERT_TRUE(Succeeds(Shell("ln -s tf2/variables link")));
  // It would take hours to find that out after these steps.
  const std::string train =
      "run train.pb --feed serving_default_x=[[1,1,1]] --init init --target train --steps "
      "999999999999 --save ";
  for (const char* prefix : {"tf2/variables/variables", "link/variables"}) {
    ExpectRefused(train + prefix, "saved_model.pb' restores");
  }
  ExpectRefused("run tf2 --save tf1/model-7", "model-7.meta' restores");

  ASSERT_TRUE(Succeeds(Graphrun("run tf2 --save copy")));
  WriteModel(NodeText("w", "VariableV2", {}, "dtype=DT_FLOAT shape=[3]"));
  ExpectRefused("run m --checkpoint copy --save copy", "the model was restored from");
}

TEST_F(OutputsTest, AModelsOwnCheckpointIsSavedInPlace) {
  EXPECT_TRUE(Succeeds(Graphrun("run tf2 --save tf2/variables/variables")));
  EXPECT_TRUE(Succeeds(Graphrun("run tf2 --feed x=[[1,1,1]]"), "[[1, 2, 3]]"));
  EXPECT_TRUE(Succeeds(Graphrun("run tf1 --target train --save tf1/model-7")));
  EXPECT_TRUE(
      Succeeds(Graphrun("run tf1/graph.pb --checkpoint tf1 --target train --save tf1/model-7")));
  EXPECT_TRUE(Succeeds(Graphrun("run tf1 --feed x=[1,1,1] --fetch y"), "[3, 4, 5]"));
}

TEST_F(OutputsTest, TheNameChoosesTheFormat) {
  ASSERT_TRUE(Succeeds(Graphrun("run m --feed x=x.npy --fetch y=y.CSV --fetch y=y.json")));
  EXPECT_EQ(ReadFile(folder_.PathOf("y.CSV")), "10,21\n");
  EXPECT_EQ(ReadFile(folder_.PathOf("y.json")), "[[10.0, 21.0]]\n");
  EXPECT_TRUE(ExitsWith(Graphrun("run tf1 --target train --steps 999999999999 --fetch y=w.xlsx"), 2,
                        "not as .xlsx"));
  ASSERT_TRUE(Succeeds(Graphrun("freeze m --fetch y -o frozen.pbtxt")));
  EXPECT_TRUE(Succeeds(Graphrun("inspect frozen.pbtxt"), "text GraphDef"));
  EXPECT_TRUE(Succeeds(Graphrun("run frozen.pbtxt --feed x=x.npy --fetch y"), "[[10, 21]]"));
}

TEST_F(OutputsTest, ACaseKeepsTheZerosThatEndItsStrings) {
  WriteModel(PlaceholderText("s", "[?]", "DT_STRING") +
             NodeText("size", "StringLength", {"s"}, ""));
  ASSERT_TRUE(Succeeds(
      Graphrun(R"(record m --feed 's=["a\x00\x00","b"]' --fetch s --fetch size -o case)")));
  EXPECT_TENSOR(Load("case/out0.npy"), Vector<tstring>({{'a', 0, 0}, "b"}));
  EXPECT_TENSOR(Load("case/out1.npy"), Vector({3, 1}));
}

}  // namespace
}  // namespace graphrun::test
