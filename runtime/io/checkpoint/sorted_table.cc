// A table is data blocks, an unused meta block, an index block with the handle (offset and size) of
// each data block, and a footer. A block is entries, the offsets of those whose key is spelled in
// full, and their count. It is followed by its compression and its checksum.
#include "runtime/io/checkpoint/sorted_table.h"

#include <snappy.h>

#include <vector>

#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/model_kind.h"

namespace graphrun {
namespace {

constexpr uint64_t kMagic = 0xdb4775248b80fb57;
constexpr size_t kFooterBytes = 48;
constexpr size_t kTrailerBytes = 5;
constexpr char kUncompressed = 0;
constexpr char kSnappy = 1;

using Entries = std::vector<std::pair<std::string, std::string_view>>;

Status Malformed() { return errors::DataLoss("the file is corrupt: a block is malformed"); }

StatusOr<Entries> ParseBlock(std::string_view block) {
  if (block.size() < 4) return Malformed();
  const uint64_t offset_count = LoadFixed<uint32_t>(&block[block.size() - 4]);
  if ((offset_count + 1) * 4 > block.size()) return Malformed();
  block.remove_suffix((offset_count + 1) * 4);

  Entries entries;
  std::string key;
  while (!block.empty()) {
    const std::optional<uint64_t> shared = TakeVarint(&block);
    const std::optional<uint64_t> unshared = TakeVarint(&block);
    const std::optional<uint64_t> value_size = TakeVarint(&block);
    if (!shared || !unshared || !value_size || *shared > key.size() || *unshared > block.size() ||
        *value_size > block.size() - *unshared) {
      return Malformed();
    }
    key.resize(*shared);
    key += block.substr(0, *unshared);
    entries.emplace_back(key, block.substr(*unshared, *value_size));
    block.remove_prefix(*unshared + *value_size);
  }
  return entries;
}

// Spells every key in full.
class BlockBuilder {
 public:
  size_t size() const { return entries_.size(); }

  void Add(std::string_view key, std::string_view value) {
    offsets_ += FixedBytes<uint32_t>(entries_.size());
    for (const size_t size : {size_t{0}, key.size(), value.size()}) AppendVarint(size, &entries_);
    entries_ += key;
    entries_ += value;
  }

  // Appends the block to `file`, starts anew, and returns the block's handle.
  std::string Finish(std::string* file) {
    if (offsets_.empty()) offsets_ = FixedBytes<uint32_t>(0);
    const size_t start = file->size();
    *file += entries_;
    *file += offsets_ + FixedBytes<uint32_t>(offsets_.size() / 4);
    std::string handle;
    AppendVarint(start, &handle);
    AppendVarint(file->size() - start, &handle);
    *file += kUncompressed;
    *file += FixedBytes(MaskCrc(Crc32c(std::string_view(*file).substr(start))));
    *this = {};
    return handle;
  }

 private:
  std::string entries_;
  std::string offsets_;
};

bool EndsAsTable(std::string_view bytes) {
  return bytes.size() >= kFooterBytes && bytes.ends_with(FixedBytes(kMagic));
}

}  // namespace

bool LooksLikeSortedTable(const InputFile& file) {
  return EndsAsTable(file.ReadTail(kFooterBytes).value_or(""));
}

StatusOr<std::shared_ptr<const SortedTable>> SortedTable::Read(const std::string& path) {
  auto table = std::make_shared<SortedTable>();
  TF_ASSIGN_OR_RETURN(table->bytes_, ReadWholeFile(path));
  TF_RETURN_IF_ERROR(errors::WithContext(table->Parse(), "'", path, "'"));
  return table;
}

Status SortedTable::Parse() {
  const std::string_view bytes = bytes_;
  TF_RETURN_IF_ERROR(CheckNotLfsPointer(bytes));
  if (!EndsAsTable(bytes)) {
    return errors::DataLoss("the file is truncated, or is no checkpoint: it lacks the footer");
  }
  std::string_view footer = bytes.substr(bytes.size() - kFooterBytes);
  if (!TakeVarint(&footer) || !TakeVarint(&footer)) return Malformed();
  TF_ASSIGN_OR_RETURN(const std::string_view index_block, TakeBlock(&footer));
  TF_ASSIGN_OR_RETURN(Entries index, ParseBlock(index_block));
  for (auto& [last_key, handle] : index) {
    TF_ASSIGN_OR_RETURN(const std::string_view block, TakeBlock(&handle));
    TF_ASSIGN_OR_RETURN(Entries entries, ParseBlock(block));
    for (auto& [key, value] : entries) {
      if (!entries_.empty() && key <= entries_.rbegin()->first) return Malformed();
      entries_.emplace_hint(entries_.end(), std::move(key), value);
    }
  }
  return OkStatus();
}

StatusOr<std::string_view> SortedTable::TakeBlock(std::string_view* handle) {
  const std::optional<uint64_t> offset = TakeVarint(handle);
  const std::optional<uint64_t> size = TakeVarint(handle);
  const size_t limit = bytes_.size() - kTrailerBytes;
  if (!offset || !size || *offset > limit || *size > limit - *offset) return Malformed();

  const std::string_view checked = std::string_view(bytes_).substr(*offset, *size + 1);
  if (MaskCrc(Crc32c(checked)) != LoadFixed<uint32_t>(checked.data() + checked.size())) {
    return errors::DataLoss("the file is corrupt: a block fails its checksum");
  }
  const std::string_view block = checked.substr(0, *size);
  if (checked.back() == kUncompressed) return block;
  // Validating first keeps a false length from being allocated.
  if (checked.back() != kSnappy || !snappy::IsValidCompressedBuffer(block.data(), block.size()) ||
      !snappy::Uncompress(block.data(), block.size(), &decompressed_blocks_.emplace_back())) {
    return Malformed();
  }
  return std::string_view(decompressed_blocks_.back());
}

std::string EncodeSortedTable(const std::map<std::string, std::string>& entries) {
  constexpr size_t kBlockBytes = 1 << 16;
  std::string file;
  BlockBuilder data;
  BlockBuilder index;
  size_t left = entries.size();
  for (const auto& [key, value] : entries) {
    data.Add(key, value);
    if (--left == 0 || data.size() >= kBlockBytes) index.Add(key, data.Finish(&file));
  }
  std::string footer = BlockBuilder().Finish(&file);
  footer += index.Finish(&file);
  footer.resize(kFooterBytes - sizeof(kMagic));
  file += footer + FixedBytes(kMagic);
  return file;
}

}  // namespace graphrun
