// The TFE_ functions.
#include "bindings/c/call_builder.h"
#include "bindings/c/device_list.h"
#include "bindings/c/tensor.h"
#include "runtime/interactive/eager_context.h"
#include "tensorflow/c/eager/c_api.h"

struct TFE_ContextOptions {
  graphrun::SessionConfig config;
};

struct TFE_Context : graphrun::EagerContext {
  using EagerContext::EagerContext;
};

struct TFE_TensorHandle {
  explicit TFE_TensorHandle(graphrun::Tensor value) : tensor(std::move(value)) {}

  graphrun::Tensor tensor;
};

struct TFE_Op : graphrun::c::CallBuilder {
  TFE_Context* context = nullptr;
  std::vector<graphrun::Tensor> inputs;
};

namespace graphrun::c {
namespace {

const Tensor& ValueOf(const TFE_TensorHandle* handle) {
  return Required(handle, "the tensor handle").tensor;
}

int LengthOf(TFE_Op* op, StatusOr<ArgRange> (NodeInfo::*find)(std::string_view) const,
             const char* name) {
  Required(op, "the op").ThrowAnyMistake();
  const NodeInfoPtr node = OrThrow(EagerContext::NodeFor(op->call, op->inputs));
  const ArgRange range = OrThrow(((*node).*find)(TextOf(name)));
  return range.end - range.begin;
}

}  // namespace

extern "C" {

TFE_ContextOptions* TFE_NewContextOptions() {
  return Guard(nullptr, [] { return new TFE_ContextOptions{OrThrow(SessionConfig::Parse(""))}; });
}

void TFE_DeleteContextOptions(TFE_ContextOptions* options) { delete options; }

void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto, size_t length,
                                 TF_Status* status) {
  Guard(status, [&] {
    Required(options, "the options").config = OrThrow(SessionConfig::Parse(BytesOf(proto, length)));
  });
}

void TFE_ContextOptionsSetAsync(TFE_ContextOptions* /*options*/, unsigned char /*enable*/) {}

void TFE_ContextOptionsSetDevicePlacementPolicy(TFE_ContextOptions* /*options*/,
                                                TFE_ContextDevicePlacementPolicy /*policy*/) {}

TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status) {
  return Guard(status, [&] {
    SessionOptions session = Required(options, "the options").config.options;
    session.files.writable = {"/"};  // Each of its ops is the client's own.
    return new TFE_Context(session);
  });
}

void TFE_DeleteContext(TFE_Context* context) { delete context; }

TF_DeviceList* TFE_ContextListDevices(TFE_Context* context, TF_Status* status) {
  return Guard(status, [&] {
    return new TF_DeviceList{DescribeDevices(Required(context, "the context").device())};
  });
}

void TFE_ContextClearCaches(TFE_Context* context) {
  Guard(nullptr, [&] { context->ClearCache(); });
}

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return Guard(status,
               [&] { return new TFE_TensorHandle(Required(tensor, "the tensor").ToTensor()); });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return new TF_Tensor(ValueOf(handle)); });
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return new TFE_TensorHandle(ValueOf(handle)); });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* handle) { delete handle; }

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle) {
  return Guard(nullptr, [&] { return static_cast<TF_DataType>(ValueOf(handle).dtype()); });
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr(-1, status, [&] { return ValueOf(handle).dims(); });
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int axis, TF_Status* status) {
  return GuardOr<int64_t>(-1, status, [&] {
    const Tensor& tensor = ValueOf(handle);
    if (axis >= 0 && axis < tensor.dims()) return tensor.dim_size(axis);
    throw StatusError(errors::InvalidArgument("a tensor ", tensor, " has no axis ", axis));
  });
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status) {
  return GuardOr<int64_t>(-1, status, [&] { return ValueOf(handle).NumElements(); });
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] {
    static const auto* const host = new std::string(DescribeDevices(DeviceKind::kCpu).front().name);
    Required(handle, "the tensor handle");
    return host->c_str();
  });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return TFE_TensorHandleDeviceName(handle, status);
}

TFE_Op* TFE_NewOp(TFE_Context* context, const char* op_type, TF_Status* status) {
  return Guard(status, [&] {
    auto op = std::make_unique<TFE_Op>();
    op->context = &Required(context, "the context");
    op->call.op = TextOf(op_type);
    OrThrow(RequireCallee(op->call.op, nullptr));
    return op.release();
  });
}

void TFE_DeleteOp(TFE_Op* op) { delete op; }

