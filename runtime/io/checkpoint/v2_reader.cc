// A V2 checkpoint is an index, which is a table that says where each tensor lies, and data shards
// that hold nothing but elements.
#include <climits>
#include <mutex>

#include "graphrun/proto/checkpoint.pb.h"
#include "runtime/core/reread.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/checkpoint/formats.h"
#include "runtime/io/checkpoint/sorted_table.h"
#include "runtime/io/file_system.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/tensor_content.h"

namespace graphrun {
namespace {

// The data files, each opened when it is first needed.
class Shards {
 public:
  Shards(std::string prefix, int count, FileAccess access)
      : prefix_(std::move(prefix)), count_(count), access_(std::move(access)) {}

  int count() const { return count_; }
  std::string Path(int shard) const { return ShardName(prefix_ + ".data", shard, count_); }

  StatusOr<std::shared_ptr<const InputFile>> Open(int shard) {
    const std::lock_guard lock(mutex_);
    if (const auto found = files_.find(shard); found != files_.end()) return found->second;
    const std::string path = Path(shard);
    TF_RETURN_IF_ERROR(CheckCheckpointRead(access_, path));
    if (!IsFile(path)) return errors::NotFound("the checkpoint's shard '", path, "' is missing");
    TF_ASSIGN_OR_RETURN(auto file, InputFile::Open(path));
    TF_RETURN_IF_ERROR(errors::WithContext(CheckNotLfsPointer(*file), "'", path, "'"));
    return files_[shard] = std::move(file);
  }

 private:
  const std::string prefix_;
  const int count_;
  const FileAccess access_;
  std::mutex mutex_;
  std::map<int, std::shared_ptr<const InputFile>> files_;
};

// The lengths as varints, a checksum of them, and then the bytes. Checksums count each length as a
// fixed integer. Sets `crc` only if the layout is sound.
StatusOr<Tensor> DecodeStrings(std::string_view bytes, const TensorShape& shape,
                               std::optional<uint32_t>* crc) {
  if (shape.num_elements() > std::ssize(bytes)) return Tensor();
  std::vector<uint64_t> lengths(shape.num_elements());
  uint32_t running = 0;
  for (uint64_t& length : lengths) {
    length = TakeVarint(&bytes).value_or(UINT64_MAX);
    running = Crc32c(FixedBytes(length).substr(0, length > UINT32_MAX ? 8 : 4), running);
  }
  if (bytes.size() < sizeof(running)) return Tensor();
  running = Crc32c(bytes, running);
  bytes.remove_prefix(sizeof(running));

  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(DT_STRING, shape));
  for (size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] > bytes.size()) return Tensor();
    result.values<tstring>()[i] = bytes.substr(0, lengths[i]);
    bytes.remove_prefix(lengths[i]);
  }
  *crc = running;
  return result;
}

// The file, which is long enough to hold the entry.
StatusOr<std::shared_ptr<const InputFile>> FileOfEntry(Shards& shards,
                                                       const proto::BundleEntryProto& entry) {
  TF_ASSIGN_OR_RETURN(auto file, shards.Open(entry.shard_id()));
  const auto file_size = static_cast<int64_t>(file->size());
  if (entry.size() <= file_size - entry.offset()) return file;
  return errors::DataLoss("'", shards.Path(entry.shard_id()), "' is truncated: it has ", file_size,
                          " bytes, and the tensor takes ", entry.size(), " from offset ",
                          entry.offset());
}

Status CheckChecksum(const Shards& shards, const InputFile& file,
                     const proto::BundleEntryProto& entry, std::optional<uint32_t> crc) {
  if (crc && MaskCrc(*crc) == entry.crc32c()) return OkStatus();
  TF_RETURN_IF_ERROR(file.CheckUnchanged());
  return errors::DataLoss("'", shards.Path(entry.shard_id()),
                          "' is corrupt, or belongs to another checkpoint: the checksum differs");
}

StatusOr<Tensor> Load(Shards& shards, const proto::BundleEntryProto& entry, DataType dtype,
                      const TensorShape& shape) {
  if (dtype != DT_STRING && !DataTypeCanUseMemcpy(dtype)) {
    return errors::Unimplemented("cannot restore a tensor of dtype ", dtype);
  }
  TF_ASSIGN_OR_RETURN(const auto file, FileOfEntry(shards, entry));
  const Extent part = {static_cast<size_t>(entry.offset()), static_cast<size_t>(entry.size())};
  // A file that has been touched, or copied over with the same bytes, is as good as before.
  TF_ASSIGN_OR_RETURN(const TensorContent content,
                      ReadTensorContent(file, part, InputFile::IfChanged::kRead));
  const std::string_view bytes = content.bytes;

  std::optional<uint32_t> crc;
  if (dtype != DT_STRING) crc = Crc32c(bytes);
  TF_ASSIGN_OR_RETURN(Tensor result, dtype == DT_STRING
                                         ? DecodeStrings(bytes, shape, &crc)
                                         : TensorFromContent(dtype, shape, bytes, content.owner));
  TF_RETURN_IF_ERROR(CheckChecksum(shards, *file, entry, crc));
  return result;
}

