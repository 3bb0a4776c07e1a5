// Splitting at white space, and where the script changes.
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <array>
#include <optional>

#include "kernels/function_kernel.h"
#include "modules/text/tokens.h"

namespace graphrun::text {
namespace {

// The second input has a bit for each character that is white space.
Status SplitAtWhitespace(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const auto bits, ScalarInput<tstring>(*context, 1, "input_config"));
  const auto is_space = [&bits](UChar32 c) {
    return c >= 0 && c / 8 < std::ssize(bits) && (bits[c / 8] >> (c % 8) & 1) != 0;
  };
  const auto split = [&is_space](int64_t, std::string_view text, Tokens& tokens) {
    size_t word = 0;
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
      if (!is_space(NextCodePoint(text, end))) continue;
      // As in TensorFlow Text, a word keeps all but the last byte of the space that ends it.
      if (start > word) tokens.AddPart(text, word, end - 1);
      word = end;
    }
    if (word < text.size()) tokens.AddPart(text, word, text.size());
    return OkStatus();
  };
  TF_ASSIGN_OR_RETURN(TokenRows rows, TokenRows::Of(context->input(0), 10, split));
  TF_RETURN_IF_ERROR(rows.MovePiecesTo(context, 0));
  TF_RETURN_IF_ERROR(rows.WriteSplits(context, 1));
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::starts, context, 2));
  return rows.Write(&Tokens::ends, context, 3);
}

// A word is a run of code points of one kind, without those that are dropped.
struct CharacterKind {
  int kind;
  bool is_dropped;
};

template <typename Classify>
Status SplitCodePoints(OpKernelContext* context, Classify classify) {
  const absl::Span<const int32> input = context->input(0).values<int32>();
  TF_ASSIGN_OR_RETURN(const Dims splits, ReadSplits(context->input(1), std::ssize(input)));
  std::array<CharacterKind, 128> ascii{};
  for (int c = 0; c < std::ssize(ascii); ++c) ascii[c] = classify(c);
  std::vector<int64_t> kept;
  kept.reserve(input.size());
  std::vector<int64_t> word_splits;
  Tokens words{.row_ends = {0}};
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    std::optional<int> kind_of_word;
    for (int64_t i = 0; i < splits[row + 1] - splits[row]; ++i) {
      const int32 code_point = input[splits[row] + i];
      const CharacterKind character =
          static_cast<size_t>(code_point) < ascii.size() ? ascii[code_point] : classify(code_point);
      if (kind_of_word != character.kind) kind_of_word.reset();
      if (character.is_dropped) continue;
      if (!kind_of_word) {
        kind_of_word = character.kind;
        word_splits.push_back(std::ssize(kept));
        words.AddSpan(i, i);
      }
      kept.push_back(code_point);
      words.ends.back() = i + 1;
    }
    words.EndRow();
  }
  word_splits.push_back(std::ssize(kept));
  int output = 0;
  for (const auto* list : {&kept, &word_splits, &words.starts, &words.ends, &words.row_ends})
    TF_RETURN_IF_ERROR(WriteIntegers(*list, context, output++));
  return OkStatus();
}

Status SplitCodePointsAtWhitespace(OpKernelContext* context) {
  return SplitCodePoints(context, [](UChar32 c) {
    const bool is_space = u_isUWhiteSpace(c) != 0;
    return CharacterKind{is_space ? 1 : 0, is_space};
  });
}

// A space belongs to the common script, so one that is dropped does not end a run of punctuation.
Status SplitCodePointsByScript(OpKernelContext* context) {
  const bool keeps_spaces = AttrOf(*context, "keep_whitespace").b();
  return SplitCodePoints(context, [keeps_spaces](UChar32 c) {
    UErrorCode error = U_ZERO_ERROR;
    const int script = uscript_getScript(c, &error);
    const bool is_space = u_isUWhiteSpace(c) != 0;
    return CharacterKind{2 * script + (is_space && keeps_spaces ? 1 : 0),
                         is_space && !keeps_spaces};
  });
}

REGISTER_CPU_FUNCTION(SplitAtWhitespace, "TFText>WhitespaceTokenizeWithOffsetsV2");
REGISTER_CPU_FUNCTION(SplitCodePointsAtWhitespace, "WhitespaceTokenizeWithOffsets");
REGISTER_CPU_FUNCTION(SplitCodePointsByScript, "UnicodeScriptTokenizeWithOffsets");

}  // namespace
}  // namespace graphrun::text
