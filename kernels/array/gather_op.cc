// Gather, GatherV2 and ListDiff: kernels that pick elements by a list of indices.
#include <limits>
#include <unordered_set>
#include <vector>

#include "kernels/cpu/gather.h"
#include "kernels/elements.h"
#include "kernels/via_float.h"
#include "ops/array/slice_shapes.h"
#include "ops/axis.h"

namespace graphrun {
namespace {

class GatherOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& params = context->input(0);
    const Tensor& indices = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      GatherShape(params.shape(), indices.shape(), 0, 0));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    OP_REQUIRES_OK(context, GatherSlices(context, params, indices, 0, 0, output));
  }
};

class GatherV2Op final : public OpKernel {
 public:
  explicit GatherV2Op(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("batch_dims", &batch_dims_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& params = context->input(0);
    const Tensor& indices = context->input(1);
    const IndexOperand given_axis = context->input(2);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      GatherV2Shape(params.shape(), indices.shape(), given_axis, batch_dims_));
    OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(given_axis[0], params.dims()));
    const int batch_dims = batch_dims_ < 0 ? batch_dims_ + indices.dims() : batch_dims_;
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    OP_REQUIRES_OK(context, GatherSlices(context, params, indices, axis, batch_dims, output));
  }

 private:
  int32 batch_dims_ = 0;
};

using ListDiffTypes = JoinTypes<RealTypes, TypeList<tstring>>;

// The positions of the elements of `x` that are not in `y`.
std::vector<int64_t> PositionsOfMissing(const Tensor& x, const Tensor& y) {
  std::unordered_set<std::string_view> present;
  for (int64_t i = 0; i < y.NumElements(); ++i) {
    if (const auto key = EqualityKey(y, i)) present.insert(*key);
  }
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < x.NumElements(); ++i) {
    const auto key = EqualityKey(x, i);
    if (!key || !present.contains(*key)) positions.push_back(i);
  }
  return positions;
}

class ListDiffOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& x = context->input(0);
    const Tensor& y = context->input(1);
    OP_REQUIRES_OK(context, ListDiffShape(x.shape(), y.shape()).status());
    OP_REQUIRES(context,
                output_type(1) == DT_INT64 || x.NumElements() <= std::numeric_limits<int32>::max(),
                errors::InvalidArgument("positions in ", x, " do not fit in int32"));
    const std::vector<int64_t> positions = PositionsOfMissing(x, y);
    Tensor* values = nullptr;
    Tensor* indices = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {std::ssize(positions)}, &values));
    OP_REQUIRES_OK(context, context->allocate_output(1, values->shape(), &indices));
    GatherRuns(x.dtype(), 1, x.data(), positions, values->data());
    DispatchType<TypeList<int32, int64>>(indices->dtype(), [&]<typename Index>() {
      std::copy(positions.begin(), positions.end(), indices->data<Index>());
    });
  }
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Gather").Device(DEVICE_CPU), GatherOp);
REGISTER_KERNEL_BUILDER(Name("GatherV2").Device(DEVICE_CPU), GatherV2Op);
REGISTER_CPU_KERNEL_WITH_FLOAT16("ListDiff", ListDiffTypes, ListDiffOp);

}  // namespace graphrun
