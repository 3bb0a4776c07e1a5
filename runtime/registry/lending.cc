#include "runtime/registry/lending.h"

#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "runtime/core/machine.h"
#include "runtime/registry/variant_parts.h"

namespace graphrun {
namespace {

class LentBuffer final : public TensorBuffer {
 public:
  explicit LentBuffer(const Tensor& owner)
      : TensorBuffer(owner.data(), owner.TotalBytes(), Kind::kLent, owner.gpu()), owner_(owner) {}

 private:
  Tensor owner_;
};

class Keeper {
 public:
  StatusOr<Tensor> KeepAll(const Tensor& value) && {
    TF_ASSIGN_OR_RETURN(Tensor kept, Keep(value));
    // Not by recursion, since a loop can put each handle into the next container.
    while (!pending_.empty()) {
      const TensorContainer::Contents contents = pending_.back()->OutliveRun();
      pending_.pop_back();
      pending_.insert(pending_.end(), contents.containers.begin(), contents.containers.end());
      for (Tensor* tensor : contents.tensors) {
        TF_ASSIGN_OR_RETURN(*tensor, Keep(*tensor));
      }
    }
    return kept;
  }

 private:
  struct Visit {
    Tensor original;  // Holding it stops its address from being used again.
    Tensor kept;
  };

  // A list may hold one tensor any number of times, and at each level of nesting.
  StatusOr<Tensor> Keep(const Tensor& value) {
    if (!value.IsLent() && !HoldsTensors(value.dtype())) return value;
    const std::tuple key(value.data(), value.dtype(), value.NumElements());
    if (const auto found = visits_.find(key); found != visits_.end()) {
      return found->second.kept.Reshaped(value.shape());
    }
    TF_ASSIGN_OR_RETURN(Tensor kept, value.IsLent() ? value.DeepCopy() : value);
    if (value.dtype() == DT_RESOURCE) FindContainers(value);
    for (int64_t i = 0; value.dtype() == DT_VARIANT && i < value.NumElements(); ++i) {
      Variant replacement;
      TF_RETURN_IF_ERROR(KeepParts(value.data<Variant>()[i], &replacement));
      if (replacement.is_empty()) continue;
      if (kept.data() == value.data()) {
        TF_ASSIGN_OR_RETURN(kept, value.DeepCopy());
      }
      kept.data<Variant>()[i] = std::move(replacement);
    }
    visits_.try_emplace(key, Visit{value, kept});
    return kept;
  }

  // Leaves `replacement` alone if the variant can stay as it is.
  Status KeepParts(const Variant& variant, Variant* replacement) {
    TF_RETURN_IF_ERROR(CheckStackSpace());
    StatusOr<VariantParts> parts = SplitVariant(variant);
    // What cannot be taken apart is still a value that can be passed on.
    if (!parts.ok()) return OkStatus();
    bool has_changed = false;
    for (Tensor& part : parts->tensors) {
      TF_ASSIGN_OR_RETURN(Tensor kept, Keep(part));
      has_changed |= kept.data() != part.data();
      part = std::move(kept);
    }
    if (!has_changed) return OkStatus();
    TF_ASSIGN_OR_RETURN(*replacement, JoinVariant(*parts));
    return OkStatus();
  }

  void FindContainers(const Tensor& handles) {
    for (const ResourceHandle& handle : handles.values<ResourceHandle>()) {
      auto* const container = dynamic_cast<TensorContainer*>(handle.resource());
      if (container != nullptr) pending_.push_back(container);
    }
  }

  absl::flat_hash_map<std::tuple<void*, DataType, int64_t>, Visit> visits_;
  std::vector<TensorContainer*> pending_;
};

}  // namespace

Tensor Lend(const Tensor& tensor) {
  if (tensor.IsLent() || tensor.data() == nullptr) return tensor;
  return {tensor.dtype(), tensor.shape(), BufferRef(new LentBuffer(tensor))};
}

StatusOr<Tensor> Kept(const Tensor& value) {
  if (HoldsTensors(value.dtype())) return Keeper().KeepAll(value);
  return value.IsLent() ? value.DeepCopy() : value;
}

}  // namespace graphrun
