// The CPU kernel of _Attention, which works out where each tensor has what a row of scores needs.
#include "absl/algorithm/container.h"
#include "kernels/cpu/attention.h"
#include "kernels/cpu/contraction_layout.h"
#include "kernels/fused_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

bool IsDense(int64_t size, int64_t step) { return size == 1 || step == 1; }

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

int64_t RowsOfLastMatrix(const TensorShape& shape) {
  return shape.dims() < 2 ? 1 : shape.dim_size(shape.dims() - 2);
}

class AttentionOp final : public FusedKernel {
 public:
  explicit AttentionOp(OpKernelConstruction* context)
      : FusedKernel(context),
        scoring_(Labels("query_axes"), Labels("key_axes"), Labels("score_axes")),
        weighing_(Labels("weight_axes"), Labels("value_axes"), Labels("output_axes")),
        steps_(ScoreStep::FromAttr(context->attrs().at("steps"))) {
    // Even under int8, since weights after a softmax span too many magnitudes for it.
    const reduced::Format format = reduced::Format::For(Precision::kBfloat16);
    const auto precision = static_cast<Precision>(context->attrs().at("precision").i());
    if (precision != Precision::kFloat32 && format.is_native) format_ = format;
  }

 private:
  DimsView Labels(const char* name) const { return node().attrs.at(name).ints(); }

  // Each of these three sets its part of `attention`, and gives the shape of what that part makes.

  std::optional<TensorShape> Score(const Tensor& query, const Tensor& key,
                                   Attention* attention) const {
    const auto axes = scoring_.For(query.shape().dim_sizes(), key.shape().dim_sizes());
    if (!axes || !IsDense(axes->summed.size, axes->summed.a_step)) return std::nullopt;
    attention->query = query.data<float>();
    attention->keys = {key.data<float>(), axes->summed.size, axes->output.back().size,
                       axes->summed.b_step, axes->output.back().b_step};
    for (auto axis = axes->output.begin(); axis + 1 != axes->output.end(); ++axis) {
      attention->query_rows.axes.push_back({axis->size, axis->a_step});
      attention->key_rows.axes.push_back({axis->size, axis->b_step});
    }
    TensorShape scores = axes->OutputShape();
    if (attention->key_rows.InnermostStep() == 0) attention->head_rows = RowsOfLastMatrix(scores);
    return scores;
  }

  std::optional<TensorShape> TakeSteps(const OpKernelContext& context, TensorShape scores,
                                       Attention* attention) const {
    int next_operand = 3;
    for (const ScoreStep& step : steps_) {
      if (step.kind == ScoreStep::Kind::kReshape) {
        std::optional<TensorShape> shape = ReshapedScores(scores, context.input(next_operand++));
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

  std::optional<TensorShape> Weigh(const TensorShape& weights, const Tensor& value,
                                   Attention* attention) const {
    const auto axes = weighing_.For(weights.dim_sizes(), value.shape().dim_sizes());
    if (!axes) return std::nullopt;
    attention->values = {value.data<float>(), axes->summed.size, axes->output.back().size,
                         axes->summed.b_step, axes->output.back().b_step};
    for (int i = 0; i + 1 < weights.dims(); ++i) {
      const StridedProduct::Axis& axis = axes->output[weighing_.positions_of_first()[i]];
      if (axis.size != weights.dim_size(i)) return std::nullopt;
      attention->value_rows.axes.push_back({axis.size, axis.b_step});
      attention->output_rows.axes.push_back({axis.size, axis.c_step});
    }
    if (attention->value_rows.InnermostStep() != 0) attention->head_rows = 1;
    attention->heads = weights.num_elements() / axes->summed.size / attention->head_rows;
    return axes->OutputShape();
  }

  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    Attention attention;
    std::optional<TensorShape> shape = Score(context->input(0), context->input(1), &attention);
    if (shape) shape = TakeSteps(*context, *shape, &attention);
    if (shape) shape = Weigh(*shape, context->input(2), &attention);
    if (!shape) return false;
    // Fewer queries or keys do not repay encoding.
    constexpr int64_t kMinReducedLength = 48;
    if (std::min(attention.head_rows, attention.keys.columns) >= kMinReducedLength) {
      attention.keys.format = attention.values.format = format_;
    }

    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, *shape, &output));
    attention.output = output->data<float>();
    RunState* const run = StepOf(context).run();
    run->multiply_adds += attention.MultiplyAdds();
    TF_RETURN_IF_ERROR(attention.Run(run->cancellation, run->buffers));
    return true;
  }

  ContractionLayout scoring_;
  ContractionLayout weighing_;
  std::vector<ScoreStep> steps_;
  std::optional<reduced::Format> format_;
};

REGISTER_KERNEL_BUILDER(Name("_Attention").Device(DEVICE_CPU), AttentionOp);

}  // namespace
}  // namespace graphrun
