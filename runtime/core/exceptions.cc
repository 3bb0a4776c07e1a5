#include "runtime/core/exceptions.h"

#include <new>
#include <stdexcept>

#include "runtime/core/limit_errors.h"

namespace graphrun::errors {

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

}  // namespace graphrun::errors
