// A hash table whose keys are views of names.
#ifndef GRAPHRUN_RUNTIME_CORE_NAME_MAP_H_
#define GRAPHRUN_RUNTIME_CORE_NAME_MAP_H_

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"

namespace graphrun {

// Where Abseil has a string_view of its own, it leaves the standard one to the slower std::hash.
struct NameHash {
  size_t operator()(std::string_view name) const {
    return absl::Hash<absl::string_view>()({name.data(), name.size()});
  }
};

template <typename Value>
using NameMap = absl::flat_hash_map<std::string_view, Value, NameHash>;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_NAME_MAP_H_
