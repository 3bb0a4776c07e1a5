#include "compat/case_file.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "runtime/io/atomic_write.h"
#include "runtime/io/file_system.h"
#include "runtime/io/plain_file.h"

namespace graphrun::compat {
namespace {

using Json = nlohmann::ordered_json;

constexpr char kCaseFile[] = "case.json";

// Copying and destroying a value recurse.
constexpr int kMaxJsonDepth = 32;
// Reading a key or an object searches among its siblings.
constexpr int kMaxJsonValues = 50'000;

// Reads the keys of one object. After a fault it does nothing.
class CaseReader {
 public:
  explicit CaseReader(const Json& json) : json_(json) {}

  // `read` may throw, and is not called if the key is absent.
  template <typename Read>
  void Key(const char* key, Read read) {
    if (!status.ok() || !json_.contains(key)) return;
    try {
      read(json_.at(key));
    } catch (const std::exception& error) {
      status = errors::InvalidArgument("'", key, "': ", error.what());
    }
  }

  template <typename T>
  void Value(const char* key, T& value) {
    Key(key, [&value](const Json& json) { json.get_to(value); });
  }

  template <typename T>
  void Value(const char* key, std::optional<T>& value) {
    Key(key, [&value](const Json& json) { json.get_to(value.emplace()); });
  }

  Status status;

 private:
  const Json& json_;
};

Case::Files FilesOfJson(const Json& json) {
  Case::Files files;
  for (const auto& [tensor, file] : json.get_ref<const Json::object_t&>()) {
    files.emplace_back(tensor, file.is_null() ? "" : file.get<std::string>());
  }
  return files;
}

PartialTensorShape ShapeOfJson(const Json& json) {
  if (json.is_null()) return {};
  Dims sizes;
  for (const Json& size : json.get_ref<const Json::array_t&>()) {
    if (!size.is_null() && (!size.is_number_integer() || size.get<int64_t>() < kUnknownDim)) {
      throw std::invalid_argument("expected a size or null, found " + size.dump());
    }
    sizes.push_back(size.is_null() ? kUnknownDim : size.get<int64_t>());
  }
  return PartialTensorShape(sizes);
}

Status ValidateCase(const Case& spec) {
  if (spec.model.empty()) return errors::InvalidArgument("it names no 'model'");
  if (spec.steps < 0) return errors::InvalidArgument("'steps' is negative");
  if (spec.fetches.empty() && spec.targets.empty() && !spec.error) {
    return errors::InvalidArgument(
        "it has no 'fetches', 'targets' or 'error', and so checks nothing");
  }
  if (spec.error && spec.error->empty()) return errors::InvalidArgument("'error' is empty");
  for (const auto& [tensor, file] : spec.fetches) {
    if (file.empty() && !spec.error)
      return errors::InvalidArgument("the fetch '", tensor, "' has no file");
  }
  return OkStatus();
}

StatusOr<Case> ParseCase(std::string_view text) {
  Json json;
  int values = 0;
  try {
    json = Json::parse(text, [&values](int depth, Json::parse_event_t event, Json& /*value*/) {
      using Event = Json::parse_event_t;
      const bool ends_value =
          event == Event::value || event == Event::object_end || event == Event::array_end;
      if (ends_value && ++values > kMaxJsonValues) {
        throw std::length_error(StrCat("it has more than ", kMaxJsonValues, " values"));
      }
      if (depth > kMaxJsonDepth) throw std::length_error("it is nested too deeply");
      return true;
    });
  } catch (const std::exception& error) {
    return errors::InvalidArgument(error.what());
  }
  Case spec;
  CaseReader reader(json);
  reader.Value("model", spec.model);
  reader.Value("checkpoint", spec.checkpoint);
  reader.Value("tags", spec.tags);
  reader.Value("as_of", spec.as_of);
  reader.Value("signature", spec.signature);
  reader.Value("init", spec.inits);
  reader.Value("targets", spec.targets);
  reader.Value("error", spec.error);
  reader.Value("rtol", spec.rtol);
  reader.Value("atol", spec.atol);
  reader.Key("steps", [&](const Json& steps) {
    if (!steps.is_number_integer()) throw std::invalid_argument("expected a whole number");
    steps.get_to(spec.steps);
  });
  reader.Key("feeds", [&](const Json& feeds) { spec.feeds = FilesOfJson(feeds); });
  reader.Key("fetches", [&](const Json& fetches) { spec.fetches = FilesOfJson(fetches); });
  reader.Key("shapes", [&](const Json& shapes) {
    for (const auto& [tensor, shape] : shapes.get_ref<const Json::object_t&>()) {
      spec.shapes.emplace_back(tensor, ShapeOfJson(shape));
    }
  });
  reader.Key("gradient", [&](const Json& gradient) {
    gradient.at("of").get_to(spec.gradient_of);
    spec.gradients = FilesOfJson(gradient.at("wrt"));
  });
  TF_RETURN_IF_ERROR(reader.status);
  TF_RETURN_IF_ERROR(ValidateCase(spec));
  return spec;
}

Json JsonOfFiles(const Case::Files& files) {
  Json json = Json::object();
  for (const auto& [tensor, file] : files) json[tensor] = file.empty() ? Json() : Json(file);
  return json;
}

Json JsonOfShape(const PartialTensorShape& shape) {
  Json json = shape.unknown_rank() ? Json() : Json::array();
  for (const int64_t size : shape.dim_sizes()) json.push_back(size < 0 ? Json() : Json(size));
  return json;
}

}  // namespace

StatusOr<std::string> PathInCase(const std::string& folder, const std::string& name) {
  std::string path = JoinPath(folder, name);
  std::error_code ignored;  // Opening the file tells.
  if (!std::filesystem::is_other(path, ignored)) return path;
  return errors::InvalidArgument("'", path, "' is a pipe or a device, not a file");
}

StatusOr<Case> ReadCase(const std::string& folder) {
  TF_ASSIGN_OR_RETURN(const std::string path, PathInCase(folder, kCaseFile));
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(path));
  StatusOr<Case> spec = ParseCase(file);
  TF_RETURN_IF_ERROR(errors::WithContext(spec.status(), kCaseFile));
  return spec;
}

