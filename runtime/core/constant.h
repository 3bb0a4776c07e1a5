// An immutable tensor value that takes no memory until someone needs its elements.
#ifndef GRAPHRUN_RUNTIME_CORE_CONSTANT_H_
#define GRAPHRUN_RUNTIME_CORE_CONSTANT_H_

#include <functional>
#include <memory>

#include "runtime/core/fingerprint.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// The value of a tensor attr. Weights that are only ever used in a packed form, and constants that
// no run needs, stay in the model file. Copies are cheap, and every member is thread-safe.
class Constant {
 public:
  using Loader = std::function<StatusOr<Tensor>()>;

  // An empty float vector.
  Constant();

  // Nobody may write to `tensor` afterwards.
  explicit Constant(Tensor tensor);

  // `loader` gives the same value, of this dtype and shape, at every call. Constants with the same
  // `id` must have the same value.
  Constant(DataType dtype, TensorShape shape, Fingerprint id, Loader loader);

  DataType dtype() const { return state_->dtype; }
  const TensorShape& shape() const { return state_->shape; }

  // The key under which forms of this value are cached.
  const Fingerprint& id() const { return state_->id; }

  // The elements, not to be written. Each call may decode them anew, so keep the result.
  StatusOr<Tensor> Load() const { return state_->loader(); }

 private:
  struct State {
    DataType dtype;
    TensorShape shape;
    Fingerprint id;
    Loader loader;
  };

  std::shared_ptr<const State> state_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_CONSTANT_H_
