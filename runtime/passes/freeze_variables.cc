#include "runtime/passes/freeze_variables.h"

#include <map>
#include <set>

#include "runtime/graph/function_library.h"
#include "runtime/passes/variable_uses.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Each function that a variable is passed to takes a level of the stack.
constexpr int kMaxRetypedDepth = 200;

// The tensors that were refs or handles, and now hold values.
using Frozen = absl::flat_hash_set<Output>;

DataTypeVector TypesOf(const std::vector<Output>& tensors) {
  DataTypeVector types;
  for (const Output tensor : tensors) types.push_back(BaseType(tensor.dtype()));
  return types;
}

// Brings the consumers of frozen tensors into line with them.
class Retyper {
 public:
  Status Run(CallGraph* call, Frozen frozen) {
    const std::vector<const Node*> nodes =
        call->graph.nodes();  // Retyping appends to the original.
    for (const Node* node : nodes) {
      std::vector<int> changed;
      for (int i = 0; node->is_known() && i < node->num_inputs(); ++i) {
        if (!frozen.contains(node->input(i))) continue;
        if (node->info()->input_types[i] == node->input(i).dtype()) continue;
        changed.push_back(i);
        for (const Output output : ForwardedOutputs(*node, i)) frozen.insert(output);
      }
      if (!changed.empty()) TF_RETURN_IF_ERROR(Retype(call, *node, changed));
    }
    call->Prune();
    return OkStatus();
  }

