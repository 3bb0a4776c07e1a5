// Where the arguments of a signature lie among a node's tensors.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_ARG_RANGES_H_
#define GRAPHRUN_RUNTIME_REGISTRY_ARG_RANGES_H_

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/registry/node_info.h"

namespace graphrun {

// What NodeInfo::OutputRange gives, for all outputs at once: a function may have thousands. The op
// must be known, and outlive the result.
using ArgRanges = absl::flat_hash_map<std::string_view, ArgRange>;
ArgRanges OutputRanges(const NodeInfo& node);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_ARG_RANGES_H_
