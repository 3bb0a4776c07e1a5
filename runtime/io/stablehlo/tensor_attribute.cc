// TensorOf
#include "runtime/core/tensor_proto.h"
#include "runtime/io/stablehlo/program.h"

namespace graphrun::stablehlo {
namespace {

// Eight to a byte, the first in the lowest bit; newer writers use a byte for each.
StatusOr<Tensor> DecodeBools(std::string_view bytes, const TensorShape& shape) {
  const auto count = static_cast<size_t>(shape.num_elements());
  const bool is_uniform = bytes.size() == 1 && (count > 8 || bytes[0] == 0 || bytes[0] == '\xff');
  if (is_uniform) return Tensor::Scalar(bytes[0] != 0);
  const bool is_packed = bytes.size() != count;
  if (is_packed && bytes.size() != (count + 7) / 8) {
    return errors::InvalidArgument("a constant of shape ", shape, " has ", bytes.size(), " bytes");
  }
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(DT_BOOL, shape));
  for (size_t i = 0; i < count; ++i) {
    tensor.data<bool>()[i] = is_packed ? ((bytes[i / 8] >> (i % 8)) & 1) != 0 : bytes[i] != 0;
  }
  return tensor;
}

// Each takes a byte.
StatusOr<Tensor> Widened(const Tensor& codes, const ElementType& type) {
  TF_ASSIGN_OR_RETURN(Tensor wide,
                      Tensor::Allocate(type.small_float ? DT_FLOAT : codes.dtype(), codes.shape()));
  const int spare_bits = 8 - type.narrow_bits;
  for (int64_t i = 0; i < codes.NumElements(); ++i) {
    const uint8_t code = static_cast<const uint8_t*>(codes.data())[i];
    const auto shifted = static_cast<uint8_t>(code << spare_bits);
    if (type.small_float) {
      wide.data<float>()[i] = type.small_float->ValueOf(code);
    } else if (codes.dtype() == DT_INT8) {
      wide.data<int8>()[i] = static_cast<int8>(static_cast<int8>(shifted) >> spare_bits);
    } else {
      wide.data<uint8>()[i] = shifted >> spare_bits;
    }
  }
  return wide;
}

}  // namespace

StatusOr<Tensor> TensorOf(const Attribute& attribute, const Program& program) {
  TensorShape shape;
  if (attribute.kind != Attribute::Kind::kTensor || !attribute.type->shape.AsTensorShape(&shape)) {
    return errors::InvalidArgument("an attribute is no tensor of a fixed shape");
  }
  const ElementType& type = attribute.type->element;
  if (type.carrier == DT_INVALID) return errors::Unimplemented("a constant has an unknown type");
  if (type.carrier == DT_BOOL) return DecodeBools(attribute.bytes, shape);
  const DataType stored = type.quantization  ? type.quantization->storage
                          : type.small_float ? DT_UINT8
                                             : type.carrier;
  if (std::ssize(attribute.bytes) == DataTypeSize(stored) && shape.num_elements() != 1) shape = {};
  TF_ASSIGN_OR_RETURN(Tensor tensor,
                      TensorFromContent(stored, shape, attribute.bytes, program.owner));
  return type.small_float || type.narrow_bits > 0 ? Widened(tensor, type) : tensor;
}

}  // namespace graphrun::stablehlo
