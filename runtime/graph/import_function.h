// Turns a FunctionDef into a graph.
#ifndef GRAPHRUN_RUNTIME_GRAPH_IMPORT_FUNCTION_H_
#define GRAPHRUN_RUNTIME_GRAPH_IMPORT_FUNCTION_H_

#include "runtime/graph/function_library.h"

namespace graphrun {

// `signature` is that of `def`, and `attrs` give its attrs their values. The body's targets are the
// function's control outputs or, if it declares none, as the oldest do not, its stateful nodes.
// Those of `kept_nodes` that it has are targets too. The result refers to `library` without owning
// it.
StatusOr<CallGraph> ImportFunction(const proto::FunctionDef& def, const RegisteredOp& signature,
                                   const AttrMap& attrs, const FunctionLibrary& library,
                                   const std::vector<std::string>& kept_nodes = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_IMPORT_FUNCTION_H_
