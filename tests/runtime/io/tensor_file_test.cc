// Tensors to and from CSV, JSON and JSON Lines.
#include "runtime/io/tensor_file.h"

#include <cmath>
#include <random>

#include "runtime/io/feed_source.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

class TensorFileTest : public ::testing::Test {
 protected:
  StatusOr<Tensor> Strings(std::string_view name, std::string_view text,
                           const PartialTensorShape& shape = {kUnknownDim},
                           const char* prefix = "") const {
    return ReadFeed(prefix + folder_.Write(name, text), {"text:0", DT_STRING, shape});
  }

  std::string TextOf(std::string_view name, const Tensor& tensor) const {
    EXPECT_OK(WriteTensorFile(folder_.PathOf(name), tensor));
    return ReadFile(folder_.PathOf(name));
  }

  ScratchFolder folder_;
};

TEST_F(TensorFileTest, ABatchOfStringsGetsTheElements) {
  const std::pair<const char*, const char*> files[] = {
      {"a.json", R"(["good film", "Bad, \"plot\"", "# 1 \ud83d\ude00"])"},
      {"a.JSON", "\n [{\"text\": \"good film\", \"id\": 1}, \"Bad, \\\"plot\\\"\", \"# 1 😀\"]\n"},
      {"a.jsonl", "\"good film\"\r\n\r\n{\"text\": \"Bad, \\\"plot\\\"\"}\r\n\"# 1 😀\""},
      {"a.csv", "good film\n\"Bad, \"\"plot\"\"\"\n\n# 1 😀\n"},
      {"a.Csv", "\xef\xbb\xbfText\r\ngood film\r\n\"Bad, \"\"plot\"\"\"\r\n# 1 😀\r\n"},
      {"a.csv", ",0\n0,good film\n1,\"Bad, \"\"plot\"\"\"\n2,# 1 😀\n"},
      {"a.csv", ";review\n5;good film\n1;\"Bad, \"\"plot\"\"\"\n2;# 1 😀\n"},
      {"a.TSV", "good film\nBad, \"plot\"\n# 1 😀"}};
  const Tensor expected = Vector<tstring>({"good film", "Bad, \"plot\"", "# 1 😀"});
  for (const auto& [name, text] : files) {
    EXPECT_TENSOR(ValueOf(Strings(name, text)), expected) << text;
    EXPECT_TENSOR(ValueOf(Strings(name, text, PartialTensorShape())), expected) << text;
    EXPECT_TENSOR(ValueOf(Strings(name, text, {kUnknownDim, 1})), expected.Reshaped({3, 1}))
        << text;
  }
}

TEST_F(TensorFileTest, AScalarOrAPrefixGetsTheBytes) {
  const tstring text = R"(["a", "b"])";
  EXPECT_TENSOR(ValueOf(Strings("a.json", text, TensorShape())), Scalar(text));
  EXPECT_TENSOR(ValueOf(Strings("a.json", text, {kUnknownDim}, "bytes:")), Vector({text}));
  EXPECT_ERROR(ReadFeed("bytes:" + folder_.PathOf("a.json"), {"x:0", DT_FLOAT}).status(),
               InvalidArgument, "takes float32");
}

TEST_F(TensorFileTest, SaysWhyAFileGivesNoStrings) {
  const std::tuple<const char*, const char*, const char*> files[] = {
      {"a.json", R"({"id": 1})", "text:0=bytes:"},
      {"a.json", R"(["a", null])", "found null"},
      {"a.json", R"([["a"], "b"])", "uneven"},
      {"a.json", R"([[], ["b"]])", "uneven"},
      {"a.json", R"(["a")", "not JSON"},
      {"a.jsonl", "\"a\"\n[\"b\"]", "line 2 has shape [1]"},
      {"a.csv", "good film\nbad, plot", "needs quotes"},
      {"a.csv", "a b,c d\ne f,g h", "has 2 columns"},
      {"a.csv", "a\n\"b\nc", "line 2: a quoted field does not end"},
      {"a.csv", "0\ngood\nbad", "is ambiguous"},
      {"a.csv", "review\ngood film\nbad plot", "is ambiguous"},
      {"a.csv", "Oslo\nS\xe3o Paulo", "line 2 is not UTF-8"}};
  for (const auto& [name, text, message] : files) {
    EXPECT_ERROR(Strings(name, text).status(), InvalidArgument, message);
  }
  EXPECT_TENSOR(ValueOf(Strings("a.csv", "0\ngood", {kUnknownDim}, "header:")),
                Vector<tstring>({"good"}));
}

