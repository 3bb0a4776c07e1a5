// WordPiece in linear time, after Song and others, "Fast WordPiece Tokenization" (2021): a word is
// read once along a trie, whose nodes say which tokens are settled when it leads no further.
#include <unicode/uchar.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "kernels/function_kernel.h"
#include "modules/text/double_array.h"
#include "modules/text/fast_model.h"
#include "modules/text/tokens.h"

namespace graphrun::text {
namespace {

// Punctuation and Chinese characters, as BERT has them.
bool IsWordByItself(UChar32 c) {
  constexpr std::pair<UChar32, UChar32> kIdeographs[] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},
                                                         {0xF900, 0xFAFF},   {0x20000, 0x2A6DF},
                                                         {0x2A700, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  if (c < 0x80) return c >= 0 && absl::ascii_ispunct(c);
  return u_ispunct(c) != 0 || std::ranges::any_of(kIdeographs, [c](const auto& range) {
           return range.first <= c && c <= range.second;
         });
}

// Reads one word of a text, and adds its tokens as they become certain.
class WordReader {
 public:
  WordReader(const stored::Wordpieces& model, std::string_view text, size_t start, Tokens& tokens)
      : model_(model),
        trie_(SpanOf(model.trie())),
        text_(text),
        tokens_(tokens),
        count_before_(tokens.size()),
        start_(start),
        settled_(start),
        end_(start) {}

  size_t end() const { return end_; }

  // Takes the text up to `next` as a part of the word, unless no piece can go on with it.
  bool ReadUpTo(size_t next) {
    if (static_cast<int64_t>(next - start_) > model_.max_word_bytes()) return false;
    while (!trie_.Follow(node_, text_.substr(end_, next - end_))) {
      if (!FallBack()) return false;
    }
    end_ = next;
    return true;
  }

  // The word ends with what has been read.
  void Finish() {
    if (node_ == DoubleArray::kRoot) return;
    if (node_ == model_.suffix_node() && tokens_.size() == count_before_) return AddSuffixMark();
    while (node_ != model_.suffix_node() && node_ != model_.punctuation_node()) {
      if (!FallBack()) return FinishAsUnknown(end_);
    }
  }

  void FinishAsUnknown(size_t end) {
    tokens_.Truncate(count_before_);
    tokens_.pieces.emplace_back(BytesOf(model_.unknown_token()));
    tokens_.ids.push_back(model_.unknown_id());
    tokens_.AddSpan(start_, end);
  }

 private:
  static int32_t IdOf(uint32_t token) { return static_cast<int32_t>(token >> 8 & 0x3fffff); }

  // Each token settles some of the bytes that were read, so even a damaged model comes to an end.
  bool Add(uint32_t token) {
    const std::string_view mark = BytesOf(model_.suffix_mark());
    const bool is_first = settled_ == start_;
    const size_t length = (token & 0xff) + 1 + (is_first && token >> 30 != 0 ? mark.size() : 0);
    if (settled_ + length > end_) return false;
    std::string& piece = tokens_.pieces.emplace_back(is_first ? std::string_view() : mark);
    piece += IdOf(token) == model_.unknown_id() ? BytesOf(model_.unknown_token())
                                                : text_.substr(settled_, length);
    tokens_.ids.push_back(IdOf(token));
    tokens_.AddSpan(settled_, settled_ + length);
    settled_ += length;
    return true;
  }

  bool AddAll(absl::Span<const uint32_t> tokens) {
    return std::ranges::all_of(tokens, [this](uint32_t token) { return Add(token); });
  }

  bool FallBack() {
    if (model_.fallbacks() == nullptr || node_ >= model_.fallbacks()->size()) return false;
    const stored::Fallback& fallback = *model_.fallbacks()->Get(node_);
    if (const std::optional<uint32_t> token = trie_.ValueAt(node_)) {
      if (!Add(*token)) return false;
    } else {
      const absl::Span<const uint32_t> pool = SpanOf(model_.token_pool());
      const size_t place = fallback.tokens() >> 8;
      if (fallback.next_node() == UINT32_MAX || place >= pool.size() ||
          !AddAll(pool.subspan(place, (fallback.tokens() & 0xff) + 1))) {
        return false;
      }
    }
    node_ = fallback.next_node();
    return true;
  }

  // For the word "##", which in the trie looks like the start of a suffix.
  void AddSuffixMark() {
    const absl::Span<const uint32_t> tokens = SpanOf(model_.tokens_of_suffix_mark());
    const bool is_unknown = tokens.size() == 1 && IdOf(tokens[0]) == model_.unknown_id();
    if (is_unknown || !AddAll(tokens)) FinishAsUnknown(end_);
  }

