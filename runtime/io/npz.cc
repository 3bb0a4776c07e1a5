#include "runtime/io/npz.h"

#include <unzip.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "runtime/core/limit_errors.h"
#include "runtime/io/npy.h"

namespace graphrun {
namespace {

constexpr std::string_view kArraySuffix = ".npy";

Status Damaged() { return errors::DataLoss("the .npz archive is truncated or damaged"); }

// Lets minizip read an archive that is in memory, or an InputFile.
class ArchiveStream {
 public:
  explicit ArchiveStream(std::string_view bytes) : bytes_(bytes), size_(bytes.size()) {}
  explicit ArchiveStream(std::shared_ptr<const InputFile> file)
      : file_(std::move(file)), size_(file_->size()) {}

  zlib_filefunc64_def Callbacks() {
    return {
        .zopen64_file = [](void* self, const void*, int) { return self; },
        .zread_file = [](void* self, void*, void* to,
                         uLong size) { return Of(self).Read(to, size); },
        .ztell64_file = [](void* self, void*) { return Of(self).position_; },
        .zseek64_file = [](void* self, void*, ZPOS64_T offset,
                           int origin) { return Of(self).Seek(offset, origin); },
        .zclose_file = [](void*, void*) { return 0; },
        .zerror_file = [](void*, void*) { return 0; },
        .opaque = this,
    };
  }

 private:
  static ArchiveStream& Of(void* self) { return *static_cast<ArchiveStream*>(self); }

  uLong Read(void* to, uLong size) {
    const size_t count = std::min<size_t>(size, size_ - position_);
    if (file_ == nullptr) {
      bytes_.copy(static_cast<char*>(to), count, position_);
    } else if (!file_->ReadInto({position_, count}, static_cast<char*>(to)).ok()) {
      return 0;
    }
    position_ += count;
    return count;
  }

  long Seek(ZPOS64_T offset, int origin) {
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += position_;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += size_;
    if (offset > size_) return -1;
    position_ = offset;
    return 0;
  }

  std::string_view bytes_;
  std::shared_ptr<const InputFile> file_;
  size_t size_;
  ZPOS64_T position_ = 0;
};

// Visits the members of an archive in order.
class ZipReader {
 public:
  explicit ZipReader(ArchiveStream stream) : stream_(std::move(stream)) {
    zlib_filefunc64_def callbacks = stream_.Callbacks();
    archive_ = unzOpen2_64("", &callbacks);
  }
  ZipReader(const ZipReader&) = delete;
  ZipReader& operator=(const ZipReader&) = delete;
  ~ZipReader() {
    if (archive_ != nullptr) unzClose(archive_);
  }

  // Moves to the first or the next member. False after the last.
  StatusOr<bool> Next() {
    if (archive_ == nullptr) return Damaged();
    const int result = name_.empty() ? unzGoToFirstFile(archive_) : unzGoToNextFile(archive_);
    if (result == UNZ_END_OF_LIST_OF_FILE) return false;
    if (result != UNZ_OK || !ReadInfo(0) || info_.size_filename == 0) return Damaged();
    if (!ReadInfo(info_.size_filename)) return Damaged();
    return true;
  }

  // The member's name as NumPy reports it.
  std::string_view ArrayName() const {
    std::string_view name = name_;
    if (name.ends_with(kArraySuffix)) name.remove_suffix(kArraySuffix.size());
    return name;
  }

  // Moves to the member at which `other`, a reader of the same archive, is.
  Status MoveTo(const ZipReader& other) {
    unz64_file_pos position{};
    const bool is_there = archive_ != nullptr &&
                          unzGetFilePos64(other.archive_, &position) == UNZ_OK &&
                          unzGoToFilePos64(archive_, &position) == UNZ_OK && ReadInfo(0);
    return is_there ? OkStatus() : Damaged();
  }

