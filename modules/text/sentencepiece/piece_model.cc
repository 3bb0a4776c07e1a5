#include "modules/text/sentencepiece/piece_model.h"

#include <sentencepiece_processor.h>

#include <exception>

// The library exports it, but installs no header for it.
namespace sentencepiece::logging {
void SetMinLogLevel(int level);
}

namespace graphrun::text {
namespace {

std::string MessageOf(const sentencepiece::util::Status& status) {
  return status.ok() ? "" : status.ToString();
}

std::vector<Piece> PiecesOf(const sentencepiece::ImmutableSentencePieceText& way) {
  std::vector<Piece> pieces;
  const int count = static_cast<int>(way.pieces_size());
  pieces.reserve(count + 2);  // The caller may add end marks.
  for (int i = 0; i < count; ++i) {
    const auto piece = way.pieces(i);
    pieces.push_back({static_cast<int>(piece.id()), piece.piece(), piece.begin(), piece.end()});
  }
  return pieces;
}

class LibraryModel final : public PieceModel {
 public:
  std::string Load(std::string_view serialized) override try {
    return MessageOf(processor_.LoadFromSerializedProto(serialized));
  } catch (const std::exception& exception) {
    return exception.what();
  }

  int size() const override { return processor_.GetPieceSize(); }
  int start_id() const override { return processor_.bos_id(); }
  int end_id() const override { return processor_.eos_id(); }
  int IdOf(std::string_view piece) const override { return processor_.PieceToId(piece); }
  const std::string& PieceOf(int id) const override { return processor_.IdToPiece(id); }

  std::string Encode(std::string_view text, const EncodeOptions& options,
                     std::vector<std::vector<Piece>>* ways) const override {
    if (options.gives_all_best) {
      sentencepiece::ImmutableNBestSentencePieceText best;
      const auto status = processor_.NBestEncode(text, options.best, best.mutable_proto());
      for (const auto& way : best.nbests()) ways->push_back(PiecesOf(way));
      return MessageOf(status);
    }
    sentencepiece::ImmutableSentencePieceText way;
    const auto status =
        options.best == 0 || options.best == 1
            ? processor_.Encode(text, way.mutable_proto())
            : processor_.SampleEncode(text, options.best, options.alpha, way.mutable_proto());
    ways->push_back(PiecesOf(way));
    return MessageOf(status);
  }

  std::string Decode(const std::vector<std::string_view>& pieces,
                     std::string* text) const override {
    return MessageOf(processor_.Decode(pieces, text));
  }

 private:
  sentencepiece::SentencePieceProcessor processor_;
};

}  // namespace

PieceModel* graphrun_new_piece_model() {
  constexpr int kOnlyFatal = 3;
  sentencepiece::logging::SetMinLogLevel(kOnlyFatal);
  return new LibraryModel;
}

}  // namespace graphrun::text
