// Kernels on sparse tensors, which are a matrix of indices, a vector of values and a dense shape.
#include "kernels/cpu/updater.h"
#include "kernels/elements.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/working_memory.h"
#include "ops/sparse/ragged_shapes.h"
#include "ops/sparse/sparse_shapes.h"

namespace graphrun {
namespace {

// Bounds are always checked. `validate_indices` also asks for strictly increasing indices.
class SparseToDenseOp final : public OpKernel {
 public:
  explicit SparseToDenseOp(OpKernelConstruction* context)
      : OpKernel(context), validate_indices_(node().attrs.at("validate_indices").b()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& values = context->input(2);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      SparseToDenseShape(context->input(0).shape(), context->input(1),
                                         values.shape(), context->input(3).shape()));
    OP_REQUIRES_VALUE(Tensor * dense, context,
                      NewFilledOutput(context, 0, shape, context->input(3).data()));
    const Dims indices = IntegerValues(context->input(0));
    int64_t count = context->input(0).dims() == 0 ? 1 : context->input(0).dim_size(0);
    // Indices without coordinates take no memory, and after the second they change nothing.
    if (shape.rank() == 0 && values.dims() == 0) count = std::min<int64_t>(count, 2);
    int64_t previous = -1;
    for (int64_t i = 0; i < count; ++i) {
      const DimsView index = DimsView(indices).subspan(i * shape.rank(), shape.rank());
      const auto fault = [&](const std::string& what) {
        return errors::InvalidArgument("indices[", i, "] = ", DimsString(index), " is ", what);
      };
      int64_t position = 0;
      for (int axis = 0; axis < shape.rank(); ++axis) {
        OP_REQUIRES(context, index[axis] >= 0 && index[axis] < shape[axis],
                    fault(StrCat("out of bounds for shape ", shape)));
        position = position * shape[axis] + index[axis];
      }
      OP_REQUIRES(context, !validate_indices_ || position > previous,
                  fault(position == previous ? "repeated" : "out of order"));
      previous = position;
      CopyRun(values, values.dims() == 0 ? 0 : i, dense, position);
    }
  }

 private:
  bool validate_indices_;
};

// `sizes` with its -1, if it has one, replaced so that it has the elements of `input`.
StatusOr<TensorShape> CompleteShape(const TensorShape& input, const Dims& sizes) {
  Dims completed = sizes;
  if (const auto missing = std::ranges::find(completed, -1); missing != completed.end()) {
    *missing = 1;
    const int64_t others = TensorShape(completed).num_elements();
    *missing = others > 0 ? input.num_elements() / others : -1;
  }
  const TensorShape output(completed);
  if (output.num_elements() != input.num_elements())
    return errors::InvalidArgument("cannot reshape ", input, " to [", StrJoin(sizes, ","), "]");
  return output;
}

// As in TensorFlow, an index out of bounds is carried along: it addresses no memory here.
class SparseReshapeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& indices = context->input(0);
    OP_REQUIRES_VALUE(
        const SymbolicShapes shapes, context,
        SparseReshapeShapes(indices.shape(), context->input(1).shape(), context->input(2).shape()));
    TensorShape from;
    OP_REQUIRES_OK(context,
                   TensorShape::BuildTensorShape(context->input(1).values<int64>(), &from));
    OP_REQUIRES_VALUE(const TensorShape to, context,
                      CompleteShape(from, IntegerValues(context->input(2))));
    OP_REQUIRES_OK(context, SetIndexOutput(context, 1, to.dim_sizes()));
    if (from == to) return context->set_output(0, indices);
    const int64_t count = indices.dim_size(0);
    OP_REQUIRES(context, count == 0 || from.num_elements() > 0,
                errors::InvalidArgument("shape ", from, " has no room for ", count, " entries"));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shapes[0]));
    for (int64_t i = 0; i < count; ++i) {
      const int64* const old_index = indices.data<int64>() + i * from.dims();
      int64* const new_index = output->data<int64>() + i * to.dims();
      int64_t position = 0;
      for (int axis = 0; axis < from.dims(); ++axis)
        position = formula::MultiplyAdd(old_index[axis], position, from.dim_size(axis));
      for (int axis = to.dims() - 1; axis >= 0; --axis) {
        new_index[axis] = axis == 0 ? position : position % to.dim_size(axis);
        position /= to.dim_size(axis);
      }
    }
  }
};

