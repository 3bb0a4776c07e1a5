#include "runtime/graph/saved_gradients.h"

#include <algorithm>

#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/graph/attr_entries.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/saved_variables.h"
#include "runtime/registry/attr_proto.h"

namespace graphrun {
namespace {

constexpr const char* kGradientResultsAttr = "_gradient_results";
constexpr const char* kGradientCapturesAttr = "_gradient_captures";

std::string CaptureAttr(size_t index) { return StrCat("_gradient_capture_", index); }

std::optional<std::vector<int64_t>> IntsIn(const AttrMap& attrs, std::string_view name) {
  const AttrValue* value = attrs.Find(name);
  if (value == nullptr || !value->Is(AttrKind::kInt, /*is_list=*/true)) return std::nullopt;
  return std::vector(value->ints().begin(), value->ints().end());
}

void ReadDescription(const proto::FunctionDef& function, SavedGradient* gradient) {
  const AttrMap attrs = AttrMapFromProto(function.attr(), ConstantFromProto).value_or(AttrMap());
  gradient->results = IntsIn(attrs, kGradientResultsAttr);
  while (const AttrValue* capture = attrs.Find(CaptureAttr(gradient->captures.size()))) {
    gradient->captures.push_back(*capture);
  }
}

// Python returns a value for each input, or just one. A function returns the tensors among those.
std::optional<std::vector<int64_t>> InputsOfResults(const proto::StructuredValue& returned) {
  std::vector<int64_t> inputs;
  const auto add = [&inputs](const proto::StructuredValue& value, int64_t input) {
    const bool is_sparse =
        value.type_spec_value().type_spec_class() == proto::TypeSpecProto::INDEXED_SLICES_SPEC;
    if (is_sparse || value.has_tensor_spec_value()) {
      inputs.insert(inputs.end(), is_sparse ? 3 : 1, input);
      return true;
    }
    return value.has_none_value();
  };
  if (!returned.has_list_value() && !returned.has_tuple_value()) {
    return add(returned, 0) ? std::optional(inputs) : std::nullopt;
  }
  const auto& values =
      (returned.has_list_value() ? returned.list_value() : returned.tuple_value()).values();
  for (int i = 0; i < values.size(); ++i) {
    if (!add(values[i], i)) return std::nullopt;
  }
  return inputs;
}

class CaptureReader {
 public:
  explicit CaptureReader(const GraphFile& file)
      : file_(file), variables_(VariablesOfObjects(file)) {}

  AttrValue OfObject(int id) const {
    const auto& objects = file_.meta_graph()->object_graph_def().nodes();
    if (id < 0 || id >= objects.size()) return {};
    const proto::SavedObject& object = objects[id];
    if (object.has_captured_tensor()) {
      return std::vector{object.captured_tensor().concrete_function(),
                         object.captured_tensor().name()};
    }
    if (object.has_constant()) return ConstantNamed(object.constant().operation());
    const auto variable = variables_.find(id);
    if (variable == variables_.end() || variable->second.name.empty()) return {};
    return variable->second.name;
  }

 private:
  AttrValue ConstantNamed(const std::string& name) const {
    const auto node = std::ranges::find(file_.def().node(), name, &proto::NodeDef::name);
    if (node == file_.def().node().end()) return {};
    const proto::AttrValue* value = FindAttrEntry(*node, "value");
    if (value == nullptr) return {};
    const StatusOr<Constant> constant = file_.MakeConstant(value->tensor());
    return constant.ok() ? AttrValue(*constant) : AttrValue();
  }

  const GraphFile& file_;
  std::map<int, ObjectVariable> variables_;
};

}  // namespace

std::string_view GradientTypeOf(const Node& node) {
  const AttrValue* type = node.attrs().Find(kGradientTypeAttr);
  if (type == nullptr || !type->Is(AttrKind::kString, /*is_list=*/false)) return {};
  if (type->s() == node.op() || FunctionUseOf(*node.info()) == FunctionUse::kCall) return {};
  return type->s();
}

AttrMap SavedGradient::Description() const {
  AttrMap attrs;
  if (results) attrs.Set(kGradientResultsAttr, *results);
  for (size_t i = 0; i < captures.size(); ++i) attrs.Set(CaptureAttr(i), captures[i]);
  return attrs;
}

SavedGradients ReadSavedGradients(const GraphFile& file) {
  const proto::FunctionDefLibrary& library = file.outline().library();
  if (library.registered_gradients().empty()) return {};
  absl::flat_hash_map<std::string_view, SavedGradient> by_function;
  for (const proto::RegisteredGradient& entry : library.registered_gradients()) {
    by_function[entry.gradient_func()].function = entry.gradient_func();
  }
  for (const proto::FunctionDef& function : library.function()) {
    const auto found = by_function.find(function.signature().name());
    if (found != by_function.end()) ReadDescription(function, &found->second);
  }
  if (file.meta_graph() != nullptr) {
    const CaptureReader reader(file);
    for (const auto& entry : file.meta_graph()->object_graph_def().concrete_functions()) {
      const auto found = by_function.find(entry.key());
      if (found == by_function.end()) continue;
      SavedGradient& gradient = found->second;
      gradient.results = InputsOfResults(entry.value().output_signature());
      gradient.captures.clear();
      for (const int id : entry.value().bound_inputs()) {
        gradient.captures.push_back(reader.OfObject(id));
      }
    }
  }
  SavedGradients gradients;
  for (const proto::RegisteredGradient& entry : library.registered_gradients()) {
    const auto known =
        gradients.try_emplace(entry.registered_op_type(), by_function.at(entry.gradient_func()));
    // Two models that share a library may have used one name, which then stands for neither.
    if (known.first->second.function != entry.gradient_func()) known.first->second = {};
  }
  return gradients;
}

std::optional<BoundGradient> BoundGradient::Of(const Node& node) {
  const AttrValue* function = node.attrs().Find(kGradientFunctionAttr);
  if (function == nullptr || !function->Is(AttrKind::kFunc, /*is_list=*/false)) return std::nullopt;
  const auto results = IntsIn(node.attrs(), kGradientResultsAttr);
  const auto captures = IntsIn(node.attrs(), kGradientCapturesAttr);
  const auto is_input = [&node](int64_t index) { return index >= 0 && index < node.num_inputs(); };
  if (!results || !captures || !std::ranges::all_of(*results, is_input) ||
      !std::ranges::all_of(*captures, is_input)) {
    return std::nullopt;
  }
  return BoundGradient{function->func(), *results, *captures};
}

void BoundGradient::WriteTo(AttrMap* attrs) const {
  attrs->Set(kGradientFunctionAttr, function);
  attrs->Set(kGradientResultsAttr, results);
  attrs->Set(kGradientCapturesAttr, captures);
}

}  // namespace graphrun
