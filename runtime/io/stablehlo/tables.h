// The tables of a bytecode file, to which its operations refer by number.
#ifndef GRAPHRUN_RUNTIME_IO_STABLEHLO_TABLES_H_
#define GRAPHRUN_RUNTIME_IO_STABLEHLO_TABLES_H_

#include <map>
#include <string_view>
#include <vector>

#include "runtime/io/stablehlo/cursor.h"
#include "runtime/io/stablehlo/program.h"

namespace graphrun::stablehlo {

// The bytecode versions that changed the format.
inline constexpr uint64_t kDialectsHaveVersions = 1;
inline constexpr uint64_t kIsolatedRegionsAreSections = 2;
inline constexpr uint64_t kUsesHaveOrders = 3;
inline constexpr uint64_t kArgumentsMayLackLocations = 4;
inline constexpr uint64_t kOperationsHaveProperties = 5;
inline constexpr uint64_t kNewestBytecode = 6;

enum class SectionId : uint8_t {
  kStrings,
  kDialects,
  kEntries,
  kEntrySizes,
  kOperations,
  kResources,
  kResourceSizes,
  kDialectVersion,
  kProperties,
};

struct Section {
  SectionId id;
  std::string_view bytes;
};

// `file` is all of it, against whose start a section may be aligned.
Section TakeSection(Cursor& cursor, std::string_view file);

struct OperationName {
  std::string_view name;       // As Operation has it.
  std::string_view versioned;  // "gather_v2"; empty unless it is of VHLO.
};

// Attributes and types are decoded into `program` when they are first asked for, so locations and
// the annotations of other dialects never are. All functions throw StatusError.
class Tables {
 public:
  Tables(std::string_view file, Program* program);

  uint64_t version() const { return version_; }
  std::string_view operations() const { return SectionOf(SectionId::kOperations); }

  const OperationName& NameAt(uint64_t index) const { return EntryOf(names_, index, "operation"); }
  std::string_view PropertiesAt(uint64_t index) const {
    return EntryOf(properties_, index, "set of properties");
  }
  const Attribute* AttributeAt(uint64_t index, int depth = 0);
  const Type* TypeAt(uint64_t index, int depth = 0);

 private:
  template <typename T>
  struct Entry {
    std::string_view dialect;  // Empty where the bytes are text, which we have no use for.
    std::string_view bytes;
    const T* decoded = nullptr;
  };

  std::string_view SectionOf(SectionId id) const;
  std::string_view StringAt(uint64_t index) const { return EntryOf(strings_, index, "string"); }

  void ReadStrings();
  void ReadDialects(std::string_view file);
  void ReadEntries();
  void ReadProperties();

  Attribute DecodeBuiltinAttribute(Cursor cursor, int depth);
  Attribute DecodeAttribute(Cursor cursor, int depth);
  std::vector<const Attribute*> DecodeItems(Cursor& cursor, size_t per_item, int depth);
  Attribute DecodeNumber(Cursor& cursor, int depth);
  Type DecodeType(Cursor cursor, int depth);
  ElementType DecodeElement(Cursor& cursor, int depth);
  ElementType DecodeQuantized(Cursor& cursor, bool is_per_axis, int depth);

  Program* program_;
  uint64_t version_ = 0;
  std::map<SectionId, std::string_view> sections_;
  std::vector<std::string_view> strings_;
  std::vector<std::string_view> dialects_;
  std::vector<OperationName> names_;
  std::vector<Entry<Attribute>> attributes_;
  std::vector<Entry<Type>> types_;
  std::vector<std::string_view> properties_;
};

}  // namespace graphrun::stablehlo

#endif  // GRAPHRUN_RUNTIME_IO_STABLEHLO_TABLES_H_
