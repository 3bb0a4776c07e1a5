// The CPU kernel of a group of element-wise ops.
#include "absl/container/fixed_array.h"
#include "kernels/cpu/blocked_program.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/fused_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// None if they do not broadcast.
std::optional<TensorShape> ShapeOfProgramInputs(absl::Span<const BlockedProgram::Input> inputs) {
  size_t rank = 0;
  for (const BlockedProgram::Input& input : inputs) rank = std::max(rank, input.sizes.size());
  Dims sizes(rank, 1);
  for (const BlockedProgram::Input& input : inputs) {
    for (size_t from_end = 1; from_end <= input.sizes.size(); ++from_end) {
      const int64_t own = input.SizeFromEnd(from_end);
      int64_t& size = sizes[rank - from_end];
      if (size == 1) size = own;
      if (own != 1 && own != size) return std::nullopt;
    }
  }
  return TensorShape(sizes);
}

// Each input that varies along only some of the `inner` last axes is repeated along the others.
Status SpreadInputs(OpKernelContext* context, DimsView inner,
                    absl::Span<BlockedProgram::Input> inputs, std::vector<Tensor>* spread) {
  const int64_t inner_elements = TensorShape(inner).num_elements();
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const DimsView own = inputs[i].sizes;
    const size_t outer_rank = own.size() - std::min(own.size(), inner.size());
    const int64_t own_inner = TensorShape(own.subspan(outer_rank)).num_elements();
    if (own_inner == 1 || own_inner == inner_elements) continue;
    Dims sizes(own.begin(), own.begin() + static_cast<ptrdiff_t>(outer_rank));
    sizes.insert(sizes.end(), inner.begin(), inner.end());
    Tensor& copy = spread->emplace_back();
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, TensorShape(sizes), &copy));
    const Tensor& input = context->input(i);
    CopyFromView(input, StridedView(input.shape()).BroadcastTo(sizes), &copy);
    inputs[i] = {copy.data<float>(), copy.shape().dim_sizes(), sizes.back()};
  }
  return OkStatus();
}

class FusedElementwiseOp final : public FusedKernel {
 public:
  explicit FusedElementwiseOp(OpKernelConstruction* context)
      : FusedKernel(context),
        program_(ElementwiseProgram::FromAttrs(context->attrs())),
        first_columns_(node().attrs.at("first_columns").ints()),
        columns_(node().attrs.at("columns").ints()) {
    for (int i = 0; i < num_inputs(); ++i) {
      if (columns_[i] == 0) whole_inputs_.push_back(i);
    }
  }

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    absl::FixedArray<BlockedProgram::Input, 16> inputs(columns_.size());
    for (int i = 0; i < std::ssize(inputs); ++i) {
      const Tensor& tensor = context->input(i);
      const DimsView sizes = tensor.shape().dim_sizes();
      const int64_t columns = sizes.empty() ? 1 : sizes.back();
      if (tensor.NumElements() == 0 || first_columns_[i] + columns_[i] > columns) return false;
      inputs[i] = {tensor.data<float>() + first_columns_[i], sizes,
                   columns_[i] > 0 ? columns_[i] : columns};
    }
    const std::optional<TensorShape> shape = ShapeOfProgramInputs(inputs);
    if (!shape || !shape->Validate().ok()) return false;
    const BlockedProgram blocked(program_, inputs, shape->dim_sizes());
    if (!blocked.Fits(num_outputs())) return false;

    absl::FixedArray<float*, 4> outputs(num_outputs());
    for (int i = 0; i < num_outputs(); ++i) {
      Tensor* output = nullptr;
      TF_RETURN_IF_ERROR(
          i == 0 ? context->forward_input_or_allocate_output(whole_inputs_, 0, *shape, &output)
                 : context->allocate_output(i, *shape, &output));
      outputs[i] = output->data<float>();
    }
    BufferPool* const scratch = StepOf(context).buffer_pool();
    const size_t spread_axes = blocked.AxesToSpread();
    if (spread_axes == 0) {
      TF_RETURN_IF_ERROR(blocked.Run(outputs, scratch));
      return true;
    }
    std::vector<Tensor> spread;
    spread.reserve(inputs.size());  // The inputs refer to their shapes.
    const DimsView sizes = shape->dim_sizes();
    TF_RETURN_IF_ERROR(
        SpreadInputs(context, sizes.last(spread_axes), absl::MakeSpan(inputs), &spread));
    TF_RETURN_IF_ERROR(BlockedProgram(program_, inputs, sizes).Run(outputs, scratch));
    return true;
  }

  ProgramRunner program_;
  DimsView first_columns_;
  DimsView columns_;
  std::vector<int> whole_inputs_;
};

REGISTER_KERNEL_BUILDER(Name("_FusedElementwise").Device(DEVICE_CPU), FusedElementwiseOp);

}  // namespace
}  // namespace graphrun
