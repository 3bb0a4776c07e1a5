// TensorFlow gave a few ops a further input or attr after graphs had been saved without it.
#ifndef GRAPHRUN_RUNTIME_GRAPH_IMPORT_OLD_FORMS_H_
#define GRAPHRUN_RUNTIME_GRAPH_IMPORT_OLD_FORMS_H_

#include <vector>

#include "graphrun/proto/graph.pb.h"

namespace graphrun {

// Whether `node` lacks just that.
bool HasOldForm(const proto::NodeDef& node);

// For a node that has the old form: the nodes that stand for it, of which the last has its name.
std::vector<proto::NodeDef> InCurrentForm(const proto::NodeDef& node, bool is_in_function);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_IMPORT_OLD_FORMS_H_
