#include "compat/case_runner.h"

#include <algorithm>
#include <set>

#include "compat/diff/counterparts.h"
#include "compat/diff/diff.h"
#include "runtime/gradients/gradients.h"
#include "runtime/inspect/describe.h"
#include "runtime/io/feed_source.h"
#include "runtime/io/file_system.h"
#include "runtime/io/npy.h"
#include "runtime/io/plain_file.h"
#include "runtime/model/inner_tensors.h"
#include "runtime/model/resolve_as_of.h"
#include "runtime/training/minimize.h"

namespace graphrun::compat {
namespace {

using ArgumentList = Arguments Signature::*;

StatusOr<Output> FindByNameOrKey(const Model& model, const Case& spec, ArgumentList side,
                                 const std::string& name) {
  const Signature* signature = model.DefaultSignature();
  if (spec.signature) {
    TF_ASSIGN_OR_RETURN(signature, model.FindSignature(*spec.signature));
  }
  if (signature != nullptr && name.find(':') == std::string::npos) {
    const auto argument = std::ranges::find(signature->*side, name, &Signature::Argument::key);
    if (argument != (signature->*side).end()) return model.graph->FindTensor(argument->tensor);
  }
  return model.graph->FindTensor(name);
}

std::vector<std::string> InputNames(const Case& spec) {
  std::set<std::string> names;
  for (const Case::Files* files : {&spec.feeds, &spec.gradients}) {
    for (const auto& [name, file] : *files) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> OutputNames(const Case& spec) {
  std::set<std::string> names;
  for (const auto& [name, file] : spec.fetches) names.insert(name);
  for (const auto& [name, shape] : spec.shapes) names.insert(name);
  if (!spec.gradients.empty()) names.insert(spec.gradient_of);
  return {names.begin(), names.end()};
}

StatusOr<LoadOptions> OwnLoadOptions(const Case& spec, const std::string& folder) {
  LoadOptions options{.tags = spec.tags};
  if (spec.checkpoint) {
    TF_ASSIGN_OR_RETURN(options.checkpoint, PathInCase(folder, *spec.checkpoint));
  }
  return options;
}

StatusOr<Model> LoadModelOfCase(const Case& spec, const std::string& path,
                                const LoadOptions& options) {
  TF_ASSIGN_OR_RETURN(Model model, LoadModel(path, options));
  TF_ASSIGN_OR_RETURN(model, WithSignature(std::move(model), spec.signature.value_or("")));
  std::vector<std::string> names = InputNames(spec);
  std::ranges::copy(OutputNames(spec), std::back_inserter(names));
  std::ranges::copy(spec.targets, std::back_inserter(names));
  return WithTensors(std::move(model), std::move(names));
}

struct DeclaringGraph {
  const Graph& graph;
  const Arguments& declared;
};

StatusOr<std::map<std::string, std::string>> Renamings(const std::vector<std::string>& names,
                                                       DeclaringGraph from, DeclaringGraph to) {
  Arguments wanted;
  for (const std::string& name : names) {
    TF_ASSIGN_OR_RETURN(wanted.emplace_back(), FindArgument(from.graph, from.declared, name));
  }
  const auto found = FindCounterparts(wanted, to.graph, to.declared);
  std::map<std::string, std::string> renamings;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!found[i]) {
      return errors::NotFound("the new model has nothing that stands for '", wanted[i].key, "'");
    }
    renamings[names[i]] = found[i]->tensor;
  }
  return renamings;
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
  TF_ASSIGN_OR_RETURN(const LoadOptions options, OwnLoadOptions(spec, folder));
  TF_ASSIGN_OR_RETURN(const std::string path, PathInCase(folder, spec.model));
  TF_ASSIGN_OR_RETURN(Model model, LoadModelOfCase(spec, path, options));
  SessionOptions resolved = session;
  resolved.as_of = ResolveAsOf(model, spec.as_of.value_or(session.as_of));
  return CaseRunner(spec, folder, std::move(model), std::move(resolved), run);
}

StatusOr<CaseRunner> CaseRunner::WithModel(const std::string& path) const {
  TF_ASSIGN_OR_RETURN(Model model, LoadModelOfCase(spec_, path, {.tags = spec_.tags}));
  TF_ASSIGN_OR_RETURN(const ModelDescription before,
                      DescribeModel(model_, spec_.signature.value_or("")));
  TF_ASSIGN_OR_RETURN(const ModelDescription after,
                      DescribeModel(model, spec_.signature.value_or("")));
  CaseRunner runner(spec_, folder_, std::move(model), session_, run_);
  TF_ASSIGN_OR_RETURN(runner.renamed_inputs_, Renamings(InputNames(spec_), {graph(), before.inputs},
                                                        {runner.graph(), after.inputs}));
  TF_ASSIGN_OR_RETURN(
      runner.renamed_outputs_,
      Renamings(OutputNames(spec_), {graph(), before.outputs}, {runner.graph(), after.outputs}));
  return runner;
}

StatusOr<DiffReport> CaseRunner::DiffWith(const std::string& path) const {
  DiffRequest request{.a = {.signature = spec_.signature.value_or(""), .session = session_},
                      .input_names = InputNames(spec_),
                      .inits = spec_.inits,
                      .targets = spec_.targets,
                      .steps = spec_.steps,
                      .tolerance = {spec_.rtol, spec_.atol},
                      .run = run_};
  request.b = request.a;
  request.b.path = path;
  request.b.load.tags = spec_.tags;
  TF_ASSIGN_OR_RETURN(request.a.path, PathInCase(folder_, spec_.model));
  TF_ASSIGN_OR_RETURN(request.a.load, OwnLoadOptions(spec_, folder_));
  for (const auto& [name, file] : spec_.fetches) request.fetches.emplace_back(name, "");
  request.inputs = [this](const Model& model) -> StatusOr<DiffInputs> {
    TF_ASSIGN_OR_RETURN(const auto feeds, ReadFeeds());
    DiffInputs inputs;
    for (const auto& [name, value] : feeds) {
      TF_ASSIGN_OR_RETURN(const Output tensor, model.graph->FindTensor(name));
      inputs.feeds.emplace_back(tensor, value);
    }
    return inputs;
  };
  return DiffModels(request);
}

StatusOr<Output> CaseRunner::FindInput(const std::string& name) const {
  const auto renamed = renamed_inputs_.find(name);
  if (renamed != renamed_inputs_.end()) return graph().FindTensor(renamed->second);
  return FindByNameOrKey(model_, spec_, &Signature::inputs, name);
}

StatusOr<Output> CaseRunner::FindOutput(const std::string& name) const {
  const auto renamed = renamed_outputs_.find(name);
  if (renamed != renamed_outputs_.end()) return graph().FindTensor(renamed->second);
  return FindByNameOrKey(model_, spec_, &Signature::outputs, name);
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
