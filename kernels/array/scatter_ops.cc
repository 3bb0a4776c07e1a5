// Kernels that write some slices of a variable or of a copy of a tensor.
#include "kernels/array/nd_indexing_op.h"
#include "kernels/cpu/checked_indices.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/cpu/updater.h"
#include "kernels/outputs.h"
#include "kernels/state/variable_access.h"
#include "ops/array/gather_scatter_shapes.h"
#include "ops/array/slice_shapes.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Has `write` change what input 0 stands for: a variable, or a tensor whose copy is the output.
// The new elements are those of input `source`.
Status WriteToFirstInput(OpKernelContext* context, int source,
                         absl::FunctionRef<Status(Tensor*)> write) {
  const DataType dtype = context->op_kernel().input_type(source);
  // An op on a resource variable has no output, unlike one on a plain tensor of handles.
  if (IsRefType(context->op_kernel().input_type(0)) || context->num_outputs() == 0) {
    TF_RETURN_IF_ERROR(CheckVariableMayHold(*context, 0, context->input(source)));
    TF_ASSIGN_OR_RETURN(const auto variables, WritableVariables::Lock(context, 1, dtype));
    TF_RETURN_IF_ERROR(write(&variables[0]));
    if (HoldsTensors(dtype)) {
      TF_ASSIGN_OR_RETURN(variables[0], Kept(variables[0]));
    }
    return OkStatus();
  }
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
  return write(output);
}

// Makes output 0 zeros of the shape that input `index` spells.
StatusOr<Tensor*> ZeroOutput(OpKernelContext* context, int index) {
  const IndexOperand sizes = context->input(index);
  TF_RETURN_IF_ERROR(sizes.ExpectVector("shape"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, sizes.AsShape("shape"));
  return NewFilledOutput(context, 0, shape);
}

Status ScatterRuns(Update update, const Tensor& updates, const Tensor& runs, int64_t depth,
                   Tensor* target) {
  TF_ASSIGN_OR_RETURN(const Updater updater, Updater::Make(update, target->dtype()));
  TF_ASSIGN_OR_RETURN(const Tensor source, ApartFrom(*target, updates));
  return updater.Scatter(source, runs.values<int64>(), SliceLength(*target, depth), target);
}

Status ScatterRows(OpKernelContext* context, Update update, Tensor* target) {
  const Tensor& indices = context->input(1);
  const Tensor& updates = context->input(2);
  TF_RETURN_IF_ERROR(CheckScatterShapes(target->shape(), indices.shape(), updates.shape()));
  TF_ASSIGN_OR_RETURN(const Tensor rows, CheckedIndices(context, indices, target->dim_size(0)));
  return ScatterRuns(update, updates, rows, /*depth=*/1, target);
}

template <Update kUpdate>
class ScatterOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const auto scatter = [&](Tensor* target) { return ScatterRows(context, kUpdate, target); };
    OP_REQUIRES_OK(context, WriteToFirstInput(context, 2, scatter));
  }
};

class NdScatteringOp : public NdIndexingOp {
 public:
  using NdIndexingOp::NdIndexingOp;

 protected:
  Status Scatter(OpKernelContext* context, Update update, const Tensor& indices,
                 const Tensor& updates, Tensor* target) const {
    TF_ASSIGN_OR_RETURN(const int64_t depth,
                        ScatterNdDepth(target->shape(), indices.shape(), updates.shape()));
    if (updates.NumElements() == 0) return OkStatus();
    TF_ASSIGN_OR_RETURN(const Tensor runs, Positions(context, indices, *target, depth, updates));
    return ScatterRuns(update, updates, runs, depth, target);
  }
};

template <Update kUpdate>
class ScatterNdUpdateOp final : public NdScatteringOp {
 public:
  using NdScatteringOp::NdScatteringOp;

  void Compute(OpKernelContext* context) override {
    const auto scatter = [&](Tensor* target) {
      return Scatter(context, kUpdate, context->input(1), context->input(2), target);
    };
    OP_REQUIRES_OK(context, WriteToFirstInput(context, 2, scatter));
  }
};

class ScatterNdOp final : public NdScatteringOp {
 public:
  using NdScatteringOp::NdScatteringOp;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(Tensor * output, context, ZeroOutput(context, 2));
    OP_REQUIRES_OK(context,
                   Scatter(context, Update::kAdd, context->input(0), context->input(1), output));
  }
};

