// Kernels that make ragged tensors, pick their rows, and convert them to sparse ones and variants.
#include <numeric>

#include "kernels/control/variant_values.h"
#include "kernels/cpu/gather.h"
#include "kernels/elements.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "kernels/type_dispatch.h"
#include "kernels/working_memory.h"
#include "ops/array/sequence_shapes.h"
#include "ops/sparse/ragged_shapes.h"

namespace graphrun {
namespace {

using RaggedRangeTypes = TypeList<float, double, int32, int64>;

// A range that leads away from its limit is empty. Rounding errors add up, as in TensorFlow.
template <typename T>
Status FillRaggedRange(OpKernelContext* context, int64_t rows) {
  const auto bound = [context](int input, int64_t row) {
    return context->input(input).data<T>()[context->input(input).dims() == 0 ? 0 : row];
  };
  Dims splits = {0};
  for (int64_t row = 0; row < rows; ++row) {
    const T start = bound(0, row);
    const T limit = bound(1, row);
    const T delta = bound(2, row);
    int64_t length = 0;
    if (delta == 0 || !(delta > 0 ? limit < start : limit > start)) {
      const auto scalar = [](const T& value) {
        return Tensor::Borrow(DataTypeToEnum<T>::value, {}, &value, nullptr);
      };
      TF_ASSIGN_OR_RETURN(length, RangeLength(scalar(start), scalar(limit), scalar(delta)));
    }
    TF_ASSIGN_OR_RETURN(length, AddSizes(splits.back(), length));
    splits.push_back(length);
  }
  TF_RETURN_IF_ERROR(SetIndexOutput(context, 0, splits));
  TF_ASSIGN_OR_RETURN(Tensor * values, NewOutput(context, 1, Dims{splits.back()}));
  for (int64_t row = 0; row < rows; ++row) {
    T next = bound(0, row);
    const T delta = bound(2, row);
    for (T& value : values->values<T>().subspan(splits[row], splits[row + 1] - splits[row])) {
      value = next;
      next = formula::Add()(next, delta);
    }
  }
  return OkStatus();
}

Status RaggedRange(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const int64_t rows,
                      RaggedRangeRows({context->input(0).shape(), context->input(1).shape(),
                                       context->input(2).shape()}));
  return DispatchType<RaggedRangeTypes>(
      context->input_dtype(0), [&]<typename T>() { return FillRaggedRange<T>(context, rows); });
}

// The number of rows at a level of nesting, where the last level is that of the values.
int64_t RowsAt(const RaggedTensor& ragged, size_t level) {
  if (level < ragged.splits.size()) return std::ssize(ragged.splits[level]) - 1;
  return ragged.values.dim_size(0);
}

// The one at the first inputs, checked.
StatusOr<RaggedTensor> ReadRagged(const OpKernelContext& context, int ragged_rank) {
  RaggedTensor ragged = {std::vector<Dims>(ragged_rank), context.input(ragged_rank)};
  if (ragged_rank > 0) TF_RETURN_IF_ERROR(ExpectMinRank("the values", ragged.values.shape(), 1));
  for (int i = ragged_rank - 1; i >= 0; --i) {
    const std::string name = StrCat("row splits ", i);
    TF_RETURN_IF_ERROR(RowCountOfSplits(name, context.input(i).shape()).status());
    ragged.splits[i] = IntegerValues(context.input(i));
    TF_RETURN_IF_ERROR(CheckRowSplits(name, ragged.splits[i], RowsAt(ragged, i + 1)));
  }
  return ragged;
}

Status SetRaggedOutputs(OpKernelContext* context, const RaggedTensor& ragged) {
  const int ragged_rank = context->num_outputs() - 1;
  if (std::ssize(ragged.splits) != ragged_rank) {
    return errors::InvalidArgument("the result has ", ragged.splits.size(),
                                   " ragged dimensions, but the node declares ", ragged_rank);
  }
  for (int i = 0; i < ragged_rank; ++i)
    TF_RETURN_IF_ERROR(SetIndexOutput(context, i, ragged.splits[i]));
  context->set_output(ragged_rank, ragged.values);
  return OkStatus();
}

// The splits that give a list of rows the shape of `tensor`: one vector for each axis but the
// first.
StatusOr<std::vector<Dims>> UniformSplits(const Tensor& tensor) {
  std::vector<Dims> all_splits;
  int64_t total = 0;
  for (int axis = 1; axis < tensor.dims(); ++axis) {
    TF_ASSIGN_OR_RETURN(const int64_t count, AddSizes(CountElements(tensor, 0, axis), 1));
    TF_ASSIGN_OR_RETURN(total, AddSizes(total, count));
    TF_RETURN_IF_ERROR(CheckWorkingMemory(total, "row splits", sizeof(int64_t)));
    Dims& splits = all_splits.emplace_back(count);
    for (int64_t i = 0; i < count; ++i) splits[i] = i * tensor.dim_size(axis);
  }
  return all_splits;
}

Status RaggedGather(OpKernelContext* context) {
  const int ragged_rank = context->num_inputs() - 2;
  TF_ASSIGN_OR_RETURN(const RaggedTensor params, ReadRagged(*context, ragged_rank));
  const Tensor& indices = context->input(ragged_rank + 1);
  Dims rows = IntegerValues(indices);
  TF_RETURN_IF_ERROR(CheckIndexRange("indices", rows, RowsAt(params, 0)));

  RaggedTensor result;
  TF_ASSIGN_OR_RETURN(result.splits, UniformSplits(indices));
  for (const Dims& splits : params.splits) {
    Dims& new_splits = result.splits.emplace_back(1, 0);
    for (const int64_t row : rows) {
      TF_ASSIGN_OR_RETURN(const int64_t end,
                          AddSizes(new_splits.back(), splits[row + 1] - splits[row]));
      new_splits.push_back(end);
    }
    TF_RETURN_IF_ERROR(CheckWorkingMemory(new_splits.back(), "gathered rows", sizeof(int64_t)));
    Dims inner_rows;
    inner_rows.reserve(new_splits.back());
    for (const int64_t row : rows) {
      for (int64_t i = splits[row]; i < splits[row + 1]; ++i) inner_rows.push_back(i);
    }
    rows = std::move(inner_rows);
  }
  if (indices.dims() == 0) result.splits.erase(result.splits.begin());

  const Tensor& values = params.values;
  TensorShape shape = values.shape();
  shape.set_dim(0, std::ssize(rows));
  TF_RETURN_IF_ERROR(context->allocate_temp(values.dtype(), shape, &result.values));
  if (shape.num_elements() > 0)
    GatherRuns(values.dtype(), StrideOf(values, 0), values.data(), rows, result.values.data());
  return SetRaggedOutputs(context, result);
}

Status RaggedTensorToSparse(OpKernelContext* context) {
  const int ragged_rank = context->num_inputs() - 1;
  TF_ASSIGN_OR_RETURN(const RaggedTensor ragged, ReadRagged(*context, ragged_rank));
  const Tensor& values = ragged.values;
  Dims shape = {RowsAt(ragged, 0)};
  for (const Dims& splits : ragged.splits) shape.push_back(LongestRow(splits));
  for (int axis = 1; axis < values.dims(); ++axis) shape.push_back(values.dim_size(axis));

  const int64_t count = values.NumElements();
  const int64_t rank = std::ssize(shape);
  TF_ASSIGN_OR_RETURN(Tensor * indices, NewOutput(context, 0, Dims{count, rank}));
  Dims rows(ragged_rank, 0);  // The row at each level that the element is in.
  for (int64_t element = 0; element < count; ++element) {
    int64* const index = indices->data<int64>() + element * rank;
    int64_t position = element;
    for (int64_t axis = rank - 1; axis > ragged_rank; --axis) {
      index[axis] = position % shape[axis];
      position /= shape[axis];
    }
    for (int level = ragged_rank - 1; level >= 0; --level) {
      const Dims& splits = ragged.splits[level];
      while (splits[rows[level] + 1] <= position) ++rows[level];
      index[level + 1] = position - splits[rows[level]];
      position = rows[level];
    }
    index[0] = position;
  }
  context->set_output(1, values.Reshaped({count}));
  return SetIndexOutput(context, 2, shape);
}

// It shares the values.
RaggedTensor RaggedRow(const RaggedTensor& ragged, int64_t row) {
  RaggedTensor result = {.nesting = ragged.nesting};
  int64_t begin = row;
  int64_t end = row + 1;
  for (size_t level = 0; level < ragged.splits.size(); ++level) {
    const Dims& splits = ragged.splits[level];
    if (level > 0) {
      Dims& part = result.splits.emplace_back(&splits[begin], &splits[end] + 1);
      for (int64_t& split : part) split -= splits[begin];
    }
    begin = splits[begin];
    end = splits[end];
  }
  result.values = ragged.values.Slice(begin, end);
  if (ragged.splits.empty())
    result.values = result.values.Reshaped(WithoutFirst(result.values.shape(), 1).ToTensorShape());
  return result;
}

Status RaggedTensorToVariant(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(RaggedTensor ragged, ReadRagged(*context, context->num_inputs() - 1));
  TF_ASSIGN_OR_RETURN(ragged.nesting, NestingAround(ragged.values));
  if (!AttrOf(*context, "batched_input").b()) return SetVariantOutput(context, std::move(ragged));
  TF_RETURN_IF_ERROR(ExpectMinRank("a batch", ragged.values.shape(), 1));
  const int64_t rows = RowsAt(ragged, 0);
  TF_RETURN_IF_ERROR(CheckWorkingMemory(rows, "ragged tensors", sizeof(RaggedTensor)));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, Dims{rows}));
  for (int64_t row = 0; row < rows; ++row) output->data<Variant>()[row] = RaggedRow(ragged, row);
  return OkStatus();
}

