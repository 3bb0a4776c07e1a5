#include "runtime/graph/export.h"

#include <climits>
#include <deque>

#include "absl/container/flat_hash_set.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/tensor_encoding.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

// A function can call itself with ever new attrs.
constexpr size_t kMaxFunctions = 1 << 16;

proto::DataType Encoded(DataType dtype) { return static_cast<proto::DataType>(dtype); }

Status EncodeConstant(const Constant& constant, proto::TensorProto* out) {
  TF_ASSIGN_OR_RETURN(const Tensor tensor, constant.Load());
  return TensorToProto(tensor, out);
}

// How the nodes of one graph, or of one function, refer to each other.
class Spelling {
 public:
  Spelling() = default;

  explicit Spelling(const CallGraph& body) : is_function_(true) {
    // An argument's name must be in lower case, which that of its feed need not be.
    absl::flat_hash_set<std::string_view> taken;
    for (const Node* node : body.graph.nodes()) taken.insert(node->name());
    for (size_t i = 0; i < body.feed_types.size(); ++i) {
      std::string& name = arguments_.emplace_back(StrCat("argument_", i));
      while (taken.contains(name)) name += '_';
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

 private:
  bool is_function_ = false;
  std::vector<std::string> arguments_;
};

class Exporter {
 public:
  explicit Exporter(const Graph& graph) : graph_(graph) {}

  StatusOr<std::string> Export() && {
    def_.mutable_versions()->set_producer(graph_.producer_version());
    for (const Node* node : graph_.nodes()) {
      if (node->op() != "_Results") TF_RETURN_IF_ERROR(EncodeNode(*node, {}, def_.add_node()));
    }
    // Encoding one may add more.
    for (size_t i = 0; i < functions_.size(); ++i) {
      const Function& function = functions_[i];
      TF_RETURN_IF_ERROR(
          errors::WithContext(EncodeFunction(function, def_.mutable_library()->add_function()),
                              "function '", function.name, "'"));
    }
    if (def_.ByteSizeLong() > INT_MAX) {
      return errors::ResourceExhausted("the graph takes ", def_.ByteSizeLong(),
                                       " bytes, but a GraphDef holds at most 2 GB");
    }
    return def_.SerializeAsString();
  }

 private:
  struct Function {
    std::string name;
    std::shared_ptr<const CallGraph> body;
  };

  Status EncodeNode(const Node& node, const Spelling& spelling, proto::NodeDef* out) {
    out->set_name(node.name());
    out->set_op(node.op());
    out->set_device(node.requested_device());
    for (const Output input : node.inputs()) out->add_input(spelling.Of(input));
    for (const Node* input : node.control_inputs()) out->add_input("^" + spelling.Of(*input));
    for (const auto& [name, value] : node.attrs()) {
      proto::AttrEntry* entry = out->add_attr();
      entry->set_key(name);
      proto::AttrValue* encoded = entry->mutable_value();
      const Status status = value.is_list() ? EncodeList(value, encoded->mutable_list())
                                            : EncodeSingle(value, encoded);
      TF_RETURN_IF_ERROR(errors::WithContext(status, node, ": attr '", name, "'"));
    }
    return OkStatus();
  }

  Status EncodeSingle(const AttrValue& value, proto::AttrValue* out) {
    const auto is = [&value](AttrKind kind) { return value.Is(kind, /*is_list=*/false); };
    if (is(AttrKind::kTensor)) return EncodeConstant(value.tensor(), out->mutable_tensor());
    if (is(AttrKind::kFunc)) return EncodeReference(value.func(), out->mutable_func());
    if (is(AttrKind::kString)) out->set_s(value.s());
    if (is(AttrKind::kInt)) out->set_i(value.i());
    if (is(AttrKind::kFloat)) out->set_f(value.f());
    if (is(AttrKind::kBool)) out->set_b(value.b());
    if (is(AttrKind::kType)) out->set_type(Encoded(value.type()));
    if (is(AttrKind::kShape)) ShapeToProto(value.shape(), out->mutable_shape());
    return OkStatus();
  }

  Status EncodeList(const AttrValue& value, proto::AttrValue::ListValue* out) {
    const auto is = [&value](AttrKind kind) { return value.Is(kind, /*is_list=*/true); };
    for (size_t i = 0; i < value.size(); ++i) {
      if (is(AttrKind::kString)) out->add_s(value.strings()[i]);
      if (is(AttrKind::kInt)) out->add_i(value.ints()[i]);
      if (is(AttrKind::kFloat)) out->add_f(value.floats()[i]);
      if (is(AttrKind::kBool)) out->add_b(value.ints()[i] != 0);
      if (is(AttrKind::kType)) out->add_type(Encoded(value.types()[i]));
      if (is(AttrKind::kShape)) ShapeToProto(value.shapes()[i], out->add_shape());
      if (is(AttrKind::kTensor))
        TF_RETURN_IF_ERROR(EncodeConstant(value.tensors()[i], out->add_tensor()));
      if (is(AttrKind::kFunc))
        TF_RETURN_IF_ERROR(EncodeReference(value.funcs()[i], out->add_func()));
    }
    return OkStatus();
  }

  Status EncodeReference(const NameAttrList& function, proto::NameAttrList* out) {
    TF_ASSIGN_OR_RETURN(std::shared_ptr<const CallGraph> body,
                        BodyOf(function, graph_.functions()));
    const auto [entry, is_new] = function_of_.try_emplace(body.get(), functions_.size());
    if (is_new) {
      if (functions_.size() == kMaxFunctions) {
        return errors::ResourceExhausted("the graph has more than ", kMaxFunctions, " functions");
      }
      std::string name = function.name;
      while (!function_names_.insert(name).second) StrAppend(&name, "_", functions_.size());
      functions_.push_back({std::move(name), std::move(body)});
    }
    out->set_name(functions_[entry->second].name);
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
  proto::GraphDef def_;
  std::deque<Function> functions_;
  absl::flat_hash_map<const CallGraph*, size_t> function_of_;
  absl::flat_hash_set<std::string> function_names_;
};

}  // namespace

StatusOr<std::string> ExportGraph(const Graph& graph) { return Exporter(graph).Export(); }

}  // namespace graphrun
