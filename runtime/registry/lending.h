// Memory that a run may read but not keep, such as that of its feeds. Nothing is copied while a
// value stays within the run. Whatever lets one outlive the run passes it through Kept.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_LENDING_H_
#define GRAPHRUN_RUNTIME_REGISTRY_LENDING_H_

#include <vector>

#include "runtime/core/opaque_types.h"
#include "runtime/core/tensor.h"
#include "runtime/registry/holder.h"

namespace graphrun {

// The same elements, which it keeps alive, marked as ones that their owner may overwrite later.
Tensor Lend(const Tensor& tensor);

// The same value without lent memory, be that its own or within the lists, optionals, TensorArrays
// and the like that it holds. All else stays shared.
StatusOr<Tensor> Kept(const Tensor& value);

// A resource that holds on to the tensors that it is given. It usually ends with the run, and
// outlives that once its handle has been through Kept. Not thread-safe.
class TensorContainer : public Resource, public Holder {
 public:
  struct Contents {
    std::vector<Tensor*> tensors;
    std::vector<TensorContainer*> containers;
  };

  // Nothing if it outlives the run already. Otherwise the caller must make the contents do so too.
  Contents OutliveRun() { return std::exchange(outlives_run_, true) ? Contents() : contents(); }

 protected:
  bool outlives_run() const { return outlives_run_; }

  // What to hold in place of `value`.
  StatusOr<Tensor> Admit(const Tensor& value) const {
    TF_RETURN_IF_ERROR(CheckMayHold(value));
    if (outlives_run_) return Kept(value);
    return value;
  }

 private:
  virtual Contents contents() = 0;

  bool outlives_run_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_LENDING_H_
