// `graphrun train` on the inputs of `graphrun score`.
#include <filesystem>

#include "runtime/io/image/codecs.h"
#include "tests/cli/train_fixture.h"

namespace graphrun::test {
namespace {

class TrainRowsTest : public TrainTest {
 protected:
  // The output is "the same" if both give the same figures and the same model.
  std::string Compared(std::string_view first, std::string_view second) const {
    const std::string train = ShellWord(GraphrunBinary()) + " train m --epochs 2 --batch 2 ";
    const CommandResult result =
        Shell(StrCat("set -e; train() { ", train, "\"$@\"; }\n", first, " -o a.pb >a.txt\n", second,
                     " -o b.pb >b.txt\ncmp a.txt b.txt; cmp a.pb b.pb"));
    return result.status == 0 ? "the same" : result.out + result.err;
  }

  // Pictures in the folders 'red' and 'green', and a model that goes by their mean colour.
  void WritePictures(int count, int64_t side) const {
    WriteModel(PlaceholderText("x", "[?,?,?,3]") +
               ConstText("axes", "[2]", "int_val: [1, 2]", "DT_INT32") +
               ConstText("w", "[3,2]", "float_val: 0") + NodeText("colour", "Mean", {"x", "axes"}) +
               NodeText("y", "MatMul", {"colour", "w"}));
    for (const int channel : {0, 1}) {
      const std::string folder = channel == 0 ? "p/red" : "p/green";
      std::filesystem::create_directories(folder_.PathOf(folder));
      for (int i = 0; i < count; ++i) {
        Tensor image(DT_UINT8, {side, side, 3});
        for (int64_t at = 0; at < image.NumElements(); ++at) {
          image.data<uint8>()[at] = at % 3 == channel ? 255 - i : i;
        }
        folder_.Write(StrCat(folder, "/", i, ".png"), ValueOf(EncodePng(image)));
      }
    }
  }
};

TEST_F(TrainRowsTest, EveryKindOfTableTrainsAsFeedsDo) {
  const std::string feeds =
      "train --loss cross-entropy --feed 'x=[[1.5,2],[3,4],[9,0]]' --feed labels=[0,1,0]";
  folder_.Write("clean.csv", "x_0,x_1,label\n1.5,2,0\n3,4,1\n9,0,0\n");
  folder_.Write("excel.csv",
                "Sales\r\n\r\n Labels ;x_1;x_0\r\n0,0;2;1,5\r\n1,0;4;3\r\n\r\n0;0;9\r\n");
  folder_.Write("named.tsv", "a\tb\tPet\n1.5\t2\tcat\n3\t4\tdog\n9\t0\tcat\n");
  folder_.Write("rows.jsonl", R"({"x": [1.5, 2], "label": false}
{"x": [3, 4], "label": true}
{"label": false, "x": [9, 0]})");
  Save("x.npy", Values<float>({3, 2}, {1.5, 2, 3, 4, 9, 0}));
  for (const char* rows :
       {"train clean.csv", "train excel.csv", "train named.tsv --column label=pet",
        "train named.tsv --column labels=pet", "train rows.jsonl", "cat clean.csv | train -",
        "cat named.tsv | train - --column label=pet", "train x.npy --feed labels=[0,1,0]"}) {
    EXPECT_EQ(Compared(feeds, StrCat(rows, " --loss cross-entropy")), "the same") << rows;
  }
}

TEST_F(TrainRowsTest, ALabelMayHaveSeveralColumns) {
  folder_.Write("t.csv", "x0,x1,width,height\n1,2,5,6\n3,4,7,8\n");
  EXPECT_EQ(
      Compared("train --loss squared-error --feed 'x=[[1,2],[3,4]]' --feed 'labels=[[5,6],[7,8]]'",
               "train --loss squared-error t.csv --column label=width,height"),
      "the same");
}

TEST_F(TrainRowsTest, ABadRowIsNamedAndALabelIsNeverMadeUp) {
  const auto train = [this](std::string_view table, std::string_view flags = "") {
    folder_.Write("t.csv", table);
    return Graphrun(StrCat("train m t.csv --loss cross-entropy -o out ", flags));
  };
  EXPECT_TRUE(ExitsWith(train("x0,x1,label\n1,2,cat\n3,old,dog\n"), 1, "line 3: column 'x1'"));
  EXPECT_TRUE(ExitsWith(train("x0,x1,label\n1,2,0\n3,4,\n", "--default 0"), 1,
                        "line 3: column 'label': there is no value"));
  EXPECT_TRUE(ExitsWith(train("x0,x1,label\n1,2,0\n3,4,one\n"), 1, "'one', which is no number"));
  EXPECT_TRUE(ExitsWith(train("x0,x1,pet\n1,2,0\n"), 1, "--column label=COLUMN"));
  EXPECT_TRUE(ExitsWith(train("x0,x1,label\n"), 1, "no rows to train on"));
  EXPECT_FALSE(Exists("out"));
}

TEST_F(TrainRowsTest, FoldersNameTheClassesOfTheirPictures) {
  WritePictures(5, 4);
  folder_.Write("classes.txt", "red\ngreen\n");
  const auto epochs = Train(
      "m p --labels classes.txt --loss cross-entropy --epochs 5 --validation 0.2 --learning-rate "
      "0.1 "
      "-o out");
  EXPECT_EQ(epochs.back()["validation_accuracy"], 1);
  EXPECT_TRUE(
      Succeeds(Graphrun("score out p/green/0.png --labels classes.txt --top 1"), "green\"}"));

  WritePictures(1, 6);
  EXPECT_TRUE(ExitsWith(Graphrun("train m p --loss cross-entropy -o o.pb"), 1, "give --resize"));
  folder_.Write("p/red/0.png", "not a picture");
  EXPECT_TRUE(
      ExitsWith(Graphrun("train m p --resize 4x4 --loss cross-entropy -o o.pb"), 1, "p/red/0.png"));
}

// As floats they take 47 MB.
TEST_F(TrainRowsTest, PicturesThatDoNotFitInMemoryAreReadAgain) {
  WritePictures(30, 256);
  EXPECT_EQ(
      Compared("train p --loss cross-entropy", "train p --loss cross-entropy --max-memory 40M"),
      "the same");
}

TEST_F(TrainRowsTest, AModelThatDecodesOneFileGetsOneAtATime) {
  WritePictures(2, 4);
  WriteModel(PlaceholderText("file", "[]", "DT_STRING") +
             NodeText("image", "DecodePng", {"file"}, "channels=3") +
             NodeText("pixels", "Cast", {"image"}, "SrcT=DT_UINT8 DstT=DT_FLOAT") +
             ConstText("shape", "[2]", "int_val: [1, 48]", "DT_INT32") +
             NodeText("row", "Reshape", {"pixels", "shape"}) +
             ConstText("w", "[48,2]", "float_val: 0") + NodeText("y", "MatMul", {"row", "w"}));
  EXPECT_EQ(Train("m p --loss cross-entropy --epochs 3 -o out").back()["accuracy"], 1);
}

}  // namespace
}  // namespace graphrun::test