// The entry holds whole floats.
Status LoadPieces(Shards& shards, const proto::BundleEntryProto& entry, int64_t elements,
                  Constant::PieceVisitor visit) {
  TF_ASSIGN_OR_RETURN(const auto file, FileOfEntry(shards, entry));
  const int64_t total = entry.size() / int64_t{sizeof(float)};
  TF_ASSIGN_OR_RETURN(Tensor buffer, Tensor::Allocate(DT_FLOAT, {std::min(elements, total)}));
  uint32_t crc = 0;
  for (int64_t first = 0; first < total; first += elements) {
    const Tensor piece = buffer.Slice(0, std::min(elements, total - first));
    const Extent part = {entry.offset() + first * sizeof(float), piece.TotalBytes()};
    TF_RETURN_IF_ERROR(
        file->ReadInto(part, static_cast<char*>(piece.data()), InputFile::IfChanged::kRead));
    crc = Crc32c(piece.tensor_data(), crc);
    visit(first, piece);
  }
  return CheckChecksum(shards, *file, entry, crc);
}

// Smaller tensors are not worth a dependence on the file.
constexpr int64_t kMinRereadBytes = 16 << 10;

StatusOr<Tensor> LoadRereadable(const Constant::Loader& load) {
  TF_ASSIGN_OR_RETURN(Tensor value, load());
  if (value.TotalBytes() < size_t{kMinRereadBytes} || !DataTypeCanUseMemcpy(value.dtype()))
    return value;
  return Rereadable(std::move(value), load);
}

Status ParseRecord(const SortedTable& index, const std::string& key,
                   google::protobuf::MessageLite* record) {
  const auto found = index.entries().find(key);
  if (found != index.entries().end() && found->second.size() <= INT_MAX &&
      record->ParseFromArray(found->second.data(), static_cast<int>(found->second.size()))) {
    return OkStatus();
  }
  return errors::DataLoss("the file is corrupt: a record is missing or malformed");
}

StatusOr<Checkpoint::Entry> ParseEntry(const SortedTable& index, const std::string& name,
                                       const std::shared_ptr<Shards>& shards) {
  proto::BundleEntryProto record;
  TF_RETURN_IF_ERROR(ParseRecord(index, name, &record));
  Checkpoint::Entry entry{.dtype = static_cast<DataType>(record.dtype())};
  TF_ASSIGN_OR_RETURN(entry.shape, ShapeFromProto(record.shape()));

  const auto add_part = [&](const TensorSlice& slice, const proto::BundleEntryProto& place) {
    if (place.shard_id() < 0 || place.shard_id() >= shards->count() || place.offset() < 0 ||
        place.size() < 0) {
      return errors::DataLoss("the file is corrupt: '", name, "' lies outside the shards");
    }
    const Constant::Loader load = [shards, place, dtype = entry.dtype, shape = slice.shape()] {
      return Load(*shards, place, dtype, shape);
    };
    entry.parts.push_back({slice, [load] { return LoadRereadable(load); }});
    const int64_t floats = place.size() / int64_t{sizeof(float)};
    if (entry.dtype == DT_FLOAT && place.size() >= kMinRereadBytes &&
        place.size() % sizeof(float) == 0 && floats == slice.shape().num_elements()) {
      entry.parts.back().load_pieces = [shards, place](int64_t elements,
                                                       Constant::PieceVisitor visit) {
        return LoadPieces(*shards, place, elements, visit);
      };
    }
    return OkStatus();
  };
  if (record.slices().empty()) TF_RETURN_IF_ERROR(add_part(TensorSlice(entry.shape), record));
  for (const proto::TensorSliceProto& stored : record.slices()) {
    TF_ASSIGN_OR_RETURN(const TensorSlice slice, TensorSlice::FromProto(entry.shape, stored));
    proto::BundleEntryProto place;
    TF_RETURN_IF_ERROR(ParseRecord(index, slice.Key(name), &place));
    TF_RETURN_IF_ERROR(add_part(slice, place));
  }
  return entry;
}

Status ParseIndex(const SortedTable& index, const FileAccess& access, Checkpoint& checkpoint) {
  proto::BundleHeaderProto header;
  TF_RETURN_IF_ERROR(ParseRecord(index, "", &header));
  TF_RETURN_IF_ERROR(CheckFormatVersion(header.version()));
  if (header.endianness() != proto::BundleHeaderProto::LITTLE) {
    return errors::Unimplemented("the checkpoint was written on a big-endian machine");
  }
  if (header.num_shards() < 0 || header.num_shards() > kMaxShards) {
    return errors::DataLoss("the file is corrupt: it counts ", header.num_shards(), " shards");
  }
  const auto shards = std::make_shared<Shards>(checkpoint.prefix, header.num_shards(), access);
  for (int i = 0; i < shards->count(); ++i) checkpoint.files.push_back(shards->Path(i));
  for (const auto& [key, value] : index.entries()) {
    const bool is_header_or_slice = key.empty() || key.front() == '\0';
    if (is_header_or_slice) continue;
    TF_ASSIGN_OR_RETURN(checkpoint.entries[key], ParseEntry(index, key, shards));
  }
  return OkStatus();
}

}  // namespace

StatusOr<Checkpoint> OpenV2Checkpoint(const std::string& prefix, const FileAccess& access) {
  const std::string path = prefix + ".index";
  TF_ASSIGN_OR_RETURN(const auto index, SortedTable::Read(path));
  Checkpoint checkpoint{.prefix = prefix, .version = 2, .files = {path}};
  TF_RETURN_IF_ERROR(errors::WithContext(ParseIndex(*index, access, checkpoint), "'", path, "'"));
  return checkpoint;
}

}  // namespace graphrun
