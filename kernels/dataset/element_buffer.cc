#include "kernels/dataset/element_buffer.h"

#include <atomic>

#include "kernels/elements.h"
#include "runtime/core/limit_errors.h"

namespace graphrun::datasets {
namespace {

std::atomic<int64_t> all_charged_bytes = 0;

}  // namespace

int64_t MemoryCharge::For(const Tensor& tensor) {
  constexpr int64_t kBufferHeader = 128;
  int64_t bytes = int64_t{sizeof(Tensor)} + kBufferHeader;
  if (tensor.dtype() != DT_STRING) return bytes;
  for (const tstring& text : tensor.values<tstring>()) bytes += std::ssize(text);
  return bytes;
}

Status MemoryCharge::Add(int64_t bytes) {
  bytes_ += bytes;
  if ((all_charged_bytes += bytes) <= GetLimit(Limit::kMemory)) return OkStatus();
  Remove(bytes);
  return LimitExceeded(Limit::kMemory, "out of memory for the elements that datasets hold");
}

void MemoryCharge::Remove(int64_t bytes) {
  bytes_ -= bytes;
  all_charged_bytes -= bytes;
}

void ElementBuffer::CopyTo(int64_t index, Element* element) const {
  element->clear();
  for (int64_t i = 0; i < width_; ++i) element->push_back(at(index, i));
}

void ElementBuffer::Swap(int64_t index, int64_t other) {
  for (int64_t i = 0; i < width_ && index != other; ++i)
    std::swap(tensors_[index * width_ + i], tensors_[other * width_ + i]);
}

Status ElementBuffer::Push(Element* element) {
  int64_t bytes = 0;
  for (const Tensor& tensor : *element) bytes += MemoryCharge::For(tensor);
  TF_RETURN_IF_ERROR(charge_.Add(bytes));
  // In one step, so that a failed allocation leaves no part of an element behind.
  tensors_.resize(tensors_.size() + width_);
  std::ranges::move(*element, tensors_.end() - width_);
  element->clear();
  return OkStatus();
}

void ElementBuffer::PopFront(Element* element) {
  element->resize(width_);
  for (Tensor& tensor : *element) {
    tensor = std::move(tensors_.front());
    tensors_.pop_front();
    charge_.Remove(MemoryCharge::For(tensor));
  }
}

void ElementBuffer::Recycle(BufferPool* buffers) {
  int64_t bytes = 0;
  for (Tensor& tensor : tensors_) {
    bytes += MemoryCharge::For(tensor);
    buffers->Recycle(&tensor);
  }
  tensors_.clear();
  charge_.Remove(bytes);
}

Status ElementBuffer::Stack(BufferPool* buffers, Element* stacked) const {
  const int64_t count = size();
  stacked->resize(width_);
  for (int64_t component = 0; component < width_; ++component) {
    const Tensor& first = at(0, component);
    TensorShape shape = first.shape();
    shape.InsertDim(0, count);
    Tensor* const batch = &(*stacked)[component];
    TF_RETURN_IF_ERROR(buffers->Allocate(first.dtype(), shape, batch));
    for (int64_t i = 0; i < count; ++i) {
      const Tensor& row = at(i, component);
      if (!row.IsSameSize(first)) {
        return errors::InvalidArgument(
            "cannot batch tensors of different shapes: component ", component, " is ",
            first.shape(), " in the first element and ", row.shape(), " in element ", i);
      }
      CopyRun(row, 0, batch, i * row.NumElements(), row.NumElements());
    }
  }
  return OkStatus();
}

StatusOr<bool> BufferIterator::Next(Pull& /*pull*/, Element* element) {
  if (next_ == elements_->size()) return false;
  elements_->CopyTo(next_++, element);
  return true;
}

DatasetPtr DatasetOfElements(NodeInfoPtr node, ElementSpec spec, ElementBuffer elements) {
  const int64_t count = elements.size();
  return NewDataset<BufferIterator>(std::move(node), std::move(spec), count, 1, /*sources=*/{},
                                    std::make_shared<const ElementBuffer>(std::move(elements)));
}

}  // namespace graphrun::datasets
