#include "compat/check_nodes.h"

#include <algorithm>

#include "compat/changed_answers.h"
#include "compat/node_defs.h"
#include "runtime/graph/forgiven_faults.h"
#include "runtime/graph/import_old_forms.h"
#include "runtime/graph/import_steps.h"
#include "runtime/graph/names.h"
#include "runtime/registry/modules.h"

namespace graphrun::compat {
namespace {

using FunctionSet = std::set<const proto::FunctionDef*>;

// That of TensorFlow 2.19, the first that is known to pass over an unknown attr.
constexpr int kFirstVersionToIgnoreAttrs = 2129;

// Appends the names of the functions in `value`, and in their own attrs.
void AddFunctionNames(const proto::AttrValue& value, std::vector<std::string>& names) {
  const auto add = [&names](const proto::NameAttrList& function) {
    names.push_back(function.name());
    for (const proto::AttrEntry& entry : function.attr()) AddFunctionNames(entry.value(), names);
  };
  if (value.has_func()) add(value.func());
  std::ranges::for_each(value.list().func(), add);
}

std::vector<std::string> FunctionNamesInAttrs(const proto::NodeDef& node) {
  std::vector<std::string> names;
  for (const proto::AttrEntry& entry : node.attr()) {
    if (!entry.key().starts_with('_')) AddFunctionNames(entry.value(), names);
  }
  return names;
}

FunctionSet ReachedFunctions(std::vector<const proto::NodeDef*> open,
                             const Signatures& signatures) {
  FunctionSet reached;
  while (!open.empty()) {
    const proto::NodeDef& node = *open.back();
    open.pop_back();
    std::vector<std::string> names = FunctionNamesInAttrs(node);
    names.push_back(node.op());
    for (const std::string& name : names) {
      const proto::FunctionDef* function = signatures.FindFunction(name);
      if (function == nullptr || !reached.insert(function).second) continue;
      for (const proto::NodeDef& inner : function->node_def()) open.push_back(&inner);
    }
  }
  return reached;
}

class NodeChecker {
 public:
  NodeChecker(const proto::GraphDef& graph, const NodeCheck& check, Findings& findings)
      : graph_(graph), check_(check), findings_(findings), signatures_(check.ops, graph) {}

  void Run() {
    CheckVersions();
    std::vector<const proto::NodeDef*> all;
    std::vector<const proto::NodeDef*> needed;
    const NodeScope top(graph_.node(), nullptr, signatures_);
    for (const proto::NodeDef& node : graph_.node()) {
      all.push_back(&node);
      const bool is_needed = check_.needed == nullptr || check_.needed->contains(node.name());
      if (is_needed) needed.push_back(&node);
      CheckNode({top, node, is_needed});
    }
    const FunctionSet reached = ReachedFunctions(all, signatures_);
    const FunctionSet needed_functions = ReachedFunctions(needed, signatures_);
    for (const proto::FunctionDef& function : graph_.library().function()) {
      if (!reached.contains(&function)) continue;
      const NodeScope body(function.node_def(), &function, signatures_);
      for (const proto::NodeDef& node : function.node_def()) {
        CheckNode({body, node, needed_functions.contains(&function)});
      }
    }
  }

 private:
  struct Place {
    const NodeScope& scope;
    const proto::NodeDef& node;
    bool is_needed;
  };

  bool is_here() const { return check_.loader != nullptr; }

  void Add(const Place& at, Severity severity, const char* kind, std::string message) {
    findings_.Add(severity, kind, std::move(message), at.scope.Label(at.node));
  }

  // For a fault that stops only the runs that meet it.
  void AddIfRun(const Place& at, const char* kind, const std::string& message) {
    if (at.is_needed) return Add(at, Severity::kError, kind, message);
    Add(at, Severity::kWarning, kind, message + ", in a part that the outputs do not need");
  }

  // A function is loaded only when it runs.
  void Refuse(const Place& at, const char* kind, const std::string& message) {
    if (at.scope.function() != nullptr) return AddIfRun(at, kind, message);
    Add(at, Severity::kError, kind, message);
  }

