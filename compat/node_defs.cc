#include "compat/node_defs.h"

#include <algorithm>

#include "runtime/graph/names.h"
#include "runtime/registry/list_limit.h"

namespace graphrun::compat {
namespace {

using KnownTypes = std::optional<DataTypeVector>;

// The dtypes of one argument of a node. They are not spelled out, since a few bytes can declare a
// long list, of which each of many readers needs one element.
class ArgView {
 public:
  ArgView(const proto::NodeDef& node, const proto::OpDef& op, const ArgProto& arg)
      : is_ref_(arg.is_ref()) {
    const auto attr = [&](const std::string& name) -> const proto::AttrValue& {
      const proto::AttrValue* value = AttrOrDefault(node, &op, name);
      return value != nullptr ? *value : proto::AttrValue::default_instance();
    };
    if (!arg.type_list_attr().empty()) {
      list_ = &attr(arg.type_list_attr());
      if (list_->has_list()) size_ = list_->list().type_size();
      return;
    }
    type_ = arg.type_attr().empty() ? arg.type() : attr(arg.type_attr()).type();
    if (arg.number_attr().empty()) {
      size_ = 1;
      return;
    }
    const proto::AttrValue& length = attr(arg.number_attr());
    if (length.has_i() && length.i() >= 0 && length.i() <= kMaxListLength) size_ = length.i();
  }

  // Absent where it is not known.
  std::optional<int> size() const { return size_; }

  DataType At(int index) const {
    const auto dtype = static_cast<DataType>(list_ != nullptr ? list_->list().type(index) : type_);
    if (!DataTypeIsValid(dtype)) return DT_INVALID;
    return is_ref_ ? MakeRefType(dtype) : dtype;
  }

  KnownTypes All() const {
    if (!size_) return std::nullopt;
    DataTypeVector types(*size_);
    for (int i = 0; i < *size_; ++i) types[i] = At(i);
    return types;
  }

