#include <cmath>

#include "tests/support/op_test.h"
#include "tests/support/scarce_memory.h"

namespace graphrun::test {
namespace {

Tensor Text(const tstring& text) { return Scalar(text); }
Tensor Texts(std::initializer_list<tstring> texts) { return Vector(texts); }

TEST(StringCaseTest, ChangesOnlyAsciiUnlessToldTheEncoding) {
  const AttrMap utf8 = {{"encoding", "utf-8"}};
  EXPECT_TENSOR(RunOp("StringLower", {Text("ÉtÉ A")}), Text("ÉtÉ a"));
  EXPECT_TENSOR(RunOp("StringLower", {Text("ÉtÉ ΟΔΟΣ")}, utf8), Text("été οδος"));
  EXPECT_TENSOR(RunOp("StringUpper", {Texts({"straße", "a"})}, utf8), Texts({"STRASSE", "A"}));
  EXPECT_TENSOR(RunOp("StringUpper", {Text("a\xff")}, utf8), Text("A\ufffd"));
  EXPECT_ERROR(OpStatus("StringLower", {Text("")}, {{"encoding", "latin1"}}), InvalidArgument,
               "latin1");
}

TEST(StringStripTest, TrimsBothEnds) {
  EXPECT_TENSOR(RunOp("StringStrip", {Texts({"\t a b\n", " "})}), Texts({"a b", ""}));
}

TEST(StringLengthTest, CountsBytesOrCharacters) {
  EXPECT_TENSOR(RunOp("StringLength", {Text("aéc")}), Scalar(4));
  EXPECT_TENSOR(RunOp("StringLength", {Text("aéc")}, {{"unit", "UTF8_CHAR"}}), Scalar(3));
}

TEST(SubstrTest, BroadcastsItsRanges) {
  const Tensor positions = Vector({1, -2, 3, 1});
  const Tensor lengths = Vector({1, 9, 1, -1});
  EXPECT_TENSOR(RunOp("Substr", {Text("abc"), positions, lengths}), Texts({"b", "bc", "", "bc"}));
  EXPECT_TENSOR(RunOp("Substr", {Text("aéc"), positions, lengths}, {{"unit", "UTF8_CHAR"}}),
                Texts({"é", "éc", "", ""}));
  EXPECT_ERROR(OpStatus("Substr", {Text("abc"), Scalar(-4), Scalar(1)}), InvalidArgument, "pos -4");
}

TEST(RegexTest, ReplacesAndMatches) {
  const Tensor input = Texts({"a1b22", "7"});
  EXPECT_TENSOR(RunOp("StaticRegexReplace", {input}, {{"pattern", "(\\d+)"}, {"rewrite", "<\\1>"}}),
                Texts({"a<1>b<22>", "<7>"}));
  EXPECT_TENSOR(RunOp("RegexReplace", {input, Text("\\d"), Text("")}, {{"replace_global", false}}),
                Texts({"ab22", ""}));
  EXPECT_TENSOR(RunOp("StaticRegexFullMatch", {input}, {{"pattern", "\\d"}}),
                Vector({false, true}));
  EXPECT_TENSOR(RunOp("RegexFullMatch", {input, Text("a.*")}), Vector({true, false}));
  EXPECT_ERROR(OpStatus("RegexFullMatch", {input, Text("(")}), InvalidArgument, "invalid pattern");
}

TEST(StringJoinTest, RepeatsScalars) {
  EXPECT_TENSOR(RunOp("StringJoin", {Text("x"), Texts({"a", "b"})}, {{"separator", "-"}}),
                Texts({"x-a", "x-b"}));
  EXPECT_ERROR(OpStatus("StringJoin", {Texts({"x"}), Texts({"a", "b"})}), InvalidArgument, "shape");
}

TEST(ReduceJoinTest, TheFirstListedAxisVariesFastest) {
  const Tensor input = Values<tstring>({2, 2}, {"a", "b", "c", "d"});
  EXPECT_TENSOR(RunOp("ReduceJoin", {input, Vector({0, 1})}), Text("acbd"));
  EXPECT_TENSOR(RunOp("ReduceJoin", {input, Scalar(-1)}, {{"separator", ","}, {"keep_dims", true}}),
                Values<tstring>({2, 1}, {"a,b", "c,d"}));
  EXPECT_TENSOR(RunOp("ReduceJoin", {Texts({}), Scalar(0)}), Text(""));
  EXPECT_ERROR(OpStatus("ReduceJoin", {input, Scalar(2)}), OutOfRange, "axis 2");
}

TEST(StringSplitTest, SplitsAtEachByteOfTheDelimiter) {
  const Tensor input = Texts({"", "a,;b"});
  const auto sparse = RunOpOutputs("StringSplit", {input, Text(",;")});
  EXPECT_TENSOR(sparse[0], Values<int64>({2, 2}, {1, 0, 1, 1}));
  EXPECT_TENSOR(sparse[1], Texts({"a", "b"}));
  EXPECT_TENSOR(sparse[2], Vector<int64>({2, 2}));
  EXPECT_TENSOR(RunOpOutputs("StringSplit", {input, Text(",;")}, {{"skip_empty", false}})[1],
                Texts({"a", "", "b"}));
  EXPECT_TENSOR(RunOpOutputs("StringSplit", {input, Text("")})[1], Texts({"a", ",", ";", "b"}));
}

TEST(StringSplitTest, V2SplitsAtTheWholeSeparatorOrAtSpace) {
  const auto split = [](const Tensor& input, const char* separator, int limit) {
    return RunOpOutputs("StringSplitV2", {input, Text(separator)}, {{"maxsplit", limit}})[1];
  };
  EXPECT_TENSOR(split(Texts({"", "a<><>b"}), "<>", -1), Texts({"", "a", "", "b"}));
  EXPECT_TENSOR(split(Texts({"a,b,c"}), ",", 1), Texts({"a", "b,c"}));
  EXPECT_TENSOR(split(Texts({"", " a \tb "}), "", -1), Texts({"a", "b"}));
  EXPECT_TENSOR(split(Texts({" a  b c ", "a"}), "", 1), Texts({"a", "b c ", "a", ""}));
}

TEST(StringNGramsTest, PadsOrPreservesShortRows) {
  const std::vector inputs = {Texts({"a", "b", "c"}), Vector<int64>({0, 2, 3})};
  AttrMap attrs = {{"separator", " "}, {"ngram_widths", Ints{2}},
                   {"left_pad", "<"},  {"right_pad", ">"},
                   {"pad_width", -1},  {"preserve_short_sequences", true}};
  const auto padded = RunOpOutputs("StringNGrams", inputs, attrs);
  EXPECT_TENSOR(padded[0], Texts({"< a", "a b", "b >", "< c", "c >"}));
  EXPECT_TENSOR(padded[1], Vector<int64>({0, 3, 5}));
  attrs.Set("pad_width", 0);
  EXPECT_TENSOR(RunOp("StringNGrams", inputs, attrs), Texts({"a b", "c"}));
  EXPECT_ERROR(OpStatus("StringNGrams", {inputs[0], Vector<int64>({0, 4})}, attrs), InvalidArgument,
               "must end with 3");
}

TEST(StringHashTest, GivesTensorFlowsBuckets) {
  const Tensor input = Texts({"", "a", "TensorFlow is here"});
  AttrMap attrs = {{"num_buckets", 1000003}};
  EXPECT_TENSOR(RunOp("StringToHashBucket", {input}, attrs),
                Vector<int64>({598820, 789371, 765823}));
  EXPECT_TENSOR(RunOp("StringToHashBucketFast", {Texts({"", "a", tstring(100, 'x')})}, attrs),
                Vector<int64>({377723, 291400, 107918}));
  attrs.Set("key", Ints{1, 2});
  EXPECT_TENSOR(RunOp("StringToHashBucketStrong", {input}, attrs),
                Vector<int64>({383377, 332029, 281842}));
}

TEST(AsStringTest, FormatsAsPrintfDoes) {
  EXPECT_TENSOR(RunOp("AsString", {Vector<float>({1.5, -INFINITY})}), Texts({"1.500000", "-inf"}));
  EXPECT_TENSOR(RunOp("AsString", {Scalar(1250.0)}, {{"scientific", true}, {"precision", 2}}),
                Text("1.25e+03"));
  EXPECT_TENSOR(RunOp("AsString", {Numbers(DT_HALF, {}, {3.3})}, {{"shortest", true}}),
                Text("3.30078"));
  EXPECT_TENSOR(RunOp("AsString", {Scalar<int8>(-3)}, {{"width", 4}, {"fill", "0"}}), Text("-003"));
  EXPECT_TENSOR(RunOp("AsString", {Scalar<uint64>(-1)}), Text("18446744073709551615"));
  EXPECT_TENSOR(RunOp("AsString", {Scalar<complex64>({1, 2})}, {{"precision", 1}}),
                Text("(1.0,2.0)"));
  EXPECT_TENSOR(RunOp("AsString", {Scalar(true)}, {{"width", 8}}), Text("true"));
  EXPECT_TENSOR(RunOp("AsString", {Text("ab")}, {{"width", 3}, {"fill", "-"}}), Text("ab "));
  EXPECT_TENSOR(RunOp("AsString", {Scalar(3)}, {{"fill", "+"}}), Text("+3"));
  EXPECT_ERROR(OpStatus("AsString", {Scalar(1)}, {{"fill", "s"}}), InvalidArgument, "fill");
  EXPECT_ERROR(OpStatus("AsString", {Scalar(1)}, {{"precision", 2}}), InvalidArgument, "int32");
}

TEST(StringToNumberTest, ReadsWholeStringsOnly) {
  EXPECT_TENSOR(RunOp("StringToNumber", {Texts({" 1 ", "+.5", "0x10", "1e50", "NaN"})}),
                Vector<float>({1, 0.5, 16, INFINITY, NAN}));
  const AttrMap as_int = {{"out_type", DT_INT32}};
  EXPECT_TENSOR(RunOp("StringToNumber", {Texts({"-7", "010"})}, as_int), Vector({-7, 10}));
  for (const char* text : {"", "1.5", "2147483648"}) {
    EXPECT_ERROR(OpStatus("StringToNumber", {Text(text)}, as_int), InvalidArgument,
                 "cannot convert");
  }
}

TEST(AsStringTest, LimitsTheWidthAndThePrecision) {
  EXPECT_TENSOR(RunOp("AsString", {Scalar(1)}, {{"width", 4096}}),
                Scalar(tstring(4095, ' ') + "1"));
  for (const char* attr : {"width", "precision"}) {
    EXPECT_ERROR(OpStatus("AsString", {Scalar(1.0)}, {{attr, 1 << 30}}), InvalidArgument,
                 "at most 4096");
  }
}

TEST(Base64Test, IsUrlSafeWithOptionalPadding) {
  const Tensor bytes = Texts({"a", "\xfb\xff"});
  EXPECT_TENSOR(RunOp("EncodeBase64", {bytes}), Texts({"YQ", "-_8"}));
  EXPECT_TENSOR(RunOp("EncodeBase64", {bytes}, {{"pad", true}}), Texts({"YQ==", "-_8="}));
  EXPECT_TENSOR(RunOp("DecodeBase64", {Texts({"YQ", "-_8="})}), bytes);
  for (const char* text : {"YQ=", "+/8=", "Y Q", "Y"}) {
    EXPECT_ERROR(OpStatus("DecodeBase64", {Text(text)}), InvalidArgument, "Base64");
  }
}

TEST(DecodeRawTest, ReadsEitherByteOrder) {
  const AttrMap little = {{"out_type", DT_UINT16}};
  const AttrMap big = {{"out_type", DT_UINT16}, {"little_endian", false}};
  EXPECT_TENSOR(RunOp("DecodeRaw", {Text("\1\2\3\4")}, little), Vector<uint16>({0x201, 0x403}));
  EXPECT_TENSOR(RunOp("DecodeRaw", {Text("\1\2\3\4")}, big), Vector<uint16>({0x102, 0x304}));
  EXPECT_TENSOR(RunOp("DecodePaddedRaw", {Texts({"\1", "\1\2\3"}), Scalar(2)}, big),
                Values<uint16>({2, 1}, {0x100, 0x102}));
  EXPECT_ERROR(OpStatus("DecodeRaw", {Text("abc")}, big), InvalidArgument, "divisible by 2");
  EXPECT_ERROR(OpStatus("DecodeRaw", {Texts({"ab", "abcd"})}, big), InvalidArgument, "one length");
}

TEST(StringSizeTest, JoinedTextKeepsToTheLimitOnMemory) {
  const ScarceMemory scarce;
  const tstring text(1 << 16, 'a');
  const Tensor blanks(DT_STRING, {1 << 12});
  EXPECT_ERROR(OpStatus("StringJoin", {blanks, Text(text)}), ResourceExhausted, "joined strings");
  EXPECT_ERROR(OpStatus("ReduceJoin", {blanks, Scalar(0)}, {{"separator", text}}),
               ResourceExhausted, "joined strings");
  const AttrMap wide = {{"separator", ""}, {"ngram_widths", Ints{1 << 20}},
                        {"left_pad", ""},  {"right_pad", ""},
                        {"pad_width", -1}, {"preserve_short_sequences", false}};
  EXPECT_ERROR(OpStatus("StringNGrams", {Texts({"a"}), Vector<int64>({0, 1})}, wide),
               ResourceExhausted, "n-grams");
}

}  // namespace
}  // namespace graphrun::test
