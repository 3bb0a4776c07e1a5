// A V1 checkpoint is one table for each shard. Its empty key lists the tensors and their slices,
// and each slice has an entry with its elements in a TensorProto's typed list.
#include <climits>

#include "graphrun/proto/checkpoint.pb.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/checkpoint/formats.h"
#include "runtime/io/checkpoint/sorted_table.h"

namespace graphrun {
namespace {

std::optional<proto::SavedTensorSlices> FindRecord(const SortedTable& table,
                                                   const std::string& key) {
  const auto found = table.entries().find(key);
  proto::SavedTensorSlices record;
  if (found == table.entries().end() || found->second.size() > INT_MAX ||
      !record.ParseFromArray(found->second.data(), static_cast<int>(found->second.size()))) {
    return std::nullopt;
  }
  return record;
}

int64_t ElementCount(const proto::TensorProto& tensor) {
  return int64_t{tensor.float_val_size()} + tensor.double_val_size() + tensor.int_val_size() +
         tensor.string_val_size() + tensor.scomplex_val_size() / 2 + tensor.int64_val_size() +
         tensor.bool_val_size() + tensor.dcomplex_val_size() / 2 + tensor.half_val_size() +
         tensor.uint32_val_size() + tensor.uint64_val_size();
}

StatusOr<Tensor> LoadSlice(const SortedTable& table, const std::string& key, DataType dtype,
                           const TensorShape& shape) {
  std::optional<proto::SavedTensorSlices> record = FindRecord(table, key);
  if (!record || ElementCount(record->data().data()) != shape.num_elements()) {
    return errors::DataLoss("the checkpoint is corrupt: the elements of a slice are missing");
  }
  proto::TensorProto& tensor = *record->mutable_data()->mutable_data();
  tensor.set_dtype(static_cast<proto::DataType>(dtype));
  StoreShape(shape, tensor.mutable_tensor_shape());
  return TensorFromProto(tensor);
}

Status AddShard(const std::shared_ptr<const SortedTable>& table, Checkpoint& checkpoint) {
  const std::optional<proto::SavedTensorSlices> record = FindRecord(*table, "");
  if (!record || !record->has_meta()) {
    return errors::DataLoss("this is not a V1 checkpoint; name a V2 one without its '.index'");
  }
  TF_RETURN_IF_ERROR(CheckFormatVersion(record->meta().versions()));
  for (const auto& tensor : record->meta().tensor()) {
    const auto dtype = static_cast<DataType>(tensor.type());
    TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(tensor.shape()));
    Checkpoint::Entry& entry =
        checkpoint.entries.try_emplace(tensor.name(), Checkpoint::Entry{dtype, shape})
            .first->second;
    if (entry.dtype != dtype || entry.shape != shape) {
      return errors::DataLoss("another shard has '", tensor.name(), "' as ", entry.dtype,
                              entry.shape, ", and this one as ", dtype, shape);
    }
    for (const proto::TensorSliceProto& stored : tensor.slice()) {
      TF_ASSIGN_OR_RETURN(const TensorSlice slice, TensorSlice::FromProto(shape, stored));
      entry.parts.push_back({slice, [table, key = slice.Key(tensor.name()), dtype, slice] {
                               return LoadSlice(*table, key, dtype, slice.shape());
                             }});
    }
  }
  return OkStatus();
}

template <typename Stored, typename List>
Status Fill(const Tensor& value, List* list) {
  const auto* begin = static_cast<const Stored*>(value.data());
  list->Add(begin, begin + value.TotalBytes() / sizeof(Stored));
  return OkStatus();
}

Status StoreElements(const Tensor& value, proto::TensorProto* tensor) {
  switch (Unquantized(value.dtype())) {
    case DT_FLOAT:
      return Fill<float>(value, tensor->mutable_float_val());
    case DT_DOUBLE:
      return Fill<double>(value, tensor->mutable_double_val());
    case DT_COMPLEX64:
      return Fill<float>(value, tensor->mutable_scomplex_val());
    case DT_COMPLEX128:
      return Fill<double>(value, tensor->mutable_dcomplex_val());
    case DT_HALF:
    case DT_BFLOAT16:
      return Fill<uint16>(value, tensor->mutable_half_val());
    case DT_BOOL:
      return Fill<bool>(value, tensor->mutable_bool_val());
    case DT_INT8:
      return Fill<int8>(value, tensor->mutable_int_val());
    case DT_UINT8:
      return Fill<uint8>(value, tensor->mutable_int_val());
    case DT_INT16:
      return Fill<int16>(value, tensor->mutable_int_val());
    case DT_UINT16:
      return Fill<uint16>(value, tensor->mutable_int_val());
    case DT_INT32:
      return Fill<int32>(value, tensor->mutable_int_val());
    case DT_INT64:
      return Fill<int64>(value, tensor->mutable_int64_val());
    case DT_STRING:
      for (const tstring& text : value.values<tstring>()) tensor->add_string_val(text);
      return OkStatus();
    default:
      return errors::Unimplemented("a V1 checkpoint cannot hold ", value.dtype());
  }
}

StatusOr<std::string> EncodeSlice(const SavedSlice& saved) {
  proto::SavedTensorSlices record;
  record.mutable_data()->set_name(saved.name);
  saved.slice.ToProto(record.mutable_data()->mutable_slice());
  if (saved.value.TotalBytes() <= INT_MAX) {
    TF_RETURN_IF_ERROR(StoreElements(saved.value, record.mutable_data()->mutable_data()));
    if (record.ByteSizeLong() <= INT_MAX) return record.SerializeAsString();
  }
  return errors::InvalidArgument("'", saved.name, "' exceeds the 2 GB that a V1 slice may have");
}

}  // namespace

StatusOr<Checkpoint> OpenV1Checkpoint(const std::vector<std::string>& files) {
  Checkpoint checkpoint{.version = 1, .files = files};
  for (const std::string& path : files) {
    TF_ASSIGN_OR_RETURN(const auto table, SortedTable::Read(path));
    TF_RETURN_IF_ERROR(errors::WithContext(AddShard(table, checkpoint), "'", path, "'"));
  }
  return checkpoint;
}

Status WriteV1Checkpoint(const std::string& path, const std::vector<SavedSlice>& slices,
                         const FileAccess& access) {
  TF_RETURN_IF_ERROR(access.CheckWrite(path));
  TF_RETURN_IF_ERROR(CheckSlicesToSave(slices));
  proto::SavedTensorSlices listing;
  listing.mutable_meta()->mutable_versions()->set_producer(1);
  std::map<std::string_view, proto::SavedTensorSlices::Meta::Tensor*> listed;
  std::map<std::string, std::string> entries;
  for (const SavedSlice& saved : slices) {
    auto*& tensor = listed[saved.name];
    if (tensor == nullptr) {
      tensor = listing.mutable_meta()->add_tensor();
      tensor->set_name(saved.name);
      tensor->set_type(static_cast<proto::DataType>(saved.value.dtype()));
      StoreShape(saved.slice.full_shape(), tensor->mutable_shape());
    }
    saved.slice.ToProto(tensor->add_slice());
    TF_ASSIGN_OR_RETURN(entries[saved.slice.Key(saved.name)], EncodeSlice(saved));
  }
  entries[""] = listing.SerializeAsString();
  return WriteFileAtomically(path, {EncodeSortedTable(entries)});
}

}  // namespace graphrun
