// What a call computes, without what an export or a freeze may change: calls, identities, reads of
// variables, and whether a weight is a variable or a constant. It outlives its model.
#ifndef GRAPHRUN_COMPAT_DIFF_OUTLINE_H_
#define GRAPHRUN_COMPAT_DIFF_OUTLINE_H_

#include <map>
#include <string>
#include <vector>

#include "compat/diff/spool.h"
#include "runtime/executor/session.h"
#include "runtime/graph/dependencies.h"

namespace graphrun::compat {

struct Outline {
  // An output of an item.
  struct Port {
    bool operator==(const Port&) const = default;

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Port& port) {
      return Hash::combine(std::move(hash), port.item, port.index);
    }

    int item = -1;
    int index = 0;
  };

  struct Attr {
    Fingerprint value;
    std::string text;
    bool is_dtype = false;
  };

  // A feed, a weight, a node, or one output of a loop or a branch. The last has as its inputs all
  // that it may come from, and the condition.
  struct Item {
    bool is_weight() const { return weight.dtype != DT_INVALID; }

    std::string name;  // With its path of calls.
    std::string op;
    std::string form;  // The same for ops that only spell one computation differently.
    std::map<std::string, Attr> attrs;
    std::vector<Port> inputs;  // Only in a loop can one be a later item.
    int first_output = 0;      // The output of the node `name` that its port 0 is.
    Spooled weight;
    bool is_junction = false;  // It is an output of a loop or a branch.
    bool is_elementwise = false;
    bool commutes = false;
    bool follows_feeds = false;
  };

  // Reads the weights from `session`, into `spool`. `feed_numbers` has one for each feed, by which
  // its like is found in another outline.
  static StatusOr<Outline> Of(const Graph& graph, const Endpoints& endpoints,
                              const std::vector<int>& feed_numbers, Session& session, Spool* spool);

  // "call/MatMul:0"
  std::string NameOf(Port port) const;

  std::vector<Item> items;  // Only those that the fetches depend on.
  std::vector<Port> fetches;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_OUTLINE_H_
