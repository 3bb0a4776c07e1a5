// What follows the product in a packed op: activation(x * scale + bias + addend).
#ifndef GRAPHRUN_KERNELS_GPU_EPILOGUE_H_
#define GRAPHRUN_KERNELS_GPU_EPILOGUE_H_

#include "kernels/gpu/backend.h"
#include "kernels/gpu/quad_program.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun::gpu {

// Thread-safe. Errors are thrown.
class Epilogue {
 public:
  // For a launch to capture. The output is a matrix with a column for each channel.
  struct Finisher {
    // Writes the outputs that come of `sums`, which start at this row and channel.
    GRAPHRUN_ON_GPU void Finish(const Quad& sums, int64_t row, int64_t channel) const {
      const int64_t count = channels - channel;
      const int64_t at = row * channels + channel;
      Quad values =
          ForAll([](float sum, float factor, float term) { return sum * factor + term; }, sums,
                 Quad::Load(scale + channel, count), Quad::Load(bias + channel, count));
      if (addend != nullptr)
        values = ForAll(formula::Add(), values, Quad::Load(addend + at, count));
      if (activation.size() > 0) values = activation.Run(activation.size(), OneInput{values});
      values.Store(output + at, count);
    }

    int64_t channels;
    const float* scale;
    const float* bias;
    const float* addend;
    float* output;
    QuadProgram activation;
  };

  // `attrs` are those of a packed op.
  Epilogue(const AttrMap& attrs, Gpu* gpu);

  // Here and below, the channels are last, and `addend` may be null.
  Finisher FinisherFor(const Tensor* addend, Tensor* output) const;

  // In place, in one pass.
  void Apply(Backend& gpu, const Tensor* addend, Tensor* output) const;

  // A matrix that is [depth, channels], or else its transpose. It may be of bfloat16.
  struct Weights {
    const Tensor& values;
    bool is_transposed = false;
    bool may_use_tf32 = false;
  };

  // Multiplies `rows`, which have the weights' dtype, into `output`, and then does this. No tensor
  // is empty. The library does both if this only adds; its activations do not promise to keep NaN.
  void ApplyToProduct(Backend& gpu, const Tensor& rows, const Weights& weights,
                      const Tensor* addend, Tensor* output) const;

 private:
  // The ports of an activation, which has no reduction and no output but its result.
  struct OneInput {
    GRAPHRUN_ON_GPU Quad Read(int /*input*/) const { return value; }
    GRAPHRUN_ON_GPU void Write(int /*output*/, const Quad& /*result*/) const {}
    GRAPHRUN_ON_GPU Quad Reduce(int /*step*/, const Quad& operand) const { return operand; }

    Quad value;
  };

  Tensor scale_;
  Tensor bias_;
  QuadProgram activation_;
  bool only_adds_;
  bool changes_values_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_EPILOGUE_H_
