// WordPiece with a lookup table: each word becomes the longest pieces that the table has.
#include "absl/container/inlined_vector.h"
#include "kernels/function_kernel.h"
#include "kernels/state/table.h"
#include "modules/text/tokens.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun::text {
namespace {

class GreedyWordpieces {
 public:
  GreedyWordpieces(const OpKernelContext& context, const Table::Vocabulary& vocabulary)
      : vocabulary_(vocabulary),
        suffix_mark_(AttrOf(context, "suffix_indicator").s()),
        unknown_token_(AttrOf(context, "unknown_token").s()),
        max_word_bytes_(AttrOf(context, "max_bytes_per_word").i()),
        max_piece_characters_(AttrOf(context, "max_chars_per_token").i()),
        uses_unknown_token_(AttrOf(context, "use_unknown_token").b()),
        splits_unknown_(AttrOf(context, "split_unknown_characters").b()) {}

  void Tokenize(std::string_view word, Tokens& tokens) const {
    if (std::ssize(word) > max_word_bytes_) {
      // As in TensorFlow Text, its end is that of the token rather than of the word.
      return tokens.AddPart(OrUnknown(word), 0, OrUnknown(word).size());
    }
    const size_t count_before = tokens.size();
    for (size_t start = 0; start < word.size(); start = tokens.ends.back()) {
      if (AddPieceAt(word, start, tokens)) continue;
      tokens.Truncate(count_before);
      tokens.pieces.emplace_back(OrUnknown(word));
      return tokens.AddSpan(0, word.size());
    }
  }

 private:
  std::string_view OrUnknown(std::string_view text) const {
    return uses_unknown_token_ ? unknown_token_ : text;
  }

  bool AddPieceAt(std::string_view word, size_t start, Tokens& tokens) const {
    absl::InlinedVector<size_t, 32> ends;
    for (size_t end = start; end < word.size() && end - start < vocabulary_.longest_key();) {
      NextCodePoint(word, end);
      ends.push_back(end);
      if (std::ssize(ends) == max_piece_characters_) break;
    }
    const std::string_view mark = start > 0 ? suffix_mark_ : std::string_view();
    std::string piece(mark);
    piece += word.substr(start, ends.empty() ? 0 : ends.back() - start);
    for (; !ends.empty(); ends.pop_back()) {
      piece.resize(mark.size() + ends.back() - start);
      if (vocabulary_.Find(piece).value_or(-1) == -1) continue;
      tokens.pieces.push_back(std::move(piece));
      tokens.AddSpan(start, ends.back());
      return true;
    }
    if (!splits_unknown_) return false;
    size_t end = start;
    NextCodePoint(word, end);
    tokens.pieces.push_back(StrCat(mark, OrUnknown(word.substr(start, end - start))));
    tokens.AddSpan(start, end);
    return true;
  }

  const Table::Vocabulary& vocabulary_;
  std::string_view suffix_mark_;
  std::string_view unknown_token_;
  int64_t max_word_bytes_;
  int64_t max_piece_characters_;
  bool uses_unknown_token_;
  bool splits_unknown_;
};

Status WordpieceTokenize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Table* const table, ResourceOf<Table>(context->input(1)));
  TF_ASSIGN_OR_RETURN(const Table::Vocabulary vocabulary, table->AsVocabulary());
  const GreedyWordpieces wordpieces(*context, vocabulary);
  const auto tokenize = [&wordpieces](int64_t, std::string_view word, Tokens& tokens) {
    wordpieces.Tokenize(word, tokens);
    return OkStatus();
  };
  TF_ASSIGN_OR_RETURN(TokenRows rows, TokenRows::Of(context->input(0), 40, tokenize));
  TF_RETURN_IF_ERROR(rows.MovePiecesTo(context, 0));
  const bool wants_splits = AttrOf(*context, "output_row_partition_type").s() == "row_splits";
  TF_RETURN_IF_ERROR(wants_splits ? rows.WriteSplits(context, 1) : rows.WriteLengths(context, 1));
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::starts, context, 2));
  return rows.Write(&Tokens::ends, context, 3);
}

REGISTER_CPU_FUNCTION(WordpieceTokenize, "WordpieceTokenizeWithOffsets");

}  // namespace
}  // namespace graphrun::text
