#include "runtime/passes/freeze_variables.h"

#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"
#include "runtime/passes/rewriter.h"
#include "runtime/passes/variable_uses.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/lock_trait.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Each function that a variable is passed to takes a level of the stack.
constexpr int kMaxRetypedDepth = 200;

// The tensors that were refs or handles, and now hold values.
using Frozen = absl::flat_hash_set<Output>;

// Brings the consumers of frozen tensors into line with them.
class Retyper {
 public:
  Status Run(CallGraph* call, Frozen frozen) {
    if (absl::c_any_of(call->graph.nodes(), std::mem_fn(&Node::is_loop_boundary)))
      has_frames_ = true;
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
      ReplaceResults(call, std::move(inputs));
      return OkStatus();
    }
    std::string op = node.op().starts_with("Ref") ? node.op().substr(3) : node.op();
    AttrMap attrs = node.attrs();
    for (const char* stale : {"T", "Tin", "_output_shapes", "_read_only_resource_inputs"}) {
      attrs.Erase(stale);
    }
    if (node.runs_functions()) TF_RETURN_IF_ERROR(RetypeFunctions(node, changed, &attrs));
    TF_RETURN_IF_ERROR(RetypeGradient(node, &attrs));
    if (const std::string_view plain = PlainFormOfRead(node); !plain.empty()) {
      op = plain;
      attrs = {};
      if (op == "Shape") attrs.Set("out_type", node.output(0).dtype());
      if (op == "GatherV2") {
        attrs.Set("batch_dims", node.attrs().at("batch_dims"));
        TF_ASSIGN_OR_RETURN(inputs.emplace_back(), AddGatherAxis(&call->graph, node));
      }
    }
    // A back edge has yet to change its type.
    DataTypeVector types = BaseTypesOf(inputs);
    if (node.control_flow() == ControlFlow::kMerge)
      types.assign(types.size(), types[changed.front()]);
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(node.name(), op, std::move(attrs), types));
    call->graph.ReplaceNode(&node, std::move(info), std::move(inputs));
    return OkStatus();
  }

  // Waiting for the indices puts the constant into their frame.
  StatusOr<Output> AddGatherAxis(Graph* graph, const Node& gather) const {
    const Tensor axis = Tensor::Scalar(gather.attrs().at("batch_dims").i());
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(graph->UniqueName(gather.name() + "/axis"), "Const",
                                              {{"dtype", axis.dtype()}, {"value", axis}}, {}));
    std::vector<const Node*> awaited;
    if (has_frames_) awaited.push_back(gather.input(1).node);
    return graph->AddNode(std::move(info), {}, std::move(awaited))->output(0);
  }

  Status RetypeFunctions(const Node& node, const std::vector<int>& changed, AttrMap* attrs) {
    const FunctionUse use = FunctionUseOf(*node.info());
    DataTypeVector types = BaseTypesOf(node.inputs());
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
    const AttrValue* hints = attrs->Find("output_shapes");
    if (use == FunctionUse::kWhile && hints != nullptr && hints->Is(AttrKind::kShape, true)) {
      const auto saved = hints->shapes();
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
  bool has_frames_ = false;
};

// Whether the node gives a handle that may be that of any variable, such as one from a list. An op
// whose output is declared as `resource` makes a resource of its own.
bool GivesForeignHandle(const Node& node) {
  if (!absl::c_linear_search(node.info()->output_types, DT_RESOURCE)) return false;
  if (!node.is_known()) return true;
  const auto is_own = [](const ArgDef& output) { return output.type == DT_RESOURCE; };
  return !node.runs_functions() && node.control_flow() == ControlFlow::kNone &&
         node.trait<trait::ForwardsInputs>() == nullptr &&
         absl::c_none_of(node.info()->registration->def.outputs, is_own);
}

bool IsWeight(const Node& variable) {
  return DataTypeIsFloating(variable.attrs().at("dtype").type()) &&
         variable.attrs().at("shape").shape().num_elements() > 1;
}

// Several nodes may declare one variable, some of them within functions.
std::vector<const Node*> FindReadOnlyVariables(const CallGraph& call, bool is_shared) {
  std::vector<const Node*> variables;
  absl::c_copy_if(call.graph.nodes(), std::back_inserter(variables),
                  [](const Node* node) { return DeclaresVariable(*node->info()); });
  if (variables.empty()) return {};

  VariableUses uses(VariableUses::Loops::kFollow);
  VariableUses uses_outside_loops(VariableUses::Loops::kRefuse);
  std::set<std::string_view> written;
  for (const Node* node : variables) {
    const bool is_only_read =
        (is_shared && !IsWeight(*node) ? uses_outside_loops : uses).IsOnlyRead(call, *node);
    if (!is_only_read) written.insert(VariableName(*node->info()));
  }
  const std::vector<const Node*> nodes = WithFunctionBodies(call.graph.nodes());
  for (const Node* node : absl::MakeSpan(nodes).subspan(call.graph.num_nodes())) {
    if (DeclaresVariable(*node->info())) written.insert(VariableName(*node->info()));
  }
  // What a critical section reads, another run may write until the lock is had.
  const auto locks = [](const Node* node) { return node->trait<trait::Locks>() != nullptr; };
  if (is_shared && absl::c_any_of(nodes, locks)) return {};
  const bool has_foreign_handles = is_shared && absl::c_any_of(nodes, [](const Node* node) {
                                     return GivesForeignHandle(*node);
                                   });
  std::erase_if(variables, [&](const Node* node) {
    return written.contains(VariableName(*node->info())) ||
           (has_foreign_handles && node->output(0).dtype() == DT_RESOURCE);
  });
  return variables;
}

Status ReplaceVariables(CallGraph* call,
                        const std::vector<std::pair<const Node*, Constant>>& values) {
  if (values.empty()) return OkStatus();
  Frozen frozen;
  for (const auto& [variable, value] : values) {
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(variable->name(), "Const",
                                              {{"dtype", value.dtype()}, {"value", value}}, {}));
    call->graph.ReplaceNode(variable, std::move(info), {});
    frozen.insert(variable->output(0));
  }
  return Retyper().Run(call, std::move(frozen));
}

}  // namespace

Status FreezeVariables(CallGraph* call, absl::FunctionRef<StatusOr<Tensor>(const Node&)> value_of) {
  std::vector<std::pair<const Node*, Constant>> values;
  for (const Node* variable : FindReadOnlyVariables(*call, /*is_shared=*/false)) {
    TF_ASSIGN_OR_RETURN(Tensor value, value_of(*variable));
    values.emplace_back(variable, Constant(std::move(value)));
  }
  return ReplaceVariables(call, values);
}

Status BindVariables(CallGraph* call,
                     absl::FunctionRef<std::optional<Constant>(const Node&)> value_of) {
  // A call that only fetches variables has nothing to gain, and the next write would have to copy.
  const auto computes = [](const Node* node) {
    const bool hands_on = node->trait<trait::ForwardsInputs>() != nullptr;
    return node->runs_functions() || (node->is_pure() && !node->inputs().empty() && !hands_on);
  };
  if (absl::c_none_of(call->graph.nodes(), computes)) return OkStatus();
  std::vector<std::pair<const Node*, Constant>> values;
  for (const Node* variable : FindReadOnlyVariables(*call, /*is_shared=*/true)) {
    const DataType dtype = variable->attrs().at("dtype").type();
    if (IsAnonymousVariable(*variable->info()) || HoldsTensors(dtype)) continue;
    if (std::optional<Constant> value = value_of(*variable)) values.emplace_back(variable, *value);
  }
  return ReplaceVariables(call, values);
}

}  // namespace graphrun
