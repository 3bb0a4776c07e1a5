// The array behind the TensorArray ops: each element is written once, and then read.
#ifndef GRAPHRUN_KERNELS_CONTROL_TENSOR_ARRAY_H_
#define GRAPHRUN_KERNELS_CONTROL_TENSOR_ARRAY_H_

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "runtime/core/buffer_pool.h"
#include "runtime/registry/lending.h"

namespace graphrun {

// Takes memory for the elements that are in use, whatever its size. Not thread-safe.
class TensorArray final : public TensorContainer {
 public:
  static constexpr std::string_view kKind = "TensorArray";

  struct Options {
    DataType dtype = DT_INVALID;
    PartialTensorShape element_shape;
    bool dynamic_size = false;
    bool clear_after_read = true;
    bool identical_element_shapes = false;
  };

  TensorArray(int64_t size, Options options) : size_(size), options_(std::move(options)) {}

  int64_t size() const { return size_; }
  const PartialTensorShape& element_shape() const { return options_.element_shape; }

  // Every op starts with one of these.
  Status CheckIsOpen() const;
  Status CheckHolds(DataType dtype) const;

  Status RefineElementShape(const PartialTensorShape& shape);

  // In an array of gradients, writes to one index add up.
  Status Write(int64_t index, const Tensor& value);

  // An element that was never written reads as zeros, if its shape is known.
  StatusOr<Tensor> Read(int64_t index, BufferPool* buffers);

  // Before all elements are written at once. Fails unless that many fit exactly, or the array can
  // grow to it.
  Status ExpectWhole(int64_t count);

  // The number of elements to read all at once. An array of gradients has as many as were written
  // at once to its original.
  int64_t whole_size() const { return is_gradient_ ? written_at_once_.value_or(size_) : size_; }

  // The array of gradients for this `source`, which is made on first use. Its elements have
  // `prefix` before the shapes of these.
  StatusOr<std::shared_ptr<TensorArray>> Gradient(const std::string& source, DimsView prefix);

  void Close();

 private:
  struct Element {
    Tensor value;
    std::optional<TensorShape> shape;  // Outlasts the value. A gradient has it from the start.
    bool was_read = false;
  };

  Contents contents() override;
  std::vector<Tensor> Held() const override;

  int64_t size_;
  Options options_;
  absl::flat_hash_map<int64_t, Element> elements_;
  std::optional<int64_t> written_at_once_;
  std::map<std::string, std::shared_ptr<TensorArray>> gradients_;
  bool is_gradient_ = false;
  bool has_sums_ = false;
  bool is_closed_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CONTROL_TENSOR_ARRAY_H_
