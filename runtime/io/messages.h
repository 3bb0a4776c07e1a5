// TensorFlow's encodings of tensors and records, for programs that exchange them with its clients.
// They need no protobuf on the caller's side.
#ifndef GRAPHRUN_RUNTIME_IO_MESSAGES_H_
#define GRAPHRUN_RUNTIME_IO_MESSAGES_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun {

// Decodes a serialised TensorProto of numbers, bools or strings. A short message can stand for a
// large tensor, so one that would take more than `max_bytes` of memory is RESOURCE_EXHAUSTED.
StatusOr<Tensor> ParseTensorMessage(std::string_view message, size_t max_bytes);

// Where a TensorProto has its elements: in `tensor_content`, or in `float_val` and its kin. Strings
// are always in `string_val`.
enum class TensorFields { kContent, kTyped };

StatusOr<std::string> SerializeTensorMessage(const Tensor& tensor, TensorFields fields);

// The records of a TFRecord file, which may be compressed. More than `max_records` are an error.
StatusOr<std::vector<std::string>> ReadRecordFile(const std::string& path, size_t max_records);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_MESSAGES_H_
