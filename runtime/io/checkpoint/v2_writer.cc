// Writes what v2_reader.cc reads.
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "graphrun/proto/checkpoint.pb.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/checkpoint/formats.h"
#include "runtime/io/checkpoint/sorted_table.h"
#include "runtime/io/durability.h"
#include "runtime/io/file_system.h"
#include "runtime/io/little_endian.h"

namespace graphrun {
namespace {

// The contents of a checkpoint with all its data in shard 0. It points into the tensors.
class Bundle {
 public:
  Status Add(const SavedSlice& saved) {
    const DataType dtype = saved.value.dtype();
    if (dtype != DT_STRING && !DataTypeCanUseMemcpy(dtype)) {
      return errors::Unimplemented("cannot save '", saved.name, "', of dtype ", dtype);
    }
    proto::BundleEntryProto* record = &Describe(saved.name, dtype, saved.slice.full_shape());
    if (!saved.slice.IsWhole()) {
      saved.slice.ToProto(record->add_slices());
      record = &Describe(saved.slice.Key(saved.name), dtype, saved.slice.shape());
    }
    std::string_view bytes = saved.value.tensor_data();
    uint32_t crc = 0;
    if (dtype == DT_STRING) {
      bytes = EncodeStrings(saved.value.values<tstring>(), &crc);
    } else {
      crc = Crc32c(bytes);
    }
    record->set_offset(size_);
    record->set_size(std::ssize(bytes));
    record->set_crc32c(MaskCrc(crc));
    data_.push_back(bytes);
    size_ += std::ssize(bytes);
    return OkStatus();
  }

  Status WriteData(const std::string& path, const std::string& predecessor) const {
    return WriteFileAtomically(path, data_, predecessor);
  }

  Status WriteIndex(const std::string& path, int shard_count) const {
    proto::BundleHeaderProto header;
    header.set_num_shards(shard_count);
    header.mutable_version()->set_producer(1);
    std::map<std::string, std::string> entries{{"", header.SerializeAsString()}};
    for (const auto& [key, record] : records_) entries[key] = record.SerializeAsString();
    return WriteFileAtomically(path, {EncodeSortedTable(entries)});
  }

 private:
  proto::BundleEntryProto& Describe(const std::string& key, DataType dtype,
                                    const TensorShape& shape) {
    proto::BundleEntryProto& record = records_[key];
    record.set_dtype(static_cast<proto::DataType>(dtype));
    StoreShape(shape, record.mutable_shape());
    return record;
  }

  std::string_view EncodeStrings(absl::Span<const tstring> strings, uint32_t* crc) {
    std::string& bytes = encoded_strings_.emplace_back();
    for (const tstring& text : strings) {
      const uint64_t length = text.size();
      AppendVarint(length, &bytes);
      *crc = Crc32c(FixedBytes(length).substr(0, length > UINT32_MAX ? 8 : 4), *crc);
    }
    const size_t lengths_end = bytes.size();
    bytes += FixedBytes(MaskCrc(*crc));
    for (const tstring& text : strings) bytes += text;
    *crc = Crc32c(std::string_view(bytes).substr(lengths_end), *crc);
    return bytes;
  }

  std::map<std::string, proto::BundleEntryProto> records_;
  std::deque<std::string> encoded_strings_;
  std::vector<std::string_view> data_;
  int64_t size_ = 0;
};

// No rename replaces two files at once, and the old index needs the old data. So the new data first
// takes a name of its own, as shard 0 of 2, and an index that names it replaces the old one. After
// that nothing refers to `data`, which can be replaced in turn.
Status ReplaceDataInUse(const Bundle& bundle, const std::string& index, const std::string& data,
                        const std::string& interim_data) {
  unlink(interim_data.c_str());
  TF_RETURN_IF_ERROR(bundle.WriteData(interim_data, data));
  if (Status status = bundle.WriteIndex(index, 2); !status.ok()) {
    // The error may be that of flushing an index that is already in place.
    const StatusOr<Checkpoint> present = Checkpoint::Open(index.substr(0, index.rfind('.')));
    if (present.ok() && std::ranges::count(present->files, interim_data) == 0) {
      unlink(interim_data.c_str());
    }
    return status;
  }
  unlink(data.c_str());
  if (link(interim_data.c_str(), data.c_str()) != 0) return bundle.WriteData(data, interim_data);
  return FlushToDisk(FolderOf(data));
}

}  // namespace

Status WriteCheckpoint(const std::string& prefix, const std::vector<SavedSlice>& slices,
                       const FileAccess& access) {
  const std::string index = prefix + ".index";
  const std::string data = ShardName(prefix + ".data", 0, 1);
  TF_RETURN_IF_ERROR(access.CheckWrite(index));
  TF_RETURN_IF_ERROR(access.CheckWrite(data));
  TF_RETURN_IF_ERROR(CheckSlicesToSave(slices));
  Bundle bundle;
  for (const SavedSlice& saved : slices) TF_RETURN_IF_ERROR(bundle.Add(saved));
  TF_RETURN_IF_ERROR(CreateFolders(FolderOf(index)));
  TF_RETURN_IF_ERROR(CheckWritable(index));

  std::vector<std::string> stale;
  if (IsFile(index)) {
    const StatusOr<Checkpoint> old = OpenV2Checkpoint(prefix, access);
    if (old.ok()) stale = old->files;
  }
  std::erase(stale, index);
  const bool is_data_in_use = std::erase(stale, data) > 0;
  if (is_data_in_use) {
    stale.push_back(ShardName(prefix + ".data", 0, 2));
    TF_RETURN_IF_ERROR(access.CheckWrite(stale.back()));
    TF_RETURN_IF_ERROR(ReplaceDataInUse(bundle, index, data, stale.back()));
  } else {
    TF_RETURN_IF_ERROR(bundle.WriteData(data, index));
  }
  TF_RETURN_IF_ERROR(bundle.WriteIndex(index, 1));
  for (const std::string& path : stale) {
    if (access.CheckWrite(path).ok()) unlink(path.c_str());
  }
  return OkStatus();
}

}  // namespace graphrun
