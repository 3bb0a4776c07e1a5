// ReplaceRefHandles.
#include <algorithm>
#include <numeric>

#include "absl/strings/strip.h"
#include "compat/upgrade_ops.h"
#include "runtime/graph/graph.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/names.h"

namespace graphrun::compat {
namespace {

// An op that makes or takes string handles, and its successor, whose handles are resources.
struct HandleOp {
  std::string successor;
  int handle_inputs = 0;      // They come first.
  bool gives_handle = false;  // As output 0.
  bool is_deprecated = false;
};

std::map<std::string, HandleOp> MakeHandleOps() {
  std::map<std::string, HandleOp> ops;
  for (const std::string action :
       {"", "Grad", "Write", "Read", "Gather", "Scatter", "Concat", "Split", "Size", "Close"}) {
    const HandleOp op{"TensorArray" + action + "V3", action.empty() ? 0 : 1,
                      action.empty() || action == "Grad", true};
    ops["TensorArray" + action] = ops["TensorArray" + action + "V2"] = op;
  }
  ops["TensorArrayPack"] = {"TensorArrayGatherV3", 1, false, true};
  ops["TensorArrayUnpack"] = {"TensorArrayScatterV3", 1, false, true};

  const auto add = [&ops](std::initializer_list<std::string> names, HandleOp op) {
    for (const std::string& name : names) {
      op.successor = name + "V2";
      ops[name] = op;
    }
  };
  add({"FixedLengthRecordReader", "IdentityReader", "TFRecordReader", "TextLineReader"},
      {.gives_handle = true, .is_deprecated = true});
  add({"WholeFileReader", "FIFOQueue", "PaddingFIFOQueue", "PriorityQueue", "RandomShuffleQueue"},
      {.gives_handle = true});
  add({"ReaderRead", "ReaderReadUpTo"}, {.handle_inputs = 2});
  add({"ReaderNumRecordsProduced", "ReaderNumWorkUnitsCompleted", "ReaderReset",
       "ReaderRestoreState", "ReaderSerializeState", "QueueClose", "QueueDequeue",
       "QueueDequeueMany", "QueueDequeueUpTo", "QueueEnqueue", "QueueEnqueueMany", "QueueIsClosed",
       "QueueSize"},
      {.handle_inputs = 1});
  return ops;
}

const HandleOp* FindHandleOp(const std::string& op) {
  static const auto* const ops = new std::map(MakeHandleOps());
  const auto found = ops->find(op);
  return found == ops->end() ? nullptr : &found->second;
}

std::string WithoutRef(const std::string& op) { return std::string(absl::StripPrefix(op, "Ref")); }

// The part that a node plays on the way of a handle, be it only to hand that on. Absent for none.
std::optional<HandleOp> HandleRole(const proto::NodeDef& node) {
  if (const HandleOp* op = FindHandleOp(node.op())) return *op;
  const proto::AttrValue* type = FindAttrEntry(node, "T");
  if (type == nullptr || type->type() != proto::DT_STRING) return std::nullopt;
  const std::string plain = WithoutRef(node.op());
  const ControlFlow flow = ControlFlowOf(node.op());
  if (flow == ControlFlow::kNone && plain != "Identity") return std::nullopt;
  return HandleOp{plain, flow == ControlFlow::kMerge ? CountDataInputs(node) : 1, true};
}

// Nodes that handles connect, directly or not, are one group.
class HandleGroups {
 public:
  explicit HandleGroups(const NodeScope& scope) : scope_(scope), parents_(scope.nodes().size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const proto::NodeDef& node : scope.nodes()) roles_.push_back(HandleRole(node));
    std::vector<int> open;
    for (int i = 0; i < scope.nodes().size(); ++i) Connect(i, open);
    if (scope.function() != nullptr) {
      for (const auto& result : scope.function()->ret())
        open.push_back(HandleSource(result.value()));
    }
    for (int i = 0; i < std::ssize(roles_); ++i) {
      if (roles_[i] && roles_[i]->is_deprecated) replaced_.insert(Root(i));
    }
    for (const int node : open) {
      if (node >= 0) replaced_.erase(Root(node));
    }
  }

