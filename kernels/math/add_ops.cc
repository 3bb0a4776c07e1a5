// The CPU kernels of AddN and BiasAdd, which add without NumPy's broadcasting.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/cpu/float16_arrays.h"
#include "kernels/formulas/binary.h"
#include "ops/math/elementwise_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

FormulaLoop<formula::Add> AddLoop(DataType dtype) {
  return BinaryLoop<ArithmeticTypes, formula::Add, vector_math::Add>(dtype);
}

class AddNOp : public OpKernel {
 public:
  explicit AddNOp(OpKernelConstruction* context)
      : OpKernel(context), loop_(AddLoop(context->input_type(0))) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& first = context->input(0);
    if (num_inputs() == 1) {
      context->set_output(0, first);
      return;
    }
    bool may_overwrite_first = true;
    for (int i = 1; i < num_inputs(); ++i) {
      const Tensor& input = context->input(i);
      OP_REQUIRES(context, input.IsSameSize(first),
                  AddNShapeMismatch(first.shape(), i, input.shape()));
      may_overwrite_first = may_overwrite_first && !input.SharesBufferWith(first);
    }
    Tensor* sum = nullptr;
    OP_REQUIRES_OK(context, may_overwrite_first ? context->forward_input_or_allocate_output(
                                                      {0}, 0, first.shape(), &sum)
                                                : context->allocate_output(0, first.shape(), &sum));
    ParallelFor(first.NumElements(), loop_.cycles * (num_inputs() - 1),
                [&](int64_t begin, int64_t end) { AddRange(*context, begin, end, sum); });
  }

 private:
  // Adds all inputs to one block, while it is in cache, before it goes on to the next.
  void AddRange(const OpKernelContext& context, int64_t begin, int64_t end, Tensor* sum) const {
    const DataType dtype = sum->dtype();
    const int64_t element_bytes = DataTypeSize(dtype);
    for (int64_t start = begin; start < end; start += kBlock) {
      const int64_t size = std::min(kBlock, end - start);
      const auto block_of = [&](const Tensor& tensor) {
        return static_cast<std::byte*>(tensor.data()) + start * element_bytes;
      };
      if (IsFloat16Type(dtype)) {
        alignas(64) float total[kBlock];
        alignas(64) float term[kBlock];
        WidenArray(dtype, block_of(context.input(0)), total, size);
        for (int i = 1; i < num_inputs(); ++i) {
          WidenArray(dtype, block_of(context.input(i)), term, size);
          vector_math::Add({total}, {term}, total, size);
        }
        NarrowArray(dtype, total, block_of(*sum), size);
        continue;
      }
      for (int i = 1; i < num_inputs(); ++i) {
        const Tensor& so_far = i == 1 ? context.input(0) : *sum;
        loop_.run({}, {.inputs = {block_of(so_far), block_of(context.input(i))},
                       .destination = block_of(*sum),
                       .size = size});
      }
    }
  }

  static constexpr int64_t kBlock = 1024;

  FormulaLoop<formula::Add> loop_;
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("AddN", ArithmeticTypes, AddNOp);

class AccumulateOp final : public AddNOp {
 public:
  using AddNOp::AddNOp;

  void Compute(OpKernelContext* context) override {
    const PartialTensorShape& shape = node().attrs.at("shape").shape();
    OP_REQUIRES(context, shape.IsCompatibleWith(context->input(0).shape()),
                errors::InvalidArgument("the inputs must have shape ", shape, ", found ",
                                        context->input(0).shape()));
    AddNOp::Compute(context);
  }
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("AccumulateNV2", ArithmeticTypes, AccumulateOp);

class BiasAddOp final : public OpKernel {
 public:
  explicit BiasAddOp(OpKernelConstruction* context)
      : OpKernel(context),
        channels_first_(BiasIsChannelsFirst(node())),
        loop_(AddLoop(context->input_type(0))) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& value = context->input(0);
    const Tensor& bias = context->input(1);
    OP_REQUIRES_VALUE(
        const int axis, context,
        BiasAxis(value.shape().dim_sizes(), bias.shape().dim_sizes(), channels_first_));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context,
                   context->forward_input_or_allocate_output({0}, 0, value.shape(), &output));
    ForEachStretch({value, {bias, DimsAlongAxis(value.shape(), axis)}}, output, loop_.cycles,
                   loop_.Bind({}));
  }

 private:
  bool channels_first_;
  FormulaLoop<formula::Add> loop_;
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("BiasAdd", ArithmeticTypes, BiasAddOp);
REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("BiasAddV1", ArithmeticTypes, BiasAddOp);

}  // namespace
}  // namespace graphrun
