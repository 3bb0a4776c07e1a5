#include "runtime/model/embed_state.h"

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Adds nodes that are named after one that declares state. After an error it adds no more, and
// gives that node in their stead.
class StateEditor {
 public:
  StateEditor(Graph* graph, const Node& declaration)
      : graph_(graph),
        declaration_(declaration),
        is_ref_(IsRefType(declaration.output(0).dtype())) {}

  const Status& status() const { return status_; }

  // The op that suits the state's kind: that for a ref, or that for a resource.
  const char* Either(const char* for_ref, const char* for_resource) const {
    return is_ref_ ? for_ref : for_resource;
  }

  const Node* Add(std::string_view op, std::vector<Output> inputs, AttrMap attrs = {},
                  std::vector<const Node*> control_inputs = {}) {
    const NodeInfoPtr info = Describe(graph_->UniqueName(StrCat(declaration_.name(), "/", op)), op,
                                      inputs, std::move(attrs));
    if (info == nullptr) return &declaration_;
    return graph_->AddNode(info, std::move(inputs), std::move(control_inputs));
  }

  // It waits for `after`, whose frame and branch it shares.
  Output Constant(const Tensor& value, Output after) {
    return Add("Const", {}, {{"dtype", value.dtype()}, {"value", value}}, {after.node})->output(0);
  }

  // `is_filled` tests a handle, and `fill` gives a node that fills what a handle refers to.
  Status FillOnFirstUse(absl::FunctionRef<Output(Output)> is_filled,
                        absl::FunctionRef<const Node*(Output)> fill) {
    auto renamed = std::make_shared<NodeInfo>(*declaration_.info());
    renamed->name = graph_->UniqueName(StrCat(declaration_.name(), "/", declaration_.op()));
    const Output handle =
        graph_->AddNode(std::move(renamed), declaration_.inputs(), declaration_.control_inputs())
            ->output(0);
    const Node* branch = Add(Either("RefSwitch", "Switch"), {handle, is_filled(handle)});
    const char* const identity = Either("RefIdentity", "Identity");
    const Output empty = Add(identity, {branch->output(0)})->output(0);
    const std::vector<Output> either = {Add(identity, {empty}, {}, {fill(empty)})->output(0),
                                        branch->output(1)};
    const NodeInfoPtr merge =
        Describe(declaration_.name(), Either("RefMerge", "Merge"), either, {});
    TF_RETURN_IF_ERROR(status_);
    graph_->ReplaceNode(&declaration_, merge, either);
    graph_->SetControlInputs(&declaration_, {});
    return OkStatus();
  }

 private:
  NodeInfoPtr Describe(std::string name, std::string_view op, const std::vector<Output>& inputs,
                       AttrMap attrs) {
    DataTypeVector types;
    for (const Output input : inputs) types.push_back(input.dtype());
    const StatusOr<NodeInfoPtr> info =
        MakeNodeInfoForInputs(std::move(name), op, std::move(attrs), types);
    status_.Update(info.status());
    return status_.ok() ? *info : nullptr;
  }

  Graph* graph_;
  const Node& declaration_;
  bool is_ref_;
  Status status_;
};

}  // namespace

const Node* StateFilledBy(const Node& node) {
  if (node.control_flow() != ControlFlow::kMerge || node.num_inputs() != 2) return nullptr;
  const Node& branch = *node.input(1).node;
  if (branch.control_flow() != ControlFlow::kSwitch) return nullptr;
  const Node& state = *branch.input(0).node;
  const bool fits = (DeclaresTable(state) || DeclaresVariable(*state.info())) &&
                    state.name().starts_with(StrCat(node.name(), "/", state.op()));
  return fits ? &state : nullptr;
}

bool DeclaresTable(const Node& node) { return node.trait<trait::DeclaresTable>() != nullptr; }

StatusOr<const Node*> AddTableExport(Graph* graph, const Node& table) {
  StateEditor editor(graph, table);
  const Node* exporter = editor.Add(
      editor.Either("LookupTableExport", "LookupTableExportV2"), {table.output(0)},
      {{"Tkeys", table.attrs().at("key_dtype")}, {"Tvalues", table.attrs().at("value_dtype")}});
  TF_RETURN_IF_ERROR(editor.status());
  return exporter;
}

Status EmbedVariable(Graph* graph, const Node& variable, const Tensor& value) {
  StateEditor editor(graph, variable);
  const auto is_filled = [&](Output handle) {
    return editor.Add(editor.Either("IsVariableInitialized", "VarIsInitializedOp"), {handle})
        ->output(0);
  };
  const auto fill = [&](Output handle) {
    return editor.Add(editor.Either("Assign", "AssignVariableOp"),
                      {handle, editor.Constant(value, handle)}, {{"validate_shape", false}});
  };
  return editor.FillOnFirstUse(is_filled, fill);
}

Status EmbedTable(Graph* graph, const Node& table, const Tensor& keys, const Tensor& values) {
  StateEditor editor(graph, table);
  const auto is_filled = [&](Output handle) {
    const Output size =
        editor.Add(editor.Either("LookupTableSize", "LookupTableSizeV2"), {handle})->output(0);
    return editor.Add("Greater", {size, editor.Constant(Tensor::Scalar<int64>(0), handle)})
        ->output(0);
  };
  const auto fill = [&](Output handle) {
    return editor.Add(editor.Either("LookupTableImport", "LookupTableImportV2"),
                      {handle, editor.Constant(keys, handle), editor.Constant(values, handle)});
  };
  return editor.FillOnFirstUse(is_filled, fill);
}

StatusOr<std::vector<std::string>> UnembedState(Graph* graph) {
  // One whose second output is read is more than that.
  absl::flat_hash_set<const Node*> kept;
  for (const Node* node : graph->nodes()) {
    for (const Output input : node->inputs()) {
      if (input.index > 0) kept.insert(input.node);
    }
  }
  std::vector<std::string> names;
  for (const Node* node : graph->nodes()) {
    const Node* state = StateFilledBy(*node);
    if (state == nullptr || kept.contains(node)) continue;
    const DataType dtype = state->output(0).dtype();
    names.push_back(node->name());
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(node->name(), IsRefType(dtype) ? "RefIdentity" : "Identity", {},
                              {dtype}));
    graph->ReplaceNode(node, std::move(info), {state->output(0)});
  }
  return names;
}

}  // namespace graphrun
