// What is being served at one moment.
#ifndef GRAPHRUN_SERVER_MODELS_CATALOG_H_
#define GRAPHRUN_SERVER_MODELS_CATALOG_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "graphrun/server/api.pb.h"
#include "server/models/model_version.h"

namespace graphrun::server {

struct VersionEntry {
  serving::ModelVersionStatus::State state = serving::ModelVersionStatus::LOADING;
  Status status;                         // Why its last load failed.
  std::shared_ptr<ModelVersion> loaded;  // Null unless it is available.
};

struct ModelEntry {
  // Null if no version is available.
  std::shared_ptr<ModelVersion> Latest() const;

  std::map<int64_t, VersionEntry, std::greater<>> versions;
  std::map<std::string, int64_t> labels;
};

struct Catalog {
  // The available version that `spec` names by its number or label, or else the latest.
  StatusOr<std::shared_ptr<ModelVersion>> Find(const serving::ModelSpec& spec) const;

  // Of the version that `spec` names, or else of all that are known.
  StatusOr<serving::GetModelStatusResponse> StatusOf(const serving::ModelSpec& spec) const;

  std::map<std::string, ModelEntry> models;

  // UNAVAILABLE until each model has had an available version. A model that is added later does not
  // take the others out of service.
  Status readiness = errors::Unavailable("the models are being loaded");
};

// A request sees one catalog, and keeps its version alive until it is answered. Thread-safe.
class CurrentCatalog {
 public:
  std::shared_ptr<const Catalog> Get() const;
  void Set(Catalog catalog);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Catalog> catalog_ = std::make_shared<Catalog>();
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_MODELS_CATALOG_H_
