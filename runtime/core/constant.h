// An immutable tensor value that takes no memory until someone needs its elements.
#ifndef GRAPHRUN_RUNTIME_CORE_CONSTANT_H_
#define GRAPHRUN_RUNTIME_CORE_CONSTANT_H_

#include <functional>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "runtime/core/fingerprint.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// The value of a tensor attr. Weights that are only ever used in a packed form, and constants that
// no run needs, stay in the model file. Copies are cheap, and every member is thread-safe.
class Constant {
 public:
  using Loader = std::function<StatusOr<Tensor>()>;

  // Gets the position of a piece's first element, and the piece as a vector.
  using PieceVisitor = absl::FunctionRef<void(int64_t first, const Tensor& piece)>;

  // Visits the value in order, so many elements at a time. An error may come after the last piece.
  using PieceLoader = std::function<Status(int64_t elements, PieceVisitor visit)>;

  // An empty float vector.
  Constant();

  // Nobody may write to `tensor` afterwards.
  explicit Constant(Tensor tensor);

  // kFile is a source that may be gone by the next time, so Load keeps what it has read.
  enum class Source { kMemory, kFile };

  // `loader` gives the same value, of this dtype and shape, at every call, or else an error.
  // Constants with the same `id` must have the same value. `piece_loader` may be null.
  Constant(DataType dtype, TensorShape shape, Fingerprint id, Loader loader,
           Source source = Source::kMemory, PieceLoader piece_loader = nullptr);

  // `value` is in memory until Discard, after which `reread` is the source, as for kFile.
  Constant(Tensor value, Fingerprint id, Loader reread);

  // The same elements under a shape with as many. It loads nothing.
  Constant Reshaped(const TensorShape& shape) const;

  DataType dtype() const { return state_->dtype; }
  const TensorShape& shape() const { return state_->shape; }

  // The key under which forms of this value are cached.
  const Fingerprint& id() const { return state_->id; }

  // The elements, not to be written. Each call may decode them anew, so keep the result.
  StatusOr<Tensor> Load() const;

  // The same, but nothing more is kept. For a caller that stores the value in another form.
  StatusOr<Tensor> LoadOnce() const;

  // As LoadOnce, but where the source allows, without all of it in memory at a time. Each piece
  // but the last has a multiple of `unit` elements. After an error, all pieces are void.
  Status ForEachPiece(int64_t unit, PieceVisitor visit) const;

  // Says that another form now stands in for the elements. They leave memory if they can be read
  // again, nothing shares them and Load has not been called.
  void Discard() const;

 private:
  struct State {
    DataType dtype;
    TensorShape shape;
    Fingerprint id;
    Loader loader;
    Source source;
    PieceLoader piece_loader;
    std::mutex mutex;
    Tensor kept;
    bool is_discardable = false;
    std::shared_ptr<const Constant> original;  // Of one that is reshaped.
  };

  std::shared_ptr<State> state_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_CONSTANT_H_
