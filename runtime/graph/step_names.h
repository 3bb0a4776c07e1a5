// The names of the nodes that rewrites add. One that has the name of a user's node has its value
// too. Any other is named after the node that it works for, as in "fc/MatMul@as_float".
#ifndef GRAPHRUN_RUNTIME_GRAPH_STEP_NAMES_H_
#define GRAPHRUN_RUNTIME_GRAPH_STEP_NAMES_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "runtime/core/strings.h"

namespace graphrun {

// No node of a file can have this in its name.
inline constexpr char kRoleMark = '@';

inline std::string NameInRole(std::string_view node, std::string_view role) {
  return StrCat(node, std::string_view(&kRoleMark, 1), role);
}

// The name under which users know a step, and can fetch it.
inline std::string WithoutRoles(std::string name) {
  for (size_t mark; (mark = name.find(kRoleMark)) != std::string::npos;) {
    name.erase(mark, std::min(name.find_first_of("/:", mark), name.size()) - mark);
  }
  return name;
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_STEP_NAMES_H_
