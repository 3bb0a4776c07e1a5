// Reads the usual defaults of attrs without the parser of the text format, whose first use builds
// descriptors for longer than a small model takes to load.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_PLAIN_DEFAULT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_PLAIN_DEFAULT_H_

#include <optional>
#include <string_view>

#include "runtime/registry/attr_value.h"

namespace graphrun {

// What the text format makes of `text`. Absent for any but the plainest spellings, valid or not.
std::optional<AttrValue> ParsePlainDefault(std::string_view text, AttrKind kind, bool is_list);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_PLAIN_DEFAULT_H_
