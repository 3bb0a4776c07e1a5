#include "runtime/graph/import.h"

#include <functional>
#include <queue>

#include "absl/algorithm/container.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/forgiven_faults.h"
#include "runtime/graph/names.h"
#include "runtime/registry/attr_proto.h"

namespace graphrun {
namespace {

// An unknown op has as many outputs as its consumers ask for, up to this.
constexpr int kMaxOutputsOfUnknownOp = 1 << 12;

// A producer up to this far ahead is too close to be the likely cause of a failure.
constexpr int kForwardCompatibilityWindow = 21;

Status CheckVersions(const proto::VersionDef& versions) {
  if (versions.producer() < 0) {
    return errors::InvalidArgument("the graph's producer version is negative: ",
                                   versions.producer());
  }
  if (versions.min_consumer() > kGraphDefVersion) {
    return errors::InvalidArgument("the graph needs a runtime of GraphDef version ",
                                   versions.min_consumer(), " or later; this one is ",
                                   kGraphDefVersion);
  }
  if (absl::c_linear_search(versions.bad_consumers(), kGraphDefVersion)) {
    return errors::InvalidArgument("the graph lists this runtime's GraphDef version, ",
                                   kGraphDefVersion, ", among its bad consumers");
  }
  return OkStatus();
}

// Rewrites and plans take a constant's value without running a kernel that could check it.
Status CheckConstantType(const NodeInfo& node) {
  if (node.op != "Const") return OkStatus();
  const DataType actual = node.attrs.at("value").tensor().dtype();
  if (actual == node.output_types.front()) return OkStatus();
  return errors::InvalidArgument(node, ": its dtype is ", node.output_types.front(),
                                 ", but its value is ", actual);
}

// Nodes are numbered in file order until they join the graph.
class Importer {
 public:
  explicit Importer(const GraphFile& file)
      : file_(file), graph_(file.def().versions().producer()), nodes_(file.def().node_size()) {}

  StatusOr<Graph> Import() && {
    for (int i = 0; i < file_.def().node_size(); ++i) TF_RETURN_IF_ERROR(DecodeNode(i));
    for (int i = 0; i < file_.def().node_size(); ++i) {
      TF_RETURN_IF_ERROR(errors::WithContext(ResolveInputs(i), *nodes_[i].info));
    }
    TF_RETURN_IF_ERROR(AddNodesInOrder());
    return std::move(graph_);
  }

 private:
  struct Edge {
    int source;
    int output;
    bool is_back_edge;
  };

  struct PendingNode {
    NodeInfoPtr info;
    NodeInfo* unknown = nullptr;  // The same as `info` for an unknown op, whose outputs may grow.
    std::vector<Edge> inputs;
    std::vector<int> control_inputs;
    std::vector<int> consumers;
    int unadded_inputs = 0;
    const Node* added = nullptr;
  };

  Status DecodeNode(int index) {
    const proto::NodeDef& def = file_.def().node(index);
    if (!IsValidNodeName(def.name())) {
      return errors::InvalidArgument("'", def.name(), "' is not a valid node name");
    }
    if (!index_by_name_.emplace(def.name(), index).second) {
      return errors::InvalidArgument("two nodes are named '", def.name(), "'");
    }
    if (def.op().empty()) return errors::InvalidArgument("node '", def.name(), "' has no op");

    StatusOr<AttrMap> attrs = AttrMapFromProto(
        def.attr(),
        [this](const proto::TensorProto& tensor) { return file_.MakeConstant(tensor); });
    TF_RETURN_IF_ERROR(errors::WithContext(attrs.status(), "node '", def.name(), "'"));
    TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindOp(def.op()));
    PendingNode& node = nodes_[index];
    if (op != nullptr && !op->is_internal) {
      TF_ASSIGN_OR_RETURN(node.info, MakeNodeInfo(def.name(), *op, *std::move(attrs)));
      TF_RETURN_IF_ERROR(CheckConstantType(*node.info));
    } else {
      const auto unknown =
          std::make_shared<NodeInfo>(NodeInfo{def.name(), def.op(), nullptr, *std::move(attrs)});
      node.unknown = unknown.get();
      node.info = unknown;
    }
    return OkStatus();
  }

  Status ResolveInputs(int index) {
    PendingNode& node = nodes_[index];
    const bool is_merge = ControlFlowOf(node.info->op) == ControlFlow::kMerge;
    for (const std::string_view text : file_.def().node(index).input()) {
      const bool is_control = text.starts_with('^');
      const TensorName name = is_control ? TensorName{text.substr(1)} : ParseTensorName(text);
      const auto found = index_by_name_.find(name.node);
      if (found == index_by_name_.end()) {
        return errors::InvalidArgument("input '", text, "' names no node of the graph");
      }
      PendingNode& source = nodes_[found->second];
      const bool is_back_edge =
          is_merge && !is_control && ControlFlowOf(source.info->op) == ControlFlow::kNextIteration;
      if (is_control) {
        node.control_inputs.push_back(found->second);
      } else if (node.control_inputs.empty()) {
        node.inputs.push_back({found->second, name.index, is_back_edge});
      } else {
        return errors::InvalidArgument("input '", text, "' follows a control input");
      }
      if (is_back_edge) continue;
      source.consumers.push_back(index);
      ++node.unadded_inputs;
    }
    if (is_merge && absl::c_all_of(node.inputs, std::mem_fn(&Edge::is_back_edge))) {
      return errors::InvalidArgument("it has no input from outside its loop");
    }
    return CheckInputTypes(node);
  }

