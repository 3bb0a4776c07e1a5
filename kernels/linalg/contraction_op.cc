// The CPU kernel of _Contraction, which sorts its axes into those of a batch of matrix products.
#include <algorithm>

#include "absl/algorithm/container.h"
#include "kernels/cpu/strided_product.h"
#include "kernels/fused_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

using LabelledAxis = StridedProduct::Axis;

// Makes `outer` a part of `inner` if the two are one axis to all three tensors.
bool MergeAxes(const LabelledAxis& outer, LabelledAxis* inner) {
  if (inner->size == 1) {
    *inner = outer;
    return true;
  }
  if (outer.a_step != inner->a_step * inner->size || outer.b_step != inner->b_step * inner->size ||
      outer.c_step != inner->c_step * inner->size) {
    return false;
  }
  inner->size *= outer.size;
  return true;
}

class ContractionOp final : public FusedKernel {
 public:
  explicit ContractionOp(OpKernelConstruction* context) : FusedKernel(context) {
    const DimsView output = context->attrs().at("output_axes").ints();
    for (const int64_t label : output) broadcasts_.push_back(label < 0);
    broadcasts_.push_back(false);
    for (const int input : {0, 1}) {
      const char* const name = input == 0 ? "first_axes" : "second_axes";
      for (const int64_t label : context->attrs().at(name).ints()) {
        positions_[input].push_back(absl::c_find(output, label) - output.begin());
      }
    }
  }

 private:
  using Axes = absl::InlinedVector<LabelledAxis, 6>;

  // False if the operand does not fit the other one or its labels.
  bool AddOperand(const Tensor& operand, DimsView positions, int64_t LabelledAxis::*step,
                  Axes* axes) const {
    const DimsView sizes = operand.shape().dim_sizes();
    if (sizes.size() != positions.size() || operand.NumElements() == 0) return false;
    int64_t stride = 1;
    for (size_t i = sizes.size(); i-- > 0; stride *= sizes[i]) {
      LabelledAxis& axis = (*axes)[positions[i]];
      const bool is_broadcast = broadcasts_[positions[i]] && (axis.size == 1 || sizes[i] == 1);
      if (axis.size != kUnknownDim && axis.size != sizes[i] && !is_broadcast) return false;
      axis.size = std::max(axis.size, sizes[i]);
      if (sizes[i] > 1) axis.*step = stride;
    }
    return true;
  }

  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    Axes axes(broadcasts_.size(), {.size = kUnknownDim});
    if (!AddOperand(context->input(0), positions_[0], &LabelledAxis::a_step, &axes) ||
        !AddOperand(context->input(1), positions_[1], &LabelledAxis::b_step, &axes)) {
      return false;
    }
    StridedProduct product{.depth = axes.back()};
    axes.pop_back();
    Dims sizes;
    for (const LabelledAxis& axis : axes) sizes.push_back(axis.size);
    const TensorShape shape(sizes);
    TF_RETURN_IF_ERROR(shape.Validate());

    int64_t stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= axis++->size) {
      if (axis->size == 1) continue;
      axis->c_step = stride;
      const bool is_in_matrix = (axis->b_step == 0 && MergeAxes(*axis, &product.rows)) ||
                                (axis->a_step == 0 && MergeAxes(*axis, &product.columns));
      if (!is_in_matrix) product.batch.push_back(*axis);
    }
    if (!product.IsSupported()) return false;

    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, shape, &output));
    product.a = context->input(0).data<float>();
    product.b = context->input(1).data<float>();
    product.c = output->data<float>();
    StepOf(context).run()->multiply_adds +=
        static_cast<double>(shape.num_elements()) * static_cast<double>(product.depth.size);
    TF_RETURN_IF_ERROR(MultiplyStrided(std::move(product), StepOf(context).buffer_pool()));
    return true;
  }

  // Axes are numbered as in the output, and the one that is summed over comes last.
  Dims positions_[2];  // Of each operand's axes.
  std::vector<bool> broadcasts_;
};

REGISTER_KERNEL_BUILDER(Name("_Contraction").Device(DEVICE_CPU), ContractionOp);

}  // namespace
}  // namespace graphrun
