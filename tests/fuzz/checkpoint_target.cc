// Reads checkpoints of both formats. Damage would nearly always fail a checksum, so an input is a
// message from which the files are made.
#include <map>

#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/checkpoint/sorted_table.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/wire_format.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/target.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::fuzz {
namespace {

enum InputField {
  kKey = 1,
  kValue,  // Of the last key.
  kData,   // The data file of a V2 checkpoint.
  kPatch,  // A position of two bytes, and what to write there in the table.
  kTable,  // Stands for the keys and values.
};

// The length of the block that `bytes` start with, without its checksum.
std::optional<size_t> BlockLength(std::string_view bytes) {
  uint32_t crc = 0;
  for (size_t length = 1; length + sizeof(crc) <= bytes.size(); ++length) {
    crc = Crc32c(bytes.substr(length - 1, 1), crc);
    if (MaskCrc(crc) == LoadFixed<uint32_t>(&bytes[length])) return length;
  }
  return std::nullopt;
}

std::string Patched(std::string_view table, std::string_view patch) {
  std::string result(table);
  if (patch.size() <= sizeof(uint16_t) || table.empty()) return result;
  const size_t at = LoadFixed<uint16_t>(patch.data()) % table.size();
  patch.substr(sizeof(uint16_t)).copy(&result[at], table.size() - at);
  size_t start = 0;
  while (const std::optional<size_t> length = BlockLength(table.substr(start))) {
    const std::string checksum = FixedBytes(MaskCrc(Crc32c({&result[start], *length})));
    result.replace(start + *length, checksum.size(), checksum);
    start += *length + checksum.size();
  }
  return result;
}

Status ReadEverything(const std::string& prefix) {
  const StatusOr<Checkpoint> checkpoint = Checkpoint::Open(prefix);
  Status status = Checked(checkpoint.status());
  if (!status.ok()) return status;
  for (const auto& [name, entry] : checkpoint->entries) {
    status.Update(Checked(checkpoint->Read(name).status()));
  }
  status.Update(Checked(checkpoint->ReadAll().status()));
  return status;
}

Status RunCheckpoint(std::string_view input) {
  std::map<int, std::string> last;
  std::map<std::string, std::string> entries;
  while (const std::optional<WireField> field = TakeField(&input)) {
    last[field->number] = field->payload.value_or("");
    if (field->number == kValue) entries[last[kKey]] = last[kValue];
  }
  const std::string table =
      Patched(last.contains(kTable) ? last[kTable] : EncodeSortedTable(entries), last[kPatch]);
  static const test::ScratchFolder folder;
  if (!last.contains(kData)) return ReadEverything(folder.Write("v1", table));
  folder.Write("v2.index", table);
  folder.Write("v2.data-00000-of-00001", last[kData]);
  return ReadEverything(folder.PathOf("v2"));
}

void AddSeeds(const std::string& table_path, const std::string& data_field,
              std::vector<std::string>* seeds) {
  const std::string patch = EncodeField(kPatch, "\1\1");
  seeds->push_back(EncodeField(kTable, test::ReadFile(table_path)) + patch + data_field);
  std::string records;
  const auto table = test::ValueOf(SortedTable::Read(table_path));
  for (const auto& [key, value] : table->entries()) {
    records += EncodeField(kKey, key) + EncodeField(kValue, value);
  }
  seeds->push_back(records + patch + data_field);
}

// Every dtype's way of being stored, and a tensor in slices.
std::vector<SavedSlice> VariedSlices() {
  std::vector<SavedSlice> slices;
  for (const DataType dtype : {DT_FLOAT, DT_HALF, DT_INT8, DT_INT64, DT_BOOL, DT_COMPLEX64}) {
    slices.push_back({DataTypeString(dtype), TensorSlice({2}), test::Iota({2}, dtype)});
  }
  slices.push_back({"text", TensorSlice({2}), test::Vector<tstring>({"a", "bc"})});
  for (const char* rows : {"4 2 0,2:-", "4 2 2,2:-"}) {
    slices.push_back({"parts", *test::ValueOf(TensorSlice::Parse(rows)), test::Iota({2, 2})});
  }
  return slices;
}

std::vector<std::string> CheckpointSeeds() {
  const test::ScratchFolder folder;
  const FileAccess access{.writable = {folder.path()}};
  WriteV1Checkpoint(folder.PathOf("v1"), VariedSlices(), access).IgnoreError();
  WriteCheckpoint(folder.PathOf("v2"), VariedSlices(), access).IgnoreError();
  std::vector<std::string> seeds;
  AddSeeds(folder.PathOf("v1"), "", &seeds);
  AddSeeds(folder.PathOf("v2.index"),
           EncodeField(kData, test::ReadFile(folder.PathOf("v2.data-00000-of-00001"))), &seeds);
  for (const std::string& path : TestDataPaths(".ckpt")) AddSeeds(path, "", &seeds);
  constexpr std::string_view kOnlyShard = ".data-00000-of-00001";
  for (const std::string& path : TestDataPaths(kOnlyShard)) {
    AddSeeds(path.substr(0, path.size() - kOnlyShard.size()) + ".index",
             EncodeField(kData, test::ReadFile(path)), &seeds);
  }
  return seeds;
}

}  // namespace

const Target kCheckpointTarget = {"checkpoints", RunCheckpoint, CheckpointSeeds, MutateMessage};

}  // namespace graphrun::fuzz
