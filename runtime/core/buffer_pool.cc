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
  return Allocate(dtype, shape, /*may_use_arena=*/DataTypeCanUseMemcpy(dtype), out);
}

Status BufferPool::AllocateResult(DataType dtype, const TensorShape& shape, Tensor* out) {
  return Allocate(dtype, shape, /*may_use_arena=*/false, out);
}

Status BufferPool::Allocate(DataType dtype, const TensorShape& shape, bool may_use_arena,
                            Tensor* out) {
  TF_ASSIGN_OR_RETURN(const size_t bytes, Tensor::ByteSize(dtype, shape));
  if (bytes > max_tensor_bytes_) {
    return errors::ResourceExhausted("a tensor ", dtype, shape, " exceeds the limit of ",
                                     max_tensor_bytes_, " bytes");
  }
  if (bytes == 0) {
    TF_ASSIGN_OR_RETURN(*out, Tensor::Allocate(dtype, shape));
    return OkStatus();
  }
  BufferRef buffer = bytes <= kLargestSmallBytes ? TakeSmall(bytes)
                     : may_use_arena
                         ? arena_.Allocate(bytes)
                         : AllocateBuffer(allocator_, bytes, TensorBuffer::Kind::kOwned);
  if (!buffer) {
    Clear();
    buffer = AllocateBuffer(allocator_, bytes, TensorBuffer::Kind::kOwned);
  }
  if (!buffer) return OutOfMemoryFor(dtype, shape);
  *out = Tensor(dtype, shape, ConstructElements(dtype, std::move(buffer), bytes));
  return OkStatus();
}

BufferRef BufferPool::TakeSmall(size_t bytes) {
  const size_t size_class = SizeClass(bytes);
  std::vector<BufferRef>& candidates = small_[size_class];
  if (candidates.empty()) {
    return AllocateBuffer(allocator_, size_t{1} << size_class, TensorBuffer::Kind::kPooled);
  }
  BufferRef buffer = std::move(candidates.back());
  candidates.pop_back();
  small_bytes_ -= buffer->size();
  untouched_small_bytes_ = std::min(untouched_small_bytes_, small_bytes_);
  return buffer;
}

Status BufferPool::AllocateTemporary(DataType dtype, const TensorShape& shape, Tensor* out) {
  TF_RETURN_IF_ERROR(Allocate(dtype, shape, out));
  temporaries_.push_back(*out);
  return OkStatus();
}

void BufferPool::Keep(BufferRef buffer) {
  if (buffer->kind() == TensorBuffer::Kind::kOwned) {
    if (const auto* objects = dynamic_cast<ObjectBuffer*>(buffer.get())) buffer = objects->memory();
  }
  if (buffer->kind() != TensorBuffer::Kind::kPooled) return;
  const size_t bytes = buffer->size();
  small_[SizeClass(bytes)].push_back(std::move(buffer));
  small_bytes_ += bytes;
}

absl::Span<const std::unique_ptr<BufferPool>> BufferPool::SidePools(int count) {
  while (std::ssize(side_pools_) < count) {
    side_pools_.push_back(std::make_unique<BufferPool>(allocator_, max_tensor_bytes_));
  }
  return absl::MakeConstSpan(side_pools_).first(count);
}

void BufferPool::EvenOutSidePools() {
  for (const std::unique_ptr<BufferPool>& side : side_pools_) {
    GiveSurplusTo(side.get());
    side->GiveSurplusTo(this);
  }
}

// A buffer that changes pools also changes cores, so a slight surplus stays.
void BufferPool::GiveSurplusTo(BufferPool* other) {
  constexpr size_t kSlightSurplus = 8;
  for (size_t size_class = 0; size_class < small_.size(); ++size_class) {
    while (small_[size_class].size() > 2 * other->small_[size_class].size() + kSlightSurplus) {
      other->Keep(TakeSmall(size_t{1} << size_class));
    }
  }
}

void BufferPool::EndRun() {
  for (const std::unique_ptr<BufferPool>& side : side_pools_) side->EndRun();
  constexpr size_t kAlwaysKeptBytes = size_t{32} << 20;
  used_bytes_[run_++ % kRecentRuns] =
      arena_.TakeRecentBytes() + small_bytes_ - untouched_small_bytes_;
  if (const size_t kept = kept_bytes(); kept > kAlwaysKeptBytes) {
    std::array<size_t, 2> most{};
    std::ranges::partial_sort_copy(used_bytes_, most, std::greater());
    if (kept > 2 * most[1]) {
      Clear();
      ReturnFreeMemoryToSystem();
    }
  }
  untouched_small_bytes_ = small_bytes_;
}

void BufferPool::Clear() {
  arena_.Trim();
  for (std::vector<BufferRef>& buffers : small_) buffers.clear();
  small_bytes_ = untouched_small_bytes_ = 0;
}

}  // namespace graphrun
