#include "runtime/io/rows/input_paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "runtime/io/file_system.h"

namespace graphrun {
namespace {

namespace fs = std::filesystem;

using Paths = std::vector<std::string>;

bool HasExtensionAmong(const std::string& path, std::initializer_list<std::string_view> known) {
  return std::ranges::count(known, absl::AsciiStrToLower(fs::path(path).extension().string())) > 0;
}

// Formats that graphrun cannot decode are among them: such a file is a bad row, not a missing one.
bool NamesMedia(const std::string& path) {
  return NamesRecording(path) ||
         HasExtensionAmong(path, {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".webp",
                                  ".heic", ".heif", ".avif", ".tif", ".tiff"});
}

bool IsHidden(const std::string& path) { return NameOf(path).starts_with('.'); }

bool IsThere(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// `above` are the folders that lead here, to which a link must not lead back.
Status AddFilesBelow(const std::string& folder, Paths& above, Paths& files) {
  const auto is_this = [&](const std::string& other) { return IsSameFile(folder, other); };
  if (std::ranges::any_of(above, is_this)) return OkStatus();
  std::error_code error;
  if (const fs::directory_iterator entries(folder, error); error) {
    return {absl::ErrnoToStatusCode(error.value()),
            StrCat("cannot read the folder '", folder, "': ", error.message())};
  }
  above.push_back(folder);
  for (const std::string& name : ListFolder(folder)) {
    if (IsHidden(name)) continue;
    std::string path = JoinPath(folder, name);
    if (IsFolder(path)) {
      TF_RETURN_IF_ERROR(AddFilesBelow(path, above, files));
    } else {
      files.push_back(std::move(path));
    }
  }
  above.pop_back();
  return OkStatus();
}

StatusOr<Paths> FilesBelow(const Paths& paths) {
  Paths files;
  Paths above;
  for (const std::string& path : paths) {
    if (IsFolder(path)) {
      TF_RETURN_IF_ERROR(AddFilesBelow(path, above, files));
    } else {
      files.push_back(path);
    }
  }
  return files;
}

// Whether as many of the path's last parts as the pattern has match that.
bool EndMatches(const std::string& path, const std::string& pattern) {
  for (size_t start = 0;; ++start) {
    if (fnmatch(pattern.c_str(), path.c_str() + start, FNM_PATHNAME) == 0) return true;
    start = path.find('/', start);
    if (start == std::string::npos) return false;
  }
}

StatusOr<Paths> FilesMatching(const std::string& pattern) {
  const size_t stars = pattern.starts_with("**/") ? 0 : pattern.find("/**/");
  Paths matches = {"."};
  if (!pattern.starts_with("**/")) {
    const FileAccess any = {
        .also_allows = [](const std::string&, FileAccess::Use) { return true; }};
    const std::string start = pattern.substr(0, stars == std::string::npos ? stars : stars + 1);
    TF_ASSIGN_OR_RETURN(matches, MatchFiles(start, any));
    if (!IsHidden(pattern)) std::erase_if(matches, IsHidden);
  }
  TF_ASSIGN_OR_RETURN(Paths files, FilesBelow(matches));
  if (stars == std::string::npos) return files;
  const std::string end = pattern.substr(pattern.find("**/", stars) + 3);
  std::erase_if(files, [&](const std::string& path) { return !EndMatches(path, end); });
  return files;
}

StatusOr<Paths> FilesMeantBy(const std::string& argument, const WarningHandler& note) {
  const bool is_folder = IsFolder(argument);
  if (argument == "-" || (!is_folder && IsThere(argument))) return Paths{argument};
  if (!is_folder && argument.find_first_of("*?[") == std::string::npos) {
    return errors::NotFound("there is no file or folder '", argument, "'");
  }
  TF_ASSIGN_OR_RETURN(Paths files, is_folder ? FilesBelow({argument}) : FilesMatching(argument));
  if (std::ranges::any_of(files, NamesMedia)) {
    const auto other = std::ranges::find_if_not(files, NamesMedia);
    const std::string example = other == files.end() ? "" : *other;
    const size_t others = std::erase_if(files, std::not_fn(NamesMedia));
    if (others > 0 && note) {
      note(StrCat("left out what is neither a picture nor a recording: '", example, "'",
                  others > 1 ? StrCat(" and ", others - 1, " more") : ""));
    }
  } else if (is_folder) {
    // Spark and Hadoop leave marks such as _SUCCESS beside their parts.
    std::erase_if(files, [](const std::string& path) { return NameOf(path).starts_with('_'); });
  }
  if (!files.empty()) return files;
  return errors::NotFound(is_folder ? "there are no files in '" : "no file matches '", argument,
                          "'");
}

InputPaths::Table WithoutPrefix(const std::string& argument) {
  const std::string rest = argument.substr(argument.find(':') + 1);
  if (IsThere(argument)) return {argument};
  if (argument.starts_with("header:")) return {rest, CsvHeader::kPresent};
  if (argument.starts_with("no-header:")) return {rest, CsvHeader::kAbsent};
  return {argument};
}

}  // namespace

bool NamesRecording(const std::string& path) {
  return HasExtensionAmong(path, {".wav", ".wave", ".flac", ".mp3", ".ogg", ".opus", ".m4a"});
}

StatusOr<InputPaths> FindInputPaths(const std::vector<std::string>& arguments,
                                    const WarningHandler& note) {
  InputPaths found;
  for (const std::string& argument : arguments) {
    const InputPaths::Table named = WithoutPrefix(argument);
    TF_ASSIGN_OR_RETURN(Paths files, FilesMeantBy(named.path, note));
    for (std::string& path : files) {
      if (NamesMedia(path)) {
        found.media.push_back(std::move(path));
      } else {
        found.tables.push_back({std::move(path), named.header});
      }
    }
  }
  if (found.media.empty() || found.tables.empty()) return found;
  return errors::InvalidArgument("'", found.media.front(), "' is one row, but '",
                                 found.tables.front().path,
                                 "' is neither a picture nor a recording; give only one kind");
}

}  // namespace graphrun
