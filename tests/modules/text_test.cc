// The ops of TensorFlow Text. testdata/modules/text has whole tokenizers, with its results.
#include <gtest/gtest.h>

#include <set>

#include "tests/support/module_models.h"
#include "tests/support/op_test.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

using Strings = std::initializer_list<tstring>;

Tensor Texts(Strings texts) { return Vector<tstring>(texts); }

std::vector<Tensor> SplitAt(const tstring& text, const tstring& pattern, const tstring& kept = "") {
  return RunOpOutputs("RegexSplitWithOffsets", {Texts({text}), Scalar(pattern), Scalar(kept)});
}

TEST(RegexSplitTest, TheDelimiterIsTheFirstGroup) {
  EXPECT_TENSOR(SplitAt("a, b", "(,) ", ",")[0], Texts({"a", ",", "b"}));
  EXPECT_TENSOR(SplitAt("a,b;c", "(,)|(;)")[0], Texts({"a", "b", "c"}));
  EXPECT_TENSOR(SplitAt("a,b", ",")[0], Texts({"a,b"}));
  EXPECT_ERROR(
      OpStatus("RegexSplitWithOffsets", {Texts({""}), Scalar<tstring>("("), Scalar<tstring>("")}),
      InvalidArgument, "the pattern '('");
}

TEST(RegexSplitTest, APatternThatMatchesNothingAtAllEnds) {
  EXPECT_TENSOR(SplitAt("é  b", "( *)")[0], Texts({"é", "b"}));
}

TEST(RegexSplitTest, AStringEndsAtItsFirstZeroAsInTensorFlowText) {
  EXPECT_TENSOR(SplitAt(tstring("a b\0c d", 7), "( )")[0], Texts({"a", "b"}));
}

TEST(WhitespaceTest, AWordKeepsAPartOfAWideSpaceAsInTensorFlowText) {
  tstring bits(0xa0 / 8 + 1, '\0');
  bits.back() = 1;
  const auto results =
      RunOpOutputs("TFText>WhitespaceTokenizeWithOffsetsV2", {Texts({"a\u00a0b"}), Scalar(bits)});
  EXPECT_TENSOR(results[0], Texts({"a\xc2", "b"}));
  EXPECT_TENSOR(results[2], Vector<int32>({0, 3}));
}

TEST(WhitespaceTest, TheFirstVersionSplitsCodePoints) {
  const auto results = RunOpOutputs(
      "WhitespaceTokenizeWithOffsets",
      {Vector<int32>({' ', 'a', 'b', 0x3000, 'c', 'd', ' '}), Vector<int32>({0, 5, 5, 7})});
  EXPECT_TENSOR(results[0], Vector<int32>({'a', 'b', 'c', 'd'}));
  EXPECT_TENSOR(results[1], Vector<int32>({0, 2, 3, 4}));
  EXPECT_TENSOR(results[2], Vector<int64>({1, 4, 0}));
  EXPECT_TENSOR(results[3], Vector<int64>({3, 5, 1}));
  EXPECT_TENSOR(results[4], Vector<int32>({0, 2, 2, 3}));
  EXPECT_ERROR(
      OpStatus("WhitespaceTokenizeWithOffsets", {Vector<int32>({1}), Vector<int32>({0, 2})}),
      InvalidArgument, "must ascend from 0 to at most 1");
}

TEST(WordpieceTest, AWordThatIsTooLongEndsWhereTheUnknownTokenDoesAsInTensorFlowText) {
  TestGraph graph;
  graph.Add("table", "HashTableV2", {}, {{"key_dtype", DT_STRING}, {"value_dtype", DT_INT64}});
  graph.Add(
      "fill", "LookupTableImportV2",
      {"table", graph.Const(Texts({"a", "##b", "c"})), graph.Const(Vector<int64>({0, 1, -1}))});
  graph.Add("y", "WordpieceTokenizeWithOffsets",
            {graph.Const(Texts({"abb", "abbbbbb", "c", ""})), "table", "^fill"},
            {{"suffix_indicator", "##"},
             {"max_bytes_per_word", 4},
             {"use_unknown_token", true},
             {"unknown_token", "[?]"}});
  const auto results = ValueOf(graph.Run({}, {"y", "y:1", "y:3"}));
  EXPECT_TENSOR(results[0], Texts({"a", "##b", "##b", "[?]", "[?]"}));
  EXPECT_TENSOR(results[1], Vector<int64>({3, 1, 1, 0}));
  EXPECT_TENSOR(results[2], Vector<int64>({1, 2, 3, 3, 1}));
}

