// Ties the variables among a SavedModel's Python objects to those of its graph.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SAVED_VARIABLES_H_
#define GRAPHRUN_RUNTIME_GRAPH_SAVED_VARIABLES_H_

#include <map>
#include <string>

#include "runtime/io/graph_file.h"

namespace graphrun {

// Each of these is empty where the file does not say.
struct ObjectVariable {
  std::string key;  // In the checkpoint.

  // The VarHandleOp that the model computes with, and its shared name.
  std::string node;
  std::string name;

  // The VarHandleOp that the saver restores. Keras 3 may give the saver a copy.
  std::string restored_node;
};

// All of them, by their position in the object graph. The names that the objects have are not
// unique, so this goes by what the graph's calls capture, and by the keys that its saver restores.
std::map<int, ObjectVariable> VariablesOfObjects(const GraphFile& file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SAVED_VARIABLES_H_
