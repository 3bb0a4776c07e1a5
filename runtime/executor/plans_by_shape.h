// Which of a call's plans serves which feed shapes.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_PLANS_BY_SHAPE_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_PLANS_BY_SHAPE_H_

#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/executor/executor.h"

namespace graphrun {

using FeedShapes = std::vector<FeedShape>;

FeedShapes ShapesOf(absl::Span<const Tensor> feeds);

// The first feeds of each combination of ranks get a plan for just their shapes. Feeds that no plan
// serves get one for a wider family than the last: the dimensions that have differed are symbols,
// and those that have always been equal share one. So a few plans serve any number of shapes.
//
// A plan for the declared shapes serves past the limit, and where a size that has changed is not
// ordinary, such as 0. Thread-safe.
class PlansByShape {
 public:
  static constexpr size_t kMaxFamilies = 8;

  struct Planner {
    // Fails if the call cannot succeed with these shapes, which then make no family wider.
    absl::FunctionRef<Status(const FeedShapes&)> check;
    absl::FunctionRef<StatusOr<std::unique_ptr<Executor>>(const FeedShapes&)> compile;
  };

  explicit PlansByShape(FeedShapes declared) : declared_(std::move(declared)) {}

  // The feeds fit the declared shapes. The result lives as long as this does.
  StatusOr<Executor*> For(absl::Span<const Tensor> feeds, const Planner& planner);

 private:
  struct Family {
    FeedShapes shapes;
    std::unique_ptr<Executor> executor;  // Null where the general plan has to serve.
  };

  // These need either mutex.
  const Family* FamilyOf(absl::Span<const Tensor> feeds) const;
  const Family* WidestWithRanksOf(absl::Span<const Tensor> feeds) const;
  bool NeedsNewFamily(absl::Span<const Tensor> feeds) const;
  Executor* Find(absl::Span<const Tensor> feeds) const;

  // It needs `planning_mutex_`.
  Status AddFamily(absl::Span<const Tensor> feeds, const Planner& planner);

  const FeedShapes declared_;

  // One thread plans at a time, while others run what is there. A change takes both mutexes.
  std::mutex planning_mutex_;
  std::mutex mutex_;
  std::vector<Family> families_;  // The narrowest first.
  std::unique_ptr<Executor> general_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_PLANS_BY_SHAPE_H_