// Groups the entries by row, keeping their order within each, and gives each empty row one entry.
// The row ids of a ragged tensor are indices of rank 1.
template <auto kShapes>
class FillEmptyRowsOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& indices = context->input(0);
    const Tensor& values = context->input(1);
    OP_REQUIRES_VALUE(
        const SymbolicShapes shapes, context,
        kShapes(indices.shape(), values.shape(), context->input(2), context->input(3).shape()));
    const int64_t rank = StrideOf(indices, 0);
    const int64_t rows = shapes[2][0];
    Dims row_of(values.NumElements());
    for (int64_t i = 0; i < std::ssize(row_of); ++i) row_of[i] = indices.data<int64>()[i * rank];
    OP_REQUIRES_OK(context, CheckIndexRange("the row of indices", row_of, rows));
    OP_REQUIRES_OK(context, CheckWorkingMemory(rows, "rows", sizeof(int64_t)));
    OP_REQUIRES_VALUE(Tensor * empty_rows, context, NewOutput(context, 2, shapes[2]));
    bool* const is_empty = empty_rows->data<bool>();

    // First the length of each row, and then the place of its next entry.
    std::vector<int64_t> next(rows, 0);
    for (const int64_t row : row_of) ++next[row];
    int64_t total = 0;
    for (int64_t row = 0; row < rows; ++row) {
      is_empty[row] = next[row] == 0;
      total += std::max<int64_t>(std::exchange(next[row], total), 1);
    }

    OP_REQUIRES_VALUE(
        Tensor * new_indices, context,
        NewFilledOutput(context, 0, JoinShapes(Dims{total}, WithoutFirst(shapes[0], 1))));
    OP_REQUIRES_VALUE(Tensor * new_values, context,
                      NewFilledOutput(context, 1, Dims{total}, context->input(3).data()));
    OP_REQUIRES_VALUE(Tensor * places, context, NewOutput(context, 3, shapes[3]));
    for (int64_t i = 0; i < std::ssize(row_of); ++i) {
      const int64_t place = next[row_of[i]]++;
      CopyRun(indices, i * rank, new_indices, place * rank, rank);
      CopyRun(values, i, new_values, place);
      places->data<int64>()[i] = place;
    }
    for (int64_t row = 0; row < rows; ++row) {
      if (is_empty[row]) new_indices->data<int64>()[next[row] * rank] = row;
    }
  }
};

// The entries that no input was put at hold the default value.
Status SparseFillEmptyRowsGrad(OpKernelContext* context) {
  const Tensor& grad = context->input(1);
  TF_ASSIGN_OR_RETURN(const SymbolicShapes shapes,
                      SparseFillEmptyRowsGradShapes(context->input(0).shape(), grad.shape()));
  const DimsView places = context->input(0).values<int64>();
  TF_RETURN_IF_ERROR(CheckIndexRange("reverse_index_map", places, grad.NumElements()));
  TF_ASSIGN_OR_RETURN(Tensor * for_values, NewOutput(context, 0, shapes[0]));
  Dims targets(grad.NumElements(), 0);
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    CopyRun(grad, places[i], for_values, i);
    targets[places[i]] = -1;
  }
  TF_ASSIGN_OR_RETURN(Tensor * for_default, NewFilledOutput(context, 1, shapes[1]));
  TF_ASSIGN_OR_RETURN(const Updater adder, Updater::Make(Update::kAdd, grad.dtype()));
  return adder.Scatter(grad, targets, 1, for_default);
}

REGISTER_CPU_FUNCTION(SparseFillEmptyRowsGrad, "SparseFillEmptyRowsGrad",
                      "RaggedFillEmptyRowsGrad");
REGISTER_KERNEL_BUILDER(Name("SparseToDense").Device(DEVICE_CPU), SparseToDenseOp);
REGISTER_KERNEL_BUILDER(Name("SparseReshape").Device(DEVICE_CPU), SparseReshapeOp);
REGISTER_KERNEL_BUILDER(Name("SparseFillEmptyRows").Device(DEVICE_CPU),
                        FillEmptyRowsOp<SparseFillEmptyRowsShapes>);
REGISTER_KERNEL_BUILDER(Name("RaggedFillEmptyRows").Device(DEVICE_CPU),
                        FillEmptyRowsOp<RaggedFillEmptyRowsShapes>);

}  // namespace
}  // namespace graphrun
