// LevelDB's table format, in which checkpoints keep their records. LevelDB itself would copy every
// block, and cost each start more than this whole file does.
#ifndef GRAPHRUN_RUNTIME_IO_CHECKPOINT_SORTED_TABLE_H_
#define GRAPHRUN_RUNTIME_IO_CHECKPOINT_SORTED_TABLE_H_

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/input_file.h"

namespace graphrun {

// Immutable.
class SortedTable {
 public:
  // Verifies every block. Damage is DATA_LOSS, and errors name the path.
  static StatusOr<std::shared_ptr<const SortedTable>> Read(const std::string& path);

  // The values live as long as the table.
  const std::map<std::string, std::string_view>& entries() const { return entries_; }

 private:
  Status Parse();
  StatusOr<std::string_view> TakeBlock(std::string_view* handle);

  std::string bytes_;
  std::deque<std::string> decompressed_blocks_;
  std::map<std::string, std::string_view> entries_;
};

// Whether it ends as a table does.
bool LooksLikeSortedTable(const InputFile& file);

// The bytes of a table, without compression.
std::string EncodeSortedTable(const std::map<std::string, std::string>& entries);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CHECKPOINT_SORTED_TABLE_H_
