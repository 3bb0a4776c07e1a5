// Tells the model files that are not plain GraphDefs apart by their content.
#ifndef GRAPHRUN_RUNTIME_IO_MODEL_KIND_H_
#define GRAPHRUN_RUNTIME_IO_MODEL_KIND_H_

#include <string_view>

#include "runtime/core/status.h"
#include "runtime/io/wire_reader.h"

namespace graphrun {

// Binary or text. These look at the outline only, and do not validate.
bool LooksLikeMetaGraph(std::string_view bytes);
bool LooksLikeSavedModel(std::string_view bytes);

// The same for the binary form alone.
bool LooksLikeMetaGraph(WireReader& reader);
bool LooksLikeSavedModel(WireReader& reader);

// Whether the start of `bytes` is free of the control characters that binary messages are full of.
bool LooksLikeText(std::string_view bytes);

// DATA_LOSS for the few lines that a clone without Git LFS has in place of a large file.
Status CheckNotLfsPointer(std::string_view bytes);
Status CheckNotLfsPointer(const InputFile& file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_MODEL_KIND_H_
