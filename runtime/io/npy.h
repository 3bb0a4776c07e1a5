// Reads and writes NumPy's .npy files.
#ifndef GRAPHRUN_RUNTIME_IO_NPY_H_
#define GRAPHRUN_RUNTIME_IO_NPY_H_

#include <string>
#include <string_view>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"
#include "runtime/io/npy_header.h"

namespace graphrun {

// Whether `bytes` starts as a .npy file does.
bool IsNpy(std::string_view bytes);

// Reads arrays of numbers, bools and strings, in any byte order and layout. Unicode strings become
// UTF-8. The result does not refer to `bytes`.
StatusOr<Tensor> ParseNpy(std::string_view bytes);

// The same for what follows the header.
StatusOr<Tensor> DecodeNpyItems(const NpyHeader& header, std::string_view bytes);

// The dtype that stands for `dtype` in a file: float for bfloat16, the plain integer for a
// quantised type, and otherwise itself.
DataType NpyStorageType(DataType dtype);

// Writes atomically. Strings take NumPy's dtype S, unless that would drop zero bytes at their ends;
// then they take another form of NpyText, and `note` hears which.
Status WriteNpy(const std::string& path, const Tensor& tensor, const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_NPY_H_
