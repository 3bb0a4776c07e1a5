// The kernel that evaluates formulas in the sizes of its inputs.
#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/size_formulas.h"

namespace graphrun {
namespace {

class SizeFormulasOp final : public OpKernel {
 public:
  explicit SizeFormulasOp(OpKernelConstruction* context)
      : OpKernel(context),
        axes_(node().attrs.at("axes").ints()),
        code_(node().attrs.at("code").ints()),
        shape_(node().attrs.at("shape").shape().dim_sizes()),
        refuses_overflow_(node().attrs.at("refuses_overflow").b()) {}

  void Compute(OpKernelContext* context) override {
    const DataType dtype = output_type(0);
    Dims sizes;
    for (int i = 0; i < num_inputs(); ++i) {
      sizes.push_back(context->input(i).dim_size(static_cast<int>(axes_[i])));
    }
    const Dims elements = EvaluateSizeFormulas(code_, sizes);
    if (refuses_overflow_) sizes.insert(sizes.end(), elements.begin(), elements.end());
    for (const int64_t size : sizes) {
      OP_REQUIRES(context, dtype != DT_INT32 || std::in_range<int32>(size),
                  errors::InvalidArgument("a size of ", size, " does not fit in int32"));
    }
    // It outlives the run, so it cannot be in the memory of the run or of its caller.
    OP_REQUIRES_VALUE(Tensor output, context, Tensor::Allocate(dtype, shape_));
    if (dtype == DT_INT32) {
      absl::c_copy(elements, output.data<int32>());
    } else if (dtype == DT_INT64) {
      absl::c_copy(elements, output.data<int64>());
    } else {
      absl::c_copy(elements, output.data<bool>());
    }
    context->set_output(0, std::move(output));
  }

 private:
  DimsView axes_;
  DimsView code_;
  TensorShape shape_;
  bool refuses_overflow_;
};

REGISTER_KERNEL_BUILDER(Name("_Sizes").Device(DEVICE_CPU), SizeFormulasOp);

}  // namespace
}  // namespace graphrun
