// The ops that read lists.
#include <algorithm>
#include <utility>

#include "kernels/control/tensor_sequence.h"
#include "kernels/control/variant_values.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

Status Length(OpKernelContext* context) {
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, InputList(*context, 0, &scratch));
  context->set_output(0, Tensor::Scalar(static_cast<int32>(list->size)));
  return OkStatus();
}

Status ElementShape(OpKernelContext* context) {
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, InputList(*context, 0, &scratch));
  const PartialTensorShape& shape = list->element_shape;
  if (shape.unknown_rank()) return SetIndexOutput(context, 0, TensorShape(), {kUnknownDim});
  return SetIndexOutput(context, 0, shape.dim_sizes());
}

Status GetItem(OpKernelContext* context) {
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, InputList(*context, 0, &scratch));
  TF_ASSIGN_OR_RETURN(const int32 index, ScalarInput<int32>(context, 1, "the index"));
  return SetOutputToElement(context, 0, *list, index, context->input(2));
}

// Makes output 0 a stack of `rows` elements, of which these are set. The rest are zeros.
Status StackElements(OpKernelContext* context, const TensorList& list, const Tensor& spelled_shape,
                     int64_t rows, const std::vector<std::pair<int64_t, const Tensor*>>& set) {
  TF_RETURN_IF_ERROR(list.CheckHolds(context->expected_output_dtype(0)));
  TF_ASSIGN_OR_RETURN(PartialTensorShape shape, SpelledShape(spelled_shape));
  TF_RETURN_IF_ERROR(MergeElementShape(list.element_shape, &shape));
  for (const auto& [row, element] : set) {
    TF_RETURN_IF_ERROR(MergeElementShape(element->shape(), &shape));
  }
  TF_ASSIGN_OR_RETURN(const TensorShape known, KnownElementShape(shape));
  TF_ASSIGN_OR_RETURN(Tensor* const output,
                      AllocateRows(context, rows, known, std::ssize(set) < rows));
  for (const auto& [row, element] : set) CopyToRows(*element, row, output);
  return OkStatus();
}

// If nothing else has the list, its buffers can serve the loop that fills the next one.
void RecycleElements(Tensor holder, BufferPool* buffers) {
  TensorList* const list =
      holder.IsSoleOwner() ? holder.data<Variant>()->get<TensorList>() : nullptr;
  if (list == nullptr) return;
  for (auto& [index, element] : list->elements) buffers->Recycle(&element);
  buffers->Recycle(&holder);
}

Status Stack(OpKernelContext* context) {
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, InputList(*context, 0, &scratch));
  const int64_t expected = AttrOf(*context, "num_elements").i();
  if (expected != -1 && expected != list->size) {
    return errors::InvalidArgument("expected a list of ", expected, " elements, found ",
                                   list->size);
  }
  std::vector<std::pair<int64_t, const Tensor*>> set;
  for (const auto& [index, element] : list->elements) set.emplace_back(index, &element);
  std::sort(set.begin(), set.end());
  TF_RETURN_IF_ERROR(StackElements(context, *list, context->input(1), list->size, set));
  RecycleElements(StepOf(context).take_input(0).tensor, StepOf(context).buffer_pool());
  return OkStatus();
}

Status Gather(OpKernelContext* context) {
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, InputList(*context, 0, &scratch));
  const absl::Span<const int32> indices = context->input(1).values<int32>();
  std::vector<std::pair<int64_t, const Tensor*>> set;
  for (int64_t row = 0; row < std::ssize(indices); ++row) {
    TF_RETURN_IF_ERROR(list->CheckIndex(indices[row]));
    if (const Tensor* element = list->Find(indices[row])) set.emplace_back(row, element);
  }
  return StackElements(context, *list, context->input(2), std::ssize(indices), set);
}

