// The nodes of a model file's graphs and functions, kept apart from the messages that list them.
#ifndef GRAPHRUN_RUNTIME_IO_ENCODED_NODES_H_
#define GRAPHRUN_RUNTIME_IO_ENCODED_NODES_H_

#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/core/fingerprint.h"
#include "runtime/io/encoded_node.h"

namespace graphrun {

// The const methods are thread-safe.
class EncodedNodes {
 public:
  // A field of a message in the arena.
  using List = google::protobuf::RepeatedPtrField<proto::NodeDef>;

  explicit EncodedNodes(google::protobuf::Arena* arena) : arena_(arena) {}

  // Appends a node to those of `list`, and leaves the list itself empty. False if the bytes are
  // malformed. They are copied unless they are lasting, that is, outlive this.
  bool Add(List* list, std::string_view bytes, bool are_lasting);

  // The same for a message from NewNode.
  void Add(List* list, const proto::NodeDef* node);
  proto::NodeDef* NewNode();

  // Moves the nodes out of the lists of a graph and of its functions.
  void TakeFrom(proto::GraphDef* graph);

  absl::Span<const EncodedNode> Of(const proto::GraphDef& graph) const { return Of(graph.node()); }
  absl::Span<const EncodedNode> Of(const proto::FunctionDef& function) const {
    return Of(function.node_def());
  }

  // Of all nodes with one op and the same names of attrs, the first.
  const std::vector<EncodedNode>& samples() const { return samples_; }

  // Puts every node into its list, once.
  void FillLists() const;

 private:
  absl::Span<const EncodedNode> Of(const List& list) const;
  void OfferSample(EncodedNode node, const proto::NodeDef& def);

  google::protobuf::Arena* arena_;
  absl::flat_hash_map<List*, std::vector<EncodedNode>> lists_;
  absl::flat_hash_set<Fingerprint> checked_;  // Some ops with attrs that are known to be sound.
  absl::flat_hash_set<Fingerprint> sampled_;
  std::vector<EncodedNode> samples_;
  mutable std::once_flag is_filled_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ENCODED_NODES_H_
