#include "kernels/nn/attention_kernel.h"

#include "absl/algorithm/container.h"
#include "runtime/core/precision.h"

namespace graphrun {
namespace {

// None unless the operand broadcasts to the scores, and leaves their shape as it is.
std::optional<Attention::Side> SideOfScores(const Tensor& operand, DimsView scores) {
  const DimsView own = operand.shape().dim_sizes();
  if (own.size() > scores.size()) return std::nullopt;
  Attention::Side side{.data = operand.data()};
  side.rows.axes.resize(scores.size());
  int64_t stride = 1;
  for (size_t from_end = 1; from_end <= scores.size(); ++from_end) {
    const size_t axis = scores.size() - from_end;
    const int64_t size = from_end <= own.size() ? own[own.size() - from_end] : 1;
    if (size != 1 && size != scores[axis]) return std::nullopt;
    side.rows.axes[axis] = {scores[axis], size == 1 ? 0 : stride};
    stride *= size;
  }
  side.repeats = side.rows.InnermostStep() == 0;
  side.rows.axes.pop_back();
  return side;
}

// None unless the rows stay whole.
std::optional<TensorShape> ReshapedScores(const TensorShape& scores, const Tensor& wanted) {
  if (wanted.dims() != 1 || wanted.NumElements() == 0) return std::nullopt;
  Dims sizes = IntegerValues(wanted);
  const auto open = absl::c_find(sizes, -1);
  if (open != sizes.end()) *open = 1;
  const TensorShape given(sizes);
  if (!given.Validate().ok() || given.num_elements() == 0) return std::nullopt;
  if (open != sizes.end()) *open = scores.num_elements() / given.num_elements();
  TensorShape shape(sizes);
  if (shape.num_elements() != scores.num_elements() || sizes.back() != scores.dim_sizes().back()) {
    return std::nullopt;
  }
  return shape;
}

}  // namespace

AttentionKernel::AttentionKernel(OpKernelConstruction* context)
    : FusedKernel(context),
      scoring_(Labels("query_axes"), Labels("key_axes"), Labels("score_axes")),
      weighing_(Labels("weight_axes"), Labels("value_axes"), Labels("output_axes")),
      steps_(ScoreStep::FromAttr(context->attrs().at("steps"))) {}

bool AttentionKernel::is_reduced() const {
  return static_cast<Precision>(node().attrs.at("precision").i()) != Precision::kFloat32;
}

std::optional<TensorShape> AttentionKernel::TakeSteps(const OpKernelContext& context,
                                                      TensorShape scores,
                                                      Attention* attention) const {
  int next_operand = 3;
  int next_shape = OrThrow(node().InputRange("shapes")).begin;
  for (const ScoreStep& step : steps_) {
    if (step.kind == ScoreStep::Kind::kReshape) {
      std::optional<TensorShape> shape = ReshapedScores(scores, context.input(next_shape++));
      if (!shape) return std::nullopt;
      scores = *std::move(shape);
      if (RowsOfLastMatrix(scores) != attention->head_rows) attention->head_rows = 1;
      continue;
    }
    Attention::Step& bound = attention->steps.emplace_back(Attention::Step{step});
    const int sides = step.kind == ScoreStep::Kind::kSelect   ? 2
                      : step.kind == ScoreStep::Kind::kBinary ? 1
                                                              : 0;
    for (int i = 0; i < sides; ++i) {
      auto side = SideOfScores(context.input(next_operand++), scores.dim_sizes());
      if (!side) return std::nullopt;
      bound.sides[i] = *std::move(side);
    }
  }
  return scores;
}

}  // namespace graphrun