// Joins the values of `parts` along their first axis, or with `stacks` along a new one.
StatusOr<Tensor> JoinRaggedValues(OpKernelContext* context, DataType dtype,
                                  const std::vector<const RaggedTensor*>& parts, bool stacks) {
  int64_t rows = 0;
  SymbolicShape row_shape;
  for (const RaggedTensor* part : parts) {
    const SymbolicShape shape = part->values.shape();
    TF_ASSIGN_OR_RETURN(row_shape, MergeShapes("the values in each row",
                                               WithoutFirst(shape, stacks ? 0 : 1), row_shape));
    TF_ASSIGN_OR_RETURN(rows, AddSizes(rows, stacks ? 1 : shape[0]));
  }
  const TensorShape shape =
      parts.empty() ? TensorShape({0}) : JoinShapes(Dims{rows}, row_shape).ToTensorShape();
  Tensor joined;
  TF_RETURN_IF_ERROR(context->allocate_temp(dtype, shape, &joined));
  int64_t position = 0;
  for (const RaggedTensor* part : parts) {
    CopyRun(part->values, 0, &joined, position, part->values.NumElements());
    position += part->values.NumElements();
  }
  return joined;
}

Status RaggedTensorFromVariant(OpKernelContext* context) {
  const Tensor& encoded = context->input(0);
  const int output_rank = context->num_outputs() - 1;
  const DataType dtype = context->expected_output_dtype(output_rank);
  const int64_t inner_rank = output_rank == 0 ? 0 : output_rank - encoded.dims();
  const int64_t declared = AttrOf(*context, "input_ragged_rank").i();
  if (inner_rank < 0 || (declared >= 0 && declared != inner_rank)) {
    return errors::InvalidArgument("output_ragged_rank ", output_rank,
                                   " must be input_ragged_rank ", declared, " plus the rank of ",
                                   encoded);
  }
  std::vector<const RaggedTensor*> parts;
  for (const Variant& variant : encoded.values<Variant>()) {
    const RaggedTensor* part = parts.emplace_back(variant.get<RaggedTensor>());
    if (part == nullptr || part->values.dtype() != dtype ||
        std::ssize(part->splits) != inner_rank) {
      return errors::InvalidArgument("element ", parts.size() - 1, " is no ragged tensor of ",
                                     dtype, " with ", inner_rank, " ragged dimensions");
    }
    if (output_rank > 0) TF_RETURN_IF_ERROR(ExpectMinRank("the values", part->values.shape(), 1));
  }
  if (encoded.dims() == 0) return SetRaggedOutputs(context, *parts[0]);

  RaggedTensor result;
  TF_ASSIGN_OR_RETURN(result.values, JoinRaggedValues(context, dtype, parts, output_rank == 0));
  if (output_rank == 0) return SetRaggedOutputs(context, result);
  TF_ASSIGN_OR_RETURN(result.splits, UniformSplits(encoded));
  Dims& outer = result.splits.emplace_back(1, 0);
  for (const RaggedTensor* part : parts) outer.push_back(outer.back() + RowsAt(*part, 0));
  for (int64_t level = 0; level < inner_rank; ++level) {
    Dims& joined = result.splits.emplace_back(1, 0);
    for (const RaggedTensor* part : parts) {
      const int64_t offset = joined.back();
      for (const int64_t split : DimsView(part->splits[level]).subspan(1))
        joined.push_back(offset + split);
    }
  }
  return SetRaggedOutputs(context, result);
}