Status WriteCase(const Case& spec, const std::string& folder) {
  Json json;
  if (!spec.about.empty()) json["about"] = spec.about;
  json["model"] = spec.model;
  if (spec.checkpoint) json["checkpoint"] = *spec.checkpoint;
  if (spec.tags) json["tags"] = *spec.tags;
  if (spec.as_of) json["as_of"] = *spec.as_of;
  if (spec.signature) json["signature"] = *spec.signature;
  if (!spec.inits.empty()) json["init"] = spec.inits;
  if (!spec.targets.empty()) {
    json["targets"] = spec.targets;
    json["steps"] = spec.steps;
  }
  json["feeds"] = JsonOfFiles(spec.feeds);
  json["fetches"] = JsonOfFiles(spec.fetches);
  if (spec.error) json["error"] = *spec.error;
  if (spec.rtol) json["rtol"] = *spec.rtol;
  if (spec.atol) json["atol"] = *spec.atol;
  for (const auto& [tensor, shape] : spec.shapes) json["shapes"][tensor] = JsonOfShape(shape);
  if (!spec.gradients.empty()) {
    json["gradient"]["of"] = spec.gradient_of;
    json["gradient"]["wrt"] = JsonOfFiles(spec.gradients);
  }
  json["ops"] = spec.ops;
  json["written_by"] = spec.written_by;
  const std::string text = json.dump(1, ' ', false, Json::error_handler_t::replace);
  return WriteFileAtomically(JoinPath(folder, kCaseFile), {text, "\n"});
}

StatusOr<std::vector<std::string>> FindCases(const std::string& path) {
  if (NameOf(path) == kCaseFile && IsFile(path)) return std::vector{FolderOf(path)};
  std::vector<std::string> folders;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end;
       !error && entry != end; entry.increment(error)) {
    // The walk does not enter links, since they may lead in circles.
    const bool is_linked_case = IsFile(entry->path() / kCaseFile) && entry->is_symlink(error);
    if (is_linked_case) folders.push_back(entry->path());
    if (entry->path().filename() == kCaseFile) folders.push_back(entry->path().parent_path());
  }
  if (error) return errors::NotFound("cannot search '", path, "': ", error.message());
  if (folders.empty())
    return errors::NotFound("there is no ", kCaseFile, " in or below '", path, "'");
  std::ranges::sort(folders);
  return folders;
}

}  // namespace graphrun::compat