TEST(NormalizeTest, NamesAFormThatIsNone) {
  EXPECT_TENSOR(RunOp("CaseFoldUTF8", {Texts({"Straße \xff"})}), Texts({"strasse \xff"}));
  EXPECT_ERROR(OpStatus("NormalizeUTF8", {Texts({""})}, {{"normalization_form", "NFX"}}),
               InvalidArgument, "'NFX' is none of");
}

TEST(TokenListTest, SegmentsTakeTurnsAndNgramsNeedTheirWidth) {
  const auto trimmed =
      RunOpOutputs("TFText>RoundRobinTrim",
                   {Scalar<int32>(5), Texts({"a", "b", "c", "d"}), Texts({"w", "x", "y", "z"}),
                    Vector<int64>({0, 4, 4}), Vector<int64>({0, 3, 4})},
                   {{"N", 2}});
  EXPECT_TENSOR(trimmed[0], Texts({"a", "b", "c"}));
  EXPECT_TENSOR(trimmed[1], Texts({"w", "x", "z"}));
  EXPECT_TENSOR(trimmed[3], Vector<int64>({0, 2, 3}));
  const AttrMap pairs = {{"width", 2}, {"axis", -1}, {"string_separator", "-"}, {"RAGGED_RANK", 0}};
  EXPECT_TENSOR(RunOp("TFText>NgramsStringJoin", {Texts({"a", "b", "c"})}, pairs),
                Texts({"a-b", "b-c"}));
  EXPECT_TENSOR(RunOp("TFText>NgramsStringJoin", {Tensor(DT_STRING, {2, 0})}, pairs),
                Tensor(DT_STRING, {2, 0}));
}

TEST(FastModelTest, AModelThatIsCutOffIsRefused) {
  const std::string model = TokenizerModelOf("fast_words");
  EXPECT_ERROR(OpStatus("FastWordpieceTokenizeWithOffsets",
                        {Texts({"a"}), TensorOfBytes(model.substr(0, 99))}),
               InvalidArgument, "no FlatBuffer");
  EXPECT_ERROR(OpStatus("TFText>FastWordpieceDetokenize",
                        {Vector<int32>({0}), Vector<int64>({0, 1}), TensorOfBytes(model)}),
               FailedPrecondition, "support_detokenization");
}

class SentencepieceTest : public ::testing::Test {
 protected:
  // Gives the pieces of a text, joined again.
  StatusOr<std::vector<Tensor>> ThereAndBack(const std::string& model, int32 best) {
    TestGraph graph;
    const std::string no = graph.Const(Scalar(false));
    graph.Add("model", "SentencepieceOp", {}, {{"model", model}});
    graph.Add("ids", "SentencepieceTokenizeOp",
              {"model", graph.Const(Texts({"the quick brown fox jumps"})),
               graph.Const(Scalar(best)), graph.Const(Scalar(0.01F)), no, no, no});
    graph.Add("text", "SentencepieceDetokenizeOp", {"model", "ids", "ids:1", no, no, no});
    return graph.Run({}, {"ids", "text"});
  }

  const std::string model_ = TokenizerModelOf("unigram");
};

// This program has protobuf loaded, whose symbols the library's own copy must not give way to.
TEST_F(SentencepieceTest, SamplesDifferentWaysToCutOneText) {
  std::set<std::string> ways;
  for (int i = 0; i < 30; ++i) {
    const auto results = ValueOf(ThereAndBack(model_, -1));
    ways.emplace(results[0].tensor_data());
    EXPECT_TENSOR(results[1], Texts({"the quick brown fox jumps"}));
  }
  EXPECT_GT(ways.size(), 1);
}

TEST_F(SentencepieceTest, ADamagedModelIsRefusedBeforeTheLibraryReadsIt) {
  EXPECT_ERROR(ThereAndBack("", 0).status(), InvalidArgument, "no SentencePiece model");
  // A later normalizer_spec replaces the character map. Its trie's one unit leads far outside.
  const std::string normalizer("\x1a\x0b\x12\x09\x04\0\0\0\0\0\0\x7f\0", 13);
  EXPECT_ERROR(ThereAndBack(model_ + normalizer, 0).status(), InvalidArgument,
               "character map is damaged");
}

}  // namespace
}  // namespace graphrun::test
