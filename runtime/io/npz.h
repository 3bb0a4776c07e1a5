// Reads NumPy's .npz files: zip archives of .npy files, stored or deflated.
#ifndef GRAPHRUN_RUNTIME_IO_NPZ_H_
#define GRAPHRUN_RUNTIME_IO_NPZ_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/tensor.h"
#include "runtime/io/records/byte_stream.h"

namespace graphrun {

// Whether `bytes` starts as a zip archive does.
bool IsZip(std::string_view bytes);

// The names of the arrays, without ".npy", in the archive's order.
StatusOr<std::vector<std::string>> ListNpzArrays(std::string_view bytes);

// Unpacks one array, and checks its checksum. The result does not refer to `bytes`.
StatusOr<Tensor> ParseNpzArray(std::string_view bytes, std::string_view name);

struct NpzMember {
  std::string name;
  ByteSource bytes;  // Those of its .npy file. The checksum is checked with the last of them.
};

// For arrays that are read side by side, and piece by piece.
StatusOr<std::vector<NpzMember>> OpenNpzMembers(const std::shared_ptr<const InputFile>& file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_NPZ_H_