  // Null unless its group has a deprecated op, and none of its handles leads anywhere else.
  const HandleOp* ReplacementOf(int node) {
    return replaced_.contains(Root(node)) ? &*roles_[node] : nullptr;
  }

 private:
  int Root(int node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  // The node whose handle an input is; -1 if it is none.
  int HandleSource(std::string_view input) const {
    const int source = scope_.IndexOf(SourceName(input));
    if (source < 0 || !roles_[source] || !roles_[source]->gives_handle) return -1;
    const bool is_index =
        roles_[source]->successor == "Merge" &&
        (ParseTensorName(input).index == 1 || input.find(":value_index") != input.npos);
    return is_index ? -1 : source;
  }

  // `open` gets the nodes with a handle that comes from elsewhere, or goes there.
  void Connect(int index, std::vector<int>& open) {
    const proto::NodeDef& node = scope_.nodes()[index];
    const int handle_inputs = roles_[index] ? roles_[index]->handle_inputs : 0;
    const int inputs = CountDataInputs(node);
    const int fewest = node.op() == "TensorArrayPack"     ? 2
                       : node.op() == "TensorArrayUnpack" ? 3
                                                          : handle_inputs;
    if (inputs < fewest) open.push_back(index);
    for (int i = 0; i < inputs; ++i) {
      const int source = HandleSource(node.input(i));
      if (i >= handle_inputs) {
        open.push_back(source);
      } else if (source < 0) {
        open.push_back(index);
      } else {
        parents_[Root(source)] = Root(index);
      }
    }
  }

  const NodeScope& scope_;
  std::vector<std::optional<HandleOp>> roles_;
  std::vector<int> parents_;
  absl::flat_hash_set<int> replaced_;
};

std::string IndicesUpTo(Replacement& r, const std::string& count) {
  return r.Add("Range", {r.Const(Tensor::Scalar(0)), count, r.Const(Tensor::Scalar(1))}, {});
}

void ReplaceArrayPack(Replacement r) {
  r.AnchorAt(1, EncodedAttr(DT_FLOAT));
  const std::string size = r.Add("TensorArraySizeV3", {r.input(0), r.input(1)}, {});
  r.Become("TensorArrayGatherV3", {r.input(0), IndicesUpTo(r, size), r.input(1)});
}

void ReplaceArrayUnpack(Replacement r) {
  r.AnchorAt(2, EncodedAttr(DT_FLOAT));
  const proto::AttrValue index = EncodedAttr(DT_INT32);
  const std::string rows =
      r.Add("Gather", {r.Op("Shape", {r.input(1)}, r.attr("T")), r.Const(Tensor::Scalar(0))},
            {{"Tparams", index}, {"Tindices", index}});
  r.Become("TensorArrayScatterV3", {r.input(0), IndicesUpTo(r, rows), r.input(1), r.input(2)});
}

}  // namespace

void ReplaceRefHandles(ScopeEditor& editor) {
  HandleGroups groups(editor.scope());
  const int count = editor.nodes().size();
  for (int i = 0; i < count; ++i) {
    const HandleOp* role = groups.ReplacementOf(i);
    if (role == nullptr) continue;
    proto::NodeDef& node = editor.nodes()[i];
    if (FindHandleOp(node.op()) == nullptr) {
      SetAttrEntry(node, "T", EncodedAttr(DT_RESOURCE));
    } else {
      editor.Report(Severity::kNote, "deprecated-op",
                    StrCat("replaced ", node.op(), " by ", role->successor), node);
    }
    if (node.op() == "TensorArrayPack") ReplaceArrayPack({editor, node});
    if (node.op() == "TensorArrayUnpack") ReplaceArrayUnpack({editor, node});
    node.set_op(role->successor);
    if (role->gives_handle) EraseAttrEntry(node, kOutputShapesAttr);
  }
}

}  // namespace graphrun::compat