// Joins the values of the rows again. An empty variant stands for zeros.
Status RaggedTensorToVariantGradient(OpKernelContext* context) {
  const absl::Span<const Variant> rows = context->input(0).values<Variant>();
  const Dims splits = IntegerValues(context->input(1));
  const IndexOperand sizes = context->input(2);
  TF_RETURN_IF_ERROR(sizes.ExpectVector("dense_values_shape"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, sizes.AsShape("dense_values_shape"));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context, 0, shape));
  const int64_t total = output->NumElements();
  const auto misfit = [&] {
    return errors::InvalidArgument("the rows' values do not add up to a tensor ", *output);
  };
  const bool has_splits = output->dims() > 0 && splits.size() == rows.size() + 1;
  if (has_splits) TF_RETURN_IF_ERROR(CheckRowSplits("row_splits", splits, kUnknownDim));
  int64_t position = 0;
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    const auto* row = rows[i].get<RaggedTensor>();
    if (row == nullptr ? !rows[i].is_empty() : row->values.dtype() != output->dtype())
      return errors::InvalidArgument("element ", i, " is no ragged tensor of ", output->dtype());
    int64_t count = total / std::ssize(rows);
    if (row != nullptr) {
      count = row->values.NumElements();
    } else if (has_splits) {
      TF_ASSIGN_OR_RETURN(count, MultiplySizes(splits[i + 1] - splits[i], StrideOf(*output, 0)));
    }
    if (count > total - position) return misfit();
    if (row != nullptr) CopyRun(row->values, 0, output, position, count);
    position += count;
  }
  return position == total ? OkStatus() : misfit();
}

REGISTER_KERNEL_BUILDER(
    Name("RaggedRange").Device(DEVICE_CPU).TypeConstraint("T", RaggedRangeTypes::kDataTypes),
    FunctionKernel<RaggedRange>);
REGISTER_CPU_FUNCTION(RaggedGather, "RaggedGather");
REGISTER_CPU_FUNCTION(RaggedTensorToSparse, "RaggedTensorToSparse");
REGISTER_CPU_FUNCTION(RaggedTensorToVariant, "RaggedTensorToVariant");
REGISTER_CPU_FUNCTION(RaggedTensorFromVariant, "RaggedTensorFromVariant");
REGISTER_CPU_FUNCTION(RaggedTensorToVariantGradient, "RaggedTensorToVariantGradient");

}  // namespace
}  // namespace graphrun
