// The attrs of a NodeDef or FunctionDef as the file has them: a list, in which a name may repeat.
#ifndef GRAPHRUN_RUNTIME_GRAPH_ATTR_ENTRIES_H_
#define GRAPHRUN_RUNTIME_GRAPH_ATTR_ENTRIES_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "graphrun/proto/attr_value.pb.h"

namespace graphrun {

// Null when there is none. Of several with the name, the last counts.
template <typename Def>
const proto::AttrValue* FindAttrEntry(const Def& def, std::string_view name) {
  const proto::AttrValue* last = nullptr;
  for (const proto::AttrEntry& entry : def.attr()) {
    if (entry.key() == name) last = &entry.value();
  }
  return last;
}

// The same, with an empty value for one that is not there.
template <typename Def>
const proto::AttrValue& AttrEntryOrEmpty(const Def& def, std::string_view name) {
  const proto::AttrValue* value = FindAttrEntry(def, name);
  return value != nullptr ? *value : proto::AttrValue::default_instance();
}

// `is_erased` takes a name.
template <typename Def, typename Predicate>
void EraseAttrEntriesIf(Def& def, Predicate is_erased) {
  auto& entries = *def.mutable_attr();
  const auto goes = [&](const proto::AttrEntry& entry) { return is_erased(entry.key()); };
  entries.erase(std::remove_if(entries.begin(), entries.end(), goes), entries.end());
}

template <typename Def>
void EraseAttrEntry(Def& def, std::string_view name) {
  EraseAttrEntriesIf(def, [name](const std::string& key) { return key == name; });
}

template <typename Def>
void SetAttrEntry(Def& def, std::string name, proto::AttrValue value) {
  EraseAttrEntry(def, name);
  proto::AttrEntry* entry = def.add_attr();
  entry->set_key(std::move(name));
  *entry->mutable_value() = std::move(value);
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_ATTR_ENTRIES_H_