 private:
  bool is_ref_;
  const proto::AttrValue* list_ = nullptr;
  proto::DataType type_ = proto::DT_INVALID;
  std::optional<int> size_;
};

// The dtype of tensor `index` among those of `args`: DT_INVALID where their number is not known,
// and absent where there are too few.
std::optional<DataType> TypeAmong(const std::vector<ArgView>& args, int index) {
  if (!std::ranges::all_of(args, [](const ArgView& arg) { return arg.size().has_value(); })) {
    return DT_INVALID;
  }
  for (const ArgView& arg : args) {
    if (index < *arg.size()) return arg.At(index);
    index -= *arg.size();
  }
  return std::nullopt;
}

}  // namespace

const proto::AttrValue* AttrOrDefault(const proto::NodeDef& node, const proto::OpDef* op,
                                      std::string_view name) {
  const proto::AttrValue* own = FindAttrEntry(node, name);
  return own != nullptr ? own : FindDefault(op, name);
}

void EraseNodeAttrs(proto::NodeDef& node, const std::set<std::string>& names) {
  EraseAttrEntriesIf(node, [&names](const std::string& key) { return names.contains(key); });
}

int CountDataInputs(const proto::NodeDef& node) {
  return static_cast<int>(std::ranges::find_if(node.input(), IsControlInput) -
                          node.input().begin());
}

std::string_view SourceName(std::string_view input) {
  return IsControlInput(input) ? input.substr(1) : input.substr(0, input.find(':'));
}

KnownTypes ArgTypes(const proto::NodeDef& node, const proto::OpDef& op, const ArgProtos& args) {
  DataTypeVector types;
  for (const ArgProto& arg : args) {
    const KnownTypes more = ArgView(node, op, arg).All();
    if (!more || std::ssize(types) > kMaxListLength) return std::nullopt;
    types.insert(types.end(), more->begin(), more->end());
  }
  return types;
}

Signatures::Signatures(const OpSet& ops, const proto::GraphDef& graph) : ops_(ops) {
  for (const proto::FunctionDef& function : graph.library().function()) {
    functions_.try_emplace(function.signature().name(), &function);
  }
}

const proto::OpDef* Signatures::Find(const std::string& op) const {
  if (const proto::OpDef* def = ops_.Find(op)) return def;
  const proto::FunctionDef* function = FindFunction(op);
  return function != nullptr ? &function->signature() : nullptr;
}

const proto::FunctionDef* Signatures::FindFunction(std::string_view name) const {
  const auto found = functions_.find(std::string(name));
  return found == functions_.end() ? nullptr : found->second;
}

NodeScope::NodeScope(const NodeDefs& nodes, const proto::FunctionDef* function,
                     const Signatures& signatures)
    : nodes_(nodes), function_(function), signatures_(signatures) {
  for (int i = 0; i < nodes.size(); ++i) index_by_name_.try_emplace(nodes[i].name(), i);
  if (function == nullptr) return;
  for (const ArgProto& arg : function->signature().input_arg())
    arguments_.try_emplace(arg.name(), &arg);
}

int NodeScope::IndexOf(std::string_view name) const {
  const auto found = index_by_name_.find(std::string(name));
  return found == index_by_name_.end() ? -1 : found->second;
}

const ArgProto* NodeScope::FindArgument(std::string_view name) const {
  const auto found = arguments_.find(std::string(name));
  return found == arguments_.end() ? nullptr : found->second;
}

bool NodeScope::Has(std::string_view name) const {
  return IndexOf(name) >= 0 || FindArgument(name) != nullptr;
}

std::string NodeScope::Label(const proto::NodeDef& node) const {
  return function_ == nullptr ? node.name()
                              : StrCat(node.name(), "@", function_->signature().name());
}

StatusOr<KnownTypes> NodeScope::TypesOf(std::string_view input) const {
  const TensorName name = ParseTensorName(input);
  const int index = IndexOf(function_ == nullptr ? name.node : SourceName(input));
  const bool picks_one = function_ == nullptr || name.node.size() < input.size();
  std::vector<ArgView> args;
  if (const ArgProto* argument = FindArgument(name.node)) {
    // The caller may override the defaults of the function's attrs.
    args.emplace_back(proto::NodeDef::default_instance(), proto::OpDef::default_instance(),
                      *argument);
  } else if (index < 0) {
    return errors::InvalidArgument("the input '", input, "' names no node");
  } else if (const proto::OpDef* op = SignatureOf(nodes_[index]); op == nullptr) {
    return picks_one ? KnownTypes(DataTypeVector{DT_INVALID}) : KnownTypes();
  } else if (function_ == nullptr) {
    for (const ArgProto& arg : op->output_arg()) args.emplace_back(nodes_[index], *op, arg);
  } else {
    const std::string_view output = name.node.substr(name.node.find(':') + 1);
    const auto arg = std::ranges::find(op->output_arg(), output, &ArgProto::name);
    if (arg == op->output_arg().end()) {
      return errors::InvalidArgument("the input '", input, "' names no output of ", op->name());
    }
    args.emplace_back(nodes_[index], *op, *arg);
  }
  if (!picks_one) return args.front().All();
  if (const auto dtype = TypeAmong(args, name.index)) return KnownTypes(DataTypeVector{*dtype});
  return errors::InvalidArgument("the input '", input, "' names an output that is not there");
}

KnownTypes NodeScope::InputTypes(const proto::NodeDef& node) const {
  DataTypeVector types;
  for (const std::string& input : node.input()) {
    if (IsControlInput(input)) continue;
    const KnownTypes more = TypesOf(input).value_or(std::nullopt);
    if (!more || std::ssize(types) > kMaxListLength) return std::nullopt;
    types.insert(types.end(), more->begin(), more->end());
  }
  return types;
}

std::set<std::string> NodeScope::DanglingColocations(const proto::NodeDef& node) const {
  std::set<std::string> dangling;
  // A body may name the nodes of its caller.
  const proto::AttrValue* groups = function_ == nullptr ? FindAttrEntry(node, "_class") : nullptr;
  if (groups == nullptr) return dangling;
  for (const std::string& group : groups->list().s()) {
    if (group.starts_with(kColocationPrefix) && !Has(group.substr(kColocationPrefix.size())))
      dangling.insert(group);
  }
  return dangling;
}

}  // namespace graphrun::compat
