// Kernels that put a tensor, or each of the three parts of a sparse one, into a string or a
// variant, and that take sparse tensors out again. A string holds a TensorProto, and a variant a
// Tensor.
#include <climits>

#include "graphrun/proto/tensor.pb.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/sparse/sparse_batch.h"
#include "ops/sparse/sparse_shapes.h"
#include "runtime/core/tensor_encoding.h"
#include "runtime/io/little_endian.h"
#include "runtime/registry/lending.h"

namespace graphrun {
namespace {

// Where a TensorProto has its strings. TensorFlow's ops differ in that.
enum class StringField { kValues, kContent };

StatusOr<std::string> SerializedTensor(const Tensor& tensor, StringField field) {
  proto::TensorProto message;
  TF_RETURN_IF_ERROR(TensorToProto(tensor, &message));
  std::string& content = *message.mutable_tensor_content();
  // Even many zeros are spelled out here.
  if (content.empty() && DataTypeCanUseMemcpy(tensor.dtype())) content = tensor.tensor_data();
  if (field == StringField::kContent) {
    for (const std::string& text : message.string_val()) AppendVarint(text.size(), &content);
    for (const std::string& text : message.string_val()) content += text;
    message.clear_string_val();
  }
  if (message.ByteSizeLong() > INT_MAX)
    return errors::InvalidArgument("a tensor ", tensor, " is above the 2 GB of a TensorProto");
  return message.SerializeAsString();
}

Status SerializeTensor(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, TensorShape()));
  TF_ASSIGN_OR_RETURN(*output->data<tstring>(),
                      SerializedTensor(context->input(0), StringField::kValues));
  return OkStatus();
}

Status SetSerializedOutput(OpKernelContext* context, const Dims& shape,
                           const std::vector<SparseTriple>& triples) {
  if (HoldsTensors(context->input_dtype(1)))
    return errors::Unimplemented("a sparse tensor of ", context->input_dtype(1),
                                 " cannot be serialised");
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  for (int64_t i = 0; i < output->NumElements(); ++i) {
    const Tensor& part = triples[i / 3][i % 3];
    if (output->dtype() == DT_VARIANT) {
      output->data<Variant>()[i] = part;
    } else {
      TF_ASSIGN_OR_RETURN(output->data<tstring>()[i],
                          SerializedTensor(part, StringField::kContent));
    }
  }
  return OkStatus();
}

Status SerializeSparse(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SparseTriple triple, InputTriple(*context));
  return SetSerializedOutput(context, {3}, {triple});
}

Status SerializeManySparse(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::vector<SparseTriple> rows, SparseRows(context));
  return SetSerializedOutput(context, {std::ssize(rows), 3}, rows);
}

StatusOr<Tensor> DeserializedTensor(const Tensor& serialized, int64_t position) {
  if (serialized.dtype() == DT_VARIANT) {
    if (const auto* tensor = serialized.data<Variant>()[position].get<Tensor>()) return *tensor;
  } else if (proto::TensorProto message;
             message.ParseFromString(serialized.data<tstring>()[position])) {
    return TensorFromProto(message);
  }
  return errors::InvalidArgument("element ", position, " of serialized_sparse holds no tensor");
}

Status DeserializeSparse(OpKernelContext* context) {
  const Tensor& serialized = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape batch, SerializedBatchShape(serialized.shape()));
  std::vector<SparseTriple> triples(serialized.NumElements() / 3);
  for (int64_t i = 0; i < serialized.NumElements(); ++i) {
    TF_ASSIGN_OR_RETURN(triples[i / 3][i % 3], DeserializedTensor(serialized, i));
  }
  return SetStackedOutputs(context, triples, batch.sizes());
}

REGISTER_CPU_FUNCTION(SerializeTensor, "SerializeTensor");
REGISTER_CPU_FUNCTION(SerializeSparse, "SerializeSparse");
REGISTER_CPU_FUNCTION(SerializeManySparse, "SerializeManySparse");
REGISTER_CPU_FUNCTION(DeserializeSparse, "DeserializeSparse", "DeserializeManySparse");

}  // namespace
}  // namespace graphrun
