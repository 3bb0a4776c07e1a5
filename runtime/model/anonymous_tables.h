// An anonymous table is made anew by each run of its node. tf.saved_model.load makes it once.
#ifndef GRAPHRUN_RUNTIME_MODEL_ANONYMOUS_TABLES_H_
#define GRAPHRUN_RUNTIME_MODEL_ANONYMOUS_TABLES_H_

#include "runtime/graph/graph.h"

namespace graphrun {

bool IsAnonymousTable(const Node& node);

// Turns those of a SavedModel's graph into the tables that a session keeps by name.
Status NameAnonymousTables(Graph& graph);

// The node that became of the table that `declaration`, in a function, declares. The file does not
// say which that is, so it is UNIMPLEMENTED where several are alike.
StatusOr<const Node*> FindFormerlyAnonymous(const Graph& graph, const Node& declaration);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_ANONYMOUS_TABLES_H_
