// The spelling of node and tensor names.
#ifndef GRAPHRUN_RUNTIME_GRAPH_NAMES_H_
#define GRAPHRUN_RUNTIME_GRAPH_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

namespace graphrun {

// Pieces of the form [A-Za-z0-9.][A-Za-z0-9_./-]*, joined by '>'.
bool IsValidNodeName(std::string_view name);

struct TensorName {
  std::string_view node;
  int index = 0;
};

// Splits "node:3". Anything else is taken whole, as the name of a node.
TensorName ParseTensorName(std::string_view name);

// An entry of a `_class` attr is this, and then the name of the node to be placed with.
inline constexpr std::string_view kColocationPrefix = "loc:@";

// The few `candidates` that someone who typed `name` most likely meant, best first.
std::vector<std::string_view> SimilarNames(std::string_view name,
                                           absl::Span<const std::string_view> candidates);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_NAMES_H_
