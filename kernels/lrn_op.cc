// The CPU kernel of LRN, local response normalisation across channels:
//
//   output[c] = input[c] * (bias + alpha * sum of input[c - radius ... c + radius]^2) ^ -beta
#include <algorithm>

#include "kernels/cpu/vector_math.h"
#include "kernels/via_float.h"
#include "ops/normalization_shapes.h"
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
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
    if (input.NumElements() == 0) return;

    const int64_t depth = input.dim_size(3);
    const int64_t radius = std::min<int64_t>(radius_, depth - 1);
    const int64_t pixels = input.NumElements() / depth;
    const int64_t shards = std::min<int64_t>(pixels, ThreadCount());
    const int64_t padded_depth = depth + 2 * radius;
    Tensor scratch;
    OP_REQUIRES_OK(context, context->allocate_temp(DT_FLOAT, {shards, padded_depth}, &scratch));
    const double cycles = (4 + radius / 4.0) * input.NumElements() / shards;
    ParallelFor(shards, cycles, [&](int64_t first_shard, int64_t end_shard) {
      float* const squares = scratch.data<float>() + first_shard * padded_depth;
      std::fill_n(squares, padded_depth, 0.0f);
      for (int64_t pixel = pixels * first_shard / shards; pixel < pixels * end_shard / shards;
           ++pixel) {
        Normalize(input.data<float>() + pixel * depth, depth, radius, squares,
                  output->data<float>() + pixel * depth);
      }
    });
  }

 private:
  // `squares` has `radius` zeros at either end. Each window is summed afresh, since a running sum
  // would keep the rounding error of a large element after it has left.
  void Normalize(const float* in, int64_t depth, int64_t radius, float* squares, float* out) const {
    vector_math::Square(in, squares + radius, depth);
    vector_math::FoldColumns(vector_math::Fold::kSum, squares, 2 * radius + 1, depth, /*stride=*/1,
                             out);
    vector_math::Normalize(out, Repeat(0), Repeat(alpha_), Repeat(bias_), out, depth);
    if (beta_ == 0.5f) {
      vector_math::Rsqrt(out, out, depth);
    } else if (beta_ == 1) {
      vector_math::Reciprocal(out, out, depth);
    } else {
      vector_math::Log(out, out, depth);
      vector_math::Mul({out}, Repeat(-beta_), out, depth);
      vector_math::Exp(out, out, depth);
    }
    vector_math::Mul({in}, {out}, out, depth);
  }

  int32 radius_ = 0;
  float bias_;
  float alpha_;
  float beta_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("LRN", TypeList<float>, LrnOp);

}  // namespace
}  // namespace graphrun
