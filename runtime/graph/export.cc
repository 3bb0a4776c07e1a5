#include "runtime/graph/export.h"

#include <climits>
#include <deque>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/exceptions.h"
#include "runtime/graph/export_attr.h"
#include "runtime/graph/export_parts.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/names.h"
#include "runtime/registry/strict_maximum.h"

namespace graphrun {
namespace {

// A function can call itself with ever new attrs.
constexpr size_t kMaxFunctions = 1 << 16;

proto::DataType Encoded(DataType dtype) { return static_cast<proto::DataType>(dtype); }

// How the nodes of one graph, or of one function, refer to each other.
class Spelling {
 public:
  explicit Spelling(const Graph& graph) : graph_(graph) {}

  explicit Spelling(const CallGraph& body) : graph_(body.graph), is_function_(true) {
    // An argument's name must be in lower case, which that of its feed need not be.
    for (size_t i = 0; i < body.feed_types.size(); ++i) {
      std::string& name = arguments_.emplace_back(StrCat("argument_", i));
      while (graph_.NodeNamed(name) != nullptr) name += '_';
    }
  }

  const std::string& Argument(size_t index) const { return arguments_.at(index); }

  const std::string& Of(const Node& node) const {
    return FeedIndex(node) >= 0 ? Argument(FeedIndex(node)) : node.name();
  }

  std::string Of(Output tensor) const {
    const Node& node = *tensor.node;
    if (!is_function_) return tensor.index == 0 ? node.name() : tensor.name();
    if (FeedIndex(node) >= 0) return Of(node);
    for (const ArgDef& arg : node.info()->registration->def.outputs) {
      const ArgRange range = node.info()->OutputRange(arg.name).value();
      if (tensor.index >= range.end) continue;
      return StrCat(node.name(), ":", arg.name, ":", tensor.index - range.begin);
    }
    ThrowLogicError(StrCat(node, " has no output ", tensor.index));
  }

  // A `_class` attr, without the nodes that are not there. TensorFlow would refuse those.
  AttrValue Colocation(const AttrValue& groups) const {
    if (!groups.Is(AttrKind::kString, true)) return groups;
    std::vector<std::string> kept;
    for (const std::string& group : groups.strings()) {
      const Node* node = graph_.NodeNamed(
          std::string_view(group).substr(std::min(group.size(), kColocationPrefix.size())));
      if (!group.starts_with(kColocationPrefix) || (node != nullptr && FeedIndex(*node) < 0))
        kept.push_back(group);
    }
    return kept;
  }

 private:
  const Graph& graph_;
  bool is_function_ = false;
  std::vector<std::string> arguments_;
};

class Exporter {
 public:
  Exporter(const Graph& graph, const ExportOptions& options) : graph_(graph), options_(options) {}

  StatusOr<std::string> Export() && {
    def_.mutable_versions()->set_producer(graph_.producer_version());
    if (!options_.is_bare && graph_.functions() != nullptr) {
      TF_RETURN_IF_ERROR(graph_.functions()->CopyDefinitions(def_.mutable_library()));
      for (const proto::FunctionDef& function : def_.library().function()) {
        function_names_.insert(function.signature().name());
      }
    }
    const Spelling spelling(graph_);
    for (const Node* node : graph_.nodes()) {
      // A file may have an unknown op of that name.
      if (node->op() == "_Results" && node->is_known()) continue;
      // A node that was inlined from a function may have any name.
      if (!IsValidNodeName(node->name())) {
        return errors::InvalidArgument(
            *node, " cannot be saved: expected a name of letters, digits and _./->");
      }
      TF_RETURN_IF_ERROR(EncodeNode(*node, spelling, def_.add_node()));
    }
    TF_RETURN_IF_ERROR(EncodeFunctions());
    if (def_.ByteSizeLong() > INT_MAX) {
      return errors::ResourceExhausted("the graph takes ", def_.ByteSizeLong(),
                                       " bytes, but a GraphDef holds at most 2 GB");
    }
    return def_.SerializeAsString();
  }

  Status ExportNode(const Node& node, proto::NodeDef* out) && {
    return EncodeNode(node, Spelling(graph_), out);
  }

  Status ExportFunction(const NameAttrList& function, proto::FunctionDefLibrary* out) && {
    function_names_.insert(function.name);
    functions_.push_back({function.name, function.body});
    TF_RETURN_IF_ERROR(EncodeFunctions());
    out->Swap(def_.mutable_library());
    return OkStatus();
  }

 private:
  struct Function {
    std::string name;
    std::shared_ptr<const CallGraph> body;
  };

  Status EncodeNode(const Node& node, const Spelling& spelling, proto::NodeDef* out) {
    out->set_name(node.name());
    out->set_op(node.op());
    if (!options_.is_bare) out->set_device(node.requested_device());
    for (const Output input : node.inputs()) out->add_input(spelling.Of(input));
    for (const Node* input : node.control_inputs()) out->add_input("^" + spelling.Of(*input));
    AttrMap attrs = node.attrs();
    if (const AttrValue* groups = attrs.Find("_class"))
      attrs.Set("_class", spelling.Colocation(*groups));
    return errors::WithContext(EncodeAttrs(attrs, out->mutable_attr()), node);
  }

  Status EncodeAttrs(const AttrMap& attrs,
                     google::protobuf::RepeatedPtrField<proto::AttrEntry>* out) {
    const auto encode_function = [this](const NameAttrList& function,
                                        proto::NameAttrList* encoded) {
      return EncodeReference(function, encoded);
    };
    for (const auto& [name, value] : attrs) {
      const bool is_dispensable = name.starts_with('_') && name != "_kernel" &&
                                  name != kStrictMaximumAttr && !BoundGradient::IsHeldIn(name);
      if (options_.is_bare && is_dispensable) continue;
      proto::AttrEntry* entry = out->Add();
      entry->set_key(name);
      const Status status = AttrValueToProto(value, encode_function, entry->mutable_value());
      TF_RETURN_IF_ERROR(errors::WithContext(status, "attr '", name, "'"));
    }
    return OkStatus();
  }

