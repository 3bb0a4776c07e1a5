#include "compat/diff/side_run.h"

#include <algorithm>

#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/describe.h"
#include "runtime/io/feed_source.h"
#include "runtime/io/format_tensor.h"
#include "runtime/model/inner_tensors.h"
#include "runtime/registry/scoped_plugins.h"

namespace graphrun::compat {
namespace {

struct LoadedSide {
  Model model;
  ModelDescription description;
};

// `names` are those that will be looked up. `plugins` must outlive the model.
StatusOr<LoadedSide> LoadSide(const DiffSide& side, const std::vector<std::string>& names,
                              ScopedPlugins* plugins) {
  for (const std::string& path : side.plugins) TF_RETURN_IF_ERROR(plugins->Load(path));
  LoadOptions options = side.load;
  options.import.has_gpu = side.session.device == DeviceKind::kGpu;
  TF_ASSIGN_OR_RETURN(Model model, LoadModel(side.path, options));
  TF_ASSIGN_OR_RETURN(model, WithSignature(std::move(model), side.signature));
  TF_ASSIGN_OR_RETURN(ModelDescription description, DescribeModel(model, side.signature));
  TF_ASSIGN_OR_RETURN(model, WithTensors(std::move(model), names));
  return LoadedSide{std::move(model), std::move(description)};
}

class SideRunner {
 public:
  SideRunner(const DiffRequest& request, const DiffSide& side, LoadedSide loaded, Spool* spool)
      : request_(request),
        side_(side),
        spool_(spool),
        model_(std::move(loaded.model)),
        description_(std::move(loaded.description)),
        run_{.signatures = model_.signatures} {}

  Status ChooseAsA() {
    TF_ASSIGN_OR_RETURN(DiffInputs given, request_.inputs ? request_.inputs(model_) : DiffInputs());
    run_.readable = std::move(given.readable);
    for (const auto& [tensor, value] : given.feeds) Feed(tensor, value);
    FeedDefaults();
    for (const auto& [name, other] : request_.fetches) {
      TF_ASSIGN_OR_RETURN(run_.outputs.emplace_back(),
                          FindArgument(graph(), description_.outputs, name));
    }
    for (const Signature::Argument& output : description_.outputs) {
      if (request_.fetches.empty() && IsWorthComparing(output)) run_.outputs.emplace_back(output);
    }
    if (run_.outputs.empty()) {
      return errors::InvalidArgument("it has no likely output that can run; name one to fetch");
    }
    return MakeUpTheRest(given.shapes);
  }

  Status ChooseAsB(const SideRun& a) {
    run_.readable = a.readable;
    const auto inputs = FindCounterparts(a.inputs, graph(), description_.inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i]) continue;
      TF_ASSIGN_OR_RETURN(const Output tensor, graph().FindTensor(inputs[i]->tensor));
      TF_ASSIGN_OR_RETURN(const Tensor value,
                          FitToTarget(a.feeds[i], {inputs[i]->key, BaseType(tensor.dtype())}));
      Feed(tensor, value);
      feed_numbers_.back() = static_cast<int>(i);
    }
    next_feed_number_ = static_cast<int>(inputs.size());
    FeedDefaults();
    Arguments wanted;
    for (const auto& output : a.outputs) wanted.push_back(*output);
    run_.outputs = FindCounterparts(wanted, graph(), description_.outputs);
    for (size_t i = 0; i < request_.fetches.size(); ++i) {
      const std::string& name = request_.fetches[i].second;
      if (name.empty()) continue;
      TF_ASSIGN_OR_RETURN(run_.outputs[i], FindArgument(graph(), description_.outputs, name));
    }
    return MakeUpTheRest({});
  }

  StatusOr<SideRun> Run(bool optimizes, Trace* earlier) && {
    SessionOptions options = side_.session;
    options.optimize &= optimizes;
    std::ranges::copy(run_.readable, std::back_inserter(options.files.readable));
    TF_ASSIGN_OR_RETURN(Session session,
                        CreateSession(model_, options, request_.run, request_.warn));
    Tracer tracer(spool_, &run_.trace, earlier);
    const RunOptions traced{request_.run.cancellation, &tracer};
    std::vector<std::pair<std::string, Tensor>> feeds;
    for (const auto& [tensor, value] : feeds_) feeds.emplace_back(tensor.name(), value);
    for (const std::string& node :
         request_.inits.empty() ? description_.initializers : request_.inits) {
      TF_RETURN_IF_ERROR(session.Run({}, {}, {node}, traced).status());
    }
    for (int64_t step = 0; step < request_.steps && !request_.targets.empty(); ++step) {
      TF_RETURN_IF_ERROR(session.Run(feeds, {}, request_.targets, traced).status());
    }

    TF_ASSIGN_OR_RETURN(const Endpoints endpoints, ChosenEndpoints());
    TF_ASSIGN_OR_RETURN(run_.outline,
                        Outline::Of(graph(), endpoints, feed_numbers_, session, spool_));
    tracer.Watch(run_.outline);
    std::vector<std::string> fetches;
    for (const Output fetch : endpoints.fetches) fetches.push_back(fetch.name());
    TF_RETURN_IF_ERROR(KeepResults(session.Run(feeds, fetches, {}, traced)));
    return std::move(run_);
  }

