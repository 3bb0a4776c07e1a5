#include "runtime/interactive/client_files.h"

#include <fnmatch.h>
#include <re2/re2.h>

#include <climits>
#include <cstdlib>
#include <filesystem>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_split.h"
#include "runtime/io/file_system.h"

namespace graphrun {
namespace {

thread_local const FedFiles::Run* current_fed_run = nullptr;

void AppendListedPaths(const char* variable, std::vector<std::string>* paths) {
  const char* const list = std::getenv(variable);
  if (list == nullptr) return;
  for (const absl::string_view path : absl::StrSplit(list, ':', absl::SkipEmpty())) {
    paths->emplace_back(path);
  }
}

// Most strings are data. Punctuation such as "/", ".." or "*" must not open whole folders.
bool MayBePath(const std::string& text) {
  return text.size() < PATH_MAX && text.find('\0') == std::string::npos &&
         text.find_first_not_of("./*?") != std::string::npos;
}

// With its folder resolved, so that a file which is a link keeps its own name.
std::string InResolvedFolder(const std::string& path) {
  const std::string folder = ResolvedPath(FolderOf(path));
  return folder.empty() ? "" : JoinPath(folder, NameOf(path));
}

// The files of a checkpoint of either format, and the folder in which a saver gathers its shards.
bool BelongsToCheckpoint(const std::string& path, const std::string& prefix) {
  static const auto* const suffix =
      new RE2(R"(\.index|(\.data)?-(\d{5}|\?{5})-of-\d{5}|_temp(_[0-9a-f]+)?(/.*)?)");
  const std::string base = InResolvedFolder(prefix);
  const std::string file = InResolvedFolder(path);
  return !base.empty() && NameOf(path) != ".." && file.starts_with(base) &&
         RE2::FullMatch(file.substr(base.size()), *suffix);
}

// Its matches, and the folder that has to be listed to find them.
bool BelongsToPattern(const std::string& path, const std::string& pattern) {
  const size_t wildcard = pattern.find_first_of("*?[");
  if (wildcard == std::string::npos) return false;
  if (fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0) return true;
  if (path != FolderOf(pattern.substr(0, wildcard + 1))) return false;
  // Otherwise every question would be a pattern for the current folder.
  const auto matches = MatchFiles(pattern, {.readable = {path}});
  return pattern.find('/') < wildcard || (matches.ok() && !matches->empty());
}

bool AnyFedPath(absl::Span<const absl::Span<const Tensor>> groups,
                absl::FunctionRef<bool(const std::string&)> holds) {
  for (const absl::Span<const Tensor> tensors : groups) {
    for (const Tensor& tensor : tensors) {
      if (tensor.dtype() != DT_STRING) continue;
      for (const tstring& text : tensor.values<tstring>()) {
        if (MayBePath(text) && holds(text)) return true;
      }
    }
  }
  return false;
}

}  // namespace

FileAccess WithEnvironmentFiles(FileAccess files) {
  files.read_setting = "GRAPHRUN_ALLOW_READ";
  files.write_setting = "GRAPHRUN_ALLOW_WRITE";
  AppendListedPaths(files.read_setting, &files.readable);
  AppendListedPaths(files.write_setting, &files.writable);
  return files;
}

FedFiles::Run::Run(absl::Span<const Tensor> feeds, absl::Span<const Tensor> constants)
    : tensors_{feeds, constants}, outer_(std::exchange(current_fed_run, this)) {}

FedFiles::Run::~Run() { current_fed_run = outer_; }

void FedFiles::Remember(absl::Span<const Tensor> feeds) {
  for (const Tensor& feed : feeds) {
    if (feed.dtype() != DT_STRING || feed.NumElements() != 1) continue;
    const std::string& path = *feed.data<tstring>();
    if (!MayBePath(path) || !IsFile(path)) continue;
    const std::lock_guard lock(mutex_);
    remembered_.insert(ResolvedPath(path));
  }
}

bool FedFiles::Allows(const std::string& path, FileAccess::Use use) {
  const std::string resolved = ResolvedPath(path);
  if (current_fed_run == nullptr || resolved.empty()) return false;
  const bool reads = use == FileAccess::Use::kRead;
  if (reads) {
    const std::lock_guard lock(mutex_);
    if (remembered_.contains(resolved)) return true;
  }
  // Comparing text first spares a large batch of paths from being resolved for each of them.
  const auto is_same = [&](const std::string& fed) { return fed == path; };
  const auto covers = [&](const std::string& fed) {
    return FileAccess{.readable = {fed}}.CheckRead(path).ok() || BelongsToCheckpoint(path, fed) ||
           (reads && BelongsToPattern(path, fed));
  };
  const auto& fed = current_fed_run->tensors_;
  return AnyFedPath(fed, is_same) || AnyFedPath(fed, covers);
}

}  // namespace graphrun
