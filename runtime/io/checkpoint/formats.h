// What the two formats of checkpoints give to, and share with, checkpoint.cc.
#ifndef GRAPHRUN_RUNTIME_IO_CHECKPOINT_FORMATS_H_
#define GRAPHRUN_RUNTIME_IO_CHECKPOINT_FORMATS_H_

#include <string>
#include <vector>

#include "runtime/io/checkpoint/checkpoint.h"

namespace graphrun {

namespace proto {
class TensorShapeProto;
class VersionDef;
}  // namespace proto

// Shard numbers have five digits.
inline constexpr int kMaxShards = 99999;

StatusOr<Checkpoint> OpenV1Checkpoint(const std::vector<std::string>& files);
StatusOr<Checkpoint> OpenV2Checkpoint(const std::string& prefix, const FileAccess& access);

// Like FileAccess::CheckRead, but a link in a readable folder may lead anywhere. That suits caches,
// and shows nothing of other files, which would fail the checksums.
Status CheckCheckpointRead(const FileAccess& access, const std::string& path);

Status CheckFormatVersion(const proto::VersionDef& version);

// The slices of each name agree on its dtype and shape, and do not overlap.
Status CheckSlicesToSave(const std::vector<SavedSlice>& slices);

void StoreShape(const TensorShape& shape, proto::TensorShapeProto* stored);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CHECKPOINT_FORMATS_H_
