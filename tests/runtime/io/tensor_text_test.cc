// Tensors as text, in both directions: literals, printing and escaping.
#include <cmath>
#include <cstring>

#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/tensor_literal.h"
#include "tests/support/run_command.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

Tensor Literal(std::string_view text, DataType dtype) {
  return ValueOf(ParseTensorLiteral(text, dtype));
}

#define EXPECT_BAD_LITERAL(text, dtype, message_part) \
  EXPECT_ERROR(ParseTensorLiteral(text, dtype).status(), InvalidArgument, message_part)

std::string RandomBytes(std::mt19937& random, size_t size) {
  std::string bytes(size, 0);
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST(TensorLiteralTest, TakesTheDtypeThatIsWanted) {
  EXPECT_TENSOR(Literal("1", DT_FLOAT), Scalar(1.0f));
  EXPECT_TENSOR(Literal("1e3", DT_INT32), Scalar(1000));
  EXPECT_TENSOR(Literal(" [[1, +2,], [3, -4]] ", DT_INT8), Values<int8>({2, 2}, {1, 2, 3, -4}));
  EXPECT_TENSOR(Literal("[true, False, 1]", DT_BOOL), Vector({true, false, true}));
  EXPECT_TENSOR(Literal("[nan, -inf]", DT_FLOAT), Vector<float>({NAN, -INFINITY}));
  EXPECT_TENSOR(Literal("[1e-1-2j, 3j]", DT_COMPLEX64), Vector<complex64>({{0.1, -2}, {0, 3}}));
  EXPECT_TENSOR(Literal("18446744073709551615", DT_UINT64), Scalar(~uint64{0}));
  EXPECT_TENSOR(Literal(R"(["a,]", 'b\n\x41b'])", DT_STRING), Vector<tstring>({"a,]", "b\nAb"}));
  EXPECT_TENSOR(Literal("[[], []]", DT_INT32), Tensor(DT_INT32, {2, 0}));
}

TEST(TensorLiteralTest, ChoosesADtypeWhenNoneIsKnown) {
  EXPECT_EQ(Literal("true", DT_INVALID).dtype(), DT_BOOL);
  EXPECT_EQ(Literal("[1, 2]", DT_INVALID).dtype(), DT_INT32);
  EXPECT_EQ(Literal("[1, 5000000000]", DT_INVALID).dtype(), DT_INT64);
  EXPECT_EQ(Literal("[1, 2.0]", DT_INVALID).dtype(), DT_FLOAT);
  EXPECT_EQ(Literal("'a'", DT_INVALID).dtype(), DT_STRING);
}

TEST(TensorLiteralTest, RefusesValuesThatDoNotFit) {
  EXPECT_BAD_LITERAL("1.5", DT_INT32, "1.5 does not fit int32");
  EXPECT_BAD_LITERAL("[1, 256]", DT_UINT8, "256 does not fit uint8");
  EXPECT_BAD_LITERAL("1e39", DT_FLOAT, "does not fit float32");
  EXPECT_BAD_LITERAL("2", DT_BOOL, "does not fit bool");
  EXPECT_BAD_LITERAL("'1'", DT_FLOAT, "does not fit float32");
  EXPECT_BAD_LITERAL("1", DT_STRING, "needs quotes");
  EXPECT_BAD_LITERAL("1", DT_VARIANT, "no literals");
}

