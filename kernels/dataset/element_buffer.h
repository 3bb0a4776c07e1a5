// The elements that a dataset holds on to, within the limit on memory.
#ifndef GRAPHRUN_KERNELS_DATASET_ELEMENT_BUFFER_H_
#define GRAPHRUN_KERNELS_DATASET_ELEMENT_BUFFER_H_

#include <deque>

#include "kernels/dataset/dataset.h"

namespace graphrun::datasets {

// Memory that a dataset keeps outside the elements of tensors. The charges of the whole process
// together stay within the limit. One ends with its object.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  MemoryCharge(MemoryCharge&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
  ~MemoryCharge() { Remove(bytes_); }

  // What holding a tensor takes: its header, and the characters of its strings.
  static int64_t For(const Tensor& tensor);

  Status Add(int64_t bytes);
  void Remove(int64_t bytes);

 private:
  int64_t bytes_ = 0;
};

// A queue of elements that have `width` components.
class ElementBuffer {
 public:
  explicit ElementBuffer(size_t width)
      : width_(std::max<int64_t>(static_cast<int64_t>(width), 1)) {}

  int64_t size() const { return std::ssize(tensors_) / width_; }
  bool empty() const { return tensors_.empty(); }
  int64_t width() const { return width_; }
  const Tensor& at(int64_t index, int64_t component) const {
    return tensors_[index * width_ + component];
  }

  void CopyTo(int64_t index, Element* element) const;
  void Swap(int64_t index, int64_t other);

  // Takes the tensors out of `element`.
  Status Push(Element* element);
  void PopFront(Element* element);

  // Leaves it empty.
  void Recycle(BufferPool* buffers);

  // Gives each component a first axis along which the elements lie. There must be some.
  Status Stack(BufferPool* buffers, Element* stacked) const;

 private:
  int64_t width_;
  std::deque<Tensor> tensors_;
  MemoryCharge charge_;
};

// Reads the elements of a buffer that no longer changes.
class BufferIterator final : public Iterator {
 public:
  explicit BufferIterator(std::shared_ptr<const ElementBuffer> elements)
      : elements_(std::move(elements)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override;

 private:
  std::shared_ptr<const ElementBuffer> elements_;
  int64_t next_ = 0;
};

// The `elements` have the types of `spec`.
DatasetPtr DatasetOfElements(NodeInfoPtr node, ElementSpec spec, ElementBuffer elements);

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_ELEMENT_BUFFER_H_
