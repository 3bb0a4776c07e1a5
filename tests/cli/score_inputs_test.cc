// `graphrun score` on each kind of input other than tables.
#include "graphrun/proto/example.pb.h"
#include "runtime/io/image/codecs.h"
#include "tests/cli/score_fixture.h"
#include "tests/support/record_files.h"

namespace graphrun::test {
namespace {

class ScoreInputsTest : public ScoreTest {
 protected:
  static proto::Feature& AddFeature(proto::Example& example, const std::string& key) {
    proto::Features::Entry& entry = *example.mutable_features()->add_feature();
    entry.set_key(key);
    return *entry.mutable_value();
  }

  static std::string Customer(const std::string& id, float age, const std::string& city,
                              std::optional<int64> visits) {
    proto::Example example;
    AddFeature(example, "id").mutable_bytes_list()->add_value(id);
    AddFeature(example, "age").mutable_float_list()->add_value(age);
    AddFeature(example, "city").mutable_bytes_list()->add_value(city);
    if (visits) AddFeature(example, "visits").mutable_int64_list()->add_value(*visits);
    return TfRecord(example.SerializeAsString());
  }

  static std::string PlainPng(int64_t side, const std::vector<uint8>& colour) {
    Tensor image(DT_UINT8, {side, side, 3});
    for (int64_t i = 0; i < image.NumElements(); ++i) image.data<uint8>()[i] = colour[i % 3];
    return ValueOf(EncodePng(image));
  }

  void WritePhotos() const {
    ASSERT_TRUE(Succeeds(Shell("mkdir -p p/red/deep p/green p/.cache && ln -s .. p/red/up")));
    folder_.Write("p/red/deep/a.PNG", PlainPng(4, {255, 0, 0}));
    folder_.Write("p/green/b.png", PlainPng(2, {0, 255, 0}));
    folder_.Write("p/.cache/c.png", PlainPng(2, {0, 0, 255}));
    folder_.Write("p/notes.txt", "notes");
  }

  // Its output y is the mean over these axes.
  void WriteMean(std::string_view shape, std::string_view axes) const {
    WriteModel(PlaceholderText("x", shape) + ConstText("axes", "[2]", axes, "DT_INT32") +
               NodeText("y", "Mean", {"x", "axes"}));
  }
};

TEST_F(ScoreInputsTest, JsonKeepsItsSpelling) {
  folder_.Write("t.jsonl", R"({"id": 1.10, "age": 40.5, "city": "Par\u0069s", "visits": 2}

{"Visits": "0", "CITY": "Oslo, NO", "Age": 31, "ID": [123456789012345678901234, {"a": null}]}
{"age": 2, "city": "", "visits": 1, "extra": NaN}
)");
  const char* const expected = R"({"id": 1.10, "spend": 122.25}
{"id": [123456789012345678901234, {"a": null}], "spend": 215.5}
{"id": null, "spend": 2.0}
)";
  EXPECT_EQ(Rows("shop t.jsonl --keep id"), expected);
  EXPECT_EQ(Rows("shop - --keep id --signature examples <t.jsonl"), expected);

