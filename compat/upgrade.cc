#include "compat/upgrade.h"

#include <algorithm>
#include <deque>
#include <set>

#include "absl/functional/function_ref.h"
#include "compat/model_document.h"
#include "compat/upgrade_ops.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/graph/attr_rules.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/forgiven_faults.h"
#include "runtime/graph/import.h"
#include "runtime/graph/import_old_forms.h"
#include "runtime/graph/infer_shapes.h"

namespace graphrun::compat {
namespace {

void EditEachScope(proto::GraphDef& graph, const OpSet& ops, Findings& changes,
                   absl::FunctionRef<void(ScopeEditor&)> edit) {
  const Signatures signatures(ops, graph);
  const auto apply = [&](NodeDefs& nodes, proto::FunctionDef* function) {
    ScopeEditor editor(nodes, function, signatures, changes);
    edit(editor);
    editor.Finish();
  };
  apply(*graph.mutable_node(), nullptr);
  if (!graph.has_library()) return;
  for (proto::FunctionDef& function : *graph.mutable_library()->mutable_function()) {
    apply(*function.mutable_node_def(), &function);
  }
}

void CompleteOldForms(ScopeEditor& editor) {
  for (int i = editor.nodes().size() - 1; i >= 0; --i) {
    proto::NodeDef& node = editor.nodes()[i];
    if (!HasOldForm(node)) continue;
    std::vector<proto::NodeDef> parts = InCurrentForm(node, editor.scope().function() != nullptr);
    node = parts.back();
    editor.nodes().Add(parts.begin(), parts.end() - 1);
    editor.Report(Severity::kNote, "old-form", StrCat("gave ", node.op(), " its later input"),
                  node);
  }
}

bool ForwardsRefs(const proto::NodeDef& node) {
  return node.op().starts_with("Ref") &&
         (ControlFlowOf(node.op()) != ControlFlow::kNone || node.op() == "RefIdentity");
}

// The positions of the ref inputs that are given plain tensors, with their dtypes.
std::map<int, DataType> FrozenInputs(const NodeScope& scope, const proto::NodeDef& node) {
  std::map<int, DataType> frozen;
  const proto::OpDef* op = scope.SignatureOf(node);
  if (op == nullptr || std::ranges::none_of(op->input_arg(), &ArgProto::is_ref)) return frozen;
  const auto wanted = ArgTypes(node, *op, op->input_arg());
  const auto given = scope.InputTypes(node);
  const int count = CountDataInputs(node);
  if (!wanted || !given || std::ssize(*wanted) != count || std::ssize(*given) != count)
    return frozen;
  for (int i = 0; i < count; ++i) {
    if (IsRefType((*wanted)[i]) && (*given)[i] == BaseType((*wanted)[i])) frozen[i] = (*given)[i];
  }
  return frozen;
}

// Variables are gone, so a ref is handed on as a plain value. The nodes may be in any order.
void DropRefForms(ScopeEditor& editor) {
  std::deque<int> pending;
  std::map<int, std::vector<int>> readers;
  for (int i = 0; i < editor.nodes().size(); ++i) {
    if (!ForwardsRefs(editor.nodes()[i])) continue;
    pending.push_back(i);
    for (const std::string& input : editor.nodes()[i].input()) {
      readers[editor.scope().IndexOf(SourceName(input))].push_back(i);
    }
  }
  for (; !pending.empty(); pending.pop_front()) {
    proto::NodeDef& node = editor.nodes()[pending.front()];
    if (!ForwardsRefs(node) || FrozenInputs(editor.scope(), node).empty()) continue;
    const std::string plain = node.op().substr(3);
    editor.Report(Severity::kNote, "frozen-ref",
                  StrCat("replaced ", node.op(), " of a plain tensor by ", plain), node);
    node.set_op(plain);
    std::ranges::copy(readers[pending.front()], std::back_inserter(pending));
  }
}

void RepairFrozenRefs(ScopeEditor& editor) {
  DropRefForms(editor);
  const int count = editor.nodes().size();
  for (int i = 0; i < count; ++i) {
    proto::NodeDef& node = editor.nodes()[i];
    for (const auto& [index, dtype] : FrozenInputs(editor.scope(), node)) {
      Replacement replacement(editor, node);
      replacement.AnchorAt(index, EncodedAttr(dtype));
      const AttrProtos attrs = {{"dtype", EncodedAttr(dtype)},
                                {"shape", EncodedAttr(PartialTensorShape())}};
      node.set_input(index, replacement.Source("VariableV2", attrs));
      editor.Report(Severity::kNote, "frozen-ref",
                    StrCat("gave ", node.op(), " an empty variable in place of a plain tensor"),
                    node);
    }
  }
}

void RepairPlacement(ScopeEditor& editor, proto::NodeDef& node) {
  if (!IsLocalCpu(node.device())) {
    editor.Report(Severity::kNote, "device", StrCat("dropped the device ", node.device()), node);
    node.clear_device();
  }
  const std::set<std::string> dangling = editor.scope().DanglingColocations(node);
  if (dangling.empty()) return;
  proto::AttrValue kept;
  for (const std::string& group : FindAttrEntry(node, "_class")->list().s()) {
    if (!dangling.contains(group)) kept.mutable_list()->add_s(group);
  }
  EraseAttrEntry(node, "_class");
  if (kept.has_list()) SetAttrEntry(node, "_class", kept);
  editor.Report(Severity::kNote, "colocation", "dropped colocation with a node that does not exist",
                node);
}

// The attrs that the node has and `op` does not declare.
std::set<std::string> UndeclaredAttrs(const proto::NodeDef& node, const proto::OpDef& op) {
  std::set<std::string> names;
  for (const proto::AttrEntry& entry : node.attr()) {
    if (!entry.key().starts_with('_') && FindAttrDef(op, entry.key()) == nullptr)
      names.insert(entry.key());
  }
  return names;
}

bool HasDefaultValue(const proto::NodeDef& node, const std::string& attr, const proto::OpDef* op) {
  const proto::AttrValue* standard = FindDefault(op, attr);
  return standard != nullptr && SameValue(*standard, *FindAttrEntry(node, attr));
}

void DropUnknownAttrs(ScopeEditor& editor, proto::NodeDef& node, const proto::OpDef& op,
                      const proto::OpDef* producer_op, bool drops_all) {
  std::set<std::string> dropped;
  for (const std::string& name : UndeclaredAttrs(node, op)) {
    const auto report = [&](Severity severity, const char* action, std::string_view remark) {
      editor.Report(severity, "unknown-attr",
                    StrCat(action, " the unknown attr '", name, "' of ", node.op(), remark), node);
    };
    if (HasDefaultValue(node, name, producer_op)) {
      report(Severity::kNote, "dropped", ", which had its default value");
    } else if (IsBlank(*FindAttrEntry(node, name))) {
      report(Severity::kNote, "dropped", ", which was empty, zero or false");
    } else if (drops_all) {
      report(Severity::kWarning, "dropped", ", which may change results");
    } else {
      report(Severity::kError, "kept", StrCat(". ", kWayPastUnknownAttrs));
      continue;
    }
    dropped.insert(name);
  }
  EraseNodeAttrs(node, dropped);
}

// An omitted attr means the producer's default, where the model says what that was.
void FillInDefaults(ScopeEditor& editor, proto::NodeDef& node, const proto::OpDef& op,
                    const proto::OpDef* producer_op) {
  for (const AttrProto& attr : op.attr()) {
    const proto::AttrValue* meant = FindDefault(producer_op, attr.name());
    if (meant == nullptr) meant = FindDefault(&op, attr.name());
    if (meant == nullptr || FindAttrEntry(node, attr.name()) != nullptr) continue;
    SetAttrEntry(node, attr.name(), *meant);
    editor.Report(Severity::kNote, "defaults", "filled in defaults", node);
  }
}

// A tool that stamps the graph with a newer version would turn these into scalars.
void SpellOutUnknownShapes(const Graph& graph, ScopeEditor& editor) {
  for (proto::NodeDef& def : editor.nodes()) {
    const Node& node = *graph.NodeNamed(def.name());
    if (node.op() != "Placeholder" || node.attrs().at("shape").shape().dims() != 0) continue;
    if (!DeclaredShape(graph, node).unknown_rank()) continue;
    SetAttrEntry(def, "shape", EncodedAttr(PartialTensorShape()));
    editor.Report(Severity::kNote, "old-form", "spelled out a Placeholder's unknown shape", def);
  }
}

// One hint that cannot be refuted where it stands may clash with a good one further on, so it takes
// all of them away.
Status DropStaleHints(const Graph& graph, ScopeEditor& editor) {
  TF_ASSIGN_OR_RETURN(const GraphShapes shapes, InferShapes(graph));
  if (shapes.stale_hints.empty() && shapes.conflicts.empty()) return OkStatus();
  for (proto::NodeDef& node : editor.nodes()) {
    if (FindAttrEntry(node, kOutputShapesAttr) == nullptr) continue;
    EraseAttrEntry(node, kOutputShapesAttr);
    editor.Report(Severity::kNote, "stale-shape",
                  "dropped _output_shapes, some of which were stale", node);
  }
  return OkStatus();
}

Status RepairShapes(proto::GraphDef& def, const OpSet& ops, Findings& changes) {
  TF_ASSIGN_OR_RETURN(std::string bytes, EncodeBinary(def));
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Parse(std::move(bytes)));
  TF_ASSIGN_OR_RETURN(const Graph graph, ImportGraph(file));
  const Signatures signatures(ops, def);
  ScopeEditor editor(*def.mutable_node(), nullptr, signatures, changes);
  SpellOutUnknownShapes(graph, editor);
  return DropStaleHints(graph, editor);
}

// The list has the ops that the graph uses, each as its nodes are now written.
void RefreshOpList(proto::MetaGraphDef& model, const OpSet& ours, const OpSet& producer_ops) {
  std::set<std::string> used;
  for (const proto::NodeDef& node : model.graph_def().node()) used.insert(node.op());
  for (const proto::FunctionDef& function : model.graph_def().library().function()) {
    for (const proto::NodeDef& node : function.node_def()) used.insert(node.op());
  }
  proto::OpList& list = *model.mutable_meta_info_def()->mutable_stripped_op_list();
  list.clear_op();
  for (const std::string& name : used) {
    const proto::OpDef* op = ours.Find(name);
    if (op == nullptr) op = producer_ops.Find(name);
    if (op != nullptr) *list.add_op() = *op;
  }
}

}  // namespace

