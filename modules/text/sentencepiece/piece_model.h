// The SentencePiece library, as far as the ops need it.
//
// It is behind a library of its own, libgraphrun_sentencepiece.so, because it has and exports
// another release of protobuf, and its header declares an absl::string_view. That library is opened
// so that it binds to its own copies, and no header of ours or of Abseil may be included with this
// one.
#ifndef GRAPHRUN_MODULES_TEXT_SENTENCEPIECE_PIECE_MODEL_H_
#define GRAPHRUN_MODULES_TEXT_SENTENCEPIECE_PIECE_MODEL_H_

#include <string>
#include <string_view>
#include <vector>

namespace graphrun::text {

struct Piece {
  int id = 0;
  std::string text;
  size_t start = 0;
  size_t end = 0;
};

struct EncodeOptions {
  int best = 0;  // Unless it is 0 or 1, one is drawn from this many of the best, or from all.
  float alpha = 1;
  bool gives_all_best = false;
};

// Thread-safe. A function that can fail returns a message, which is empty if it has not.
class PieceModel {
 public:
  virtual ~PieceModel() = default;

  virtual std::string Load(std::string_view serialized) = 0;

  virtual int size() const = 0;
  virtual int start_id() const = 0;  // These two are negative in a model without such a piece.
  virtual int end_id() const = 0;
  virtual int IdOf(std::string_view piece) const = 0;
  virtual const std::string& PieceOf(int id) const = 0;  // For an id below size().

  // It gives one way to cut the text, unless the options ask for several.
  virtual std::string Encode(std::string_view text, const EncodeOptions& options,
                             std::vector<std::vector<Piece>>* ways) const = 0;

  virtual std::string Decode(const std::vector<std::string_view>& pieces,
                             std::string* text) const = 0;
};

// The one function that the library exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] PieceModel* graphrun_new_piece_model();

}  // namespace graphrun::text

#endif  // GRAPHRUN_MODULES_TEXT_SENTENCEPIECE_PIECE_MODEL_H_
