#include "runtime/executor/plans_by_shape.h"

#include <optional>

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

bool HaveSameRanks(const FeedShapes& family, absl::Span<const Tensor> feeds) {
  return absl::c_equal(family, feeds, [](const FeedShape& member, const Tensor& feed) {
    return member.shape.dims() == feed.dims();
  });
}

// A family's symbols are numbered in the order in which they first appear.
bool FamilyServes(const FeedShapes& family, absl::Span<const Tensor> feeds) {
  if (!HaveSameRanks(family, feeds)) return false;
  absl::InlinedVector<int64_t, 16> symbol_sizes;
  for (size_t i = 0; i < feeds.size(); ++i) {
    for (int axis = 0; axis < feeds[i].dims(); ++axis) {
      const int64_t size = feeds[i].dim_size(axis);
      int64_t wanted = family[i].shape.dim_size(axis);
      if (wanted == kUnknownDim) {
        if (!FeedShape::IsOrdinary(size)) return false;
        const size_t symbol = family[i].symbols[axis];
        if (symbol == symbol_sizes.size()) symbol_sizes.push_back(size);
        wanted = symbol_sizes[symbol];
      }
      if (size != wanted) return false;
    }
  }
  return true;
}

// The narrowest family with the members of `family` and `feeds`, which have the same ranks. Nothing
// if a symbol would have to stand for a size that is not ordinary.
std::optional<FeedShapes> WidenedFamily(const FeedShapes& family, absl::Span<const Tensor> feeds) {
  FeedShapes wider;
  absl::flat_hash_map<std::tuple<int64_t, int64_t, int64_t>, int64_t> numbers;
  for (size_t i = 0; i < feeds.size(); ++i) {
    Dims sizes;
    Dims symbols;
    for (int axis = 0; axis < feeds[i].dims(); ++axis) {
      const int64_t size = feeds[i].dim_size(axis);
      const int64_t old_size = family[i].shape.dim_size(axis);
      if (size == old_size) {
        sizes.push_back(size);
        symbols.push_back(-1);
        continue;
      }
      if (!FeedShape::IsOrdinary(size)) return std::nullopt;
      const int64_t old_symbol = old_size == kUnknownDim ? family[i].symbols[axis] : -1;
      sizes.push_back(kUnknownDim);
      symbols.push_back(
          numbers.try_emplace({old_size, old_symbol, size}, std::ssize(numbers)).first->second);
    }
    wider.push_back({PartialTensorShape(sizes), std::move(symbols), /*has_ordinary_sizes=*/true});
  }
  return wider;
}

}  // namespace

FeedShapes ShapesOf(absl::Span<const Tensor> feeds) {
  FeedShapes shapes;
  for (const Tensor& feed : feeds) shapes.push_back({feed.shape()});
  return shapes;
}

StatusOr<Executor*> PlansByShape::For(absl::Span<const Tensor> feeds, const Planner& planner) {
  {
    const std::lock_guard lock(mutex_);
    if (Executor* const found = Find(feeds)) return found;
  }
  const std::lock_guard planning(planning_mutex_);
  if (NeedsNewFamily(feeds)) TF_RETURN_IF_ERROR(AddFamily(feeds, planner));
  if (Executor* const found = Find(feeds)) return found;
  TF_ASSIGN_OR_RETURN(std::unique_ptr<Executor> general, planner.compile(declared_));
  const std::lock_guard lock(mutex_);
  general_ = std::move(general);
  return general_.get();
}

const PlansByShape::Family* PlansByShape::FamilyOf(absl::Span<const Tensor> feeds) const {
  for (const Family& family : families_) {
    if (FamilyServes(family.shapes, feeds)) return &family;
  }
  return nullptr;
}

const PlansByShape::Family* PlansByShape::WidestWithRanksOf(absl::Span<const Tensor> feeds) const {
  for (auto family = families_.rbegin(); family != families_.rend(); ++family) {
    if (family->executor != nullptr && HaveSameRanks(family->shapes, feeds)) return &*family;
  }
  return nullptr;
}

bool PlansByShape::NeedsNewFamily(absl::Span<const Tensor> feeds) const {
  if (families_.size() >= kMaxFamilies || FamilyOf(feeds) != nullptr) return false;
  const Family* widest = WidestWithRanksOf(feeds);
  return widest == nullptr || WidenedFamily(widest->shapes, feeds);
}

// Null if a plan has yet to be made.
Executor* PlansByShape::Find(absl::Span<const Tensor> feeds) const {
  const Family* family = FamilyOf(feeds);
  if (family != nullptr && family->executor != nullptr) return family->executor.get();
  return NeedsNewFamily(feeds) ? nullptr : general_.get();
}

Status PlansByShape::AddFamily(absl::Span<const Tensor> feeds, const Planner& planner) {
  Family family{ShapesOf(feeds)};
  if (const Family* widest = WidestWithRanksOf(feeds)) {
    TF_RETURN_IF_ERROR(planner.check(family.shapes));
    family.shapes = *WidenedFamily(widest->shapes, feeds);
    family.executor = planner.compile(family.shapes).value_or(nullptr);
  } else {
    TF_ASSIGN_OR_RETURN(family.executor, planner.compile(family.shapes));
  }
  const std::lock_guard lock(mutex_);
  families_.push_back(std::move(family));
  return OkStatus();
}

}  // namespace graphrun
