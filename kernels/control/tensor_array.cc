#include "kernels/control/tensor_array.h"

#include <limits>

#include "kernels/control/tensor_sequence.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun {
namespace {

Dims Joined(DimsView prefix, DimsView sizes) {
  Dims joined(prefix.begin(), prefix.end());
  joined.insert(joined.end(), sizes.begin(), sizes.end());
  return joined;
}

}  // namespace

Status TensorArray::CheckIsOpen() const {
  return is_closed_ ? errors::InvalidArgument("the TensorArray has been closed") : OkStatus();
}

Status TensorArray::CheckHolds(DataType dtype) const {
  if (dtype == options_.dtype) return CheckIsOpen();
  return errors::InvalidArgument("the TensorArray holds ", options_.dtype, ", not ", dtype);
}

Status TensorArray::RefineElementShape(const PartialTensorShape& shape) {
  return MergeElementShape(shape, &options_.element_shape);
}

Status TensorArray::Write(int64_t index, const Tensor& value) {
  const int64_t limit = options_.dynamic_size ? std::numeric_limits<int32>::max() : size_;
  if (index < 0 || index >= limit) {
    return errors::InvalidArgument("cannot write to index ", index, " of a TensorArray of size ",
                                   size_);
  }
  TF_RETURN_IF_ERROR(CheckElementShape(options_.element_shape, value.shape()));
  if (options_.identical_element_shapes) options_.element_shape = value.shape();
  size_ = std::max(size_, index + 1);

  Element& element = elements_[index];
  if (element.was_read || (element.shape && !is_gradient_)) {
    return errors::InvalidArgument("cannot write to index ", index,
                                   " of the TensorArray: it has been ",
                                   element.was_read ? "read" : "written", " already");
  }
  if (element.shape) TF_RETURN_IF_ERROR(CheckElementShape(*element.shape, value.shape()));
  element.shape = value.shape();
  Tensor total = value;
  if (element.value.IsInitialized()) {
    has_sums_ = true;
    TF_ASSIGN_OR_RETURN(total, AddTensors(element.value, value));
  }
  TF_ASSIGN_OR_RETURN(element.value, Admit(total));
  return OkStatus();
}

StatusOr<Tensor> TensorArray::Read(int64_t index, BufferPool* buffers) {
  if (index < 0 || index >= size_) {
    return errors::InvalidArgument("cannot read index ", index, " of a TensorArray of size ",
                                   size_);
  }
  Element& element = elements_[index];
  if (element.was_read && options_.clear_after_read) {
    return errors::InvalidArgument("index ", index,
                                   " of the TensorArray was cleared when it was first "
                                   "read; to read it twice, set clear_after_read to false");
  }
  if (!element.value.IsInitialized()) {
    TensorShape shape;
    if (!(element.shape ? *element.shape : options_.element_shape).AsTensorShape(&shape)) {
      return errors::InvalidArgument("index ", index,
                                     " of the TensorArray has not been written, and "
                                     "the element shape ",
                                     options_.element_shape,
                                     " is not defined enough to give zeros instead");
    }
    TF_RETURN_IF_ERROR(AllocateZeros(buffers, options_.dtype, shape, &element.value));
  }
  element.was_read = true;
  return options_.clear_after_read ? std::exchange(element.value, {}) : element.value;
}

Status TensorArray::ExpectWhole(int64_t count) {
  if (options_.dynamic_size) size_ = std::max(size_, count);
  if (count != size_) {
    return errors::InvalidArgument("the value has ", count, " parts, but the TensorArray has size ",
                                   size_);
  }
  if (!is_gradient_) written_at_once_ = count;
  return OkStatus();
}

StatusOr<std::shared_ptr<TensorArray>> TensorArray::Gradient(const std::string& source,
                                                             DimsView prefix) {
  if (has_sums_) {
    return errors::InvalidArgument("a TensorArray in which writes were added up has no gradient");
  }
  options_.dynamic_size = false;
  std::shared_ptr<TensorArray>& gradient = gradients_[source];
  if (gradient != nullptr) return gradient;

  Options options{.dtype = options_.dtype,
                  .identical_element_shapes = options_.identical_element_shapes};
  if (!options_.element_shape.unknown_rank()) {
    options.element_shape = PartialTensorShape(Joined(prefix, options_.element_shape.dim_sizes()));
  }
  gradient = std::make_shared<TensorArray>(size_, std::move(options));
  TF_RETURN_IF_ERROR(CheckMayHold(MakeHandle(gradient, "", source)));
  if (outlives_run()) gradient->OutliveRun();
  gradient->is_gradient_ = true;
  gradient->written_at_once_ = written_at_once_;
  for (const auto& [index, element] : elements_) {
    if (!element.shape) continue;
    gradient->elements_[index].shape = TensorShape(Joined(prefix, element.shape->dim_sizes()));
  }
  return gradient;
}

TensorContainer::Contents TensorArray::contents() {
  Contents all;
  for (auto& [index, element] : elements_) all.tensors.push_back(&element.value);
  for (const auto& [source, gradient] : gradients_) all.containers.push_back(gradient.get());
  return all;
}

std::vector<Tensor> TensorArray::Held() const {
  std::vector<Tensor> held;
  if (!HoldsTensors(options_.dtype)) return held;
  for (const auto& [index, element] : elements_) held.push_back(element.value);
  for (const auto& [source, gradient] : gradients_)
    held.push_back(MakeHandle(gradient, "", source));
  return held;
}

void TensorArray::Close() {
  elements_.clear();
  is_closed_ = true;
}

}  // namespace graphrun
