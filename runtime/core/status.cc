#include "runtime/core/status.h"

#include <stdexcept>

namespace graphrun {

Status::Status(StatusCode code, std::string_view message)
    : status_(code, absl::string_view(message.data(), message.size())) {}

namespace errors {

Status Make(StatusCode code, std::initializer_list<strings::Piece> pieces) {
  return {code, strings::CatPieces(pieces)};
}

}  // namespace errors

void ThrowLogicError(const std::string& message) { throw std::logic_error(message); }

}  // namespace graphrun