  Status CheckInputTypes(const PendingNode& node) {
    const DataTypeVector& wanted = node.info->input_types;
    if (node.unknown == nullptr && node.inputs.size() != wanted.size()) {
      return errors::InvalidArgument("expected ", wanted.size(), " inputs, found ",
                                     node.inputs.size());
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Edge& edge = node.inputs[i];
      const PendingNode& source = nodes_[edge.source];
      const DataType dtype = node.unknown == nullptr ? wanted[i] : DT_INVALID;
      if (source.unknown != nullptr) NoteUse(source.unknown, edge.output, dtype);
      const DataTypeVector& outputs = source.info->output_types;
      if (edge.output >= static_cast<int>(outputs.size())) {
        return errors::InvalidArgument("input ", i, " is output ", edge.output, " of ",
                                       *source.info, ", which has no such output");
      }
      if (dtype != DT_INVALID && BaseType(dtype) != BaseType(outputs[edge.output])) {
        return errors::InvalidArgument("input ", i, " must be ", dtype, ", but '",
                                       source.info->name, ":", edge.output, "' is ",
                                       outputs[edge.output]);
      }
    }
    return OkStatus();
  }

  // Learns an output of an unknown op from a consumer.
  static void NoteUse(NodeInfo* unknown, int output, DataType dtype) {
    if (output >= kMaxOutputsOfUnknownOp) return;
    DataTypeVector& types = unknown->output_types;
    if (output >= static_cast<int>(types.size())) types.resize(output + 1, DT_INVALID);
    if (types[output] == DT_INVALID || types[output] == BaseType(dtype)) types[output] = dtype;
  }

  // Of the nodes whose inputs have been added, the first in the file goes next.
  Status AddNodesInOrder() {
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].unadded_inputs == 0) ready.push(static_cast<int>(i));
    }
    while (!ready.empty()) {
      const int index = ready.top();
      ready.pop();
      AddNode(index);
      for (const int consumer : nodes_[index].consumers) {
        if (--nodes_[consumer].unadded_inputs == 0) ready.push(consumer);
      }
    }
    if (graph_.nodes().size() < nodes_.size()) return CycleError();
    for (const PendingNode& node : nodes_) {
      for (int i = 0; i < node.added->num_inputs(); ++i) {
        if (node.inputs[i].is_back_edge) graph_.SetInput(node.added, i, SourceOf(node.inputs[i]));
      }
    }
    return OkStatus();
  }

  Output SourceOf(const Edge& edge) const { return {nodes_[edge.source].added, edge.output}; }

  void AddNode(int index) {
    PendingNode& node = nodes_[index];
    std::vector<Output> inputs;
    for (const Edge& edge : node.inputs) inputs.push_back(SourceOf(edge));
    std::vector<const Node*> control_inputs;
    for (const int source : node.control_inputs) control_inputs.push_back(nodes_[source].added);
    node.added = graph_.AddNode(node.info, std::move(inputs), std::move(control_inputs),
                                file_.def().node(index).device());
  }

  // Every node that is left waits for another that is left, so walking back must come round.
  Status CycleError() const {
    std::vector<int> waits_for(nodes_.size());
    int current = 0;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].added != nullptr) continue;
      current = static_cast<int>(i);
      for (const int consumer : nodes_[i].consumers) waits_for[consumer] = current;
    }
    for (size_t i = 0; i < nodes_.size(); ++i) current = waits_for[current];

    constexpr size_t kMostListed = 8;
    std::vector<std::string_view> names = {nodes_[current].info->name};
    for (int i = waits_for[current]; i != current && names.size() < kMostListed; i = waits_for[i]) {
      names.push_back(nodes_[i].info->name);
    }
    return errors::InvalidArgument("the graph has a cycle that is not a loop, through '",
                                   StrJoin(names, "', '"), "'");
  }

  const GraphFile& file_;
  Graph graph_;
  std::vector<PendingNode> nodes_;
  absl::flat_hash_map<std::string_view, int> index_by_name_;
};

}  // namespace

StatusOr<Graph> ImportGraph(const GraphFile& file, const ImportOptions& options) {
  const proto::VersionDef& versions = file.def().versions();
  TF_RETURN_IF_ERROR(CheckVersions(versions));
  StatusOr<Graph> graph = Importer(file).Import();
  const Status status = graph.ok() ? CheckForgivenFaults(*graph, options) : Status(graph.status());
  if (status.ok()) return graph;
  if (versions.producer() - kGraphDefVersion <= kForwardCompatibilityWindow) return status;
  return Status(status.code(),
                StrCat(status.message(), " (the graph has version ", versions.producer(),
                       ", which is newer than this runtime's ", kGraphDefVersion, ")"));
}

}  // namespace graphrun
