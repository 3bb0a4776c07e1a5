// The value of a variable, and the count of its changes.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_REF_CELL_H_
#define GRAPHRUN_RUNTIME_REGISTRY_REF_CELL_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/core/constant.h"

namespace graphrun {

// Raised whenever a variable of the session changes that some plan relies on.
using WriteCounter = std::atomic<uint64_t>;

// What a Ref(...) edge points to, and what a resource variable holds. It has no value until it is
// assigned. All functions but version() need `mutex`.
class RefCell {
 public:
  RefCell(std::string name, PartialTensorShape initial_shape)
      : name(std::move(name)), initial_shape(std::move(initial_shape)) {}

  bool has_value() const { return tensor_.IsInitialized() || bound_.has_value(); }
  const TensorShape& shape() const { return bound_ ? bound_->shape() : tensor_.shape(); }

  // The value, moved to the GPU or else the host: a variable lives where it was last used.
  // FAILED_PRECONDITION if there is none. Whoever writes to it calls MarkWritten.
  StatusOr<Tensor*> ValueOn(Gpu* gpu);

  // The same, wherever it is.
  StatusOr<Tensor*> Value();

  // Gives the old value, if that was in memory. `reread` may be null; see runtime/core/reread.h.
  Tensor Assign(Tensor value, Constant::Loader reread = nullptr);

  // For a resource variable. The value is loaded when it is read, unless only plans bind it.
  void AssignLater(Constant value);

  // After a write in place, or before one for which the lock is held.
  void MarkWritten();

  // Every write raises it.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // The next write will raise `counter`.
  void Watch(std::shared_ptr<WriteCounter> counter) { counter_ = std::move(counter); }

  // The present value, which there must be, for plans to rely on until the version changes. With
  // `is_written_in_place` they read it where writers will, as any reader of a ref does.
  Constant Bind(bool is_written_in_place);

  // How often a write has ended a binding.
  int broken_bindings() const { return broken_bindings_; }

  const std::string name;
  const PartialTensorShape initial_shape;  // What a first, validated assignment must fit.
  std::mutex mutex;

 private:
  Tensor tensor_;  // Without a value while `bound_` alone has it.
  Constant::Loader reread_;
  std::optional<Constant> bound_;
  std::shared_ptr<WriteCounter> counter_;
  std::atomic<uint64_t> version_ = 0;
  int broken_bindings_ = 0;
};

// FAILED_PRECONDITION, for reading a variable that has no value.
Status UninitializedError(const RefCell& cell);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_REF_CELL_H_
