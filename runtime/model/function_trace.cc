#include "runtime/model/function_trace.h"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/core/tensor_proto.h"
#include "runtime/graph/saved_structure.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

using Structure = proto::StructuredValue;

// What a trace was given for one of the function's parameters.
struct Parameter {
  std::string name;
  const Structure* value;
  const Structure* default_value;  // Null where there is none.
};

// Of Python's inspect.FullArgSpec.
const Structure& FieldOfArgSpec(const proto::FunctionSpec& spec, std::string_view key) {
  const auto& fields = spec.fullargspec().named_tuple_value().values();
  const auto found = std::ranges::find(fields, key, &Structure::Pair::key);
  return found == fields.end() ? Structure::default_instance() : found->value();
}

// In the order in which the trace takes them: by position, and then the keywords, sorted.
std::vector<Parameter> ParametersOf(const FunctionTrace& trace) {
  const std::vector<const Structure*> given = ItemsOf(trace.saved->canonicalized_input_signature());
  if (given.size() != 2) return {};
  std::vector<const Structure*> names = ItemsOf(FieldOfArgSpec(*trace.spec, "args"));
  if (trace.spec->is_method() && !names.empty()) names.erase(names.begin());

  std::map<std::string, const Structure*> defaults;
  const std::vector<const Structure*> last = ItemsOf(FieldOfArgSpec(*trace.spec, "defaults"));
  for (size_t i = 1; i <= std::min(last.size(), names.size()); ++i) {
    defaults[names[names.size() - i]->string_value()] = last[last.size() - i];
  }
  for (const auto& field : FieldOfArgSpec(*trace.spec, "kwonlydefaults").dict_value().fields()) {
    defaults[field.key()] = &field.value();
  }

  std::vector<Parameter> parameters;
  for (const Structure* value : ItemsOf(*given[0])) {
    const size_t position = parameters.size();
    const std::string name =
        position < names.size() ? names[position]->string_value() : StrCat("args_", position);
    parameters.push_back({name, value, defaults[name]});
  }
  std::map<std::string, const Structure*> keywords;
  for (const auto& field : given[1]->dict_value().fields()) keywords[field.key()] = &field.value();
  for (const auto& [name, value] : keywords) parameters.push_back({name, value, defaults[name]});
  return parameters;
}

// As Python writes it. Absent for anything but a plain value.
std::optional<std::string> PythonLiteral(const Structure& value) {
  if (value.has_none_value()) return "None";
  if (value.has_bool_value()) return value.bool_value() ? "True" : "False";
  if (value.has_int64_value()) return StrCat(value.int64_value());
  if (value.has_float64_value()) return StrCat(value.float64_value());
  if (value.has_string_value()) return StrCat("'", value.string_value(), "'");
  return std::nullopt;
}

std::optional<Tensor> DefaultAsTensor(const Structure& value, DataType dtype) {
  if (value.has_tensor_value() || value.has_numpy_value()) {
    const StatusOr<Tensor> tensor =
        TensorFromProto(value.has_tensor_value() ? value.tensor_value() : value.numpy_value());
    return tensor.ok() && tensor->dtype() == dtype ? std::optional(*tensor) : std::nullopt;
  }
  if (value.has_string_value() && dtype == DT_STRING) return Tensor::Scalar(value.string_value());
  std::optional<long double> number;
  if (value.has_bool_value()) number = value.bool_value();
  if (value.has_int64_value()) number = value.int64_value();
  if (value.has_float64_value()) number = value.float64_value();
  if (!number || !HoldsNumbers(dtype)) return std::nullopt;
  Tensor scalar(dtype, {});
  return SetNumber(scalar, 0, *number) ? std::optional(scalar) : std::nullopt;
}

// Where the structure does not fit the function, or two paths are alike, the function's own names
// serve.
std::vector<Signature::Argument> ArgumentsOf(const std::vector<SavedTensor>& tensors,
                                             absl::Span<const ArgDef> declared) {
  std::set<std::string_view> paths;
  for (const SavedTensor& tensor : tensors) paths.insert(tensor.path);
  const bool fits = tensors.size() == declared.size() && paths.size() == declared.size();
  std::vector<Signature::Argument> arguments;
  for (size_t i = 0; i < declared.size(); ++i) {
    arguments.push_back({.key = fits ? tensors[i].path : declared[i].name,
                         .dtype = declared[i].type,
                         .shape = fits ? tensors[i].shape : PartialTensorShape()});
  }
  return arguments;
}

std::vector<Signature::Argument> InputsOf(std::vector<Parameter> parameters,
                                          absl::Span<const ArgDef> declared) {
  std::erase_if(parameters, [](const Parameter& p) { return TensorsWithin(*p.value).empty(); });
  // The keys of an only dict stand alone, as Keras's named inputs do in a signature.
  if (parameters.size() == 1 && parameters[0].value->has_dict_value()) parameters[0].name.clear();
  std::vector<SavedTensor> tensors;
  std::map<std::string, const Structure*> defaults;
  for (const Parameter& parameter : parameters) {
    std::ranges::move(TensorsWithin(*parameter.value, parameter.name), std::back_inserter(tensors));
    defaults[parameter.name] = parameter.default_value;
  }
  std::vector<Signature::Argument> inputs = ArgumentsOf(tensors, declared);
  for (Signature::Argument& input : inputs) {
    const Structure* value = defaults[input.key];
    if (value == nullptr) continue;
    std::optional<Tensor> tensor = DefaultAsTensor(*value, input.dtype);
    if (tensor && input.shape.IsCompatibleWith(tensor->shape())) input.default_value = tensor;
  }
  return inputs;
}

// As in a signature, results without a name are "output_0", "output_1" and so on.
std::vector<SavedTensor> ResultsOf(const Structure& returned) {
  if (returned.has_dict_value() || returned.has_named_tuple_value()) return TensorsWithin(returned);
  if (!returned.has_list_value() && !returned.has_tuple_value()) {
    return TensorsWithin(returned, "output_0");
  }
  std::vector<SavedTensor> tensors = TensorsWithin(returned);
  for (SavedTensor& tensor : tensors) tensor.path.insert(0, "output_");
  return tensors;
}

}  // namespace

int CountUnusualArguments(const FunctionTrace& trace) {
  return static_cast<int>(std::ranges::count_if(ParametersOf(trace), [](const Parameter& p) {
    const std::optional<std::string> literal = PythonLiteral(*p.value);
    if (!literal) return false;
    const bool has_default = p.default_value != nullptr && !p.default_value->has_none_value();
    return has_default ? literal != PythonLiteral(*p.default_value) : p.value->bool_value();
  }));
}

StatusOr<Signature> SignatureOfTrace(const FunctionTrace& trace, const OpDef& def) {
  const int64_t num_given = std::ssize(def.inputs) - trace.saved->bound_inputs_size();
  if (num_given < 0) {
    return errors::InvalidArgument("it captures more tensors than '", trace.function, "' takes");
  }
  const std::vector<Parameter> parameters = ParametersOf(trace);
  Signature signature{
      .inputs = InputsOf(parameters, absl::MakeSpan(def.inputs).first(num_given)),
      .outputs = ArgumentsOf(ResultsOf(trace.saved->output_signature()), def.outputs),
      .is_function = true};
  for (const Parameter& parameter : parameters) {
    const std::optional<std::string> literal = PythonLiteral(*parameter.value);
    if (literal) signature.fixed_arguments.push_back(StrCat(parameter.name, "=", *literal));
  }
  return signature;
}

}  // namespace graphrun
