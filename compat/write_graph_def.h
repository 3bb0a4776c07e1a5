// Writes a graph in the encoding that the file's name asks for.
#ifndef GRAPHRUN_COMPAT_WRITE_GRAPH_DEF_H_
#define GRAPHRUN_COMPAT_WRITE_GRAPH_DEF_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun::compat {

// `bytes` are a binary GraphDef. Writes atomically. Defined in model_document.cc, whose header
// needs protobuf's.
Status WriteGraphDef(const std::string& path, std::string_view bytes);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_WRITE_GRAPH_DEF_H_
