#include "compat/record.h"

#include <fnmatch.h>

#include <set>

#include "compat/case_runner.h"
#include "compat/verify.h"
#include "runtime/graph/dependencies.h"
#include "runtime/io/file_system.h"
#include "runtime/io/npy.h"
#include "runtime/io/staged_folder.h"

namespace graphrun::compat {
namespace {

// `prefix` may be a pattern of shards.
Status CopyCheckpoint(const std::string& prefix, const std::string& folder) {
  const std::string stem = NameOf(prefix);
  for (const std::string& name : ListFolder(FolderOf(prefix))) {
    const std::string ending = name.starts_with(stem) ? name.substr(stem.size()) : "-";
    const bool belongs = ending.empty() || ending == ".index" || ending.starts_with(".data-") ||
                         fnmatch("-[0-9]*-of-[0-9]*", ending.c_str(), 0) == 0 ||
                         fnmatch(stem.c_str(), name.c_str(), 0) == 0;
    if (belongs)
      TF_RETURN_IF_ERROR(CopyPath(JoinPath(FolderOf(prefix), name), JoinPath(folder, name)));
  }
  return OkStatus();
}

Status CopyModel(const Model& model, const std::string& folder, Case& spec) {
  if (!IsFile(model.path))
    return errors::InvalidArgument("'", model.path, "' is not a file to copy");
  const bool is_text = model.file.encoding() == GraphFile::Encoding::kText;
  const std::string extension = is_text ? ".pbtxt" : ".pb";
  const bool is_saved = model.kind == ModelKind::kSavedModel;
  spec.model = is_saved                             ? "saved_model"
               : model.kind == ModelKind::kGraphDef ? "graph" + extension
                                                    : "model.meta";
  const std::string home = is_saved ? JoinPath(folder, spec.model) : folder;
  TF_RETURN_IF_ERROR(
      CopyPath(model.path, JoinPath(home, is_saved ? spec.model + extension : spec.model)));

  const std::string source = FolderOf(model.path);
  const std::string assets = JoinPath(source, "assets");
  if (!model.assets.empty() && IsFolder(assets))
    TF_RETURN_IF_ERROR(CopyPath(assets, JoinPath(home, "assets")));
  if (model.checkpoint.empty()) return OkStatus();
  if (is_saved && model.checkpoint == JoinPath(source, "variables/variables")) {
    return CopyCheckpoint(model.checkpoint, JoinPath(home, "variables"));
  }
  spec.checkpoint = JoinPath("variables", NameOf(model.checkpoint));
  return CopyCheckpoint(model.checkpoint, JoinPath(folder, "variables"));
}

// Names the files in `files` after `stem`.
Status WriteArrays(const std::vector<Tensor>& arrays, const std::string& stem,
                   const std::string& folder, Case::Files& files) {
  for (size_t i = 0; i < files.size(); ++i) {
    files[i].second = StrCat(stem, i, ".npy");
    TF_RETURN_IF_ERROR(errors::WithContext(WriteNpy(JoinPath(folder, files[i].second), arrays[i]),
                                           "'", files[i].first, "'"));
  }
  return OkStatus();
}

Status RecordOps(const CaseRunner& runner, Case& spec) {
  Endpoints endpoints;
  for (const auto& [name, file] : spec.feeds) {
    TF_ASSIGN_OR_RETURN(endpoints.feeds.emplace_back(), runner.FindInput(name));
  }
  for (const auto& [name, file] : spec.fetches) {
    TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), runner.FindOutput(name));
  }
  for (const auto* names : {&spec.inits, &spec.targets}) {
    for (const std::string& name : *names) {
      TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(), runner.graph().FindNode(name));
    }
  }
  std::set<std::string> ops;
  for (const Node* node : WithFunctionBodies(NeededNodes(runner.graph(), endpoints))) {
    if (!node->is_known() || !node->info()->registration->is_internal) ops.insert(node->op());
  }
  spec.ops.assign(ops.begin(), ops.end());
  return OkStatus();
}

// Only those that hold of the results: a feed need not have the shape of the tensor that it
// replaces.
Status RecordShapes(const CaseRunner& runner, const std::vector<Tensor>& results, Case& spec) {
  TF_ASSIGN_OR_RETURN(const GraphShapes shapes, InferShapes(runner.graph()));
  for (size_t i = 0; i < results.size() && shapes.conflicts.empty(); ++i) {
    TF_ASSIGN_OR_RETURN(const Output tensor, runner.FindOutput(spec.fetches[i].first));
    const PartialTensorShape shape = shapes.Of(tensor);
    if (shape.unknown_rank() || !shape.IsCompatibleWith(results[i].shape())) continue;
    spec.shapes.emplace_back(spec.fetches[i].first, shape);
  }
  return OkStatus();
}

Status RecordResults(const Recording& recording, const std::string& folder, Case& spec) {
  TF_ASSIGN_OR_RETURN(const CaseRunner runner,
                      CaseRunner::Load(spec, folder, recording.session, recording.run));
  TF_RETURN_IF_ERROR(RecordOps(runner, spec));
  const StatusOr<std::vector<Tensor>> results = runner.Fetches();
  if (recording.expects_error && !errors::IsDeadlineExceeded(results.status())) {
    if (results.ok())
      return errors::FailedPrecondition("the run succeeds, so there is no error to record");
    spec.error = absl::StatusCodeToString(results.status().code());
    return OkStatus();
  }
  TF_RETURN_IF_ERROR(results.status());
  TF_RETURN_IF_ERROR(WriteArrays(*results, "out", folder, spec.fetches));
  TF_RETURN_IF_ERROR(RecordShapes(runner, *results, spec));
  if (spec.gradients.empty()) return OkStatus();
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> gradients, runner.Gradients());
  return WriteArrays(gradients, "grad", folder, spec.gradients);
}

}  // namespace

StatusOr<Case> RecordCase(const Model& model, const Recording& recording,
                          const std::string& folder) {
  Case spec = recording.spec;
  if (!model.other_tags.empty()) spec.tags = model.tags;
  if (!recording.session.as_of.empty()) spec.as_of = recording.session.as_of;
  std::vector<Tensor> inputs;
  for (const auto& [name, value] : recording.feeds) {
    spec.feeds.emplace_back(name, "");
    inputs.push_back(value);
  }
  TF_RETURN_IF_ERROR(WriteFolderAtomically(folder, [&](const std::string& staging) -> Status {
    TF_RETURN_IF_ERROR(CopyModel(model, staging, spec));
    TF_RETURN_IF_ERROR(WriteArrays(inputs, "in", staging, spec.feeds));
    TF_RETURN_IF_ERROR(RecordResults(recording, staging, spec));
    TF_RETURN_IF_ERROR(WriteCase(spec, staging));
    for (const Verdict& verdict : VerifyCase(staging, {.session = recording.session})) {
      if (verdict.passed()) continue;
      return errors::FailedPrecondition(
          "a second run does not agree with the first, as with random "
          "ops that have no seed: ",
          verdict.failure);
    }
    return OkStatus();
  }));
  return spec;
}

}  // namespace graphrun::compat
