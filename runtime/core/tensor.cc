#include "runtime/core/tensor.h"

#include <cstring>
#include <limits>
#include <new>

#include "runtime/core/allocator.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/gpu.h"
#include "runtime/core/limit_errors.h"
#include "runtime/core/object_buffer.h"

namespace graphrun {
namespace {

class BorrowedBuffer final : public TensorBuffer {
 public:
  BorrowedBuffer(const void* data, size_t bytes, std::shared_ptr<const void> owner)
      : TensorBuffer(const_cast<void*>(data), bytes, owner ? Kind::kBorrowed : Kind::kLent),
        owner_(std::move(owner)) {}

 private:
  std::shared_ptr<const void> owner_;
};

template <typename T>
Dims Widen(const Tensor& tensor) {
  const absl::Span<const T> values = tensor.values<T>();
  return Dims(values.begin(), values.end());
}

}  // namespace

StatusOr<size_t> Tensor::ByteSize(DataType dtype, const TensorShape& shape) {
  const int element_size = DataTypeSize(dtype);
  if (element_size == 0) return errors::InvalidArgument("a tensor cannot hold ", dtype);
  if (!shape.IsValid()) return shape.Validate();
  // Far beyond any machine, and low enough that rounding it up cannot overflow.
  constexpr int64_t kMaxBytes = std::numeric_limits<int64_t>::max() / 4;
  int64_t bytes = 0;
  if (__builtin_mul_overflow(shape.num_elements(), element_size, &bytes) || bytes > kMaxBytes) {
    return OutOfMemoryFor(dtype, shape);
  }
  return bytes;
}

StatusOr<Tensor> Tensor::Allocate(DataType dtype, const TensorShape& shape) {
  TF_ASSIGN_OR_RETURN(const size_t bytes, ByteSize(dtype, shape));
  if (bytes == 0) return Tensor(dtype, shape, BufferRef());
  BufferRef buffer = AllocateBuffer(HostAllocator(), bytes, TensorBuffer::Kind::kOwned);
  if (!buffer) return OutOfMemoryFor(dtype, shape);
  return Tensor(dtype, shape, ConstructElements(dtype, std::move(buffer), bytes));
}

Tensor::Tensor(DataType dtype, const TensorShape& shape) {
  StatusOr<Tensor> tensor = Allocate(dtype, shape);
  if (errors::IsResourceExhausted(tensor.status())) throw std::bad_alloc();
  if (!tensor.ok()) ThrowLogicError(std::string(tensor.status().message()));
  *this = *std::move(tensor);
}

Tensor::Tensor(DataType dtype, TensorShape shape, BufferRef buffer)
    : dtype_(dtype),
      shape_(std::move(shape)),
      buffer_(std::move(buffer)),
      data_(buffer_ ? buffer_->data() : nullptr) {}

Tensor Tensor::Borrow(DataType dtype, TensorShape shape, const void* data,
                      std::shared_ptr<const void> owner) {
  const size_t bytes = shape.num_elements() * DataTypeSize(dtype);
  if (bytes == 0) return {dtype, std::move(shape), BufferRef()};
  return {dtype, std::move(shape), BufferRef(new BorrowedBuffer(data, bytes, std::move(owner)))};
}

Tensor Tensor::Reshaped(TensorShape shape) const {
  CheckElementCount(shape.num_elements());
  Tensor result(dtype_, std::move(shape), buffer_);
  result.data_ = data_;
  return result;
}

bool Tensor::CopyFrom(const Tensor& other, const TensorShape& shape) {
  if (other.NumElements() != shape.num_elements()) return false;
  *this = other.Reshaped(shape);
  return true;
}

Tensor Tensor::Slice(int64_t start, int64_t limit) const {
  if (dims() == 0 || start < 0 || limit < start || limit > dim_size(0)) {
    ThrowLogicError(StrCat("rows [", start, ",", limit, ") of a tensor ", *this));
  }
  TensorShape shape = shape_;
  shape.set_dim(0, limit - start);
  if (shape.num_elements() == 0) return {dtype_, std::move(shape), BufferRef()};
  Tensor result(dtype_, std::move(shape), buffer_);
  result.data_ = static_cast<char*>(data_) + start * (TotalBytes() / dim_size(0));
  return result;
}

Tensor Tensor::SubSlice(int64_t row) const {
  const Tensor slice = Slice(row, row + 1);
  return slice.Reshaped(TensorShape(shape_.dim_sizes().subspan(1)));
}

StatusOr<Tensor> Tensor::DeepCopy() const try {
  if (gpu() == nullptr || NumElements() == 0) {
    TF_ASSIGN_OR_RETURN(Tensor copy, Allocate(dtype_, shape_));
    CopyElements(dtype_, data_, copy.data_, NumElements());
    return copy;
  }
  TF_ASSIGN_OR_RETURN(BufferRef buffer, AllocateGpuBuffer(gpu(), dtype_, shape_, TotalBytes()));
  const int step = DataTypeSize(dtype_);
  TF_RETURN_IF_ERROR(gpu()->Copy(data_, buffer->data(), step, {{NumElements(), step, step}}));
  return Tensor(dtype_, shape_, std::move(buffer));
} catch (...) {
  return errors::FromCurrentException();
}

std::string Tensor::DebugString() const {
  return IsInitialized() ? StrCat(dtype_, shape_) : "without a value";
}

void Tensor::ThrowWrongType(DataType wanted) const {
  ThrowLogicError(StrCat("a tensor ", *this, " was accessed as ", wanted));
}

void Tensor::CheckElementCount(int64_t count) const {
  if (count == NumElements()) return;
  ThrowLogicError(StrCat("a tensor ", *this, " was taken to have ", count, " elements"));
}

void Tensor::CheckView(size_t rank, DimsView sizes) const {
  if (sizes.size() != rank) {
    ThrowLogicError(StrCat("a tensor ", *this, " was accessed with rank ", rank));
  }
  CheckElementCount(TensorShape(sizes).num_elements());
}

Dims Tensor::KeepInnerDims(int rank) const {
  Dims sizes(rank, 1);
  for (int axis = 0; axis < dims(); ++axis) {
    sizes[std::max(0, axis + rank - dims())] *= dim_size(axis);
  }
  return sizes;
}

Dims Tensor::KeepOuterDims(int rank) const {
  Dims sizes(rank, 1);
  for (int axis = 0; axis < dims(); ++axis) sizes[std::min(axis, rank - 1)] *= dim_size(axis);
  return sizes;
}

void CopyElements(DataType dtype, const void* from, void* to, int64_t count) {
  if (count == 0) return;
  if (DataTypeCanUseMemcpy(dtype)) {
    std::memcpy(to, from, count * DataTypeSize(dtype));
    return;
  }
  VisitObjectType(dtype, [&]<typename T>(T*) {
    std::copy_n(static_cast<const T*>(from), count, static_cast<T*>(to));
  });
}

Status TensorShapeUtils::MakeShape(const Tensor& sizes, TensorShape* out) {
  if (sizes.dims() != 1 || !DataTypeIsInteger(sizes.dtype())) {
    return errors::InvalidArgument("a shape must be a vector of integers, not a tensor ", sizes);
  }
  return TensorShape::BuildTensorShape(IntegerValues(sizes), out);
}

Dims IntegerValues(const Tensor& tensor) {
  switch (tensor.dtype()) {
    case DT_INT8:
      return Widen<int8>(tensor);
    case DT_INT16:
      return Widen<int16>(tensor);
    case DT_INT32:
      return Widen<int32>(tensor);
    case DT_UINT8:
      return Widen<uint8>(tensor);
    case DT_UINT16:
      return Widen<uint16>(tensor);
    case DT_UINT32:
      return Widen<uint32>(tensor);
    case DT_UINT64:
      return Widen<uint64>(tensor);
    default:
      return Widen<int64>(tensor);
  }
}

}  // namespace graphrun
