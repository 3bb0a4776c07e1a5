// The GPU kernel of _Attention: the library's two products, with no transposes around them, and one
// launch for all that lies between. It stores the scores, since cuDNN's attention, which does not,
// is only for 16-bit types.
#include "kernels/gpu/loop_nest.h"
#include "kernels/gpu/normalizer.h"
#include "kernels/gpu/opcodes.h"
#include "kernels/gpu/register.h"
#include "kernels/gpu/strided_product.h"
#include "kernels/nn/attention_kernel.h"

namespace graphrun::gpu {
namespace {

// The body of that launch, which must fit in 4 KB.
struct ScoresBody {
  static constexpr size_t kMaxSteps = 12;

  struct Side {
    template <typename T>
    GRAPHRUN_ON_GPU const T* Row(int64_t row) const {
      return static_cast<const T*>(data) + rows.OffsetsOf(row)[0];
    }

    const void* data = nullptr;
    InnerLoops<1> rows;
    int column_step = 0;
  };
  struct Step : ScoreStep {
    Side sides[2];
  };

  GRAPHRUN_ON_GPU void Take(const Step& step, int64_t row, Lanes lanes) const {
    float* const values = scores + row * columns;
    if (step.kind == ScoreStep::Kind::kSoftmax) {
      const Normalizer<float> normalizer(values, columns, lanes);
      for (int64_t i = lanes.first(); i < columns; i += lanes.count())
        values[i] = normalizer.Probability(values[i]);
    } else if (step.kind == ScoreStep::Kind::kSelect) {
      const bool* const condition = step.sides[0].Row<bool>(row);
      const float* const others = step.sides[1].Row<float>(row);
      for (int64_t i = lanes.first(); i < columns; i += lanes.count()) {
        if (condition[i * step.sides[0].column_step] == (step.scores_at == 2))
          values[i] = others[i * step.sides[1].column_step];
      }
    } else {
      const bool is_binary = step.kind == ScoreStep::Kind::kBinary;
      const float* const others = is_binary ? step.sides[0].Row<float>(row) : nullptr;
      const int other_step = step.sides[0].column_step;
      for (int64_t i = Quad::kSize * lanes.first(); i < columns; i += Quad::kSize * lanes.count()) {
        const Quad own = Quad::Load(values + i, columns - i);
        const Quad other =
            is_binary ? Quad::Load(others + i * other_step, columns - i, other_step) : Quad();
        const bool is_first = step.scores_at == 0;
        Evaluate(step.opcode, is_first ? own : other, is_first ? other : own)
            .Store(values + i, columns - i);
      }
    }
    lanes.Meet();  // The kinds share out the columns in different ways.
  }

  GRAPHRUN_ON_GPU void operator()(int64_t row, Lanes lanes) const {
    for (int i = 0; i < count; ++i) Take(steps[i], row, lanes);
  }

  // False if they do not fit.
  bool SetSteps(absl::Span<const Attention::Step> given) {
    if (given.size() > kMaxSteps) return false;
    for (const Attention::Step& step : given) {
      static_cast<ScoreStep&>(steps[count]) = step;
      for (const int i : {0, 1}) {
        const auto& axes = step.sides[i].rows.axes;
        if (axes.size() > kMaxInnerLoops) return false;
        Side& side = steps[count].sides[i];
        side.data = step.sides[i].data;
        side.column_step = step.sides[i].repeats ? 0 : 1;
        for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis)
          side.rows.loops[side.rows.depth++] = {axis->size, {axis->step}};
      }
      ++count;
    }
    return true;
  }

  float* scores = nullptr;
  int64_t columns = 0;
  int count = 0;
  Step steps[kMaxSteps];
};

class AttentionOp final : public AttentionKernel {
 public:
  explicit AttentionOp(OpKernelConstruction* context) : AttentionKernel(context) {}

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const Tensor& query = context->input(0);
    const Tensor& key = context->input(1);
    const Tensor& value = context->input(2);
    const auto first = scoring().For(query.shape().dim_sizes(), key.shape().dim_sizes());
    if (!first) return false;
    Attention attention;
    const std::optional<TensorShape> shape = TakeSteps(*context, first->OutputShape(), &attention);
    ScoresBody body;
    if (!shape || !body.SetSteps(attention.steps)) return false;
    const auto second = weighing().For(shape->dim_sizes(), value.shape().dim_sizes());
    if (!second) return false;
    StridedProduct to_scores = first->AsProduct();
    StridedProduct to_output = second->AsProduct();
    if (!to_scores.IsSupported() || !to_output.IsSupported()) return false;

    Backend& gpu = BackendOf(context);
    Tensor scores = NewScratch(context, DT_FLOAT, *shape);
    MultiplyStrided(gpu, std::move(to_scores), query, key, &scores, is_reduced());
    body.scores = Elements<float>(scores);
    body.columns = shape->dim_sizes().back();
    LaunchRows(gpu, scores.NumElements() / body.columns, body.columns, body);
    MultiplyStrided(gpu, std::move(to_output), scores, value,
                    NewOutput(context, 0, second->OutputShape()), is_reduced());
    return true;
  }
};

REGISTER_KERNEL_BUILDER(Name("_Attention").Device(DEVICE_GPU).HostMemory("shapes"), AttentionOp);

}  // namespace
}  // namespace graphrun::gpu
