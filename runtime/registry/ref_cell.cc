#include "runtime/registry/ref_cell.h"

#include <utility>

#include "runtime/core/memory_space.h"
#include "runtime/registry/lending.h"

namespace graphrun {

StatusOr<Tensor*> RefCell::Value() {
  if (tensor_.IsInitialized()) return &tensor_;
  if (!bound_) return UninitializedError(*this);
  StatusOr<Tensor> value = bound_->Load();
  if (!value.ok()) return errors::WithContext(value.status(), "variable '", name, "'");
  tensor_ = *std::move(value);
  return &tensor_;
}

StatusOr<Tensor*> RefCell::ValueOn(Gpu* gpu) {
  TF_RETURN_IF_ERROR(Value().status());
  if (!IsIn(gpu, tensor_)) {
    TF_ASSIGN_OR_RETURN(tensor_, CopiedTo(gpu, tensor_));
  }
  return &tensor_;
}

Tensor RefCell::Assign(Tensor value, Constant::Loader reread) {
  MarkWritten();
  reread_ = std::move(reread);
  return std::exchange(tensor_, std::move(value));
}

void RefCell::AssignLater(Constant value) {
  Assign(Tensor());
  bound_ = std::move(value);
}

void RefCell::MarkWritten() {
  if (bound_) ++broken_bindings_;
  bound_.reset();
  reread_ = nullptr;
  version_.fetch_add(1, std::memory_order_release);
  if (counter_ != nullptr) ++*std::exchange(counter_, nullptr);
}

Constant RefCell::Bind(bool is_written_in_place) {
  if (bound_) return *bound_;
  if (is_written_in_place) tensor_ = Lend(tensor_);
  if (reread_ == nullptr || tensor_.gpu() != nullptr) {
    bound_.emplace(tensor_.dtype(), tensor_.shape(), Fingerprint::Unique(),
                   [value = tensor_] { return MovedTo(nullptr, value); });
    return *bound_;
  }
  bound_.emplace(std::exchange(tensor_, {}), Fingerprint::Unique(),
                 [reread = reread_, is_written_in_place]() -> StatusOr<Tensor> {
                   TF_ASSIGN_OR_RETURN(const Tensor value, reread());
                   return is_written_in_place ? Lend(value) : value;
                 });
  return *bound_;
}

Status UninitializedError(const RefCell& cell) {
  return errors::FailedPrecondition("variable '", cell.name,
                                    "' has no value; run its initialiser first, or restore it "
                                    "from a checkpoint");
}

}  // namespace graphrun
