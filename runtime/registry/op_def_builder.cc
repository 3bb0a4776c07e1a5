#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "runtime/registry/op.h"
#include "runtime/registry/op_spec.h"

namespace graphrun {
namespace {

// The letters of OpDefBuilder::specs_.
enum SpecKind : char {
  kAttrSpec = 'A',
  kInputSpec = 'I',
  kOutputSpec = 'O',
  kDocText = 'D',
  kMovedInput = 'M',
  kDeprecation = 'X',
  kStatefulFlag = 's',
  kCommutativeFlag = 'c',
  kAggregateFlag = 'a',
  kUninitializedFlag = 'u',
  kInternalFlag = 'i',
};

// CamelCase pieces joined by '>', as in "Addons>GatherTree". Internal ops start with '_'.
bool IsValidOpName(std::string_view name) {
  if (name.starts_with('_')) return true;
  bool at_start = true;
  for (const char c : name) {
    const bool fits =
        at_start ? absl::ascii_isupper(c) : absl::ascii_isalnum(c) || c == '_' || c == '>';
    if (!fits) return false;
    at_start = c == '>';
  }
  return !at_start;
}

Status InSpec(const absl::Status& status, std::string_view method, std::string_view spec) {
  return errors::WithContext(status, method, "(\"", spec, "\")");
}

// A list of tensors has at least one unless its attr says otherwise.
void SetDefaultMinimum(const ArgDef& arg, OpDef* op) {
  for (AttrDef& attr : op->attrs) {
    const bool gives_length = attr.name == arg.number_attr || attr.name == arg.type_list_attr;
    if (gives_length && !attr.minimum) attr.minimum = 1;
  }
}

}  // namespace

OpDefBuilder::OpDefBuilder(std::string_view name, const char* file, int line)
    : name_(name), file_(file), line_(line) {}

// Out of line, so that each registration is a few calls rather than pages of inlined code.
OpDefBuilder::OpDefBuilder(const OpDefBuilder&) = default;
OpDefBuilder::~OpDefBuilder() = default;

OpDefBuilder& OpDefBuilder::AddSpec(char kind, std::string_view spec) {
  constexpr size_t kRoomForMostOps = 512;
  specs_.reserve(kRoomForMostOps);
  specs_.append(1, kind).append(spec.substr(0, spec.find('\0'))).push_back('\0');
  return *this;
}

std::vector<std::string> OpDefBuilder::SpecsOf(char kind) const {
  std::vector<std::string> specs;
  for (size_t at = 0; at < specs_.size(); at = specs_.find('\0', at) + 1) {
    if (specs_[at] == kind) specs.emplace_back(&specs_[at + 1]);
  }
  return specs;
}

OpDefBuilder& OpDefBuilder::Attr(std::string_view spec) { return AddSpec(kAttrSpec, spec); }
OpDefBuilder& OpDefBuilder::Input(std::string_view spec) { return AddSpec(kInputSpec, spec); }
OpDefBuilder& OpDefBuilder::Output(std::string_view spec) { return AddSpec(kOutputSpec, spec); }

OpDefBuilder& OpDefBuilder::Doc(std::string_view text) { return AddSpec(kDocText, text); }

OpDefBuilder& OpDefBuilder::SetShapeFn(OpShapeInferenceFn shape_fn) {
  shape_fn_ = std::move(shape_fn);
  return *this;
}

OpDefBuilder& OpDefBuilder::SetShapeFn(Status (*shape_fn)(shape_inference::InferenceContext*)) {
  shape_fn_ = shape_fn;
  return *this;
}

OpDefBuilder& OpDefBuilder::SetIsStateful() { return AddSpec(kStatefulFlag, ""); }

OpDefBuilder& OpDefBuilder::SetIsCommutative() { return AddSpec(kCommutativeFlag, ""); }

OpDefBuilder& OpDefBuilder::SetIsAggregate() { return AddSpec(kAggregateFlag, ""); }

OpDefBuilder& OpDefBuilder::SetAllowsUninitializedInput() {
  return AddSpec(kUninitializedFlag, "");
}

OpDefBuilder& OpDefBuilder::SetIsInternal() { return AddSpec(kInternalFlag, ""); }

OpDefBuilder& OpDefBuilder::Deprecated(int version, std::string_view explanation) {
  deprecation_version_ = version;
  return AddSpec(kDeprecation, explanation);
}

OpDefBuilder& OpDefBuilder::MovesElementsOf(std::string_view name) {
  return AddSpec(kMovedInput, name);
}

OpDefBuilder& OpDefBuilder::Trait(std::any trait) {
  traits_.push_back(std::move(trait));
  return *this;
}

std::string OpDefBuilder::DebugString() const {
  if (file_ == nullptr) return StrCat("op '", name(), "'");
  return StrCat("op '", name(), "' (", file_, ":", line_, ")");
}

StatusOr<RegisteredOp> OpDefBuilder::Finalize() const {
  const auto has = [this](SpecKind kind) { return !SpecsOf(kind).empty(); };
  RegisteredOp op{.def = {.name = name_,
                          .is_stateful = has(kStatefulFlag),
                          .is_commutative = has(kCommutativeFlag),
                          .is_aggregate = has(kAggregateFlag),
                          .allows_uninitialized_input = has(kUninitializedFlag)},
                  .shape_fn = shape_fn_,
                  .is_internal = has(kInternalFlag)};
  if (has(kMovedInput)) op.moved_input = SpecsOf(kMovedInput).back();
  if (has(kDeprecation)) op.def.deprecation = {deprecation_version_, SpecsOf(kDeprecation).back()};
  for (const std::any& trait : traits_) op.traits.emplace_back(trait.type().hash_code(), trait);
  if (const Status status = ParseSpecs(&op); !status.ok()) {
    return errors::WithContext(status, *this);
  }
  return op;
}

Status OpDefBuilder::ParseSpecs(RegisteredOp* op) const {
  OpDef& def = op->def;
  if (!IsValidOpName(def.name)) return errors::InvalidArgument("an op's name must be CamelCase");

  std::set<std::string> names;
  const auto add = [&names](auto parsed, auto* list) -> Status {
    TF_RETURN_IF_ERROR(parsed.status());
    if (!names.insert(parsed->name).second) {
      return errors::InvalidArgument("the name '", parsed->name, "' is used twice");
    }
    list->push_back(*std::move(parsed));
    return OkStatus();
  };
  const std::vector<std::string> attr_specs = SpecsOf(kAttrSpec);
  for (const std::string& spec : attr_specs) {
    TF_RETURN_IF_ERROR(InSpec(add(ParseAttrSpec(spec), &def.attrs), "Attr", spec));
  }
  for (const std::string& spec : SpecsOf(kInputSpec)) {
    TF_RETURN_IF_ERROR(InSpec(add(ParseArgSpec(spec, def), &def.inputs), "Input", spec));
    SetDefaultMinimum(def.inputs.back(), &def);
  }
  for (const std::string& spec : SpecsOf(kOutputSpec)) {
    TF_RETURN_IF_ERROR(InSpec(add(ParseArgSpec(spec, def), &def.outputs), "Output", spec));
    SetDefaultMinimum(def.outputs.back(), &def);
  }
  for (size_t i = 0; i < def.attrs.size(); ++i) {
    const AttrDef& attr = def.attrs[i];
    if (!attr.default_value) continue;
    const Status valid = errors::WithContext(attr.Validate(*attr.default_value), "the default");
    TF_RETURN_IF_ERROR(InSpec(valid, "Attr", attr_specs[i]));
  }

  const auto is_moved = [op](const ArgDef& arg) { return arg.name == op->moved_input; };
  if (!op->moved_input.empty() && std::none_of(def.inputs.begin(), def.inputs.end(), is_moved)) {
    return InSpec(errors::InvalidArgument("there is no such input"), "MovesElementsOf",
                  op->moved_input);
  }
  // A handle stands for state, whatever the op does with it.
  const auto is_handle = [](const ArgDef& arg) { return arg.type == DT_RESOURCE; };
  def.is_stateful |= std::any_of(def.inputs.begin(), def.inputs.end(), is_handle) ||
                     std::any_of(def.outputs.begin(), def.outputs.end(), is_handle);
  if (const auto docs = SpecsOf(kDocText); !docs.empty()) ApplyDoc(docs.back(), &def);
  return OkStatus();
}

}  // namespace graphrun
