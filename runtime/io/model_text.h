// MetaGraphs and SavedModels in text format.
#ifndef GRAPHRUN_RUNTIME_IO_MODEL_TEXT_H_
#define GRAPHRUN_RUNTIME_IO_MODEL_TEXT_H_

#include "runtime/core/text_proto.h"

namespace graphrun {

// Like ParseTextProto, but it skips the fields that proto/ does not declare, and reads an Any that
// is spelled out, as in `[type.googleapis.com/tensorflow.AssetFileDef] { ... }`.
std::optional<TextProtoError> ParseModelText(std::string_view text,
                                             google::protobuf::Message* message);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_MODEL_TEXT_H_
