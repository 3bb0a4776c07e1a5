// Tells the nodes that a client built from those that it imported. The mark is an attr, which
// follows a node into functions, loops and plans. Its value is a secret of the process, so that no
// file can carry it, and it is taken out of everything that the client sees.
#ifndef GRAPHRUN_RUNTIME_INTERACTIVE_CLIENT_NODES_H_
#define GRAPHRUN_RUNTIME_INTERACTIVE_CLIENT_NODES_H_

#include <string>
#include <vector>

#include "runtime/graph/dependencies.h"

namespace graphrun {

namespace proto {
class NodeDef;
}  // namespace proto

// For FileAccess::trusted_mark.
const std::string& ClientMark();

// Only a node that takes or gives strings needs the mark, since no other deals with paths.
NodeInfoPtr MarkedAsClients(NodeInfoPtr node);

// The client's own string constants that imported nodes of the call read.
StatusOr<std::vector<Tensor>> ClientStringsOf(const Graph& graph, const Endpoints& endpoints);

void RemoveClientMark(proto::NodeDef* node);

// Both take and give a binary message.
StatusOr<std::string> GraphWithoutClientMarks(std::string graph_def);
StatusOr<std::string> FunctionWithoutClientMarks(std::string_view function_def);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INTERACTIVE_CLIENT_NODES_H_