 private:
  const Graph& graph() const { return *model_.graph; }

  // A guess that needs a missing op is not.
  bool IsWorthComparing(const Signature::Argument& output) const {
    Endpoints endpoints{.fetches = {TensorNamed(graph(), output.tensor)}};
    if (endpoints.fetches.front().node == nullptr) return false;
    for (const auto& [tensor, value] : feeds_) endpoints.feeds.push_back(tensor);
    for (const Signature::Argument& input : description_.inputs) {
      endpoints.feeds.push_back(TensorNamed(graph(), input.tensor));
    }
    return !description_.signature.empty() ||
           FindMissingOps(NeededNodes(graph(), endpoints)).empty();
  }

  void Feed(Output tensor, const Tensor& value) {
    feeds_.emplace_back(tensor, value);
    feed_numbers_.push_back(next_feed_number_++);
    run_.inputs.push_back(FindArgument(graph(), description_.inputs, tensor.name()).value());
    run_.feeds.push_back(value);
  }

  void FeedDefaults() {
    for (const Signature::Argument& input : description_.inputs) {
      const Output tensor = TensorNamed(graph(), input.tensor);
      if (!input.default_value || tensor.node == nullptr) continue;
      if (std::ranges::count(feeds_, tensor, &Feeds::value_type::first) > 0) continue;
      Feed(tensor, *input.default_value);
    }
  }

  Status MakeUpTheRest(const ShapeOverrides& shapes) {
    TF_ASSIGN_OR_RETURN(Endpoints endpoints, ChosenEndpoints());
    for (const std::string& name : request_.targets) {
      TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(), graph().FindNode(name));
    }
    TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(graph()));
    TF_ASSIGN_OR_RETURN(const Feeds made_up, MakeUpInputs(view, endpoints, feeds_, shapes));
    for (const auto& [tensor, value] : made_up) {
      Feed(tensor, value);
      run_.made_up.push_back(
          StrCat("'", run_.inputs.back().key, "': ", FormatType(value.dtype(), value.shape())));
    }
    return OkStatus();
  }

  StatusOr<Endpoints> ChosenEndpoints() const {
    Endpoints endpoints;
    for (const auto& [tensor, value] : feeds_) endpoints.feeds.push_back(tensor);
    for (const auto& output : run_.outputs) {
      if (!output) continue;
      TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), graph().FindTensor(output->tensor));
    }
    return endpoints;
  }

  // Running out of time, memory or disk says nothing about the model.
  Status KeepResults(const StatusOr<std::vector<Tensor>>& results) {
    run_.failure = results.status();
    if (errors::IsDeadlineExceeded(run_.failure) || errors::IsCancelled(run_.failure) ||
        errors::IsResourceExhausted(run_.failure)) {
      return run_.failure;
    }
    for (const Tensor& result : results.value_or(std::vector<Tensor>())) {
      TF_ASSIGN_OR_RETURN(run_.results.emplace_back(),
                          HasDistances(result.dtype()) ? spool_->Put(result) : Spooled());
    }
    return OkStatus();
  }

  const DiffRequest& request_;
  const DiffSide& side_;
  Spool* spool_;
  Model model_;
  ModelDescription description_;
  Feeds feeds_;
  std::vector<int> feed_numbers_;  // The same on both sides for the same value.
  int next_feed_number_ = 0;
  SideRun run_;
};

}  // namespace

StatusOr<SideRun> SideRun::OfA(const DiffRequest& request, bool optimizes, Spool* spool) {
  std::vector<std::string> names = request.input_names;
  for (const auto& [name, other] : request.fetches) names.push_back(name);
  ScopedPlugins plugins;
  TF_ASSIGN_OR_RETURN(LoadedSide loaded, LoadSide(request.a, names, &plugins));
  SideRunner runner(request, request.a, std::move(loaded), spool);
  TF_RETURN_IF_ERROR(runner.ChooseAsA());
  return std::move(runner).Run(optimizes, nullptr);
}

StatusOr<SideRun> SideRun::OfB(const DiffRequest& request, bool optimizes, SideRun* a,
                               Spool* spool) {
  std::vector<std::string> names = request.input_names;
  for (const auto& [name, other] : request.fetches) names.push_back(other.empty() ? name : other);
  ScopedPlugins plugins;
  TF_ASSIGN_OR_RETURN(LoadedSide loaded, LoadSide(request.b, names, &plugins));
  SideRunner runner(request, request.b, std::move(loaded), spool);
  TF_RETURN_IF_ERROR(runner.ChooseAsB(*a));
  return std::move(runner).Run(optimizes, &a->trace);
}

}  // namespace graphrun::compat
