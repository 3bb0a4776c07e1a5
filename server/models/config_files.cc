#include "server/models/config_files.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "server/models/log.h"

namespace graphrun::server {
namespace {

struct FirstError : google::protobuf::io::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int line, int /*column*/, const std::string& message) override {
#else
  void RecordError(int line, int /*column*/, std::string_view message) override {
#endif
    if (text.empty()) text = StrCat("line ", line + 1, ": ", message);
  }

  std::string text;
};

Status CheckModel(const serving::ModelConfig& model) {
  if (model.base_path().empty()) return errors::InvalidArgument("it has no base_path");
  if (model.base_path().find("://") != std::string::npos) {
    return errors::InvalidArgument("'", model.base_path(),
                                   "' is no local path; copy the model here, or mount its bucket");
  }
  if (!model.model_platform().empty() && model.model_platform() != "tensorflow") {
    return errors::InvalidArgument("its model_platform is '", model.model_platform(),
                                   "', and only 'tensorflow' is served");
  }
  const serving::VersionPolicy& policy = model.model_version_policy();
  if (policy.has_specific() && policy.specific().versions().empty())
    return errors::InvalidArgument("its policy 'specific' names no versions");
  return OkStatus();
}

// Leaves `value` alone if the file does not set it.
template <typename T>
Status Take(bool is_set, const google::protobuf::Int64Value& given, std::string_view name,
            int64_t least, int64_t most, T* value) {
  if (!is_set) return OkStatus();
  if (given.value() < least || given.value() > most)
    return errors::InvalidArgument(name, " is ", given.value(), ", not from ", least, " to ", most);
  *value = T(given.value());
  return OkStatus();
}

StatusOr<BatchingOptions> OptionsOf(const serving::BatchingParameters& given) {
  constexpr int64_t kMost = 1'000'000'000;
  BatchingOptions options;
  TF_RETURN_IF_ERROR(Take(given.has_max_batch_size(), given.max_batch_size(), "max_batch_size", 1,
                          kMost, &options.max_rows));
  TF_RETURN_IF_ERROR(Take(
      given.enable_large_batch_splitting().value() && given.has_max_execution_batch_size(),
      given.max_execution_batch_size(), "max_execution_batch_size", 1, kMost, &options.max_rows));
  TF_RETURN_IF_ERROR(Take(given.has_batch_timeout_micros(), given.batch_timeout_micros(),
                          "batch_timeout_micros", 0, kMost, &options.timeout));
  TF_RETURN_IF_ERROR(Take(given.has_max_enqueued_batches(), given.max_enqueued_batches(),
                          "max_enqueued_batches", 1, kMost, &options.max_enqueued_batches));
  TF_RETURN_IF_ERROR(Take(given.has_num_batch_threads(), given.num_batch_threads(),
                          "num_batch_threads", 1, kMaxThreadCount, &options.threads));
  return options;
}

}  // namespace

Status ReadTextMessage(const std::string& path, google::protobuf::Message* message) {
  std::ifstream file(path);
  if (!file) return errors::NotFound("cannot read '", path, "': ", std::strerror(errno));
  if (std::filesystem::is_directory(path))
    return errors::InvalidArgument("'", path, "' is a folder");
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string text = std::move(contents).str();
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);

  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  if (parser.ParseFromString(text, message)) return OkStatus();
  return errors::InvalidArgument("'", path, "', ", error.text);
}

Status CheckModelConfig(const serving::ModelServerConfig& config) {
  // So a file that is caught while it is being written does not unload every model.
  if (!config.has_model_config_list())
    return errors::InvalidArgument("the configuration has no model_config_list");
  std::set<std::string> names;
  for (const serving::ModelConfig& model : config.model_config_list().config()) {
    if (model.name().empty()) return errors::InvalidArgument("a model has no name");
    if (!names.insert(model.name()).second)
      return errors::InvalidArgument("two models have the name '", model.name(), "'");
    TF_RETURN_IF_ERROR(errors::WithContext(CheckModel(model), "model '", model.name(), "'"));
  }
  return OkStatus();
}

StatusOr<BatchingOptions> ReadBatchingOptions(const std::string& path) {
  serving::BatchingParameters given;
  TF_RETURN_IF_ERROR(ReadTextMessage(path, &given));
  if (!given.allowed_batch_sizes().empty() || given.pad_variable_length_inputs()) {
    Log("note: allowed_batch_sizes and pad_variable_length_inputs have no effect: batches have any "
        "size, and only requests of one shape share one");
  }
  StatusOr<BatchingOptions> options = OptionsOf(given);
  TF_RETURN_IF_ERROR(errors::WithContext(options.status(), "'", path, "'"));
  return options;
}

}  // namespace graphrun::server
