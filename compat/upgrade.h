// Rewrites a graph for another runtime. docs/compatibility.md lists the changes.
#ifndef GRAPHRUN_COMPAT_UPGRADE_H_
#define GRAPHRUN_COMPAT_UPGRADE_H_

#include "compat/findings.h"
#include "compat/op_set.h"
#include "graphrun/proto/meta_graph.pb.h"

namespace graphrun::compat {

// Both keep the names of all nodes, and the graph's versions. `changes` hears of what they do: as a
// warning where results may change.

// Fills in defaults, replaces deprecated ops and repairs the faults that graphrun forgives. An
// unknown attr that may change results stays, as an error, unless it is to be ignored.
Status UpgradeGraph(proto::MetaGraphDef& model, bool ignores_unknown_attrs, Findings& changes);

// Strips the attrs that `target` does not know, where they have their default values, and spells
// out the defaults that it does not share.
Status DowngradeGraph(proto::MetaGraphDef& model, const OpSet& target, Findings& changes);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_UPGRADE_H_
