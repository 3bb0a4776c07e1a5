// Shows tensors to people.
#ifndef GRAPHRUN_RUNTIME_IO_FORMAT_TENSOR_H_
#define GRAPHRUN_RUNTIME_IO_FORMAT_TENSOR_H_

#include <string>

#include "runtime/core/tensor.h"

namespace graphrun {

// "float32 [?,10]", "string scalar", "int32 of unknown shape".
std::string FormatType(DataType dtype, const PartialTensorShape& shape);

// The values as nested lists, aligned and wrapped as NumPy's are, without a final newline. Beyond
// 1000 elements, or 1000 bytes of one string, "..." stands for the middle. Otherwise the text of
// numbers and strings is a literal that reads back exactly.
std::string FormatValues(const Tensor& tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_FORMAT_TENSOR_H_