  // A ByteSource of the member. The reader stays at that from then on.
  StatusOr<bool> UnpackBlock(std::string* bytes) {
    if (!unpacked_) TF_RETURN_IF_ERROR(OpenMember());
    if (is_at_end_) return false;
    char block[1 << 16];
    const int count = unzReadCurrentFile(archive_, block, sizeof(block));
    if (count < 0) return Damaged();
    bytes->append(block, count);
    *unpacked_ += count;
    if (*unpacked_ < info_.uncompressed_size && count > 0) return true;
    is_at_end_ = unzCloseCurrentFile(archive_) == UNZ_OK && *unpacked_ == info_.uncompressed_size;
    if (!is_at_end_) return Damaged();
    return true;
  }

  StatusOr<std::string> Unpack() {
    if (info_.uncompressed_size > static_cast<uint64_t>(GetLimit(Limit::kMemory))) {
      return LimitExceeded(Limit::kMemory,
                           StrCat("it unpacks to ", info_.uncompressed_size, " bytes"));
    }
    // The stated size is not trusted with an allocation.
    std::string contents;
    while (!is_at_end_) TF_RETURN_IF_ERROR(UnpackBlock(&contents).status());
    return contents;
  }

 private:
  Status OpenMember() {
    const bool is_encrypted = (info_.flag & 1) != 0;
    if (is_encrypted || (info_.compression_method != 0 && info_.compression_method != Z_DEFLATED)) {
      return errors::InvalidArgument(
          "it is encrypted, or compressed in a way that NumPy does not use; save it again with "
          "numpy.savez");
    }
    if (unzOpenCurrentFile(archive_) != UNZ_OK) return Damaged();
    unpacked_ = 0;
    return OkStatus();
  }

  bool ReadInfo(size_t name_size) {
    name_.resize(name_size);
    return unzGetCurrentFileInfo64(archive_, &info_, name_.data(), name_size, nullptr, 0, nullptr,
                                   0) == UNZ_OK;
  }

  ArchiveStream stream_;
  unzFile archive_ = nullptr;
  unz_file_info64 info_{};
  std::string name_;
  std::optional<uint64_t> unpacked_;  // The bytes so far, once the member is open.
  bool is_at_end_ = false;
};

bool IsEmptyZip(std::string_view bytes) { return bytes.starts_with("PK\x05\x06"); }

}  // namespace

bool IsZip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || IsEmptyZip(bytes); }

StatusOr<std::vector<std::string>> ListNpzArrays(std::string_view bytes) {
  if (!IsZip(bytes)) return errors::InvalidArgument("not a .npz file");
  std::vector<std::string> names;
  if (IsEmptyZip(bytes)) return names;
  ZipReader reader{ArchiveStream(bytes)};
  while (true) {
    TF_ASSIGN_OR_RETURN(const bool has_member, reader.Next());
    if (!has_member) return names;
    names.emplace_back(reader.ArrayName());
  }
}

StatusOr<Tensor> ParseNpzArray(std::string_view bytes, std::string_view name) {
  ZipReader reader{ArchiveStream(bytes)};
  do {
    TF_ASSIGN_OR_RETURN(const bool has_member, reader.Next());
    if (!has_member) return errors::NotFound("the archive has no array '", name, "'");
  } while (reader.ArrayName() != name);

  const StatusOr<std::string> contents = reader.Unpack();
  StatusOr<Tensor> tensor = contents.ok() ? ParseNpy(*contents) : contents.status();
  TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "array '", name, "'"));
  return tensor;
}

StatusOr<std::vector<NpzMember>> OpenNpzMembers(const std::shared_ptr<const InputFile>& file) {
  std::vector<NpzMember> members;
  TF_ASSIGN_OR_RETURN(const std::string head, file->ReadHead(4));
  if (IsEmptyZip(head)) return members;
  ZipReader lister{ArchiveStream(file)};
  while (true) {
    TF_ASSIGN_OR_RETURN(const bool has_member, lister.Next());
    if (!has_member) return members;
    const auto reader = std::make_shared<ZipReader>(ArchiveStream(file));
    TF_RETURN_IF_ERROR(reader->MoveTo(lister));
    members.push_back({std::string(lister.ArrayName()),
                       [reader](std::string* bytes) { return reader->UnpackBlock(bytes); }});
  }
}

}  // namespace graphrun