  void CheckVersions() {
    const proto::VersionDef& versions = graph_.versions();
    const auto add = [this](Severity severity, const auto&... message) {
      findings_.Add(severity, "versions", StrCat(message...));
    };
    const std::optional<int> consumer = check_.ops.graph_version;
    for (const std::string& fault : VersionFaults(versions, consumer)) add(Severity::kError, fault);
    if (!consumer) {
      if (versions.min_consumer() <= 0 && versions.bad_consumers().empty()) return;
      add(Severity::kNote, "the graph needs GraphDef version ", versions.min_consumer(),
          " or later", versions.bad_consumers().empty() ? "" : ", except ",
          StrJoin(versions.bad_consumers(), ", "), "; give the runtime's with --graph-version");
      return;
    }
    if (versions.producer() > *consumer) {
      add(Severity::kNote, "the graph has version ", versions.producer(),
          ", which is newer than the runtime's ", *consumer);
    }
  }

  void CheckNode(const Place& at) {
    CheckName(at);
    CheckPlacement(at);
    const proto::OpDef* op = at.scope.SignatureOf(at.node);
    CheckSources(at);
    if (op == nullptr) return ReportMissingOp(at);
    CheckDeprecation(at, *op);
    CheckDeclaredAttrs(at, *op);
    // The caller of a function may bind more attrs than that declares.
    if (check_.ops.Find(op->name()) != nullptr) CheckUnknownAttrs(at, *op);
    CheckInputTypes(at, *op);
    for (const std::string& name : FunctionNamesInAttrs(at.node)) {
      if (name.empty() || signatures_.Find(name) != nullptr) continue;
      AddIfRun(at, "missing-function", StrCat("the library has no function '", name, "'"));
    }
    if (!is_here() || !at.is_needed) return;
    for (const std::string& change : ChangedAnswers(at.node, graph_.versions().producer())) {
      Add(at, Severity::kNote, "changed-answer", change);
    }
  }

  void CheckName(const Place& at) {
    if (at.scope.function() == nullptr && !IsValidNodeName(at.node.name())) {
      Refuse(at, "invalid-graph", "a name is not valid for a node");
    }
    if (&at.scope.nodes()[at.scope.IndexOf(at.node.name())] != &at.node) {
      Refuse(at, "invalid-graph", "two nodes have one name");
    }
  }

  void CheckPlacement(const Place& at) {
    if (!at.scope.DanglingColocations(at.node).empty()) {
      Add(at, check_.forgiven, "colocation", "_class names a node that does not exist");
    }
    if (is_here() && !IsLocalCpu(at.node.device())) {
      Add(at, check_.forgiven, "device",
          StrCat("the graph asks for the device ", at.node.device()));
    }
  }

  void ReportMissingOp(const Place& at) {
    const std::string& op = at.node.op();
    // TensorFlow leaves these out of the lists that it exports. _SwitchN is what Case is lowered
    // to.
    const bool is_too_new = op == "_SwitchN" && check_.ops.Find("Case") == nullptr;
    if (!is_here() && op.starts_with('_') && !is_too_new) {
      return Add(at, Severity::kWarning, "missing-op",
                 StrCat("the op list does not say whether the runtime has the internal op ", op));
    }
    AddIfRun(at, "missing-op", DescribeUnknownOp(op));
  }

  void CheckDeprecation(const Place& at, const proto::OpDef& op) {
    if (!op.has_deprecation()) return;
    const proto::OpDeprecation& deprecation = op.deprecation();
    const bool is_late = graph_.versions().producer() >= deprecation.version();
    Add(at, is_late ? check_.forgiven : Severity::kWarning, "deprecated-op",
        StrCat(
            op.name(),
            is_late ? " is used after its deprecation at version " : " was deprecated at version ",
            deprecation.version(), deprecation.explanation().empty() ? "" : ": ",
            deprecation.explanation()));
  }

