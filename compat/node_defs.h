// Reads the nodes of a GraphDef as the file has them, under any runtime's signatures. Nothing here
// assumes that they are valid.
#ifndef GRAPHRUN_COMPAT_NODE_DEFS_H_
#define GRAPHRUN_COMPAT_NODE_DEFS_H_

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compat/op_set.h"
#include "compat/signatures.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/attr_entries.h"

namespace graphrun::compat {

using NodeDefs = google::protobuf::RepeatedPtrField<proto::NodeDef>;

// The node's own value, or else the op's default, or else null.
const proto::AttrValue* AttrOrDefault(const proto::NodeDef& node, const proto::OpDef* op,
                                      std::string_view name);

void EraseNodeAttrs(proto::NodeDef& node, const std::set<std::string>& names);

inline bool IsControlInput(std::string_view input) { return input.starts_with('^'); }

// Those before the first control input.
int CountDataInputs(const proto::NodeDef& node);

// The node or function argument that an input names.
std::string_view SourceName(std::string_view input);

// The dtypes of these arguments of `op` at `node`, with DT_INVALID for one that a function's caller
// chooses. Absent if their number is not known.
std::optional<DataTypeVector> ArgTypes(const proto::NodeDef& node, const proto::OpDef& op,
                                       const ArgProtos& args);

// The signatures of a runtime's ops, and of one graph's functions. Both must outlive it.
class Signatures {
 public:
  Signatures(const OpSet& ops, const proto::GraphDef& graph);

  // Null when there is neither.
  const proto::OpDef* Find(const std::string& op) const;
  const proto::FunctionDef* FindFunction(std::string_view name) const;

 private:
  const OpSet& ops_;
  absl::flat_hash_map<std::string, const proto::FunctionDef*> functions_;
};

// The nodes of a graph or of one function, which name each other. Adding or renaming one, but
// nothing else, outdates it.
class NodeScope {
 public:
  // `function` is null for the graph itself.
  NodeScope(const NodeDefs& nodes, const proto::FunctionDef* function,
            const Signatures& signatures);

  const NodeDefs& nodes() const { return nodes_; }
  const proto::FunctionDef* function() const { return function_; }
  const proto::OpDef* SignatureOf(const proto::NodeDef& node) const {
    return signatures_.Find(node.op());
  }

  // The position of the first node of that name; -1 when there is none.
  int IndexOf(std::string_view name) const;

  // Whether a node or an argument has the name.
  bool Has(std::string_view name) const;

  // The node's name in a Finding.
  std::string Label(const proto::NodeDef& node) const;

  // The dtypes of the tensors that a data input stands for: one, except for a list in a function.
  // Absent where that is not known, and an error where it names nothing.
  StatusOr<std::optional<DataTypeVector>> TypesOf(std::string_view input) const;

  // The same for all data inputs. Absent if any is not known, or names nothing.
  std::optional<DataTypeVector> InputTypes(const proto::NodeDef& node) const;

  // The entries of the node's `_class` that name a node which is not there.
  std::set<std::string> DanglingColocations(const proto::NodeDef& node) const;

 private:
  const ArgProto* FindArgument(std::string_view name) const;

  const NodeDefs& nodes_;
  const proto::FunctionDef* function_;
  const Signatures& signatures_;
  absl::flat_hash_map<std::string, int> index_by_name_;
  absl::flat_hash_map<std::string, const ArgProto*> arguments_;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_NODE_DEFS_H_
