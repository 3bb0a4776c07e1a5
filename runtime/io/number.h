// Reads and writes single elements of any numeric dtype. For tensors on their way in and out, where
// exactness matters and speed does not.
#ifndef GRAPHRUN_RUNTIME_IO_NUMBER_H_
#define GRAPHRUN_RUNTIME_IO_NUMBER_H_

#include <complex>
#include <cstdint>
#include <limits>
#include <string>

#include "runtime/core/tensor.h"

namespace graphrun {

// Holds every value of every numeric dtype exactly.
using Number = std::complex<long double>;
static_assert(std::numeric_limits<long double>::digits >= 64);

// Bool, and the integer, quantised, floating and complex types that have a C++ type.
bool HoldsNumbers(DataType dtype);

// These need HoldsNumbers(tensor.dtype()), and an index into the flattened tensor.

Number GetNumber(const Tensor& tensor, int64_t index);

// Floating types round. False, leaving the element unspecified, if the value is out of range, or if
// it has a fraction or an imaginary part that the dtype cannot hold.
[[nodiscard]] bool SetNumber(Tensor& tensor, int64_t index, Number value);

// The shortest text that reads back as the same element: "true", "-3", "0.1", "nan", "1+2j".
std::string NumberText(const Tensor& tensor, int64_t index);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_NUMBER_H_
