#include "tests/fuzz/target.h"

#include <algorithm>
#include <filesystem>

#include "runtime/core/limits.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::fuzz {

std::vector<const Target*> AllTargets() {
  std::vector<const Target*> targets = {
      &kArrayTarget,     &kCheckpointTarget, &kImageTarget,    &kImportTarget, &kLiteralTarget,
      &kOpSpecTarget,    &kOpTarget,         &kRecordsTarget,  &kRowsTarget,   &kSavedModelTarget,
      &kStableHloTarget, &kForestTarget,     &kTokenizerTarget};
#ifdef GRAPHRUN_HAS_SERVER
  targets.push_back(&kRequestsTarget);
#endif
  return targets;
}

void LowerLimits() {
  SetLimit(Limit::kMemory, "4M").IgnoreError();
  SetLimit(Limit::kNodes, 5000).IgnoreError();
  SetLimit(Limit::kCallDepth, 20).IgnoreError();
}

Status Checked(const Status& status) {
  if (errors::IsInternal(status) || (!status.ok() && status.message().empty())) {
    throw Finding(status.ToString());
  }
  return status;
}

std::vector<std::string> TestDataPaths(std::string_view ending) {
  std::vector<std::string> paths;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(test::SourcePath("testdata"))) {
    if (entry.path().string().ends_with(ending)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> TestDataFiles(std::initializer_list<std::string_view> endings) {
  constexpr size_t kLargest = 1 << 15;
  std::vector<std::string> files;
  for (const std::string_view ending : endings) {
    for (const std::string& path : TestDataPaths(ending)) {
      if (std::filesystem::file_size(path) <= kLargest) files.push_back(test::ReadFile(path));
    }
  }
  return files;
}

}  // namespace graphrun::fuzz
