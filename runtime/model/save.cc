#include "runtime/model/save.h"

#include <algorithm>

#include "runtime/core/exceptions.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/checkpoint/capture.h"
#include "runtime/io/file_system.h"
#include "runtime/model/locate.h"
#include "runtime/model/model.h"
#include "runtime/model/object_variables.h"
#include "runtime/model/savers.h"

namespace graphrun {
namespace {

// The caller named the path, so no policy applies.
FileAccess Anywhere() { return {.writable = {"/"}}; }

// Null for a model without a saver.
StatusOr<std::shared_ptr<Callable>> PrepareSaver(const Model& model, Session& session) {
  if (model.saver && !model.saver->save_target.empty()) {
    return session.Prepare(
        {.feeds = {model.saver->filename_tensor}, .targets = {model.saver->save_target}});
  }
  if (VariableNodes(*model.graph).empty()) {
    return errors::InvalidArgument("the graph has no variables");
  }
  return nullptr;
}

StatusOr<std::vector<SavedSlice>> SlicesToSave(const Model& model, Session& session,
                                               Callable* saver, const RunOptions& options) {
  TF_ASSIGN_OR_RETURN(std::vector<SavedSlice> slices, ObjectVariablesToSave(model, session));
  if (saver == nullptr) return slices.empty() ? VariablesByName(model, session) : slices;
  CheckpointCapture capture;
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR(saver->Run({Tensor::Scalar(capture.prefix())}, &results, options));
  std::ranges::move(capture.TakeSlices(), std::back_inserter(slices));
  return slices;
}

// Who would miss the tensors that the checkpoint has now; empty if only the model that replaces
// them restores it.
std::string DependantOf(const Model& model, const std::string& prefix) {
  const std::vector<std::string> graphs = GraphsThatRestore(prefix);
  for (const std::string& graph : graphs) {
    if (!IsSameFile(graph, model.path)) return StrCat("'", graph, "' restores");
    if (!model.other_tags.empty()) return StrCat("the other graphs of '", graph, "' restore");
  }
  const bool is_input = graphs.empty() && !model.checkpoint.empty() &&
                        (IsSameFile(prefix + ".index", model.checkpoint + ".index") ||
                         (!IsFile(model.checkpoint + ".index") &&
                          IsSameFile(FolderOf(prefix), FolderOf(model.checkpoint)) &&
                          NameOf(CheckpointAt(prefix).value_or("")) == NameOf(model.checkpoint)));
  return is_input ? "the model was restored from" : "";
}

// Fails unless `slices` can stand in for all that the checkpoint at `prefix` holds.
Status CheckNothingIsLost(const std::string& prefix, const std::vector<SavedSlice>& slices,
                          const std::string& dependant) {
  const auto refusal = [&dependant](const std::string& why) {
    return errors::FailedPrecondition("that is the checkpoint that ", dependant, ", and ", why,
                                      "; save to another prefix");
  };
  const StatusOr<Checkpoint> old = Checkpoint::Open(CheckpointAt(prefix).value_or(prefix));
  if (!old.ok()) {
    if (IsFile(prefix + ".meta")) return OkStatus();  // It may have been put there for this.
    return refusal("nothing shows that it has the keys of this graph");
  }
  std::map<std::string_view, const SavedSlice*> by_name;
  for (const SavedSlice& saved : slices) by_name.emplace(saved.name, &saved);
  for (const auto& [name, entry] : old->entries) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) return refusal(StrCat("this graph does not save its '", name, "'"));
    const SavedSlice& saved = *found->second;
    const bool is_table = name.ends_with("-keys") || name.ends_with("-values");  // These grow.
    if (saved.value.dtype() != entry.dtype ||
        (!is_table && saved.slice.full_shape() != entry.shape)) {
      return refusal(StrCat("its '", name, "' is ", entry.dtype, " ", entry.shape, ", not ",
                            saved.value.dtype(), " ", saved.slice.full_shape()));
    }
  }
  return OkStatus();
}

Status Save(const Model& model, Session& session, const std::string& prefix,
            const RunOptions& options) {
  TF_ASSIGN_OR_RETURN(const auto slices, CheckpointContents(model, session, options));
  if (slices.empty()) {
    return errors::FailedPrecondition("no variable has a value; run the initialiser first");
  }
  if (const std::string dependant = DependantOf(model, prefix); !dependant.empty()) {
    TF_RETURN_IF_ERROR(CheckNothingIsLost(prefix, slices, dependant));
  }
  return WriteCheckpoint(prefix, slices, Anywhere());
}

// The keys are known only once every variable has a value. Until then, Save alone can tell.
Status CheckKeys(const Model& model, Session& session, const std::string& prefix) {
  TF_ASSIGN_OR_RETURN(const auto saver, PrepareSaver(model, session));
  const std::string dependant = DependantOf(model, prefix);
  if (dependant.empty()) return OkStatus();
  const auto slices = SlicesToSave(model, session, saver.get(), {});
  if (!slices.ok() || (saver == nullptr && slices->size() < VariableNodes(*model.graph).size()))
    return OkStatus();
  return CheckNothingIsLost(prefix, *slices, dependant);
}

Status CheckPrefix(const std::string& prefix) {
  if (!NameOf(prefix).empty() && !IsFolder(prefix)) return OkStatus();
  return errors::InvalidArgument("expected a prefix for the files' names, such as '",
                                 JoinPath(prefix.empty() ? "." : prefix, "model"), "'");
}

}  // namespace

StatusOr<std::vector<SavedSlice>> CheckpointContents(const Model& model, Session& session,
                                                     const RunOptions& options) {
  TF_ASSIGN_OR_RETURN(const auto saver, PrepareSaver(model, session));
  return SlicesToSave(model, session, saver.get(), options);
}

Status SaveCheckpoint(const Model& model, Session& session, const std::string& prefix,
                      const RunOptions& run_options) try {
  Status status = CheckPrefix(prefix);
  if (status.ok()) status = Save(model, session, prefix, run_options);
  return errors::WithContext(status, "cannot save '", prefix, "'");
} catch (...) {
  return errors::FromCurrentException();
}

Status CheckSavable(const Model& model, Session& session, const std::string& prefix) try {
  Status status = CheckPrefix(prefix);
  if (status.ok()) status = CheckKeys(model, session, prefix);
  if (status.ok()) status = CreateFolders(FolderOf(prefix));
  if (status.ok()) status = CheckWritable(prefix + ".index");
  if (status.ok()) status = CheckWritable(ShardName(prefix + ".data", 0, 1));
  return errors::WithContext(status, "cannot save '", prefix, "'");
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
