// The CPU kernels of the softmax cross entropies and of L2Loss.
#include "kernels/cpu/checked_indices.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/reduction.h"
#include "kernels/cpu/softmax_rows.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/formulas/binary.h"
#include "kernels/via_float.h"
#include "ops/nn/loss_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

StatusOr<Tensor> Broadcast(OpKernelContext* context, const Tensor& tensor,
                           const TensorShape& shape) {
  if (tensor.shape() == shape) return tensor;
  Tensor result;
  TF_RETURN_IF_ERROR(context->allocate_temp(tensor.dtype(), shape, &result));
  CopyFromView(tensor, StridedView(tensor.shape()).BroadcastTo(shape.dim_sizes()), &result);
  return result;
}

// Sets rows [begin, end) of both outputs. `labels` has classes if it is int64, and otherwise
// probabilities.
template <typename T>
void CrossEntropy(const Tensor& logits, const Tensor& labels, int64_t begin, int64_t end, T* losses,
                  T* gradients) {
  const int64_t classes = logits.dim_size(1);
  const T* const in = logits.data<T>() + begin * classes;
  T* const out = gradients + begin * classes;
  const bool is_sparse = labels.dtype() == DT_INT64;
  SoftmaxRows</*kLog=*/true>(in, end - begin, classes, out);
  for (int64_t row = begin; row < end; ++row) {
    const T* const logs = gradients + row * classes;
    if (is_sparse) {
      losses[row] = 0 - logs[labels.data<int64>()[row]];
      continue;
    }
    const T* const wanted = labels.data<T>() + row * classes;
    double loss = 0;
    for (int64_t i = 0; i < classes; ++i) loss -= wanted[i] * logs[i];
    losses[row] = static_cast<T>(loss);
  }
  SoftmaxRows</*kLog=*/false>(in, end - begin, classes, out);
  if (is_sparse) {
    for (int64_t row = begin; row < end; ++row) {
      gradients[row * classes + labels.data<int64>()[row]] -= 1;
    }
  } else {
    const T* const wanted = labels.data<T>() + begin * classes;
    ForEachIndex<true>((end - begin) * classes, [=](int64_t i) { out[i] -= wanted[i]; });
  }
}

template <bool kIsSparse>
class CrossEntropyOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const SymbolicShape sizes, context,
                      (kIsSparse ? SparseCrossEntropyShape : CrossEntropyShape)(
                          context->input(0).shape(), context->input(1).shape()));
    const TensorShape shape = sizes.ToTensorShape();
    Tensor* losses = nullptr;
    Tensor* gradients = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {sizes[0]}, &losses));
    OP_REQUIRES_OK(context, context->allocate_output(1, shape, &gradients));
    if (shape.num_elements() == 0) return FillView(nullptr, losses, StridedView(losses->shape()));
    OP_REQUIRES_VALUE(const Tensor logits, context, Broadcast(context, context->input(0), shape));
    const StatusOr<Tensor> labels = kIsSparse ? CheckedIndices(context, context->input(1), sizes[1])
                                              : Broadcast(context, context->input(1), shape);
    OP_REQUIRES_OK(context, errors::WithContext(labels.status(), "bad labels"));
    const double cycles = 2 * SoftmaxCycles(logits.dtype(), sizes[1]);
    ParallelFor(sizes[0], cycles, [&](int64_t begin, int64_t end) {
      DispatchType<FloatTypes>(logits.dtype(), [&]<typename T>() {
        CrossEntropy(logits, *labels, begin, end, losses->data<T>(), gradients->data<T>());
      });
    });
  }
};

class L2LossOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &output));
    DispatchType<FloatTypes>(input.dtype(), [&]<typename T>() {
      OP_REQUIRES_OK(context, Reduce(context, MakeReducer<formula::Sum, T>(), input,
                                     AxisMask(input.dims(), true), output, SquareMagnitudes<T>));
      *output->data<T>() /= 2;
    });
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("SoftmaxCrossEntropyWithLogits", FloatTypes,
                                 CrossEntropyOp</*kIsSparse=*/false>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("SparseSoftmaxCrossEntropyWithLogits", FloatTypes,
                                 CrossEntropyOp</*kIsSparse=*/true>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("L2Loss", FloatTypes, L2LossOp);

}  // namespace
}  // namespace graphrun
