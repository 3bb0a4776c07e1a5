// Holds each node of a GraphDef against a runtime's signatures.
#ifndef GRAPHRUN_COMPAT_CHECK_NODES_H_
#define GRAPHRUN_COMPAT_CHECK_NODES_H_

#include <set>
#include <string>

#include "compat/findings.h"
#include "compat/op_set.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/attr_rules.h"

namespace graphrun::compat {

struct NodeCheck {
  const OpSet& ops;
  const OpSet& producer_ops;  // What the model says of its producer. Often empty.
  const AttrRules* loader;    // graphrun's rules for the file. With null, TensorFlow's apply.
  Severity forgiven;          // Of the faults that docs/loading.md lists as forgiven.

  // Null, or whether a run needs the node of the graph that has this name. Here, a missing op or a
  // faulty function matters only then.
  const std::set<std::string>* needed = nullptr;

  bool notes_defaults = false;
};

// Versions, names, ops, attrs and edges, in the graph and in the functions that it reaches.
void CheckNodes(const proto::GraphDef& graph, const NodeCheck& check, Findings& findings);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_CHECK_NODES_H_
