#include "runtime/registry/shared_object.h"

#include <elf.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "runtime/core/exceptions.h"

namespace graphrun {
namespace {

// Its methods throw StatusError.
class ElfReader {
 public:
  ElfReader(const std::string& path, uint64_t size) : file_(path, std::ios::binary), size_(size) {
    if (!file_) throw StatusError(errors::PermissionDenied("it cannot be opened"));
  }

  SharedObject Read() {
    const Elf64_Ehdr header = ReadHeader();
    for (const Elf64_Phdr& segment : Array<Elf64_Phdr>(header.e_phoff, header.e_phnum)) {
      CheckRange(segment.p_offset, segment.p_filesz);
    }
    sections_ = Array<Elf64_Shdr>(header.e_shoff, header.e_shnum);
    SharedObject object;
    if (sections_.empty()) return object;
    const std::string names = Contents(header.e_shstrndx);
    for (size_t i = 0; i < sections_.size(); ++i) {
      const Elf64_Shdr& section = sections_[i];
      if (section.sh_type == SHT_DYNAMIC) object.needed_libraries = NeededLibraries(section);
      if (section.sh_type == SHT_DYNSYM) object.undefined_symbols = UndefinedSymbols(section);
      if (StringAt(names, section.sh_name) == ".note.graphrun") object.graphrun_notes = Contents(i);
    }
    return object;
  }

 private:
  [[noreturn]] static void ThrowDamaged() {
    throw StatusError(errors::InvalidArgument("the file is cut short or damaged"));
  }

  static std::string StringAt(const std::string& table, uint64_t offset) {
    if (offset >= table.size()) ThrowDamaged();
    return table.c_str() + offset;
  }

  Elf64_Ehdr ReadHeader() {
    if (size_ >= sizeof(Elf64_Ehdr)) {
      const Elf64_Ehdr header = Array<Elf64_Ehdr>(0, 1).front();
      if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
          header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_type == ET_DYN) {
        return header;
      }
    }
    throw StatusError(errors::InvalidArgument("it is not a 64-bit shared library"));
  }

  void CheckRange(uint64_t offset, uint64_t bytes) const {
    if (offset > size_ || bytes > size_ - offset) ThrowDamaged();
  }

  template <typename T>
  std::vector<T> Array(uint64_t offset, uint64_t count) {
    CheckRange(offset, count * sizeof(T));
    std::vector<T> items(count);
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(items.data()),
               static_cast<std::streamsize>(count * sizeof(T)));
    if (!file_) ThrowDamaged();
    return items;
  }

  template <typename T>
  std::vector<T> Entries(const Elf64_Shdr& section) {
    return Array<T>(section.sh_offset, section.sh_size / sizeof(T));
  }

  std::string Contents(size_t section) {
    if (section >= sections_.size()) ThrowDamaged();
    const std::vector<char> bytes = Entries<char>(sections_[section]);
    return {bytes.begin(), bytes.end()};
  }

  std::vector<std::string> NeededLibraries(const Elf64_Shdr& section) {
    const std::string strings = Contents(section.sh_link);
    std::vector<std::string> names;
    for (const Elf64_Dyn& entry : Entries<Elf64_Dyn>(section)) {
      if (entry.d_tag == DT_NEEDED) names.push_back(StringAt(strings, entry.d_un.d_val));
    }
    return names;
  }

  std::vector<std::string> UndefinedSymbols(const Elf64_Shdr& section) {
    const std::string strings = Contents(section.sh_link);
    std::vector<std::string> names;
    for (const Elf64_Sym& symbol : Entries<Elf64_Sym>(section)) {
      if (symbol.st_shndx == SHN_UNDEF) names.push_back(StringAt(strings, symbol.st_name));
    }
    return names;
  }

  std::ifstream file_;
  uint64_t size_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace

StatusOr<SharedObject> ReadSharedObject(const std::string& path) try {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) return errors::InvalidArgument("it is not a file");
  return ElfReader(path, size).Read();
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
