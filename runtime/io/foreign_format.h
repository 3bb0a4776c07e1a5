// Recognises the files that people take for TensorFlow graphs.
#ifndef GRAPHRUN_RUNTIME_IO_FOREIGN_FORMAT_H_
#define GRAPHRUN_RUNTIME_IO_FOREIGN_FORMAT_H_

#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// For bytes that could not be read as a model. Where their format is known, an INVALID_ARGUMENT
// that names it and says what to do.
Status CheckNotForeignFormat(std::string_view bytes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_FOREIGN_FORMAT_H_
