// The sections of a file, and the entries of its tables as bytes.
#include "runtime/io/stablehlo/tables.h"

namespace graphrun::stablehlo {
namespace {

constexpr std::string_view kBytecodeMagic = "ML\xefR";

// Names repeat their dialect's, which must not make us allocate much.
constexpr size_t kLongestOperationName = 256;

}  // namespace

Section TakeSection(Cursor& cursor, std::string_view file) {
  constexpr uint8_t kIsAligned = 0x80;
  const uint8_t id = cursor.Byte();
  const uint64_t size = cursor.Number();
  if ((id & kIsAligned) != 0) {
    const uint64_t alignment = cursor.Number();
    if (!std::has_single_bit(alignment)) ThrowMalformed("a section is aligned to ", alignment);
    cursor.Bytes(-static_cast<uint64_t>(cursor.rest().data() - file.data()) & (alignment - 1));
  }
  return {static_cast<SectionId>(id & ~kIsAligned), cursor.Bytes(size)};
}

Tables::Tables(std::string_view file, Program* program) : program_(program) {
  if (!file.starts_with(kBytecodeMagic)) {
    throw StatusError(errors::InvalidArgument("the module is not in MLIR's bytecode"));
  }
  Cursor cursor(file.substr(kBytecodeMagic.size()));
  version_ = cursor.Number();
  if (version_ > kNewestBytecode) {
    throw StatusError(errors::Unimplemented("the module has bytecode version ", version_,
                                            ", and graphrun reads up to ", kNewestBytecode));
  }
  while (cursor.Byte() != 0) {  // The name of the producer.
  }
  while (!cursor.empty()) {
    const Section section = TakeSection(cursor, file);
    if (!sections_.emplace(section.id, section.bytes).second) ThrowMalformed("a section repeats");
  }
  ReadStrings();
  ReadDialects(file);
  ReadEntries();
  if (sections_.contains(SectionId::kProperties)) ReadProperties();
}

std::string_view Tables::SectionOf(SectionId id) const {
  const auto found = sections_.find(id);
  if (found == sections_.end()) ThrowMalformed("it lacks section ", static_cast<int>(id));
  return found->second;
}

// The sizes come first, and in reverse. Each counts a zero at the end.
void Tables::ReadStrings() {
  Cursor cursor(SectionOf(SectionId::kStrings));
  std::vector<uint64_t> sizes(cursor.Count());
  for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) *size = cursor.Number();
  for (const uint64_t size : sizes) strings_.push_back(cursor.Bytes(size).substr(0, size - 1));
}

void Tables::ReadDialects(std::string_view file) {
  Cursor cursor(SectionOf(SectionId::kDialects));
  const auto name = [&](bool has_flag) {
    return has_flag ? cursor.FlaggedNumber() : Cursor::Flagged{cursor.Number(), false};
  };
  for (size_t count = cursor.Count(); count > 0; --count) {
    const auto [index, has_version] = name(version_ >= kDialectsHaveVersions);
    dialects_.push_back(StringAt(index));
    if (has_version) TakeSection(cursor, file);
  }
  if (version_ >= kArgumentsMayLackLocations) cursor.Number();  // How many names follow.
  while (!cursor.empty()) {
    const std::string_view dialect = EntryOf(dialects_, cursor.Number(), "dialect");
    for (size_t count = cursor.Count(); count > 0; --count) {
      const std::string_view own = StringAt(name(version_ >= kOperationsHaveProperties).number);
      if (dialect.size() + own.size() > kLongestOperationName) ThrowMalformed("a name is too long");
      if (dialect == "vhlo") {
        names_.push_back({own.substr(0, own.rfind("_v")), own});
      } else {
        names_.push_back({program_->names.emplace_back(StrCat(dialect, ".", own))});
      }
    }
  }
}

// The sizes are grouped by dialect, first those of the attributes and then those of the types.
void Tables::ReadEntries() {
  Cursor sizes(SectionOf(SectionId::kEntrySizes));
  Cursor data(SectionOf(SectionId::kEntries));
  const size_t num_attributes = sizes.Count();
  const size_t num_types = sizes.Count();
  const auto read = [&](auto& entries, size_t total) {
    while (entries.size() < total) {
      const std::string_view dialect = EntryOf(dialects_, sizes.Number(), "dialect");
      for (size_t count = sizes.Count(); count > 0; --count) {
        const auto [size, is_binary] = sizes.FlaggedNumber();
        entries.push_back({is_binary ? dialect : "", data.Bytes(size)});
      }
    }
  };
  read(attributes_, num_attributes);
  read(types_, num_types);
}

void Tables::ReadProperties() {
  Cursor cursor(SectionOf(SectionId::kProperties));
  if (cursor.empty()) return;
  for (size_t count = cursor.Count(); count > 0; --count) properties_.push_back(cursor.Blob());
}

}  // namespace graphrun::stablehlo