// Writes input 4 to the slice of `target` that inputs 1 to 3 describe.
Status AssignSlice(OpKernelContext* context, const StridedSliceMasks& masks, bool may_broadcast,
                   Tensor* target) {
  TF_ASSIGN_OR_RETURN(const StridedSliceGeometry geometry,
                      ResolveStridedSlice(target->shape(), context->input(1), context->input(2),
                                          context->input(3), masks));
  const TensorShape slice = geometry.output.ToTensorShape();
  TF_ASSIGN_OR_RETURN(Tensor value, ApartFrom(*target, context->input(4)));
  TF_RETURN_IF_ERROR(may_broadcast ? CheckAssignable(slice, value.shape())
                                   : SymbolicShape(value.shape()).Expect("dy", slice.dim_sizes()));
  if (slice.num_elements() == 0) return OkStatus();
  if (value.NumElements() != slice.num_elements()) {
    const TensorShape trimmed(value.shape().dim_sizes().last(std::min(value.dims(), slice.dims())));
    Tensor repeated;
    TF_RETURN_IF_ERROR(context->allocate_temp(value.dtype(), slice, &repeated));
    CopyFromView(value, StridedView(trimmed).BroadcastTo(slice.dim_sizes()), &repeated);
    value = repeated;
  }
  StridedView view(target->shape());
  for (int axis = 0; axis < target->dims(); ++axis) {
    const SliceRange& range = geometry.ranges[axis];
    view.Slice(axis, range.start, range.count, range.step);
  }
  CopyToView(value, target, view);
  return OkStatus();
}

class StridedSliceAssignOp final : public OpKernel {
 public:
  explicit StridedSliceAssignOp(OpKernelConstruction* context)
      : OpKernel(context), masks_(context->attrs()) {}

  void Compute(OpKernelContext* context) override {
    const auto assign = [&](Tensor* target) {
      return AssignSlice(context, masks_, /*may_broadcast=*/true, target);
    };
    OP_REQUIRES_OK(context, WriteToFirstInput(context, 4, assign));
  }

 private:
  const StridedSliceMasks masks_;
};

class StridedSliceGradOp final : public OpKernel {
 public:
  explicit StridedSliceGradOp(OpKernelConstruction* context)
      : OpKernel(context), masks_(context->attrs()) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(Tensor * output, context, ZeroOutput(context, 0));
    OP_REQUIRES_OK(context, AssignSlice(context, masks_, /*may_broadcast=*/false, output));
  }

 private:
  const StridedSliceMasks masks_;
};

}  // namespace

#define REGISTER_ROW_SCATTERS(suffix, update)                                           \
  REGISTER_KERNEL_BUILDER(Name("Scatter" suffix).Device(DEVICE_CPU), ScatterOp<update>) \
  REGISTER_KERNEL_BUILDER(Name("ResourceScatter" suffix).Device(DEVICE_CPU), ScatterOp<update>)

#define REGISTER_ND_SCATTERS(suffix, update)                                                      \
  REGISTER_KERNEL_BUILDER(Name("ScatterNd" suffix).Device(DEVICE_CPU), ScatterNdUpdateOp<update>) \
  REGISTER_KERNEL_BUILDER(Name("ResourceScatterNd" suffix).Device(DEVICE_CPU),                    \
                          ScatterNdUpdateOp<update>)                                              \
  REGISTER_KERNEL_BUILDER(Name("TensorScatter" suffix).Device(DEVICE_CPU),                        \
                          ScatterNdUpdateOp<update>)

REGISTER_ROW_SCATTERS("Update", Update::kAssign);
REGISTER_ROW_SCATTERS("Add", Update::kAdd);
REGISTER_ROW_SCATTERS("Sub", Update::kSub);
REGISTER_ROW_SCATTERS("Mul", Update::kMul);
REGISTER_ROW_SCATTERS("Div", Update::kDiv);
REGISTER_ROW_SCATTERS("Min", Update::kMin);
REGISTER_ROW_SCATTERS("Max", Update::kMax);
REGISTER_ND_SCATTERS("Update", Update::kAssign);
REGISTER_ND_SCATTERS("Add", Update::kAdd);
REGISTER_ND_SCATTERS("Sub", Update::kSub);
REGISTER_ND_SCATTERS("Min", Update::kMin);
REGISTER_ND_SCATTERS("Max", Update::kMax);
REGISTER_KERNEL_BUILDER(Name("ScatterNdNonAliasingAdd").Device(DEVICE_CPU),
                        ScatterNdUpdateOp<Update::kAdd>);
REGISTER_KERNEL_BUILDER(Name("ScatterNd").Device(DEVICE_CPU), ScatterNdOp);
REGISTER_KERNEL_BUILDER(Name("StridedSliceAssign").Device(DEVICE_CPU), StridedSliceAssignOp);
REGISTER_KERNEL_BUILDER(Name("ResourceStridedSliceAssign").Device(DEVICE_CPU),
                        StridedSliceAssignOp);
REGISTER_KERNEL_BUILDER(Name("TensorStridedSliceUpdate").Device(DEVICE_CPU), StridedSliceAssignOp);
REGISTER_KERNEL_BUILDER(Name("StridedSliceGrad").Device(DEVICE_CPU), StridedSliceGradOp);

}  // namespace graphrun
