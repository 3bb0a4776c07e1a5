// Files as people have them give the same result as clean ones.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// Each is a command that makes an untidy copy of its standard input.
constexpr const char* kWrappings[] = {
    R"((printf '\xef\xbb\xbf'; cat))",
    R"(sed 's/$/\r/')",
    "(echo '# A comment'; cat)",
    "iconv -t UTF-16",
    R"((printf '\xfe\xff'; iconv -t UTF-16BE))",
    R"((printf '\0\0\xfe\xff'; iconv -t UTF-32BE))",
    "iconv -t UTF-32",
    "gzip",
    R"(sed 's/$/\r/' | iconv -t UTF-16 | gzip)",
};

constexpr char kOddName[] = "'mes modèles/naïve 1.txt'";

class UntidyFilesTest : public CliTest {
 protected:
  // In `arguments`, "$file" is the file.
  void ExpectSameOutput(const std::string& clean, const std::string& arguments) const {
    const auto run = [&](const std::string& file) {
      return Shell(StrCat("file=", file, "; ", ShellWord(GraphrunBinary()), " ", arguments));
    };
    const CommandResult expected = run(clean);
    ASSERT_TRUE(Succeeds(expected));
    for (const char* wrapping : kWrappings) {
      ASSERT_TRUE(Succeeds(
          Shell(StrCat("mkdir -p 'mes modèles'; cat ", clean, " | ", wrapping, " >", kOddName))));
      const CommandResult result = run(kOddName);
      EXPECT_EQ(result.out, expected.out) << wrapping << "\n" << result.err;
    }
  }
};

TEST_F(UntidyFilesTest, TextGraphs) {
  ExpectSameOutput("m", R"(run "$file" --feed x=[[1,2]] --fetch y)");
  ExpectSameOutput("m", R"(convert "$file" -o out.pbtxt >/dev/null && cat out.pbtxt)");
}

TEST_F(UntidyFilesTest, Labels) {
  folder_.Write("labels", "café\nthé vert\n");
  ExpectSameOutput("labels", R"(run m --feed x=[[1,2]] --fetch y --top 2 --labels "$file")");
}

TEST_F(UntidyFilesTest, CsvFeeds) {
  folder_.Write("x.csv", "width;height\n1,5;2\n\n3;4\n");
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed x=x.csv --fetch y"), "11.5"));
  ExpectSameOutput("x.csv", R"(run m --feed "x=$file" --fetch y)");
}

TEST_F(UntidyFilesTest, OtherFeedsSettleWhetherAZeroIsAHeader) {
  WriteModel(PlaceholderText("x", "[?]") + PlaceholderText("labels", "[?]"));
  folder_.Write("labels.csv", "0\n5\n7\n");
  const std::string run = "run m --feed labels=labels.csv --fetch labels ";
  EXPECT_TRUE(ExitsWith(Graphrun(run), 1, "is ambiguous"));
  EXPECT_TRUE(ExitsWith(Graphrun(run + "--feed x=[1]"), 1, "is ambiguous"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--feed x=[1,2]"), "[5, 7]"));
  EXPECT_TRUE(Succeeds(Graphrun(run + "--feed x=[1,2,3]"), "[0, 5, 7]"));
}

TEST_F(UntidyFilesTest, WideTextNeedsAByteOrderMark) {
  ASSERT_TRUE(Succeeds(Shell("printf '1,2\\n3,4\\n' | iconv -t UTF-16LE >x.csv")));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=x.csv --fetch y"), 1, "byte order mark"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch b --labels x.csv"), 1, "byte order mark"));
  folder_.Write("x.csv", "\xff\xfe,");
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=x.csv --fetch y"), 1, "as UTF-16LE"));
}

TEST_F(UntidyFilesTest, BinaryFilesAreKnownByContent) {
  Save("x.npy", Values<float>({1, 2}, {1, 2}));
  ASSERT_TRUE(Succeeds(Graphrun("convert m -o m.pb")));
  ASSERT_TRUE(
      Succeeds(Shell("gzip <m.pb >m.pbtxt && gzip <x.npy >x.csv && head -c 30 m.pbtxt >cut")));
  EXPECT_TRUE(Succeeds(Graphrun("run m.pbtxt --feed x=x.csv --fetch y"), "[[11, 22]]"));
  EXPECT_TRUE(ExitsWith(Graphrun("inspect cut"), 1, "gzip file is truncated"));
}

TEST_F(UntidyFilesTest, OtherFormatsAreNamed) {
  using namespace std::string_literals;
  const std::pair<std::string, const char*> files[] = {
      {"\x1c\0\0\0TFL3\x14\0\x20\0"s, "TFLite"},
      {"\x08\x08\x12\x07pytorch\x3a\x03\x12\x01g"s, "an ONNX model"},
      {"\x89HDF\r\n\x1a\n\0\0"s, "Keras or other HDF5"},
      {ReadFile(SourcePath("testdata/models/relu.keras")), "a Keras model"},
      {"<!DOCTYPE html>", "a web page"},
      {R"({"modelTopology": {}})", "TensorFlow.js"},
      {ReadFile(SourcePath("testdata/arrays/stored.npz")), "a zip archive"},
      {ReadFile(SourcePath("testdata/models/noise.jpg")), "--image"},
  };
  for (const auto& [contents, name] : files) {
    folder_.Write("model.pb", contents);
    for (const char* command :
         {"inspect model.pb", "check model.pb", "convert model.pb -o out.pb"}) {
      EXPECT_TRUE(ExitsWith(Graphrun(command), 1, name)) << command;
    }
  }
}

}  // namespace
}  // namespace graphrun::test
