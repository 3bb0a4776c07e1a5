// Makes a graph of the nodes of a file, which come in any order and name their inputs. Importing a
// graph and importing a function differ only in how inputs are spelled.
#ifndef GRAPHRUN_RUNTIME_GRAPH_NODE_LINKER_H_
#define GRAPHRUN_RUNTIME_GRAPH_NODE_LINKER_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/graph/function_library.h"

namespace graphrun {

namespace proto {
class NodeDef;
}  // namespace proto

// Nodes are numbered in the order of their declaration.
class NodeLinker {
 public:
  struct Source {
    int node;
    int output;
  };

  // Appends the tensors that the text of a data input stands for.
  using Resolver = absl::FunctionRef<Status(std::string_view text, std::vector<Source>* sources)>;

  // `bindings` has the values of a function's attrs, and is null outside any function.
  NodeLinker(Graph* graph, const FunctionLibrary& library, const AttrMap* bindings = nullptr)
      : graph_(graph), library_(library), bindings_(bindings) {}

  // Decodes the node's attrs and looks up its op. `def` must outlive the linker. A node whose op is
  // a function becomes a PartitionedCall of it, and one of an old form becomes several.
  Status Declare(const proto::NodeDef& def);

  // Numbers a node that is in the graph already.
  void Adopt(const Node* node);

  // -1 when no node of that name has been declared.
  int Find(std::string_view name) const;

  // The node as the file has it, by whose signature its outputs are named.
  const NodeInfo& Signature(int node) const { return *nodes_[node].signature; }

  // Resolves and checks all inputs, and adds the nodes to the graph.
  Status Link(Resolver resolve);

  // Fails unless `source` exists and has this type. An unknown op learns its outputs that way.
  Status CheckSource(Source source, DataType dtype);

  // After Link.
  bool has_cycle() const { return has_cycle_; }
  const Node* Linked(int node) const { return nodes_[node].added; }

 private:
  struct PendingNode {
    const proto::NodeDef* def = nullptr;
    std::shared_ptr<const proto::NodeDef> rewritten;  // Owns `def` if that is not in the file.
    NodeInfoPtr info;
    NodeInfoPtr signature;
    NodeInfo* unknown = nullptr;  // The same as `info` for an unknown op, whose outputs may grow.
    std::vector<Source> inputs;
    std::vector<int> control_inputs;
    std::vector<int> consumers;
    int unadded_inputs = 0;
    const Node* added = nullptr;
  };

  Status CountTensors(int64_t added);
  Status Enlist(PendingNode node);
  Status Decode(PendingNode* node) const;
  Status ResolveInputs(int index, Resolver resolve);
  Status CheckInputs(const PendingNode& node);
  bool ClosesLoop(Source source, const PendingNode& consumer) const;
  Status AddNodesInOrder();
  void AddNode(PendingNode* node);
  Status CycleError() const;

  Graph* graph_;
  const FunctionLibrary& library_;
  const AttrMap* bindings_;
  std::vector<PendingNode> nodes_;
  absl::flat_hash_map<std::string_view, int> index_by_name_;
  int64_t tensor_count_ = 0;
  bool has_cycle_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_NODE_LINKER_H_
