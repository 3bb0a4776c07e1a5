// The element-wise engine. It broadcasts the inputs, shares the work among threads, and cuts it
// into stretches that a one-dimensional loop can handle. It knows neither the op nor the element
// types.
//
//   ForEachStretch({x, y}, z, /*cycles_per_element=*/1, [](const Stretch& s) {
//     vector_math::Add(s.input<float>(0), s.input<float>(1), s.output<float>(), s.size);
//   });
#ifndef GRAPHRUN_KERNELS_CPU_ELEMENTWISE_H_
#define GRAPHRUN_KERNELS_CPU_ELEMENTWISE_H_

#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "kernels/cpu/operand.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

inline constexpr int kMaxElementwiseInputs = 4;

// Consecutive elements of the output, at least one, and the inputs' elements that go with them.
// At least one input does not repeat. The output may be the very memory of such an input.
struct Stretch {
  template <typename T>
  Operand<T> input(int index) const {
    return {static_cast<const T*>(inputs[index]), repeats[index]};
  }
  template <typename T>
  T* output() const {
    return static_cast<T*>(destination);
  }

  std::array<const void*, kMaxElementwiseInputs> inputs;
  std::array<bool, kMaxElementwiseInputs> repeats;
  void* destination;
  int64_t size;
};

using StretchLoop = absl::FunctionRef<void(const Stretch&)>;

// A tensor, seen with its own dimensions or with others that hold as many elements. Both must
// outlive it.
struct ElementwiseInput {
  ElementwiseInput(const Tensor& tensor) : ElementwiseInput(tensor, tensor.shape().dim_sizes()) {}
  ElementwiseInput(const Tensor& tensor, DimsView dims) : tensor(&tensor), dims(dims) {}

  const Tensor* tensor;
  DimsView dims;
};

// Calls `loop`, possibly from several threads, on stretches that cover `output` once. The inputs
// together must broadcast to its shape.
void ForEachStretch(absl::Span<const ElementwiseInput> inputs, Tensor* output,
                    double cycles_per_element, StretchLoop loop);

// The same for the inputs of a kernel and its only output, which takes over an input's buffer where
// it can. Fails if the inputs do not broadcast.
Status ComputeElementwise(OpKernelContext* context, double cycles_per_element, StretchLoop loop);

// Runs a `loop` for float on a stretch whose `inputs` are half or bfloat16, a block at a time. The
// output has that `dtype` too, unless it `is_predicate`, and so bool.
void RunStretchViaFloat(DataType dtype, int inputs, bool is_predicate, const Stretch& stretch,
                        StretchLoop loop);

// For an input that has one value for each index of `axis`: the dimensions under which it
// broadcasts against `shape`.
Dims DimsAlongAxis(const TensorShape& shape, int axis);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_ELEMENTWISE_H_
