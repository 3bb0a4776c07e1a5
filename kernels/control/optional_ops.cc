// What the branches of an If hand to its gradient in place of values that they do not have.
#include "kernels/control/tensor_sequence.h"
#include "kernels/control/variant_values.h"
#include "kernels/function_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

StatusOr<const OptionalTensors*> InputOptional(const OpKernelContext& context) {
  const Tensor& input = context.input(0);
  const auto* optional =
      input.dims() == 0 ? input.data<Variant>()->get<OptionalTensors>() : nullptr;
  if (optional != nullptr) return optional;
  return errors::InvalidArgument("the input must be a scalar that holds an optional");
}

Status FromValue(OpKernelContext* context) {
  OptionalTensors optional;
  for (int i = 0; i < context->num_inputs(); ++i) {
    TF_ASSIGN_OR_RETURN(const int needed, NestingAround(context->input(i)));
    optional.nesting = std::max(optional.nesting, needed);
    optional.components.push_back(context->input(i));
  }
  return SetVariantOutput(context, std::move(optional));
}

Status HasValue(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const OptionalTensors* optional, InputOptional(*context));
  context->set_output(0, Tensor::Scalar(!optional->components.empty()));
  return OkStatus();
}

Status GetValue(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const OptionalTensors* optional, InputOptional(*context));
  const std::vector<Tensor>& components = optional->components;
  if (components.empty()) return errors::InvalidArgument("the optional has no value");
  const auto shapes = AttrOf(*context, "output_shapes").shapes();
  if (std::ssize(components) != context->num_outputs() || components.size() != shapes.size()) {
    return errors::InvalidArgument("the optional has ", components.size(), " components, for ",
                                   context->num_outputs(), " types and ", shapes.size(), " shapes");
  }
  for (int i = 0; i < context->num_outputs(); ++i) {
    const DataType dtype = context->expected_output_dtype(i);
    if (components[i].dtype() != dtype || !shapes[i].IsCompatibleWith(components[i].shape())) {
      return errors::InvalidArgument("component ", i, " must be ", dtype, shapes[i], ", found ",
                                     components[i]);
    }
    context->set_output(i, components[i]);
  }
  return OkStatus();
}

Status FakeParam(OpKernelContext* context) {
  const DimsView declared = AttrOf(*context, "shape").shape().dim_sizes();
  TensorShape shape;
  for (const int64_t size : declared) shape.AddDim(std::max<int64_t>(size, 0));
  return AllocateZeros(StepOf(context).buffer_pool(), context->expected_output_dtype(0), shape,
                       context->mutable_output(0));
}

REGISTER_CPU_FUNCTION(FromValue, "OptionalFromValue", "OptionalNone");
REGISTER_CPU_FUNCTION(HasValue, "OptionalHasValue");
REGISTER_CPU_FUNCTION(GetValue, "OptionalGetValue");
REGISTER_CPU_FUNCTION(FakeParam, "FakeParam");

}  // namespace
}  // namespace graphrun
