// What becomes of attrs on which graphrun and a file's producer disagree. docs/loading.md has the
// rules.
#ifndef GRAPHRUN_RUNTIME_GRAPH_ATTR_RULES_H_
#define GRAPHRUN_RUNTIME_GRAPH_ATTR_RULES_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/graph/graph.h"
#include "runtime/io/graph_file.h"

namespace graphrun {

namespace proto {
class AttrValue;
class NodeDef;
class OpDef;
}  // namespace proto

inline constexpr std::string_view kWayPastUnknownAttrs =
    "To ignore unknown attrs, which may change results, give --ignore-unknown-attrs or set "
    "GRAPHRUN_IGNORE_UNKNOWN_ATTRS=1";

// Whether the value is empty, zero or false.
bool IsBlank(const AttrValue& value);
bool IsBlank(const proto::AttrValue& value);

// "gain=2, mode=\"fast\"": the attrs that the node's op does not declare and that are not blank. A
// node that has any must not run, nor be rewritten into one without them.
std::string RefusedAttrsOf(const Node& node);

// Immutable. The file must outlive it.
class AttrRules {
 public:
  AttrRules(const GraphFile& file, bool ignores_unknown);

  bool ignores_unknown() const { return ignores_unknown_; }

  // What an omitted attr stands for, if the file says. Otherwise null.
  const proto::AttrValue* ProducersDefault(std::string_view op, std::string_view attr) const;

  // For an attr that `op` does not declare: whether it is blank, or has the producer's default.
  bool IsHarmless(std::string_view op, std::string_view attr, const proto::AttrValue& value) const;

  // What makes a node say to graphrun what it said to its producer.
  struct Changes {
    std::vector<std::string> dropped;   // Unknown attrs that would be refused, but need not be.
    std::vector<AttrMap::Entry> added;  // Omitted attrs for which the producer had another default.
  };
  Changes ChangesFor(const proto::NodeDef& node, const OpDef& op) const;

 private:
  absl::flat_hash_map<std::string_view, const proto::OpDef*> producers_ops_;
  bool ignores_unknown_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_ATTR_RULES_H_
