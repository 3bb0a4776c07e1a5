// The GPU kernels of Softmax, LogSoftmax and the softmax cross entropies.
#include "kernels/cpu/strided_copy.h"
#include "kernels/formulas/reduction.h"
#include "kernels/gpu/normalizer.h"
#include "kernels/gpu/register.h"
#include "ops/nn/loss_shapes.h"
#include "ops/nn/normalization_shapes.h"

namespace graphrun::gpu {
namespace {

template <typename T, bool kLog>
Status Softmax(OpKernelContext* context) {
  const Tensor& logits = context->input(0);
  TF_RETURN_IF_ERROR(CheckSoftmaxShape(logits.shape()));
  const T* const in = Elements<const T>(logits);
  T* const out = Elements<T>(*OutputLike(context, {0}, logits.shape()));
  if (logits.NumElements() == 0) return OkStatus();
  const int64_t classes = logits.shape().dim_sizes().back();
  LaunchRows(BackendOf(context), logits.NumElements() / classes, classes,
             [=] GRAPHRUN_ON_GPU(int64_t row, Lanes lanes) {
               const Normalizer<T> normalizer(in + row * classes, classes, lanes);
               for (int64_t i = row * classes + lanes.first(); i < (row + 1) * classes;
                    i += lanes.count()) {
                 out[i] = kLog ? normalizer.LogProbability(in[i]) : normalizer.Probability(in[i]);
               }
             });
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("Softmax"), "T", Softmax, /*kLog=*/false);
REGISTER_GPU_FUNCTION(Name("LogSoftmax"), "T", Softmax, /*kLog=*/true);

Tensor InputWithShape(OpKernelContext* context, int index, const TensorShape& shape) {
  const Tensor& input = context->input(index);
  if (input.shape() == shape) return input;
  Tensor repeated = NewScratch(context, input.dtype(), shape);
  CopyFromView(input, StridedView(input.shape()).BroadcastTo(shape.dim_sizes()), &repeated);
  return repeated;
}

template <typename T>
Status CrossEntropy(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape sizes,
                      CrossEntropyShape(context->input(0).shape(), context->input(1).shape()));
  const TensorShape shape = sizes.ToTensorShape();
  T* const losses = Elements<T>(*NewOutput(context, 0, {sizes[0]}));
  T* const gradients = Elements<T>(*NewOutput(context, 1, shape));
  const Tensor all_logits = InputWithShape(context, 0, shape);
  const Tensor all_labels = InputWithShape(context, 1, shape);
  const T* const logits = Elements<const T>(all_logits);
  const T* const labels = Elements<const T>(all_labels);
  const int64_t classes = sizes[1];
  LaunchRows(BackendOf(context), sizes[0], classes, [=] GRAPHRUN_ON_GPU(int64_t row, Lanes lanes) {
    const Normalizer<T> normalizer(logits + row * classes, classes, lanes);
    T loss = 0;
    for (int64_t i = row * classes + lanes.first(); i < (row + 1) * classes; i += lanes.count()) {
      loss -= labels[i] * normalizer.LogProbability(logits[i]);
      gradients[i] = normalizer.Probability(logits[i]) - labels[i];
    }
    loss = lanes.Fold(formula::Sum(), loss);
    if (lanes.first() == 0) losses[row] = loss;
  });
  return OkStatus();
}

// A row whose label is out of range gets zeros, so that the steps before the run fails do no harm.
template <typename T>
Status SparseCrossEntropy(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape sizes,
      SparseCrossEntropyShape(context->input(0).shape(), context->input(1).shape()));
  T* const losses = Elements<T>(*NewOutput(context, 0, {sizes[0]}));
  T* const gradients = Elements<T>(*NewOutput(context, 1, sizes.ToTensorShape()));
  const int64_t classes = sizes[1];
  const T* const logits = Elements<const T>(context->input(0));
  const Indices labels(context->input(1));
  const IndexChecker checker(context, classes);
  LaunchRows(BackendOf(context), sizes[0], classes, [=] GRAPHRUN_ON_GPU(int64_t row, Lanes lanes) {
    const T* const in = logits + row * classes;
    const Normalizer<T> normalizer(in, classes, lanes);
    const int64_t label = labels[row];
    const bool is_valid = checker.Accepts(label);
    for (int64_t i = lanes.first(); i < classes; i += lanes.count()) {
      gradients[row * classes + i] = is_valid ? normalizer.Probability(in[i]) - T(i == label) : 0;
    }
    if (lanes.first() == 0) losses[row] = is_valid ? 0 - normalizer.LogProbability(in[label]) : 0;
  });
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("SoftmaxCrossEntropyWithLogits"), "T", CrossEntropy);
REGISTER_GPU_FUNCTION(Name("SparseSoftmaxCrossEntropyWithLogits"), "T", SparseCrossEntropy);

}  // namespace
}  // namespace graphrun::gpu
