#include "server/models/model_version.h"

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "server/models/log.h"

namespace graphrun::server {
namespace {

using Arguments = std::vector<Signature::Argument>;

// Its keys are "x" rather than "x:0".
Signature GuessedSignature(const ModelDescription& description) {
  Signature signature{.name = std::string(kDefaultSignature),
                      .method = std::string(kPredictMethod),
                      .inputs = description.inputs,
                      .outputs = description.outputs};
  for (Arguments* arguments : {&signature.inputs, &signature.outputs}) {
    for (Signature::Argument& argument : *arguments) {
      if (argument.key.ends_with(":0")) argument.key.resize(argument.key.size() - 2);
    }
  }
  return signature;
}

// Gives a graph without signatures one, and runs the initialisers that this needs.
Status AddGuessedSignature(Model& model, Session& session, const RunOptions& run) {
  TF_ASSIGN_OR_RETURN(const ModelDescription description, DescribeModel(model));
  if (description.outputs.empty())
    return errors::InvalidArgument("it has no signature, and no tensor that looks like an output");
  if (model.kind != ModelKind::kSavedModel) {
    for (const std::string& node : description.initializers) {
      TF_RETURN_IF_ERROR(session.Run({}, {}, {node}, run).status());
    }
  }
  model.signatures.push_back(GuessedSignature(description));
  return OkStatus();
}

// Those of a SessionBundle, and some written by hand, have names alone.
Status FillInFromGraph(const Graph& graph, Arguments& arguments) {
  for (Signature::Argument& argument : arguments) {
    if (argument.dtype != DT_INVALID) continue;
    TF_ASSIGN_OR_RETURN(const Arguments described, DescribeTensors(graph, {argument.tensor}));
    argument.dtype = described.front().dtype;
    argument.shape = described.front().shape;
  }
  return OkStatus();
}

bool TakesAnyNumberOfRows(const Signature::Argument& argument) {
  const PartialTensorShape& shape = argument.shape;
  return shape.unknown_rank() || (shape.dims() > 0 && shape.dim_size(0) < 0) ||
         argument.default_value.has_value();
}

// Loading could read the model's whole folder. Requests get no further than its assets.
FileAccess FilesForRequests(const Model& model) {
  FileAccess files;
  const std::string folder = ResolvedPath(std::filesystem::path(model.path).parent_path()) + "/";
  for (const Asset& asset : model.assets) {
    if (ResolvedPath(asset.path).starts_with(folder)) files.readable.push_back(asset.path);
  }
  files.read_setting = files.write_setting = "a program other than the server";
  return files;
}

StatusOr<std::optional<BatchingOptions>> BatchingOf(const std::string& path,
                                                    const VersionOptions& options) {
  if (!options.batching || !options.has_own_batching) return options.batching;
  for (const char* name : {"/batching_params.pbtxt", "/assets.extra/batching_params.pbtxt"}) {
    std::error_code none;
    if (std::filesystem::exists(path + name, none)) return ReadBatchingOptions(path + name);
  }
  return options.batching;
}

// The allocator would keep the pages, and the process would grow with each new version.
void DeleteAndTrim(const ModelVersion* version) {
  delete version;
  malloc_trim(0);
}

}  // namespace

int PositionOf(const Arguments& arguments, std::string_view key) {
  const auto found = std::ranges::find(arguments, key, &Signature::Argument::key);
  return found == arguments.end() ? -1 : static_cast<int>(found - arguments.begin());
}

std::string ListKeys(const Arguments& arguments) {
  std::vector<std::string> keys;
  for (const Signature::Argument& argument : arguments) keys.push_back("'" + argument.key + "'");
  return keys.empty() ? "none" : StrJoin(keys, ", ");
}

StatusOr<std::shared_ptr<ModelVersion>> ModelVersion::Load(std::string name, int64_t number,
                                                           const std::string& path,
                                                           const VersionOptions& options,
                                                           const Cancellation& cancellation) {
  const RunOptions run{.cancellation = &cancellation};
  LoadOptions load = options.load;
  load.import.has_gpu = options.session.device == DeviceKind::kGpu;
  load.import.warn = [&](const std::string& message) {
    Log(StrCat("warning: version ", number, " of '", name, "': ", message));
  };
  TF_ASSIGN_OR_RETURN(Model model, LoadModel(path, load));
  TF_ASSIGN_OR_RETURN(Session session,
                      CreateSession(model, options.session, run, load.import.warn));
  if (model.signatures.empty()) TF_RETURN_IF_ERROR(AddGuessedSignature(model, session, run));
  for (Signature& signature : model.signatures) {
    // One that names no tensor fails when it is called.
    FillInFromGraph(*model.graph, signature.inputs).IgnoreError();
    FillInFromGraph(*model.graph, signature.outputs).IgnoreError();
  }
  session = session.WithFiles(FilesForRequests(model));

  const Signature* const default_signature = model.DefaultSignature();
  const Signature& tried = default_signature ? *default_signature : model.signatures.front();
  TF_RETURN_IF_ERROR(CheckRunnable(model, session, tried));
  if (options.warms_up) TF_RETURN_IF_ERROR(WarmUp(model, session, tried, run));

  std::shared_ptr<ModelVersion> version(
      new ModelVersion(std::move(name), number, std::move(session)), DeleteAndTrim);
  TF_ASSIGN_OR_RETURN(version->batching_, BatchingOf(path, options));
  version->default_signature_ = default_signature ? default_signature->name : kDefaultSignature;
  for (const Signature& signature : model.signatures) {
    const bool is_batchable = version->batching_ &&
                              std::ranges::all_of(signature.inputs, TakesAnyNumberOfRows) &&
                              std::ranges::all_of(signature.outputs, TakesAnyNumberOfRows) &&
                              !MayHaveEffects(model, signature);
    version->signatures_.push_back({signature, is_batchable});
  }
  return version;
}

StatusOr<const ServedSignature*> ModelVersion::FindSignature(std::string_view name,
                                                             StatusCode code) const {
  if (name.empty() || name == kDefaultSignature) name = default_signature_;
  std::vector<std::string_view> names;
  for (const ServedSignature& signature : signatures_) {
    if (signature.name == name) return &signature;
    names.push_back(signature.name);
  }
  return Status(code, StrCat("the model '", name_, "' has no signature '", name, "'; it has ",
                             StrJoin(names, ", ")));
}

StatusOr<Tensors> ModelVersion::Run(const Signature& signature, const Tensors& feeds,
                                    const std::vector<int>& outputs,
                                    const Cancellation& cancellation) {
  std::vector<std::pair<std::string, Tensor>> named_feeds;
  std::string misfit;
  for (size_t i = 0; i < feeds.size(); ++i) {
    const Signature::Argument& input = signature.inputs[i];
    const Tensor& value = feeds[i].IsInitialized() ? feeds[i] : *input.default_value;
    named_feeds.emplace_back(input.tensor, value);
    if (input.shape.IsCompatibleWith(value.shape())) continue;
    misfit = StrCat("the input '", input.key, "' has the shape ", value.shape(),
                    " where the signature says ", input.shape);
  }
  std::vector<std::string> fetches;
  for (const int output : outputs) fetches.push_back(signature.outputs[output].tensor);

  const RunOptions options{.cancellation = &cancellation};
  if (misfit.empty()) return session_.Run(named_feeds, fetches, {}, options);
  std::call_once(has_lenient_session_, [this] { lenient_session_ = session_.WithAnyFeedShapes(); });
  StatusOr<Tensors> results = lenient_session_->Run(named_feeds, fetches, {}, options);
  TF_RETURN_IF_ERROR(errors::WithContext(results.status(), misfit));
  return results;
}

Call::Call(std::shared_ptr<ModelVersion> of, const ServedSignature* called)
    : version(std::move(of)),
      signature(called),
      feeds(called->inputs.size()),
      outputs(called->outputs.size()) {
  std::iota(outputs.begin(), outputs.end(), 0);
}

Status Call::CheckFeeds() const {
  for (size_t i = 0; i < feeds.size(); ++i) {
    const Signature::Argument& input = signature->inputs[i];
    if (!feeds[i].IsInitialized()) {
      if (input.default_value) continue;
      return errors::InvalidArgument("the input '", input.key, "' is missing; the signature has ",
                                     ListKeys(signature->inputs));
    }
    if (feeds[i].dtype() != input.dtype) {
      return errors::InvalidArgument("the input '", input.key, "' takes ", input.dtype,
                                     ", but was given ", feeds[i].dtype());
    }
  }
  return OkStatus();
}

}  // namespace graphrun::server
