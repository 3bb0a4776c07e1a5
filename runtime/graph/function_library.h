// The functions that a graph's nodes may call.
#ifndef GRAPHRUN_RUNTIME_GRAPH_FUNCTION_LIBRARY_H_
#define GRAPHRUN_RUNTIME_GRAPH_FUNCTION_LIBRARY_H_

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/graph/attr_rules.h"
#include "runtime/graph/call_graph.h"
#include "runtime/graph/import.h"
#include "runtime/graph/saved_gradients.h"
#include "runtime/io/graph_file.h"

namespace graphrun {

namespace proto {
class FunctionDef;
class FunctionDefLibrary;
}  // namespace proto

// A function is decoded when it is first needed, so one that no run reaches costs nothing and
// cannot make a run fail. Thread-safe.
class FunctionLibrary : public std::enable_shared_from_this<FunctionLibrary> {
 public:
  // `rewrite`, if there is one, changes each body once it is decoded.
  explicit FunctionLibrary(GraphFile file,
                           bool ignores_unknown_attrs = IgnoresUnknownAttrsByDefault(),
                           std::function<Status(Graph*)> rewrite = nullptr);

  const GraphFile& file() const { return file_; }
  const AttrRules& attr_rules() const { return attr_rules_; }

  // The file's library, to stand in a GraphDef. What a MetaGraph says about it is written into it:
  // the producer's defaults, and what saved gradients capture and return.
  Status CopyDefinitions(proto::FunctionDefLibrary* out) const;

  // The function's signature, as that of an op. Null when there is no such function.
  StatusOr<const RegisteredOp*> Signature(std::string_view name) const;

  // The body, with the attrs filled in. Equal arguments give the same one. It keeps the library
  // alive, but copies of it do not.
  StatusOr<std::shared_ptr<const CallGraph>> Instantiate(const NameAttrList& function) const;

  // The function that the library declares as the gradient of this one. Empty when there is none.
  std::string GradientOf(std::string_view name) const;

  // Those that a node's `_gradient_op_type` may name.
  const SavedGradients& saved_gradients() const;

  // A body of the caller's own, in which these nodes are targets too, as far as it has them.
  StatusOr<CallGraph> InstantiateKeeping(const NameAttrList& function,
                                         const std::vector<std::string>& nodes) const;

 private:
  struct Entry {
    const proto::FunctionDef* def = nullptr;
    std::unique_ptr<const RegisteredOp> signature;
    // With the failures, which each caller would otherwise meet anew.
    absl::flat_hash_map<Fingerprint, StatusOr<std::unique_ptr<const CallGraph>>> bodies;
  };

  StatusOr<CallGraph> Rewritten(StatusOr<CallGraph> body) const;

  GraphFile file_;
  AttrRules attr_rules_;
  std::function<Status(Graph*)> rewrite_;
  absl::flat_hash_map<std::string_view, std::string_view> gradients_;  // By function.
  mutable std::recursive_mutex mutex_;  // Decoding a body asks for the signatures that it calls.
  mutable absl::flat_hash_map<std::string_view, Entry> entries_;
  mutable std::optional<SavedGradients> saved_gradients_;
};

// For a graph that the library, or something else that holds it, outlives.
inline std::shared_ptr<const FunctionLibrary> UnownedPointer(const FunctionLibrary* library) {
  return {std::shared_ptr<void>(), library};
}

// The body that an attr refers to: its own, or the one in `library`, which may be null.
StatusOr<std::shared_ptr<const CallGraph>> BodyOf(const NameAttrList& function,
                                                  const FunctionLibrary* library);

// Whether the function, and all that it runs, can be decoded and has no unknown op.
bool IsFullyKnown(const NameAttrList& function, const FunctionLibrary* library);

// Fails unless the body takes and returns these types.
Status CheckSignature(const std::string& name, const CallGraph& body, DataTypeSlice argument_types,
                      DataTypeSlice result_types);

// Whether the body's result `index` is its argument `index`, as with the invariants of a While.
bool PassesOnArgument(const CallGraph& body, int index);

// The functions in the attrs that the node's op declares, in that order.
std::vector<const NameAttrList*> FunctionsOf(const NodeInfo& node);

// The stateless and stateful forms of an op run their functions alike.
FunctionUse FunctionUseOf(const NodeInfo& node);

// What the nodes of the function number `index` of `caller` have before their names.
std::string ScopeOfFunction(const NodeInfo& caller, int index);

// The last branch is the default, also for a negative index.
int BranchOfCase(const NodeInfo& node, int32 index);

// The name of the function that the library declares as the gradient of the one that this node
// calls. Empty when there is none, or the node is no call.
std::string DeclaredGradientOf(const Node& node);

// The inputs before this one choose the branch, and the rest are its arguments.
inline int FirstArgument(FunctionUse use) {
  return use == FunctionUse::kIf || use == FunctionUse::kCase ? 1 : 0;
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_FUNCTION_LIBRARY_H_
