// Follows a variable's ref or handle through control flow and functions, to see what is done to it.
#ifndef GRAPHRUN_RUNTIME_PASSES_VARIABLE_USES_H_
#define GRAPHRUN_RUNTIME_PASSES_VARIABLE_USES_H_

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "runtime/graph/call_graph.h"
#include "runtime/graph/use_lists.h"

namespace graphrun {

// The outputs through which a node hands on the ref or handle at `input`.
std::vector<Output> ForwardedOutputs(const Node& node, int input);

// The op that does to a plain tensor what `node` does to the value of a resource variable. Empty
// unless there is one.
std::string_view PlainFormOfRead(const Node& node);

// It remembers the graphs that it has seen, which must not change while it lives.
class VariableUses {
 public:
  // With kRefuse, a variable that enters a loop does not count as only read.
  enum class Loops { kFollow, kRefuse };

  explicit VariableUses(Loops loops) : loops_(loops) {}

  // Whether a tensor with the variable's value could take its place.
  bool IsOnlyRead(const CallGraph& call, const Node& variable);

 private:
  using Aliases = absl::flat_hash_set<Output>;
  struct Uses {
    explicit Uses(const Graph& graph);

    absl::flat_hash_map<Output, std::vector<Use>> by_tensor;
    absl::flat_hash_map<int, Output> arguments;  // By position, of those that are needed.
  };

  // The tensors that stand for the variable, unless something does more than read it. Of a body's
  // results only the one at `may_return` may be among them.
  std::optional<Aliases> Trace(const CallGraph& call, Output source, DataType dtype,
                               int may_return);

  bool FunctionsOnlyRead(const Node& caller, int input, DataType dtype);
  bool GradientOnlyReads(const Node& node, int input, DataType dtype);
  bool BodyOnlyReads(const CallGraph& body, int argument, DataType dtype, bool must_return);
  const Uses& UsesIn(const CallGraph& call);

  Loops loops_;
  absl::node_hash_map<const CallGraph*, Uses> uses_;
  std::map<std::tuple<const CallGraph*, int, DataType, bool>, bool> verdicts_;
  int depth_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_VARIABLE_USES_H_
