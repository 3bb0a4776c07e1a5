// A dataflow graph: the one form that loading gives, rewrites change and plans are made from.
#ifndef GRAPHRUN_RUNTIME_GRAPH_GRAPH_H_
#define GRAPHRUN_RUNTIME_GRAPH_GRAPH_H_

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/registry/node_info.h"

namespace graphrun {

class FunctionLibrary;
class Node;

// One output of a node: a tensor of the graph.
struct Output {
  // May be a ref type. DT_INVALID for an output of an unknown op that no known op consumes.
  DataType dtype() const;

  // "node:0"
  std::string name() const;

  bool operator==(const Output& other) const { return node == other.node && index == other.index; }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Output& output) {
    return Hash::combine(std::move(hash), output.node, output.index);
  }

  const Node* node = nullptr;
  int index = 0;
};

// For a node that is yet to be made.
ControlFlow ControlFlowOf(std::string_view op);

class Node {
 public:
  // Its position in Graph::nodes(), for indexing side tables.
  int id() const { return id_; }

  const NodeInfoPtr& info() const { return info_; }
  const std::string& name() const { return info_->name; }
  const std::string& op() const { return is_known() ? registration_->def.name : info_->op; }
  const AttrMap& attrs() const { return info_->attrs; }
  const std::string& requested_device() const;
  ControlFlow control_flow() const { return control_flow_; }

  // Null unless its op declares one of this type.
  template <typename T>
  const T* trait() const {
    return is_known() ? registration_->trait<T>() : nullptr;
  }

  // The library of its graph. Null where that has none.
  const FunctionLibrary* functions() const { return functions_; }

  // False for an op that is not registered. Such a node has the outputs that others refer to.
  bool is_known() const { return registration_ != nullptr; }

  // Whether its outputs follow from its inputs and attrs alone, and it does nothing else.
  bool is_pure() const { return is_pure_; }

  // Enter, Exit or NextIteration.
  bool is_loop_boundary() const {
    return control_flow_ == ControlFlow::kEnter || control_flow_ == ControlFlow::kExit ||
           control_flow_ == ControlFlow::kNextIteration;
  }

  bool runs_functions() const { return runs_functions_; }

  // Whether it hands its ref inputs on without touching the variables.
  bool forwards_refs() const {
    return control_flow_ != ControlFlow::kNone || trait<trait::ForwardsInputs>() != nullptr;
  }

  const std::vector<Output>& inputs() const { return inputs_; }
  const std::vector<const Node*>& control_inputs() const { return control_inputs_; }
  Output input(int index) const { return inputs_.at(index); }
  Output output(int index) const { return {this, index}; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  int num_outputs() const { return static_cast<int>(info_->output_types.size()); }

  // The nodes that its inputs come from, followed by its control inputs.
  int num_sources() const { return static_cast<int>(inputs_.size() + control_inputs_.size()); }
  const Node* source(int index) const {
    return index < num_inputs() ? inputs_[index].node : control_inputs_[index - num_inputs()];
  }

  // The value of a Const node; null for any other.
  const Constant* constant() const { return constant_; }

  std::string DebugString() const { return info_->DebugString(); }

 private:
  friend class Graph;
  friend struct Output;

  void SetInfo(NodeInfoPtr info);

  // What every rewrite asks of every node comes first, so that it takes one read from memory.
  int id_ = 0;
  ControlFlow control_flow_ : 8;
  bool runs_functions_ = false;
  bool is_pure_ = false;
  uint8_t first_output_type_ = DT_INVALID;  // Only of a known op, whose outputs never change.
  const RegisteredOp* registration_ = nullptr;
  const Constant* constant_ = nullptr;
  std::vector<Output> inputs_;
  std::vector<const Node*> control_inputs_;
  NodeInfoPtr info_;
  const FunctionLibrary* functions_ = nullptr;
  std::unique_ptr<const std::string> device_;  // Null where it asks for none.
};

// A node of an internal op that declares no arguments, with these. Unlike a type attr, they may be
// refs.
NodeInfoPtr MakeInternalNodeInfo(std::string name, std::string_view op, AttrMap attrs,
                                 DataTypeVector input_types, DataTypeVector output_types);

// Whether this is the edge that closes a loop, from NextIteration to Merge.
inline bool IsBackEdge(const Node& from, const Node& to) {
  return from.control_flow() == ControlFlow::kNextIteration &&
         to.control_flow() == ControlFlow::kMerge;
}

// The tensor that a chain of Identity nodes starts from, whatever else they wait for.
Output BehindIdentities(Output tensor);

// Whether this is a Merge that a back edge leads to.
bool IsLoopVariable(const Node& node);

// Nodes are changed only through their graph, so a const Graph is immutable and thread-safe.
class Graph {
 public:
  explicit Graph(int producer_version = kGraphDefVersion,
                 std::shared_ptr<const FunctionLibrary> functions = nullptr)
      : producer_version_(producer_version), functions_(std::move(functions)) {}
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  // A graph of the same version and with the same functions, but without nodes.
  Graph EmptyLike() const { return Graph(producer_version_, functions_); }

  // Null where the graph has none.
  const FunctionLibrary* functions() const { return functions_.get(); }

  // The GraphDef version of the release that wrote the graph; 0 where the file does not say.
  int producer_version() const { return producer_version_; }

  // Each node comes after its inputs, back edges apart. A rewrite that breaks this calls KeepOnly.
  const std::vector<const Node*>& nodes() const { return order_; }
  int num_nodes() const { return static_cast<int>(order_.size()); }

  // Null when there is none.
  const Node* NodeNamed(std::string_view name) const;

  // Look-ups for names that a user typed. NOT_FOUND suggests similar names.
  StatusOr<const Node*> FindNode(std::string_view name) const;
  StatusOr<Output> FindTensor(std::string_view name) const;  // "node:1", or "node" for output 0.

  // `base`, or the first of "base_1", "base_2", ... that no node has.
  std::string UniqueName(std::string_view base) const;

  // Editing. The caller answers for unique names and for inputs of the right number and types.

  const Node* AddNode(NodeInfoPtr info, std::vector<Output> inputs,
                      std::vector<const Node*> control_inputs = {}, std::string device = "");

  // Turns `node` into another. Its consumers and control inputs stay. It may take the name of a
  // node that KeepOnly is about to remove.
  void ReplaceNode(const Node* node, NodeInfoPtr info, std::vector<Output> inputs);

  void SetInput(const Node* node, int index, Output source);

  void SetRequestedDevice(const Node* node, std::string device);

  // Duplicates collapse.
  void SetControlInputs(const Node* node, std::vector<const Node*> control_inputs);

  // Removes every node that `root` does not depend on, and sorts and renumbers the rest. Returns
  // the ids that those had.
  std::vector<int> KeepOnly(const Node* root);

 private:
  class NameIndex;

  Node* Mutable(const Node* node) { return const_cast<Node*>(order_[node->id()]); }
  void ForgetNames();

  int producer_version_;
  std::shared_ptr<const FunctionLibrary> functions_;
  std::vector<const Node*> order_;  // Owned.

  // Owned, and made by the first look-up. Most copies of a graph never have one.
  mutable std::atomic<NameIndex*> names_ = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_GRAPH_H_
