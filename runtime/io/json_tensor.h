// Reads and writes tensors as JSON and as JSON Lines.
#ifndef GRAPHRUN_RUNTIME_IO_JSON_TENSOR_H_
#define GRAPHRUN_RUNTIME_IO_JSON_TENSOR_H_

#include <string>
#include <string_view>

#include "runtime/core/tensor.h"

namespace graphrun {

// Evenly nested lists. Numbers may be spelled as in a literal (see tensor_literal.h), or as "NaN",
// "Infinity" and "-Infinity". Among strings, an object stands for its member `name`.
StatusOr<Tensor> ParseJsonTensor(std::string_view text, DataType dtype, const std::string& name);

// One such value on each line that is not blank, stacked along a new first axis.
StatusOr<Tensor> ParseJsonLines(std::string_view text, DataType dtype, const std::string& name);

// The other way. The tensor holds real numbers, bools or UTF-8 text.
std::string EncodeJsonTensor(const Tensor& tensor);
std::string EncodeJsonLines(const Tensor& tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_JSON_TENSOR_H_
