#include "runtime/core/tensor_encoding.h"

#include "graphrun/proto/tensor.pb.h"
#include "runtime/core/opaque_types.h"

namespace graphrun {
namespace {

Status EncodeVariants(const Tensor& tensor, proto::TensorProto* out) {
  for (const Variant& variant : tensor.values<Variant>()) {
    proto::VariantTensorDataProto* element = out->add_variant_val();
    if (variant.is_empty()) continue;
    const auto* stored = variant.get<proto::VariantTensorDataProto>();
    if (stored == nullptr) return errors::Unimplemented("a computed variant cannot be written");
    *element = *stored;
  }
  return OkStatus();
}

}  // namespace

void ShapeToProto(const PartialTensorShape& shape, proto::TensorShapeProto* out) {
  out->set_unknown_rank(shape.unknown_rank());
  for (const int64_t size : shape.dim_sizes()) out->add_dim()->set_size(size);
}

Status TensorToProto(const Tensor& tensor, proto::TensorProto* out) {
  out->set_dtype(static_cast<proto::DataType>(tensor.dtype()));
  ShapeToProto(tensor.shape(), out->mutable_tensor_shape());
  if (tensor.dtype() == DT_RESOURCE) return errors::Unimplemented("a handle cannot be written");
  if (tensor.dtype() == DT_VARIANT) return EncodeVariants(tensor, out);
  if (tensor.dtype() == DT_STRING) {
    for (const tstring& element : tensor.values<tstring>()) out->add_string_val(element);
    return OkStatus();
  }
  // A tensor without values stands for zeros. Small ones are spelled out for simpler readers.
  constexpr size_t kAlwaysSpelledBytes = 1 << 20;
  const std::string_view bytes = tensor.tensor_data();
  if (bytes.size() <= kAlwaysSpelledBytes ||
      bytes.find_first_not_of('\0') != std::string_view::npos) {
    out->mutable_tensor_content()->assign(bytes);
  }
  return OkStatus();
}

}  // namespace graphrun