TEST(TensorLiteralTest, SaysWhereTheSyntaxIsWrong) {
  EXPECT_BAD_LITERAL("[1 2]", DT_FLOAT, "',' or ']' at column 4");
  EXPECT_BAD_LITERAL("[1, x]", DT_FLOAT, "at column 5");
  EXPECT_BAD_LITERAL("[1,", DT_FLOAT, "at the end");
  EXPECT_BAD_LITERAL("[1]]", DT_FLOAT, "nothing more");
  EXPECT_BAD_LITERAL("[[1, 2], [3]]", DT_FLOAT, "differ in length, 2 and 1");
  EXPECT_BAD_LITERAL("[[], [[1]]]", DT_FLOAT, "differ in length");
  EXPECT_BAD_LITERAL("[[1], 2]", DT_FLOAT, "a list like the others");
  EXPECT_BAD_LITERAL("[1, [2]]", DT_FLOAT, "a single value like the others");
  EXPECT_BAD_LITERAL("'a\\", DT_STRING, "closing quote");
  EXPECT_BAD_LITERAL(std::string(100'000, '['), DT_FLOAT, "nesting");
}

TEST(ShapeLiteralTest, ReadsKnownAndUnknownSizes) {
  EXPECT_EQ(ValueOf(ParseShapeLiteral("1,?,-1,None,0")).DebugString(), "[1,?,?,?,0]");
  EXPECT_EQ(ValueOf(ParseShapeLiteral("[2, 3]")).DebugString(), "[2,3]");
  EXPECT_EQ(ValueOf(ParseShapeLiteral("")).dims(), 0);
  for (const char* bad : {"2x3", "-2", "[2", "2]", "1,,2", "1.5"}) {
    EXPECT_ERROR(ParseShapeLiteral(bad).status(), InvalidArgument, "expected") << bad;
  }
}

TEST(FormatTensorTest, AlignsRowsAndSeparatesMatrices) {
  EXPECT_EQ(FormatValues(Iota({2, 2, 3}, DT_INT32)),
            "[[[ 0,  1,  2],\n"
            "  [ 3,  4,  5]],\n"
            "\n"
            " [[ 6,  7,  8],\n"
            "  [ 9, 10, 11]]]");
}

TEST(FormatTensorTest, UsesTheFewestDigitsOfEachType) {
  EXPECT_EQ(FormatValues(Vector<float>({0.1f, 100000, 1e-5f, NAN})), "[0.1, 100000, 1e-05, nan]");
  EXPECT_EQ(FormatValues(Numbers(DT_HALF, {2}, {0.1, 1.001})), "[0.1, 1.001]");
  EXPECT_EQ(FormatValues(Scalar(complex64(1, -0.5))), "1-0.5j");
  EXPECT_EQ(FormatValues(Vector<int8>({-1, 65})), "[-1, 65]");
}

TEST(FormatTensorTest, ElidesLargeTensorsOfAnyRank) {
  EXPECT_EQ(FormatValues(Iota({1001}, DT_INT32)), "[0, 1, 2, ..., 998, 999, 1000]");
  EXPECT_LT(FormatValues(Iota(TensorShape(Dims(16, 2)))).size(), 20'000u);
  EXPECT_TRUE(FormatValues(Scalar(tstring(5000, 'a'))).ends_with("\" (5000 bytes)"));
}

TEST(FormatTensorTest, WrapsLongRows) {
  const std::string text = FormatValues(Iota({100}, DT_INT32));
  EXPECT_LE(text.find('\n'), 100u);
}

TEST(FormatTensorTest, PrintedValuesReadBackExactly) {
  std::mt19937 random(1);
  for (const DataType dtype : NumberTypes()) {
    Tensor tensor(dtype, {3, 4, 20});
    std::memcpy(tensor.data(), RandomBytes(random, tensor.TotalBytes()).data(),
                tensor.TotalBytes());
    const std::string text = FormatValues(tensor);
    const Tensor read = Literal(text, dtype);
    EXPECT_EQ(FormatValues(read), text);
    // Only the payload of a NaN may change.
    if (text.find("nan") == std::string::npos) {
      EXPECT_EQ(read.tensor_data(), tensor.tensor_data()) << text;
    }
  }
  Tensor strings(DT_STRING, {200});
  for (tstring& element : strings.values<tstring>()) element = RandomBytes(random, random() % 30);
  EXPECT_TENSOR(Literal(FormatValues(strings), DT_STRING), strings);
}

TEST(EscapeTest, KeepsTextAndEscapesEverythingElse) {
  EXPECT_EQ(Escaped("scope/\u00e9\U0001f600:0"), "scope/\u00e9\U0001f600:0");
  EXPECT_EQ(Escaped("\x1b[2J\n\\"), R"(\x1b[2J\n\\)");
  EXPECT_EQ(Escaped("\xff\xc0\x80\xed\xa0\x80\xe2\x82"), R"(\xff\xc0\x80\xed\xa0\x80\xe2\x82)");
  EXPECT_EQ(Escaped("\xc2\x9b"), R"(\xc2\x9b)");
}

TEST(EscapeTest, AShellReadsWordsBack) {
  EXPECT_EQ(ShellWord("a/b:0=c.npy"), "a/b:0=c.npy");
  for (const char* word : {"", "a b", "it's", "[1]", "$HOME`x`\\", "~", "\033'\377a\n"}) {
    EXPECT_EQ(RunCommand({"bash", "-c", "printf '<%s>' " + ShellWord(word)}).out,
              StrCat("<", word, ">"));
  }
}

}  // namespace
}  // namespace graphrun::test
