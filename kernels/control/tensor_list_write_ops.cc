// The ops that make and change lists.
#include "kernels/control/tensor_sequence.h"
#include "kernels/control/variant_values.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"

namespace graphrun {
namespace {

using Lists = absl::InlinedVector<TensorList*, 1>;

StatusOr<TensorList> NewList(const OpKernelContext& context, int shape_input) {
  TensorList list{AttrOf(context, "element_dtype").type()};
  TF_ASSIGN_OR_RETURN(list.element_shape, SpelledShape(context.input(shape_input)));
  return list;
}

StatusOr<int32> SizeInput(OpKernelContext* context, int index) {
  TF_ASSIGN_OR_RETURN(const int32 size, ScalarInput<int32>(context, index, "the size"));
  if (size >= 0) return size;
  return errors::InvalidArgument("the size must not be negative, found ", size);
}

// Makes output 0 the lists of input 0, to be changed. They are copied only if something else can
// still see them, so filling a list in a loop takes linear time.
StatusOr<Lists> ListsToChange(OpKernelContext* context, const TensorShape& shape) {
  const Tensor& input = context->input(0);
  if (input.NumElements() != shape.num_elements()) {
    return errors::InvalidArgument("expected lists of shape ", shape, ", found ", input.shape());
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output({0}, 0, shape, &output));
  Lists lists;
  for (int64_t i = 0; i < input.NumElements(); ++i) {
    Variant& variant = output->data<Variant>()[i];
    TensorList scratch;
    TF_ASSIGN_OR_RETURN(const TensorList* list, ListIn(input.data<Variant>()[i], &scratch));
    if (list != variant.get<TensorList>()) variant = *list;
    lists.push_back(variant.get<TensorList>());
  }
  return lists;
}

StatusOr<TensorList*> ListToChange(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Lists lists, ListsToChange(context, {}));
  return lists.front();
}

Status Push(Tensor element, TensorList* list) {
  if (list->max_size < 0 || list->size < list->max_size) {
    return list->Set(list->size, std::move(element));
  }
  return errors::InvalidArgument("the list is full: it has room for ", list->max_size, " elements");
}

Status ScatterRows(const Tensor& value, const Tensor& indices, TensorList* list) {
  TF_ASSIGN_OR_RETURN(const TensorShape row_shape, RowShape(value));
  TF_RETURN_IF_ERROR(CheckIndexForEachRow(indices, value));
  TF_RETURN_IF_ERROR(list->CheckHolds(value.dtype()));
  TF_RETURN_IF_ERROR(CheckSequenceLength(value.dim_size(0)));
  for (int64_t row = 0; row < value.dim_size(0); ++row) {
    TF_RETURN_IF_ERROR(list->Set(indices.data<int32>()[row], RowOf(value, row, row_shape)));
  }
  return OkStatus();
}

Status Empty(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList list, NewList(*context, 0));
  TF_ASSIGN_OR_RETURN(list.max_size, ScalarInput<int32>(context, 1, "max_num_elements"));
  return SetVariantOutput(context, std::move(list));
}

Status Reserve(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList list, NewList(*context, 0));
  TF_ASSIGN_OR_RETURN(list.size, SizeInput(context, 1));
  return SetVariantOutput(context, std::move(list));
}

Status FromTensor(OpKernelContext* context) {
  const Tensor& value = context->input(0);
  TF_ASSIGN_OR_RETURN(TensorList list, NewList(*context, 1));
  TF_ASSIGN_OR_RETURN(const TensorShape row_shape, RowShape(value));
  TF_RETURN_IF_ERROR(CheckElementShape(list.element_shape, row_shape));
  TF_RETURN_IF_ERROR(CheckSequenceLength(value.dim_size(0)));
  for (int64_t row = 0; row < value.dim_size(0); ++row) {
    TF_RETURN_IF_ERROR(list.Set(row, RowOf(value, row, row_shape)));
  }
  return SetVariantOutput(context, std::move(list));
}

Status Split(OpKernelContext* context) {
  const Tensor& value = context->input(0);
  TF_ASSIGN_OR_RETURN(TensorList list, NewList(*context, 1));
  TF_ASSIGN_OR_RETURN(std::vector<Tensor> pieces, SplitRows(value, context->input(2)));
  for (Tensor& piece : pieces) TF_RETURN_IF_ERROR(Push(std::move(piece), &list));
  return SetVariantOutput(context, std::move(list));
}

