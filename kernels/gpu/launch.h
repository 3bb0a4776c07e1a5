// Runs the body of a kernel on a GPU. Every `.cu` file is written against this header, so that a
// host compiler can compile it too: for the tests' simulated device, and for builds without CUDA.
//
//   Launch(gpu, n, [=] GRAPHRUN_ON_GPU(int64_t i) { out[i] = 2 * in[i]; });
//
//   Launch(gpu, count, body)      calls body(i) for each i below count, in any order.
//   LaunchRows(gpu, count, length, body)  calls body(row, lanes) for each row, once in each of its
//                                 Lanes. There is one for every four elements, from a warp up to
//                                 256. Beyond kLongestRowOfWarp, they are a whole block.
//   Lanes                         the threads that share a row. Each takes the elements first(),
//                                 first() + count(), ... All of them must call Fold(formula,
//                                 value), which gives each the values of all, combined, and Meet(),
//                                 after which each sees what the others wrote to a
//                                 GRAPHRUN_IN_BLOCK array.
//   Widen(dtype, bits), Narrow(dtype, value)  convert half and bfloat16.
//   AtomicAdd(address, value)
//   ClaimOnce(&flag)              sets a flag that starts as 0, and is true for just one caller.
//
// A launch only enqueues, so a body captures by value. One that fails throws.
#ifndef GRAPHRUN_KERNELS_GPU_LAUNCH_H_
#define GRAPHRUN_KERNELS_GPU_LAUNCH_H_

#include "kernels/gpu/backend.h"
#include "kernels/host_device.h"
#include "runtime/registry/index_fault.h"

#ifdef __CUDACC__
#include "kernels/gpu/cuda/launch.cuh"
#else
#include "kernels/gpu/host_launch.h"
#endif

namespace graphrun::gpu {

// The elements of a tensor, for a body to capture. `Word` is any type of their size.
template <typename Word>
Word* Words(const Tensor& tensor) {
  if (tensor.gpu() == nullptr && tensor.NumElements() > 0) {
    ThrowLogicError(StrCat("GPU code was given a tensor ", tensor, " in host memory"));
  }
  return static_cast<Word*>(const_cast<void*>(tensor.data()));
}

// The same where `T` is their type.
template <typename T>
T* Elements(const Tensor& tensor) {
  Words<T>(tensor);
  return const_cast<T*>(tensor.data<std::remove_const_t<T>>());
}

// For indices that only the GPU can see. One that is out of range fails the run before the host
// sees any result.
class IndexChecker {
 public:
  IndexChecker(OpKernelContext* context, int64_t limit)
      : fault_(OrThrow(ArmIndexFault(context))),
        node_(&context->op_kernel().node()),
        limit_(limit) {}

  GRAPHRUN_ON_GPU bool Accepts(int64_t index) const { return Accepts(index, limit_); }
  GRAPHRUN_ON_GPU bool Accepts(int64_t index, int64_t limit) const {
    if (index >= 0 && index < limit) return true;
    if (ClaimOnce(&fault_->is_raised)) *fault_ = {1, node_, index, limit};
    return false;
  }

 private:
  IndexFault* fault_;
  const NodeInfo* node_;
  int64_t limit_;
};

// An int32 or int64 tensor, as a body reads it.
class Indices {
 public:
  explicit Indices(const Tensor& tensor)
      : narrow_(tensor.dtype() == DT_INT32 ? Elements<int32>(tensor) : nullptr),
        wide_(tensor.dtype() == DT_INT32 ? nullptr : Elements<int64>(tensor)) {}

  GRAPHRUN_ON_GPU int64_t operator[](int64_t i) const {
    return narrow_ != nullptr ? narrow_[i] : wide_[i];
  }

 private:
  const int32* narrow_;
  const int64* wide_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_LAUNCH_H_
