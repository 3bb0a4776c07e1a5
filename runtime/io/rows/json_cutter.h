// Cuts JSON into values without decoding them, so that each keeps its spelling: 1.10 stays 1.10,
// and a number of thirty digits keeps them all.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_JSON_CUTTER_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_JSON_CUTTER_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "runtime/core/status.h"

namespace graphrun {

// Checks that `text` is one value. If that is an object, `visit` gets each of its members: the key
// with its quotes, and the value. NaN and Infinity pass as numbers, since Python writes them.
Status CutJson(std::string_view text,
               absl::FunctionRef<void(std::string_view key, std::string_view value)> visit);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_JSON_CUTTER_H_
