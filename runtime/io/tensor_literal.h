// Reads tensors and shapes that a person typed.
#ifndef GRAPHRUN_RUNTIME_IO_TENSOR_LITERAL_H_
#define GRAPHRUN_RUNTIME_IO_TENSOR_LITERAL_H_

#include <optional>
#include <string_view>

#include "runtime/core/tensor.h"
#include "runtime/io/number.h"

namespace graphrun {

// Reads a scalar or evenly nested lists: 0.5, true, nan, 1+2j, "text", [[1, 2], [3, 4]]. Every
// value must fit `dtype`. With DT_INVALID the values choose among bool, int32, int64, float,
// complex64 and string.
StatusOr<Tensor> ParseTensorLiteral(std::string_view text, DataType dtype);

// A number or a bool, as an element of a literal is spelled.
std::optional<Number> ParseNumberLiteral(std::string_view text);

// Whether `text` is a number or a bool, or starts as a list or a quoted string does.
bool LooksLikeTensorLiteral(std::string_view text);

// Reads "1,224,224,3", with or without brackets. "?", "-1" and "None" are unknown sizes, and no
// sizes at all make a scalar.
StatusOr<PartialTensorShape> ParseShapeLiteral(std::string_view text);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TENSOR_LITERAL_H_
