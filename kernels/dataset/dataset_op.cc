#include "kernels/dataset/dataset_op.h"

#include "absl/algorithm/container.h"
#include "runtime/core/limit_errors.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun::datasets {
namespace {

StatusOr<std::shared_ptr<const NameAttrList>> LoadFunction(const FunctionHost* host,
                                                           const NameAttrList& function) {
  if (host == nullptr)
    return errors::FailedPrecondition("a function can only run within a session");
  TF_ASSIGN_OR_RETURN(NameAttrList loaded, host->Load(function));
  return std::make_shared<const NameAttrList>(std::move(loaded));
}

}  // namespace

DatasetKernelBase::DatasetKernelBase(OpKernelConstruction* context)
    : OpKernel(context),
      shared_node_(context->node()),
      resources_(EnvironmentOf(context).resources),
      host_(EnvironmentOf(context).functions) {
  for (const AttrDef& attr : node().registration->def.attrs) {
    if (attr.kind != AttrKind::kFunc) continue;
    functions_.emplace_back(attr.name, LoadFunction(host_, node().attrs.at(attr.name).func()));
  }
}

Pull OpCall::NewPull() const {
  return {StepOf(context_).run(), kernel_.host_, &context_->env()->access()};
}

bool OpCall::HasInput(std::string_view name) const {
  return absl::c_any_of(node()->registration->def.inputs,
                        [name](const ArgDef& input) { return input.name == name; });
}

bool OpCall::HasAttr(std::string_view name) const {
  return node()->registration->def.FindAttr(name) != nullptr;
}

ArgRange OpCall::RangeOf(std::string_view name) const { return node()->InputRange(name).value(); }

Element OpCall::OpaqueInputs() const {
  Element inputs;
  for (int i = 0; i < context_->num_inputs(); ++i) {
    const Tensor& input = context_->input(i);
    if (HoldsTensors(input.dtype())) inputs.push_back(OrThrow(Kept(input)));
  }
  return inputs;
}

const Tensor& OpCall::tensor(std::string_view name) const {
  return context_->input(RangeOf(name).begin);
}

StatusOr<Element> OpCall::Tensors(std::string_view name) const {
  const ArgRange range = RangeOf(name);
  Element tensors;
  for (int i = range.begin; i < range.end; ++i) {
    TF_ASSIGN_OR_RETURN(tensors.emplace_back(), Kept(context_->input(i)));
  }
  return tensors;
}

StatusOr<const Tensor*> OpCall::Scalar(std::string_view name) const {
  const Tensor& value = tensor(name);
  if (value.dims() == 0) return &value;
  return errors::InvalidArgument(name, " must be a scalar, found shape ", value.shape());
}

StatusOr<int64_t> OpCall::Integer(std::string_view name, int64_t least) const {
  TF_ASSIGN_OR_RETURN(const Tensor* scalar, Scalar(name));
  const int64_t value = IntegerValues(*scalar).front();
  if (value >= least) return value;
  return errors::InvalidArgument(name, " must be at least ", least, ", found ", value);
}

StatusOr<std::string> OpCall::Text(std::string_view name) const {
  TF_ASSIGN_OR_RETURN(const Tensor* scalar, Scalar(name));
  return *scalar->data<tstring>();
}

StatusOr<bool> OpCall::Flag(std::string_view name, bool otherwise) const {
  if (!HasInput(name)) return HasAttr(name) ? attr(name).b() : otherwise;
  TF_ASSIGN_OR_RETURN(const Tensor* scalar, Scalar(name));
  return *scalar->data<bool>();
}

Status OpCall::CheckTunable(std::string_view name) const {
  if (!HasInput(name)) return OkStatus();
  TF_ASSIGN_OR_RETURN(const int64_t value, Integer(name));
  if (value > 0 || value == kAutotune) return OkStatus();
  return errors::InvalidArgument(name, " must be positive or -1, found ", value);
}

StatusOr<DatasetPtr> OpCall::Input(std::string_view name) {
  TF_ASSIGN_OR_RETURN(const std::vector<DatasetPtr> inputs, Inputs(name));
  return inputs.front();
}

StatusOr<std::vector<DatasetPtr>> OpCall::Inputs(std::string_view name) {
  const ArgRange range = RangeOf(name);
  std::vector<DatasetPtr> inputs;
  for (int i = range.begin; i < range.end; ++i) {
    TF_ASSIGN_OR_RETURN(inputs.emplace_back(), DatasetIn(context_->input(i)));
    stages_ += inputs.back()->stages;
  }
  // Sixty datasets that each read the one before twice would start iterators without end.
  if (stages_ > GetLimit(Limit::kNodes))
    return LimitExceeded(Limit::kNodes, "the dataset is made of too many others");
  return inputs;
}

StatusOr<ElementFunction> OpCall::Function(std::string_view name, std::string_view captured) const {
  const auto entry = absl::c_find_if(kernel_.functions_,
                                     [name](const auto& known) { return known.first == name; });
  TF_ASSIGN_OR_RETURN(auto function, entry->second);
  TF_ASSIGN_OR_RETURN(Element tensors, captured.empty() ? Element() : Tensors(captured));
  return ElementFunction(std::move(function), std::move(tensors));
}

StatusOr<ElementFunction> OpCall::Function(std::string_view name, std::string_view captured,
                                           DataTypeSlice results) const {
  TF_ASSIGN_OR_RETURN(ElementFunction function, Function(name, captured));
  TF_RETURN_IF_ERROR(function.ExpectResults(results));
  return function;
}

ElementSpec OpCall::SpecOf(DataTypeSlice types) const {
  return {{types.begin(), types.end()}, attr("output_shapes").shapes()};
}

Status OpCall::Return(Element element) const {
  TF_RETURN_IF_ERROR(DeclaredSpec().Check(element));
  for (int i = 0; i < context_->num_outputs(); ++i) context_->set_output(i, std::move(element[i]));
  return OkStatus();
}

void OpCall::ReturnHandle(std::shared_ptr<Resource> resource) const {
  context_->set_output(0, MakeHandle(std::move(resource), "", node()->name));
  // The resource ends with its last handle, so the deleter has nothing to do.
  if (context_->num_outputs() > 1) context_->set_output(1, Tensor(DT_VARIANT, {}));
}

void OpCall::Finish(StatusOr<DatasetPtr> dataset) const {
  OP_REQUIRES(context_, dataset.ok(), dataset.status());
  context_->set_output(0, AsTensor(*std::move(dataset)));
}

bool RegisterDatasetKernel(KernelFactory factory, std::initializer_list<const char*> ops) {
  for (const char* op : ops) KernelDefBuilder(op).Device(DEVICE_CPU).Register(factory);
  return true;
}

}  // namespace graphrun::datasets
