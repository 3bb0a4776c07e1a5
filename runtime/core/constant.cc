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

Constant::Constant(Tensor tensor) {
  State state{tensor.dtype(), tensor.shape(), IdOf(tensor), nullptr};
  state.loader = [tensor = std::move(tensor)] { return tensor; };
  state_ = std::make_shared<State>(std::move(state));
}

Constant::Constant(DataType dtype, TensorShape shape, Fingerprint id, Loader loader)
    : state_(std::make_shared<State>(State{dtype, std::move(shape), id, std::move(loader)})) {}

}  // namespace graphrun
