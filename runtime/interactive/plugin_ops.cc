#include "runtime/interactive/plugin_ops.h"

#include <filesystem>
#include <map>
#include <mutex>

#include "absl/algorithm/container.h"
#include "runtime/registry/pending_registrations.h"
#include "runtime/registry/plugin.h"

namespace graphrun {

StatusOr<std::vector<std::string>> LoadPluginAndListOps(const std::string& path) {
  static std::mutex mutex;
  static auto* const ops_by_file = new std::map<std::string, std::vector<std::string>>;
  const std::lock_guard lock(mutex);

  const std::vector<std::string> before = LoadedOpNames();
  TF_RETURN_IF_ERROR(LoadPlugin(path));
  std::error_code ignored;
  std::vector<std::string>& ops = (*ops_by_file)[std::filesystem::canonical(path, ignored)];
  absl::c_set_difference(LoadedOpNames(), before, std::back_inserter(ops));
  return ops;
}

}  // namespace graphrun
