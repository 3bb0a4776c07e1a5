// OpKernel, its contexts, REGISTER_KERNEL_BUILDER, and what nearly every kernel needs besides.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_OP_KERNEL_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_OP_KERNEL_H_

#include <functional>
#include <future>

#include "runtime/registry/op_kernel.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/env.h"
#include "tensorflow/core/platform/mutex.h"
#include "tensorflow/core/platform/threadpool.h"

namespace graphrun {

// Steps run in order, so the run waits until `done` is called.
class AsyncOpKernel : public OpKernel {
 public:
  using DoneCallback = std::function<void()>;
  using OpKernel::OpKernel;

  virtual void ComputeAsync(OpKernelContext* context, DoneCallback done) = 0;

  void Compute(OpKernelContext* context) final {
    // Shared, so that dropping every copy of `done` ends the wait with an error.
    auto promise = std::make_shared<std::promise<void>>();
    std::future<void> finished = promise->get_future();
    ComputeAsync(context, [promise = std::move(promise)] { promise->set_value(); });
    finished.get();
  }
};

}  // namespace graphrun

#define OP_REQUIRES_ASYNC(context, condition, status, done) \
  do {                                                      \
    if (ABSL_PREDICT_FALSE(!(condition))) {                 \
      (context)->SetStatus(status);                         \
      (done)();                                             \
      return;                                               \
    }                                                       \
  } while (false)

#define OP_REQUIRES_OK_ASYNC(context, status, done)                          \
  do {                                                                       \
    const ::absl::Status graphrun_status = (status);                         \
    OP_REQUIRES_ASYNC(context, graphrun_status.ok(), graphrun_status, done); \
  } while (false)

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_OP_KERNEL_H_