// The number of rows of an element that has not been set: what `leading_dims` says, or else the
// element shape, or else what all other elements have.
class UnsetLengths {
 public:
  UnsetLengths(const TensorList& list, const PartialTensorShape& element_shape,
               DimsView leading_dims)
      : leading_dims_(leading_dims) {
    if (element_shape.dims() > 0) fixed_ = element_shape.dim_size(0);
    if (list.elements.empty()) return;
    const int64_t first = list.elements.begin()->second.dim_size(0);
    const auto agrees = [first](const auto& entry) { return entry.second.dim_size(0) == first; };
    if (std::all_of(list.elements.begin(), list.elements.end(), agrees)) common_ = first;
  }

  StatusOr<int64_t> Of(int64_t index) const {
    const int64_t usual = fixed_ >= 0 ? fixed_ : common_;
    const int64_t length = index < std::ssize(leading_dims_) ? leading_dims_[index] : usual;
    if (length >= 0) return length;
    return errors::InvalidArgument("element ", index,
                                   " has not been set, and its length is not known");
  }

 private:
  DimsView leading_dims_;
  int64_t fixed_ = kUnknownDim;
  int64_t common_ = kUnknownDim;
};

Status ConcatElements(OpKernelContext* context, PartialTensorShape shape, DimsView leading_dims) {
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, InputList(*context, 0, &scratch));
  TF_RETURN_IF_ERROR(list->CheckHolds(context->expected_output_dtype(0)));
  TF_RETURN_IF_ERROR(MergeElementShape(list->element_shape, &shape));
  TF_ASSIGN_OR_RETURN(PartialTensorShape row_shape, WithoutFirstDim(shape));
  // TensorFlow looks at the elements only if it needs their shape, and then at all of it.
  const bool checks_lengths = !row_shape.IsFullyDefined();
  for (const auto& [index, element] : list->elements) {
    if (checks_lengths) TF_RETURN_IF_ERROR(CheckElementShape(shape, element.shape()));
    TF_ASSIGN_OR_RETURN(const PartialTensorShape rest, WithoutFirstDim(element.shape()));
    TF_RETURN_IF_ERROR(MergeElementShape(rest, &row_shape));
  }
  TF_ASSIGN_OR_RETURN(const TensorShape known, KnownElementShape(row_shape));

  Tensor* lengths = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(1, {list->size}, &lengths));
  const UnsetLengths unset_lengths(*list, shape, leading_dims);
  int64_t rows = 0;
  for (int64_t i = 0; i < list->size; ++i) {
    const Tensor* element = list->Find(i);
    int64_t& length = lengths->data<int64>()[i];
    TF_ASSIGN_OR_RETURN(length, element != nullptr ? element->dim_size(0) : unset_lengths.Of(i));
    if (__builtin_add_overflow(rows, length, &rows)) {
      return errors::InvalidArgument("the elements have too many rows");
    }
  }
  TF_ASSIGN_OR_RETURN(Tensor* const output,
                      AllocateRows(context, rows, known, std::ssize(list->elements) < list->size));
  for (int64_t i = 0, row = 0; i < list->size; row += lengths->data<int64>()[i++]) {
    if (const Tensor* element = list->Find(i)) CopyToRows(*element, row, output);
  }
  return OkStatus();
}

Status Concat(OpKernelContext* context) {
  return ConcatElements(context, AttrOf(*context, "element_shape").shape(), {});
}

Status ConcatV2(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(PartialTensorShape shape, SpelledShape(context->input(1)));
  return ConcatElements(context, std::move(shape), context->input(2).values<int64>());
}

REGISTER_CPU_FUNCTION(Length, "TensorListLength");
REGISTER_CPU_FUNCTION(ElementShape, "TensorListElementShape");
REGISTER_CPU_FUNCTION(GetItem, "TensorListGetItem");
REGISTER_CPU_FUNCTION(Stack, "TensorListStack");
REGISTER_CPU_FUNCTION(Gather, "TensorListGather");
REGISTER_CPU_FUNCTION(Concat, "TensorListConcat");
REGISTER_CPU_FUNCTION(ConcatV2, "TensorListConcatV2");

}  // namespace
}  // namespace graphrun
