#include "runtime/io/tensor_content.h"

namespace graphrun {

StatusOr<TensorContent> ReadTensorContent(const std::shared_ptr<const InputFile>& file, Extent part,
                                          InputFile::IfChanged if_changed) {
  if (const std::optional<std::string_view> contents = file->contents()) {
    return TensorContent{contents->substr(part.offset, part.size), file};
  }
  TF_ASSIGN_OR_RETURN(Tensor bytes, Tensor::Allocate(DT_UINT8, {static_cast<int64_t>(part.size)}));
  TF_RETURN_IF_ERROR(file->ReadInto(part, static_cast<char*>(bytes.data()), if_changed));
  return TensorContent{bytes.tensor_data(), std::make_shared<Tensor>(bytes)};
}

}  // namespace graphrun
