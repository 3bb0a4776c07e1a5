// A form of some weights that is made when it is first needed, unless a WeightCache has it.
#ifndef GRAPHRUN_KERNELS_LAZY_WEIGHTS_H_
#define GRAPHRUN_KERNELS_LAZY_WEIGHTS_H_

#include <atomic>
#include <mutex>

#include "runtime/core/weight_cache.h"

namespace graphrun {

// Thread-safe.
class LazyWeights {
 public:
  LazyWeights(WeightCache* cache, const Fingerprint& key) : cache_(cache), key_(key) {}

  // The form lasts as long as this object.
  StatusOr<const Tensor*> Get(absl::FunctionRef<StatusOr<Tensor>()> make) {
    if (const Tensor* const ready = ready_.load(std::memory_order_acquire)) return ready;
    const std::lock_guard lock(making_);
    if (form_ == nullptr) {
      TF_ASSIGN_OR_RETURN(form_, cache_->FindOrCreate(key_, make));
      ready_.store(form_.get(), std::memory_order_release);
    }
    return form_.get();
  }

 private:
  WeightCache* cache_;
  Fingerprint key_;
  std::mutex making_;
  SharedTensor form_;
  std::atomic<const Tensor*> ready_ = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_LAZY_WEIGHTS_H_