Status Scatter(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList list, NewList(*context, 2));
  TF_RETURN_IF_ERROR(ScatterRows(context->input(0), context->input(1), &list));
  if (context->num_inputs() > 3) {
    TF_ASSIGN_OR_RETURN(const int32 size, ScalarInput<int32>(context, 3, "num_elements"));
    if (size != -1 && size < list.size) {
      return errors::InvalidArgument("num_elements is ", size, ", but the indices need ",
                                     list.size);
    }
    list.size = std::max<int64_t>(list.size, size);
  }
  return SetVariantOutput(context, std::move(list));
}

Status ScatterIntoExisting(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList* const list, ListToChange(context));
  return ScatterRows(context->input(1), context->input(2), list);
}

Status PushBack(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList* const list, ListToChange(context));
  return Push(context->input(1), list);
}

Status PushBackBatch(OpKernelContext* context) {
  const Tensor& value = context->input(1);
  TF_ASSIGN_OR_RETURN(const TensorShape row_shape, RowShape(value));
  if (context->input(0).dims() != 1) {
    return errors::InvalidArgument("expected a vector of lists, found ", context->input(0));
  }
  TF_ASSIGN_OR_RETURN(const auto lists, ListsToChange(context, {value.dim_size(0)}));
  for (int64_t i = 0; i < std::ssize(lists); ++i) {
    TF_RETURN_IF_ERROR(Push(RowOf(value, i, row_shape), lists[i]));
  }
  return OkStatus();
}

Status ConcatLists(OpKernelContext* context) {
  const Tensor& tails = context->input(1);
  if (!tails.IsSameSize(context->input(0))) {
    return errors::InvalidArgument("the inputs must have one shape, found ",
                                   context->input(0).shape(), " and ", tails.shape());
  }
  TF_ASSIGN_OR_RETURN(const auto lists, ListsToChange(context, tails.shape()));
  for (size_t i = 0; i < lists.size(); ++i) {
    TensorList scratch;
    TF_ASSIGN_OR_RETURN(const TensorList* tail, ListIn(tails.data<Variant>()[i], &scratch));
    TF_RETURN_IF_ERROR(lists[i]->CheckHolds(tail->dtype));
    const int64_t start = lists[i]->size;
    if (start + tail->size > std::numeric_limits<int32>::max()) {
      return errors::InvalidArgument("the lists have too many elements together");
    }
    TF_RETURN_IF_ERROR(
        CheckSequenceLength(std::ssize(lists[i]->elements) + std::ssize(tail->elements)));
    for (const auto& [index, element] : tail->elements) {
      TF_RETURN_IF_ERROR(lists[i]->Set(start + index, element));
    }
    lists[i]->size = start + tail->size;
  }
  return OkStatus();
}

Status SetItem(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList* const list, ListToChange(context));
  TF_ASSIGN_OR_RETURN(const int32 index, ScalarInput<int32>(context, 1, "the index"));
  if (index >= list->size && !AttrOf(*context, "resize_if_index_out_of_bounds").b()) {
    return list->CheckIndex(index);
  }
  return list->Set(index, context->input(2));
}

Status Resize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList* const list, ListToChange(context));
  TF_ASSIGN_OR_RETURN(const int32 size, SizeInput(context, 1));
  if (size < list->size) {
    absl::erase_if(list->elements, [size](const auto& entry) { return entry.first >= size; });
  }
  list->size = size;
  return OkStatus();
}

Status PopBack(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(TensorList* const list, ListToChange(context));
  if (list->size == 0) return errors::InvalidArgument("the list is empty");
  TF_RETURN_IF_ERROR(SetOutputToElement(context, 1, *list, list->size - 1, context->input(1)));
  list->elements.erase(--list->size);
  return OkStatus();
}

REGISTER_CPU_FUNCTION(Empty, "EmptyTensorList");
REGISTER_CPU_FUNCTION(Reserve, "TensorListReserve");
REGISTER_CPU_FUNCTION(FromTensor, "TensorListFromTensor");
REGISTER_CPU_FUNCTION(Split, "TensorListSplit");
REGISTER_CPU_FUNCTION(Scatter, "TensorListScatter", "TensorListScatterV2");
REGISTER_CPU_FUNCTION(ScatterIntoExisting, "TensorListScatterIntoExistingList");
REGISTER_CPU_FUNCTION(PushBack, "TensorListPushBack");
REGISTER_CPU_FUNCTION(PushBackBatch, "TensorListPushBackBatch");
REGISTER_CPU_FUNCTION(ConcatLists, "TensorListConcatLists");
REGISTER_CPU_FUNCTION(SetItem, "TensorListSetItem");
REGISTER_CPU_FUNCTION(Resize, "TensorListResize");
REGISTER_CPU_FUNCTION(PopBack, "TensorListPopBack");

}  // namespace
}  // namespace graphrun
