// Which of a call's plans serves which feed shapes.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLANS_BY_SHAPE_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLANS_BY_SHAPE_H_

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/executor/executor.h"

namespace graphrun {

using FeedShapes = std::vector<PartialTensorShape>;

FeedShapes ShapesOf(absl::Span<const Tensor> feeds);

// The first feed shapes, and any that are seen twice, get a plan specialised to them, up to a
// limit. All others share one general plan, so shapes that keep changing cost neither time nor
// memory. Thread-safe.
class PlansByShape {
 public:
  static constexpr size_t kMaxSpecializedPlans = 8;

  using Compile = absl::FunctionRef<StatusOr<std::unique_ptr<Executor>>(const FeedShapes&)>;

  explicit PlansByShape(FeedShapes declared) : declared_(std::move(declared)) {}

  // The feeds fit the declared shapes. The result lives as long as this does.
  StatusOr<Executor*> For(absl::Span<const Tensor> feeds, Compile compile);

 private:
  struct Specialization {
    FeedShapes shapes;
    std::unique_ptr<Executor> executor;  // Null where the general plan has to serve.
  };

  enum class Choice { kFirst, kSpecialize, kGeneral };

  // These need `mutex_`.
  const Specialization* FindSpecialization(absl::Span<const Tensor> feeds) const;
  Choice Choose(const FeedShapes& shapes);

  const FeedShapes declared_;

  std::mutex mutex_;  // Never held while planning.
  std::vector<Specialization> specializations_;
  std::unique_ptr<Executor> general_;
  std::deque<FeedShapes> seen_once_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLANS_BY_SHAPE_H_
