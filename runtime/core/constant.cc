#include "runtime/core/constant.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/core/allocator.h"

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

// Weights leave holes all over the heap, which their packed forms are slightly too large for.
void CountDiscarded(size_t bytes) {
  constexpr size_t kBytesWorthReturning = size_t{4} << 20;
  static std::atomic<size_t> discarded = 0;
  if ((discarded += bytes) < kBytesWorthReturning) return;
  discarded = 0;
  ReturnFreeMemoryToSystem();
}

}  // namespace

Constant::Constant() : Constant(Tensor(DT_FLOAT, {0})) {}

Constant::Constant(Tensor tensor)
    : Constant(tensor.dtype(), tensor.shape(), IdOf(tensor), [tensor] { return tensor; }) {}

Constant::Constant(DataType dtype, TensorShape shape, Fingerprint id, Loader loader, Source source,
                   PieceLoader piece_loader)
    : state_(new State{dtype, std::move(shape), id, std::move(loader), source,
                       std::move(piece_loader)}) {}

Constant::Constant(Tensor value, Fingerprint id, Loader reread)
    : Constant(value.dtype(), value.shape(), id, std::move(reread), Source::kFile) {
  state_->kept = std::move(value);
  state_->is_discardable = true;
}

Constant Constant::Reshaped(const TensorShape& shape) const {
  if (state_->original != nullptr) return state_->original->Reshaped(shape);
  if (shape == state_->shape) return *this;
  Fingerprint key = id().With("reshaped");
  for (const int64_t size : shape.dim_sizes()) key = key.With(size);
  Constant reshaped(dtype(), shape, key, nullptr);
  reshaped.state_->original = std::make_shared<const Constant>(*this);
  return reshaped;
}

StatusOr<Tensor> Constant::Load() const {
  if (state_->original != nullptr) {
    TF_ASSIGN_OR_RETURN(const Tensor tensor, state_->original->Load());
    return tensor.Reshaped(shape());
  }
  TF_ASSIGN_OR_RETURN(const Tensor tensor, LoadOnce());
  if (state_->source == Source::kMemory) return tensor;
  const std::lock_guard lock(state_->mutex);
  if (!state_->kept.IsInitialized()) state_->kept = tensor;
  state_->is_discardable = false;
  return state_->kept;
}

StatusOr<Tensor> Constant::LoadOnce() const {
  if (state_->original != nullptr) {
    TF_ASSIGN_OR_RETURN(const Tensor tensor, state_->original->LoadOnce());
    return tensor.Reshaped(shape());
  }
  if (state_->source == Source::kFile) {
    const std::lock_guard lock(state_->mutex);
    if (state_->kept.IsInitialized()) return state_->kept;
  }
  return state_->loader();
}

Status Constant::ForEachPiece(int64_t unit, PieceVisitor visit) const {
  if (state_->original != nullptr) return state_->original->ForEachPiece(unit, visit);
  const auto is_in_memory = [this] {
    const std::lock_guard lock(state_->mutex);
    return state_->kept.IsInitialized();
  };
  if (state_->piece_loader != nullptr && !is_in_memory()) {
    constexpr int64_t kPieceElements = 1 << 17;  // They stay in the cache.
    const int64_t elements = std::max<int64_t>(kPieceElements / unit, 1) * unit;
    const Status status = state_->piece_loader(elements, visit);
    CountDiscarded(std::min(elements, shape().num_elements()) * DataTypeSize(dtype()));
    return status;
  }
  TF_ASSIGN_OR_RETURN(const Tensor whole, LoadOnce());
  visit(0, whole.Reshaped({whole.NumElements()}));
  return OkStatus();
}

void Constant::Discard() const {
  if (state_->original != nullptr) return state_->original->Discard();
  {
    const std::lock_guard lock(state_->mutex);
    if (!state_->is_discardable) return;
    BufferRef buffer = state_->kept.Release();
    if (!buffer.IsUnique()) {
      state_->kept = Tensor(dtype(), shape(), std::move(buffer));
      return;
    }
    state_->is_discardable = false;
  }
  CountDiscarded(shape().num_elements() * DataTypeSize(dtype()));
}

}  // namespace graphrun