  void CheckDeclaredAttrs(const Place& at, const proto::OpDef& op) {
    std::vector<std::string> filled;
    for (const AttrProto& attr : op.attr()) {
      const auto subject = [&] { return StrCat("attr '", attr.name(), "' of ", op.name()); };
      if (const proto::AttrValue* value = FindAttrEntry(at.node, attr.name())) {
        const Status status = ValidateValue(*value, attr);
        if (!status.ok()) Refuse(at, "invalid-attr", StrCat(subject(), ": ", status.message()));
        continue;
      }
      const proto::AttrValue* meant = FindDefault(check_.producer_ops.Find(op.name()), attr.name());
      const bool takes_producers =
          is_here() && check_.loader->ProducersDefault(op.name(), attr.name()) != nullptr;
      if (!attr.has_default_value() && !takes_producers) {
        Refuse(at, "missing-attr", subject() + " is missing and has no default");
        continue;
      }
      filled.push_back(attr.name());
      if (meant == nullptr || takes_producers || SameValue(*meant, attr.default_value())) continue;
      Add(at, Severity::kWarning, "other-default",
          StrCat(subject(), " takes the default ", ValueText(attr.default_value()),
                 ", but the producer's was ", ValueText(*meant)));
    }
    if (filled.empty() || !check_.notes_defaults) return;
    Add(at, Severity::kNote, "defaults",
        StrCat(op.name(), " takes the default of ", StrJoin(filled, ", ")));
  }

  void CheckUnknownAttrs(const Place& at, const proto::OpDef& op) {
    const bool is_ignored = !is_here() && check_.ops.graph_version >= kFirstVersionToIgnoreAttrs;
    for (const proto::AttrEntry& entry : at.node.attr()) {
      if (entry.key().starts_with('_') || FindAttrDef(op, entry.key()) != nullptr) continue;
      const proto::AttrValue* standard =
          FindDefault(check_.producer_ops.Find(op.name()), entry.key());
      const bool is_default = standard != nullptr && SameValue(*standard, entry.value());
      const bool is_harmless =
          is_here() ? check_.loader->IsHarmless(op.name(), entry.key(), entry.value()) : is_default;
      const char* remark = !is_harmless ? ", and ignoring it may change results"
                           : is_default ? ", but it has its default value"
                                        : ", but it is empty, zero or false";
      const std::string message = StrCat(op.name(), " has no attr '", entry.key(), "'", remark);
      if (is_here() && !is_harmless && !check_.loader->ignores_unknown() &&
          check_.forgiven != Severity::kError) {
        AddIfRun(at, "unknown-attr", message);
      } else {
        Add(at, is_ignored ? Severity::kWarning : check_.forgiven, "unknown-attr", message);
      }
    }
  }

  void CheckSources(const Place& at) {
    bool follows_control = false;
    for (const std::string& input : at.node.input()) {
      if (IsControlInput(input)) {
        follows_control = true;
        if (at.scope.Has(SourceName(input))) continue;
        Refuse(at, "invalid-graph", StrCat("the input '", input, "' names no node"));
      } else if (follows_control) {
        Refuse(at, "invalid-graph", "a data input follows a control input");
      } else if (const Status status = at.scope.TypesOf(input).status(); !status.ok()) {
        Refuse(at, "invalid-graph", status.error_message());
      }
    }
  }

  void CheckInputTypes(const Place& at, const proto::OpDef& op) {
    std::optional<DataTypeVector> wanted = ArgTypes(at.node, op, op.input_arg());
    const std::optional<DataTypeVector> given = at.scope.InputTypes(at.node);
    if (!wanted || !given) return;
    if (is_here() && HasOldForm(at.node)) wanted->pop_back();
    if (wanted->size() != given->size()) {
      return Refuse(
          at, "inputs",
          StrCat(op.name(), " takes ", wanted->size(), " inputs, and is given ", given->size()));
    }
    for (size_t i = 0; i < given->size(); ++i) {
      const DataType want = (*wanted)[i];
      const DataType have = (*given)[i];
      if (want == DT_INVALID || have == DT_INVALID) continue;
      if (BaseType(want) != BaseType(have)) {
        Refuse(at, "inputs",
               StrCat("input ", i, " of ", op.name(), " must be ", want, ", and is ", have));
      } else if (IsRefType(want) && !IsRefType(have)) {
        Add(at, check_.forgiven, "frozen-ref",
            StrCat(op.name(), " needs a variable, and is given a plain tensor"));
      }
    }
  }

  const proto::GraphDef& graph_;
  const NodeCheck& check_;
  Findings& findings_;
  Signatures signatures_;
};

}  // namespace

void CheckNodes(const proto::GraphDef& graph, const NodeCheck& check, Findings& findings) {
  NodeChecker(graph, check, findings).Run();
}

}  // namespace graphrun::compat
