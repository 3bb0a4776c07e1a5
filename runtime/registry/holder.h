// A handle keeps its resource alive. So a resource that held its own handle, directly or by way of
// others, would never be freed, and each refuses a value that would close such a circle.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_HOLDER_H_
#define GRAPHRUN_RUNTIME_REGISTRY_HOLDER_H_

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun {

// Whether elements of this dtype can refer to further tensors.
inline bool HoldsTensors(DataType dtype) { return dtype == DT_VARIANT || dtype == DT_RESOURCE; }

// A base of each resource that keeps tensors of any dtype. A variant that cannot be split into
// parts shows what it keeps by being a HolderPtr.
class Holder {
 public:
  virtual ~Holder() = default;

  // Call it before keeping `value`, while holding no resource's lock.
  Status CheckMayHold(const Tensor& value) const;

 private:
  class Search;

  // At least those that are handles or variants.
  virtual std::vector<Tensor> Held() const = 0;

  // Until some holder has had its handle, no other can lead to this one.
  mutable std::atomic<bool> was_held_ = false;
};

using HolderPtr = std::shared_ptr<const Holder>;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_HOLDER_H_
