#include "runtime/executor/prepared_call.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/float_mode.h"
#include "runtime/core/gpu.h"
#include "runtime/core/parallel.h"
#include "runtime/executor/caller_buffers.h"
#include "runtime/executor/numerics_check.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/names.h"
#include "runtime/graph/out_of_scope.h"
#include "runtime/passes/captured_variables.h"
#include "runtime/passes/drop_self_assignments.h"
#include "runtime/passes/freeze_variables.h"
#include "runtime/passes/open_functions.h"
#include "runtime/registry/index_fault.h"
#include "runtime/registry/queue_traits.h"
#include "runtime/releases/as_of.h"

namespace graphrun {
namespace {

StatusOr<Endpoints> Resolve(const Graph& graph, const CallSignature& signature) {
  Endpoints endpoints;
  absl::flat_hash_set<Output> fed;
  for (const std::string& name : signature.feeds) {
    TF_ASSIGN_OR_RETURN(const Output feed, graph.FindTensor(name));
    if (!fed.insert(feed).second)
      return errors::InvalidArgument("'", feed.name(), "' is fed twice");
    endpoints.feeds.push_back(feed);
  }
  for (const std::string& name : signature.fetches) {
    TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), graph.FindTensor(name));
  }
  for (const std::string& name : signature.targets) {
    TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(),
                        graph.FindNode(ParseTensorName(name).node));
  }
  return endpoints;
}

Status CheckOpsExist(const Graph& graph, const Endpoints& endpoints,
                     const std::vector<const Node*>& needed, DeviceKind device) {
  const std::vector<MissingOp> missing_ops = FindMissingOps(needed, device == DeviceKind::kGpu);
  std::vector<std::string> items;
  for (const MissingOp& missing : missing_ops) {
    const size_t others = missing.nodes.size() - 1;
    items.push_back(StrCat(missing.reason, " (node '", missing.nodes.front()->name(), "'",
                           others > 0 ? StrCat(" and ", others, " more") : "", ")"));
  }
  if (items.empty()) return OkStatus();
  return errors::Unimplemented("the run needs ops that graphrun lacks: ", StrJoin(items, "; "),
                               ". ", WaysPastMissingOps(graph, endpoints, missing_ops));
}

Status CheckPlaceholdersAreFed(const Graph& graph, const std::vector<const Node*>& needed) {
  std::vector<std::string> items;
  for (const Node* node : needed) {
    // One with a control input may be in a branch that is not taken.
    if (!IsPlaceholder(*node) || !node->control_inputs().empty()) continue;
    const PartialTensorShape shape = DeclaredShape(graph, *node);
    items.push_back(StrCat("'", node->name(), "' (", node->output(0).dtype(),
                           shape.unknown_rank() ? "" : shape.DebugString(), ")"));
  }
  if (items.empty()) return OkStatus();
  return errors::InvalidArgument("the run needs a feed for placeholder",
                                 items.size() > 1 ? "s " : " ", StrJoin(items, ", "));
}

Status RunCheckingNumerics(Executor& executor, const Endpoints& endpoints,
                           absl::Span<const Tensor> feeds, RunState* run,
                           std::vector<Tensor>* results) {
  NumericsCheck check;
  for (size_t i = 0; i < feeds.size(); ++i) {
    TF_RETURN_IF_ERROR(check.SeeFeed(endpoints.feeds[i].name(), feeds[i]));
  }
  run->observer = &check;
  const Status status = executor.Run(feeds, run, results);
  run->observer = nullptr;
  TF_RETURN_IF_ERROR(status);
  for (size_t i = 0; i < results->size(); ++i) {
    TF_RETURN_IF_ERROR(check.SeeResult(endpoints.fetches[i].name(), (*results)[i]));
  }
  return OkStatus();
}

PlanOptions PlanOptionsOf(const SessionOptions& options) {
  const bool has_gpu = options.device == DeviceKind::kGpu;
  const bool is_reduced = options.precision != Precision::kFloat32;
  // A GPU has no kernels for int8.
  return {options.optimize && !options.check_numerics,
          {has_gpu, options.soft_placement},
          {is_reduced && has_gpu ? Precision::kBfloat16 : options.precision,
           /*defers_restores=*/is_reduced && !has_gpu}};
}

// Its variables have been bound, so weights that are still variables may be changing.
bool MayTrainOrDifferentiate(const CallGraph& call) {
  BodySurvey survey;
  return absl::c_any_of(call.graph.nodes(), [&](const Node* node) {
    if (DeclaresVariable(*node->info())) {
      return DataTypeIsFloating(node->attrs().at("dtype").type()) &&
             node->attrs().at("shape").shape().num_elements() != 1;
    }
    return IsNamedAsGradient(*node) || (node->runs_functions() && survey.Of(*node).has_gradients);
  });
}

}  // namespace

