#include "kernels/cpu/matrix_batch.h"

#include <mutex>

#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "runtime/core/float16.h"
#include "runtime/core/parallel.h"

namespace graphrun {

namespace {

// `matrices` as `dtype`, with a matrix for each index of `batch`.
StatusOr<Tensor> WideBatch(OpKernelContext* context, const Tensor& matrices,
                           const SymbolicShape& batch, DataType dtype) {
  TF_ASSIGN_OR_RETURN(const Tensor wide, ConvertedTo(context, matrices, dtype));
  const TensorShape shape =
      JoinShapes(batch, WithoutFirst(wide.shape(), wide.dims() - 2)).ToTensorShape();
  if (shape == wide.shape()) return wide;
  Tensor repeated;
  TF_RETURN_IF_ERROR(context->allocate_temp(dtype, shape, &repeated));
  CopyFromView(wide, StridedView(wide.shape()).BroadcastTo(shape.dim_sizes()), &repeated);
  return repeated;
}

Status RunBatch(absl::Span<const Tensor> inputs, absl::Span<const Tensor> outputs, int64_t count,
                absl::FunctionRef<Status(const MatrixSlot&)> compute) {
  std::mutex mutex;
  int64_t first_failure = count;
  Status error;
  const auto rows = static_cast<double>(SizeFromEnd(inputs[0].shape(), 2));
  const auto columns = static_cast<double>(SizeFromEnd(inputs[0].shape(), 1));
  ParallelFor(count, 500 + rows * columns * std::min(rows, columns),
              [&](int64_t begin, int64_t end) {
                for (int64_t index = begin; index < end; ++index) {
                  const Status status = compute({inputs, outputs, index});
                  if (status.ok()) continue;
                  const std::lock_guard lock(mutex);
                  if (index < first_failure) error = status;
                  first_failure = std::min(first_failure, index);
                  return;
                }
              });
  return count > 1 ? errors::WithContext(error, "matrix ", first_failure) : error;
}

}  // namespace

Status ForEachMatrix(OpKernelContext* context, MatrixShapeRule rule,
                     absl::FunctionRef<Status(const MatrixSlot&)> compute,
                     MatrixPrecision precision) {
  SymbolicShapes input_shapes;
  for (int i = 0; i < context->num_inputs(); ++i)
    input_shapes.emplace_back(context->input(i).shape());
  TF_ASSIGN_OR_RETURN(const BatchedShapes shapes,
                      rule(input_shapes, context->op_kernel().node().attrs));
  const DataType dtype = context->expected_output_dtype(0);
  DataType wide = DataTypeIsComplex(dtype) ? DT_COMPLEX128 : DT_DOUBLE;
  if (precision == MatrixPrecision::kAsGiven && !IsFloat16Type(dtype)) wide = dtype;

  std::vector<Tensor> outputs;
  bool has_elements = false;
  for (const SymbolicShape& shape : shapes.Outputs(context->num_outputs())) {
    Tensor& output = outputs.emplace_back();
    TF_RETURN_IF_ERROR(context->allocate_temp(wide, shape.ToTensorShape(), &output));
    FillView(nullptr, &output, StridedView(output.shape()));
    has_elements |= output.NumElements() > 0;
  }
  if (has_elements) {
    std::vector<Tensor> inputs;
    for (int i = 0; i < context->num_inputs(); ++i) {
      const Tensor& input = context->input(i);
      TF_ASSIGN_OR_RETURN(
          inputs.emplace_back(),
          input.dims() == 0 ? input : WideBatch(context, input, shapes.batch, wide));
    }
    TF_RETURN_IF_ERROR(
        RunBatch(inputs, outputs, shapes.batch.ToTensorShape().num_elements(), compute));
  }
  for (int i = 0; i < context->num_outputs(); ++i) {
    TF_ASSIGN_OR_RETURN(Tensor output,
                        ConvertedTo(context, outputs[i], context->expected_output_dtype(i)));
    context->set_output(i, std::move(output));
  }
  return OkStatus();
}

}  // namespace graphrun