Status UpgradeGraph(proto::MetaGraphDef& model, bool ignores_unknown_attrs, Findings& changes) {
  TF_ASSIGN_OR_RETURN(const OpSet ours, OpSet::Registered());
  const OpSet producer_ops(model.meta_info_def().stripped_op_list());
  proto::GraphDef& graph = *model.mutable_graph_def();
  for (const auto step :
       {CompleteOldForms, ReplaceRefHandles, ReplaceDeprecatedOps, RepairFrozenRefs}) {
    EditEachScope(graph, ours, changes, step);
  }
  const int producer = graph.versions().producer();
  EditEachScope(graph, ours, changes, [&](ScopeEditor& editor) {
    for (proto::NodeDef& node : editor.nodes()) {
      RepairPlacement(editor, node);
      ReportIfDeprecated(editor, node, producer);
      if (const proto::OpDef* op = ours.Find(node.op())) {
        const proto::OpDef* producer_op = producer_ops.Find(node.op());
        DropUnknownAttrs(editor, node, *op, producer_op, ignores_unknown_attrs);
        FillInDefaults(editor, node, *op, producer_op);
      }
    }
  });
  TF_RETURN_IF_ERROR(RepairShapes(graph, ours, changes));
  if (!producer_ops.by_name().empty()) RefreshOpList(model, ours, producer_ops);
  return OkStatus();
}