const PlanCompiler& SessionState::CompilerFor(const CallGraph& call) const {
  const bool is_exact = options.precision == Precision::kFloat32 || MayTrainOrDifferentiate(call);
  return is_exact ? exact_compiler : compiler;
}

SessionState::SessionState(std::shared_ptr<const Graph> session_graph,
                           const SessionOptions& session_options,
                           StatusOr<std::shared_ptr<Gpu>> session_gpu,
                           std::shared_ptr<ResourceStore> session_resources,
                           std::shared_ptr<WeightCache> session_weights)
    : given_graph(std::move(session_graph)),
      graph_as_of(GraphAsOf(given_graph, session_options.as_of)),
      graph(graph_as_of.value_or(given_graph)),
      options(session_options),
      env(options.files),
      gpu(std::move(session_gpu)),
      resources(std::move(session_resources)),
      weights(std::move(session_weights)),
      compiler({.resources = resources.get(),
                .weights = weights.get(),
                .graph_def_version = graph->producer_version(),
                .env = &env,
                .gpu = gpu.ok() ? gpu->get() : nullptr,
                .print = &options.print,
                .functions = &functions},
               graph->functions(), PlanOptionsOf(options)) {
  if (options.threads <= 0) options.threads = DefaultThreadCount();
  resources->LookupOrCreate<QueueWait>("", "", QueueWait{options.queue_wait});
}

StatusOr<std::shared_ptr<PreparedCall>> PreparedCall::Create(std::shared_ptr<SessionState> session,
                                                             const CallSignature& signature) {
  TF_RETURN_IF_ERROR(session->gpu.status());
  TF_RETURN_IF_ERROR(session->graph_as_of.status());
  std::vector<std::string> names = signature.feeds;
  absl::c_copy(signature.fetches, std::back_inserter(names));
  absl::c_copy(signature.targets, std::back_inserter(names));
  TF_ASSIGN_OR_RETURN(std::shared_ptr<const Graph> opened, OpenFunctionsFor(session->graph, names));
  const Graph& graph = *opened;
  TF_ASSIGN_OR_RETURN(Endpoints endpoints, Resolve(graph, signature));
  const std::vector<const Node*> needed = NeededNodes(graph, endpoints);
  TF_RETURN_IF_ERROR(CheckOpsExist(graph, endpoints, needed, session->options.device));
  TF_RETURN_IF_ERROR(CheckPlaceholdersAreFed(graph, needed));
  return std::shared_ptr<PreparedCall>(
      new PreparedCall(std::move(session), std::move(opened), std::move(endpoints)));
}

PreparedCall::PreparedCall(std::shared_ptr<SessionState> session,
                           std::shared_ptr<const Graph> graph, Endpoints endpoints)
    : session_(std::move(session)), graph_(std::move(graph)), endpoints_(std::move(endpoints)) {
  for (const Output feed : endpoints_.feeds) {
    declared_shapes_.push_back({DeclaredShape(*graph_, *feed.node)});
  }
  plans_ = std::make_shared<Plans>(std::make_unique<BoundVariables>(session_->resources.get()),
                                   declared_shapes_);
}

Status PreparedCall::Run(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
                         const RunOptions& options) {
  try {
    return RunUnguarded(feeds, results, options);
  } catch (...) {
    return errors::FromCurrentException();
  }
}

Status PreparedCall::RunInto(absl::Span<const Tensor> feeds, absl::Span<const Tensor> outputs,
                             const RunOptions& options) try {
  TF_RETURN_IF_ERROR(CheckOutputBuffers(feeds, outputs, endpoints_.fetches.size()));
  absl::InlinedVector<Destination, 4> destinations;
  for (const Tensor& output : outputs) destinations.push_back({.tensor = AsLent(output)});
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR(RunUnguarded(feeds, &results, options, absl::MakeSpan(destinations)));
  return DeliverResults(results, outputs);
} catch (...) {
  return errors::FromCurrentException();
}

Status PreparedCall::RunUnguarded(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
                                  const RunOptions& options, absl::Span<Destination> destinations) {
  const ScopedThreadCount threads(session_->options.threads);
  const ScopedFloatMode float_mode(KernelFloatMode());
  const ScopedGpu on_gpu(session_->gpu.ok() ? session_->gpu->get() : nullptr);
  TF_ASSIGN_OR_RETURN(const std::shared_ptr<Executor> executor, ExecutorFor(feeds));
  std::unique_ptr<BufferPool> buffers = session_->buffer_pools.Take();
  RunState run{buffers.get(), options.cancellation, options.observer};
  run.destinations = destinations;
  TF_RETURN_IF_ERROR(session_->options.check_numerics && run.observer == nullptr
                         ? RunCheckingNumerics(*executor, endpoints_, feeds, &run, results)
                         : executor->Run(feeds, &run, results));
  DropOutdatedPlans();
  if (Gpu* const gpu = session_->gpu->get()) {
    TF_RETURN_IF_ERROR(CheckIndexFault(&run));
    TF_RETURN_IF_ERROR(gpu->Synchronize());
  }
  session_->buffer_pools.GiveBack(std::move(buffers));
  if (!destinations.empty()) return OkStatus();
  for (Tensor& result : *results) {
    if (result.IsSoleOwner() && !IsInArena(result)) continue;
    TF_ASSIGN_OR_RETURN(result, result.DeepCopy());
  }
  return OkStatus();
}

