#include "runtime/executor/caller_buffers.h"

#include <algorithm>
#include <cstdint>

#include "runtime/core/exceptions.h"
#include "runtime/core/memory_space.h"
#include "runtime/executor/session.h"

namespace graphrun {
namespace {

uintptr_t AddressOf(const Tensor& tensor) { return reinterpret_cast<uintptr_t>(tensor.data()); }

size_t AlignmentOf(DataType dtype) {
  if (!DataTypeCanUseMemcpy(dtype)) return alignof(tstring);
  return DataTypeSize(dtype) / (DataTypeIsComplex(dtype) ? 2 : 1);
}

bool Overlap(const Tensor& a, const Tensor& b) {
  return std::max(AddressOf(a), AddressOf(b)) <
         std::min(AddressOf(a) + a.TotalBytes(), AddressOf(b) + b.TotalBytes());
}

Status CheckOutputCount(size_t fetch_count, size_t output_count) {
  if (fetch_count == output_count) return OkStatus();
  return errors::InvalidArgument("the call gives ", fetch_count, " results, but there are ",
                                 output_count, " outputs for them");
}

}  // namespace

Status CheckCallerMemory(const Tensor& tensor) {
  if (tensor.IsInitialized() && !tensor.IsLent() && tensor.data() != nullptr) return OkStatus();
  TF_ASSIGN_OR_RETURN(const size_t bytes, Tensor::ByteSize(tensor.dtype(), tensor.shape()));
  if (bytes == 0) return OkStatus();
  if (tensor.data() == nullptr) return errors::InvalidArgument("its address is null");
  if (AddressOf(tensor) % AlignmentOf(tensor.dtype()) != 0) {
    return errors::InvalidArgument("its address is not aligned for ", tensor.dtype());
  }
  return OkStatus();
}

Status CheckOutputBuffers(absl::Span<const Tensor> feeds, absl::Span<const Tensor> outputs,
                          size_t fetch_count) {
  TF_RETURN_IF_ERROR(CheckOutputCount(fetch_count, outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    TF_RETURN_IF_ERROR(errors::WithContext(CheckCallerMemory(outputs[i]), "output ", i));
    const auto overlaps = [&](const Tensor& other) { return Overlap(outputs[i], other); };
    if (std::ranges::any_of(feeds, overlaps) || std::ranges::any_of(outputs.first(i), overlaps)) {
      return errors::InvalidArgument("output ", i, " overlaps a feed or another output");
    }
  }
  return OkStatus();
}

Tensor AsLent(const Tensor& tensor) {
  // Kernels expect new strings to be empty, so those are always copied.
  if (!DataTypeCanUseMemcpy(tensor.dtype())) return {};
  return tensor.IsLent() ? tensor : Tensor::Borrow(tensor.dtype(), tensor.shape(), tensor.data());
}

Status DeliverResults(absl::Span<const Tensor> results, absl::Span<const Tensor> outputs) {
  TF_RETURN_IF_ERROR(CheckOutputCount(results.size(), outputs.size()));
  for (size_t i = 0; i < results.size(); ++i) {
    Tensor output = outputs[i];
    if (output.dtype() != results[i].dtype() || !output.IsSameSize(results[i])) {
      return errors::InvalidArgument("result ", i, " is ", results[i], ", but its output is ",
                                     output);
    }
    if (output.data() != results[i].data()) TF_RETURN_IF_ERROR(CopyContents(results[i], &output));
  }
  return OkStatus();
}

Status Callable::RunInto(absl::Span<const Tensor> feeds, absl::Span<const Tensor> outputs,
                         const RunOptions& options) try {
  TF_RETURN_IF_ERROR(CheckOutputBuffers(feeds, outputs, outputs.size()));
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR(Run(feeds, &results, options));
  return DeliverResults(results, outputs);
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
