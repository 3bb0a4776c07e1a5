#include "runtime/interactive/merge.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/names.h"
#include "runtime/graph/scopes.h"

namespace graphrun {
namespace {

class Merger {
 public:
  Merger(const Graph& source, const MergeOptions& options, Graph* destination)
      : source_(source), options_(options), destination_(*destination) {}

  StatusOr<MergeResult> Run() && {
    TF_RETURN_IF_ERROR(ChooseNames());
    TF_RETURN_IF_ERROR(CheckEdges());
    TF_RETURN_IF_ERROR(CheckWanted());
    copies_.resize(source_.num_nodes());
    for (const Node* node : source_.nodes()) {
      if (!IsStandIn(*node)) Copy(*node);
    }
    for (const Node* node : source_.nodes()) {
      if (!IsLoopVariable(*node)) continue;
      for (int i = 0; i < node->num_inputs(); ++i) {
        destination_.SetInput(copies_[node->id()], i, CopyOf(node->input(i)));
      }
    }
    return Result();
  }

 private:
  static constexpr int kControl = MergeOptions::kControl;

  static bool IsStandIn(const Node& node) { return node.op() == kStandInOp; }

  const Output* SubstituteFor(Output port) const {
    if (options_.substitutes.empty()) return nullptr;
    const auto found = options_.substitutes.find({port.node->name(), port.index});
    return found == options_.substitutes.end() ? nullptr : &found->second;
  }

  Status ChooseNames() {
    prefix_ = options_.prefix;
    if (prefix_.ends_with('/')) prefix_.pop_back();
    if (!prefix_.empty()) {
      if (!IsValidNodeName(prefix_)) {
        return errors::InvalidArgument("the prefix '", prefix_, "' is not a valid node name");
      }
      if (options_.uniquifies_prefix) prefix_ = UnusedScope(destination_, prefix_);
      prefix_ += '/';
    }
    for (const Node* node : source_.nodes()) {
      std::string name = node->name();
      for (int suffix = 1; !IsStandIn(*node) && IsTaken(name, *node); ++suffix) {
        if (!options_.uniquifies_names) {
          return errors::InvalidArgument("the graph already has a node '", prefix_, name,
                                         "'; import under another prefix");
        }
        name = StrCat(node->name(), "_", suffix);
      }
      names_.push_back(prefix_ + name);
    }
    return OkStatus();
  }

  bool IsTaken(const std::string& name, const Node& claimant) const {
    const Node* namesake = source_.NodeNamed(name);
    return (namesake != nullptr && namesake != &claimant) ||
           destination_.NodeNamed(prefix_ + name) != nullptr;
  }

  Status CheckEdge(Output from, const Node& to) const {
    const Output* substitute = SubstituteFor(from);
    if (substitute == nullptr) {
      if (!IsStandIn(*from.node)) return OkStatus();
      return errors::InvalidArgument(to, ": an input from '", from.node->name(),
                                     "' names no node of the graph, and is not mapped");
    }
    if (from.index == kControl) return OkStatus();
    const DataType expected = BaseType(from.dtype());
    const DataType found = BaseType(substitute->dtype());
    if (expected == found || expected == DT_INVALID || found == DT_INVALID) return OkStatus();
    return errors::InvalidArgument("'", from.name(), "' is ", expected, ", but is mapped to '",
                                   substitute->name(), "', which is ", found);
  }

  Status CheckEdges() const {
    for (const Node* node : source_.nodes()) {
      for (const Output input : node->inputs()) TF_RETURN_IF_ERROR(CheckEdge(input, *node));
      for (const Node* input : node->control_inputs()) {
        TF_RETURN_IF_ERROR(CheckEdge(input->output(kControl), *node));
      }
    }
    return OkStatus();
  }

