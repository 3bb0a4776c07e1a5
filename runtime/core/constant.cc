#include "runtime/core/constant.h"

#include <utility>

namespace graphrun {
namespace {

// Identified by content where possible, so that plans which compute the same value share what they
// derive from it.
Fingerprint IdOf(const Tensor& tensor) {
  if (!DataTypeCanUseMemcpy(tensor.dtype())) return Fingerprint::Unique();
  Fingerprint id = Fingerprint().With(tensor.dtype());
  for (const int64_t size : tensor.shape().dim_sizes()) id = id.With(size);
  return id.With(tensor.tensor_data());
}

}  // namespace

Constant::Constant() : Constant(Tensor(DT_FLOAT, {0})) {}

Constant::Constant(Tensor tensor)
    : Constant(tensor.dtype(), tensor.shape(), IdOf(tensor), [tensor] { return tensor; }) {}

Constant::Constant(DataType dtype, TensorShape shape, Fingerprint id, Loader loader, Source source)
    : state_(new State{dtype, std::move(shape), id, std::move(loader), source}) {}

StatusOr<Tensor> Constant::Load() const {
  TF_ASSIGN_OR_RETURN(const Tensor tensor, LoadOnce());
  if (state_->source == Source::kMemory) return tensor;
  const std::lock_guard lock(state_->mutex);
  if (!state_->kept.IsInitialized()) state_->kept = tensor;
  return state_->kept;
}

StatusOr<Tensor> Constant::LoadOnce() const {
  if (state_->source == Source::kFile) {
    const std::lock_guard lock(state_->mutex);
    if (state_->kept.IsInitialized()) return state_->kept;
  }
  return state_->loader();
}

}  // namespace graphrun
