// Makes a graph of the nodes of a file, which come in any order and name their inputs. Importing a
// graph and importing a function differ only in how inputs are spelled.
#ifndef GRAPHRUN_RUNTIME_GRAPH_NODE_LINKER_H_
#define GRAPHRUN_RUNTIME_GRAPH_NODE_LINKER_H_

#include <string_view>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/core/name_map.h"
#include "runtime/graph/function_library.h"
#include "runtime/io/encoded_node.h"

namespace graphrun {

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

  // Makes room for this many more nodes.
  void Reserve(size_t count);

  // Decodes the node's attrs and looks up its op. `def` must outlive the linker. A node whose op is
  // a function becomes a PartitionedCall of it, and one of an old form becomes several.
  Status Declare(EncodedNode def);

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
  static constexpr int kNoEdge = -1;

  struct Edge {
    Source source;
    int consumer;
    int next_waiting = kNoEdge;  // The edges that wait for one source form a list.
  };

  struct PendingNode {
    EncodedNode def{nullptr};
    NodeInfoPtr info;
    NodeInfoPtr signature;
    NodeInfo* unknown = nullptr;  // The same as `info` for an unknown op, whose outputs may grow.
    int first_edge = 0;           // Its inputs, and then its control inputs.
    int num_inputs = 0;
    int num_control_inputs = 0;
    int first_waiting = kNoEdge;
    int unadded_inputs = 0;
    bool has_device = false;
    const Node* added = nullptr;
  };

  // The op, the encoded attrs and the number of data inputs.
  using Spelling = std::tuple<absl::string_view, absl::string_view, int64_t>;

  absl::Span<const Edge> InputsOf(const PendingNode& node) const;
  Status CountTensors(int64_t added);
  Status Enlist(EncodedNode def, const NodeFields& fields,
                absl::FunctionRef<Status(PendingNode*)> fill);
  Status Decode(const proto::NodeDef& def, PendingNode* node) const;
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
  std::vector<Edge> edges_;
  std::vector<Source> resolved_;
  NameMap<int> index_by_name_;
  absl::flat_hash_map<Spelling, const NodeInfo*> examples_;  // What a node is, but for its name.
  google::protobuf::Arena rewritten_;                        // The nodes that the file lacks.
  int resolving_ = 0;  // The node whose inputs are being looked for.
  int64_t tensor_count_ = 0;
  bool has_cycle_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_NODE_LINKER_H_
