// What `inspect` prints of a model's layers.
#ifndef GRAPHRUN_CLI_LAYER_TABLE_H_
#define GRAPHRUN_CLI_LAYER_TABLE_H_

#include <string>

#include "runtime/inspect/layers/layer_tree.h"

namespace graphrun::cli {

// 1234567 as "1,234,567".
std::string Grouped(int64_t count);

// A heading with the FLOPs, and a row for each group and layer. Unless it is `complete`, groups
// stay closed where the table would get long. Empty for a model without weights and products.
std::string LayerTable(const LayerTree& tree, bool complete);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_LAYER_TABLE_H_
