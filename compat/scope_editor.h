// Edits the nodes of a graph or of one function in place. A node that is replaced keeps its name
// and its outputs, so that signatures, collections and users' scripts still find them.
#ifndef GRAPHRUN_COMPAT_SCOPE_EDITOR_H_
#define GRAPHRUN_COMPAT_SCOPE_EDITOR_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "compat/findings.h"
#include "compat/node_defs.h"

namespace graphrun::compat {

// In a function, a value may be a placeholder.
using AttrProtos = std::vector<std::pair<std::string, proto::AttrValue>>;

proto::AttrValue EncodedAttr(const AttrValue& value);

class ScopeEditor {
 public:
  // `function` is null for the graph itself. `changes` hears of what is done.
  ScopeEditor(NodeDefs& nodes, proto::FunctionDef* function, const Signatures& signatures,
              Findings& changes);

  NodeDefs& nodes() { return nodes_; }

  // It knows the nodes that there were at the start.
  const NodeScope& scope() const { return scope_; }

  void Report(Severity severity, const char* kind, std::string message, const proto::NodeDef& node);

  // Brings the references to replaced nodes up to date. Call it once, last.
  void Finish();

 private:
  friend class Replacement;

  std::string ClaimName(const std::string& base);

  NodeDefs& nodes_;
  proto::FunctionDef* function_;
  NodeScope scope_;
  Findings& changes_;
  bool has_loops_;
  absl::flat_hash_set<std::string> new_names_;
  absl::flat_hash_map<std::string, int> last_suffixes_;  // By base name.
  std::map<std::string, std::string> respelled_;         // From "node:output", in a function.
};

// Builds the nodes that stand for one node. They take its device and its control inputs. Tensors
// are spelled as the inputs of a node are.
class Replacement {
 public:
  Replacement(ScopeEditor& editor, proto::NodeDef& node)
      : editor_(editor), node_(node), old_(node) {}

  // These are of the node as it was. The caller has checked that it has the inputs.
  const std::string& input(int index) const { return old_.input(index); }
  proto::AttrValue attr(std::string_view name, const AttrValue& fallback = {}) const;

  // Adds a node of a registered op, and returns its first output.
  std::string Add(const std::string& op, const std::vector<std::string>& inputs,
                  const AttrProtos& attrs);

  // The same for an op whose only attr without a default is T.
  std::string Op(const std::string& op, const std::vector<std::string>& inputs,
                 const proto::AttrValue& type) {
    return Add(op, inputs, {{"T", type}});
  }

  // Another output of the node that Add returned last.
  std::string LastOutput(int index) const;

  // A node without inputs is within a loop only if it waits for one that is. So that Const can see
  // to that, name an input of the old node, and its dtype.
  void AnchorAt(int index, const proto::AttrValue& type) { anchor_input_ = {input(index), type}; }
  std::string Const(const Tensor& value);
  std::string Source(const std::string& op, const AttrProtos& attrs);

  // Gives the old node another op and other data inputs. Its outputs keep their names.
  void Become(const std::string& op, const std::vector<std::string>& inputs,
              const std::set<std::string>& dropped_attrs = {}, const AttrProtos& attrs = {});

  // Makes the old node hand on these tensors, each with the name that it had as an output.
  void Forward(const std::vector<std::pair<std::string, std::string>>& outputs,
               const proto::AttrValue& type);

 private:
  void SetInputs(proto::NodeDef& node, const std::vector<std::string>& inputs) const;

  ScopeEditor& editor_;
  proto::NodeDef& node_;
  const proto::NodeDef old_;
  proto::NodeDef* last_ = nullptr;
  std::pair<std::string, proto::AttrValue> anchor_input_;
  std::string anchor_;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_SCOPE_EDITOR_H_
