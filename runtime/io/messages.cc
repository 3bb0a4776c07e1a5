#include "runtime/io/messages.h"

#include <climits>

#include "graphrun/proto/tensor.pb.h"
#include "runtime/core/tensor_encoding.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/io/records/plain_stream.h"
#include "runtime/io/records/record_formats.h"

namespace graphrun {
namespace {

Status CheckIsPlainData(DataType dtype) {
  if (dtype == DT_STRING || (DataTypeIsValid(dtype) && DataTypeCanUseMemcpy(dtype)))
    return OkStatus();
  return errors::InvalidArgument("a tensor of ", dtype, " cannot be exchanged");
}

// The last string is repeated to fill the shape.
double BytesOnceDecoded(const proto::TensorProto& message, int64_t count) {
  const auto& strings = message.string_val();
  const size_t repeated = strings.empty() ? 0 : strings.rbegin()->size();
  return static_cast<double>(count) * DataTypeSize(static_cast<DataType>(message.dtype())) +
         static_cast<double>(std::max<int64_t>(0, count - strings.size())) * repeated;
}

template <typename Stored, typename Field>
void AddElements(const Tensor& tensor, Field* field) {
  const auto* const first = static_cast<const Stored*>(tensor.data());
  field->Add(first, first + tensor.TotalBytes() / sizeof(Stored));
}

void FillTypedField(const Tensor& tensor, proto::TensorProto* out) {
  switch (Unquantized(tensor.dtype())) {
    case DT_FLOAT:
      return AddElements<float>(tensor, out->mutable_float_val());
    case DT_DOUBLE:
      return AddElements<double>(tensor, out->mutable_double_val());
    case DT_HALF:
    case DT_BFLOAT16:
      return AddElements<uint16>(tensor, out->mutable_half_val());
    case DT_COMPLEX64:
      return AddElements<float>(tensor, out->mutable_scomplex_val());
    case DT_COMPLEX128:
      return AddElements<double>(tensor, out->mutable_dcomplex_val());
    case DT_BOOL:
      return AddElements<bool>(tensor, out->mutable_bool_val());
    case DT_INT8:
      return AddElements<int8>(tensor, out->mutable_int_val());
    case DT_UINT8:
      return AddElements<uint8>(tensor, out->mutable_int_val());
    case DT_INT16:
      return AddElements<int16>(tensor, out->mutable_int_val());
    case DT_UINT16:
      return AddElements<uint16>(tensor, out->mutable_int_val());
    case DT_INT32:
      return AddElements<int32>(tensor, out->mutable_int_val());
    case DT_INT64:
      return AddElements<int64>(tensor, out->mutable_int64_val());
    case DT_UINT32:
      return AddElements<uint32>(tensor, out->mutable_uint32_val());
    case DT_UINT64:
      return AddElements<uint64>(tensor, out->mutable_uint64_val());
    default:
      out->mutable_tensor_content()->assign(tensor.tensor_data());
  }
}

}  // namespace

StatusOr<Tensor> ParseTensorMessage(std::string_view message, size_t max_bytes) {
  proto::TensorProto parsed;
  if (message.size() > INT_MAX ||
      !parsed.ParseFromArray(message.data(), static_cast<int>(message.size()))) {
    return errors::InvalidArgument("it is no TensorProto");
  }
  const auto dtype = static_cast<DataType>(parsed.dtype());
  TF_RETURN_IF_ERROR(CheckIsPlainData(dtype));
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(parsed.tensor_shape()));
  if (BytesOnceDecoded(parsed, shape.num_elements()) > static_cast<double>(max_bytes)) {
    return errors::ResourceExhausted("a tensor ", dtype, shape, " takes more than the ", max_bytes,
                                     " bytes that are allowed");
  }
  return TensorFromProto(parsed);
}

StatusOr<std::string> SerializeTensorMessage(const Tensor& tensor, TensorFields fields) {
  TF_RETURN_IF_ERROR(CheckIsPlainData(tensor.dtype()));
  const auto too_large = [&tensor] {
    return errors::ResourceExhausted("a tensor ", tensor, " is too large for a message");
  };
  if (tensor.TotalBytes() > INT_MAX) return too_large();
  proto::TensorProto message;
  if (tensor.dtype() == DT_STRING || fields == TensorFields::kContent) {
    TF_RETURN_IF_ERROR(TensorToProto(tensor, &message));
    // Clients read the field itself, so zeros are spelled out too.
    if (tensor.dtype() != DT_STRING && message.tensor_content().empty())
      message.mutable_tensor_content()->assign(tensor.tensor_data());
  } else {
    message.set_dtype(static_cast<proto::DataType>(tensor.dtype()));
    ShapeToProto(tensor.shape(), message.mutable_tensor_shape());
    FillTypedField(tensor, &message);
  }
  if (message.ByteSizeLong() > INT_MAX) return too_large();
  return message.SerializeAsString();
}

StatusOr<std::vector<std::string>> ReadRecordFile(const std::string& path, size_t max_records) {
  TF_ASSIGN_OR_RETURN(const PlainStream stream, PlainStream::Open(path, nullptr));
  std::vector<std::string> records;
  while (true) {
    std::string record;
    const StatusOr<bool> has_record = ReadTfRecord(stream.bytes.get(), &record);
    TF_RETURN_IF_ERROR(errors::WithContext(has_record.status(), "'", path, "'"));
    if (!*has_record) return records;
    if (records.size() == max_records)
      return errors::InvalidArgument("'", path, "' has more than ", max_records, " records");
    records.push_back(std::move(record));
  }
}

}  // namespace graphrun
