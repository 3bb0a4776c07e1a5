#include "runtime/registry/holder.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "runtime/registry/variant_parts.h"

namespace graphrun {

// Finds the handles that a value leads to. Not by recursion, since a loop can make a chain of any
// length.
class Holder::Search {
 public:
  Search(const Holder* target, const Tensor& value) : target_(target), pending_({value}) {}

  bool FindsTarget() && {
    while (!pending_.empty()) {
      const Tensor tensor = std::move(pending_.back());
      pending_.pop_back();
      if (!HoldsTensors(tensor.dtype()) || !IsNew(tensor.data(), tensor.NumElements(), tensor))
        continue;
      if (tensor.dtype() == DT_VARIANT) {
        for (const Variant& variant : tensor.values<Variant>()) Open(variant);
        continue;
      }
      for (const ResourceHandle& handle : tensor.values<ResourceHandle>()) {
        const auto* const holder = dynamic_cast<const Holder*>(handle.resource());
        if (holder == target_) return true;
        if (holder == nullptr) continue;
        holder->was_held_ = true;
        if (target_->was_held_ && IsNew(holder, 0, tensor)) Add(holder->Held());
      }
    }
    return false;
  }

 private:
  // Keeping `owner` stops the address from being used again.
  bool IsNew(const void* address, int64_t count, const Tensor& owner) {
    return seen_.try_emplace(std::pair(address, count), owner).second;
  }

  void Open(const Variant& variant) {
    if (const auto* holder = variant.get<HolderPtr>()) return Add((*holder)->Held());
    const StatusOr<VariantParts> parts = SplitVariant(variant);
    if (parts.ok()) Add(parts->tensors);
  }

  void Add(const std::vector<Tensor>& tensors) {
    pending_.insert(pending_.end(), tensors.begin(), tensors.end());
  }

  const Holder* target_;
  std::vector<Tensor> pending_;
  absl::flat_hash_map<std::pair<const void*, int64_t>, Tensor> seen_;
};

Status Holder::CheckMayHold(const Tensor& value) const {
  if (!HoldsTensors(value.dtype()) || !Search(this, value).FindsTarget()) return OkStatus();
  return errors::InvalidArgument(
      "the value leads back to the resource that is to hold it, which could then never be freed");
}

}  // namespace graphrun
