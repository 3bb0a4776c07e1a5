// Where an exception becomes a status: at the library's entry points, and around its callbacks.
#ifndef GRAPHRUN_RUNTIME_CORE_EXCEPTIONS_H_
#define GRAPHRUN_RUNTIME_CORE_EXCEPTIONS_H_

#include "runtime/core/status.h"

namespace graphrun::errors {

// The exception being handled, as an error. Call it only inside a catch block.
Status FromCurrentException();

}  // namespace graphrun::errors

#endif  // GRAPHRUN_RUNTIME_CORE_EXCEPTIONS_H_
