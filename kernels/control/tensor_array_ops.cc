#include "kernels/control/run_resource.h"
#include "kernels/control/tensor_array.h"
#include "kernels/control/tensor_sequence.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

StatusOr<TensorArray*> OpenArray(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, RunResourceOf<TensorArray>(context));
  TF_RETURN_IF_ERROR(array->CheckIsOpen());
  return array;
}

StatusOr<TensorArray*> ArrayToRead(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, RunResourceOf<TensorArray>(context));
  TF_RETURN_IF_ERROR(array->CheckHolds(context.expected_output_dtype(0)));
  return array;
}

// Also hands on the flow.
StatusOr<TensorArray*> ArrayToWrite(OpKernelContext* context, const Tensor& value) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, RunResourceOf<TensorArray>(*context));
  TF_RETURN_IF_ERROR(array->CheckHolds(value.dtype()));
  context->set_output(0, context->input(context->num_inputs() - 1));
  return array;
}

void SetArrayOutputs(OpKernelContext* context, std::shared_ptr<TensorArray> array) {
  SetHandleOutput(context, std::move(array));
  if (context->num_outputs() > 1) context->set_output(1, Tensor::Scalar(0.F));
}

Status Create(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const int32 size, ScalarInput<int32>(context, 0, "the size"));
  if (size < 0) return errors::InvalidArgument("the size must not be negative, found ", size);
  const bool is_v3 = context->op_kernel().output_type(0) == DT_RESOURCE;
  TensorArray::Options options{
      .dtype = AttrOf(*context, "dtype").type(),
      .element_shape = AttrOf(*context, "element_shape").shape(),
      .dynamic_size = AttrOf(*context, "dynamic_size").b(),
      .clear_after_read = AttrOf(*context, "clear_after_read").b(),
      .identical_element_shapes = is_v3 && AttrOf(*context, "identical_element_shapes").b()};
  SetArrayOutputs(context, std::make_shared<TensorArray>(size, std::move(options)));
  return OkStatus();
}

Status Grad(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, OpenArray(*context));
  const Dims prefix = context->num_inputs() > 2 ? IntegerValues(context->input(2)) : Dims();
  TF_RETURN_IF_ERROR(TensorShape(prefix).Validate());
  TF_ASSIGN_OR_RETURN(std::shared_ptr<TensorArray> gradient,
                      array->Gradient(AttrOf(*context, "source").s(), prefix));
  SetArrayOutputs(context, std::move(gradient));
  return OkStatus();
}

Status Write(OpKernelContext* context) {
  const Tensor& value = context->input(2);
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToWrite(context, value));
  TF_ASSIGN_OR_RETURN(const int32 index, ScalarInput<int32>(context, 1, "the index"));
  return array->Write(index, value);
}

Status ScatterArray(OpKernelContext* context) {
  const Tensor& indices = context->input(1);
  const Tensor& value = context->input(2);
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToWrite(context, value));
  TF_ASSIGN_OR_RETURN(const TensorShape row_shape, RowShape(value));
  TF_RETURN_IF_ERROR(CheckIndexForEachRow(indices, value));
  TF_RETURN_IF_ERROR(CheckSequenceLength(value.dim_size(0)));
  for (int64_t row = 0; row < value.dim_size(0); ++row) {
    TF_RETURN_IF_ERROR(array->Write(indices.data<int32>()[row], RowOf(value, row, row_shape)));
  }
  return OkStatus();
}

Status Unpack(OpKernelContext* context) {
  const Tensor& value = context->input(1);
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToWrite(context, value));
  TF_ASSIGN_OR_RETURN(const TensorShape row_shape, RowShape(value));
  TF_RETURN_IF_ERROR(CheckSequenceLength(value.dim_size(0)));
  TF_RETURN_IF_ERROR(array->ExpectWhole(value.dim_size(0)));
  for (int64_t row = 0; row < value.dim_size(0); ++row) {
    TF_RETURN_IF_ERROR(array->Write(row, RowOf(value, row, row_shape)));
  }
  return OkStatus();
}

Status SplitArray(OpKernelContext* context) {
  const Tensor& value = context->input(1);
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToWrite(context, value));
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> pieces, SplitRows(value, context->input(2)));
  TF_RETURN_IF_ERROR(array->ExpectWhole(std::ssize(pieces)));
  for (int64_t i = 0; i < std::ssize(pieces); ++i) TF_RETURN_IF_ERROR(array->Write(i, pieces[i]));
  return OkStatus();
}

Status Read(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToRead(*context));
  TF_ASSIGN_OR_RETURN(const int32 index, ScalarInput<int32>(context, 1, "the index"));
  TF_ASSIGN_OR_RETURN(*context->mutable_output(0),
                      array->Read(index, StepOf(context).buffer_pool()));
  return OkStatus();
}

