// The CPU kernel of _Attention, which works out where each tensor has what a row of scores needs.
#include "kernels/nn/attention_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

bool IsDense(int64_t size, int64_t step) { return size == 1 || step == 1; }

class AttentionOp final : public AttentionKernel {
 public:
  explicit AttentionOp(OpKernelConstruction* context) : AttentionKernel(context) {
    // Even under int8, since weights after a softmax span too many magnitudes for it.
    const reduced::Format format = reduced::Format::For(Precision::kBfloat16);
    if (is_reduced() && format.is_native) format_ = format;
  }

 private:
  // Like TakeSteps, these two set their part of `attention`, and give the shape of what that part
  // makes.

  std::optional<TensorShape> Score(const Tensor& query, const Tensor& key,
                                   Attention* attention) const {
    const auto axes = scoring().For(query.shape().dim_sizes(), key.shape().dim_sizes());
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

  std::optional<TensorShape> Weigh(const TensorShape& weights, const Tensor& value,
                                   Attention* attention) const {
    const auto axes = weighing().For(weights.dim_sizes(), value.shape().dim_sizes());
    if (!axes) return std::nullopt;
    attention->values = {value.data<float>(), axes->summed.size, axes->output.back().size,
                         axes->summed.b_step, axes->output.back().b_step};
    for (int i = 0; i + 1 < weights.dims(); ++i) {
      const StridedProduct::Axis& axis = axes->output[weighing().positions_of_first()[i]];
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

  std::optional<reduced::Format> format_;
};

REGISTER_KERNEL_BUILDER(Name("_Attention").Device(DEVICE_CPU), AttentionOp);

}  // namespace
}  // namespace graphrun
