#include "kernels/nn/recurrent_op.h"

#include <algorithm>

#include "kernels/cpu/matrix_product.h"

namespace graphrun {

void RecurrentOp::Compute(OpKernelContext* context) {
  const OpDef& def = node().registration->def;
  const auto shape_of = [&](int i) -> SymbolicShape { return context->input(i).shape(); };
  OP_REQUIRES_VALUE(const RecurrentSizes sizes, context, RecurrentSizes::Find(def, shape_of));
  const int64_t used_steps = sizes.steps ? *context->input(0).data<int64>() : 1;
  OP_REQUIRES(context, used_steps >= 0 && used_steps <= sizes.steps.value_or(1),
              errors::InvalidArgument("seq_len_max is ", used_steps, ", but x has ",
                                      sizes.steps.value_or(1), " steps"));
  for (int i = 0; i < num_outputs(); ++i) {
    OP_REQUIRES_VALUE(const Dims shape, context, sizes.SizesOf(def.outputs[i].name));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(i, TensorShape(shape), &output));
    std::ranges::fill(output->values<float>(), 0.0f);
  }
  if (used_steps == 0 || sizes.batch == 0 || sizes.cells == 0) return;
  OP_REQUIRES_OK(context, Run({sizes, context, used_steps}));
}

StatusOr<float*> RecurrentOp::Call::Scratch(int64_t rows, int64_t columns) const {
  Tensor matrix;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, {rows, columns}, &matrix));
  return matrix.data<float>();
}

void RecurrentOp::Multiply(const float* a, const float* b, int64_t rows, int64_t depth,
                           int64_t columns, float* c, Transposed transposed) {
  if (rows == 0 || depth == 0 || columns == 0) {
    std::fill_n(c, rows * columns, 0.0f);
    return;
  }
  MultiplyMatrices(
      DT_FLOAT,
      {.transpose_a = transposed == Transposed::kA, .transpose_b = transposed == Transposed::kB},
      {.rows = rows, .depth = depth, .columns = columns}, a, b, c);
}

}  // namespace graphrun
