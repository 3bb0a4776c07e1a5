#include "runtime/graph/saved_variables.h"

#include <algorithm>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/core/name_map.h"
#include "runtime/graph/attr_entries.h"
#include "runtime/graph/names.h"
#include "runtime/io/encoded_nodes.h"

namespace graphrun {
namespace {

using NodeDefsByName = NameMap<const proto::NodeDef*>;
using NodeDefsByKey = absl::flat_hash_map<std::string, const proto::NodeDef*>;

// The nodes of a graph or of a function.
struct DecodedNodes {
  explicit DecodedNodes(absl::Span<const EncodedNode> nodes) {
    for (const EncodedNode node : nodes) {
      const proto::NodeDef* def = in_order.emplace_back(&node.Decode(&arena));
      by_name[def->name()] = def;
    }
  }

  google::protobuf::Arena arena;
  std::vector<const proto::NodeDef*> in_order;
  NodeDefsByName by_name;
};

// An empty node stands for one that is not there.
const proto::NodeDef& SourceOfInput(const NodeDefsByName& nodes, std::string_view input) {
  const auto found = nodes.find(input.substr(0, input.find(':')));
  return found == nodes.end() ? proto::NodeDef::default_instance() : *found->second;
}

// The key of the checkpoint that a tensor of a function is read from; empty for any other tensor.
std::string RestoredKey(const NodeDefsByName& nodes, std::string_view tensor) {
  const proto::NodeDef& copy = SourceOfInput(nodes, tensor);
  if (copy.op() == "Identity" && copy.input_size() > 0) tensor = copy.input(0);
  const proto::NodeDef& restore = SourceOfInput(nodes, tensor);
  if (restore.op() != "RestoreV2" || restore.input_size() < 2) return "";
  const auto& keys =
      AttrEntryOrEmpty(SourceOfInput(nodes, restore.input(1)), "value").tensor().string_val();
  const int index = ParseTensorName(tensor).index;
  return index < keys.size() ? keys[index] : "";
}

// The handles among the inputs of the saver's restore op, which calls a function, by their keys.
NodeDefsByKey RestoredHandles(const GraphFile& file, const NodeDefsByName& top) {
  NodeDefsByKey restored;
  const proto::NodeDef& call = SourceOfInput(top, file.meta_graph()->saver_def().restore_op_name());
  for (const proto::FunctionDef& function : file.outline().library().function()) {
    if (function.signature().name() != AttrEntryOrEmpty(call, "f").func().name()) continue;
    NodeDefsByName handles;  // By argument.
    for (int i = 0; i < std::min(call.input_size(), function.signature().input_arg_size()); ++i) {
      handles[function.signature().input_arg(i).name()] = &SourceOfInput(top, call.input(i));
    }
    const DecodedNodes nodes(file.encoded_nodes().Of(function));
    for (const proto::NodeDef* node : nodes.in_order) {
      if (node->op() != "AssignVariableOp" || node->input_size() < 2) continue;
      const proto::NodeDef& handle = SourceOfInput(handles, node->input(0));
      if (handle.op() != "VarHandleOp") continue;
      restored[RestoredKey(nodes.by_name, node->input(1))] = &handle;
    }
  }
  return restored;
}

// A call's last inputs are the objects that its function captures. The result is by object.
std::map<int, const proto::NodeDef*> CapturedHandles(const proto::MetaGraphDef& meta,
                                                     const DecodedNodes& top) {
  absl::flat_hash_map<std::string_view, const proto::SavedObjectGraph::ConcreteFunction*> saved;
  for (const auto& entry : meta.object_graph_def().concrete_functions()) {
    saved[entry.key()] = &entry.value();
  }
  std::map<int, const proto::NodeDef*> handles;
  for (const proto::NodeDef* node : top.in_order) {
    const proto::NodeDef& call = *node;
    const auto function = saved.find(AttrEntryOrEmpty(call, "f").func().name());
    if (function == saved.end()) continue;
    const auto& captures = function->second->bound_inputs();
    const auto end = std::ranges::count_if(
        call.input(), [](const std::string& input) { return !input.starts_with('^'); });
    if (end < captures.size()) continue;
    for (int i = 0; i < captures.size(); ++i) {
      const proto::NodeDef& handle =
          SourceOfInput(top.by_name, call.input(static_cast<int>(end) - captures.size() + i));
      if (handle.op() == "VarHandleOp") handles.try_emplace(captures[i], &handle);
    }
  }
  return handles;
}

const std::string& SharedNameOf(const proto::NodeDef& handle) {
  const std::string& shared_name = AttrEntryOrEmpty(handle, "shared_name").s();
  return shared_name.empty() ? handle.name() : shared_name;
}

// An object's key is the first path that a breadth-first search finds to it.
std::map<int, ObjectVariable> KeysOfVariables(const proto::SavedObjectGraph& graph) {
  constexpr size_t kLongestKey = 2048;  // Keys repeat their parents', which takes quadratic space.
  const auto& objects = graph.nodes();
  std::map<int, ObjectVariable> variables;
  for (int id = 0; id < objects.size(); ++id) {
    if (objects[id].has_variable()) variables.try_emplace(id);
  }
  if (variables.empty()) return variables;
  std::vector<bool> is_reached(objects.size());
  is_reached[0] = true;
  for (std::deque<std::pair<int, std::string>> queue = {{0, ""}}; !queue.empty();
       queue.pop_front()) {
    const auto& [id, path] = queue.front();
    if (objects[id].has_variable()) variables[id].key = path + ".ATTRIBUTES/VARIABLE_VALUE";
    if (path.size() > kLongestKey) continue;
    for (const proto::SavedObject::Reference& child : objects[id].children()) {
      const int next = child.node_id();
      if (next < 0 || next >= objects.size() || is_reached[next]) continue;
      is_reached[next] = true;
      queue.emplace_back(
          next,
          StrCat(path, absl::StrReplaceAll(child.local_name(), {{".", ".."}, {"/", ".S"}}), "/"));
    }
  }
  return variables;
}

template <typename Map, typename Key>
const proto::NodeDef* HandleIn(const Map& handles, const Key& key) {
  const auto found = handles.find(key);
  return found == handles.end() ? nullptr : found->second;
}

}  // namespace

std::map<int, ObjectVariable> VariablesOfObjects(const GraphFile& file) {
  if (file.meta_graph() == nullptr) return {};
  const proto::MetaGraphDef& meta = *file.meta_graph();
  std::map<int, ObjectVariable> variables = KeysOfVariables(meta.object_graph_def());
  if (variables.empty()) return variables;
  const DecodedNodes top(file.encoded_nodes().Of(file.outline()));
  const NodeDefsByKey restored = RestoredHandles(file, top.by_name);
  const std::map<int, const proto::NodeDef*> captured = CapturedHandles(meta, top);
  absl::flat_hash_map<std::string_view, int> name_counts;
  for (const auto& [id, variable] : variables) {
    ++name_counts[meta.object_graph_def().nodes(id).variable().name()];
  }

  for (auto& [id, variable] : variables) {
    const proto::NodeDef* saved = variable.key.empty() ? nullptr : HandleIn(restored, variable.key);
    if (saved != nullptr) variable.restored_node = saved->name();
    const proto::NodeDef* handle = HandleIn(captured, id);
    if (handle == nullptr) handle = saved;
    // Slots of optimisers and the shards of a variable are restored in other ways.
    const std::string& name = meta.object_graph_def().nodes(id).variable().name();
    if (handle == nullptr && name_counts[name] == 1) handle = HandleIn(top.by_name, name);
    if (handle == nullptr || handle->op() != "VarHandleOp") continue;
    variable.node = handle->name();
    variable.name = SharedNameOf(*handle);
  }
  return variables;
}

}  // namespace graphrun
