#include "runtime/core/strings.h"

#include "absl/strings/str_cat.h"

namespace graphrun::strings {

Piece::Piece(double number) : owned_(absl::StrCat(number)) {}

Piece::Piece(uint64_t bits, bool is_signed)
    : owned_(is_signed ? absl::StrCat(static_cast<int64_t>(bits)) : absl::StrCat(bits)) {}

std::string CatPieces(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) out += piece.text();
  return out;
}

}  // namespace graphrun::strings
