// The gradient of each op on a TensorArray is the opposite op on its array of gradients. The
// gradients for the flows only order those ops.
#include "runtime/graph/gradient.h"

namespace graphrun::build {
namespace {

class GradientArray {
 public:
  // Everything that `flow` waits for happens before the ops on the array.
  GradientArray(const ForwardOp& op, Value flow) : op_(op), flow_(flow) {
    const std::string_view last = std::string_view(op.type()).substr(op.type().size() - 2);
    if (last == "V2" || last == "V3") version_ = last;
    handle_ = build::Op(StrCat("TensorArrayGrad", version_), {op.input(0), flow},
                        {{"source", std::string(op.source())}});
  }

  Value Op(std::string_view name, std::vector<Operand> inputs, const AttrMap& attrs = {}) const {
    inputs.insert(inputs.begin(), handle_);
    inputs.emplace_back(flow_);
    return build::Op(StrCat("TensorArray", name, version_), inputs, attrs);
  }

  // Reads what the forward op took as its input `value`.
  Value Read(std::string_view name, std::vector<Operand> inputs, int value) const {
    return Op(name, std::move(inputs), {{"dtype", op_.input(value).dtype()}});
  }

  Value flow() const { return flow_; }

 private:
  const ForwardOp& op_;
  Value flow_;
  std::string_view version_;
  Value handle_;
};

// The array of gradients takes its shapes from what has been written by then.
GradientArray AfterWrite(const ForwardOp& op) { return {op, op.grad() + op.output()}; }

GradientArray AfterRead(const ForwardOp& op) { return {op, op.input(op.num_inputs() - 1)}; }

Gradients ReadGradient(const ForwardOp& op) {
  return {{}, {}, AfterRead(op).Op("Write", {op.input(1), op.grad()})};
}

Gradients GatherGradient(const ForwardOp& op) {
  return {{}, {}, AfterRead(op).Op("Scatter", {op.input(1), op.grad()})};
}

Gradients ConcatGradient(const ForwardOp& op) {
  return {{}, AfterRead(op).Op("Split", {op.grad(), op.output(1)})};
}

Gradients WriteGradient(const ForwardOp& op) {
  const GradientArray array = AfterWrite(op);
  return {{}, {}, array.Read("Read", {op.input(1)}, 2), array.flow()};
}

Gradients ScatterGradient(const ForwardOp& op) {
  const GradientArray array = AfterWrite(op);
  const PartialTensorShape shape = op.input(2).shape();
  const AttrMap attrs = {
      {"dtype", op.input(2).dtype()},
      {"element_shape",
       shape.dims() > 0 ? PartialTensorShape(shape.dim_sizes().subspan(1)) : PartialTensorShape()}};
  return {{}, {}, array.Op("Gather", {op.input(1)}, attrs), array.flow()};
}

Gradients SplitGradient(const ForwardOp& op) {
  const GradientArray array = AfterWrite(op);
  return {{}, array.Read("Concat", {}, 1), {}, array.flow()};
}

bool RegisterVersions(std::string_view name, const GradientFunction& function) {
  for (const char* version : {"", "V2", "V3"})
    RegisterGradient(StrCat("TensorArray", name, version), function);
  return true;
}

[[maybe_unused]] const bool kRegistered[] = {RegisterVersions("Read", ReadGradient),
                                             RegisterVersions("Gather", GatherGradient),
                                             RegisterVersions("Concat", ConcatGradient),
                                             RegisterVersions("Write", WriteGradient),
                                             RegisterVersions("Scatter", ScatterGradient),
                                             RegisterVersions("Split", SplitGradient),
                                             RegisterVersions("", nullptr),
                                             RegisterVersions("Size", nullptr),
                                             RegisterVersions("Grad", nullptr)};

REGISTER_NOT_DIFFERENTIABLE("TensorArrayGradWithShape");

REGISTER_GRADIENT("TensorArrayPack", [](const ForwardOp& op) -> Gradients {
  return {{}, AfterRead(op).Op("Unpack", {op.grad()})};
});

REGISTER_GRADIENT("TensorArrayUnpack", [](const ForwardOp& op) -> Gradients {
  const GradientArray array = AfterWrite(op);
  return {{}, array.Read("Pack", {}, 1), array.flow()};
});

}  // namespace
}  // namespace graphrun::build
