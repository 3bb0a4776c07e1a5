// The bytes of a tensor in a file.
#ifndef GRAPHRUN_RUNTIME_IO_TENSOR_CONTENT_H_
#define GRAPHRUN_RUNTIME_IO_TENSOR_CONTENT_H_

#include "runtime/core/input_file.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// As TensorFromContent takes them.
struct TensorContent {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

// Unless the file is in memory, the bytes are read to memory that suits a tensor.
StatusOr<TensorContent> ReadTensorContent(
    const std::shared_ptr<const InputFile>& file, Extent part,
    InputFile::IfChanged if_changed = InputFile::IfChanged::kFail);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TENSOR_CONTENT_H_
