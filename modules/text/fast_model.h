// Opens the FlatBuffer that a Fast op gets as a tensor of bytes.
#ifndef GRAPHRUN_MODULES_TEXT_FAST_MODEL_H_
#define GRAPHRUN_MODULES_TEXT_FAST_MODEL_H_

#include <string_view>

#include "graphrun/text/fast_models_generated.h"
#include "runtime/core/tensor.h"

namespace graphrun::text {

// It has been verified, so its offsets can be followed. What its numbers refer to has not.
template <typename Root>
class FastModel {
 public:
  static StatusOr<FastModel> Of(Tensor bytes) {
    if (reinterpret_cast<uintptr_t>(bytes.data()) % sizeof(uint32_t) != 0) {
      TF_ASSIGN_OR_RETURN(bytes, bytes.DeepCopy());
    }
    const size_t size = bytes.TotalBytes();
    if (size < 2 * sizeof(uint32_t) || size >= FLATBUFFERS_MAX_BUFFER_SIZE ||
        !flatbuffers::Verifier(bytes.data<uint8>(), size).VerifyBuffer<Root>(nullptr)) {
      return errors::InvalidArgument("the model is no FlatBuffer of the right kind");
    }
    return FastModel(std::move(bytes));
  }

  const Root& operator*() const { return *flatbuffers::GetRoot<Root>(bytes_.data()); }
  const Root* operator->() const { return &**this; }

 private:
  explicit FastModel(Tensor bytes) : bytes_(std::move(bytes)) {}

  Tensor bytes_;
};

// A field that is absent is empty.
template <typename T>
absl::Span<const T> SpanOf(const flatbuffers::Vector<T>* field) {
  return field == nullptr ? absl::Span<const T>()
                          : absl::Span<const T>(field->data(), field->size());
}

template <typename Byte>
std::string_view BytesOf(const flatbuffers::Vector<Byte>* field) {
  if (field == nullptr) return {};
  return {reinterpret_cast<const char*>(field->Data()), field->size()};
}

}  // namespace graphrun::text

#endif  // GRAPHRUN_MODULES_TEXT_FAST_MODEL_H_