  const stored::Wordpieces& model_;
  const DoubleArray trie_;
  const std::string_view text_;
  Tokens& tokens_;
  const size_t count_before_;
  const size_t start_;
  size_t settled_;  // Tokens cover the text up to here.
  size_t end_;
  uint32_t node_ = DoubleArray::kRoot;
};

void TokenizeWord(const stored::Wordpieces& model, std::string_view word, Tokens& tokens) {
  WordReader reader(model, word, 0, tokens);
  for (size_t end = 1; end <= word.size(); ++end) {
    if (!reader.ReadUpTo(end)) return reader.FinishAsUnknown(word.size());
  }
  reader.Finish();
}

// The end of the word that `position` is within.
size_t EndOfWord(std::string_view text, size_t position) {
  for (size_t next = position; position < text.size(); position = next) {
    const UChar32 c = NextCodePoint(text, next);
    if (u_isUWhiteSpace(c) != 0 || IsWordByItself(c)) break;
  }
  return position;
}

// No piece spans the edge of a word, so edges are looked for only where the trie leads no further.
void TokenizeText(const stored::Wordpieces& model, std::string_view text, Tokens& tokens) {
  UChar32 last_seen = 0;
  for (size_t start = 0; start < text.size();) {
    WordReader reader(model, text, start, tokens);
    UChar32 seen_before = 0;
    size_t next = start;
    do {
      seen_before = std::exchange(last_seen, NextCodePoint(text, next));
    } while (reader.ReadUpTo(next) && next < text.size());

    if (reader.end() == text.size() || u_isUWhiteSpace(last_seen) != 0) {
      reader.Finish();
      start = next;
    } else if (!IsWordByItself(last_seen) && !IsWordByItself(seen_before)) {
      start = EndOfWord(text, next);
      reader.FinishAsUnknown(start);
      // The one space after it goes with it.
      if (size_t after = start;
          start < text.size() && u_isUWhiteSpace(NextCodePoint(text, after)) != 0)
        start = after;
    } else if (reader.end() == start) {
      start = next;
      reader.FinishAsUnknown(next);
    } else {
      reader.Finish();
      start = reader.end();
    }
  }
}

Status FastWordpieceTokenize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const auto model, FastModel<stored::Wordpieces>::Of(context->input(1)));
  const auto tokenize = [&model](int64_t, std::string_view text, Tokens& tokens) {
    (model->splits_words() ? TokenizeText : TokenizeWord)(*model, text, tokens);
    return OkStatus();
  };
  TF_ASSIGN_OR_RETURN(TokenRows rows, TokenRows::Of(context->input(0), 40, tokenize));
  TF_RETURN_IF_ERROR(rows.MovePiecesTo(context, 0));
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::ids, context, 1));
  TF_RETURN_IF_ERROR(rows.WriteSplits(context, 2));
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::starts, context, 3));
  return rows.Write(&Tokens::ends, context, 4);
}

Status FastWordpieceDetokenize(OpKernelContext* context) {
  const absl::Span<const int32> ids = context->input(0).values<int32>();
  TF_ASSIGN_OR_RETURN(const Dims splits, ReadSplits(context->input(1), std::ssize(ids)));
  TF_ASSIGN_OR_RETURN(const auto model,
                      FastModel<stored::WordpieceVocabulary>::Of(context->input(2)));
  if (!model->can_detokenize() || model->pieces() == nullptr)
    return errors::FailedPrecondition("the tokenizer was made without support_detokenization");
  const absl::Span<const uint8_t> are_suffixes = SpanOf(model->are_suffixes());
  const int64_t count = std::min<int64_t>(model->pieces()->size(), std::ssize(are_suffixes));

  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, {std::ssize(splits) - 1}, &output));
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    std::string text;
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      if (ids[i] < 0 || ids[i] >= count)
        return errors::OutOfRange("the id ", ids[i], " is not in a vocabulary of ", count);
      const bool is_suffix = are_suffixes[ids[i]] != 0;
      if (i == splits[row] && is_suffix) text += BytesOf(model->suffix_mark());
      if (i > splits[row] && !is_suffix) text += ' ';
      text += BytesOf(model->pieces()->Get(ids[i]));
    }
    output->data<tstring>()[row] = std::move(text);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(FastWordpieceTokenize, "FastWordpieceTokenizeWithOffsets");
REGISTER_CPU_FUNCTION(FastWordpieceDetokenize, "TFText>FastWordpieceDetokenize");

}  // namespace
}  // namespace graphrun::text
