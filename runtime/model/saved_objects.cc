#include "runtime/model/saved_objects.h"

#include "runtime/core/tensor_proto.h"
#include "runtime/graph/saved_structure.h"
#include "runtime/model/object_graph.h"

namespace graphrun {
namespace {

// Without its children.
PythonObject PlainObject(const Model& model, int id, const proto::SavedObject& object) {
  if (object.has_variable()) {
    const auto found = model.object_variables.find(id);
    return {.kind = "variable",
            .node = found == model.object_variables.end() ? "" : found->second.node,
            .name = object.variable().name(),
            .is_trainable = object.variable().trainable()};
  }
  if (object.has_function() || object.has_bare_concrete_function()) return {"function"};
  if (object.has_constant()) return {.kind = "constant", .node = object.constant().operation()};
  if (object.has_asset()) return {.kind = "asset", .name = PathOfAsset(model, object)};
  return {object.has_resource() ? "resource" : object.user_object().identifier()};
}

PythonValue::Spec SpecOf(proto::DataType dtype, const proto::TensorShapeProto& shape) {
  return {static_cast<DataType>(dtype),
          PartialShapeFromProto(shape).value_or(PartialTensorShape())};
}

PythonValue PlainValue(const proto::StructuredValue& value);

PythonValue WithItems(PythonValue whole, const proto::StructuredValue& sequence) {
  for (const proto::StructuredValue* item : ItemsOf(sequence)) {
    whole.items.push_back(PlainValue(*item));
  }
  return whole;
}

template <typename Pairs>
PythonValue WithFields(PythonValue whole, const Pairs& fields) {
  for (const proto::StructuredValue::Pair& field : fields) {
    whole.keys.push_back(field.key());
    whole.items.push_back(PlainValue(field.value()));
  }
  return whole;
}

PythonValue PlainComposite(const proto::TypeSpecProto& spec) {
  const char* kind = "composite";
  if (spec.type_spec_class() == proto::TypeSpecProto::SPARSE_TENSOR_SPEC) kind = "sparse";
  if (spec.type_spec_class() == proto::TypeSpecProto::RAGGED_TENSOR_SPEC) kind = "ragged";
  return WithItems({kind, spec.type_spec_class_name()}, spec.type_state());
}

PythonValue PlainConstant(const proto::TensorProto& encoded) {
  const StatusOr<Tensor> tensor = TensorFromProto(encoded);
  if (tensor.ok()) return {"constant", *tensor};
  return {"composite", std::string("constant that cannot be read")};
}

// The parser limits the depth.
PythonValue PlainValue(const proto::StructuredValue& value) {
  if (value.has_bool_value()) return {.contents = value.bool_value()};
  if (value.has_int64_value()) return {.contents = int64_t{value.int64_value()}};
  if (value.has_float64_value()) return {.contents = value.float64_value()};
  if (value.has_string_value()) return {.contents = value.string_value()};
  if (value.has_tensor_value()) return PlainConstant(value.tensor_value());
  if (value.has_numpy_value()) return PlainConstant(value.numpy_value());
  if (value.has_tensor_dtype_value()) return {"dtype", SpecOf(value.tensor_dtype_value(), {})};
  if (value.has_tensor_shape_value()) {
    return {"shape", SpecOf(proto::DT_INVALID, value.tensor_shape_value())};
  }
  if (value.has_tensor_spec_value() || value.has_bounded_tensor_spec_value()) {
    const proto::StructuredValue::TensorSpec& spec = value.has_tensor_spec_value()
                                                         ? value.tensor_spec_value()
                                                         : value.bounded_tensor_spec_value();
    return {"tensor", SpecOf(spec.dtype(), spec.shape())};
  }
  if (value.has_type_spec_value()) return PlainComposite(value.type_spec_value());
  if (value.has_list_value()) return WithItems({"list"}, value);
  if (value.has_tuple_value()) return WithItems({"tuple"}, value);
  if (value.has_dict_value()) return WithFields({"dict"}, value.dict_value().fields());
  if (!value.has_named_tuple_value()) return {};
  return WithFields({"namedtuple", value.named_tuple_value().name()},
                    value.named_tuple_value().values());
}

}  // namespace

std::vector<PythonObject> ListPythonObjects(const Model& model) {
  const ObjectGraph objects(model);
  std::vector<PythonObject> listed;
  for (int id = 0; id < objects.size(); ++id) {
    PythonObject& object = listed.emplace_back(PlainObject(model, id, objects.Object(id)));
    for (const proto::SavedObject::Reference& child : objects.Object(id).children()) {
      if (child.node_id() < 0 || child.node_id() >= objects.size()) continue;
      object.children.emplace_back(child.local_name(), child.node_id());
    }
  }
  return listed;
}

PythonFunction DescribePythonFunction(const Model& model, int object) {
  const ObjectGraph objects(model);
  const proto::SavedObject& saved = objects.Object(object);
  const proto::SavedObject::BareFunction& bare = saved.bare_concrete_function();
  const proto::FunctionSpec& spec =
      saved.has_function() ? saved.function().function_spec() : bare.function_spec();
  PythonFunction function{
      .parameters = PlainValue(spec.fullargspec()),
      .is_method = spec.is_method(),
      .is_concrete = saved.has_bare_concrete_function(),
      .keywords = {bare.argument_keywords().begin(), bare.argument_keywords().end()}};
  for (const FunctionTrace& trace : objects.TracesOf(saved)) {
    function.traces.push_back({PlainValue(trace.saved->canonicalized_input_signature()),
                               PlainValue(trace.saved->output_signature())});
  }
  return function;
}

}  // namespace graphrun
