// Reads and writes checkpoints, V1 and V2. docs/models.md describes their files.
#ifndef GRAPHRUN_RUNTIME_IO_CHECKPOINT_CHECKPOINT_H_
#define GRAPHRUN_RUNTIME_IO_CHECKPOINT_CHECKPOINT_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/constant.h"
#include "runtime/core/file_access.h"
#include "runtime/io/checkpoint/tensor_slice.h"

namespace graphrun {

// A tensor of a checkpoint, or one slice of it. `value` has the slice's shape.
struct SavedSlice {
  std::string name;
  TensorSlice slice;
  Tensor value;
};

// Knows what its files hold, and reads a tensor when asked to. Damage is DATA_LOSS. Thread-safe.
struct Checkpoint {
  struct Part {
    TensorSlice slice;
    // Verifies the checksum. The result may point into a mapped file, which it keeps open.
    std::function<StatusOr<Tensor>()> load;
    Constant::PieceLoader load_pieces;  // May be null.
  };
  struct Entry {
    DataType dtype = DT_INVALID;
    TensorShape shape;
    std::vector<Part> parts;
  };

  // `prefix` is that of a V2 checkpoint, or the file or the pattern of files of a V1 checkpoint.
  static StatusOr<Checkpoint> Open(const std::string& prefix, const FileAccess& access);
  static StatusOr<Checkpoint> Open(const std::string& prefix) {  // For a path that a user gave.
    return Open(prefix, {.readable = {"/"}});
  }

  // The slice, which may span parts, or else the whole tensor.
  StatusOr<Tensor> Read(const std::string& name,
                        const std::optional<TensorSlice>& slice = std::nullopt) const;

  // As Read, but a large tensor that is stored whole is only verified, and stays in its file.
  StatusOr<Constant> ReadLater(const std::string& name,
                               const std::optional<TensorSlice>& slice) const;

  // Every part, as it is stored.
  StatusOr<std::vector<SavedSlice>> ReadAll() const;

  std::string prefix;
  int version = 0;
  std::vector<std::string> files;  // A V2 data file is not opened until it is needed.
  std::map<std::string, Entry> entries;
};

// Writes a V2 checkpoint of one shard, and any folder that it needs. Whenever this fails or is
// killed, `prefix` names a whole checkpoint, the old or the new, or none if there was none.
Status WriteCheckpoint(const std::string& prefix, const std::vector<SavedSlice>& slices,
                       const FileAccess& access);

// Writes one V1 file, atomically.
Status WriteV1Checkpoint(const std::string& path, const std::vector<SavedSlice>& slices,
                         const FileAccess& access);

// "model-00001-of-00004", and "model-?????-of-00004".
std::string ShardName(const std::string& base, int shard, int count);
std::string ShardPattern(const std::string& base, int count);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CHECKPOINT_CHECKPOINT_H_
