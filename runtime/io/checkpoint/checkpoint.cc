#include "runtime/io/checkpoint/checkpoint.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "graphrun/proto/checkpoint.pb.h"
#include "runtime/io/checkpoint/formats.h"
#include "runtime/io/file_system.h"

namespace graphrun {
namespace {

constexpr std::string_view kAnyShard = R"(-?????-of-)";

// The shards that a pattern such as "model-?????-of-00004" stands for; none for any other.
std::vector<std::string> ExpandShardPattern(const std::string& pattern) {
  const size_t at = pattern.rfind(kAnyShard);
  int count = 0;
  if (at == std::string::npos || !absl::SimpleAtoi(pattern.substr(at + kAnyShard.size()), &count) ||
      count > kMaxShards) {
    return {};
  }
  std::vector<std::string> shards;
  for (int i = 0; i < count; ++i) shards.push_back(ShardName(pattern.substr(0, at), i, count));
  return shards;
}

StatusOr<std::vector<std::string>> FindV1Files(const std::string& pattern,
                                               const FileAccess& access) {
  if (CheckCheckpointRead(access, pattern).ok() && IsFile(pattern)) return std::vector{pattern};
  std::vector<std::string> files = ExpandShardPattern(pattern);
  for (const std::string& shard : files) {
    TF_RETURN_IF_ERROR(CheckCheckpointRead(access, shard));
    if (!IsFile(shard)) return errors::NotFound("the checkpoint's shard '", shard, "' is missing");
  }
  if (files.empty()) {
    TF_ASSIGN_OR_RETURN(files, MatchFiles(pattern, access));
    std::erase_if(files, std::not_fn(IsFile));
  }
  if (!files.empty()) return files;
  return errors::NotFound("there is no checkpoint '", pattern, "': neither '", pattern,
                          ".index' nor a V1 file of that name exists");
}

bool Overlap(const TensorSlice& a, const TensorSlice& b) {
  return a.Intersect(b).shape().num_elements() > 0;
}

StatusOr<Tensor> ReadEntry(const Checkpoint::Entry& entry, const TensorSlice& wanted) {
  if (wanted.full_shape() != entry.shape) {
    return errors::InvalidArgument("its shape is ", entry.shape, ", not ", wanted.full_shape());
  }
  std::vector<const Checkpoint::Part*> parts;
  int64_t covered = 0;
  for (const Checkpoint::Part& part : entry.parts) {
    if (part.slice.starts() == wanted.starts() && part.slice.shape() == wanted.shape()) {
      return part.load();
    }
    if (!Overlap(part.slice, wanted)) continue;
    for (const Checkpoint::Part* other : parts) {
      if (Overlap(part.slice, other->slice)) return errors::DataLoss("its slices overlap");
    }
    parts.push_back(&part);
    covered += part.slice.Intersect(wanted).shape().num_elements();
  }
  if (covered != wanted.shape().num_elements()) {
    return errors::NotFound("its slices hold only ", covered, " of the ",
                            wanted.shape().num_elements(), " elements; is a shard missing?");
  }
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(entry.dtype, wanted.shape()));
  for (const Checkpoint::Part* part : parts) {
    TF_ASSIGN_OR_RETURN(const Tensor value, part->load());
    CopyOverlap(value, part->slice, &result, wanted);
  }
  return result;
}

}  // namespace

StatusOr<Checkpoint> Checkpoint::Open(const std::string& prefix, const FileAccess& access) {
  const std::string index = prefix + ".index";
  if (CheckCheckpointRead(access, index).ok() && IsFile(index)) {
    return OpenV2Checkpoint(prefix, access);
  }
  TF_ASSIGN_OR_RETURN(const std::vector<std::string> files, FindV1Files(prefix, access));
  TF_ASSIGN_OR_RETURN(Checkpoint checkpoint, OpenV1Checkpoint(files));
  checkpoint.prefix = prefix;
  return checkpoint;
}

