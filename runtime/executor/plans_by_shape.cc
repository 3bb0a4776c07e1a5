#include "runtime/executor/plans_by_shape.h"

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

constexpr size_t kMaxRememberedShapes = 16;

}  // namespace

FeedShapes ShapesOf(absl::Span<const Tensor> feeds) {
  FeedShapes shapes;
  for (const Tensor& feed : feeds) shapes.emplace_back(feed.shape());
  return shapes;
}

StatusOr<Executor*> PlansByShape::For(absl::Span<const Tensor> feeds, Compile compile) {
  std::unique_lock lock(mutex_);
  const Specialization* found = FindSpecialization(feeds);
  if (found == nullptr) {
    FeedShapes shapes = ShapesOf(feeds);
    if (const Choice choice = Choose(shapes); choice != Choice::kGeneral) {
      lock.unlock();
      StatusOr<std::unique_ptr<Executor>> executor = compile(shapes);
      // Shapes that the general plan has seen keep getting its answer, or its error.
      if (!executor.ok() && choice == Choice::kFirst) return executor.status();
      lock.lock();
      if (FindSpecialization(feeds) == nullptr) {
        specializations_.push_back({std::move(shapes), std::move(executor).value_or(nullptr)});
      }
      found = FindSpecialization(feeds);
    }
  }
  if (found != nullptr && found->executor != nullptr) return found->executor.get();
  if (general_ != nullptr) return general_.get();
  lock.unlock();
  TF_ASSIGN_OR_RETURN(std::unique_ptr<Executor> general, compile(declared_));
  lock.lock();
  if (general_ == nullptr) general_ = std::move(general);
  return general_.get();
}

const PlansByShape::Specialization* PlansByShape::FindSpecialization(
    absl::Span<const Tensor> feeds) const {
  const auto has_shape = [](const Tensor& feed, const PartialTensorShape& shape) {
    return feed.shape().dim_sizes() == shape.dim_sizes();
  };
  for (const Specialization& candidate : specializations_) {
    if (absl::c_equal(feeds, candidate.shapes, has_shape)) return &candidate;
  }
  return nullptr;
}

PlansByShape::Choice PlansByShape::Choose(const FeedShapes& shapes) {
  if (specializations_.empty()) return Choice::kFirst;
  if (specializations_.size() >= kMaxSpecializedPlans) return Choice::kGeneral;
  if (absl::c_linear_search(seen_once_, shapes)) return Choice::kSpecialize;
  if (seen_once_.size() == kMaxRememberedShapes) seen_once_.pop_front();
  seen_once_.push_back(shapes);
  return Choice::kGeneral;
}

}  // namespace graphrun
