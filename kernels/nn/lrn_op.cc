// The CPU kernels of LRN, local response normalisation across channels, and of its gradient:
//
//   output[c] = input[c] * (bias + alpha * sum of input[c - radius ... c + radius]^2) ^ -beta
#include <algorithm>

#include "kernels/cpu/vector_math.h"
#include "kernels/via_float.h"
#include "ops/nn/normalization_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

Operand<float> Repeat(const float& value) { return {&value, /*repeats=*/true}; }

class LrnOp final : public OpKernel {
 public:
  explicit LrnOp(OpKernelConstruction* context)
      : OpKernel(context),
        bias_(context->attrs().at("bias").f()),
        alpha_(context->attrs().at("alpha").f()),
        beta_(context->attrs().at("beta").f()) {
    OP_REQUIRES_OK(context, context->GetAttr("depth_radius", &radius_));
    OP_REQUIRES(context, radius_ >= 0,
                errors::InvalidArgument("depth_radius must not be negative, but is ", radius_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_OK(context, CheckLrnShape(input.shape()));
    for (int i = 1; i < num_inputs(); ++i) {
      OP_REQUIRES(context, context->input(i).IsSameSize(input),
                  errors::InvalidArgument("the inputs must have the same shape, but are ", input,
                                          " and ", context->input(i)));
    }
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
    if (input.NumElements() == 0) return;

    const int64_t depth = input.dim_size(3);
    const int64_t radius = std::min<int64_t>(radius_, depth - 1);
    const int64_t pixels = input.NumElements() / depth;
    const int64_t shards = std::min<int64_t>(pixels, ThreadCount());
    const int64_t padded_depth = depth + 2 * radius;
    Tensor scratch;
    OP_REQUIRES_OK(context,
                   context->allocate_temp(DT_FLOAT, {shards, padded_depth + depth}, &scratch));
    const bool is_gradient = num_inputs() > 1;
    const float* inputs[3] = {};
    for (int i = 0; i < num_inputs(); ++i) inputs[i] = context->input(i).data<float>();
    const double cycles = (4 + radius / 4.0) * input.NumElements() / shards;
    ParallelFor(shards, cycles, [&](int64_t first_shard, int64_t end_shard) {
      float* const padded = scratch.data<float>() + first_shard * (padded_depth + depth);
      std::fill_n(padded, padded_depth, 0.0f);
      for (int64_t pixel = pixels * first_shard / shards; pixel < pixels * end_shard / shards;
           ++pixel) {
        const int64_t offset = pixel * depth;
        const Pixel work = {depth, radius, padded, output->data<float>() + offset};
        if (is_gradient) {
          Backpropagate(work, inputs[0] + offset, inputs[1] + offset, inputs[2] + offset,
                        padded + padded_depth);
        } else {
          Normalize(work, inputs[0] + offset);
        }
      }
    });
  }

 private:
  struct Pixel {
    int64_t depth;
    int64_t radius;
    float* padded;  // Room for the channels, with `radius` zeros at either end.
    float* out;
  };

  // Each window is summed afresh, since a running sum would keep the rounding error of a large
  // element after it has left.
  static void SumWindows(const Pixel& p, float* sums) {
    vector_math::FoldColumns(vector_math::Fold::kSum, p.padded, 2 * p.radius + 1, p.depth,
                             /*stride=*/1, sums);
  }

  // bias + alpha * the sum of squares
  void FindNorms(const Pixel& p, const float* in, float* norms) const {
    vector_math::Square(in, p.padded + p.radius, p.depth);
    SumWindows(p, norms);
    vector_math::Normalize(norms, Repeat(0), Repeat(alpha_), Repeat(bias_), norms, p.depth);
  }

  void RaiseToMinusBeta(float* values, int64_t count) const {
    if (beta_ == 0.5f) {
      vector_math::Rsqrt(values, values, count);
    } else if (beta_ == 1) {
      vector_math::Reciprocal(values, values, count);
    } else {
      vector_math::Log(values, values, count);
      vector_math::Mul({values}, Repeat(-beta_), values, count);
      vector_math::Exp(values, values, count);
    }
  }

  void Normalize(const Pixel& p, const float* in) const {
    FindNorms(p, in, p.out);
    RaiseToMinusBeta(p.out, p.depth);
    vector_math::Mul({in}, {p.out}, p.out, p.depth);
  }

  // dx = dy * norm ^ -beta - 2 alpha beta x * the window's sum of dy y / norm
  void Backpropagate(const Pixel& p, const float* dy, const float* x, const float* y,
                     float* norms) const {
    FindNorms(p, x, norms);
    float* const terms = p.padded + p.radius;
    vector_math::Mul({dy}, {y}, terms, p.depth);
    vector_math::Div({terms}, {norms}, terms, p.depth);
    SumWindows(p, p.out);
    RaiseToMinusBeta(norms, p.depth);
    const float factor = 2 * alpha_ * beta_;
    for (int64_t c = 0; c < p.depth; ++c) p.out[c] = dy[c] * norms[c] - factor * x[c] * p.out[c];
  }

  int32 radius_ = 0;
  float bias_;
  float alpha_;
  float beta_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("LRN", TypeList<float>, LrnOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("LRNGrad", TypeList<float>, LrnOp);

}  // namespace
}  // namespace graphrun
