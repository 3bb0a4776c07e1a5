#include "runtime/registry/exported_function.h"

#include <algorithm>

#include "runtime/registry/lending.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun::exported {
namespace {

class ExportedOp final : public OpKernel {
 public:
  ExportedOp(OpKernelConstruction* context, Function function, std::vector<Port> inputs)
      : OpKernel(context), function_(function), inputs_(std::move(inputs)) {
    for (int i = 0; i < num_outputs(); ++i) may_keep_inputs_ |= output_type(i) == DT_VARIANT;
  }

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  StatusOr<Tensor> CheckedInput(const Tensor& input, const Port& port) const {
    if (port.kind == Port::Kind::kCustom) {
      TF_RETURN_IF_ERROR(CustomValue::FromTensor(input, port.type_name).status());
    } else if (port.kind == Port::Kind::kScalar && input.NumElements() != 1) {
      return errors::InvalidArgument("expected one element, found a tensor ", input);
    }
    return may_keep_inputs_ ? Kept(input) : input;
  }

  Status Run(OpKernelContext* context) const try {
    const OpDef& def = node().registration->def;
    std::vector<Tensor> inputs;
    for (int i = 0; i < num_inputs(); ++i) {
      StatusOr<Tensor> input = CheckedInput(context->input(i), inputs_[i]);
      TF_RETURN_IF_ERROR(errors::WithContext(input.status(), "input '", def.inputs[i].name, "'"));
      inputs.push_back(*std::move(input));
    }
    std::vector<Tensor> outputs = function_(inputs);
    for (int i = 0; i < num_outputs(); ++i) {
      if (outputs[i].dtype() != output_type(i)) {
        return errors::Internal("output '", def.outputs[i].name, "' must be ", output_type(i),
                                ", but the function gave a tensor ", outputs[i]);
      }
      context->set_output(i, std::move(outputs[i]));
    }
    return OkStatus();
  } catch (...) {
    return FromPluginException();
  }

  Function function_;
  std::vector<Port> inputs_;
  bool may_keep_inputs_ = false;
};

// "name: dtype". The attr of a registered type puts it into saved graphs and op histories.
std::string SpecOf(OpDefBuilder& op, const std::string& name, const Port& port,
                   const std::string& any) {
  if (port.kind == Port::Kind::kCustom) {
    op.Attr(StrCat(name, "_type: {'", port.type_name, "'} = '", port.type_name, "'"));
  }
  return StrCat(name, ": ", port.dtype == DT_INVALID ? any : DataTypeString(port.dtype));
}

}  // namespace

void RegisterSignature(OpDefBuilder op, const std::vector<const char*>& names,
                       const std::vector<Port>& inputs, const std::vector<Port>& outputs) {
  for (size_t i = 0, untyped = 0; i < inputs.size(); ++i) {
    const std::string attr = untyped == 0 ? "T" : StrCat("T", untyped);
    if (inputs[i].dtype == DT_INVALID) {
      op.Attr(attr + ": type");
      ++untyped;
    }
    op.Input(SpecOf(op, i < names.size() ? names[i] : StrCat("input_", i), inputs[i], attr));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const size_t index = inputs.size() + i;
    const std::string unnamed = outputs.size() == 1 ? "output" : StrCat("output_", i);
    op.Output(SpecOf(op, index < names.size() ? names[index] : unnamed, outputs[i], "T"));
  }
  op.SetShapeFn([outputs](shape_inference::InferenceContext* c) {
    for (int i = 0; i < c->num_outputs(); ++i) {
      c->set_output(i, outputs[i].kind == Port::Kind::kTensor ? c->UnknownShape() : c->Scalar());
    }
    return OkStatus();
  });
  RegisterOp(op);
}

OpKernel* NewKernel(OpKernelConstruction* context, Function function, std::vector<Port> inputs) {
  return new ExportedOp(context, function, std::move(inputs));
}

}  // namespace graphrun::exported