const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status) {
  return Guard(status, [&] { return Required(op, "the op").call.op.c_str(); });
}

TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status) {
  return Guard(status, [&] { return Required(op, "the op").context; });
}

void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status) {
  TFE_OpAddInputList(op, &input, 1, status);
}

void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int num_inputs, TF_Status* status) {
  Guard(status, [&] {
    std::vector<Tensor>& all = Required(op, "the op").inputs;
    for (Tensor& input : Converted(ArrayOf(inputs, num_inputs), ValueOf)) {
      all.push_back(std::move(input));
    }
    op->call.argument_lengths.push_back(num_inputs);
  });
}

void TFE_OpSetAttrString(TFE_Op* op, const char* name, const void* value, size_t length) {
  op->SetAttr(name, nullptr, [&] { return std::string(BytesOf(value, length)); });
}

void TFE_OpSetAttrStringList(TFE_Op* op, const char* name, const void* const* values,
                             const size_t* lengths, int num_values) {
  op->SetAttr(name, nullptr, [&] { return StringsOf(values, lengths, num_values); });
}

void TFE_OpSetAttrInt(TFE_Op* op, const char* name, int64_t value) {
  op->SetAttr<int64_t>(name, value);
}

void TFE_OpSetAttrIntList(TFE_Op* op, const char* name, const int64_t* values, int num_values) {
  op->SetListAttr<int64_t>(name, values, num_values);
}

void TFE_OpSetAttrFloat(TFE_Op* op, const char* name, float value) {
  op->SetAttr<float>(name, value);
}

void TFE_OpSetAttrFloatList(TFE_Op* op, const char* name, const float* values, int num_values) {
  op->SetListAttr<float>(name, values, num_values);
}

void TFE_OpSetAttrBool(TFE_Op* op, const char* name, unsigned char value) {
  op->SetAttr<bool>(name, value);
}

void TFE_OpSetAttrBoolList(TFE_Op* op, const char* name, const unsigned char* values,
                           int num_values) {
  op->SetListAttr<bool>(name, values, num_values);
}

void TFE_OpSetAttrType(TFE_Op* op, const char* name, TF_DataType value) {
  op->SetAttr<DataType>(name, value);
}

void TFE_OpSetAttrTypeList(TFE_Op* op, const char* name, const TF_DataType* values,
                           int num_values) {
  op->SetListAttr<DataType>(name, values, num_values);
}

void TFE_OpSetAttrShape(TFE_Op* op, const char* name, const int64_t* dims, int num_dims,
                        TF_Status* status) {
  op->SetAttr(name, status, [&] { return PartialShapeOf(dims, num_dims); });
}

void TFE_OpSetAttrShapeList(TFE_Op* op, const char* name, const int64_t** dims, const int* num_dims,
                            int num_shapes, TF_Status* status) {
  op->SetAttr(name, status, [&] { return PartialShapesOf(dims, num_dims, num_shapes); });
}

void TFE_OpSetAttrTensor(TFE_Op* op, const char* name, TF_Tensor* value, TF_Status* status) {
  op->SetAttr(name, status, [&] { return ConstantOf(value); });
}

void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* name, const char* /*function*/,
                               size_t /*length*/) {
  op->SetAttr(name, nullptr, []() -> AttrValue {
    throw StatusError(errors::Unimplemented("graphrun runs functions in graphs only"));
  });
}

int TFE_OpGetInputLength(TFE_Op* op, const char* name, TF_Status* status) {
  return GuardOr(-1, status, [&] { return LengthOf(op, &NodeInfo::InputRange, name); });
}

int TFE_OpGetOutputLength(TFE_Op* op, const char* name, TF_Status* status) {
  return GuardOr(-1, status, [&] { return LengthOf(op, &NodeInfo::OutputRange, name); });
}

void TFE_Execute(TFE_Op* op, TFE_TensorHandle** results, int* num_results, TF_Status* status) {
  Guard(status, [&] {
    const int room = std::exchange(Required(num_results, "num_results"), 0);
    std::ranges::fill(ArrayOf(results, room), nullptr);
    Required(op, "the op").ThrowAnyMistake();
    std::vector<Tensor> outputs;
    const Status outcome = op->context->Run(op->call, op->inputs, room, &outputs);
    op->inputs.clear();
    op->call.argument_lengths.clear();
    OrThrow(outcome);
    HandOver(absl::MakeSpan(outputs), results);
    *num_results = static_cast<int>(outputs.size());
  });
}
}
}  // namespace graphrun::c