  Status CheckExists(const MergeOptions::Port& port) const {
    const auto& [name, index] = port;
    const Node* node = source_.NodeNamed(name);
    if (node == nullptr || IsStandIn(*node)) {
      return errors::InvalidArgument("the imported graph has no node '", name, "'");
    }
    if (index == kControl || (index >= 0 && index < node->num_outputs())) return OkStatus();
    return errors::InvalidArgument("the imported ", *node, " has no output ", index);
  }

  Status CheckWanted() const {
    for (const MergeOptions::Port& port : options_.wanted_outputs) {
      if (!options_.substitutes.contains(port)) TF_RETURN_IF_ERROR(CheckExists(port));
    }
    for (const std::string& name : options_.wanted_nodes) {
      TF_RETURN_IF_ERROR(CheckExists({name, kControl}));
    }
    return OkStatus();
  }

  Output CopyOf(Output port) const {
    const Output* substitute = SubstituteFor(port);
    return substitute != nullptr ? *substitute : Output{copies_[port.node->id()], port.index};
  }

  void Copy(const Node& node) {
    // What follows another copy waits already, and may be inside a loop that it cannot wait into.
    bool follows_copy = false;
    const auto copy_of = [&](Output port) {
      follows_copy |= SubstituteFor(port) == nullptr;
      return CopyOf(port);
    };
    std::vector<Output> inputs;
    for (const Output input : node.inputs()) inputs.push_back(copy_of(input));
    std::vector<const Node*> control_inputs;
    for (const Node* input : node.control_inputs()) {
      control_inputs.push_back(copy_of(input->output(kControl)).node);
    }
    if (!follows_copy) absl::c_copy(options_.control_inputs, std::back_inserter(control_inputs));
    const std::string& device = node.requested_device();
    copies_[node.id()] =
        destination_.AddNode(Renamed(node), std::move(inputs), std::move(control_inputs),
                             device.empty() ? options_.default_device : device);
  }

  NodeInfoPtr Renamed(const Node& node) const {
    if (prefix_.empty() && !options_.uniquifies_names) return node.info();
    auto info = std::make_shared<NodeInfo>(*node.info());
    info->name = names_[node.id()];
    if (node.control_flow() == ControlFlow::kEnter) {
      info->attrs.Set("frame_name", prefix_ + node.attrs().at("frame_name").s());
    }
    const AttrValue* groups = node.attrs().Find("_class");
    if (groups != nullptr && groups->Is(AttrKind::kString, true)) {
      std::vector<std::string> renamed;
      for (const std::string& group : groups->strings()) renamed.push_back(RenamedGroup(group));
      info->attrs.Set("_class", std::move(renamed));
    }
    return info;
  }

  std::string RenamedGroup(const std::string& group) const {
    if (!group.starts_with(kColocationPrefix)) return group;
    const Node* node = source_.NodeNamed(group.substr(kColocationPrefix.size()));
    return node == nullptr ? group : StrCat(kColocationPrefix, names_[node->id()]);
  }

  MergeResult Result() const {
    MergeResult result;
    for (const MergeOptions::Port& port : options_.wanted_outputs) {
      const auto found = options_.substitutes.find(port);
      result.outputs.push_back(found != options_.substitutes.end()
                                   ? found->second
                                   : CopyOf({source_.NodeNamed(port.first), port.second}));
    }
    for (const std::string& name : options_.wanted_nodes) {
      result.nodes.push_back(copies_[source_.NodeNamed(name)->id()]);
    }
    for (const auto& [port, substitute] : options_.substitutes) {
      const Node* node = source_.NodeNamed(port.first);
      if (node == nullptr || port.second >= node->num_outputs()) result.unmatched.push_back(port);
    }
    return result;
  }

  const Graph& source_;
  const MergeOptions& options_;
  Graph& destination_;
  std::string prefix_;              // With its slash.
  std::vector<std::string> names_;  // These two are by the id of the original.
  std::vector<const Node*> copies_;
};

}  // namespace

StatusOr<MergeResult> MergeNodes(const Graph& source, const MergeOptions& options,
                                 Graph* destination) {
  return Merger(source, options, destination).Run();
}

}  // namespace graphrun
