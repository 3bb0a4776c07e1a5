// Reads what a MetaGraph says about its graph.
#ifndef GRAPHRUN_RUNTIME_MODEL_META_GRAPH_H_
#define GRAPHRUN_RUNTIME_MODEL_META_GRAPH_H_

#include <map>
#include <string>
#include <vector>

#include "runtime/io/checkpoint/tensor_slice.h"
#include "runtime/model/model.h"

namespace graphrun {

inline constexpr std::string_view kDefaultSignature = "serving_default";

// Each once.
std::vector<std::string> SortedTags(std::vector<std::string> tags);
std::vector<std::string> TagsOf(const GraphFile& file);

// The nodes that a collection names, be it by their outputs.
std::vector<std::string> NodesOfCollection(const GraphFile& file, std::string_view key);

// Sets the kind, signatures, assets, saver and targets of a model that has its path and file.
Status ReadMetaGraph(Model& model);

// A variable that is one part of a larger one.
struct Partition {
  std::string full_name;
  TensorSlice slice;
};

// Those that the collections declare, by the name of their node.
StatusOr<std::map<std::string, Partition>> DeclaredPartitions(const GraphFile& file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_META_GRAPH_H_