StatusOr<Tensor> Checkpoint::Read(const std::string& name,
                                  const std::optional<TensorSlice>& slice) const {
  const auto found = entries.find(name);
  if (found == entries.end()) {
    return errors::NotFound("the checkpoint '", prefix, "' has no tensor '", name,
                            "'; was it saved from another model?");
  }
  const Entry& entry = found->second;
  StatusOr<Tensor> value = ReadEntry(entry, slice.value_or(TensorSlice(entry.shape)));
  TF_RETURN_IF_ERROR(
      errors::WithContext(value.status(), "tensor '", name, "' of checkpoint '", prefix, "'"));
  return value;
}

StatusOr<Constant> Checkpoint::ReadLater(const std::string& name,
                                         const std::optional<TensorSlice>& slice) const {
  const auto found = entries.find(name);
  if (!slice && found != entries.end() && found->second.parts.size() == 1) {
    const Entry& entry = found->second;
    const Part& part = entry.parts.front();
    if (part.load_pieces != nullptr && part.slice.shape() == entry.shape) {
      Constant value(entry.dtype, entry.shape, Fingerprint::Unique(), part.load,
                     Constant::Source::kFile, part.load_pieces);
      // Read says what is wrong with a damaged one.
      if (value.ForEachPiece(1, [](int64_t, const Tensor&) {}).ok()) return value;
    }
  }
  TF_ASSIGN_OR_RETURN(const Tensor value, Read(name, slice));
  return Constant(value.dtype(), value.shape(), Fingerprint::Unique(), [value] { return value; });
}

StatusOr<std::vector<SavedSlice>> Checkpoint::ReadAll() const {
  std::vector<SavedSlice> slices;
  for (const auto& [name, entry] : entries) {
    for (const Part& part : entry.parts) {
      TF_ASSIGN_OR_RETURN(Tensor value, Read(name, part.slice));
      slices.push_back({name, part.slice, std::move(value)});
    }
  }
  return slices;
}

std::string ShardName(const std::string& base, int shard, int count) {
  return absl::StrFormat("%s-%05d-of-%05d", base, shard, count);
}

std::string ShardPattern(const std::string& base, int count) {
  return StrCat(base, kAnyShard, absl::StrFormat("%05d", count));
}

Status CheckCheckpointRead(const FileAccess& access, const std::string& path) {
  Status status = access.CheckRead(path);
  if (status.ok() || path.find('\0') != std::string::npos) return status;
  return access.CheckRead(FolderOf(path)).ok() ? OkStatus() : status;
}

Status CheckFormatVersion(const proto::VersionDef& version) {
  if (version.min_consumer() <= 1) return OkStatus();
  return errors::Unimplemented("the checkpoint needs a reader of version ", version.min_consumer(),
                               ", and this one is 1");
}

Status CheckSlicesToSave(const std::vector<SavedSlice>& slices) {
  std::map<std::string_view, std::vector<const SavedSlice*>> by_name;
  for (const SavedSlice& saved : slices) {
    if (saved.name.empty() || saved.name.front() == '\0') {
      return errors::InvalidArgument("'", saved.name, "' cannot name a tensor of a checkpoint");
    }
    if (saved.value.shape() != saved.slice.shape()) {
      return errors::InvalidArgument("the slice '", saved.slice, "' of '", saved.name,
                                     "' has shape ", saved.slice.shape(), ", but its value has ",
                                     saved.value.shape());
    }
    for (const SavedSlice* other : by_name[saved.name]) {
      if (other->value.dtype() != saved.value.dtype() ||
          other->slice.full_shape() != saved.slice.full_shape()) {
        return errors::InvalidArgument("the slices of '", saved.name,
                                       "' disagree on its dtype or shape");
      }
      if (saved.slice.IsWhole() || other->slice.IsWhole() || Overlap(saved.slice, other->slice)) {
        return errors::InvalidArgument("'", saved.name, "', or a part of it, is saved twice");
      }
    }
    by_name[saved.name].push_back(&saved);
  }
  return OkStatus();
}

void StoreShape(const TensorShape& shape, proto::TensorShapeProto* stored) {
  stored->Clear();
  for (const int64_t size : shape.dim_sizes()) stored->add_dim()->set_size(size);
}

}  // namespace graphrun