 private:
  Status Retype(CallGraph* call, const Node& node, const std::vector<int>& changed) {
    std::vector<Output> inputs = node.inputs();
    if (&node == call->results) {
      call->graph.ReplaceNode(
          &node, MakeInternalNodeInfo(node.name(), node.op(), {}, TypesOf(inputs), {}), inputs);
      return OkStatus();
    }
    std::string op = node.op().starts_with("Ref") ? node.op().substr(3) : node.op();
    AttrMap attrs = node.attrs();
    for (const char* stale : {"T", "Tin", "_output_shapes", "_read_only_resource_inputs"}) {
      attrs.Erase(stale);
    }
    if (node.runs_functions()) TF_RETURN_IF_ERROR(RetypeFunctions(node, changed, &attrs));
    TF_RETURN_IF_ERROR(RetypeGradient(node, &attrs));
    if (const std::string_view plain = PlainFormOfRead(op); !plain.empty()) {
      op = plain;
      attrs = {};
      if (op == "Shape") attrs.Set("out_type", node.output(0).dtype());
      if (op == "GatherV2") {
        attrs.Set("batch_dims", node.attrs().at("batch_dims"));
        TF_ASSIGN_OR_RETURN(inputs.emplace_back(), AddGatherAxis(&call->graph, node));
      }
    }
    // A back edge has yet to change its type.
    DataTypeVector types = TypesOf(inputs);
    if (node.control_flow() == ControlFlow::kMerge)
      types.assign(types.size(), types[changed.front()]);
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(node.name(), op, std::move(attrs), types));
    call->graph.ReplaceNode(&node, std::move(info), std::move(inputs));
    return OkStatus();
  }

  // The constant waits for the indices, which puts it into their frame.
  static StatusOr<Output> AddGatherAxis(Graph* graph, const Node& gather) {
    const Tensor axis = Tensor::Scalar(gather.attrs().at("batch_dims").i());
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(graph->UniqueName(gather.name() + "/axis"), "Const",
                                              {{"dtype", axis.dtype()}, {"value", axis}}, {}));
    const Node* indices = gather.input(1).node;
    return graph->AddNode(std::move(info), {}, {indices})->output(0);
  }

  Status RetypeFunctions(const Node& node, const std::vector<int>& changed, AttrMap* attrs) {
    const FunctionUse use = FunctionUseOf(*node.info());
    DataTypeVector types = TypesOf(node.inputs());
    types.erase(types.begin(), types.begin() + FirstArgument(use));
    for (const AttrDef& attr : node.info()->registration->def.attrs) {
      if (attr.kind != AttrKind::kFunc) continue;
      std::vector<NameAttrList> functions;
      for (const NameAttrList& function : node.attrs().at(attr.name).funcs()) {
        TF_ASSIGN_OR_RETURN(const auto body, BodyOf(function, node.functions()));
        TF_ASSIGN_OR_RETURN(auto retyped, WithArguments(*body, types));
        functions.push_back({function.name, {}, std::move(retyped)});
      }
      attrs->Set(attr.name, attr.is_list ? AttrValue(functions) : AttrValue(functions.front()));
    }
    if (use == FunctionUse::kWhile) {
      const auto saved = attrs->at("output_shapes").shapes();
      std::vector<PartialTensorShape> shapes(saved.begin(), saved.end());
      for (const int index : changed) {
        if (index < std::ssize(shapes)) shapes[index] = {};
      }
      attrs->Set("output_shapes", std::move(shapes));
    }
    return OkStatus();
  }

  Status RetypeGradient(const Node& node, AttrMap* attrs) {
    std::optional<BoundGradient> bound = BoundGradient::Of(node);
    if (!bound) return OkStatus();
    TF_ASSIGN_OR_RETURN(const auto body, BodyOf(bound->function, node.functions()));
    DataTypeVector types = body->feed_types;
    types.resize(types.size() - bound->captures.size());
    for (const int64_t input : bound->captures) {
      types.push_back(BaseType(node.input(static_cast<int>(input)).dtype()));
    }
    TF_ASSIGN_OR_RETURN(bound->function.body, WithArguments(*body, types));
    bound->WriteTo(attrs);
    return OkStatus();
  }

  StatusOr<std::shared_ptr<const CallGraph>> WithArguments(const CallGraph& body,
                                                           const DataTypeVector& types) {
    std::shared_ptr<const CallGraph>& known = bodies_[{&body, types}];
    if (known != nullptr) return known;
    CallGraph copy = CopyCall(body);
    copy.feed_types = types;
    Frozen frozen;
    for (const Node* node : copy.graph.nodes()) {
      const int index = FeedIndex(*node);
      if (index < 0 || types[index] == body.feed_types[index]) continue;
      copy.graph.ReplaceNode(
          node, MakeInternalNodeInfo(node->name(), node->op(), node->attrs(), {}, {types[index]}),
          {});
      frozen.insert(node->output(0));
    }
    if (depth_ == kMaxRetypedDepth) {
      return errors::ResourceExhausted("a variable is passed down through more than ",
                                       kMaxRetypedDepth, " functions");
    }
    ++depth_;
    TF_RETURN_IF_ERROR(Run(&copy, std::move(frozen)));
    --depth_;
    return known = std::make_shared<CallGraph>(std::move(copy));
  }

  std::map<std::pair<const CallGraph*, DataTypeVector>, std::shared_ptr<const CallGraph>> bodies_;
  int depth_ = 0;
};

// Several nodes may declare one variable.
std::vector<const Node*> FindReadOnlyVariables(const CallGraph& call) {
  VariableUses uses;
  std::vector<const Node*> variables;
  std::set<std::string_view> written;
  for (const Node* node : call.graph.nodes()) {
    if (!DeclaresVariable(*node->info())) continue;
    variables.push_back(node);
    if (!uses.IsOnlyRead(call, *node)) written.insert(VariableName(*node->info()));
  }
  std::erase_if(variables,
                [&](const Node* node) { return written.contains(VariableName(*node->info())); });
  return variables;
}

}  // namespace

Status FreezeVariables(CallGraph* call, absl::FunctionRef<StatusOr<Tensor>(const Node&)> value_of) {
  Frozen frozen;
  for (const Node* variable : FindReadOnlyVariables(*call)) {
    TF_ASSIGN_OR_RETURN(const Tensor value, value_of(*variable));
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(variable->name(), "Const",
                                              {{"dtype", value.dtype()}, {"value", value}}, {}));
    call->graph.ReplaceNode(variable, std::move(info), {});
    frozen.insert(variable->output(0));
  }
  return Retyper().Run(call, std::move(frozen));
}

}  // namespace graphrun
