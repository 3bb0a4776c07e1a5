#include "server/models/model_keeper.h"

#include <algorithm>
#include <thread>

#include "server/models/log.h"

namespace graphrun::server {
namespace {

using State = serving::ModelVersionStatus;

bool IsLoaded(const ModelEntry& entry, int64_t number) {
  return entry.versions.contains(number) && entry.versions.at(number).loaded != nullptr;
}

// Why a version that was wanted is not available.
Status FaultOf(const ModelEntry& entry, int64_t number) {
  if (!entry.versions.contains(number) || entry.versions.at(number).status.ok())
    return errors::NotFound("version ", number, " is not on the disk, or is still being written");
  return errors::WithContext(entry.versions.at(number).status, "version ", number);
}

}  // namespace

Status ModelKeeper::Configure(const serving::ModelServerConfig& config) {
  TF_RETURN_IF_ERROR(CheckModelConfig(config));
  const std::lock_guard lock(mutex_);
  Status status;
  std::set<std::string> names;
  for (const serving::ModelConfig& wanted : config.model_config_list().config()) {
    names.insert(wanted.name());
    Kept& model = models_[wanted.name()];
    if (wanted.has_logging_config() && !model.config.has_logging_config())
      Log(StrCat("note: the logging_config of '", wanted.name(), "' has no effect"));
    model.config = wanted;
  }
  for (const std::string& name : names) status.Update(Update(models_.at(name)));
  std::erase_if(models_, [&names](const auto& model) {
    if (names.contains(model.first)) return false;
    Log(StrCat("unloaded '", model.first, "'"));
    return true;
  });
  Publish();
  return status;
}

void ModelKeeper::Poll() {
  const std::lock_guard lock(mutex_);
  for (auto& [name, model] : models_) Update(model).IgnoreError();
}

Status ModelKeeper::Update(Kept& model) {
  const StatusOr<VersionPaths> found = FindVersions(model.config.base_path());
  const VersionPaths paths = found.value_or(VersionPaths());
  const serving::VersionPolicy& policy = model.config.model_version_policy();
  Status status = found.status();

  // A broken version is passed over, so the one before it stays or is loaded.
  std::set<int64_t> chosen;
  if (policy.has_specific()) {
    for (const int64_t number : policy.specific().versions()) {
      if (paths.contains(number) && Provide(model, number, paths.at(number))) {
        chosen.insert(number);
      } else {
        status.Update(FaultOf(model.entry, number));
      }
    }
  } else {
    const size_t most = policy.has_all() ? SIZE_MAX : std::max(1U, policy.latest().num_versions());
    for (const auto& [number, path] : paths) {
      if (chosen.size() < most && Provide(model, number, path)) chosen.insert(number);
    }
    if (chosen.empty() && !paths.empty()) status = FaultOf(model.entry, paths.begin()->first);
  }

  // Nothing is unloaded until what is to take its place is there.
  if (!status.ok()) {
    for (const auto& [number, version] : model.entry.versions) {
      if (version.loaded) chosen.insert(number);
    }
  }
  status.Update(UpdateLabels(model));
  for (const auto& [label, number] : model.entry.labels) chosen.insert(number);
  UnloadAllBut(model, chosen, paths);
  Publish();

  status = errors::WithContext(status, "model '", model.config.name(), "'");
  if (std::exchange(model.logged_problem, status.error_message()) != status.message() &&
      !status.ok()) {
    Log("warning: " + status.error_message());
  }
  return status;
}

bool ModelKeeper::IsDue(const Attempt& last, const FilesStamp& files) const {
  if (last.files != files) return true;
  return last.failures > 0 && last.failures <= options_.max_retries &&
         std::chrono::steady_clock::now() - last.time >= options_.retry_interval;
}

bool ModelKeeper::Provide(Kept& model, int64_t number, const std::string& path) {
  const FilesStamp files = StampOf(path);
  const auto last = model.attempts.find(number);
  if (last != model.attempts.end() && !IsDue(last->second, files))
    return IsLoaded(model.entry, number);
  if (model.entry.Latest() != nullptr) {
    const auto age = std::max(std::chrono::system_clock::now() - files.last_write, {});
    std::this_thread::sleep_for(options_.settling_time - age);
    if (StampOf(path) != files) return IsLoaded(model.entry, number);
  }

  VersionEntry& version = model.entry.versions[number];
  if (version.loaded == nullptr) version.state = State::LOADING;
  Publish();
  const auto start = std::chrono::steady_clock::now();
  StatusOr<std::shared_ptr<ModelVersion>> loaded = load_(model.config.name(), number, path);
  if (loaded.ok() && StampOf(path) != files)
    loaded = errors::Aborted("its files changed while it was being loaded");

  Attempt& attempt = model.attempts[number];
  const int failures = attempt.files == files ? attempt.failures + 1 : 1;
  attempt = {files, loaded.ok() ? 0 : failures, std::chrono::steady_clock::now()};
  const std::string what = StrCat("version ", number, " of '", model.config.name(), "'");
  if (loaded.ok()) {
    version = {State::AVAILABLE, OkStatus(), *std::move(loaded)};
    const auto time = std::chrono::duration_cast<std::chrono::milliseconds>(attempt.time - start);
    Log(StrCat("loaded ", what, " from '", path, "' in ", time.count(), " ms"));
  } else {
    if (version.loaded == nullptr) version = {State::END, loaded.status()};
    Log(StrCat("error: cannot load ", what, ": ", loaded.status().ToString()));
  }
  return version.loaded != nullptr;
}

Status ModelKeeper::UpdateLabels(Kept& model) const {
  Status status;
  std::map<std::string, int64_t> labels;
  for (const auto& [label, number] : model.config.version_labels()) {
    const auto old = model.entry.labels.find(label);
    const bool is_in_use = old != model.entry.labels.end() && IsLoaded(model.entry, old->second);
    if (IsLoaded(model.entry, number) || (options_.allows_labels_of_unavailable && !is_in_use)) {
      labels[label] = number;
      continue;
    }
    if (is_in_use) labels.insert(*old);
    status.Update(errors::FailedPrecondition("the label '", label, "' names version ", number,
                                             ", which is not available"));
  }
  model.entry.labels = std::move(labels);
  return status;
}

void ModelKeeper::UnloadAllBut(Kept& model, const std::set<int64_t>& chosen,
                               const VersionPaths& paths) {
  for (auto& [number, version] : model.entry.versions) {
    if (version.loaded == nullptr || chosen.contains(number)) continue;
    version = {State::END};
    model.attempts.erase(number);
    Log(StrCat("unloaded version ", number, " of '", model.config.name(), "'"));
  }
  const auto is_gone = [&](const auto& each) {
    return !paths.contains(each.first) && !IsLoaded(model.entry, each.first);
  };
  std::erase_if(model.attempts, is_gone);
  std::erase_if(model.entry.versions, is_gone);
}

void ModelKeeper::Publish() {
  Catalog catalog{.readiness = OkStatus()};
  for (const auto& [name, model] : models_) {
    catalog.models[name] = model.entry;
    if (!has_been_ready_ && model.entry.Latest() == nullptr)
      catalog.readiness = errors::Unavailable("no version of '", name, "' is available");
  }
  has_been_ready_ = catalog.readiness.ok();
  catalog_->Set(std::move(catalog));
}

}  // namespace graphrun::server
