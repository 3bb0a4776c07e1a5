// The buffers of strings, resource handles and variants, which have constructors and destructors.
#ifndef GRAPHRUN_RUNTIME_CORE_OBJECT_BUFFER_H_
#define GRAPHRUN_RUNTIME_CORE_OBJECT_BUFFER_H_

#include <memory>

#include "runtime/core/data_type.h"
#include "runtime/core/opaque_types.h"
#include "runtime/core/tensor_buffer.h"

namespace graphrun {

// Calls `visit` with a null pointer to the C++ type of a dtype that cannot be copied as bytes.
template <typename Visit>
auto VisitObjectType(DataType dtype, Visit visit) {
  if (dtype == DT_STRING) return visit(static_cast<tstring*>(nullptr));
  if (dtype == DT_RESOURCE) return visit(static_cast<ResourceHandle*>(nullptr));
  return visit(static_cast<Variant*>(nullptr));
}

// Keeps objects alive in the first `bytes` of another buffer, which can then serve again.
class ObjectBuffer final : public TensorBuffer {
 public:
  ObjectBuffer(DataType dtype, BufferRef memory, size_t bytes)
      : TensorBuffer(memory->data(), bytes, Kind::kOwned),
        dtype_(dtype),
        memory_(std::move(memory)) {
    VisitObjectType(dtype_, [this]<typename T>(T*) {
      std::uninitialized_default_construct_n(static_cast<T*>(data()), size() / sizeof(T));
    });
  }

  ~ObjectBuffer() override;

  const BufferRef& memory() const { return memory_; }

 private:
  DataType dtype_;
  BufferRef memory_;
};

// What a tensor of this dtype takes as its buffer, given raw memory.
inline BufferRef ConstructElements(DataType dtype, BufferRef memory, size_t bytes) {
  if (DataTypeCanUseMemcpy(dtype)) return memory;
  return BufferRef(new ObjectBuffer(dtype, std::move(memory), bytes));
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_OBJECT_BUFFER_H_
