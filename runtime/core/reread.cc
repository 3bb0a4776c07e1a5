#include "runtime/core/reread.h"

#include <utility>

namespace graphrun {
namespace {

struct RereadableBuffer final : TensorBuffer {
  RereadableBuffer(const Tensor& value, Constant::Loader reread)
      : TensorBuffer(value.data(), value.TotalBytes(), Kind::kBorrowed),
        value(value),
        reread(std::move(reread)) {}

  Tensor value;
  Constant::Loader reread;
};

}  // namespace

Tensor Rereadable(Tensor value, Constant::Loader reread) {
  return {value.dtype(), value.shape(), BufferRef(new RereadableBuffer(value, std::move(reread)))};
}

Constant::Loader RereaderOf(const Tensor& value) {
  const BufferRef buffer = Tensor(value).Release();
  const auto* const source = dynamic_cast<const RereadableBuffer*>(buffer.get());
  const bool is_whole = source != nullptr && value.dtype() == source->value.dtype() &&
                        value.IsSameSize(source->value);
  return is_whole ? source->reread : nullptr;
}

}  // namespace graphrun
