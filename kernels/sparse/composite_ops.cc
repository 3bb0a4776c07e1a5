// Kernels that put the components of a composite tensor, such as an extension type, into a variant.
#include "kernels/control/variant_values.h"
#include "kernels/function_kernel.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/wire_format.h"

namespace graphrun {
namespace {

// Field 1 of a message, with its tag. Empty if there is none.
StatusOr<std::string_view> FirstField(std::string_view message) {
  std::string_view found;
  while (!message.empty()) {
    const std::string_view start = message;
    const std::optional<WireField> field = TakeField(&message);
    if (!field) return errors::InvalidArgument("metadata is no CompositeTensorVariantMetadata");
    if (field->number == 1) found = start.substr(0, start.size() - message.size());
  }
  return found;
}

// The metadata starts with a TypeSpecProto, and that with its class. TensorFlow checks no more.
StatusOr<int64_t> SpecClass(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(std::string_view field, FirstField(AttrOf(context, "metadata").s()));
  TF_ASSIGN_OR_RETURN(field,
                      FirstField(TakeField(&field).value_or(WireField()).payload.value_or("")));
  TakeVarint(&field);
  return static_cast<int64_t>(TakeVarint(&field).value_or(0));
}

Status FromComponents(OpKernelContext* context) {
  CompositeTensor composite;
  TF_ASSIGN_OR_RETURN(composite.spec_class, SpecClass(*context));
  for (int i = 0; i < context->num_inputs(); ++i) {
    TF_ASSIGN_OR_RETURN(const int needed, NestingAround(context->input(i)));
    composite.parts.nesting = std::max(composite.parts.nesting, needed);
    composite.parts.components.push_back(context->input(i));
  }
  return SetVariantOutput(context, std::move(composite));
}

Status ToComponents(OpKernelContext* context) {
  const Tensor& encoded = context->input(0);
  const auto* composite =
      encoded.NumElements() == 1 ? encoded.data<Variant>()->get<CompositeTensor>() : nullptr;
  if (composite == nullptr)
    return errors::InvalidArgument("encoded must hold one composite tensor");
  TF_ASSIGN_OR_RETURN(const int64_t spec_class, SpecClass(*context));
  if (spec_class != composite->spec_class) {
    return errors::InvalidArgument("the type spec is of class ", spec_class,
                                   ", but encoded holds one of class ", composite->spec_class);
  }
  const std::vector<Tensor>& components = composite->parts.components;
  if (std::ssize(components) != context->num_outputs()) {
    return errors::InvalidArgument("expected ", context->num_outputs(), " components, found ",
                                   components.size());
  }
  for (int i = 0; i < context->num_outputs(); ++i) {
    if (components[i].dtype() != context->expected_output_dtype(i)) {
      return errors::InvalidArgument("component ", i, " must be ",
                                     context->expected_output_dtype(i), ", found ", components[i]);
    }
    context->set_output(i, components[i]);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(FromComponents, "CompositeTensorVariantFromComponents");
REGISTER_CPU_FUNCTION(ToComponents, "CompositeTensorVariantToComponents");

}  // namespace
}  // namespace graphrun
