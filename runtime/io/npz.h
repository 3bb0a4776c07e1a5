// Reads NumPy's .npz files: zip archives of .npy files, stored or deflated.
#ifndef GRAPHRUN_RUNTIME_IO_NPZ_H_
#define GRAPHRUN_RUNTIME_IO_NPZ_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun {

// Whether `bytes` starts as a zip archive does.
bool IsZip(std::string_view bytes);

// The names of the arrays, without ".npy", in the archive's order.
StatusOr<std::vector<std::string>> ListNpzArrays(std::string_view bytes);

// Unpacks one array, and checks its checksum. The result does not refer to `bytes`.
StatusOr<Tensor> ParseNpzArray(std::string_view bytes, std::string_view name);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_NPZ_H_
