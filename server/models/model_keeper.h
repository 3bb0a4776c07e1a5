// Keeps the catalog in step with the configuration and the disk. docs/serving.md has the rules.
#ifndef GRAPHRUN_SERVER_MODELS_MODEL_KEEPER_H_
#define GRAPHRUN_SERVER_MODELS_MODEL_KEEPER_H_

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "server/models/catalog.h"
#include "server/models/version_folders.h"

namespace graphrun::server {

struct KeeperOptions {
  int max_retries = 5;  // Of a version whose files stay as they are.
  std::chrono::microseconds retry_interval = std::chrono::minutes(1);
  bool allows_labels_of_unavailable = false;

  // While a model is served, a new version of it is loaded only once its files are this old.
  std::chrono::milliseconds settling_time{1000};
};

// Thread-safe. Its methods return once all loading is done.
class ModelKeeper {
 public:
  using Loader = std::function<StatusOr<std::shared_ptr<ModelVersion>>(
      const std::string& name, int64_t number, const std::string& path)>;

  ModelKeeper(KeeperOptions options, Loader load, CurrentCatalog* catalog)
      : options_(options), load_(std::move(load)), catalog_(catalog) {}

  // A configuration that is not valid changes nothing. Any other stays in force even if a version
  // or a label of it cannot be served yet, which is the error then.
  Status Configure(const serving::ModelServerConfig& config);

  // Looks for versions that have come, gone or changed.
  void Poll();

 private:
  // The last load of a version.
  struct Attempt {
    FilesStamp files;
    int failures = 0;
    std::chrono::steady_clock::time_point time;
  };

  struct Kept {
    serving::ModelConfig config;
    ModelEntry entry;
    std::map<int64_t, Attempt> attempts;
    std::string logged_problem;
  };

  Status Update(Kept& model);

  // Loads it if that is due. True if it is available afterwards.
  bool Provide(Kept& model, int64_t number, const std::string& path);
  bool IsDue(const Attempt& last, const FilesStamp& files) const;

  Status UpdateLabels(Kept& model) const;
  static void UnloadAllBut(Kept& model, const std::set<int64_t>& chosen, const VersionPaths& paths);
  void Publish();

  const KeeperOptions options_;
  const Loader load_;
  CurrentCatalog* const catalog_;
  std::mutex mutex_;
  std::map<std::string, Kept> models_;
  bool has_been_ready_ = false;
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_MODELS_MODEL_KEEPER_H_