Status DowngradeGraph(proto::MetaGraphDef& model, const OpSet& target, Findings& changes) {
  TF_ASSIGN_OR_RETURN(const OpSet ours, OpSet::Registered());
  const OpSet producer_ops(model.meta_info_def().stripped_op_list());
  EditEachScope(*model.mutable_graph_def(), ours, changes, [&](ScopeEditor& editor) {
    for (proto::NodeDef& node : editor.nodes()) {
      const proto::OpDef* older = target.Find(node.op());
      const proto::OpDef* own = producer_ops.Find(node.op());
      if (own == nullptr) own = ours.Find(node.op());
      if (older == nullptr || own == nullptr) continue;
      for (const std::string& name : UndeclaredAttrs(node, *older)) {
        if (!HasDefaultValue(node, name, own)) continue;
        EraseAttrEntry(node, name);
        editor.Report(Severity::kNote, "unknown-attr",
                      StrCat("stripped attr '", name, "' of ", node.op()), node);
      }
      for (const AttrProto& attr : older->attr()) {
        const proto::AttrValue* meant = FindDefault(own, attr.name());
        if (meant == nullptr || FindAttrEntry(node, attr.name()) != nullptr) continue;
        if (attr.has_default_value() && SameValue(*meant, attr.default_value())) continue;
        SetAttrEntry(node, attr.name(), *meant);
        editor.Report(Severity::kNote, "defaults",
                      StrCat("spelled out attr '", attr.name(), "' of ", node.op()), node);
      }
    }
  });
  return OkStatus();
}

}  // namespace graphrun::compat
