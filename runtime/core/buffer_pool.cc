#include "runtime/core/buffer_pool.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "runtime/core/limit_errors.h"
#include "runtime/core/object_buffer.h"

namespace graphrun {
namespace {

size_t SizeClass(size_t bytes) {
  return std::bit_width(std::max(bytes, Allocator::kAlignment) - 1);
}

}  // namespace

Status BufferPool::Allocate(DataType dtype, const TensorShape& shape, Tensor* out) {
  TF_ASSIGN_OR_RETURN(const size_t bytes, Tensor::ByteSize(dtype, shape));
  if (bytes > max_tensor_bytes_) {
    return errors::ResourceExhausted("a tensor ", dtype, shape, " exceeds the limit of ",
                                     max_tensor_bytes_, " bytes");
  }
  if (bytes == 0) {
    TF_ASSIGN_OR_RETURN(*out, Tensor::Allocate(dtype, shape));
    return OkStatus();
  }
  BufferRef buffer = Take(bytes);
  if (!buffer) {
    Clear();
    buffer = AllocateBuffer(allocator_, bytes, TensorBuffer::Kind::kOwned);
  }
  if (!buffer) return OutOfMemoryFor(dtype, shape);
  *out = Tensor(dtype, shape, ConstructElements(dtype, std::move(buffer), bytes));
  return OkStatus();
}

BufferRef BufferPool::Take(size_t bytes) {
  const size_t size_class = SizeClass(bytes);
  std::vector<FreeBuffer>& candidates = free_[size_class];
  if (!candidates.empty()) {
    BufferRef buffer = std::move(candidates.back().buffer);
    kept_bytes_ -= buffer->size();
    if (candidates.back().last_run == run_) used_bytes_[run_ % kRecentRuns] -= buffer->size();
    candidates.pop_back();
    if (buffer->size() >= bytes) return buffer;
  }
  // Rounding a huge tensor up would spend too much of the limit on memory.
  constexpr size_t kLargestRounded = size_t{256} << 20;
  return AllocateBuffer(allocator_, bytes > kLargestRounded ? bytes : size_t{1} << size_class,
                        TensorBuffer::Kind::kPooled);
}

Status BufferPool::AllocateTemporary(DataType dtype, const TensorShape& shape, Tensor* out) {
  TF_RETURN_IF_ERROR(Allocate(dtype, shape, out));
  temporaries_.push_back(*out);
  return OkStatus();
}

void BufferPool::Keep(BufferRef buffer) {
  if (!buffer.IsUnique()) return;
  if (buffer->kind() == TensorBuffer::Kind::kOwned) {
    if (const auto* objects = dynamic_cast<ObjectBuffer*>(buffer.get())) buffer = objects->memory();
  }
  if (buffer->kind() != TensorBuffer::Kind::kPooled) return;
  const size_t bytes = buffer->size();
  free_[SizeClass(bytes)].push_back({std::move(buffer), run_});
  kept_bytes_ += bytes;
  used_bytes_[run_ % kRecentRuns] += bytes;
}

void BufferPool::EndRun() {
  constexpr size_t kAlwaysKeptBytes = size_t{32} << 20;
  if (kept_bytes_ > kAlwaysKeptBytes) {
    std::array<size_t, 2> most{};
    std::ranges::partial_sort_copy(used_bytes_, most, std::greater());
    if (kept_bytes_ > 2 * most[1]) {
      Clear();
      ReturnFreeMemoryToSystem();
    }
  }
  used_bytes_[++run_ % kRecentRuns] = 0;
}

void BufferPool::Clear() {
  for (std::vector<FreeBuffer>& buffers : free_) buffers.clear();
  kept_bytes_ = 0;
}

}  // namespace graphrun
