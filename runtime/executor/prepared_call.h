// One signature of a session, with the plans that serve it.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PREPARED_CALL_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PREPARED_CALL_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/buffer_pools.h"
#include "runtime/executor/bound_variables.h"
#include "runtime/executor/hosted_functions.h"
#include "runtime/executor/plan_compiler.h"
#include "runtime/executor/plans_by_shape.h"
#include "runtime/executor/session.h"
#include "runtime/registry/resource_store.h"

namespace graphrun {

// What all calls of a session share.
struct SessionState {
  // `session_gpu` is null on the CPU, and where plans are only laid out.
  SessionState(std::shared_ptr<const Graph> session_graph, const SessionOptions& session_options,
               StatusOr<std::shared_ptr<Gpu>> session_gpu = nullptr,
               std::shared_ptr<ResourceStore> session_resources = std::make_shared<ResourceStore>(),
               std::shared_ptr<WeightCache> session_weights = std::make_shared<WeightCache>());

  // A call that may train, or that computes gradients, keeps to float32.
  const PlanCompiler& CompilerFor(const CallGraph& call) const;

  std::shared_ptr<const Graph> given_graph;
  StatusOr<std::shared_ptr<const Graph>> graph_as_of;
  std::shared_ptr<const Graph> graph;  // The one that runs: that, unless it failed.
  SessionOptions options;              // With `threads` resolved.
  Env env;
  StatusOr<std::shared_ptr<Gpu>> gpu;
  std::shared_ptr<ResourceStore> resources;  // Session::WithGraph shares these two.
  std::shared_ptr<WeightCache> weights;
  BufferPools buffer_pools;
  HostedFunctions functions{&exact_compiler};
  PlanCompiler compiler;
  PlanCompiler exact_compiler = compiler.Exact();
};

// Its plans last until a variable changes that they take for a constant.
class PreparedCall final : public Callable {
 public:
  // Fails unless everything that `signature` needs is there.
  static StatusOr<std::shared_ptr<PreparedCall>> Create(std::shared_ptr<SessionState> session,
                                                        const CallSignature& signature);

  Status Run(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
             const RunOptions& options) override;
  Status RunInto(absl::Span<const Tensor> feeds, absl::Span<const Tensor> outputs,
                 const RunOptions& options) override;

  // The executor that Run would use for these feeds. It must not outlive this call.
  StatusOr<std::shared_ptr<Executor>> ExecutorFor(absl::Span<const Tensor> feeds);

  // The plan that a first run with these feeds would have, without its kernels.
  StatusOr<Plan> LayOut(absl::Span<const Tensor> feeds);

 private:
  // Those for one state of the variables. A run that is under way keeps its own.
  struct Plans {
    Plans(std::unique_ptr<BoundVariables> bound, const FeedShapes& declared)
        : variables(std::move(bound)), by_shape(declared) {}

    std::unique_ptr<BoundVariables> variables;
    PlansByShape by_shape;
  };

  PreparedCall(std::shared_ptr<SessionState> session, std::shared_ptr<const Graph> graph,
               Endpoints endpoints);

  Status CheckFeeds(absl::Span<const Tensor> feeds) const;
  Status RunUnguarded(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
                      const RunOptions& options, absl::Span<Destination> destinations = {});
  std::shared_ptr<Plans> CurrentPlans();
  void DropOutdatedPlans();
  StatusOr<CallGraph> ExtractChecked(const FeedShapes& shapes) const;
  StatusOr<CallGraph> Extract(const FeedShapes& shapes, BoundVariables* variables) const;

  const std::shared_ptr<SessionState> session_;
  const std::shared_ptr<const Graph> graph_;  // The session's, opened where the endpoints need it.
  const Endpoints endpoints_;
  FeedShapes declared_shapes_;

  std::mutex mutex_;  // Never held while planning.
  std::shared_ptr<Plans> plans_;
  // Kept until their successors have run, which take over the weights that have not changed.
  std::shared_ptr<Plans> outdated_;
  std::atomic<bool> has_outdated_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PREPARED_CALL_H_
