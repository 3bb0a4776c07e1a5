// Ties the variables among a SavedModel's Python objects to those of its graph.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SAVED_VARIABLES_H_
#define GRAPHRUN_RUNTIME_GRAPH_SAVED_VARIABLES_H_

#include <map>
#include <string>

#include "runtime/io/graph_file.h"

namespace graphrun {

// The shared name of each variable, by its position in the object graph. The names that the objects
// have are not unique, so this goes by the key under which each is restored. One that is restored
// in an unusual way is left out.
std::map<int, std::string> VariablesOfObjects(const GraphFile& file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SAVED_VARIABLES_H_
