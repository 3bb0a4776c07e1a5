// Writes a tensor in the format that a file's name asks for.
#ifndef GRAPHRUN_RUNTIME_IO_TENSOR_FILE_H_
#define GRAPHRUN_RUNTIME_IO_TENSOR_FILE_H_

#include <optional>
#include <string>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

enum class TensorFileFormat { kNpy, kCsv, kTsv, kJson, kJsonLines };

// By its extension, in any letter case.
std::optional<TensorFileFormat> FormatNamedBy(const std::string& path);

// The same, and kNpy for a pipe, a device or a name without an extension. Others are an error.
StatusOr<TensorFileFormat> FormatToWrite(const std::string& path);

// DT_INVALID passes.
Status CheckFormatHolds(TensorFileFormat format, DataType dtype);

// Writes atomically. `note` hears where strings needed a special form.
Status WriteTensorFile(const std::string& path, const Tensor& tensor,
                       const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TENSOR_FILE_H_
