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

// Appends one index of the tensor's first axis.
void AppendJsonRow(const Tensor& tensor, int64_t row, std::string* out);

// Bytes that are not UTF-8 become {"b64": "..."}, as in TensorFlow Serving.
void AppendJsonString(std::string_view text, std::string* out);

// Appends one element, by its index into the flattened tensor.
void AppendJsonElement(const Tensor& tensor, int64_t index, std::string* out);

// The text of a JSON string, which has its quotes.
StatusOr<std::string> ParseJsonString(std::string_view quoted);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_JSON_TENSOR_H_