  Status EncodeReference(const NameAttrList& function, proto::NameAttrList* out) {
    // SymbolicGradient may name an op.
    if (function.body == nullptr &&
        (!options_.is_bare || FindOp(function.name).value_or(nullptr) != nullptr)) {
      out->set_name(function.name);
      return EncodeAttrs(function.attrs, out->mutable_attr());
    }
    TF_ASSIGN_OR_RETURN(std::shared_ptr<const CallGraph> body,
                        BodyOf(function, graph_.functions()));
    const auto [entry, is_new] = function_of_.try_emplace(body.get(), functions_.size());
    if (is_new) {
      if (functions_.size() == kMaxFunctions) {
        return errors::ResourceExhausted("the graph has more than ", kMaxFunctions, " functions");
      }
      std::string name = function.name;
      std::replace_if(
          name.begin(), name.end(), [](char c) { return !absl::ascii_isalnum(c); }, '_');
      while (!function_names_.insert(name).second) StrAppend(&name, "_", functions_.size());
      functions_.push_back({std::move(name), std::move(body)});
    }
    out->set_name(functions_[entry->second].name);
    if (is_new && function.body == nullptr) undeclared_.emplace_back(out->name(), function);
    return OkStatus();
  }

  // Keeps the gradient that the library declares for a function that is now called `name`. One that
  // cannot be written is still named, so that asking for it is an error.
  Status DeclareGradient(const std::string& name, const NameAttrList& original) {
    const NameAttrList gradient{graph_.functions()->GradientOf(original.name), original.attrs};
    if (gradient.name.empty()) return OkStatus();
    proto::NameAttrList encoded;
    encoded.set_name(gradient.name);
    if (IsFullyKnown(gradient, graph_.functions())) {
      TF_RETURN_IF_ERROR(EncodeReference(gradient, &encoded));
    }
    proto::GradientDef* link = def_.mutable_library()->add_gradient();
    link->set_function_name(name);
    link->set_gradient_func(encoded.name());
    return OkStatus();
  }

  Status EncodeFunctions() {
    // Encoding one may add more.
    for (size_t i = 0; i < functions_.size(); ++i) {
      const Function& function = functions_[i];
      TF_RETURN_IF_ERROR(
          errors::WithContext(EncodeFunction(function, def_.mutable_library()->add_function()),
                              "function '", function.name, "'"));
      for (; !undeclared_.empty(); undeclared_.pop_front()) {
        TF_RETURN_IF_ERROR(DeclareGradient(undeclared_.front().first, undeclared_.front().second));
      }
    }
    return OkStatus();
  }

  Status EncodeFunction(const Function& function, proto::FunctionDef* out) {
    const CallGraph& body = *function.body;
    const Spelling spelling(body);
    proto::OpDef* signature = out->mutable_signature();
    signature->set_name(function.name);
    for (const Node* node : body.graph.nodes()) {
      if (node == body.results || FeedIndex(*node) >= 0) continue;
      if (!node->is_known()) return errors::Unimplemented("unknown op ", node->op());
      if (node->info()->registration->def.is_stateful) signature->set_is_stateful(true);
    }
    for (const Node* node : body.graph.nodes()) {
      if (node == body.results || FeedIndex(*node) >= 0) continue;
      TF_RETURN_IF_ERROR(EncodeNode(*node, spelling, out->add_node_def()));
    }
    const auto declare = [](proto::OpDef::ArgDef* arg, const std::string& name, DataType dtype) {
      arg->set_name(name);
      arg->set_type(Encoded(dtype));
    };
    const auto bind = [](proto::FunctionDef::Result* result, const std::string& name,
                         const std::string& value) {
      result->set_key(name);
      result->set_value(value);
    };
    for (size_t i = 0; i < body.feed_types.size(); ++i) {
      declare(signature->add_input_arg(), spelling.Argument(i), body.feed_types[i]);
    }
    for (int i = 0; i < body.results->num_inputs(); ++i) {
      const std::string name = StrCat("result_", i);
      declare(signature->add_output_arg(), name, body.result_types()[i]);
      bind(out->add_ret(), name, spelling.Of(body.results->input(i)));
    }
    for (const Node* target : body.results->control_inputs()) {
      if (FeedIndex(*target) >= 0) continue;
      signature->add_control_output(target->name());
      bind(out->add_control_ret(), target->name(), target->name());
    }
    return OkStatus();
  }

  const Graph& graph_;
  ExportOptions options_;
  proto::GraphDef def_;
  std::deque<Function> functions_;
  std::deque<std::pair<std::string, NameAttrList>> undeclared_;  // Waiting for DeclareGradient.
  absl::flat_hash_map<const CallGraph*, size_t> function_of_;
  absl::flat_hash_set<std::string> function_names_;
};

}  // namespace

StatusOr<std::string> ExportGraph(const Graph& graph, const ExportOptions& options) try {
  return Exporter(graph, options).Export();
} catch (...) {
  return errors::FromCurrentException();
}

Status ExportNode(const Graph& graph, const Node& node, proto::NodeDef* out) {
  return Exporter(graph, {}).ExportNode(node, out);
}

Status ExportFunction(const NameAttrList& function, proto::FunctionDefLibrary* out) {
  return Exporter(function.body->graph, {}).ExportFunction(function, out);
}

}  // namespace graphrun