  folder_.Write("t.json",
                "[\n {\"id\": \"007\",\n \"x\": [1, 2]},\n {\"id\": \"],\", \"x\": [3, 4]}]");
  EXPECT_EQ(Csv("m t.json --keep id"), "id,y_0,y_1\n007,11,22\n\"],\",13,24\n");
  EXPECT_EQ(Csv("m - <<< $'[1, 2]\\n[3, 4]'"), "y_0,y_1\n11,22\n13,24\n");
  EXPECT_TRUE(ExitsWith(Score("m - <<< $'{\"x\": [1, 2]}\\n{\"x\": [1,'"), 1,
                        "standard input, line 2: it is not JSON"));
  EXPECT_TRUE(ExitsWith(Score("m - <<< $'[1, 2]\\n[1, 2, 3]'"), 1, "expected 2 values, found 3"));
}

TEST_F(ScoreInputsTest, AMemberMayFirstComeLate) {
  std::string lines;
  for (int i = 0; i < 1500; ++i) lines += "{\"age\": 2, \"city\": \"a\"}\n";
  folder_.Write("t.jsonl",
                lines + R"({"age": 2, "city": "a", "visits": 1, "tags": [10, 20], "k": 5})");
  EXPECT_TRUE(Csv("shop t.jsonl --signature examples --keep k").ends_with("\n,8\n5,32\n"));
}

TEST_F(ScoreInputsTest, EachLineOfTextIsARow) {
  folder_.Write("t.txt", "text\r\n\r\n \"a\", b \r\n[1]");
  EXPECT_EQ(Csv("shop --signature text t.txt --keep line"), "line,length\n1,4\n3,8\n4,3\n");
  folder_.Write("t.txt", "id\ttext\n7\tab\n");
  EXPECT_EQ(Csv("shop --signature text t.txt"), "length\n2\n");
  EXPECT_EQ(Csv("shop --signature text t.txt --input-format lines"), "length\n7\n4\n");
}

TEST_F(ScoreInputsTest, RecordsArePassedOnOrBecomeColumns) {
  const std::string records = Customer("007", 40.5, "Paris", 2) + Customer("8", 31, "Oslo, NO", 0);
  folder_.Write("plain", records);
  folder_.Write("zlib", ZlibStream(records));
  ASSERT_TRUE(Succeeds(Shell("gzip <plain >gzip")));
  for (const char* input : {"plain", "zlib", "gzip", "- <gzip"}) {
    EXPECT_EQ(Csv(StrCat("shop --keep id ", input)), kSpends) << input;
    EXPECT_EQ(Csv(StrCat("shop --signature examples --keep id ", input)), kSpends) << input;
  }

  folder_.Write("r", Customer("\xff", 2, "a", std::nullopt));
  EXPECT_EQ(Rows("shop r --signature examples --keep id --keep age"),
            "{\"id\": {\"b64\": \"/w==\"}, \"age\": 2.0, \"spend\": 8.0}\n");
  EXPECT_EQ(Csv("shop r plain --signature examples --default visits=50"),
            "spend\n51\n122.25\n215.5\n");
  folder_.Write("r", TfRecord("good film"));
  EXPECT_EQ(Csv("shop r --signature text --keep record"), "record,length\ngood film,9\n");
}

TEST_F(ScoreInputsTest, ABadRecordIsARowButADamagedFileEndsTheJob) {
  const std::string sound = Customer("1", 2, "a", 1);
  folder_.Write("r", sound + TfRecord("\x0a\x7f") + sound);
  const std::string arguments = "shop r --signature examples --on-error continue";
  EXPECT_TRUE(Succeeds(Score(arguments), R"({"spend": null, "error": "'r', record 2: )"));
  folder_.Write("r", sound + sound.substr(0, 20));
  const CommandResult result = Score(arguments);
  EXPECT_TRUE(ExitsWith(result, 1, "DATA_LOSS: 'r': the record at byte"));
  EXPECT_EQ(result.out, "{\"spend\": 2.0, \"error\": null}\n");
}

TEST_F(ScoreInputsTest, ArraysAreCutAlongTheirFirstAxis) {
  Save("x.npy", Tensor::FromValues<double>({2, 2}, {1, 2, 3, 4}));
  EXPECT_EQ(Csv("m x.npy"), "y_0,y_1\n11,22\n13,24\n");
  EXPECT_EQ(Csv("m - --keep value < <(gzip <x.npy)"),
            "value,y_0,y_1\n\"[1.0, 2.0]\",11,22\n\"[3.0, 4.0]\",13,24\n");
  EXPECT_TRUE(ExitsWith(Score("m - < <(head -c -1 x.npy)"), 1, "truncated"));

  WriteEcho("[?,2,3]");
  Save("x.npy", Tensor::FromValues<float>({1, 3, 2}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(ExitsWith(Score("m x.npy"), 1, "row 1: expected the shape [2,3], found [3,2]"));

  const std::string archive = ShellWord(SourcePath("testdata/arrays/customers.npz"));
  EXPECT_EQ(Csv(StrCat("shop --keep id ", archive)), kSpends);
  EXPECT_EQ(Csv(StrCat("shop --keep id --signature examples <(cat ", archive, ")")), kSpends);
  EXPECT_TRUE(ExitsWith(Score("shop --keep weights " + archive), 1, "but 'weights' has 3"));
}

TEST_F(ScoreInputsTest, EachPictureBelowAFolderIsARow) {
  WritePhotos();
  const char* const colours = "file,y_0,y_1,y_2\np/green/b.png,0,1,0\np/red/deep/a.PNG,1,0,0\n";
  for (const char* shape : {"[?,2,2,3]", "[?,?,?,3]", "[3,2,2,3]", "[1,2,2,3]"}) {
    WriteMean(shape, "int_val: [1, 2]");
    EXPECT_EQ(Csv("m p"), colours) << shape;
  }
  EXPECT_EQ(Csv("m 'p/**/*.[pP]*'"), colours);
  EXPECT_EQ(Csv("m 'p/[.g]*' 'p/*/d*'"), colours);
  EXPECT_TRUE(ExitsWith(Score("m p"), 0, "neither a picture nor a recording: 'p/notes.txt'"));
  EXPECT_EQ(Csv("m 'p/r*/*/a.*' --keep folder --keep file --bgr --scale 2"),
            "folder,file,y_0,y_1,y_2\ndeep,p/red/deep/a.PNG,0,0,510\n");
  WriteMean("[2,2,3]", "int_val: [0, 1]");
  EXPECT_EQ(Csv("m p"), colours);

  EXPECT_TRUE(ExitsWith(Score("m 'p/*.gif'"), 1, "no file matches"));
  EXPECT_TRUE(ExitsWith(Score("m p in.csv"), 1, "give only one kind"));
  folder_.Write("p/green/c.jpg", "");
  EXPECT_TRUE(ExitsWith(Score("m p"), 1, "'p/green/c.jpg': expected a JPEG"));
  EXPECT_TRUE(Succeeds(Score("m p --on-error continue"), R"(c.jpg", "y": null, "error": ")"));
}

TEST_F(ScoreInputsTest, ScoresGiveWayToClasses) {
  WritePhotos();
  WriteMean("[?,2,2,3]", "int_val: [1, 2]");
  folder_.Write("labels", "red\n=green\nblue\n");
  EXPECT_EQ(Csv("m p/green --top 2 --labels labels"),
            "file,y_class_1,y_score_1,y_label_1,y_class_2,y_score_2,y_label_2\n"
            "p/green/b.png,1,1,'=green,0,0,red\n");
  EXPECT_EQ(Rows("m p/green --top 1 --labels labels"),
            R"({"file": "p/green/b.png", "y": [{"class": 1, "score": 1.0, "label": "=green"}]})"
            "\n");
  WriteEcho("[?,2,2]");
  EXPECT_EQ(Rows("m - --top 1 <<< '[[1, 2], [4, 3]]'"),
            R"({"y": [[{"class": 1, "score": 2.0}], [{"class": 0, "score": 4.0}]]})"
            "\n");
}

TEST_F(ScoreInputsTest, APictureInARecordIsDecoded) {
  proto::Example example;
  AddFeature(example, "image/encoded").mutable_bytes_list()->add_value(PlainPng(4, {0, 0, 255}));
  folder_.Write("r", TfRecord(example.SerializeAsString()));
  WriteMean("[?,2,2,3]", "int_val: [1, 2]");
  EXPECT_EQ(Csv("m r"), "y_0,y_1,y_2\n0,0,1\n");
}

TEST_F(ScoreInputsTest, ARecordingGivesItsBytesOrItsSamples) {
  ASSERT_TRUE(Succeeds(Shell("mkdir clips")));
  folder_.Write("clips/a.wav", WavFile(2, {16384, 0, -16384, -16384}));
  folder_.Write("clips/b.wav", WavFile(1, {8192, 8192, 8192, 8192}));
  EXPECT_EQ(Csv("shop --signature wav clips"), "file,peak\nclips/a.wav,0.5\nclips/b.wav,0.25\n");
  WriteEcho("[?,3]");
  EXPECT_EQ(Csv("m clips"),
            "file,y_0,y_1,y_2\nclips/a.wav,0.25,-0.5,0\nclips/b.wav,0.25,0.25,0.25\n");
  EXPECT_TRUE(ExitsWith(Score("m clips"), 0, "8000 Hz"));
  WriteEcho("[?]");
  EXPECT_TRUE(Succeeds(Score("m clips"), R"(a.wav", "y": [0.25, -0.5]})"));
  WriteEcho("[?,2]", "DT_INT16");
  EXPECT_TRUE(Succeeds(Score("m clips/a.wav"), "[[16384, 0], [-16384, -16384]]"));
  EXPECT_TRUE(ExitsWith(Score("m clips/b.wav"), 1, "takes 2 channels"));
}

TEST_F(ScoreInputsTest, AFolderWithoutPicturesStandsForItsParts) {
  ASSERT_TRUE(
      Succeeds(Shell("mkdir parts && echo 3,4 >parts/b.csv && echo 1,2 >parts/a.csv && "
                     "echo done >parts/_SUCCESS")));
  EXPECT_EQ(Csv("m parts"), "y_0,y_1\n11,22\n13,24\n");
  folder_.Write("t.parquet", std::string("PAR1\0\1", 6));
  EXPECT_TRUE(ExitsWith(Score("m t.parquet"), 1, "Parquet"));
  EXPECT_TRUE(ExitsWith(Score("m absent.csv"), 1, "no file or folder 'absent.csv'"));
}

}  // namespace
}  // namespace graphrun::test
