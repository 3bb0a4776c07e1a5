#include "compat/case_runner.h"

#include <algorithm>

#include "runtime/gradients/gradients.h"
#include "runtime/io/feed_source.h"
#include "runtime/io/file_system.h"
#include "runtime/io/npy.h"
#include "runtime/io/plain_file.h"
#include "runtime/model/resolve_as_of.h"
#include "runtime/training/minimize.h"

namespace graphrun::compat {
namespace {

StatusOr<Output> FindByNameOrKey(const Model& model,
                                 std::vector<Signature::Argument> Signature::*side,
                                 const std::string& name) {
  if (const Signature* signature = model.DefaultSignature()) {
    const auto argument = std::ranges::find(signature->*side, name, &Signature::Argument::key);
    if (argument != (signature->*side).end() && name.find(':') == std::string::npos) {
      return model.graph->FindTensor(argument->tensor);
    }
  }
  return model.graph->FindTensor(name);
}

}  // namespace

StatusOr<Tensor> ReadCaseArray(const std::string& folder, const std::string& file) {
  TF_ASSIGN_OR_RETURN(const std::string path, PathInCase(folder, file));
  TF_ASSIGN_OR_RETURN(const std::string contents, ReadPlainFile(path));
  StatusOr<Tensor> array = ParseNpy(contents);
  TF_RETURN_IF_ERROR(errors::WithContext(array.status(), "'", file, "'"));
  return array;
}

StatusOr<CaseRunner> CaseRunner::Load(const Case& spec, const std::string& folder,
                                      const SessionOptions& session, const RunOptions& run) {
  LoadOptions options{.tags = spec.tags};
  if (spec.checkpoint) {
    TF_ASSIGN_OR_RETURN(options.checkpoint, PathInCase(folder, *spec.checkpoint));
  }
  TF_ASSIGN_OR_RETURN(const std::string path, PathInCase(folder, spec.model));
  TF_ASSIGN_OR_RETURN(Model model, LoadModel(path, options));
  SessionOptions resolved = session;
  resolved.as_of = ResolveAsOf(model, spec.as_of.value_or(session.as_of));
  return CaseRunner(spec, folder, std::move(model), std::move(resolved), run);
}

StatusOr<Output> CaseRunner::FindInput(const std::string& name) const {
  return FindByNameOrKey(model_, &Signature::inputs, name);
}

StatusOr<Output> CaseRunner::FindOutput(const std::string& name) const {
  return FindByNameOrKey(model_, &Signature::outputs, name);
}

StatusOr<std::vector<std::pair<std::string, Tensor>>> CaseRunner::ReadFeeds() const {
  std::vector<std::pair<std::string, Tensor>> feeds;
  for (const auto& [name, file] : spec_.feeds) {
    TF_ASSIGN_OR_RETURN(const Output tensor, FindInput(name));
    TF_ASSIGN_OR_RETURN(const Tensor array, ReadCaseArray(folder_, file));
    StatusOr<Tensor> value = FitToTarget(array, {name, BaseType(tensor.dtype())});
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "feed '", name, "'"));
    feeds.emplace_back(tensor.name(), *std::move(value));
  }
  return feeds;
}

StatusOr<std::vector<Tensor>> CaseRunner::RunIn(Session& session,
                                                const std::vector<std::string>& fetches) const {
  TF_ASSIGN_OR_RETURN(const auto feeds, ReadFeeds());
  for (const std::string& node : spec_.inits) {
    TF_RETURN_IF_ERROR(session.Run({}, {}, {node}, run_).status());
  }
  for (int64_t step = 0; step < spec_.steps && !spec_.targets.empty(); ++step) {
    if (run_.cancellation != nullptr) TF_RETURN_IF_ERROR(run_.cancellation->Check());
    TF_RETURN_IF_ERROR(session.Run(feeds, {}, spec_.targets, run_).status());
  }
  if (fetches.empty()) return std::vector<Tensor>();
  return session.Run(feeds, fetches, {}, run_);
}

StatusOr<std::vector<Tensor>> CaseRunner::Fetches() const {
  std::vector<std::string> fetches;
  for (const auto& [name, file] : spec_.fetches) {
    TF_ASSIGN_OR_RETURN(const Output tensor, FindOutput(name));
    fetches.push_back(tensor.name());
  }
  TF_ASSIGN_OR_RETURN(Session session, CreateSession(model_, session_, run_));
  return RunIn(session, fetches);
}

StatusOr<std::vector<Tensor>> CaseRunner::Gradients() const {
  TF_ASSIGN_OR_RETURN(const Output y, FindOutput(spec_.gradient_of));
  GradientRequest request{.ys = {y.name()}};
  for (const auto& [name, file] : spec_.gradients) {
    TF_ASSIGN_OR_RETURN(const Output x, FindInput(name));
    request.xs.push_back(x.name());
  }

  // The graph with the gradients has no saver, so a model that must be restored is frozen first.
  std::shared_ptr<const Graph> forward = model_.graph;
  FreezeOptions freezing{.session = session_, .run = run_};
  if (NeedsRestoring(model_, freezing)) {
    freezing.outputs = request.ys;
    for (const auto* names : {&std::as_const(request.xs), &spec_.inits, &spec_.targets}) {
      freezing.targets.insert(freezing.targets.end(), names->begin(), names->end());
    }
    for (const auto& [name, file] : spec_.feeds) {
      TF_ASSIGN_OR_RETURN(const Output feed, FindInput(name));
      freezing.targets.push_back(feed.name());
    }
    TF_ASSIGN_OR_RETURN(Graph frozen, FrozenGraph(model_, freezing));
    forward = std::make_shared<const Graph>(std::move(frozen));
  }
  TF_ASSIGN_OR_RETURN(GradientGraph result, AddGradients(*forward, request));
  std::vector<std::string> fetches;
  for (const GradientGraph::Tensors& gradient : result.gradients)
    fetches.push_back(gradient.values);
  Session session(std::make_shared<const Graph>(std::move(result.graph)), session_);
  return RunIn(session, fetches);
}

}  // namespace graphrun::compat
