// One signature of a session, with the plans that serve it.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PREPARED_CALL_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PREPARED_CALL_H_

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/buffer_pools.h"
#include "runtime/executor/plan_compiler.h"
#include "runtime/executor/session.h"
#include "runtime/registry/resource_mgr.h"

namespace graphrun {

// What all calls of a session share.
struct SessionState {
  // `session_gpu` is null on the CPU, and where plans are only laid out.
  SessionState(std::shared_ptr<const Graph> session_graph, const SessionOptions& session_options,
               StatusOr<std::shared_ptr<Gpu>> session_gpu = nullptr,
               std::shared_ptr<ResourceMgr> session_resources = std::make_shared<ResourceMgr>(),
               std::shared_ptr<WeightCache> session_weights = std::make_shared<WeightCache>());

  std::shared_ptr<const Graph> graph;
  SessionOptions options;  // With `threads` resolved.
  StatusOr<std::shared_ptr<Gpu>> gpu;
  std::shared_ptr<ResourceMgr> resources;  // Session::WithGraph shares these two.
  std::shared_ptr<WeightCache> weights;
  BufferPools buffer_pools;
  PlanCompiler compiler;
};

// The first feed shapes, and any that are seen twice, get a plan specialised to them, up to a
// limit. All others share one general plan, so shapes that keep changing cost neither time nor
// memory.
class PreparedCall final : public Callable {
 public:
  static constexpr size_t kMaxSpecializedPlans = 8;

  // Fails unless everything that `signature` needs is there.
  static StatusOr<std::shared_ptr<PreparedCall>> Create(std::shared_ptr<SessionState> session,
                                                        const CallSignature& signature);

  Status Run(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
             const RunOptions& options) override;
  Status RunInto(absl::Span<const Tensor> feeds, absl::Span<const Tensor> outputs,
                 const RunOptions& options) override;

  // The executor that Run would use for these feeds. It lives as long as this call.
  StatusOr<Executor*> ExecutorFor(absl::Span<const Tensor> feeds);

  // The plan that a first run with these feeds would have, without its kernels.
  StatusOr<Plan> LayOut(absl::Span<const Tensor> feeds) const;

 private:
  using Shapes = std::vector<PartialTensorShape>;

  struct Specialization {
    Shapes shapes;
    std::unique_ptr<Executor> executor;  // Null where the general plan has to serve.
  };

  enum class Choice { kFirst, kSpecialize, kGeneral };

  PreparedCall(std::shared_ptr<SessionState> session, Endpoints endpoints);

  Status CheckFeeds(absl::Span<const Tensor> feeds) const;
  Status RunUnguarded(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
                      const RunOptions& options, absl::Span<Destination> destinations = {});
  StatusOr<CallGraph> Extract(const Shapes& feed_shapes) const;
  StatusOr<std::unique_ptr<Executor>> Compile(const Shapes& feed_shapes) const;

  // These need `mutex_`.
  const Specialization* FindSpecialization(absl::Span<const Tensor> feeds) const;
  Choice Choose(const Shapes& shapes);

  const std::shared_ptr<SessionState> session_;
  const Endpoints endpoints_;
  Shapes declared_shapes_;

  std::mutex mutex_;  // Never held while planning.
  std::vector<Specialization> specializations_;
  std::unique_ptr<Executor> general_;
  std::deque<Shapes> seen_once_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PREPARED_CALL_H_
