// What graphrun's own convolution algorithms take. Images are float, with the channels last.
#ifndef GRAPHRUN_KERNELS_CPU_CONVOLUTION_OPERANDS_H_
#define GRAPHRUN_KERNELS_CPU_CONVOLUTION_OPERANDS_H_

#include "kernels/cpu/activation.h"
#include "kernels/cpu/vector_math.h"
#include "ops/nn/window_shapes.h"

namespace graphrun {

// A filter that is yet to be packed. The steps, in floats, may be negative.
struct FilterView {
  // TensorFlow's order: [rows, columns, inputs of a group, outputs].
  static FilterView OutputsLast(const float* data, const WindowShape& shape) {
    return {data, shape.in_channels / shape.groups * shape.out_channels, shape.out_channels, 1};
  }

  // The first weight of a tap, in a window whose rows have `row_taps`.
  const float* Tap(int64_t tap, int64_t row_taps) const {
    return data + tap * tap_step + tap / row_taps * row_gap;
  }

  const float* data = nullptr;
  int64_t tap_step = 0;
  int64_t input_step = 0;
  int64_t output_step = 0;
  const float* scale = nullptr;  // A factor for each output. May be null.
  int64_t row_gap = 0;           // A further step after each row of taps.
};

// result = activation(convolution(source, filter) + bias + addend)
struct ConvolutionOperands {
  // Kernels add the bias and apply this clamp in registers, and leave the rest to Finish.
  Clamp EarlyClamp() const { return addend == nullptr ? activation.clamp : Clamp(); }
  bool NeedsFinish() const { return addend != nullptr || !activation.IsClamp(); }

  void Finish(int64_t offset, int64_t count) const {
    float* const values = result + offset;
    if (addend != nullptr) vector_math::Add({values}, {addend + offset}, values, count);
    activation.Apply(values, count);
  }

  const float* source = nullptr;
  const float* filter = nullptr;  // Packed by the algorithm.
  const float* bias = nullptr;    // May be null.
  const float* addend = nullptr;  // May be null.
  float* result = nullptr;
  Activation activation;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CONVOLUTION_OPERANDS_H_