// Stacks `count` elements: those at `indices` or, if that is null, the first.
Status StackElements(OpKernelContext* context, TensorArray* array, const int32* indices,
                     int64_t count) {
  TF_RETURN_IF_ERROR(array->RefineElementShape(AttrOf(*context, "element_shape").shape()));
  // The array remembers each element that is read.
  TF_RETURN_IF_ERROR(CheckSequenceLength(std::min(count, array->size())));
  PartialTensorShape shape = array->element_shape();
  Tensor* output = nullptr;
  for (int64_t i = 0; i < count; ++i) {
    TF_ASSIGN_OR_RETURN(Tensor element, array->Read(indices == nullptr ? i : indices[i],
                                                    StepOf(context).buffer_pool()));
    TF_RETURN_IF_ERROR(CheckElementShape(shape, element.shape()));
    if (i == 0) {
      shape = element.shape();
      TF_ASSIGN_OR_RETURN(output, AllocateRows(context, count, element.shape(), /*zeroed=*/false));
    }
    CopyToRows(element, i, output);
    StepOf(context).buffer_pool()->Recycle(&element);
  }
  if (count > 0) return OkStatus();
  TF_ASSIGN_OR_RETURN(const TensorShape known, KnownElementShape(shape));
  return AllocateRows(context, 0, known, /*zeroed=*/false).status();
}

Status GatherArray(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToRead(*context));
  const Tensor& indices = context->input(1);
  if (indices.dims() != 1) {
    return errors::InvalidArgument("indices must be a vector, found shape ", indices.shape());
  }
  return StackElements(context, array, indices.data<int32>(), indices.NumElements());
}

Status Pack(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToRead(*context));
  return StackElements(context, array, nullptr, array->whole_size());
}

Status ConcatArray(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, ArrayToRead(*context));
  TF_RETURN_IF_ERROR(CheckSequenceLength(array->whole_size()));
  Tensor* lengths = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(1, {array->whole_size()}, &lengths));
  PartialTensorShape row_shape = AttrOf(*context, "element_shape_except0").shape();
  std::vector<Tensor> elements;
  int64_t rows = 0;
  for (int64_t& length : lengths->values<int64>()) {
    TF_ASSIGN_OR_RETURN(Tensor element,
                        array->Read(std::ssize(elements), StepOf(context).buffer_pool()));
    TF_ASSIGN_OR_RETURN(const PartialTensorShape rest, WithoutFirstDim(element.shape()));
    TF_RETURN_IF_ERROR(MergeElementShape(rest, &row_shape));
    length = element.dim_size(0);
    if (__builtin_add_overflow(rows, length, &rows)) {
      return errors::InvalidArgument("the elements have too many rows");
    }
    elements.push_back(std::move(element));
  }
  TF_ASSIGN_OR_RETURN(const TensorShape known, KnownElementShape(row_shape));
  TF_ASSIGN_OR_RETURN(Tensor* const output, AllocateRows(context, rows, known, /*zeroed=*/false));
  int64_t row = 0;
  for (const Tensor& element : elements) {
    CopyToRows(element, row, output);
    row += element.dim_size(0);
  }
  return OkStatus();
}

Status Size(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const TensorArray* array, OpenArray(*context));
  context->set_output(0, Tensor::Scalar(static_cast<int32>(array->size())));
  return OkStatus();
}

Status Close(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorArray* const array, RunResourceOf<TensorArray>(*context));
  array->Close();
  return OkStatus();
}

REGISTER_CPU_FUNCTION(Create, "TensorArray", "TensorArrayV2", "TensorArrayV3");
REGISTER_CPU_FUNCTION(Grad, "TensorArrayGrad", "TensorArrayGradV2", "TensorArrayGradV3",
                      "TensorArrayGradWithShape");
REGISTER_CPU_FUNCTION(Write, "TensorArrayWrite", "TensorArrayWriteV2", "TensorArrayWriteV3");
REGISTER_CPU_FUNCTION(ScatterArray, "TensorArrayScatter", "TensorArrayScatterV2",
                      "TensorArrayScatterV3");
REGISTER_CPU_FUNCTION(Unpack, "TensorArrayUnpack");
REGISTER_CPU_FUNCTION(SplitArray, "TensorArraySplit", "TensorArraySplitV2", "TensorArraySplitV3");
REGISTER_CPU_FUNCTION(Read, "TensorArrayRead", "TensorArrayReadV2", "TensorArrayReadV3");
REGISTER_CPU_FUNCTION(GatherArray, "TensorArrayGather", "TensorArrayGatherV2",
                      "TensorArrayGatherV3");
REGISTER_CPU_FUNCTION(Pack, "TensorArrayPack");
REGISTER_CPU_FUNCTION(ConcatArray, "TensorArrayConcat", "TensorArrayConcatV2",
                      "TensorArrayConcatV3");
REGISTER_CPU_FUNCTION(Size, "TensorArraySize", "TensorArraySizeV2", "TensorArraySizeV3");
REGISTER_CPU_FUNCTION(Close, "TensorArrayClose", "TensorArrayCloseV2", "TensorArrayCloseV3");

}  // namespace
}  // namespace graphrun
