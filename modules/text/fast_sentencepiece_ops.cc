// The Fast form of SentencePiece's unigram model, which has a format and some rules of its own.
#include <algorithm>

#include "kernels/function_kernel.h"
#include "modules/text/double_array.h"
#include "modules/text/fast_model.h"
#include "modules/text/tokens.h"

namespace graphrun::text {
namespace {

using Encoder = stored::SentencepieceEncoder;

DoubleArray TrieOf(const stored::Trie* trie) {
  return DoubleArray(SpanOf(trie == nullptr ? nullptr : trie->units()));
}

std::string_view UpToZero(std::string_view text) { return text.substr(0, text.find('\0')); }

// At each place the longest key counts.
std::string WithReplacements(const Encoder& model, std::string_view text) {
  const DoubleArray trie = TrieOf(model.replaced());
  const std::string_view replacements = BytesOf(model.replacements());
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    size_t length = 0;
    size_t place = replacements.size();
    trie.ForEachPrefix(text, [&](size_t key_length, uint32_t value) {
      length = key_length;
      place = value;
    });
    const bool is_replaced = place < replacements.size();
    result += is_replaced ? UpToZero(replacements.substr(place)) : text.substr(0, 1);
    text.remove_prefix(is_replaced ? length : 1);
  }
  return result;
}

std::string NormalizedForPieces(const Encoder& model, std::string_view input) {
  if (input.empty()) return "";
  const std::string text =
      WithReplacements(model, StrCat(model.adds_leading_space() ? " " : "", input));
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    if (!is_space(*next)) {
      result += *next++;
      continue;
    }
    const bool shrinks = model.removes_extra_spaces();
    const auto end = shrinks ? std::find_if_not(next, text.end(), is_space) : next + 1;
    if (shrinks && end == text.end()) break;
    result += model.escapes_spaces() ? "▁" : std::string(1, end - next > 1 ? ' ' : *next);
    next = end;
  }
  return result;
}

// Adds the ids of the pieces whose scores have the highest sum, from the last to the first.
void AddBestPiecesBackwards(const Encoder& model, std::string_view text,
                            std::vector<int64_t>& ids) {
  struct Best {  // Of the ways to cover the text up to one place.
    float score = 0;
    int64_t piece = -1;
    int64_t start = -1;
  };
  const DoubleArray trie = TrieOf(model.pieces());
  const absl::Span<const float> scores = SpanOf(model.scores());
  const int64_t unknown = model.unknown_id();
  std::vector<Best> best(text.size() + 1);
  const auto offer = [&best](size_t end, const Best& way) {
    if (best[end].start < 0 || best[end].score < way.score) best[end] = way;
  };
  for (int64_t start = 0; start < std::ssize(text); ++start) {
    const Best before = best[start];
    if (start > 0 && before.start < 0) continue;
    // Unknown bytes in a row are one piece.
    if (unknown >= 0) {
      offer(start + 1, {before.score + model.unknown_score(), unknown,
                        before.piece == unknown ? before.start : start});
    }
    trie.ForEachPrefix(text.substr(start), [&](size_t length, uint32_t piece) {
      if (piece < scores.size())
        offer(start + length, {before.score + scores[piece], piece, start});
    });
  }
  for (int64_t end = std::ssize(text); end > 0 && best[end].start >= 0; end = best[end].start)
    ids.push_back(best[end].piece == unknown ? unknown : best[end].piece + model.first_id());
}

template <typename Model>
StatusOr<FastModel<Model>> OpenPieceModel(const Tensor& bytes) {
  TF_ASSIGN_OR_RETURN(FastModel<Model> model, FastModel<Model>::Of(bytes));
  if (model->version() == 0 && model->pieces() != nullptr) return model;
  return errors::InvalidArgument("the model has no pieces, or is of a later version");
}

// It does not sample, whatever nbest_size says.
Status FastSentencepieceTokenize(OpKernelContext* context) {
  if (context->expected_output_dtype(0) != DT_INT32)
    return errors::InvalidArgument("it gives only ids, so out_type must be int32");
  TF_ASSIGN_OR_RETURN(const auto model, OpenPieceModel<Encoder>(context->input(0)));
  TF_ASSIGN_OR_RETURN(const bool adds_start, ScalarInput<bool>(*context, 4, "add_bos"));
  TF_ASSIGN_OR_RETURN(const bool adds_end, ScalarInput<bool>(*context, 5, "add_eos"));
  TF_ASSIGN_OR_RETURN(const bool reverses, ScalarInput<bool>(*context, 6, "reverse"));
  const auto tokenize = [&](int64_t, std::string_view text, Tokens& tokens) {
    const auto first = std::ssize(tokens.ids);
    if (adds_end) tokens.ids.push_back(model->end_id());
    AddBestPiecesBackwards(*model, NormalizedForPieces(*model, text), tokens.ids);
    if (adds_start) tokens.ids.push_back(model->start_id());
    if (!reverses) std::reverse(tokens.ids.begin() + first, tokens.ids.end());
    tokens.starts.resize(tokens.ids.size());
    return OkStatus();
  };
  TF_ASSIGN_OR_RETURN(const TokenRows rows, TokenRows::Of(context->input(1), 100, tokenize));
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::ids, context, 0));
  return rows.WriteSplits(context, 1);
}

Status FastSentencepieceDetokenize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const auto model,
                      OpenPieceModel<stored::SentencepieceDecoder>(context->input(0)));
  const absl::Span<const int32> ids = context->input(1).values<int32>();
  TF_ASSIGN_OR_RETURN(const Dims splits, ReadSplits(context->input(2), std::ssize(ids)));
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, {std::ssize(splits) - 1}, &output));
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    std::string text;
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      const int64_t index = int64_t{ids[i]} - model->first_id();
      if (index < 0 || index >= model->pieces()->size())
        return errors::OutOfRange("the id ", ids[i], " is not in the vocabulary");
      std::string_view piece = UpToZero(BytesOf(model->pieces()->Get(index)));
      if (i == splits[row] && model->removes_leading_space() && piece.starts_with(' '))
        piece.remove_prefix(1);
      text += piece;
    }
    output->data<tstring>()[row] = std::move(text);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(FastSentencepieceTokenize, "TFText>FastSentencepieceTokenize");
REGISTER_CPU_FUNCTION(FastSentencepieceDetokenize, "TFText>FastSentencepieceDetokenize");

}  // namespace
}  // namespace graphrun::text
