#include "compat/diff/trace.h"

#include "runtime/core/memory_space.h"
#include "runtime/graph/unfused.h"
#include "runtime/registry/op_roles.h"

namespace graphrun::compat {
namespace {

// For the values of a tensor after its first. Past these, only what leaves its loop is compared.
constexpr size_t kMaxIterations = 1000;
constexpr int64_t kMaxRepeatedValues = 200'000;
constexpr int64_t kMaxRepeatedBytes = int64_t{1} << 30;

bool DrawsWithoutSeed(const NodeInfo& node) {
  const auto is_zero = [&node](std::string_view name) {
    const AttrValue* seed = node.attrs.Find(name);
    return seed != nullptr && seed->i() == 0;
  };
  return node.trait<trait::Random>() != nullptr && is_zero("seed") && is_zero("seed2");
}

// The node, and the output of it, whose value a step's output has.
std::pair<const NodeInfo*, int> OriginOf(const NodeInfo& step, int index) {
  const CallGraph* unfused = UnfusedOf(step);
  if (unfused == nullptr) return {&step, index};
  const Output result = unfused->results->input(index);
  return OriginOf(*result.node->info(), result.index);
}

}  // namespace

void Tracer::Watch(const Outline& outline) {
  outline_ = &outline;
  for (int i = 0; i < std::ssize(outline.items); ++i) {
    if (!outline.items[i].is_weight()) items_[outline.items[i].name].push_back(i);
  }
}

void Tracer::Begin(StepContext& context) {
  fused_depth_ += UnfusedOf(context.op_kernel().node()) != nullptr;
}

Status Tracer::End(StepContext& context) {
  const NodeInfo& step = context.op_kernel().node();
  fused_depth_ -= UnfusedOf(step) != nullptr;
  if (fused_depth_ > 0 || !context.status().ok()) return OkStatus();
  ++time_;
  for (int i = 0; i < context.num_outputs(); ++i) {
    Tensor& tensor = context.output_slots()[i].tensor;
    if (!HasDistances(tensor.dtype())) continue;
    if (DrawsWithoutSeed(step)) TF_RETURN_IF_ERROR(ShareDraw(step, &tensor));
    const auto [node, index] = OriginOf(step, i);
    const auto found = items_.find(node->name);
    if (found == items_.end()) continue;
    for (const int id : found->second) {
      const Outline::Item& item = outline_->items[id];
      if (item.is_junction && item.first_output != index) continue;
      TF_RETURN_IF_ERROR(Keep({id, item.is_junction ? 0 : index}, tensor));
    }
  }
  return OkStatus();
}

Status Tracer::ShareDraw(const NodeInfo& node, Tensor* drawn) {
  const std::string kind = StrCat(node.op, " ", *drawn);
  if (earlier_ == nullptr) {
    TF_ASSIGN_OR_RETURN(trace_->draws[kind].emplace_back(), spool_->Put(*drawn));
    return OkStatus();
  }
  std::deque<Spooled>& draws = earlier_->draws[kind];
  if (draws.empty()) return OkStatus();
  TF_ASSIGN_OR_RETURN(const Tensor same, spool_->Get(draws.front()));
  draws.pop_front();
  TF_ASSIGN_OR_RETURN(*drawn, CopiedTo(drawn->gpu(), same));
  return OkStatus();
}

Status Tracer::Keep(Outline::Port port, const Tensor& tensor) {
  std::vector<Trace::Value>& values = trace_->values[port];
  if (!values.empty()) {
    if (values.size() == kMaxIterations || repeated_values_ >= kMaxRepeatedValues ||
        repeated_bytes_ >= kMaxRepeatedBytes) {
      return OkStatus();
    }
    ++repeated_values_;
    repeated_bytes_ += static_cast<int64_t>(tensor.TotalBytes());
  }
  TF_ASSIGN_OR_RETURN(Spooled spooled, spool_->Put(tensor));
  values.push_back({time_, std::move(spooled)});
  return OkStatus();
}

}  // namespace graphrun::compat
