// Short forms of REGISTER_KERNEL_BUILDER for the built-in GPU kernels, which compute in float and
// double, and take half and bfloat16 through float. Each takes a builder without its device and its
// type constraint.
//
//   template <typename T> Status Softmax(OpKernelContext* context) { ... }
//   REGISTER_GPU_FUNCTION(Name("Softmax"), "T", Softmax);
//   REGISTER_SHARED_KERNEL(Name("Pad").HostMemory("paddings"), "T");
#ifndef GRAPHRUN_KERNELS_GPU_REGISTER_H_
#define GRAPHRUN_KERNELS_GPU_REGISTER_H_

#include "kernels/function_kernel.h"
#include "kernels/gpu/float16.h"
#include "kernels/type_dispatch.h"

namespace graphrun::gpu {

using IndexTypes = TypeList<int32, int64>;
using AllFloatTypes = WithFloat16<FloatTypes>;

inline OpKernel* CreateSharedKernel(OpKernelConstruction* context) {
  return OrThrow(FindKernel(*context->node(), DEVICE_CPU))->factory(context);
}

// A new output, or an input that nothing else can see.
inline Tensor* OutputLike(OpKernelContext* context, absl::Span<const int> candidates,
                          const TensorShape& shape) {
  Tensor* output = nullptr;
  OrThrow(context->forward_input_or_allocate_output(candidates, 0, shape, &output));
  return output;
}

inline Tensor* NewOutput(OpKernelContext* context, int index, const TensorShape& shape) {
  Tensor* output = nullptr;
  OrThrow(context->allocate_output(index, shape, &output));
  return output;
}

inline Tensor NewScratch(OpKernelContext* context, DataType dtype, const TensorShape& shape) {
  Tensor tensor;
  OrThrow(context->allocate_temp(dtype, shape, &tensor));
  return tensor;
}

}  // namespace graphrun::gpu

#define REGISTER_GPU_KERNEL_FOR(T, builder, type_attr, ...) \
  REGISTER_KERNEL_BUILDER(builder.Device(DEVICE_GPU).TypeConstraint<T>(type_attr), __VA_ARGS__)

// For a kernel that has float alone.
#define REGISTER_GPU_FLOAT_KERNEL(builder, type_attr, ...)                            \
  REGISTER_GPU_KERNEL_FOR(float, builder, type_attr, __VA_ARGS__)                     \
  REGISTER_KERNEL_BUILDER(                                                            \
      builder.Device(DEVICE_GPU).TypeConstraint(type_attr, Float16Types::kDataTypes), \
      ThroughFloatOp)

// `Kernel` is a class template whose first parameter is the element type. Any others follow it
// here.
#define REGISTER_GPU_KERNEL(builder, type_attr, Kernel, ...)                              \
  REGISTER_GPU_FLOAT_KERNEL(builder, type_attr, Kernel<float __VA_OPT__(, ) __VA_ARGS__>) \
  REGISTER_GPU_KERNEL_FOR(double, builder, type_attr, Kernel<double __VA_OPT__(, ) __VA_ARGS__>)

// The same for a function template.
#define REGISTER_GPU_FUNCTION(builder, type_attr, function, ...)                        \
  REGISTER_GPU_FLOAT_KERNEL(builder, type_attr,                                         \
                            FunctionKernel<function<float __VA_OPT__(, ) __VA_ARGS__>>) \
  REGISTER_GPU_KERNEL_FOR(double, builder, type_attr,                                   \
                          FunctionKernel<function<double __VA_OPT__(, ) __VA_ARGS__>>)

// For a kernel that takes all four types itself.
#define REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(builder, type_attr, ...)                    \
  REGISTER_KERNEL_BUILDER(                                                             \
      builder.Device(DEVICE_GPU).TypeConstraint(type_attr, AllFloatTypes::kDataTypes), \
      __VA_ARGS__)

// The op's CPU kernel serves the GPU too. Apart from its HostMemory arguments, it must touch
// elements only through kernels/cpu/strided_copy.h and runtime/core/gpu.h.
#define REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(builder)                        \
  [[maybe_unused]] static const bool GRAPHRUN_UNIQUE_NAME(graphrun_kernel) = \
      ::graphrun::register_kernel::builder.Device(DEVICE_GPU)                \
          .Register(::graphrun::gpu::CreateSharedKernel)
#define REGISTER_SHARED_KERNEL(builder, type_attr) \
  REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(builder.TypeConstraint(type_attr, AllFloatTypes::kDataTypes))

#endif  // GRAPHRUN_KERNELS_GPU_REGISTER_H_
