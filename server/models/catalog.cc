#include "server/models/catalog.h"

#include <optional>

namespace graphrun::server {
namespace {

// Clients look for these words of TensorFlow Serving's.
Status NoServable(const serving::ModelSpec& spec, std::optional<int64_t> number) {
  return errors::NotFound("Servable not found for request: ",
                          number ? StrCat("Specific(", spec.name(), ", ", *number, ")")
                                 : StrCat("Latest(", spec.name(), ")"));
}

StatusOr<std::optional<int64_t>> NumberIn(const serving::ModelSpec& spec, const ModelEntry& model) {
  if (spec.has_version()) return spec.version().value();
  if (!spec.has_version_label()) return std::nullopt;
  const auto label = model.labels.find(spec.version_label());
  if (label != model.labels.end()) return label->second;
  return errors::InvalidArgument("Unrecognized servable version label: ", spec.version_label());
}

const ModelEntry& EntryOf(const Catalog& catalog, const std::string& name) {
  static const ModelEntry kNone;
  const auto model = catalog.models.find(name);
  return model == catalog.models.end() ? kNone : model->second;
}

}  // namespace

std::shared_ptr<ModelVersion> ModelEntry::Latest() const {
  for (const auto& [number, version] : versions) {
    if (version.loaded) return version.loaded;
  }
  return nullptr;
}

StatusOr<std::shared_ptr<ModelVersion>> Catalog::Find(const serving::ModelSpec& spec) const {
  if (spec.name().empty()) return errors::InvalidArgument("the request names no model");
  const ModelEntry& model = EntryOf(*this, spec.name());
  TF_ASSIGN_OR_RETURN(const std::optional<int64_t> number, NumberIn(spec, model));
  std::shared_ptr<ModelVersion> found;
  if (!number) {
    found = model.Latest();
  } else if (model.versions.contains(*number)) {
    found = model.versions.at(*number).loaded;
  }
  if (found == nullptr) return NoServable(spec, number);
  return found;
}

StatusOr<serving::GetModelStatusResponse> Catalog::StatusOf(const serving::ModelSpec& spec) const {
  if (spec.name().empty()) return errors::InvalidArgument("the request names no model");
  const ModelEntry& model = EntryOf(*this, spec.name());
  TF_ASSIGN_OR_RETURN(const std::optional<int64_t> wanted, NumberIn(spec, model));
  serving::GetModelStatusResponse response;
  for (const auto& [number, version] : model.versions) {
    if (wanted && number != *wanted) continue;
    serving::ModelVersionStatus* const added = response.add_model_version_status();
    added->set_version(number);
    added->set_state(version.state);
    added->mutable_status()->set_error_code(static_cast<int>(version.status.code()));
    added->mutable_status()->set_error_message(version.status.error_message());
  }
  if (!response.model_version_status().empty()) return response;
  return errors::NotFound("Could not find ", wanted ? StrCat("version ", *wanted) : "any versions",
                          " of model ", spec.name());
}

std::shared_ptr<const Catalog> CurrentCatalog::Get() const {
  const std::lock_guard lock(mutex_);
  return catalog_;
}

void CurrentCatalog::Set(Catalog catalog) {
  std::shared_ptr<const Catalog> other = std::make_shared<Catalog>(std::move(catalog));
  const std::lock_guard lock(mutex_);
  catalog_.swap(other);  // The old one is freed once the lock is released.
}

}  // namespace graphrun::server