TEST_F(TensorFileTest, WritesWhatTheNameSays) {
  const Tensor numbers = Values<float>({2, 1, 2}, {1, 0.1, NAN, -INFINITY});
  EXPECT_EQ(TextOf("a.csv", numbers), "1,0.1\nnan,-inf\n");
  EXPECT_EQ(TextOf("a.TSV", numbers), "1\t0.1\nnan\t-inf\n");
  EXPECT_EQ(TextOf("a.json", numbers), "[[[1.0, 0.1]], [[\"NaN\", \"-Infinity\"]]]\n");
  EXPECT_EQ(TextOf("a.jsonl", numbers), "[[1.0, 0.1]]\n[[\"NaN\", \"-Infinity\"]]\n");
  for (const char* name : {"a.csv", "a.TSV", "a.json", "a.jsonl"}) {
    EXPECT_TENSOR(ValueOf(ReadFeed(folder_.PathOf(name), {"x:0", DT_FLOAT, {-1, 1, 2}})), numbers,
                  0)
        << name;
  }
  EXPECT_EQ(TextOf("a.json", Scalar(true)), "true\n");
  EXPECT_EQ(TextOf("a.json", Iota({2, 0})), "[[], []]\n");
  EXPECT_TRUE(TextOf("rate=0.1", numbers).starts_with("\x93NUMPY"));
}

TEST_F(TensorFileTest, TextStaysTextInASpreadsheet) {
  EXPECT_EQ(TextOf("a.csv", Vector<tstring>({"=1+1", "@a,b", "-5", "-"})),
            "'=1+1\n\"'@a,b\"\n-5\n-\n");
}

TEST_F(TensorFileTest, RefusesWhatAFormatCannotHold) {
  const auto write = [&](const char* name, const Tensor& tensor) {
    return WriteTensorFile(folder_.PathOf(name), tensor);
  };
  EXPECT_ERROR(write("a.xlsx", Scalar(1)), InvalidArgument, "not as .xlsx");
  EXPECT_ERROR(write("a.csv.gz", Scalar(1)), InvalidArgument, "not as .gz");
  EXPECT_ERROR(write("a.json", Scalar(complex64(1, 2))), InvalidArgument, "complex");
  EXPECT_ERROR(write("a.json", Scalar<tstring>("\xff")), InvalidArgument, "not UTF-8");
  EXPECT_TRUE(folder_.List().empty());
}

TEST_F(TensorFileTest, AwkwardStringsSurviveEveryFormat) {
  constexpr const char* kPieces[] = {"a",  " ",  ",", ";",  "\t", "\"",
                                     "\n", "\r", "#", "\\", "é",  "0"};
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    Tensor strings(DT_STRING, {1 + round % 3, 1 + round % 2});
    for (tstring& text : strings.values<tstring>()) {
      for (size_t i = random() % 4; i > 0; --i) text += kPieces[random() % std::size(kPieces)];
    }
    for (const std::string name : {"a.csv", "a.tsv", "a.json", "a.jsonl"}) {
      const std::string text = TextOf(name, strings);
      EXPECT_TENSOR(ValueOf(Strings(name, text, {-1, strings.dim_size(1)},
                                    name.ends_with("sv") ? "no-header:" : "")),
                    strings)
          << text;
    }
  }
}

}  // namespace
}  // namespace graphrun::test
