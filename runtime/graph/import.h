// Turns a GraphDef of any release into a Graph. docs/loading.md has the rules.
#ifndef GRAPHRUN_RUNTIME_GRAPH_IMPORT_H_
#define GRAPHRUN_RUNTIME_GRAPH_IMPORT_H_

#include "runtime/core/warning.h"
#include "runtime/graph/graph.h"
#include "runtime/io/graph_file.h"

namespace graphrun {

// Whether the environment has GRAPHRUN_IGNORE_UNKNOWN_ATTRS=1.
bool IgnoresUnknownAttrsByDefault();

struct ImportOptions {
  // Refuse the faults that are otherwise forgiven with a warning.
  bool strict = false;

  // Called once for each kind of forgiven fault.
  WarningHandler warn;

  // The graph is to run on a GPU, so a request for the first one is no fault.
  bool has_gpu = false;

  // Drop the attrs that an op does not have, although that may change results. Otherwise a run that
  // needs a node with one is refused, unless it is empty, zero, false or the producer's default.
  bool ignores_unknown_attrs = IgnoresUnknownAttrsByDefault();
};

// Checks versions, names, attrs, edges and cycles, and fills in attr defaults. An op that is not
// registered is no error until a run needs it.
StatusOr<Graph> ImportGraph(const GraphFile& file, const ImportOptions& options = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_IMPORT_H_
