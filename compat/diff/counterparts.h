// Finds the inputs or outputs of one model that stand for those of another.
#ifndef GRAPHRUN_COMPAT_DIFF_COUNTERPARTS_H_
#define GRAPHRUN_COMPAT_DIFF_COUNTERPARTS_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/model/model.h"

namespace graphrun::compat {

using Arguments = std::vector<Signature::Argument>;

// The tensor that `name` means: a key among `declared`, or else the graph's own. It has the key
// that it is declared under, or else its name as one.
StatusOr<Signature::Argument> FindArgument(const Graph& graph, const Arguments& declared,
                                           const std::string& name);

// For each of `wanted`, the one of the other model that has its key, or else its name. Any that are
// left are paired in order with those of `declared` that are left and fit their dtype and shape,
// since exports number their inputs and outputs anew.
std::vector<std::optional<Signature::Argument>> FindCounterparts(const Arguments& wanted,
                                                                 const Graph& other,
                                                                 const Arguments& declared);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_COUNTERPARTS_H_
