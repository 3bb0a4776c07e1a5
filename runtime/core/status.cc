#include "runtime/core/status.h"

#include <new>
#include <stdexcept>

#include "runtime/core/limit_errors.h"

namespace graphrun {

Status::Status(StatusCode code, std::string_view message)
    : status_(code, absl::string_view(message.data(), message.size())) {}

namespace errors {

Status Make(StatusCode code, std::initializer_list<strings::Piece> pieces) {
  return {code, strings::CatPieces(pieces)};
}

Status FromCurrentException() {
  try {
    throw;
  } catch (const StatusError& error) {
    return error.status;
  } catch (const std::bad_alloc&) {
    return LimitExceeded(Limit::kMemory, "out of memory");
  } catch (const std::length_error&) {
    return LimitExceeded(Limit::kMemory, "out of memory");
  } catch (const std::exception& exception) {
    return Internal(exception.what());
  } catch (...) {
    return Internal("an exception of an unknown type was thrown");
  }
}

}  // namespace errors

void ThrowLogicError(const std::string& message) { throw std::logic_error(message); }

}  // namespace graphrun