Status PreparedCall::CheckFeeds(absl::Span<const Tensor> feeds) const {
  if (feeds.size() != endpoints_.feeds.size()) {
    return errors::InvalidArgument("the call takes ", endpoints_.feeds.size(), " feeds, not ",
                                   feeds.size());
  }
  for (size_t i = 0; i < feeds.size(); ++i) {
    const Output tensor = endpoints_.feeds[i];
    const DataType dtype = BaseType(tensor.dtype());
    if (!feeds[i].IsInitialized() || (dtype != DT_INVALID && dtype != feeds[i].dtype())) {
      return errors::InvalidArgument("'", tensor.name(), "' is ", dtype, ", but was fed a tensor ",
                                     feeds[i]);
    }
    if (const Status status = CheckCallerMemory(feeds[i]); !status.ok()) {
      return errors::WithContext(status, "the feed for '", tensor.name(), "'");
    }
    if (!declared_shapes_[i].shape.IsCompatibleWith(feeds[i].shape())) {
      return errors::InvalidArgument("'", tensor.name(), "' has shape ", declared_shapes_[i].shape,
                                     ", but was fed a tensor ", feeds[i]);
    }
  }
  return OkStatus();
}

std::shared_ptr<PreparedCall::Plans> PreparedCall::CurrentPlans() {
  const std::lock_guard lock(mutex_);
  if (!plans_->variables->StillServe()) {
    auto next = std::make_shared<Plans>(plans_->variables->Successor(), declared_shapes_);
    outdated_ = std::exchange(plans_, std::move(next));
    has_outdated_ = true;
  }
  return plans_;
}

void PreparedCall::DropOutdatedPlans() {
  if (!has_outdated_.load(std::memory_order_relaxed)) return;
  std::shared_ptr<Plans> outdated;  // Freed outside the lock.
  const std::lock_guard lock(mutex_);
  outdated.swap(outdated_);
  has_outdated_ = false;
}

StatusOr<std::shared_ptr<Executor>> PreparedCall::ExecutorFor(absl::Span<const Tensor> feeds) {
  TF_RETURN_IF_ERROR(CheckFeeds(feeds));
  std::shared_ptr<Plans> plans = CurrentPlans();
  const auto check = [this](const FeedShapes& shapes) -> Status {
    return ExtractChecked(shapes).status();
  };
  const auto compile = [&](const FeedShapes& shapes) -> StatusOr<std::unique_ptr<Executor>> {
    TF_ASSIGN_OR_RETURN(CallGraph call, Extract(shapes, plans->variables.get()));
    const PlanCompiler& compiler = session_->CompilerFor(call);
    return compiler.Compile(std::move(call), Caller::kUser);
  };
  TF_ASSIGN_OR_RETURN(Executor* const executor, plans->by_shape.For(feeds, {check, compile}));
  return std::shared_ptr<Executor>(std::move(plans), executor);
}

StatusOr<CallGraph> PreparedCall::ExtractChecked(const FeedShapes& shapes) const {
  CallGraph call = ExtractCall(*graph_, endpoints_, std::vector<PartialTensorShape>(shapes.size()));
  for (const Node* node : call.graph.nodes()) {
    if (FeedIndex(*node) >= 0) call.SetFeedShape(node, shapes[FeedIndex(*node)]);
  }
  TF_RETURN_IF_ERROR(CheckCertainShapes(call.graph));
  return call;
}

StatusOr<CallGraph> PreparedCall::Extract(const FeedShapes& shapes,
                                          BoundVariables* variables) const {
  TF_ASSIGN_OR_RETURN(CallGraph call, ExtractChecked(shapes));
  if (session_->compiler.optimizes()) {
    TF_RETURN_IF_ERROR(DropSelfAssignments(&call));
    const std::set<std::string> captured = VariablesBehindIterators(call, *session_->graph);
    TF_RETURN_IF_ERROR(BindVariables(&call, [&](const Node& node) {
      return captured.contains(VariableName(*node.info())) ? std::nullopt
                                                           : variables->ValueOf(node);
    }));
  }
  return call;
}

StatusOr<Plan> PreparedCall::LayOut(absl::Span<const Tensor> feeds) {
  TF_RETURN_IF_ERROR(CheckFeeds(feeds));
  TF_ASSIGN_OR_RETURN(CallGraph call, Extract(ShapesOf(feeds), CurrentPlans()->variables.get()));
  const PlanCompiler& compiler = session_->CompilerFor(call);
  return compiler.LayOut(std::move(call), Caller::kUser);
}

}  // namespace graphrun
