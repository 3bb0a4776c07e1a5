// Makes variables and tables that fill themselves from constants when they are first used.
#ifndef GRAPHRUN_RUNTIME_MODEL_EMBED_STATE_H_
#define GRAPHRUN_RUNTIME_MODEL_EMBED_STATE_H_

#include <string>
#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

bool DeclaresTable(const Node& node);

// A node whose outputs are the table's keys and values.
StatusOr<const Node*> AddTableExport(Graph* graph, const Node& table);

// The node becomes the Merge of a conditional that fills a copy of it, and so keeps its name and
// its consumers. The graph has to be sorted afterwards.
Status EmbedVariable(Graph* graph, const Node& variable, const Tensor& value);

// The same for a table, which is filled whenever it is found empty.
Status EmbedTable(Graph* graph, const Node& table, const Tensor& keys, const Tensor& values);

// The variable or table that `node` fills, if it is such a Merge; otherwise null.
const Node* StateFilledBy(const Node& node);

// Undoes those two: each such Merge becomes an Identity of the state. Returns their names, by which
// the original graph can be made to fill it. The graph has to be pruned afterwards.
StatusOr<std::vector<std::string>> UnembedState(Graph* graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_EMBED_STATE_H_
