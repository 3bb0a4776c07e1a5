#include "runtime/core/weight_cache.h"

#include <utility>

#include "runtime/core/memory_space.h"

namespace graphrun {

SharedTensor WeightCache::Find(const Fingerprint& key) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : found->second.lock();
}

SharedTensor WeightCache::Insert(const Fingerprint& key, Tensor tensor) {
  const std::lock_guard lock(mutex_);
  if (entries_.size() >= next_sweep_size_) {
    absl::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_size_ = 2 * entries_.size() + 64;
  }
  std::weak_ptr<const Tensor>& entry = entries_[key];
  SharedTensor shared = entry.lock();
  if (shared == nullptr) {
    shared = std::make_shared<const Tensor>(std::move(tensor));
    entry = shared;
  }
  return shared;
}

StatusOr<SharedTensor> WeightCache::FindOrCreate(const Fingerprint& key,
                                                 absl::FunctionRef<StatusOr<Tensor>()> create) {
  if (SharedTensor found = Find(key)) return found;
  TF_ASSIGN_OR_RETURN(Tensor tensor, create());
  return Insert(key, std::move(tensor));
}

StatusOr<SharedTensor> WeightCache::Load(const Constant& constant, Gpu* gpu) {
  if (gpu == nullptr) return FindOrCreate(constant.id(), [&] { return constant.Load(); });
  return FindOrCreate(constant.id().With("on the GPU"), [&]() -> StatusOr<Tensor> {
    TF_ASSIGN_OR_RETURN(const Tensor on_host, constant.LoadOnce());
    return CopiedTo(gpu, on_host);
  });
}

size_t WeightCache::TotalBytes() {
  const std::lock_guard lock(mutex_);
  size_t bytes = 0;
  for (const auto& [key, entry] : entries_) {
    if (const SharedTensor tensor = entry.lock()) bytes += tensor->TotalBytes();
  }
  return bytes;
}

}  // namespace graphrun
